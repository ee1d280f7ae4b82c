"""Times pandas or a model of scikit-learn on a table, and prints JSON: model_peers.py WORK PATH SEED

As in the page, the first four fifths of the rows train, and preparing them is not timed.
"""

import json
import sys
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import (
    cluster,
    decomposition,
    ensemble,
    linear_model,
    manifold,
    metrics,
    mixture,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.preprocessing import StandardScaler

UNSCALED = ("tree", "forest", "few_trees", "bagging", "boosting", "multinomial_nb")
ON_ALL_ROWS = ("kmeans", "gmm", "dbscan", "hierarchical", "tsne")


def model_for(work: str) -> Any:
    network = {
        "activation": "tanh",
        "batch_size": 64,
        "max_iter": 3,
        "alpha": 0,
        "learning_rate_init": 0.003,
    }
    return {
        "tree": tree.DecisionTreeClassifier(),
        "forest": ensemble.RandomForestClassifier(),
        "few_trees": ensemble.RandomForestClassifier(20),
        "bagging": ensemble.RandomForestClassifier(20, max_features=None),
        "boosting": ensemble.HistGradientBoostingClassifier(
            max_iter=50, max_depth=3, min_samples_leaf=1, early_stopping=False
        ),
        "logistic": linear_model.LogisticRegression(max_iter=300),
        "gaussian_nb": naive_bayes.GaussianNB(),
        "multinomial_nb": naive_bayes.MultinomialNB(),
        "knn": neighbors.KNeighborsClassifier(),
        "svm": svm.SVC(),
        "mlp": neural_network.MLPClassifier((128, 64), **network),
        "linear": linear_model.LinearRegression(),
        "kmeans": cluster.KMeans(8),
        "gmm": mixture.GaussianMixture(5),
        "dbscan": cluster.DBSCAN(1.5),
        "hierarchical": cluster.AgglomerativeClustering(4),
        "pca": decomposition.PCA(2),
        "autoencoder": neural_network.MLPRegressor(
            hidden_layer_sizes=(64, 32, 2, 32, 64), **network
        ),
        "tsne": manifold.TSNE(max_iter=750),
        "isolation_forest": ensemble.IsolationForest(),
    }[work]


def result(work: str, model: Any, train: Any, labels: Any, held_out: Any, answers: Any) -> float:
    match work:
        case "kmeans":
            return float(model.inertia_)
        case "gmm":
            return float(metrics.adjusted_rand_score(labels, model.predict(train)))
        case "dbscan":
            return float(np.sum(model.labels_ < 0))
        case "hierarchical":
            return float(metrics.adjusted_rand_score(labels, model.labels_))
        case "pca":
            return float(model.explained_variance_ratio_.sum())
        case "autoencoder":
            return float(
                metrics.r2_score(train, model.predict(train), multioutput="variance_weighted")
            )
        case "tsne":
            return float(manifold.trustworthiness(train, model.embedding_))
        case "isolation_forest":
            return float(metrics.roc_auc_score(answers == "attack", -model.score_samples(held_out)))
    return float(model.score(held_out, answers))


def fit(work: str, table: Any, seed: int) -> tuple[float, float]:
    labels = table.pop("label").to_numpy(str)
    labels = table.pop("f22").to_numpy() if work == "linear" else labels
    is_learnt = (np.arange(len(table)) < len(table) * 4 // 5) | (work in ON_ALL_ROWS)
    if work == "isolation_forest":
        is_learnt &= labels == "normal"
    x = table.to_numpy(float)
    x = x if work in UNSCALED else StandardScaler().fit(x[is_learnt]).transform(x)
    train, held_out, model = x[is_learnt], x[~is_learnt], model_for(work)
    wanted = train if work == "autoencoder" else labels[is_learnt]
    # Sorting texts would take scikit-learn longer than some of these fits.
    if wanted.dtype.kind == "U" and work != "isolation_forest":
        labels = np.unique(labels, return_inverse=True)[1]
        wanted = labels[is_learnt]
    model.random_state = seed
    start = time.perf_counter()
    model.fit(train, None if work == "isolation_forest" else wanted)
    if work == "knn":
        model.predict(held_out)
    seconds = time.perf_counter() - start
    return seconds, result(work, model, train, labels[is_learnt], held_out, labels[~is_learnt])


def main() -> None:
    work, path = sys.argv[1:3]
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    table = pd.read_csv(path, header=None if work == "pandas" else 0)
    seconds, outcome = time.perf_counter() - start, float(len(table))
    if work != "pandas":
        seconds, outcome = fit(work, table, int(sys.argv[3]))
    print(json.dumps({"seconds": seconds, "result": outcome}))


if __name__ == "__main__":
    main()

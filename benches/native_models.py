#!/usr/bin/env python3
"""Times scikit-learn on one core, as models.js times the page: native_models.py TABLE.csv"""

import sys
import time
import warnings

import pandas as pd
from sklearn import cluster, decomposition, ensemble, linear_model, naive_bayes, tree
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

MODELS = {
    "tree": tree.DecisionTreeClassifier(),
    "forest": ensemble.RandomForestClassifier(),
    "boosting": ensemble.GradientBoostingClassifier(),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "gaussian_nb": naive_bayes.GaussianNB(),
    "mlp": MLPClassifier((16, 8), "tanh", batch_size=64, learning_rate_init=0.01, max_iter=10),
    "kmeans": cluster.KMeans(4),
    "pca": decomposition.PCA(2),
    "isolation_forest": ensemble.IsolationForest(),
}


def main() -> None:
    table = pd.read_csv(sys.argv[1])
    labels = table.pop("label")
    x = scale(table)
    warnings.simplefilter("ignore")
    for name, model in MODELS.items():
        with threadpool_limits(1):
            start = time.perf_counter()
            model.fit(x, labels)
            print(f"{name:22} {time.perf_counter() - start:.3f} s")


if __name__ == "__main__":
    main()

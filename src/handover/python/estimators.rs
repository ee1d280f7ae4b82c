//! Each model as scikit-learn spells it.

use crate::base::Result;
use crate::experiment::catalog;
use crate::experiment::fit::Fit;
use crate::learn::Task;
use crate::learn::basis::Basis;
use crate::learn::dbscan::Dbscan;
use crate::learn::linear::Linear;
use crate::learn::logistic::Logistic;
use crate::learn::neighbours::{WEIGHTS, Weights};
use crate::refuse;
use crate::settings::{Settings, UNSET};

/// What a script may use, by module.
pub const IMPORTS: &[(&str, &[&str])] = &[
    ("scipy.special", &["logsumexp", "softmax"]),
    ("scipy.stats", &["hmean"]),
    ("sklearn.cluster", &["DBSCAN", "AgglomerativeClustering", "KMeans"]),
    ("sklearn.compose", &["ColumnTransformer", "TransformedTargetRegressor"]),
    ("sklearn.decomposition", &["PCA"]),
    (
        "sklearn.ensemble",
        &[
            "GradientBoostingClassifier",
            "GradientBoostingRegressor",
            "IsolationForest",
            "RandomForestClassifier",
            "RandomForestRegressor",
        ],
    ),
    ("sklearn.impute", &["SimpleImputer"]),
    ("sklearn.linear_model", &["Lasso", "LinearRegression", "LogisticRegression", "Ridge"]),
    ("sklearn.manifold", &["TSNE", "trustworthiness"]),
    (
        "sklearn.metrics",
        &[
            "accuracy_score",
            "adjusted_rand_score",
            "classification_report",
            "r2_score",
            "roc_auc_score",
            "silhouette_score",
        ],
    ),
    ("sklearn.mixture", &["GaussianMixture"]),
    ("sklearn.naive_bayes", &["GaussianNB", "MultinomialNB"]),
    ("sklearn.neighbors", &["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]),
    ("sklearn.neural_network", &["MLPClassifier", "MLPRegressor"]),
    ("sklearn.pipeline", &["make_pipeline"]),
    (
        "sklearn.preprocessing",
        &["FunctionTransformer", "OneHotEncoder", "PolynomialFeatures", "StandardScaler"],
    ),
    ("sklearn.svm", &["SVC"]),
    ("sklearn.tree", &["DecisionTreeClassifier", "DecisionTreeRegressor"]),
    ("sklearn.utils.class_weight", &["compute_sample_weight"]),
];

const KERNEL_BAYES: &str = r#"
class KernelNB:
    """Naive Bayes with a small bell on every training row. scikit-learn has none."""

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.spread = np.unique(y), X.std(axis=0)
        self.rows = [X[y == name] for name in self.classes_]
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.priors = [weights[y == name].sum() for name in self.classes_]

    def evidence(self, X, rows):
        widths = {bandwidth} * np.maximum(rows.std(axis=0), self.spread / 10) * len(rows) ** -0.2
        bells = (-0.5 * ((x[:, None] - own) / width) ** 2 for x, own, width in zip(X.T, rows.T, widths))
        return sum(logsumexp(bell, axis=1) for bell in bells) - np.log(widths * len(rows)).sum()

    def predict_proba(self, X):
        return softmax(np.column_stack([self.evidence(X, rows) for rows in self.rows]) + np.log(self.priors), axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


model = KernelNB()
"#;

const BUMPS: &str = r#"# Each feature becomes a bell around one of some k-means centres.
centres = KMeans({bumps}, n_init=1, random_state=SEED).fit(X_train)
apart = centres.transform(centres.cluster_centers_) ** 2
width = np.where(apart > 1e-12, apart, np.inf).min(axis=1).mean()
X_train, X_scored = (np.exp(-centres.transform(X) ** 2 / (2 * width)) for X in (X_train, X_scored))
"#;

const BINS: &str = r#"
def binned(learnt, values, bins=256):
    """Pcaplab's boosting splits only between bins of about equally many training rows."""
    distinct, counts = np.unique(learnt, return_counts=True)
    full = counts > len(learnt) // bins
    size = -(-counts[~full].sum() // (bins - full.sum())) if len(distinct) > bins else 1
    held, starts = np.inf, []
    for place, count in enumerate(counts):
        if held >= size or count >= size:
            starts.append(place)
            held = 0
        held += count
    low, high = distinct[starts], distinct[np.append(starts[1:], len(distinct)).astype(int) - 1]
    return ((low + high) / 2)[np.searchsorted((high[:-1] + low[1:]) / 2, values)]


X_train, X_scored = (np.column_stack(list(map(binned, X_train.T, X.T))) for X in (X_train, X_scored))
"#;

/// Code that ends with `model` defined. `{key}` in a template stands for that setting's value.
pub fn definition(fit: &Fit, settings: &Settings) -> Result<String> {
    let value =
        |key: &str| catalog::find(settings, key).map_or("", |setting| settings.get(setting));
    let is_set = |key: &str| value(key) != UNSET;
    let (is_number, task) = (fit.job.task == Task::Regression, fit.job.task);
    let (kind, criterion) =
        if is_number { ("Regressor", "") } else { ("Classifier", "criterion=\"{criterion}\", ") };
    let (features, steps) = (fit.recipe().features.len(), fit.model.last_step().unwrap_or(1));
    let tree = "max_depth={max_depth}, min_samples_leaf={min_samples_leaf}";
    let drawn = match value("max_features") {
        _ if fit.job.model.key == "bagging" => "None".into(),
        UNSET => if is_number { "None" } else { "\"sqrt\"" }.into(),
        number => number.parse().map_or(features, |number: usize| number.min(features)).to_string(),
    };
    let network = |layers: &str, rest: &str| {
        format!(
            "hidden_layer_sizes=({layers},), {rest}, alpha=0, max_iter={steps}, random_state=SEED"
        )
    };
    let model = match fit.job.model.key {
        "tree" => {
            let pruning = if is_set("ccp_alpha") { "ccp_alpha={ccp_alpha}, " } else { "" };
            format!("DecisionTree{kind}({tree}, {criterion}{pruning}random_state=SEED)")
        }
        "rule" => "DecisionTreeClassifier(max_depth=1)".into(),
        "forest" | "bagging" => format!("RandomForest{kind}(n_estimators={{n_estimators}}, max_features={drawn}, {tree}, {criterion}random_state=SEED)"),
        "boosting" => format!("GradientBoosting{kind}(n_estimators={{n_estimators}}, learning_rate={{learning_rate}}, {tree}, random_state=SEED)"),
        "logistic" if value("penalty") == "l1" => "LogisticRegression(C={C}, l1_ratio=1, solver=\"saga\", max_iter=10_000, random_state=SEED)".into(),
        "logistic" => "LogisticRegression(C={C}, max_iter={max_iter}, tol={tol})".into(),
        "linear" if !is_set("alpha") => "LinearRegression()".into(),
        "linear" if value("penalty") == "l1" => "Lasso(alpha={alpha}, max_iter=20_000)".into(),
        "linear" => "Ridge(alpha={alpha})".into(),
        "gaussian_nb" => "GaussianNB(var_smoothing={var_smoothing})".into(),
        "multinomial_nb" => "MultinomialNB(alpha={smoothing})".into(),
        "kernel_nb" => return Ok(filled(KERNEL_BAYES, value)),
        "knn" if task == Task::Anomaly => "NearestNeighbors(n_neighbors={n_neighbors})".into(),
        "knn" => format!("KNeighbors{kind}(n_neighbors={{n_neighbors}}, weights=\"{{weights}}\")"),
        "svm" => format!("SVC(kernel=\"{{kernel}}\", C={{C}}, gamma={})", if is_set("gamma") { "{gamma}" } else { "\"scale\"" }),
        "mlp" => {
            let solver = if value("solver") == "sgd" { "\"sgd\", momentum=0" } else { "\"adam\"" };
            let stopping = if value("early_stopping") == "1" { "early_stopping=True" } else { "tol=0" };
            let rest = format!("activation=\"{{activation}}\", solver={solver}, learning_rate_init={{learning_rate_init}}, batch_size={{batch_size}}, {stopping}");
            let own = format!("MLP{kind}({})", network(&layers(value("hidden_layer_sizes")).join(", "), &rest));
            if is_number { format!("TransformedTargetRegressor({own}, transformer=StandardScaler())") } else { own }
        }
        "autoencoder" => {
            let half = layers(value("encoder"));
            let all = half.iter().copied().chain([value("code_size")]).chain(half.iter().copied().rev());
            let rest = "activation=\"tanh\", learning_rate_init={encoder_rate}, batch_size=64, tol=0";
            format!("MLPRegressor({})", network(&Vec::from_iter(all).join(", "), rest))
        }
        "kmeans" => "KMeans(n_clusters={n_clusters}, init=\"{init}\", n_init=1, random_state=SEED)".into(),
        "gmm" => "GaussianMixture(n_components={n_clusters}, reg_covar={reg_covar}, random_state=SEED)".into(),
        "dbscan" => {
            // The radius may be exactly the distance between two rows, which rounding must not lose.
            let radius = fit.model.as_kind::<Dbscan>().map_or(0.5, |own| own.radius * (1.0 + 1e-9));
            format!("DBSCAN(eps={radius}, min_samples={{min_samples}})")
        }
        "hierarchical" if is_set("distance_threshold") => {
            "AgglomerativeClustering(n_clusters=None, distance_threshold={distance_threshold}, linkage=\"{linkage}\")".into()
        }
        "hierarchical" => "AgglomerativeClustering(n_clusters={n_clusters}, linkage=\"{linkage}\")".into(),
        "pca" => format!("PCA(n_components={}, svd_solver=\"full\")", fit.model.predict(fit.prepared.x.slice(ndarray::s![..1, ..])).ncols()),
        "tsne" => "TSNE(perplexity={perplexity}, random_state=SEED)".into(),
        "isolation_forest" => "IsolationForest(n_estimators={n_estimators}, random_state=SEED)".into(),
        _ => refuse!("{} has no counterpart in scikit-learn.", fit.job.model.label),
    };
    let lead = match fit.job.model.key {
        "boosting" => BINS,
        "linear" | "logistic" if is_set("bumps") => BUMPS,
        "linear" | "logistic" if has_powers_only(fit) => {
            "X_train, X_scored = (np.hstack([X**power for power in range(1, {degree} + 1)]) for X in (X_train, X_scored))\n"
        }
        "linear" | "logistic" if value("degree") != "1" => {
            "powers = PolynomialFeatures({degree}, include_bias=False).fit(X_train)\nX_train, X_scored = powers.transform(X_train), powers.transform(X_scored)\n"
        }
        "mlp" if value("dropout") != "0" || value("solver") == "rmsprop" => {
            "# scikit-learn has neither dropout nor RMSprop, so this network does without.\n"
        }
        _ => "",
    };
    Ok(filled(&format!("{lead}model = {model}\n"), value))
}

fn has_powers_only(fit: &Fit) -> bool {
    let of_line = fit.model.as_kind::<Linear>().map(|own| &own.basis);
    let basis = of_line.or(fit.model.as_kind::<Logistic>().map(|own| &own.basis));
    matches!(basis, Some(Basis::Polynomial { has_products: false, .. }))
}

/// The sizes in "16,8". A fit has accepted them, so they are whole numbers.
fn layers(text: &str) -> Vec<&str> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter(|size| !size.is_empty()).collect()
}

fn filled<'a>(template: &str, value: impl Fn(&str) -> &'a str) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_string();
    pieces.filter_map(|piece| piece.split_once('}')).fold(start, |code, (key, rest)| {
        code + if value(key) == UNSET { "None" } else { value(key) } + rest
    })
}

/// An expression for how strange each row of `X_scored` is.
pub fn strangeness(fit: &Fit, settings: &Settings) -> &'static str {
    match fit.job.model.key {
        "pca" | "autoencoder" => "((rebuild(X_scored) - X_scored) ** 2).mean(axis=1)",
        "knn" if settings.choice::<Weights>(&WEIGHTS) == Weights::Distance => {
            "hmean(model.kneighbors(X_scored)[0], axis=1)"
        }
        "knn" => "model.kneighbors(X_scored)[0].mean(axis=1)",
        "kmeans" => "model.transform(X_scored).min(axis=1) ** 2 / X_scored.shape[1]",
        _ => "-model.score_samples(X_scored)",
    }
}

/// Fits a model that needs no label. One that can rebuild rows also defines `rebuild`.
pub fn fitting(fit: &Fit) -> &'static str {
    match fit.job.model.key {
        "autoencoder" => "model.fit(X_train, X_train)\nrebuild = model.predict\n",
        "pca" => {
            "model.fit(X_train)\n\n\ndef rebuild(X):\n    return model.inverse_transform(model.transform(X))\n\n\n"
        }
        _ => "model.fit(X_train)\n",
    }
}

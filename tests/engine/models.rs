//! Models and scores against scikit-learn and SciPy. `scripts/fixtures/models.py` makes the fixtures.

use ndarray::Array2;
use pcaplab::evaluate::{Agreement, Classification, Regression, silhouette};
use pcaplab::experiment::catalog;
use pcaplab::learn::tree::Tree;
use pcaplab::learn::{
    Fitted, Target, Training, Transform, distances, hierarchical, kmeans, linear, logistic, tree,
};
use pcaplab::settings::Settings;
use serde_json::Value;

use crate::support::*;

pub fn flat(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(flat).collect(),
        other => vec![other.as_f64().unwrap_or(f64::NAN)],
    }
}

pub fn codes(value: &Value) -> Vec<u32> {
    flat(value).into_iter().map(|code| code as u32).collect()
}

pub fn matrix(value: &Value) -> Array2<f64> {
    let (rows, cells) = (value.as_array().unwrap().len(), flat(value));
    Array2::from_shape_vec((rows, cells.len() / rows), cells).unwrap()
}

pub fn settings(expected: &Value) -> Settings {
    let pairs = expected["settings"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| (key, value.as_str().map_or(value.to_string(), String::from)));
    let (settings, complaints) = catalog::read(pairs);
    assert_eq!(complaints, [""; 0]);
    settings
}

fn training(case: &Value, is_regression: bool) -> Training {
    let classes = codes(&case["classes"]);
    let count = *classes.iter().max().unwrap() as usize + 1;
    let target = if is_regression {
        Target::Numbers(flat(&case["numbers"]))
    } else {
        Target::Classes(classes, count)
    };
    Training::new(matrix(&case["x"]), target)
}

/// Calls `check` with each data set, each of its results of a kind, and a name for the two.
fn each(kind: &str, mut check: impl FnMut(&Value, &Value, &str)) {
    let fixtures: Value =
        serde_json::from_slice(&unzipped(&project("tests/fixtures/models.json"))).unwrap();
    for case in fixtures["cases"].as_array().unwrap() {
        let results =
            case[kind].as_array().map_or(std::slice::from_ref(&case[kind]), Vec::as_slice);
        assert!(!case[kind].is_null() && !results.is_empty());
        results.iter().for_each(|expected| {
            check(case, expected, &format!("{} with {}", case["name"], expected["settings"]))
        });
    }
}

/// Counts the nodes that are identical, and the ties at which the two trees part ways.
fn compare_nodes(own: &Tree, node: usize, expected: &Value, what: &str, counts: &mut [usize; 2]) {
    let total = |node: &Value| flat(&node["rows"])[0] * flat(&node["impurity"])[0];
    assert_eq!(own.nodes[node].rows, expected["rows"], "{what}");
    assert_close([own.nodes[node].impurity], flat(&expected["impurity"]), 1e-9, what);
    assert_close(own.value(node).to_vec(), flat(&expected["value"]), 1e-9, what);
    assert_eq!(own.nodes[node].split.is_some(), expected["children"].is_array(), "{what}");
    let Some(split) = own.nodes[node].split else { return };
    let decrease =
        total(expected) - total(&expected["children"][0]) - total(&expected["children"][1]);
    assert_close([own.decrease(node) * own.nodes[0].weight], [decrease], 1e-8, what);
    if split.feature == expected["feature"] && split.threshold == expected["threshold"] {
        counts[0] += 1;
        (0..2).for_each(|side| {
            compare_nodes(own, split.children()[side], &expected["children"][side], what, counts)
        });
    } else {
        assert_eq!(
            expected["unique"], false,
            "{what}: the best split is unique, so it must be the same"
        );
        counts[1] += 1;
    }
}

#[test]
fn trees_are_identical_where_the_best_split_is_unique() {
    let mut counts = [0; 2];
    each("trees", |case, expected, what| {
        let own = block_on(tree::fit(
            &training(case, expected["regression"] == true),
            &settings(expected),
        ))
        .unwrap();
        compare_nodes(&own, 0, &expected["root"], what, &mut counts);
    });
    assert!(
        counts[0] > 500 && counts[1] > 20,
        "the fixtures should hold both unique and tied splits: {counts:?}"
    );
}

#[test]
fn a_tree_splits_between_tied_values_and_between_microseconds() {
    for (low, high) in [(0.0, 1.0), (1e-6, 2e-6), (1.0, 1.0 + f64::EPSILON)] {
        let x = Array2::from_shape_vec((6, 1), vec![low, low, low, high, high, high])
            .unwrap()
            .into_shared();
        let own = block_on(tree::fit(
            &Training::new(x.clone(), Target::Classes(vec![0, 0, 1, 1, 1, 1], 2)),
            &Settings::default(),
        ))
        .unwrap();
        assert_eq!(
            x.outer_iter().map(|row| own.class(own.leaf(row))).collect::<Vec<_>>(),
            [0, 0, 0, 1, 1, 1]
        );
    }
}

#[test]
fn logistic_regression_gives_the_same_probabilities() {
    each("logistic", |case, expected, what| {
        let training = training(case, false);
        for (tolerance, within) in [("1e-10", 1e-5), (logistic::TOLERANCE.default, 5e-3)] {
            let own = block_on(logistic::fit(
                &training,
                &settings(expected).with(&logistic::TOLERANCE, tolerance),
            ))
            .unwrap();
            assert_close(
                own.predict(training.x.view()),
                flat(&expected["probabilities"]),
                within,
                what,
            );
        }
    });
}

#[test]
fn least_squares_and_ridge_give_the_same_weights_and_scores() {
    each("linear", |case, expected, what| {
        let training = training(case, true);
        let own = block_on(linear::fit(&training, &settings(expected))).unwrap();
        let predicted = own.predict(training.x.view());
        assert_close(own.weights.clone(), flat(&expected["weights"]), 1e-9, what);
        assert_close(predicted.clone(), flat(&expected["predicted"]), 1e-9, what);
        let scores = Regression::score(flat(&case["numbers"]).into_iter().zip(predicted));
        assert_close(
            [scores.r2, scores.rmse, scores.mae],
            ["r2", "rmse", "mae"].map(|name| flat(&expected[name])[0]),
            1e-9,
            what,
        );
    });
}

#[test]
fn least_squares_shares_weight_between_copies_of_a_feature() {
    let x = Array2::from_shape_fn((5, 2), |(row, _)| row as f64).into_shared();
    let own = block_on(linear::fit(
        &Training::new(x, Target::Numbers(vec![1.0, 5.0, 9.0, 13.0, 17.0])),
        &Settings::default(),
    ))
    .unwrap();
    assert_close(
        own.weights.iter().copied().chain([own.intercept]),
        [2.0, 2.0, 1.0],
        1e-9,
        "weights",
    );
}

#[test]
fn kmeans_from_the_same_start_ends_in_the_same_place() {
    each("kmeans", |case, expected, what| {
        let x = matrix(&case["x"]);
        let own = block_on(kmeans::descend(x.view(), matrix(&expected["start"])));
        let clusters = own.clusters().unwrap();
        assert_eq!(clusters, codes(&expected["clusters"]), "{what}");
        assert_close(own.step().centres.clone(), flat(&expected["centres"]), 1e-9, what);
        assert!(own.steps.windows(2).all(|pair| pair[1].inertia <= pair[0].inertia));
        let agreement = Agreement::score(
            codes(&case["classes"]).into_iter().zip(clusters.iter().copied()),
            4,
            5,
        );
        let scores = [
            own.step().inertia,
            block_on(silhouette(&block_on(distances::pairwise(x.view())), &clusters)),
            agreement.adjusted_rand,
        ];
        assert_close(
            scores,
            ["inertia", "silhouette", "adjusted_rand"].map(|name| flat(&expected[name])[0]),
            1e-7,
            what,
        );
    });
}

#[test]
fn kmeans_from_its_own_starts_is_as_good_on_average() {
    each("kmeans", |case, expected, what| {
        let settings =
            Settings::default().with(&kmeans::N_CLUSTERS, matrix(&expected["start"]).nrows());
        let inertia = |seed| {
            block_on(kmeans::fit(
                &training(case, false),
                &settings.with(&pcaplab::learn::SEED, seed),
            ))
            .unwrap()
            .step()
            .inertia
        };
        assert_close(
            [(0..20).map(inertia).sum::<f64>() / 20.0],
            flat(&expected["mean_inertia_over_seeds"]),
            0.05,
            what,
        );
    });
}

#[test]
fn hierarchies_merge_at_scipys_heights() {
    each("hierarchies", |case, expected, what| {
        let mut training = training(case, false);
        training.x.column_mut(3).assign(&ndarray::Array1::from(flat(&expected["fourth_column"])));
        let own = block_on(hierarchical::fit(&training, &settings(expected))).unwrap();
        assert_close(
            own.merges.iter().map(|merge| merge.height),
            flat(&expected["heights"]),
            1e-9,
            what,
        );
        let theirs = codes(&expected["four_clusters"]);
        let count = *theirs.iter().max().unwrap();
        let clusters = own
            .read_out(&Settings::default().with(&kmeans::N_CLUSTERS, count))
            .unwrap()
            .clusters()
            .unwrap();
        assert_eq!(
            Agreement::score(theirs.into_iter().zip(clusters), 5, 4).adjusted_rand,
            1.0,
            "{what}"
        );
    });
}

#[test]
fn class_scores_and_scaling_agree() {
    each("scores", |case, expected, what| {
        let own = Classification::score(
            codes(&case["classes"]).into_iter().zip(codes(&expected["predicted"])),
            flat(&expected["recall"]).len(),
        );
        assert_close(
            own.confusion.iter().flatten().map(|&cell| cell as f64),
            flat(&expected["confusion"]),
            0.0,
            what,
        );
        assert_close(
            [own.accuracy, own.balanced_accuracy, own.macro_f1],
            ["accuracy", "balanced_accuracy", "macro_f1"].map(|name| flat(&expected[name])[0]),
            1e-12,
            what,
        );
        assert_close(
            own.per_class.iter().map(|class| class.precision),
            flat(&expected["precision"]),
            1e-12,
            what,
        );
        assert_close(
            own.per_class.iter().map(|class| class.recall),
            flat(&expected["recall"]),
            1e-12,
            what,
        );
        assert_close(
            own.per_class.iter().map(|class| class.f1),
            flat(&expected["f1"]),
            1e-12,
            what,
        );
        for (column, scaled) in
            matrix(&case["x"]).columns().into_iter().zip(matrix(&case["standardised"]).columns())
        {
            let transform = Transform::fit(&mut column.to_vec(), 0, false, true);
            assert_close(
                column.iter().map(|&value| transform.apply(value)),
                scaled.to_vec(),
                1e-9,
                what,
            );
        }
    });
}

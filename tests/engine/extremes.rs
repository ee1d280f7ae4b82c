//! Numbers that are hard on a model's arithmetic, in tables whose answer is known.

use crate::support::*;

fn table_of(header: &str, rows: usize, line: impl Fn(usize) -> String) -> Lab {
    Lab::one(Vec::from_iter([header.into()].into_iter().chain((0..rows).map(line))).join("\n"))
}

fn score(lab: &Lab, settings: &str, name: &str) -> f64 {
    lab.report(settings)["validation"][name].as_f64().unwrap()
}

#[test]
fn a_regression_tree_finds_a_small_step_on_a_large_mean() {
    for offset in [0.0, 1e8, 3e12] {
        let lab = table_of("a,b,y", 2000, |row| {
            let (a, b) = (row * 7 % 31, row * 13 % 50);
            format!("{a},{b},{}", offset + if b > 24 { 100.0 } else { 0.0 })
        });
        for model in ["tree", "forest; n_estimators=5"] {
            let r2 = score(&lab, &format!("target=y; max_depth=1; model={model}"), "r2");
            assert!(r2 > 0.999, "{model} at {offset}: {r2}");
        }
    }
}

#[test]
fn boosting_tells_apart_the_few_rows_of_a_feature_that_is_mostly_zeros() {
    let lab = table_of("x,label", 30_000, |row| match row % 50 {
        0 => format!("{},{}", row / 50 + 1, ["a", "b"][row / 50 / 100 % 2]),
        _ => "0,a".into(),
    });
    let balanced = score(&lab, "model=boosting; split=random", "balanced_accuracy");
    assert!(balanced > 0.95, "{balanced}");
}

#[test]
fn a_number_too_large_to_square_counts_as_missing() {
    let lab = table_of("x,label", 400, |row| match row % 2 {
        _ if row % 40 == 7 => "-1.79e308,b".into(),
        side => format!("{},{}", row as f64 / 1000.0 - side as f64, ["a", "b"][side]),
    });
    for model in ["logistic", "svm", "gaussian_nb"] {
        assert!(score(&lab, &format!("model={model}"), "accuracy") > 0.93, "{model}");
    }
}

#[test]
fn pca_says_that_it_cannot_find_anomalies_in_one_feature() {
    let lab =
        table_of("x,label", 200, |row| format!("{row},{}", if row < 190 { "ok" } else { "odd" }));
    assert_says(&lab.refusal("model=pca; normal=class:ok; use=x"), &["two features"]);
}

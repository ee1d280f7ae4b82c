//! Models as the page fits them, against scikit-learn. `scripts/fixtures/estimators.py` makes the fixtures.

use std::sync::LazyLock;

use ndarray::{Array2, ArrayView2, s};
use pcaplab::base::Random;
use pcaplab::base::stats::argmax;
use pcaplab::evaluate::{Ranking, Regression, trustworthiness};
use pcaplab::learn::network::{Activation, Loss, Network};
use pcaplab::learn::selection::{self, Binned};
use pcaplab::learn::{Fitted, MODEL, Model, SEED, Target, Training, distances, mixture};
use pcaplab::learn::{dbscan::Dbscan, forest::Forest, pca::Pca, svm::Svm, tsne::Tsne};
use pcaplab::settings::Settings;
use serde_json::{Value, json};

use crate::models::{codes, flat, matrix, settings};
use crate::support::*;

/// The rows before this one are learnt from.
const NEW: usize = 200;

static FIXTURES: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_slice(&unzipped(&project("tests/fixtures/estimators.json"))).unwrap()
});

fn inputs(case: &Value) -> Array2<f64> {
    matrix(&FIXTURES["inputs"][case["inputs"].as_str().unwrap_or("x")])
}

fn cases(kind: &str) -> impl Iterator<Item = (&Value, String)> {
    FIXTURES[kind]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| (case, format!("{} on {}", case["settings"], case["target"])))
}

fn training(case: &Value) -> Training {
    let target = match case["target"].as_str() {
        None => Target::None,
        Some("numbers") => Target::Numbers(flat(&FIXTURES["targets"]["numbers"])[..NEW].into()),
        Some(name) => Target::Classes(
            codes(&FIXTURES["targets"][name])[..NEW].into(),
            if name == "two" { 2 } else { 3 },
        ),
    };
    let mut training = Training::new(inputs(case).slice(s![..NEW, ..]).to_owned(), target);
    training.weights = case.get("weights").map(flat).unwrap_or_default();
    training
}

fn fit_with(case: &Value, settings: &Settings) -> Box<dyn Fitted> {
    let fitted =
        block_on(Model::find(settings.get(&MODEL)).unwrap().fit(&training(case), settings))
            .unwrap();
    block_on(fitted.advance(settings));
    fitted.read_out(settings).unwrap_or(fitted)
}

fn fit(case: &Value) -> Box<dyn Fitted> {
    fit_with(case, &settings(case))
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().collect::<pcaplab::base::stats::Moments>().mean()
}

fn likeliest(outputs: &Array2<f64>) -> Vec<u32> {
    outputs.outer_iter().map(|row| argmax(&row.to_vec()) as u32).collect()
}

#[test]
fn deterministic_models_give_the_same_answers() {
    for (case, what) in cases("deterministic") {
        let first = flat(&case["first"])[0] as usize;
        let answers = fit(case).predict(inputs(case).slice(s![first..first + 60, ..]));
        assert_close(answers, flat(&case["answers"]), flat(&case["within"])[0], &what);
    }
}

#[track_caller]
fn assert_within_spread(own: f64, theirs: &[f64], what: &str) {
    let is_inside =
        theirs.iter().any(|&score| score <= own) && theirs.iter().any(|&score| score >= own);
    assert!(is_inside, "{what}: {own} is outside {theirs:?}");
}

#[test]
fn seeded_models_lie_within_the_spread_over_seeds() {
    for (case, what) in cases("seeded") {
        let actual = flat(&FIXTURES["targets"][case["target"].as_str().unwrap()]).split_off(NEW);
        let score = |model: &dyn Fitted| match model.predict(inputs(case).slice(s![NEW.., ..])) {
            outputs if outputs.ncols() == 1 => {
                Regression::score(actual.iter().copied().zip(outputs)).r2
            }
            outputs => mean(
                likeliest(&outputs)
                    .into_iter()
                    .zip(&actual)
                    .map(|(own, &actual)| f64::from(f64::from(own) == actual)),
            ),
        };
        let models =
            Vec::from_iter((0..10).map(|seed| fit_with(case, &settings(case).with(&SEED, seed))));
        assert_within_spread(
            mean(models.iter().map(|model| score(&**model))),
            &flat(&case["scores"]),
            &what,
        );
        if let theirs @ [_, ..] = &flat(&case["out_of_bag"])[..] {
            let errors = models.iter().map(|model| {
                block_on(model.as_kind::<Forest>().unwrap().out_of_bag(&training(case)))
                    .pop()
                    .unwrap()
            });
            assert_within_spread(mean(errors), theirs, "out of bag");
        }
    }
}

#[test]
fn support_vector_machines_find_the_same_margin() {
    for (case, what) in cases("machines") {
        let (fitted, x) = (fit(case), inputs(case));
        let (svm, new) = (fitted.as_kind::<Svm>().unwrap(), x.slice(s![NEW.., ..]));
        assert_close(svm.decisions(new), flat(&case["decisions"]), 5e-3, &what);
        assert_eq!(likeliest(&svm.predict(new)), codes(&case["classes"]), "{what}");
        assert_close(svm.support.iter().map(|&row| row as f64), flat(&case["support"]), 0.0, &what);
    }
}

#[test]
fn network_gradients_match_finite_differences() {
    const NUDGE: f32 = 2e-3;
    let x = inputs(&Value::Null).slice(s![..5, ..]).mapv(|value| value as f32);
    for activation in [Activation::Tanh, Activation::Relu, Activation::Sigmoid] {
        for (loss, outputs, dropout) in
            [(Loss::CrossEntropy, 3, 0.0), (Loss::CrossEntropy, 1, 0.3), (Loss::Squares, 2, 0.0)]
        {
            let mut network = Network::new(&[4, 5, 3, outputs], activation, &mut Random::new(3));
            network.layers.iter_mut().for_each(|layer| layer.biases.fill(0.1));
            let wanted =
                Array2::from_shape_fn((5, outputs), |(row, output)| f32::from(row % 3 == output));
            let gradient = |network: &Network| {
                network.gradient(
                    x.view(),
                    wanted.view(),
                    &[1.0, 2.0, 0.5, 0.5, 1.0],
                    loss,
                    Some((dropout, &mut Random::new(1))),
                )
            };
            let slope = |nudge: &dyn Fn(&mut Network, f32)| {
                let [up, down] = [NUDGE, -NUDGE].map(|by| {
                    let mut nudged = network.clone();
                    nudge(&mut nudged, by);
                    gradient(&nudged).0
                });
                (up - down) / f64::from(2.0 * NUDGE)
            };
            for (place, layer) in gradient(&network).1.iter().enumerate() {
                let weights = layer
                    .weights
                    .indexed_iter()
                    .map(|(at, _)| slope(&|network, by| network.layers[place].weights[at] += by));
                let biases = (0..layer.biases.len())
                    .map(|at| slope(&|network, by| network.layers[place].biases[at] += by));
                let own = layer.weights.iter().chain(&layer.biases).map(|&slope| f64::from(slope));
                assert_close(
                    own,
                    weights.chain(biases),
                    1e-3,
                    &format!("{activation:?}, {outputs} outputs, layer {place}"),
                );
            }
        }
    }
}

#[test]
fn areas_under_curves_agree_on_tied_scores() {
    let scores = inputs(&Value::Null).column(0).mapv(f64::round_ties_even);
    let ranking = Ranking::new(
        scores
            .into_iter()
            .map(|score| score + 0.0)
            .zip(codes(&FIXTURES["targets"]["two"]).into_iter().map(|class| class == 1)),
    );
    assert_close(
        [ranking.auc(), ranking.average_precision()],
        ["auc", "average_precision"].map(|name| flat(&FIXTURES[name])[0]),
        1e-12,
        "areas",
    );
}

#[test]
fn fcbf_ranks_by_symmetrical_uncertainty_and_drops_a_copy() {
    let counts = matrix(&FIXTURES["inputs"]["counts"]);
    let binned = |column: usize| {
        Binned::of_categories(counts.column(column).iter().map(|&count| count as u64))
    };
    let label =
        Binned::of_categories(codes(&FIXTURES["targets"]["three"]).into_iter().map(u64::from));
    let kept = block_on(selection::fcbf(&[binned(0), binned(1), binned(1)], &label));
    assert_eq!(Vec::from_iter(kept.iter().map(|(feature, _)| *feature)), [1, 0]);
    assert_close([kept[0].1], flat(&FIXTURES["symmetrical_uncertainty"]), 1e-12, "uncertainty");
}

#[test]
fn dbscan_finds_the_same_cores_and_noise() {
    let fitted = fit(&json!({"settings": {"model": "dbscan", "eps": 0.9, "min_samples": 4}}));
    let cores =
        Vec::from_iter((0..NEW).filter(|&row| fitted.as_kind::<Dbscan>().unwrap().is_core(row)));
    assert_close(
        cores.iter().map(|&row| row as f64),
        flat(&FIXTURES["dbscan"]["core"]),
        0.0,
        "cores",
    );
    let (own, theirs) = (fitted.clusters().unwrap(), flat(&FIXTURES["dbscan"]["clusters"]));
    assert!((0..NEW).all(|row| (own[row] == pcaplab::base::NONE) == (theirs[row] < 0.0)));
    assert!(
        cores
            .iter()
            .all(|&a| cores.iter().all(|&b| (own[a] == own[b]) == (theirs[a] == theirs[b])))
    );
}

#[test]
fn a_mixture_from_the_same_start_ends_in_the_same_place() {
    let (x, expected) = (inputs(&Value::Null).slice_move(s![..NEW, ..]), &FIXTURES["mixture"]);
    let start = Array2::from_shape_fn((NEW, 3), |(row, bell)| f64::from(row % 3 == bell));
    let own = block_on(mixture::refine(x.view(), start, 1e-6)).unwrap();
    assert_close(
        own.step().bells.iter().flat_map(|bell| bell.mean.to_vec()),
        flat(&expected["means"]),
        1e-8,
        "means",
    );
    assert_close(own.predict(x.view()), flat(&expected["shares"]), 1e-8, "shares");
    assert_close([own.bic()], flat(&expected["bic"]), 1e-8, "BIC");
}

fn trust(places: ArrayView2<f64>) -> f64 {
    let before = block_on(distances::pairwise(inputs(&Value::Null).slice(s![..NEW, ..])));
    block_on(trustworthiness(&before, &block_on(distances::pairwise(places)), NEW))
}

#[test]
fn principal_components_agree_up_to_sign() {
    let (fitted, x, expected) = (
        fit(&json!({"settings": {"model": "pca", "n_components": 3}})),
        inputs(&Value::Null),
        &FIXTURES["pca"],
    );
    for (own, theirs) in fitted
        .predict(x.slice(s![NEW.., ..]))
        .columns()
        .into_iter()
        .zip(matrix(&expected["places"]).columns())
    {
        assert_close(&own * (own[0] * theirs[0]).signum(), theirs.to_vec(), 1e-8, "places");
    }
    assert_close(
        fitted.as_kind::<Pca>().unwrap().shares().into_iter().take(3),
        flat(&expected["shares"]),
        1e-9,
        "shares",
    );
    assert_close(
        [trust(fitted.predict(x.slice(s![..NEW, ..])).view())],
        flat(&expected["trustworthiness"]),
        1e-9,
        "trustworthiness",
    );
}

#[test]
fn tsne_is_as_trustworthy() {
    let fitted = fit(&json!({"settings": {"model": "tsne"}}));
    assert_close(
        [trust(fitted.as_kind::<Tsne>().unwrap().places().view())],
        flat(&FIXTURES["tsne"]),
        0.02,
        "trustworthiness",
    );
}

#[test]
fn isolation_forests_score_alike_on_average() {
    let (case, x) = (json!({"settings": {"model": "isolation_forest"}}), inputs(&Value::Null));
    let scores = (0..10).map(|seed| {
        fit_with(&case, &settings(&case).with(&SEED, seed)).strangeness(x.slice(s![NEW.., ..]))
    });
    assert_close(
        scores.reduce(|sum, own| sum + own).unwrap() / 10.0,
        flat(&FIXTURES["isolation"]),
        0.025,
        "scores",
    );
}

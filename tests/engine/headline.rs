//! What the models reach, end to end. `--nocapture` prints the figures that the docs quote.

use crate::models::flat;
use crate::pipeline::mean_accuracy;
use crate::support::*;

/// All normal rows, and 3,377 attacks.
const KDD: &str = "label=rules; rule.0.filter=label contains \"normal\"; rule.0.class=normal; rest=attack; class.0.from=attack; class.0.rows=3377";

fn kdd() -> Lab {
    Lab::open([data("tables/kddcup.data_10_percent.gz")])
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn a_forest_tells_the_phone_apps_apart_and_kernels_help_naive_bayes() {
    let lab = Lab::open(files_in(&data("traffic/phone-apps")));
    let models = [
        "forest",
        "gaussian_nb",
        "gaussian_nb; select=fcbf",
        "kernel_nb",
        "kernel_nb; select=fcbf",
    ];
    let means = models.map(|model| mean_accuracy(&lab, &format!("model={model}")));
    println!("{models:?}: {means:?}");
    assert!(means[0] >= 0.74 && means[3] > means[1]);
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn naive_bayes_finds_spam() {
    let mean = mean_accuracy(&Lab::open([data("tables/sms-spam.tsv.gz")]), "model=multinomial_nb");
    println!("SMS: {mean}");
    assert!(mean >= 0.98);
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn an_autoencoder_of_normal_connections_ranks_attacks() {
    let report = kdd().report(&format!("{KDD}; model=autoencoder; normal=class:normal"));
    println!("KDD: {}", report["anomalies"]);
    assert!(flat(&report["anomalies"]["auc"])[0] >= 0.97);
    assert!(
        flat(&report["anomalies"]["per_class"][0])[1] > 3377.0 / 2.0,
        "the default threshold should find most attacks"
    );
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn an_autoencoder_of_quiet_seconds_flags_a_flood() {
    let lab =
        Lab::open(["normal-iot", "http_flood"].map(|name| data(&format!("course/{name}.csv.gz"))));
    let rules = "rule.0.filter=file contains \"normal\" && elapsed > 357; rule.0.class=normal; rule.1.filter=packets > 832; rule.1.class=flood; rest=other";
    let report = lab.report(&format!("rows=windows; window=1; label=rules; {rules}; model=autoencoder; normal=file:normal-iot.csv.gz; normal_until=0.6"));
    println!("{} {}", report["classes"], report["anomalies"]);
    let of = |class: &str| {
        flat(
            &report["anomalies"]["per_class"][report["classes"]
                .as_array()
                .unwrap()
                .iter()
                .position(|own| own == class)
                .unwrap()],
        )
    };
    let (flood, normal) = (of("flood"), of("normal"));
    assert_eq!(flood[0], 41.0);
    assert!(flood[1] >= 0.9 * flood[0] && normal[1] < 0.05 * normal[0]);
}

#[test]
fn a_diverging_network_stops_at_its_last_finite_state_and_says_why() {
    let settings = "model=mlp; target=bytes; scale=0; log=0; solver=sgd; activation=relu; learning_rate_init=10";
    let fit = block_on(Lab::apps().run(settings).fit()).unwrap();
    assert_says(&fit.model.warning().unwrap(), &["diverged", "rate"]);
    assert!(fit.model.predict(fit.prepared.x.view()).iter().all(|output| output.is_finite()));
}

#[test]
fn more_neighbours_than_rows_is_explained() {
    let fit =
        block_on(Lab::default().run("sample=moons; points=10; model=knn; n_neighbors=50").fit())
            .unwrap();
    assert_says(&fit.model.warning().unwrap(), &["only 6 training rows", "Lower k"]);
}

#[test]
fn every_model_works_on_every_toy() {
    use pcaplab::settings::Choices;
    for toy in pcaplab::source::toys::Toy::CHOICES {
        for model in pcaplab::learn::MODELS {
            let bands = if toy.key == "curve" && model.key != "linear" { "bands=0" } else { "" };
            let settings =
                format!("sample={}; points=60; model={}; match=x > 0; {bands}", toy.key, model.key);
            let report = block_on(Lab::default().run(&settings).report());
            assert!(report.is_ok(), "{settings}: {report:?}");
        }
    }
}

#[test]
fn noise_earns_no_agreement() {
    let report = Lab::default().report("sample=rings; model=dbscan; eps=0.0001");
    assert_eq!(
        ["adjusted_rand", "purity"].map(|name| flat(&report["clusters"]["agreement"][name])[0]),
        [0.0, 0.0]
    );
}

#[test]
fn every_detector_finds_far_blobs_with_its_default_threshold() {
    for model in ["autoencoder", "pca", "knn", "kmeans", "gmm", "isolation_forest"] {
        let report = Lab::default()
            .report(&format!("sample=blobs; noise=0.05; normal=class:a; model={model}"));
        let counts = flat(&report["anomalies"]["per_class"]);
        assert!(
            flat(&report["anomalies"]["threshold"])[0].abs() > 1e-9,
            "{model} scores rounding errors"
        );
        assert!(counts[1] <= 2.0 && counts[3] + counts[5] >= 100.0, "{model}: {counts:?}");
    }
}

#[test]
fn the_baseline_is_the_same_for_every_model() {
    let lab = Lab::apps();
    let baseline = |model: &str| {
        lab.report(&format!("target=bytes; model={model}"))["baseline"]["rmse"].clone()
    };
    assert_eq!(baseline("tree"), baseline("knn"));
}

#[test]
fn a_centre_put_down_where_it_was_changes_nothing() {
    let lab = Lab::apps();
    let figure = crate::panels::figure(&lab, "model=kmeans", pcaplab::settings::Panel::Clusters);
    let changes = String::from_iter(
        figure.handles[0].also.iter().map(|(key, value)| format!("; {key}={value}")),
    );
    let inertia =
        |more: &str| flat(&lab.report(&format!("model=kmeans{more}"))["clusters"]["inertia"]);
    assert_close(inertia(&changes), inertia(""), 1e-3, "inertia");
}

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

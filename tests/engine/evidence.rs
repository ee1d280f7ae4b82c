//! Splits, seeds, drift, evasion and what-if. `tests/python` checks their statistics against SciPy.

use pcaplab::base::Random;
use pcaplab::evaluate::split::Part;

use crate::support::*;
use crate::wire::*;

#[test]
fn the_worked_examples_come_out() {
    let report = Lab::apps().report("scores=0.61,0.64,0.59,0.66,0.62; show=seeds; recall=0.9; fpr=0.01; base_rate=0.001; per_day=100000");
    assert_eq!(report["seeds"]["estimates"][1]["remark"], "0.624 ± 0.034");
    let day = ["precision", "false_alerts_per_day"]
        .map(|key| report["deployment"][key].as_f64().unwrap());
    assert_close(day, [0.083, 999.0], 0.0005, "a day at work");
}

#[test]
fn dealing_again_never_moves_the_test_rows() {
    let lab = Lab::apps();
    let [usual, again] =
        ["", "redeal=3"].map(|settings| block_on(lab.run(settings).split()).unwrap());
    assert_eq!(usual.rows(Part::Test), again.rows(Part::Test));
    assert_ne!(usual.rows(Part::Validation), again.rows(Part::Validation));
    assert!(usual.rows(Part::Validation).len().abs_diff(again.rows(Part::Validation).len()) < 5);
}

#[test]
fn each_compared_split_scores_as_it_does_when_chosen() {
    let lab = Lab::apps();
    let study = block_on(lab.run("").splits()).unwrap();
    for (estimate, split) in study.estimates.iter().zip(["random", "group", "host", "file", "time"])
    {
        assert_eq!(
            estimate.score,
            lab.report(&format!("split={split}"))["validation"]["accuracy"].as_f64(),
            "{split}"
        );
    }
    let table = lab.table("split=host; filter=tcp");
    let mut sides = Vec::from_iter(texts(&table, "dst_ip").into_iter().zip(texts(&table, "split")));
    sides.sort();
    sides.dedup();
    assert_eq!(sides.len(), 4, "each server is on one side: {sides:?}");
    let lone = Lab::open(
        ["call-1", "video-1"].map(|name| project(&format!("public/samples/apps/{name}.pcap.gz"))),
    );
    assert_eq!(block_on(lone.run("").splits()).unwrap().estimates[3].score, None);
}

#[test]
fn ablation_and_groups_agree_with_the_plain_scores() {
    let lab = Lab::apps();
    let report =
        lab.report("show=ablation,breakdown; drop=*; use=size_mean,size_max,duration,gap_max");
    let score = |study: &str, name: &str| {
        report[study]["estimates"]
            .as_array()
            .unwrap()
            .iter()
            .find(|own| own["name"] == name)
            .unwrap()["score"]
            .clone()
    };
    let sizes = lab.report("drop=*; use=size_mean,size_max")["validation"]["accuracy"].clone();
    assert_eq!(
        [score("ablation", "Only sizes"), score("ablation", "Without timing")],
        [sizes.clone(), sizes]
    );
    assert_eq!(score("breakdown", "video"), report["validation"]["per_class"][4]["recall"]);
}

#[test]
fn a_model_decays_on_later_recordings_and_retraining_helps() {
    let drift = block_on(Lab::sample("later").run("model=forest").drift()).unwrap();
    let (first, last) = (&drift.periods[0], &drift.periods[3]);
    assert!(last.trained_once < first.trained_once - 0.2);
    assert!(last.retrained > last.trained_once + 0.1 && last.trained_on_itself > 0.8);
    assert_says(
        &block_on(Lab::sample("flawed").run("drift_by=time").drift()).err().unwrap().0,
        &["every class"],
    );
}

#[test]
fn padding_changes_sizes_and_header_bits_and_nothing_else() {
    let lab = Lab::one(steady([udp(A, B, 1), udp(B, A, 72), udp(A, B, 73), udp(A, B, 1480)]));
    let padded = lab.table("rows=packets; features=stats,nprint; pad=100");
    assert_eq!(numbers(&padded, "length"), [100.0, 100.0, 200.0, 1514.0]);
    assert_eq!(numbers(&padded, "time"), numbers(&lab.table("rows=packets"), "time"));
    let total_length = |row: usize| {
        (0..16).fold(0.0, |sum, bit| 2.0 * sum + numbers(&padded, &format!("ipv4_tl_{bit}"))[row])
    };
    assert_eq!([0, 2, 3].map(total_length), [100.0, 200.0, 1514.0]);
    assert_eq!(numbers(&lab.table("pad=1514"), "size_std"), [0.0]);
}

#[test]
fn delay_keeps_order_and_cover_keeps_flows() {
    let lab = Lab::sample("visit");
    let (plain, delayed) = (lab.table("rows=packets"), lab.table("rows=packets; delay=0.1"));
    let delays = Vec::from_iter(
        numbers(&plain, "time")
            .into_iter()
            .zip(numbers(&delayed, "time"))
            .map(|(sent, held)| held - sent),
    );
    assert!(
        delays.iter().all(|delay| (0.0..0.101).contains(delay))
            && delays.iter().any(|&delay| delay > 0.09)
    );
    assert_eq!(numbers(&plain, "retransmission"), numbers(&delayed, "retransmission"));
    let (plain, covered) = (lab.table(""), lab.table("cover=1"));
    let total = |table, name| numbers(table, name).iter().sum::<f64>();
    assert_eq!(
        (covered.row_count(), total(&covered, "packets")),
        (plain.row_count(), 2.0 * total(&plain, "packets"))
    );
    assert_eq!(total(&covered, "bwd_retransmissions"), total(&plain, "bwd_retransmissions"));
    assert!(lab.table("features=nprint; cover=1").row_count() > 0);
}

fn padding_fools(lab: &Lab) {
    let sizes = "model=forest; drop=*; use=size_*,fwd_size_*,bwd_size_*";
    let evasion = block_on(lab.run(sizes).evasion()).unwrap();
    let (plain, padded) = (&evasion.levels[0], &evasion.levels[6]);
    assert_eq!(Some(plain.as_trained), lab.report(sizes)["validation"]["accuracy"].as_f64());
    assert!(
        padded.as_trained.max(padded.retrained) < plain.as_trained - 0.3,
        "{} {} {}",
        plain.as_trained,
        padded.as_trained,
        padded.retrained
    );
    let bytes = |settings| numbers(&lab.table(settings), "bytes").iter().sum::<f64>();
    assert_close([padded.overhead], [bytes("pad=1514") / bytes("") - 1.0], 0.02, "overhead");
}

#[test]
fn padding_to_one_size_fools_a_model_of_sizes() {
    padding_fools(&Lab::apps());
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn padding_fools_it_on_phone_apps_too() {
    padding_fools(&Lab::open(files_in(&data("traffic/phone-apps"))));
}

#[test]
fn a_change_is_carried_through_what_depends_on_it() {
    // wait = 3 rtt + chance, and y = rtt + 2 wait + size. So rtt is worth 1 alone, and 7 in all.
    let mut random = Random::new(0);
    let line = |_| {
        let (rtt, size) = (9.0 + 2.0 * random.fraction(), random.fraction());
        let wait = 3.0 * rtt + random.fraction();
        format!("{rtt},{wait},{size},{}\n", rtt + 2.0 * wait + size)
    };
    let lab = Lab::one(format!("rtt,wait,size,y\n{}", String::from_iter((0..2000).map(line))));
    let found = block_on(lab.run("target=y; times=2").what_if(None)).unwrap();
    assert_eq!((&found.input[..], &found.carried[..]), ("rtt", &["wait".to_string()][..]));
    assert_close(
        [found.asked.alone - found.now, found.asked.carried - found.now],
        [10.0, 70.0],
        0.02,
        "gains",
    );
    let alone = block_on(lab.run("target=y; carry=none").what_if(None)).unwrap();
    assert_eq!(alone.asked.alone, alone.asked.carried);
}

fn with_a_lost_class(rows: usize) -> String {
    let line = |row: usize| match row % 100 {
        0 => "0,rare\n",
        1..50 => "0,a\n",
        _ => "1,b\n",
    };
    format!("x,label\n{}", String::from_iter((0..rows).map(line)))
}

#[test]
fn a_resample_without_a_rare_class_does_not_raise_the_balanced_accuracy() {
    let study = block_on(Lab::one(with_a_lost_class(500)).run("").intervals()).unwrap();
    let balanced = study.estimates.iter().find(|own| own.name == "balanced accuracy").unwrap();
    assert_close(balanced.interval.unwrap(), [2.0 / 3.0; 2], 1e-9, "two of three classes");
}

#[test]
fn of_two_like_files_the_smaller_validates() {
    let [train, test] = [1100, 1000].map(with_a_lost_class);
    let lab = Lab::of(&[("train.csv", train.as_bytes()), ("test.csv", test.as_bytes())]);
    let split = block_on(lab.run("split=file").split()).unwrap();
    assert_eq!([Part::Training, Part::Validation].map(|part| split.rows(part).len()), [1100, 1000]);
}

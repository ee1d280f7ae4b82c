//! The defaults that keep scores honest, the cache, and links.

use std::collections::BTreeMap;
use std::rc::Rc;

use pcaplab::evaluate::split::Part;
use pcaplab::experiment::{catalog, link, reference};
use pcaplab::learn::MODELS;
use pcaplab::settings::{Kind, Setting};

use crate::support::*;
use crate::wire::*;

pub fn mean_accuracy(lab: &Lab, settings: &str) -> f64 {
    (0..5)
        .map(|seed| {
            lab.report(&format!("{settings}; split_seed={seed}"))["validation"]["accuracy"]
                .as_f64()
                .unwrap()
        })
        .sum::<f64>()
        / 5.0
}

#[test]
fn each_class_is_split_sixty_twenty_twenty() {
    let lab = Lab::apps();
    let (split, labelled) =
        (block_on(lab.run("").split()).unwrap(), block_on(lab.run("").labelled()).unwrap());
    let all = labelled.class_counts(labelled.dataset.all_rows().into_iter());
    for (part, share) in [(Part::Training, 0.6), (Part::Validation, 0.2), (Part::Test, 0.2)] {
        let counts = labelled.class_counts(split.rows(part).iter().copied());
        assert_close(
            counts.iter().zip(&all).map(|(&own, &all)| own as f64 / all as f64),
            [share; 5],
            0.01,
            "shares",
        );
    }
}

#[test]
fn a_connection_stays_on_one_side() {
    let table = Lab::apps().table("rows=packets");
    let [from, to, from_port, to_port, parts] =
        ["src_ip", "dst_ip", "src_port", "dst_port", "split"].map(|name| texts(&table, name));
    let mut sides = BTreeMap::new();
    for row in 0..table.row_count() {
        let mut ends = [(&from[row], &from_port[row]), (&to[row], &to_port[row])];
        ends.sort();
        assert_eq!(*sides.entry(ends).or_insert(&parts[row]), &parts[row]);
    }
}

#[test]
fn a_class_of_one_connection_is_split_in_blocks_of_time() {
    let lab = Lab::of(&[
        ("one", &steady((0..100).map(|n| udp(A, B, n)))),
        ("many", &steady((0..100).map(|n| udp((A.0, 2000 + n), B, 1)))),
    ]);
    assert_says(
        lab.report("rows=packets")["split"].as_str().unwrap(),
        &["one went by blocks of time"],
    );
    let parts = texts(&lab.table("rows=packets"), "split");
    assert!(parts[100..].chunks(10).all(|block| block.iter().all(|part| *part == block[0])));
    assert_eq!(parts[100..].iter().filter(|part| *part == "training").count(), 60);
}

#[test]
fn only_the_split_seed_moves_the_test_rows() {
    let lab = Lab::apps();
    let parts = |settings| texts(&lab.table(settings), "split");
    assert_eq!(parts(""), parts("seed=7; model=kmeans; drop=bytes"));
    assert_ne!(parts(""), parts("split_seed=1"));
    assert!(
        lab.report("").get("test").is_none()
            && lab.report("test=1")["test"]["rows"].as_u64() > Some(200)
    );
}

#[test]
fn addresses_ports_and_times_are_no_features_until_switched_on() {
    let lab = Lab::apps();
    let features = |settings| lab.report(settings)["features"].to_string();
    for name in
        ["\"src_ip", "\"dst_ip", "_port", "\"start", "\"file", "\"server", "\"label", "\"split"]
    {
        assert!(!features("").contains(name), "{name}");
    }
    assert_eq!(
        features("drop=*; use=dst_port,size_m*"),
        r#"["dst_port","size_min","size_mean","size_median","size_max"]"#
    );
    assert!(
        !features("model=linear").contains("bytes"),
        "the parts of the target must not predict it"
    );
}

#[test]
fn held_out_rows_change_nothing_that_is_fitted() {
    let row = |n: usize, spoilt: bool| {
        let size = if spoilt {
            "1e9".into()
        } else if n.is_multiple_of(9) {
            String::new()
        } else {
            (n * n * n % 9973 * (n % 7).pow(4)).to_string()
        };
        format!(
            "{size},{},{},{}\n",
            if spoilt { "new" } else { ["a", "b", "c"][n * n % 3] },
            if spoilt { -5.0 } else { (n % 13) as f64 + 0.5 },
            n % 2
        )
    };
    let lab = |is_spoilt: &dyn Fn(usize) -> bool| {
        Lab::one(format!(
            "amount,kind,delay,label\n{}",
            (0..200).map(|n| row(n, is_spoilt(n))).collect::<String>()
        ))
    };
    let clean = lab(&|_| false);
    let parts = texts(&clean.table(""), "split");
    let spoilt = lab(&|n| parts[n] != "training");
    for model in MODELS.iter().filter(|model| {
        model.tasks[0].0.is_supervised() || model.can_do(pcaplab::learn::Task::Projection)
    }) {
        let [first, second] = [&clean, &spoilt].map(|lab| {
            block_on(
                lab.run(&format!(
                    "model={}; match=delay > 5; select=rank; selected=2; class_weight=balanced",
                    model.key
                ))
                .fit(),
            )
            .unwrap()
        });
        assert_eq!(first.prepared.x, second.prepared.x, "{}", model.key);
        assert_eq!(
            first.model.predict(first.prepared.x.view()),
            second.model.predict(first.prepared.x.view()),
            "{}",
            model.key
        );
    }
}

#[test]
fn a_slider_refits_the_model_and_nothing_else() {
    let lab = Lab::apps();
    let fit = |settings| block_on(lab.run(settings).fit()).unwrap();
    let (before, deeper, again) =
        (fit(""), fit("max_depth=6"), fit("x=bytes; n_clusters=9; show=tree"));
    assert!(
        Rc::ptr_eq(&before.prepared, &deeper.prepared) && !Rc::ptr_eq(&before.model, &deeper.model)
    );
    assert!(Rc::ptr_eq(&before.model, &again.model));
}

#[test]
fn the_order_of_files_changes_nothing() {
    let paths = ["call-1", "video-2", "shell-3"]
        .map(|name| project(&format!("public/samples/apps/{name}.pcap.gz")));
    assert_eq!(Lab::open(&paths).report(""), Lab::open(paths.iter().rev()).report(""));
}

#[test]
fn what_cannot_be_learnt_is_explained() {
    let lab = Lab::open([project("public/samples/apps/call-1.pcap.gz")]);
    assert_eq!(lab.report("")["model"], "kmeans");
    assert_says(&lab.refusal("model=tree"), &["two classes", "Drop a second file"]);
    assert_says(&lab.refusal("drop=*"), &["No column is a feature"]);
    assert_says(&lab.refusal("filter=tcp.port == 1"), &["filtered out", "Loosen"]);
    assert_says(&Lab::one(steady([udp(A, B, 1)])).refusal(""), &["only 1 flow"]);
}

#[test]
fn the_sample_leaves_room_for_interesting_mistakes() {
    let accuracy = mean_accuracy(&Lab::apps(), "max_depth=3");
    assert!((0.6..=0.85).contains(&accuracy), "{accuracy}");
}

#[test]
#[ignore = "needs PCAPLAB_DATA"]
fn an_unpruned_tree_tells_the_phone_apps_apart() {
    let accuracy =
        mean_accuracy(&Lab::open(files_in(&data("traffic/phone-apps"))), "max_depth=none");
    assert!(accuracy >= 0.66, "{accuracy}");
}

#[test]
fn a_link_is_readable_and_leaves_defaults_out() {
    let (settings, complaints) =
        link::parse("show=boundary,tree&max_depth=3&criterion=gini&model=tree&sample=apps");
    assert_eq!(
        (link::write(&settings).as_str(), complaints.len()),
        ("sample=apps&model=tree&max_depth=3&show=boundary,tree&v=1", 0)
    );
    assert_eq!(link::parse(&link::write(&settings)).0, settings);
}

#[test]
fn a_bad_link_is_held_to_the_limits_with_notices() {
    let (settings, complaints) = link::parse(
        "n_clusters=1000000&colour=red&model=magic&max_depth=deep&show=tree,nothing&v=9",
    );
    assert_eq!(link::write(&settings), "n_clusters=50&show=tree&v=1");
    assert_says(
        &complaints.join("\n"),
        &[
            "from 1 to 50",
            "colour: there is no such",
            "\"magic\" is not one of",
            "\"deep\" is not a number",
            "\"nothing\"",
            "newer Pcaplab",
        ],
    );
}

#[test]
fn names_and_addresses_are_private() {
    let (settings, _) = link::parse(
        "filter=ip.addr==10.1.2.3&server=bank&class.0.from=mine&class.0.to=yours&rule.0.filter=dns&rule.0.class=x&where=a&rest=b&max_depth=2",
    );
    assert_eq!(link::write(&link::separate(&settings).0), "max_depth=2&v=1");
}

#[test]
fn every_setting_has_help_and_a_valid_default() {
    let general = catalog::GENERAL.iter().flat_map(|(_, settings)| settings.iter().copied());
    let all: Vec<&Setting> =
        general.clone().chain(MODELS.iter().flat_map(|model| model.all_settings())).collect();
    for setting in all {
        let checked = setting.check(setting.default);
        assert_eq!(
            (checked.value.as_deref(), checked.complaint),
            (Some(setting.default), None),
            "{}",
            setting.key
        );
        assert!(setting.help.ends_with('.'), "{}", setting.key);
        assert!(
            general.clone().filter(|other| other.key == setting.key).count() <= 1,
            "{} is declared twice",
            setting.key
        );
        if let Kind::Number(range) = setting.kind {
            assert!(
                range
                    .stops()
                    .into_iter()
                    .flatten()
                    .all(|stop| setting.check(&stop.to_string()).complaint.is_none()),
                "{}",
                setting.key
            );
        }
    }
}

#[test]
fn the_reference_in_the_docs_is_current() {
    let written = std::fs::read_to_string(project("docs/settings.md")).unwrap();
    assert!(written == reference::markdown(), "run: cargo run settings > docs/settings.md");
}

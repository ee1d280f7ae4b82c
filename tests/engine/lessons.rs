//! The course, its samples, and lessons that others write.

use pcaplab::experiment::link;
use pcaplab::lessons::practice::Task;
use pcaplab::lessons::{Course, Lesson, built_in};
use pcaplab::source::samples::SAMPLES;

use crate::command_line::pcaplab;
use crate::support::*;

#[test]
fn every_step_of_every_lesson_runs_and_its_claims_hold() {
    let lessons = Course::built_in().lessons;
    assert!((12..=16).contains(&lessons.len()));
    for name in lessons.iter().map(|lesson| &lesson.name) {
        let (code, _, errors) = pcaplab(&format!("lesson ../../lessons/{name}.md"));
        assert_eq!((code, errors), (0, String::new()), "{name}");
        let steps = Lesson::parse(&built_in(name).unwrap()).unwrap().steps;
        let (last, others) = steps.split_last().unwrap();
        assert!(
            others.len() >= 4
                && last.title == "Now on your own capture"
                && last.experiment.is_some(),
            "{name}"
        );
        for step in others {
            let right = step.predictions.iter().filter(|(_, is_right)| *is_right).count();
            assert!(
                right == 1 && !step.claims.is_empty() && !step.explanation.is_empty(),
                "{name}: {}",
                step.title
            );
        }
    }
}

#[test]
fn every_link_and_term_in_the_course_leads_somewhere() {
    for path in files_in(&project("public/lessons")) {
        let markdown = built_in(path.file_stem().unwrap().to_str().unwrap()).unwrap();
        let targets = |start: &str| {
            Vec::from_iter(
                markdown.split(start).skip(1).map(|rest| rest.split(')').next().unwrap()),
            )
        };
        for fragment in targets("](#") {
            let (settings, complaints) = link::parse(fragment);
            let lesson = settings.text(&pcaplab::experiment::widget::LESSON);
            assert!(
                complaints.is_empty()
                    && lesson.is_none_or(
                        |name| ["practice", "all"].contains(&name) || built_in(name).is_some()
                    ),
                "{path:?}: {fragment}"
            );
        }
        for term in targets("](term:") {
            assert!(pcaplab::lessons::terms::meaning(term).is_some(), "{path:?}: {term}");
        }
    }
}

#[test]
fn the_manuals_example_passes_its_own_check() {
    let manual = std::fs::read_to_string(project("docs/lessons.md")).unwrap();
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("example.md");
    std::fs::write(&path, manual.split("````").nth(1).unwrap().trim_start_matches("markdown"))
        .unwrap();
    let (code, _, errors) = pcaplab(&format!("lesson {}", path.display()));
    assert_eq!((code, errors), (0, String::new()));
}

#[test]
fn a_lesson_from_another_editor_reads_and_its_unknown_terms_are_named() {
    let lesson =
        Lesson::parse("---\nformat: html\n---\n\n# T\n## S\n[a](term:flwo)\n* [X] Yes\n+ [ ] No\n")
            .unwrap();
    assert_eq!(Vec::from_iter(lesson.steps[0].predictions.iter().map(|own| own.1)), [true, false]);
    assert_eq!(lesson.complaints, ["In \"S\", the glossary has no flwo."]);
}

#[test]
fn a_false_claim_an_unknown_number_and_an_empty_panel_are_reported() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty.md");
    let lesson = "\u{feff}# T\r\n## S\r\n{{nothing}}\r\n```experiment\r\nsample=moons\r\nshow=dendrogram\r\ndepth=2\r\n```\r\n```claims\r\nvalidation.accuracy > training.accuracy + 0.5\r\n```\r\n";
    std::fs::write(&path, lesson).unwrap();
    let (code, _, errors) = pcaplab(&format!("lesson {}", path.display()));
    assert_eq!(code, 1);
    assert_says(
        &errors,
        &["depth: there is no such setting", "{{nothing}}", "does not hold", "dendrogram:"],
    );
}

#[test]
fn a_lesson_is_only_text() {
    let lesson = Lesson::parse("# T\n<img src=x onerror=alert(1)>\n## S\n[a](javascript:alert(1)) ![b](https://a.test/c.png) <script>d</script>\n```experiment\nhttps://a.test/#sample=moons&embed=1&pseudonyms=0\n```").unwrap();
    let (html, settings) =
        (lesson.introduction + &lesson.steps[0].text, lesson.steps[0].experiment.as_ref().unwrap());
    assert!(["<img", "<script", "href"].iter().all(|part| !html.contains(part)), "{html}");
    assert_eq!(link::write(settings), "sample=moons&show=boundary&v=1");
    assert_says(&Lesson::parse("a,b\n1,2").unwrap_err().0, &["not a lesson"]);
}

#[test]
fn a_typed_answer_may_be_rounded_but_not_wrong() {
    let task = |answer| Task {
        question: String::new(),
        options: Vec::new(),
        answer,
        working: String::new(),
    };
    assert_eq!(
        ["0.083", "8.3 %", "0,0826", "0.08", "0.9", "?"].map(|typed| task(0.08264).accepts(typed)),
        [Some(true), Some(true), Some(true), Some(false), Some(false), None]
    );
    assert_eq!(["40 ms", "41"].map(|typed| task(40.0).accepts(typed)), [Some(true), Some(false)]);
}

#[test]
fn each_sample_is_small_and_opens_as_its_card_says() {
    for sample in SAMPLES {
        let bytes: u64 = sample
            .files()
            .map(|file| project("public/samples").join(file.path).metadata().unwrap().len())
            .sum();
        assert!(
            bytes < 2_000_000 && project(&format!("docs/samples/{}.md", sample.key)).exists(),
            "{}",
            sample.key
        );
        assert!(
            Lab::sample(sample.key).report(&sample.settings.replace('&', ";"))["rows"].as_u64()
                > Some(400)
        );
    }
}

#[test]
fn apps_is_neither_too_easy_nor_too_hard() {
    let lab = Lab::apps();
    let score =
        |settings: &str, name: &str| lab.report(settings)["validation"][name].as_f64().unwrap();
    let tree = score("max_depth=3", "accuracy");
    assert!((0.60..=0.85).contains(&tree) && score("model=forest", "accuracy") >= tree + 0.05);
    for feature in lab.report("")["features"].as_array().unwrap() {
        assert!(
            score(
                &format!("max_depth=3; drop=*; use={}", feature.as_str().unwrap()),
                "balanced_accuracy"
            ) <= 0.70,
            "{feature}"
        );
    }
}

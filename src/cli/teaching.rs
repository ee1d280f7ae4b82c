//! For the author of a lesson or an exam.

use std::path::Path;

use pcaplab::base::{Problem, Result};
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::widget::FILE;
use pcaplab::experiment::{Engine, Experiment};
use pcaplab::lessons::practice::{self, Topic};
use pcaplab::lessons::{Lesson, Step};
use pcaplab::panels;
use pcaplab::settings::Choices;
use serde_json::{Value, json};

use crate::files;

/// Each step's text with its numbers in, and everything that is wrong with the lesson.
pub async fn rehearse(path: &Path) -> Result<(String, Vec<String>)> {
    let markdown = std::fs::read_to_string(path)
        .map_err(|error| Problem(format!("{}: {error}.", path.display())))?;
    let lesson = Lesson::parse(&markdown)?;
    let (mut text, mut faults) = (format!("# {}\n", lesson.title), lesson.complaints);
    for step in &lesson.steps {
        let (own, found) = rehearse_step(step).await?;
        text += &format!("\n## {}\n{own}", step.title);
        faults.extend(found.into_iter().map(|fault| format!("In \"{}\", {fault}", step.title)));
    }
    Ok((text, faults))
}

async fn rehearse_step(step: &Step) -> Result<(String, Vec<String>)> {
    let predictions = step
        .predictions
        .iter()
        .map(|(text, is_right)| format!("[{}] {text}", if *is_right { 'x' } else { ' ' }));
    let text = step.text.clone() + &String::from_iter(predictions) + &step.explanation;
    let (engine, settings) = (Engine::default(), step.experiment.clone().unwrap_or_default());
    let paths = Vec::from_iter(settings.indexed(&FILE).into_iter().map(|(_, path)| path.into()));
    if paths.is_empty() && !settings.is_set(&SAMPLE) {
        // A student's own files can fill in numbers, but nothing can be claimed of them.
        let lacks_data =
            !step.claims.is_empty() || step.experiment.is_none() && !step.quotes.is_empty();
        return Ok((
            text,
            Vec::from_iter(lacks_data.then(|| "there are numbers or claims, but no data.".into())),
        ));
    }
    let experiment = Experiment { files: files::load(&engine, &paths, &settings).await?, settings };
    let run = engine.run(&experiment);
    let faults = [step.faults(&run).await, panels::refusals(&engine, &experiment).await].concat();
    Ok((step.quoted(&run).await.fill(&text), faults))
}

pub async fn exercises(topic: &str, seeds: std::ops::Range<u32>) -> Result<Value> {
    let topics = Vec::from_iter(Topic::CHOICES.iter().map(|choice| choice.key)).join(", ");
    let topic =
        Topic::from_key(topic).ok_or(Problem(format!("\"{topic}\" is not one of {topics}.")))?;
    let mut all = Vec::new();
    for seed in seeds {
        let exercise = practice::exercise(topic, seed).await?;
        let given: Value = serde_json::from_str(&exercise.given).unwrap_or_default();
        all.push(
            json!({"seed": seed, "text": exercise.text, "given": given, "tasks": exercise.tasks}),
        );
    }
    Ok(all.into())
}

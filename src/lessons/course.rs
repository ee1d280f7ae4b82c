//! The lessons and guides that come with Pcaplab. They are part of its code, so that they work
//! without a network and never meet another release's settings.

use serde::{Deserialize, Serialize};

macro_rules! files {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../public/lessons/", $name, ".md"))),)*] };
}

/// In the order of the course.
const LESSONS: &[(&str, &str)] = files![
    "packets",
    "performance",
    "features",
    "evaluation",
    "base-rates",
    "bayes",
    "regression",
    "trees",
    "networks",
    "projections",
    "clusters",
    "anomalies",
    "audit",
    "change",
    "capstone",
];

const GUIDES: &[(&str, &str)] = files!["capturing", "hands-ons",];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Course {
    pub lessons: Vec<Listed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub title: String,
    /// The first sentence of its introduction.
    pub summary: String,
}

/// A lesson's or a guide's Markdown.
pub fn built_in(name: &str) -> Option<String> {
    let file = LESSONS.iter().chain(GUIDES).find(|(own, _)| *own == name);
    file.map(|(_, markdown)| markdown.to_string())
        .or_else(|| (name == "glossary").then(super::glossary::markdown))
}

impl Course {
    pub fn built_in() -> Self {
        let listed = |(name, markdown): &(&str, &str)| {
            let mut paragraphs =
                markdown.split("\n\n").map(|paragraph| paragraph.replace('\n', " "));
            let title = paragraphs.next().unwrap_or_default().trim_start_matches("# ").into();
            let introduction = paragraphs.next().unwrap_or_default();
            let summary =
                introduction.split_inclusive(['.', '?']).next().unwrap_or_default().into();
            Listed { name: name.to_string(), title, summary }
        };
        Self { lessons: LESSONS.iter().map(listed).collect() }
    }
}

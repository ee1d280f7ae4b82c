use serde::{Deserialize, Serialize};

use crate::plot::{Series, Target};

/// A small table, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub title: String,
    pub caption: String,
    pub headings: Vec<(String, Option<Series>)>,
    pub lines: Vec<SheetLine>,
    /// Whether the cells are sentences rather than numbers.
    pub is_prose: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SheetLine {
    pub name: String,
    pub series: Option<Series>,
    pub cells: Vec<String>,
    /// What a click on its name does.
    pub target: Option<Target>,
}

impl Sheet {
    pub fn new(
        title: &str,
        caption: impl Into<String>,
        headings: &[&str],
        lines: impl IntoIterator<Item = SheetLine>,
    ) -> Self {
        let headings = headings.iter().map(|heading| (heading.to_string(), None)).collect();
        Self {
            title: title.into(),
            caption: caption.into(),
            headings,
            lines: lines.into_iter().collect(),
            is_prose: false,
        }
    }
}

//! Splits the rows, finishes the table, and decides which of its columns models may see.

use std::rc::Rc;

use super::catalog::Stage;
use super::labels::Labelled;
use super::{Run, Weigh};
use crate::base::words::list;
use crate::base::{Pace, Result};
use crate::evaluate::split::{Method, Part, SPLIT, Split};
use crate::settings::{Choices, Range, Setting, Settings};
use crate::table::{Column, Role, Table, Texts, word_counts};

pub const WORDS: Setting = Setting::text("words", "Count the words of")
    .help("A text column whose words become features. Automatic does that where there is nothing else to learn from.")
    .default("auto");
pub const VOCABULARY: Setting =
    Setting::number("vocabulary", "Words", Range::whole(1, 15_000).log_slider(10.0, 10_000.0))
        .help("How many of the training rows' commonest words are counted.")
        .default("1000");
pub const COLUMN_SETTINGS: &[&Setting] = &[&WORDS, &VOCABULARY];

pub const USE: Setting = Setting::text("use", "Switched on")
    .help("Columns that models see although they would be left out, separated by commas. A * stands for any ending.");
pub const DROP: Setting = Setting::text("drop", "Switched off")
    .help("Columns that models do not see. drop=*&use=length leaves only length.");
pub const LOG: Setting = Setting::switch("log", "Logs of heavy tails")
    .help("Columns that span several powers of ten get log axes. Models that weigh features against each other are then fitted on their logs, unless they look for anomalies.")
    .default("1");
pub const SCALE: Setting = Setting::switch("scale", "Standardise")
    .help("Gives every feature mean 0 and spread 1 on the training rows, so that bytes do not drown out seconds.")
    .default("1")
    .folded();
pub const SETTINGS: &[&Setting] = &[&USE, &DROP, &LOG, &SCALE];

/// The finished table, and for each column why models do not see it.
pub struct Usage {
    pub table: Rc<Table>,
    pub left_out: Vec<Option<&'static str>>,
}

impl Usage {
    pub fn used(&self) -> impl Iterator<Item = &Column> {
        self.table
            .columns
            .iter()
            .zip(&self.left_out)
            .filter(|(_, why)| why.is_none())
            .map(|(column, _)| column)
    }
}

impl Weigh for Usage {}

impl Weigh for Split {
    fn bytes(&self) -> usize {
        self.of_row.len() * 5
    }
}

impl Weigh for Table {
    fn bytes(&self) -> usize {
        self.memory()
    }
}

impl Run<'_> {
    pub async fn split(&self) -> Result<Rc<Split>> {
        if let Some((_, split)) = &self.own_split {
            return Ok(split.clone());
        }
        let compute = async {
            let labelled = self.labelled().await?;
            let mut origins = labelled.dataset.origins.clone();
            if self.settings.choice::<Method>(&SPLIT) == Method::Host {
                let Some(hosts) = super::hosts::of_rows(&labelled.dataset) else {
                    crate::refuse!(
                        "These rows have no addresses, so they cannot be split by host."
                    );
                };
                for (origin, host) in Rc::make_mut(&mut origins).iter_mut().zip(hosts) {
                    origin.group = Some(host.into());
                }
            }
            Ok(Split::new(&origins, &labelled.codes, &self.settings).await)
        };
        self.cached(Stage::Split, "split", compute).await
    }

    /// How the rows were split, in a sentence.
    pub async fn describe_split(&self) -> Result<String> {
        let (labelled, split) = (self.labelled().await?, self.split().await?);
        let by_blocks: Vec<&str> =
            split.by_blocks.iter().map(|&class| labelled.class_name(class)).collect();
        let dataset = &labelled.dataset;
        let at_random = format!(
            "Rows are split at random{}",
            if labelled.classes.len() > 1 { " within each class" } else { "" }
        );
        let (grouped, why) = match dataset.noun {
            _ if !dataset.has_connections => (at_random.clone(), "too few rows"),
            "pair" => ("Each pair of addresses is on one side".into(), "too few pairs"),
            noun => {
                (format!("The {noun}s of one connection stay on one side"), "too few connections")
            }
        };
        Ok(match self.settings.choice(&SPLIT) {
            Method::None => {
                "Nothing is held out, so these are training scores: they flatter the model.".into()
            }
            Method::Random => at_random + ".",
            Method::Time if !dataset.has_times() => "These rows have no times, so the first ones train, later ones validate, and the last test.".into(),
            Method::Time => {
                "The earliest rows train, later ones validate, and the latest test.".into()
            }
            Method::File if split.rows(Part::Validation).is_empty() => "No file can be held out: each class needs two.".into(),
            Method::File => "Each file is on one side.".into(),
            Method::Host => "The rows of one host are on one side.".into(),
            _ if by_blocks.is_empty() => format!("{grouped}."),
            _ if by_blocks.len() == labelled.classes.len() => {
                "Rows are split in blocks of time within each file.".into()
            }
            _ => format!(
                "{grouped}. With {why} for that, {} went by blocks of {}.",
                list(&by_blocks),
                if dataset.has_times() { "time" } else { "rows" }
            ),
        })
    }

    /// Every column, whether or not a model would use it.
    pub async fn table(&self) -> Result<Rc<Table>> {
        let compute = async {
            let (labelled, split) = (self.labelled().await?, self.split().await?);
            let mut table = labelled.dataset.table.clone();
            let parts: Texts =
                split.of_row.iter().map(|part| part.map(|part| part.choice().key)).collect();
            table.push(
                Column::texts("split", parts)
                    .role(Role::Identifier)
                    .help("Whether it trains, validates or tests."),
            );
            if let Some(text) = text_column(&labelled, &self.settings)? {
                let size = self.settings.whole(&VOCABULARY);
                table
                    .columns
                    .extend(word_counts::count(text, split.rows(Part::Training), size).await);
            }
            Ok(table)
        };
        self.cached(Stage::Columns, "table", compute).await
    }

    pub async fn usage(&self) -> Result<Rc<Usage>> {
        let target = self.job().await?.target;
        let compute = async {
            let (labelled, table, restating) =
                (self.labelled().await?, self.table().await?, self.restating().await?);
            let [switched_on, switched_off] =
                [&USE, &DROP].map(|setting| Patterns::new(&self.settings, setting, &table));
            let why = |(column, &restates): (&Column, &bool)| {
                let stems_from =
                    |names: &[String]| column.lineage().any(|name| names.contains(name));
                match &target {
                    Some(target) if target.name == column.name => {
                        Some("It is what the model predicts.")
                    }
                    _ if switched_on.strength(column) > switched_off.strength(column) => None,
                    _ if stems_from(&labelled.made_from) => Some("The label was made from it."),
                    _ if column.role != Role::Feature => column.role.why_left_out(),
                    _ if switched_off.strength(column) > 0 => Some("Switched off."),
                    Some(target)
                        if column.measures.intersects(target.measures)
                            || stems_from(&Vec::from_iter(target.lineage().cloned())) =>
                    {
                        Some("It is measured from the same thing as the number to predict.")
                    }
                    None if restates => {
                        Some("Each of its values has one class, so it only restates the label.")
                    }
                    _ => None,
                }
            };
            Ok(Usage {
                left_out: table.columns.iter().zip(restating.iter()).map(why).collect(),
                table,
            })
        };
        let (used, dropped) = (self.settings.get(&USE), self.settings.get(&DROP));
        let name =
            format!("usage {used:?} {dropped:?} {:?}", target.as_ref().map(|column| &column.name));
        self.cached(Stage::Columns, &name, compute).await
    }

    /// For each column of an imported table, whether it determines the label on the training rows.
    pub(super) async fn restating(&self) -> Result<Rc<Vec<bool>>> {
        let compute = async {
            let (labelled, table, split) =
                (self.labelled().await?, self.table().await?, self.split().await?);
            let applies = !labelled.dataset.has_packets()
                && labelled.number.is_none()
                && labelled.classes.len() > 1;
            let (mut restating, mut pace) = (Vec::new(), Pace::default());
            for column in &table.columns {
                restating.push(applies && restates(column, &labelled, split.rows(Part::Training)));
                pace.spend(10_000).await;
            }
            Ok(restating)
        };
        self.cached(Stage::Columns, "restating", compute).await
    }
}

/// A category with one class to each of its values, or a number that merely codes the classes.
fn restates(column: &Column, labelled: &Labelled, rows: &[u32]) -> bool {
    let most_values = if column.is_numeric() { labelled.classes.len() } else { rows.len() / 4 };
    let mut classes = rustc_hash::FxHashMap::default();
    rows.iter().all(|&row| {
        let class = labelled.codes[row as usize];
        *classes.entry(column.values.identity(row as usize)).or_insert(class) == class
            && classes.len() <= most_values
    }) && rows.len() >= 20
}

/// The column whose words are counted.
pub fn text_column<'a>(labelled: &'a Labelled, settings: &Settings) -> Result<Option<&'a Column>> {
    let table = &labelled.dataset.table;
    let inputs =
        || table.columns.iter().filter(|column| !labelled.made_from.contains(&column.name));
    match settings.get(&WORDS) {
        "auto" if inputs().all(|column| column.role != Role::Feature) => {
            Ok(inputs().find(|column| column.role == Role::Text))
        }
        "auto" | "none" | "" => Ok(None),
        name => table.column(name).map(Some),
    }
}

/// Switches a column, or a pattern of them, on or off.
pub fn switch(settings: &mut Settings, name: &str, is_on: bool) {
    for (setting, belongs) in [(&USE, is_on), (&DROP, !is_on)] {
        let others = settings.names(setting).filter(|own| own.trim() != name);
        *settings = settings
            .with(setting, others.chain(belongs.then_some(name)).collect::<Vec<_>>().join(","));
    }
}

/// The names in `use` or `drop`.
struct Patterns<'a>(Vec<&'a str>);

impl<'a> Patterns<'a> {
    fn new(settings: &'a Settings, setting: &Setting, table: &'a Table) -> Self {
        let exact = |name: &'a str| {
            if name.ends_with('*') {
                name
            } else {
                table.find(name).map_or(name, |column| &column.name)
            }
        };
        Self(settings.names(setting).map(|name| exact(name.trim())).collect())
    }

    /// 0 if none fits. A name beats a pattern, and a longer pattern a shorter one.
    fn strength(&self, column: &Column) -> usize {
        let strength = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(start) if column.name.starts_with(start) => pattern.len(),
            None if column.name == *pattern => usize::MAX,
            _ => 0,
        };
        self.0.iter().map(strength).max().unwrap_or(0)
    }
}

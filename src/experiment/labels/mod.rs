//! Gives each row its class or its number, and then samples the rows.

mod classes;
pub mod clock;
pub mod clusters;
mod comments;
mod notices;
mod sampling;
pub mod timeline;
mod tuples;

use std::rc::Rc;

use super::catalog::Stage;
use super::files::Files;
use super::{Run, Weigh};
use crate::base::words::{list, shorten};
use crate::base::{NONE, Notice, Result};
use crate::refuse;
use crate::settings::{Setting, Settings};
use crate::table::{Column, Dataset, Texts};
use classes::{add_label_column, as_classes, name_classes};

pub use notices::likely_label;
pub use sampling::{CLASS_ROWS, MISSING, PER_CLASS, SAMPLE_SEED, UNIQUE};

pub const MAX_CLASSES: usize = 250;

pub const LABEL: Setting = Setting::text("label", "Label from")
    .help("What a model should predict: none, file, name (the file's, without its number), column:NAME, rules, clusters, comment, tuples or timeline. The last three take :NAME too, to pick a field.")
    .default("auto");
pub const RULE_FILTER: Setting = Setting::text("rule.#.filter", "Condition")
    .example("tcp.port == 22")
    .help("A row gets the class of the first rule that it matches.")
    .private();
pub const RULE_CLASS: Setting = Setting::text("rule.#.class", "Class")
    .example("a class")
    .help("The class that a rule gives.")
    .private();
pub const RULE_DRAWN_ON: Setting = Setting::text("rule.#.drawn_on", "Drawn on")
    .help("The columns of the figure that a rule's rows were selected in, separated by commas. Models do not see them.");
pub const REST: Setting = Setting::text("rest", "Otherwise")
    .help("The class of the rows that match no rule. Empty leaves them without a label.")
    .default("other")
    .private();
pub const BANDS: Setting = Setting::text("bands", "Bands")
    .example("10, 30")
    .help("Cuts a numeric label into classes at these values: 10, 30.");
pub const CLASS_FROM: Setting =
    Setting::text("class.#.from", "Class").help("A class that is renamed or sampled.").private();
pub const CLASS_TO: Setting = Setting::text("class.#.to", "Name")
    .help("Its new name. Classes with the same name are merged.")
    .private();
pub const PREDICT_FILE: Setting = Setting::text("predict_file", "Apply the model to")
    .help("A file that is kept out of training and scoring, and only predicted.")
    .private();
pub const SETTINGS: &[&Setting] = &[
    &LABEL,
    &PREDICT_FILE,
    &clusters::CLUSTERING,
    &clusters::CLUSTERED_FILE,
    &RULE_FILTER,
    &RULE_CLASS,
    &RULE_DRAWN_ON,
    &REST,
    &timeline::MEANING,
    &timeline::START,
    &timeline::END,
    &timeline::DATE,
    &timeline::READING,
    &clock::CLOCK_OFFSET,
    &timeline::EVENT_SECONDS,
    &BANDS,
    &CLASS_FROM,
    &CLASS_TO,
    &CLASS_ROWS,
    &PER_CLASS,
    &SAMPLE_SEED,
    &UNIQUE,
    &MISSING,
];

/// Where labels come from. The strings name a column or field, and may be empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    None,
    File,
    /// The file, with `video-1` and `video-2` as one class.
    Name,
    Column(String),
    Rules,
    Clusters,
    Comment(String),
    Tuples(String),
    Timeline(String),
}

impl Method {
    /// As the `label` setting spells it.
    pub fn key(&self) -> String {
        let (kind, name) = match self {
            Self::None => ("none", ""),
            Self::File => ("file", ""),
            Self::Name => ("name", ""),
            Self::Rules => ("rules", ""),
            Self::Clusters => ("clusters", ""),
            Self::Column(name) => ("column", name.as_str()),
            Self::Comment(name) => ("comment", name.as_str()),
            Self::Tuples(name) => ("tuples", name.as_str()),
            Self::Timeline(name) => ("timeline", name.as_str()),
        };
        if name.is_empty() { kind.into() } else { format!("{kind}:{name}") }
    }
}

pub fn method(files: &Files, settings: &Settings) -> Result<Method> {
    let text = settings.get(&LABEL);
    let (kind, name) = text.split_once(':').unwrap_or((text, ""));
    Ok(match kind {
        "none" => Method::None,
        "file" => Method::File,
        "name" => Method::Name,
        "column" => Method::Column(name.into()),
        "rules" => Method::Rules,
        "clusters" => Method::Clusters,
        "comment" => Method::Comment(name.into()),
        "tuples" => Method::Tuples(name.into()),
        "timeline" => Method::Timeline(name.into()),
        "auto" | "" if !settings.indexed(&RULE_FILTER).is_empty() => Method::Rules,
        "auto" | "" => offered(files, settings).into_iter().next().unwrap_or(Method::File),
        _ => refuse!(
            "label: \"{}\" is not one of file, name, column:NAME, rules, clusters, comment, tuples, timeline and none.",
            shorten(text, 40)
        ),
    })
}

/// Adds a rule before the others, so that it wins, and makes the rules the label.
pub fn add_rule(settings: &mut Settings, filter: &str, drawn_on: &[String], class: &str) {
    let parts = [&RULE_FILTER, &RULE_CLASS, &RULE_DRAWN_ON];
    let rule = |index| parts.map(|part| settings.at(part, index).unwrap_or_default().to_string());
    let mut rules = vec![[filter.into(), class.into(), drawn_on.join(",")]];
    rules.extend(settings.indices(&parts).into_iter().map(rule));
    parts.into_iter().for_each(|part| settings.reset(part));
    for (index, rule) in rules.iter().enumerate() {
        for (part, value) in parts.into_iter().zip(rule) {
            settings.set_key(part, &part.key_at(index), value).ok();
        }
    }
    settings.set(&LABEL, "rules").ok();
}

/// The ways of labelling that these files bring with them, likeliest first.
pub fn offered(files: &Files, settings: &Settings) -> Vec<Method> {
    let mut methods: Vec<Method> =
        tuples::label_columns(files).into_iter().map(Method::Tuples).collect();
    methods.extend(timeline::label_columns(files, settings).into_iter().map(Method::Timeline));
    methods.extend(comments::fields(files).into_iter().map(Method::Comment));
    let is_telling = |name: &String| constant_label(files, name).is_none();
    methods.extend(own_label(files).filter(is_telling).map(Method::Column));
    methods
}

/// The column that the tables themselves mark as their label.
fn own_label(files: &Files) -> Option<String> {
    files.tables().into_iter().find_map(|table| table.label.clone())
}

/// A column's one value, if it has no other in any of several tables, as CICFlowMeter's "No Label".
fn constant_label(files: &Files, name: &str) -> Option<String> {
    let tables = Some(files.tables()).filter(|tables| tables.len() > 1)?;
    let mut only: Option<String> = None;
    for values in tables.iter().filter_map(|own| Some(&own.table.find(name)?.values)) {
        let mut filled = (0..values.len()).filter(|&row| !values.is_missing(row));
        let Some(first) = filled.next() else { continue };
        let text = values.text(first)?;
        if *only.get_or_insert(text.to_string()) != text
            || filled.any(|row| values.identity(row) != values.identity(first))
        {
            return None;
        }
    }
    Some(only.unwrap_or_default())
}

/// The rows that an experiment works on, and their labels.
pub struct Labelled {
    pub dataset: Dataset,
    pub method: Method,
    /// In alphabetical order. If the label is a number or there is none, they are only for colour.
    pub classes: Vec<String>,
    /// Each row's class, or `NONE` if it has no label.
    pub codes: Vec<u32>,
    /// The column that holds the label, if that is a number.
    pub number: Option<String>,
    /// The columns that the label was made from.
    pub made_from: Vec<String>,
    /// Each row's number before sampling.
    pub shaped_rows: Vec<u32>,
    /// Each class before renaming and sampling: its name, its rows, and the class that it became.
    pub originals: Vec<(String, usize, u32)>,
}

impl Weigh for Labelled {
    fn bytes(&self) -> usize {
        self.dataset.memory() + self.codes.len() * 4
    }
}

impl Labelled {
    pub fn class_counts(&self, rows: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for code in rows.map(|row| self.codes[row as usize]).filter(|&code| code != NONE) {
            counts[code as usize] += 1;
        }
        counts
    }

    /// Whether there are several classes, and each file holds just one.
    pub fn files_are_classes(&self) -> bool {
        let origins = &self.dataset.origins;
        let is_even = |row: usize| {
            origins[row].file != origins[row - 1].file || self.codes[row] == self.codes[row - 1]
        };
        self.classes.len() > 1 && (1..origins.len()).all(is_even)
    }

    pub fn class_name(&self, code: u32) -> &str {
        self.classes.get(code as usize).map_or("no label", String::as_str)
    }
}

impl Run<'_> {
    pub async fn labelled(&self) -> Result<Rc<Labelled>> {
        let compute = async {
            let files = self.files().await?;
            let mut dataset = Dataset::clone(&*self.shaped().await?);
            let method = method(&files, &self.settings)?;
            let label = self.raw_label(&method, &files, &mut dataset).await?;
            let made_from = label.lineage().cloned().collect();
            let (mut texts, number) = match as_classes(&label, &self.settings)? {
                Some(texts) => (texts, None),
                None => (
                    by_file(&files, &dataset, |class| class, |row| label.is_usable(row)),
                    Some(label.clone()),
                ),
            };
            let is_predicted = |origin: &crate::table::Origin| {
                Some(files.data[origin.file as usize].name.as_str())
                    == self.settings.text(&PREDICT_FILE)
            };
            texts
                .codes
                .iter_mut()
                .zip(dataset.origins.iter())
                .filter(|(_, origin)| is_predicted(origin))
                .for_each(|(code, _)| *code = NONE);
            let mut labelled = name_classes(dataset, method, &texts, &self.settings)?;
            labelled.made_from = made_from;
            add_label_column(&mut labelled, number);
            let is_unlabelled = |(&code, origin)| code == NONE && !is_predicted(origin);
            let rows = labelled.codes.iter().zip(labelled.dataset.origins.iter());
            let notices =
                notices::about(&labelled, &files, rows.filter(|&own| is_unlabelled(own)).count());
            labelled.dataset.notices.extend(notices);
            sampling::apply(labelled, &self.settings).await
        };
        self.cached(Stage::Labels, "labelled", compute).await
    }

    async fn raw_label(
        &self,
        method: &Method,
        files: &Files,
        dataset: &mut Dataset,
    ) -> Result<Column> {
        if !matches!(method, Method::Tuples(_) | Method::Timeline(_))
            && !files.side_tables.is_empty()
        {
            let names: Vec<_> = files.side_tables.iter().map(|source| &source.name).collect();
            let is_offered = |own: &Method| matches!(own, Method::Tuples(_) | Method::Timeline(_));
            let names = list(&names);
            dataset.notices.push(match offered(files, &self.settings).into_iter().find(is_offered) {
                Some(offer) => Notice::warning(format!("Not used: {names}, since the label comes from elsewhere."))
                    .with_fix("Take the label from it", &[(LABEL.key, &offer.key())]),
                None => Notice::warning(format!(
                    "Not used: {names}. Beside captures, a table can only supply labels. That takes a column of times such as 14:01:00 or of seconds, or two of addresses and two of ports."
                )),
            });
        }
        Ok(match method {
            Method::None => {
                Column::texts("", dataset.origins.iter().map(|_| Some("all")).collect())
            }
            Method::File => Column::texts("", by_file(files, dataset, |class| class, |_| true)),
            Method::Name => Column::texts("", by_file(files, dataset, unnumbered, |_| true)),
            Method::Column(name) => dataset.table.column(name)?.clone(),
            Method::Rules => by_rules(files, dataset, &self.settings).await?,
            Method::Clusters => Box::pin(clusters::label(self, files, dataset)).await?,
            Method::Comment(field) => comments::label(files, dataset, field)?,
            Method::Tuples(name) => tuples::label(files, dataset, name, &self.settings).await?,
            Method::Timeline(_) => self.timeline().await?.label(dataset, &self.settings),
        })
    }
}

fn unnumbered(class: &str) -> &str {
    let name =
        class.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-_ ()".contains(letter));
    if name.is_empty() { class } else { name }
}

fn by_file(
    files: &Files,
    dataset: &Dataset,
    name: fn(&str) -> &str,
    has_label: impl Fn(u32) -> bool,
) -> Texts {
    let mut texts = Texts::from_iter(files.data.iter().map(|source| Some(name(&source.class))));
    let code = |(row, origin): (u32, &crate::table::Origin)| {
        if has_label(row) { texts.codes[origin.file as usize] } else { NONE }
    };
    texts.codes = (0..).zip(dataset.origins.iter()).map(code).collect();
    texts
}

async fn by_rules(files: &Files, dataset: &mut Dataset, settings: &Settings) -> Result<Column> {
    let mut classes: Vec<Option<&str>> = vec![None; dataset.len()];
    let mut made_from = Vec::new();
    // A rule may be meant for the rows that a filter leaves out for now.
    let has_all_rows = settings.text(&super::data::WHERE).is_none();
    for (place, (index, text)) in settings.indexed(&RULE_FILTER).into_iter().enumerate() {
        let matched = files.matching(dataset, text, &format!("rule {}", place + 1)).await?;
        let class = settings.at(&RULE_CLASS, index).unwrap_or(text);
        let labels_any =
            matched.rows.iter().zip(&classes).any(|(&matches, own)| matches && own.is_none());
        if has_all_rows && !labels_any {
            let why = if matched.rows.contains(&true) {
                "earlier rules take them all"
            } else {
                "none matches it"
            };
            let text = format!(
                "Rule {}, for {}, labels no {}: {why}.",
                place + 1,
                shorten(class, 40),
                dataset.noun
            );
            dataset.notices.push(Notice::warning(text));
        }
        dataset.notices.extend(matched.caveats);
        for (own, _) in classes.iter_mut().zip(matched.rows).filter(|(_, matches)| *matches) {
            own.get_or_insert(class);
        }
        made_from.extend(matched.columns);
        let drawn_on =
            settings.at(&RULE_DRAWN_ON, index).into_iter().flat_map(|names| names.split(','));
        made_from.extend(drawn_on.map(String::from));
    }
    let texts = classes.into_iter().map(|class| class.or(settings.text(&REST))).collect();
    Ok(Column { made_from, ..Column::texts("", texts) })
}

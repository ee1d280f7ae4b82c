//! Gives each row its class or its number, and then samples the rows.

pub mod clusters;
mod comments;
mod sampling;
pub mod timeline;
mod tuples;

use std::rc::Rc;

use super::catalog::Stage;
use super::data::Files;
use super::{Run, Weigh};
use crate::base::words::{count, list, shorten, thousands};
use crate::base::{NONE, Notice, Result};
use crate::refuse;
use crate::settings::{Setting, Settings};
use crate::table::import::Type;
use crate::table::{Column, Dataset, Role, Texts, Values, import};

pub use sampling::{CLASS_ROWS, MISSING, PER_CLASS, SAMPLE_SEED, UNIQUE};

pub const MAX_CLASSES: usize = 250;
/// A numeric column with no more distinct values than this, all whole, holds classes.
const MOST_NUMBERED_CLASSES: usize = 20;

pub const LABEL: Setting = Setting::text("label", "Label from")
    .help("What a model should predict: none, file, column:NAME, rules, clusters, comment, tuples or timeline. The last three take :NAME too, to pick a field.")
    .default("auto");
pub const RULE_FILTER: Setting = Setting::text("rule.#.filter", "Condition")
    .example("tcp.port == 22")
    .help("A row gets the class of the first rule that it matches.")
    .private();
pub const RULE_CLASS: Setting = Setting::text("rule.#.class", "Class")
    .example("a class")
    .help("The class that a rule gives.")
    .private();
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
    &RULE_FILTER,
    &RULE_CLASS,
    &REST,
    &timeline::MEANING,
    &timeline::CLOCK_OFFSET,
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
        "column" => Method::Column(name.into()),
        "rules" => Method::Rules,
        "clusters" => Method::Clusters,
        "comment" => Method::Comment(name.into()),
        "tuples" => Method::Tuples(name.into()),
        "timeline" => Method::Timeline(name.into()),
        "auto" | "" if !settings.indexed(&RULE_FILTER).is_empty() => Method::Rules,
        "auto" | "" => offered(files).into_iter().next().unwrap_or(Method::File),
        _ => refuse!(
            "label: \"{}\" is not one of file, column:NAME, rules, clusters, comment, tuples, timeline and none.",
            shorten(text, 40)
        ),
    })
}

/// Adds a rule after the others, and makes the rules the label.
pub fn add_rule(settings: &mut Settings, filter: &str, class: &str) {
    let index = settings.indices(&[&RULE_FILTER, &RULE_CLASS]).last().map_or(0, |last| last + 1);
    for (setting, value) in [(&RULE_FILTER, filter), (&RULE_CLASS, class), (&LABEL, "rules")] {
        settings.set_key(setting, &setting.key_at(index), value).ok();
    }
}

/// The ways of labelling that these files bring with them, likeliest first.
pub fn offered(files: &Files) -> Vec<Method> {
    let mut methods: Vec<Method> =
        tuples::label_columns(files).into_iter().map(Method::Tuples).collect();
    methods.extend(timeline::label_columns(files).into_iter().map(Method::Timeline));
    methods.extend(comments::fields(files).into_iter().map(Method::Comment));
    methods.extend(
        files.tables().into_iter().find_map(|table| table.label.clone()).map(Method::Column),
    );
    methods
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
                None => {
                    (by_file(&files, &dataset, |row| label.is_usable(row)), Some(label.clone()))
                }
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
            let unlabelled = labelled.codes.iter().filter(|&&code| code == NONE).count();
            if unlabelled > 0 {
                let rows = count(unlabelled, labelled.dataset.noun);
                labelled.dataset.notices.push(Notice::note(format!(
                    "{rows} without a label: not used to train or to score."
                )));
            }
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
            dataset.notices.push(Notice::warning(format!(
                "Not used: {}. Beside captures, a table can only supply labels, by time or by 5-tuple.",
                list(&names)
            )));
        }
        Ok(match method {
            Method::None => {
                Column::texts("", dataset.origins.iter().map(|_| Some("all")).collect())
            }
            Method::File => Column::texts("", by_file(files, dataset, |_| true)),
            Method::Column(name) => dataset.table.column(name)?.clone(),
            Method::Rules => by_rules(files, dataset, &self.settings).await?,
            Method::Clusters => Box::pin(clusters::label(self, dataset.len())).await?,
            Method::Comment(field) => comments::label(files, dataset, field)?,
            Method::Tuples(name) => tuples::label(files, dataset, name)?,
            Method::Timeline(_) => self.timeline().await?.label(dataset, &self.settings),
        })
    }
}

fn by_file(files: &Files, dataset: &Dataset, has_label: impl Fn(u32) -> bool) -> Texts {
    let mut texts = Texts::from_iter(files.data.iter().map(|source| Some(&source.class)));
    let code = |(row, origin): (u32, &crate::table::Origin)| {
        if has_label(row) { texts.codes[origin.file as usize] } else { NONE }
    };
    texts.codes = (0..).zip(dataset.origins.iter()).map(code).collect();
    texts
}

async fn by_rules(files: &Files, dataset: &Dataset, settings: &Settings) -> Result<Column> {
    let mut classes: Vec<Option<&str>> = vec![None; dataset.len()];
    let mut made_from = Vec::new();
    for (place, (index, text)) in settings.indexed(&RULE_FILTER).into_iter().enumerate() {
        let matched = files.matching(dataset, text, &format!("rule {}", place + 1)).await?;
        let class = settings.at(&RULE_CLASS, index).unwrap_or(text);
        for (own, _) in classes.iter_mut().zip(matched.rows).filter(|(_, matches)| *matches) {
            own.get_or_insert(class);
        }
        made_from.extend(matched.columns);
    }
    let texts = classes.into_iter().map(|class| class.or(settings.text(&REST))).collect();
    Ok(Column { made_from, ..Column::texts("", texts) })
}

/// `None` if the label is a number to predict.
fn as_classes(label: &Column, settings: &Settings) -> Result<Option<Texts>> {
    if let Some(texts) = label.values.as_texts() {
        return Ok(Some(texts.clone()));
    }
    let rows = 0..label.values.len() as u32;
    let mut edges = Vec::new();
    for edge in settings.names(&BANDS).map(str::trim).filter(|edge| !edge.is_empty()) {
        let Ok(edge) = edge.parse::<f64>() else {
            refuse!("bands: \"{}\" is not a number.", shorten(edge, 40))
        };
        edges.push(edge);
    }
    edges.sort_by(f64::total_cmp);
    if let (Some(first), Some(last)) = (edges.first(), edges.last()) {
        let inner = edges.windows(2).map(|pair| format!("{} to {}", pair[0], pair[1]));
        let names: Vec<String> =
            [format!("< {first}")].into_iter().chain(inner).chain([format!("≥ {last}")]).collect();
        let band = |row| {
            Some(label.usable(row))
                .filter(|n| !n.is_nan())
                .map(|n| &names[edges.partition_point(|&edge| edge <= n)])
        };
        return Ok(Some(rows.map(band).collect()));
    }
    let mut distinct = Vec::new();
    for number in rows.map(|row| label.usable(row)).filter(|number| !number.is_nan()) {
        if !distinct.contains(&number) {
            distinct.push(number);
        }
        if number.fract() != 0.0 || distinct.len() > MOST_NUMBERED_CLASSES {
            return Ok(None);
        }
    }
    Ok(import::convert(label, Type::Category).values.as_texts().cloned())
}

/// Numbers sort by value, and bands from the lowest up.
fn name_order(name: &str) -> (bool, u64, bool, String) {
    let number = name
        .trim_start_matches(['<', '≥', ' '])
        .split(' ')
        .next()
        .and_then(|word| word.parse().ok());
    (
        number.is_none(),
        crate::base::stats::sort_key(number.unwrap_or(0.0)),
        !name.starts_with('<'),
        name.to_lowercase(),
    )
}

fn name_classes(
    dataset: Dataset,
    method: Method,
    texts: &Texts,
    settings: &Settings,
) -> Result<Labelled> {
    let counts = texts.counts(0..dataset.len() as u32);
    let mut originals: Vec<(&String, usize)> =
        texts.dictionary.iter().zip(counts).filter(|(_, rows)| *rows > 0).collect();
    if originals.is_empty() {
        let why = match method {
            Method::Tuples(_) => "no 5-tuple in the table of labels occurs in the captures",
            Method::Timeline(_) => "the timeline starts after the captures end",
            _ => "its source is empty",
        };
        refuse!(
            "No {} gets a label: {why}. Check that the files belong together, or choose another label under Data.",
            dataset.noun
        );
    }
    if originals.len() > MAX_CLASSES {
        refuse!(
            "That label has {} classes, and the limit is {MAX_CLASSES}. Group them with rules, or choose another.",
            thousands(originals.len())
        );
    }
    originals.sort_by_cached_key(|(name, _)| name_order(name));
    let renames = settings.indexed(&CLASS_FROM);
    let renamed = |name: &str| {
        let index = renames.iter().find(|(_, from)| *from == name).map(|&(index, _)| index);
        index.and_then(|index| settings.at(&CLASS_TO, index)).map_or(name, str::trim).to_string()
    };
    let mut classes: Vec<String> = originals.iter().map(|(name, _)| renamed(name)).collect();
    classes.sort_by_cached_key(|name| (name_order(name), name.clone()));
    classes.dedup();
    let code = |name: &String| {
        classes.iter().position(|class| *class == renamed(name)).map_or(NONE, |code| code as u32)
    };
    let (codes, originals) = (
        texts.map(NONE, code),
        originals.iter().map(|&(name, rows)| (name.clone(), rows, code(name))).collect(),
    );
    Ok(Labelled {
        shaped_rows: dataset.all_rows(),
        dataset,
        method,
        classes,
        codes,
        number: None,
        made_from: Vec::new(),
        originals,
    })
}

/// The label gets a column called `label`, unless the table already has it as it is.
fn add_label_column(labelled: &mut Labelled, number: Option<Column>) {
    let is_as_given =
        labelled.originals.iter().all(|(name, _, code)| name == labelled.class_name(*code));
    let table = &mut labelled.dataset.table;
    let column = match (number, &labelled.method) {
        (Some(number), Method::Column(_)) => return labelled.number = Some(number.name),
        (Some(number), Method::Timeline(name)) if !name.is_empty() => {
            Column { name: name.clone(), ..number }
        }
        (Some(number), _) => Column { name: "label".into(), ..number },
        (None, Method::None) => return,
        (None, Method::Column(name))
            if is_as_given && table.find(name).is_some_and(|own| !own.is_numeric()) =>
        {
            return;
        }
        (None, _) => {
            let dictionary = Texts::from_iter(labelled.classes.iter().map(Some)).dictionary;
            Column::new("label", Values::Texts(Texts { codes: labelled.codes.clone(), dictionary }))
        }
    };
    let is_numeric = column.is_numeric();
    table.push(column.role(Role::Label).help("The label."));
    labelled.number = table.columns.last().filter(|_| is_numeric).map(|added| added.name.clone());
}

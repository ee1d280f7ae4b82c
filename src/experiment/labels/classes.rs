//! From a column of raw labels to named classes, or to a number to predict.

use super::{BANDS, CLASS_FROM, CLASS_TO, Labelled, MAX_CLASSES, Method};
use crate::base::words::{shorten, thousands};
use crate::base::{NONE, Order, Result};
use crate::refuse;
use crate::settings::Settings;
use crate::table::import::{self, Type};
use crate::table::{Column, Dataset, Role, Texts, Values};

/// A numeric column with no more distinct values than this, all whole, holds classes.
const MOST_NUMBERED_CLASSES: usize = 20;

/// `None` if the label is a number to predict.
pub(super) fn as_classes(label: &Column, settings: &Settings) -> Result<Option<Texts>> {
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
    edges.smallest_first(|&own| own);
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

pub(super) fn name_classes(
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
    originals.order_by(|(name, _)| name_order(name));
    let renames = settings.indexed(&CLASS_FROM);
    let renamed = |name: &str| {
        let index = renames.iter().find(|(_, from)| *from == name).map(|&(index, _)| index);
        index.and_then(|index| settings.at(&CLASS_TO, index)).map_or(name, str::trim).to_string()
    };
    let mut classes: Vec<String> = originals.iter().map(|(name, _)| renamed(name)).collect();
    classes.order_by(|name| (name_order(name), name.clone()));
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
pub(super) fn add_label_column(labelled: &mut Labelled, number: Option<Column>) {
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

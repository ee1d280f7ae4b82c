//! The kinds of column that can give a label away without saying anything of the traffic.

use crate::base::Result;
use crate::experiment::Run;
use crate::experiment::axes::{X, Y};
use crate::experiment::inputs::{self, DROP, USE};
use crate::settings::{Setting, Settings};
use crate::table::{Column, Role, Values, plain_name};

crate::choices! {
    Risk {
        Label = "restates_label", "a column that restates the label";
        Clock = "clock", "clock time";
        Address = "addresses", "addresses";
        Port = "ports", "ports";
        Ttl = "ttl", "TTL";
        Identifier = "identifiers", "row order or identifiers";
        Uneven = "uneven", "columns that only some files have";
    }
}

impl Risk {
    pub fn why(self) -> &'static str {
        match self {
            Self::Label => "A model that is told the answer has nothing to learn.",
            Self::Clock => {
                "That shows when each class was recorded, and nothing of how it behaves."
            }
            Self::Address => "That shows who talked, and will not carry over to other hosts.",
            Self::Port => "Any program can use any port, so the model has only learnt a list.",
            Self::Ttl => {
                "That shows a sender's operating system and distance, and not what it does."
            }
            Self::Identifier => {
                "That shows where a row stands in the data, and nothing of the traffic."
            }
            Self::Uneven => "Their absence shows which file a row came from.",
        }
    }
}

/// A column's name, or the pattern of the field that it is a bit of.
pub fn field_of(column: &Column) -> &str {
    column
        .family
        .as_deref()
        .filter(|_| matches!(*column.values, Values::Bit(..)))
        .unwrap_or(&column.name)
}

/// The columns of each kind of risk that has any.
pub async fn sorted(run: &Run<'_>, columns: &[Column]) -> Result<Vec<(Risk, Vec<Column>)>> {
    let (labelled, table, restating) =
        (run.labelled().await?, run.table().await?, run.restating().await?);
    let restating = table.columns.iter().zip(restating.iter()).filter(|(_, restates)| **restates);
    let restating: Vec<&String> = restating.map(|(column, _)| &column.name).collect();
    let risk = |column: &Column| {
        let name = plain_name(field_of(column));
        Some(match column.role {
            Role::Label => Risk::Label,
            _ if column.lineage().any(|name| labelled.made_from.contains(name)) => Risk::Label,
            Role::Clock => Risk::Clock,
            Role::Address => Risk::Address,
            Role::Port => Risk::Port,
            Role::Uneven => Risk::Uneven,
            Role::Feature if restating.contains(&&column.name) => Risk::Label,
            _ if name.starts_with("word_") => return None,
            _ if name.split('_').any(|word| ["ttl", "sttl", "dttl"].contains(&word))
                || name.ends_with("ipv6_hl") =>
            {
                Risk::Ttl
            }
            Role::Identifier if !crate::features::is_behaviour(&name) => Risk::Identifier,
            _ => return None,
        })
    };
    let risks: Vec<Option<Risk>> = columns.iter().map(risk).collect();
    let of_kind = |&kind: &Risk| {
        let own = columns.iter().zip(&risks).filter(|(_, risk)| **risk == Some(kind));
        (kind, Vec::from_iter(own.map(|(column, _)| column.clone())))
    };
    let all = <Risk as crate::settings::Choices>::ALL.iter().map(of_kind);
    Ok(all.filter(|(_, columns)| !columns.is_empty()).collect())
}

/// The settings under which a model no longer sees `columns`.
pub fn switched_off(settings: &Settings, columns: &[Column]) -> Vec<(&'static Setting, String)> {
    let mut changed = settings.clone();
    for field in columns.chunk_by(|a, b| field_of(a) == field_of(b)) {
        inputs::switch(&mut changed, field_of(&field[0]), false);
    }
    // A name beats the pattern of its field, and an axis is seen whatever is switched off.
    let is_named = |name: &str| columns.iter().any(|column| column.name == name.trim());
    changed = changed
        .with(&USE, Vec::from_iter(changed.names(&USE).filter(|name| !is_named(name))).join(","));
    let axes = [&X, &Y].into_iter().filter(|axis| is_named(settings.get(axis)));
    let lists = [&USE, &DROP].map(|setting| (setting, changed.get(setting).to_string()));
    lists.into_iter().chain(axes.map(|axis| (axis, String::new()))).collect()
}

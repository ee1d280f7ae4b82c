//! Every column with its type, its role and its faults. A family of columns is one line.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::stats::Moments;
use crate::base::words::count;
use crate::base::{Pace, Result, Unit};
use crate::experiment::catalog::Stage;
use crate::table::import::Type;
use crate::table::{Column, Role, Values};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns(pub Vec<Line>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// A column's name, or a pattern that ends in `*`.
    pub name: String,
    pub columns: usize,
    pub help: String,
    pub unit: String,
    pub kind: Type,
    pub role: Role,
    /// Whether its type and role can be changed.
    pub is_editable: bool,
    /// Why models do not see it.
    pub left_out: Option<String>,
    pub range: String,
    pub missing: usize,
    pub infinite: usize,
    pub impossible: usize,
}

pub(super) async fn answer(scene: &Scene<'_>) -> Result<Columns> {
    let (usage, shaped) = (scene.run.usage().await?, scene.run.shaped().await?);
    let is_family =
        |a: &Column, b: &Column| a.family.is_some() && a.family == b.family && a.role == b.role;
    let compute = async {
        let (mut lines, mut pace) = (Vec::new(), Pace::default());
        for family in usage.table.columns.chunk_by(is_family) {
            lines.push(describe(family, &mut pace).await);
        }
        Ok(lines)
    };
    let mut lines = Vec::clone(&*scene.run.cached(Stage::Columns, "column lines", compute).await?);
    let mut reasons = &usage.left_out[..];
    for line in &mut lines {
        let own = reasons.split_off(..line.columns).unwrap_or_default();
        line.left_out = if own.contains(&None) { None } else { own[0].map(String::from) };
        line.is_editable =
            line.columns == 1 && shaped.table.columns.iter().any(|column| column.name == line.name);
    }
    Ok(Columns(lines))
}

async fn describe(family: &[Column], pace: &mut Pace) -> Line {
    let first = &family[0];
    let (mut numbers, mut missing, mut infinite, mut impossible) = (Moments::default(), 0, 0, 0);
    // Bits and word counts have no faults, and there can be very many of them.
    for column in family
        .iter()
        .filter(|column| !matches!(*column.values, Values::Bit(..) | Values::Sparse(..)))
    {
        for row in 0..column.values.len() {
            match column.values.number(row) {
                _ if column.values.is_missing(row) => missing += 1,
                _ if !column.is_numeric() => {}
                number if number.is_infinite() => infinite += 1,
                _ if !column.is_usable(row as u32) => impossible += 1,
                number => numbers.add(number),
            }
        }
        pace.spend(column.values.len() * 4).await;
    }
    let range = match first.values.as_texts() {
        Some(texts) => count(
            texts.counts(0..texts.codes.len() as u32).iter().filter(|&&rows| rows > 0).count(),
            "value",
        ),
        None if numbers.count() == 0.0 => String::new(),
        None if first.unit == Unit::Clock => {
            format!("over {}", Unit::Seconds.format(numbers.max() - numbers.min()))
        }
        None if numbers.min() == numbers.max() => {
            format!("always {}", first.unit.format(numbers.min()))
        }
        None => {
            format!("{} to {}", first.unit.format(numbers.min()), first.unit.format(numbers.max()))
        }
    };
    Line {
        name: first.family.as_deref().filter(|_| family.len() > 1).unwrap_or(&first.name).into(),
        columns: family.len(),
        help: first.help.to_string(),
        unit: first.unit.name().into(),
        kind: Type::of(&first.values),
        role: first.role,
        is_editable: false,
        left_out: None,
        range,
        missing,
        infinite,
        impossible,
    }
}

//! The visible part of a table, however large the table is.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::words::shorten;
use crate::base::{Order, Result, Unit};
use crate::capture::tcp_flag;
use crate::experiment::catalog::Stage;
use crate::experiment::view::COLUMNS;
use crate::features::packet_table;
use crate::refuse;
use crate::table::{Column, Role, Table, Values};

/// The columns that say most about a packet, in the order that Wireshark's list has them.
const PACKET_COLUMNS: [&str; 14] = [
    "number",
    "elapsed",
    "protocol",
    "length",
    "tcp_flags",
    "src_ip",
    "dst_ip",
    "src_port",
    "dst_port",
    "payload",
    "rtt",
    "dns_name",
    "tls_name",
    "info",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rows {
    All,
    Selected,
    PacketsOf(u32),
    /// The rows that the model is applied to, with its answers.
    Predicted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub rows: Rows,
    /// A column, and whether its largest values come first.
    pub sort: Option<(String, bool)>,
    pub first: usize,
    pub count: usize,
    /// The visible stretch, in pixels.
    pub left: f32,
    pub width: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub noun: String,
    pub total_rows: usize,
    pub total_columns: usize,
    pub total_width: f32,
    /// The place of the first line among all rows, and the left edge of the first heading.
    pub first: usize,
    pub left: f32,
    pub headings: Vec<Heading>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub help: String,
    pub width: f32,
    pub is_numeric: bool,
    pub is_feature: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub row: u32,
    pub class: Option<(u32, String)>,
    pub is_selected: bool,
    pub cells: Vec<String>,
}

pub(super) async fn answer(scene: &Scene<'_>, window: &Window) -> Result<Grid> {
    let is_packets = matches!(window.rows, Rows::PacketsOf(_));
    let table = match window.rows {
        Rows::PacketsOf(row) => packets_of(scene, row).await?,
        Rows::Predicted => scene.run.predicted_table().await?,
        _ => scene.run.table().await?,
    };
    let order = order(scene, &table, window).await?;
    let first = window.first.min(order.len().saturating_sub(window.count.saturating_sub(1)));

    let mut columns: Vec<&Column> = table.columns.iter().collect();
    let chosen = Vec::from_iter(
        scene.run.settings.names(&COLUMNS).filter_map(|name| table.find(name.trim())),
    );
    if window.rows == Rows::All && !chosen.is_empty() {
        columns = chosen;
    } else if window.rows == Rows::Selected {
        // There is little room, and what a row is like matters more there than when it began.
        columns.order_by(|column| !matches!(column.role, Role::Feature | Role::Text));
    }
    let (mut shown, mut left, mut total_width) = (Vec::new(), None, 0.0);
    for column in columns {
        let width = width_of(column);
        if total_width + width > window.left && total_width < window.left + window.width {
            left.get_or_insert(total_width);
            shown.push((column, width));
        }
        total_width += width;
    }
    let labelled = &scene.labelled;
    let line = |&row: &u32| Line {
        row,
        class: matches!(window.rows, Rows::All | Rows::Selected)
            .then(|| labelled.codes[row as usize])
            .map(|class| (class, labelled.class_name(class).into())),
        is_selected: window.rows == Rows::All && scene.is_selected(row),
        cells: shown.iter().map(|(column, _)| cell(column, row)).collect(),
    };
    let heading = |&(column, width): &(&Column, f32)| Heading {
        name: column.name.clone(),
        help: column.help.to_string(),
        width,
        is_numeric: column.is_numeric(),
        is_feature: is_packets || column.role == Role::Feature,
    };
    Ok(Grid {
        noun: if is_packets { "packet" } else { scene.noun() }.into(),
        total_rows: order.len(),
        total_columns: table.columns.len(),
        total_width,
        first,
        left: left.unwrap_or(0.0),
        headings: shown.iter().map(heading).collect(),
        lines: order.iter().skip(first).take(window.count).map(line).collect(),
    })
}

fn cell(column: &Column, row: u32) -> String {
    match column.name.as_str() {
        "tcp_flags" if column.unit == Unit::Code && column.is_usable(row) => {
            tcp_flag::names(column.usable(row) as u16)
        }
        _ => shorten(&column.display(row), 300),
    }
}

fn width_of(column: &Column) -> f32 {
    let letters = match &*column.values {
        Values::Times(_) => 25,
        Values::Texts(texts) => texts
            .dictionary
            .iter()
            .take(40)
            .map(|text| text.chars().count())
            .max()
            .unwrap_or(0)
            .min(if column.role == Role::Text { 70 } else { 24 }),
        Values::Bit(..) | Values::Sparse(..) => 2,
        Values::Numbers(_) if column.unit == Unit::Code && column.name != "tcp_flags" => 6,
        Values::Numbers(_) => 9,
    };
    (letters.max(column.name.chars().count().min(30) + 1) as f32 * 7.4 + 18.0).round()
}

async fn order(scene: &Scene<'_>, table: &Table, window: &Window) -> Result<Rc<Vec<u32>>> {
    let selected = scene.selected.as_ref().filter(|_| window.rows == Rows::Selected);
    let compute = async {
        let rows = match (window.rows, selected) {
            (Rows::Selected, selected) => {
                selected.map(|selected| selected.rows.clone()).unwrap_or_default()
            }
            _ => (0..table.row_count() as u32).collect(),
        };
        let sort = window
            .sort
            .as_ref()
            .and_then(|(name, descending)| Some((table.find(name)?, *descending)));
        Ok(sort.map_or_else(|| rows.clone(), |(column, descending)| column.sort(&rows, descending)))
    };
    let key = format!(
        "order {:?} {:?} {:?}",
        window.rows,
        window.sort,
        selected.map(|selected| &selected.key)
    );
    let stage = if window.rows == Rows::Predicted { Stage::View } else { Stage::Columns };
    scene.run.cached(stage, &key, compute).await
}

pub(super) async fn packets_of(scene: &Scene<'_>, row: u32) -> Result<Rc<Table>> {
    let compute = async {
        let (files, dataset) = (scene.run.files().await?, &scene.labelled.dataset);
        let capture = dataset
            .origins
            .get(row as usize)
            .and_then(|origin| files.data[origin.file as usize].capture());
        let Some(capture) = capture else { refuse!("This row has no packets.") };
        let all = packet_table(&[(capture, dataset.packets(row))]).await;
        Ok(Table {
            columns: PACKET_COLUMNS.iter().filter_map(|name| all.find(name).cloned()).collect(),
        })
    };
    scene.run.cached(Stage::Labels, &format!("packets of {row}"), compute).await
}

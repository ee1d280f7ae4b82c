//! Each cluster in plain words, worked out from its rows.

use super::Scene;
use crate::base::stats::{argmax, quantile};
use crate::base::words::{capitalised, count, percent};
use crate::base::{Order, Random, Result, pause};
use crate::experiment::labels::clusters::name;
use crate::panels::{Sheet, SheetLine};
use crate::plot::{Series, Target};
use crate::refuse;
use crate::table::Column;

const MOST_ROWS: usize = 2000;
const MOST_CLUSTERS: usize = 50;
/// What this share of a cluster has in common, it "mostly" has.
const MOST: f64 = 0.6;
/// Columns that have everyday words for being low and high.
const PLAIN: [(&str, [&str; 2]); 4] = [
    ("duration", ["short", "long"]),
    ("bytes", ["small", "large"]),
    ("num_bytes", ["small", "large"]),
    ("length", ["small", "large"]),
];

pub async fn answer(scene: &Scene<'_>) -> Result<Sheet> {
    let (fit, usage) = (scene.run.fit().await?, scene.run.usage().await?);
    let Some(clusters) = fit.model.clusters() else { refuse!("This belongs to a clustering.") };
    let mut members: Vec<(u32, u32)> =
        clusters.into_iter().zip(fit.prepared.rows.iter().copied()).collect();
    members.sort_unstable();
    let everyone = Random::new(0).sample(&fit.prepared.rows, MOST_ROWS);
    let sorted = |column: &Column| {
        let mut values = column.usable_in(&everyone);
        values.sort_unstable_by(f64::total_cmp);
        values
    };
    let numeric: Vec<(&Column, Vec<f64>)> = usage
        .used()
        .filter(|column| column.is_numeric())
        .take(300)
        .map(|column| (column, sorted(column)))
        .collect();

    let mut lines = Vec::new();
    for run in members.chunk_by(|a, b| a.0 == b.0).take(MOST_CLUSTERS) {
        let (cluster, rows) = (
            run[0].0,
            Random::new(0)
                .sample(&run.iter().map(|member| member.1).collect::<Vec<_>>(), MOST_ROWS),
        );
        let (plain, notable) = standouts(&numeric, &rows);
        let parts = [Some(count(run.len(), scene.noun())), plain, service(&usage.table, &rows)];
        let mut text = parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + ".";
        text.extend(
            notable
                .into_iter()
                .chain(commonest_class(scene, &rows))
                .map(|remark| format!(" {}.", capitalised(&remark))),
        );
        lines.push(SheetLine {
            name: capitalised(&name(cluster)),
            series: Some(Series::Cluster(cluster)),
            cells: vec![text],
            target: Some(Target::Cluster(cluster)),
        });
        pause().await;
    }
    Ok(Sheet {
        is_prose: true,
        ..Sheet::new(
            "The clusters in words",
            "Type a name to make the clusters the label.",
            &[],
            lines,
        )
    })
}

/// The everyday words that fit, and the two other features that stand out most.
fn standouts(numeric: &[(&Column, Vec<f64>)], rows: &[u32]) -> (Option<String>, Vec<String>) {
    let (mut plain, mut others) = (Vec::new(), Vec::new());
    for (column, all) in numeric {
        let mut own = column.usable_in(rows);
        if own.len() * 2 < rows.len() || all.is_empty() {
            continue;
        }
        // How far the cluster's median lies from the middle of all rows, from -0.5 to 0.5.
        let median = quantile(&mut own, 0.5);
        let lean = (all.partition_point(|&value| value < median)
            + all.partition_point(|&value| value <= median)) as f64
            / (2 * all.len()) as f64
            - 0.5;
        match PLAIN.iter().find(|(name, _)| *name == column.name) {
            _ if lean.abs() < 0.15 => {}
            Some((_, words)) => plain.push(words[usize::from(lean > 0.0)]),
            None => others.push((
                lean.abs(),
                format!(
                    "{} {} ({})",
                    if lean > 0.0 { "high" } else { "low" },
                    column.name,
                    column.unit.format(median)
                ),
            )),
        }
    }
    others.largest_first(|own| own.0);
    let others: Vec<String> = others.into_iter().take(2).map(|(_, words)| words).collect();
    (
        (!plain.is_empty()).then(|| plain.join(" and ")),
        Vec::from_iter((!others.is_empty()).then(|| others.join(", "))),
    )
}

/// The value that most of `rows` have, if there is one.
fn mostly(column: &Column, rows: &[u32]) -> Option<String> {
    let mut keyed: Vec<(u64, u32)> =
        rows.iter().map(|&row| (column.values.identity(row as usize), row)).collect();
    keyed.sort_unstable();
    let run = keyed
        .chunk_by(|a, b| a.0 == b.0)
        .find(|run| run.len() as f64 >= MOST * rows.len() as f64)?;
    column.values.text(run[0].1 as usize).map(Into::into)
}

/// "mostly UDP to port 53".
fn service(table: &crate::table::Table, rows: &[u32]) -> Option<String> {
    let usual = |names: &[&str]| mostly(names.iter().find_map(|name| table.find(name))?, rows);
    let protocol =
        usual(&["ip_protocol", "proto", "protocol_type", "protocol"]).map(
            |protocol| match protocol.as_str() {
                "1" => "ICMP".into(),
                "6" => "TCP".into(),
                "17" => "UDP".into(),
                number if number.parse::<u8>().is_ok() => format!("IP protocol {number}"),
                name => name.to_uppercase(),
            },
        );
    let port = usual(&["dst_port", "id.resp_p", "destination_port"])
        .map(|port| format!("to port {port}"))
        .or_else(|| usual(&["service"]).map(|service| format!("to {service}")));
    let parts: Vec<String> = [protocol, port].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("mostly {}", parts.join(" ")))
}

fn commonest_class(scene: &Scene, rows: &[u32]) -> Option<String> {
    let counts = scene.labelled.class_counts(rows.iter().copied());
    let class = Some(argmax(&counts)).filter(|_| {
        counts.len() > 1 && scene.labelled.method != crate::experiment::labels::Method::Clusters
    })?;
    Some(format!(
        "{} are {}",
        percent(counts[class] as f64 / rows.len() as f64),
        scene.labelled.classes[class]
    ))
}

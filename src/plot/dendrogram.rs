//! A hierarchy as branches. Those too narrow to tell apart become one wedge, which keeps thousands
//! of rows legible.

use super::{Align, Area, Axis, Chart, Figure, Ink, Mark, Paint, Series, Size, Target, Text};
use crate::base::words::count;
use crate::base::{NONE, Unit};
use crate::learn::hierarchical::{DISTANCE_THRESHOLD, Hierarchy};

const NARROWEST_BRANCH: f32 = 7.0;

/// `class_of` and `is_selected` are asked about the hierarchy's rows.
pub fn draw(
    size: Size,
    hierarchy: &Hierarchy,
    cut: f64,
    noun: &str,
    class_of: impl Fn(usize) -> Option<u32>,
    is_selected: impl Fn(usize) -> bool,
) -> Figure {
    let rows = hierarchy.row_count();
    let top = hierarchy.merges.last().map_or(1.0, |merge| merge.height);
    let x = Axis::new("", Unit::Plain, None, [0.0, rows as f64]).without_ticks();
    let Chart { mut figure, frame } = Chart::new(
        size,
        x,
        Axis::from_zero("Distance at which they merge", Unit::Plain, [top]),
        &[],
    );
    let clusters = hierarchy.node_clusters();
    let width_of = |node: usize| hierarchy.merge(node).map_or(1, |merge| merge.rows);
    let paint = |node: usize| match clusters[node] {
        NONE => Paint::from(Ink::Muted),
        cluster => Series::Cluster(cluster).into(),
    };

    // Each node's first row, from the top down; then its stem, from the bottom up.
    let mut starts = vec![0; hierarchy.root() + 1];
    for (node, merge) in (rows..starts.len()).zip(hierarchy.merges.iter()).rev() {
        (starts[merge.children[0]], starts[merge.children[1]]) =
            (starts[node], starts[node] + width_of(merge.children[0]));
    }
    let span = |node: usize| {
        (frame.x.pixel(starts[node] as f64), frame.x.pixel((starts[node] + width_of(node)) as f64))
    };
    let is_wedge =
        |node: usize| clusters[node] != NONE && span(node).1 - span(node).0 < NARROWEST_BRANCH;
    let height =
        |node: usize| frame.y.pixel(hierarchy.merge(node).map_or(0.0, |merge| merge.height));
    let mut stems = vec![0.0; starts.len()];
    for node in 0..starts.len() {
        stems[node] = match hierarchy.merge(node).filter(|_| !is_wedge(node)) {
            Some(merge) => f32::midpoint(stems[merge.children[0]], stems[merge.children[1]]),
            None => f32::midpoint(span(node).0, span(node).1),
        };
    }

    let (floor, mut waiting) = (frame.area.bottom, vec![hierarchy.root()]);
    while let Some(node) = waiting.pop() {
        let Some(merge) = hierarchy.merge(node) else { continue };
        let ((left, right), y) = (span(node), height(node));
        let tip =
            format!("{}\nmerged at {}", count(merge.rows, noun), Unit::Plain.format(merge.height));
        figure.add_hit(
            Area { left, top: y - 4.0, right, bottom: floor },
            Target::Branch(node as u32),
            tip,
        );
        if is_wedge(node) {
            figure.add(Mark::Polygon {
                points: vec![(left, floor), (stems[node], y), (right, floor)],
                paint: paint(node),
            });
            continue;
        }
        for child in merge.children {
            let width = if clusters[node] == NONE { 1.5 } else { 1.0 };
            figure.add(Mark::line(
                [(stems[node], y), (stems[child], y), (stems[child], height(child))],
                paint(child),
                width,
            ));
            waiting.push(child);
        }
    }

    // Under the branches: each row's class, and a bar under those that are selected.
    let order: Vec<(usize, usize)> =
        hierarchy.rows_under(hierarchy.root()).into_iter().enumerate().collect();
    let strip = |run: &[(usize, usize)], from: f32, to: f32| {
        let left = frame.x.pixel(run[0].0 as f64);
        Area::between(
            (left, floor + from),
            (frame.x.pixel((run[0].0 + run.len()) as f64).max(left + 0.6), floor + to),
        )
    };
    for run in order.chunk_by(|a, b| class_of(a.1) == class_of(b.1)) {
        figure.marks.extend(
            class_of(run[0].1)
                .map(|class| Mark::rectangle(strip(run, 4.0, 16.0), Series::Class(class))),
        );
    }
    if (0..rows).any(|row| class_of(row).is_some()) {
        figure.add(
            Text::new((frame.area.left - 7.0, floor + 13.0), "class")
                .small()
                .muted()
                .align(Align::End),
        );
    }
    for run in order
        .chunk_by(|a, b| is_selected(a.1) == is_selected(b.1))
        .filter(|run| is_selected(run[0].1))
    {
        figure.add(Mark::rectangle(strip(run, 18.0, 22.0), Ink::Text));
    }

    let mut chart = Chart { figure, frame };
    chart.add_cut(
        true,
        cut,
        &format!("↕ {}", count(hierarchy.cluster_count, "cluster")),
        &DISTANCE_THRESHOLD,
    );
    chart.figure
}

//! A tree as a list of rules, and its search for one split.

use super::tree::{Words, tree_of, view_for_tree};
use super::{Relation, Scene};
use crate::base::words::{count, percent, thousands};
use crate::base::{Order, Result, Unit};
use crate::learn::tree::{CRITERION, Sample, impurity_along};
use crate::panels::{Sheet, SheetLine};
use crate::plot::lines::{self, Line};
use crate::plot::tree::Wording;
use crate::plot::{Axis, Figure, Ink, Series, Size, Target};

const MOST_RULES: usize = 300;

pub async fn rules(scene: &Scene<'_>) -> Result<Sheet> {
    let view = view_for_tree(scene).await?;
    let tree = tree_of(&view.fit)?;
    let words = Words::new(scene, &view, tree);
    let mut leaves: Vec<usize> =
        (0..tree.nodes.len()).filter(|&node| tree.nodes[node].split.is_none()).collect();
    leaves.order_by(|&leaf| std::cmp::Reverse(tree.nodes[leaf].rows));
    let line = |&leaf: &usize| {
        let (class, rows) = (tree.class(leaf), thousands(tree.nodes[leaf].rows as usize));
        let right = if words.has_classes() {
            format!("{} of {rows}", percent(tree.value(leaf)[class as usize]))
        } else {
            rows
        };
        let series = words.has_classes().then_some(Series::Class(class));
        SheetLine {
            name: words.answer(leaf),
            series,
            cells: vec![words.rule(leaf).trim_start_matches("where ").into(), right],
            target: Some(view.node(leaf)),
        }
    };
    let whose = if view.relation == Relation::Refitted { "the picture's tree" } else { "the tree" };
    let caption = format!(
        "The {} of {whose}, largest first{}.",
        count(leaves.len(), "leaf"),
        if leaves.len() > MOST_RULES { ", up to 300" } else { "" }
    );
    Ok(Sheet {
        is_prose: true,
        ..Sheet::new(
            "Rules",
            caption,
            &["When", "Training rows"],
            leaves.iter().take(MOST_RULES).map(line),
        )
    })
}

/// At the selected node, or the root: the impurity that each threshold on the horizontal axis would leave.
pub async fn impurity(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let view = view_for_tree(scene).await?;
    let (fit, tree) = (&view.fit, tree_of(&view.fit)?);
    let node = match scene.selected.as_deref() {
        Some(selected)
            if selected.fit_key.as_ref() == Some(&fit.key)
                && let Target::Node { index, .. } = selected.target =>
        {
            index as usize
        }
        _ => 0,
    };
    let (training, _) = scene.run.training(&fit.job, &fit.prepared).await?;
    let places: Vec<usize> = (0..training.x.nrows())
        .filter(|&place| tree.path(training.x.row(place)).any(|own| own == node))
        .collect();
    let samples: Vec<Sample> = places
        .iter()
        .map(|&place| Sample::new(place, &training.target, training.weight(place)))
        .collect();
    let rows: Vec<u32> = places.iter().map(|&place| fit.prepared.rows[place]).collect();
    let x = scene.axis(&view.axes.x, &rows).await?;
    let values: Vec<f64> = rows
        .iter()
        .map(|&row| view.axes.x.usable(row))
        .map(|value| if value.is_nan() { x.fill.unwrap_or(0.0) } else { value })
        .collect();
    let criterion = training.class_count().map(|_| scene.run.settings.choice(&CRITERION));
    let curve = impurity_along(
        &samples,
        &values,
        training.class_count().unwrap_or(1),
        criterion,
        (4_000_000 / rows.len()).clamp(20, 600),
    );

    let (before, after) = (
        tree.nodes[node].impurity,
        tree.nodes[node].impurity
            - tree.decrease(node) * tree.nodes[0].weight / tree.nodes[node].weight,
    );
    let level = |name: &str, ink: Ink, value: f64| {
        Line::new(name, ink, [0.0, 1.0].map(|share| (x.at_share(share), value)))
    };
    let mut lines = vec![
        Line::new("with this split", Ink::Accent, curve),
        level("unsplit", Ink::Muted, before),
    ];
    lines.extend(tree.nodes[node].split.map(|_| level("the tree's choice", Ink::Contrast, after)));
    let y = Axis::new("Impurity left", Unit::Plain, None, lines::values(&lines)).padded();
    let caption = format!(
        "For the {} {}: what each threshold on {} would leave. The tree takes the lowest point of all features. Select a node to see its own.",
        count(rows.len(), scene.noun()),
        Words::new(scene, &view, tree).rule(node),
        x.name
    );
    Ok(lines::draw(size, x, y, &lines, |_| Target::Nothing)
        .figure
        .titled("Impurity along a feature", caption))
}

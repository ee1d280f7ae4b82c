//! The drawn tree, and its leaves as regions of the boundary picture.

use super::{Relation, Scene, View};
use crate::base::words::{count, percent};
use crate::base::{Order, Result, Unit};
use crate::experiment::axes::Axes;
use crate::experiment::fit::Fit;
use crate::experiment::view::{SHOW, TREE_ROOT};
use crate::learn::Task;
use crate::learn::tree::{Split, Tree};
use crate::plot::tree::Wording;
use crate::plot::{self, Area, Chart, Figure, Ink, Mark, Series, Size, Target, regions};
use crate::refuse;
use crate::settings::Panel;

/// Tips take time to word, and a region of a few pixels cannot be pointed at anyway.
const SMALLEST_REGION: f32 = 12.0;

pub(super) fn tree_of(fit: &Fit) -> Result<&Tree> {
    let Some(tree) = fit.model.as_kind::<Tree>() else {
        refuse!("{} has no tree to draw.", fit.job.model.label)
    };
    Ok(tree)
}

/// Beside the picture it is the picture's tree, so that its leaves are the regions.
pub(super) async fn view_for_tree(scene: &Scene<'_>) -> Result<View> {
    let shown = scene.run.settings.choices::<Panel>(&SHOW);
    let has_picture =
        shown.is_empty() || shown.iter().any(|panel| matches!(panel, Panel::Boundary | Panel::Fit));
    let (fit, axes) = (scene.run.fit().await?, scene.run.axes().await);
    match axes {
        Ok(_) if has_picture => View::new(scene).await,
        // A tree of nothing but categories has no picture, and can still be drawn.
        axes => Ok(View {
            axes: axes.unwrap_or(Axes::along(fit.recipe().features[0].column.clone())),
            fit,
            relation: Relation::Slice,
        }),
    }
}

pub async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (settings, view) = (&scene.run.settings, view_for_tree(scene).await?);
    let tree = tree_of(&view.fit)?;
    let words = Words::new(scene, &view, tree);
    let path = match scene.selected.as_deref().map(|selected| (&selected.target, selected)) {
        Some((&Target::Node { index, .. }, selected))
            if selected.fit_key.as_ref() == Some(&view.fit.key) =>
        {
            words.path_to(index as usize)
        }
        Some((_, selected)) if selected.rows.len() == 1 => {
            tree.path(view.fit.recipe().matrix(&selected.rows).await?.row(0)).collect()
        }
        _ => Vec::new(),
    };
    let root =
        Some(settings.whole(&TREE_ROOT)).filter(|&root| root < tree.nodes.len()).unwrap_or(0);
    let (figure, is_folded) = plot::tree::draw(size, tree, root, &path, &words);

    let leaves = count(tree.leaf_counts()[0], "leaf");
    let title = if view.relation == Relation::Refitted {
        "The tree behind the picture"
    } else {
        "The tree"
    };
    let mut caption = format!(
        "{leaves}, {} deep. Left is yes; a leaf counts its training {}.",
        tree.depth(),
        scene.nouns()
    );
    if is_folded {
        caption += " ▾ opens a folded branch.";
    }
    if root != 0 {
        caption += &format!(" Shown: the part {}.", words.rule(root));
    }
    let first = tree.nodes[0]
        .split
        .map(|split| question(&view.fit, split))
        .map(|(name, test)| format!(" It first asks whether {name} {test}."));
    Ok(figure.described(
        title,
        caption,
        format!("A decision tree with {leaves}.{}", first.unwrap_or_default()),
    ))
}

/// The training rows that reach a node, and the rule that leads there.
pub fn rows_of_node(fit: &Fit, node: usize) -> Result<(Vec<u32>, String)> {
    let tree = tree_of(fit)?;
    if node >= tree.nodes.len() {
        refuse!("The tree has no such node.");
    }
    let rows = fit
        .prepared
        .rows
        .iter()
        .zip(fit.prepared.x.outer_iter())
        .filter(|(_, values)| tree.path(values.view()).any(|own| own == node));
    Ok((rows.map(|(&row, _)| row).collect(), rule(fit, tree, &path_to(&tree.parents(), node))))
}

fn path_to(parents: &[usize], node: usize) -> Vec<usize> {
    let mut path: Vec<usize> =
        std::iter::successors(Some(node), |&node| (node > 0).then(|| parents[node])).collect();
    path.reverse();
    path
}

fn question(fit: &Fit, split: Split) -> (String, String) {
    let feature = &fit.recipe().features[split.feature as usize];
    match feature.category_name() {
        Some(category) => (feature.column.name.clone(), format!("is not {category}")),
        None if fit.job.model.is_written => ("the rule".into(), "is not met".into()),
        None => (feature.name(), format!("≤ {}", feature.unit().format_to(split.threshold, 4))),
    }
}

/// "where a ≤ 3 and b > 5", with only the tightest test of each feature and side.
fn rule(fit: &Fit, tree: &Tree, path: &[usize]) -> String {
    let mut tests: Vec<(Split, bool)> = Vec::new();
    for (split, child) in
        path.windows(2).filter_map(|pair| Some((tree.nodes[pair[0]].split?, pair[1])))
    {
        let is_left = child == split.left as usize;
        tests
            .retain(|(earlier, was_left)| (earlier.feature, *was_left) != (split.feature, is_left));
        tests.push((split, is_left));
    }
    let worded = tests.into_iter().map(|(split, is_left)| {
        let (name, test) = question(fit, split);
        format!(
            "{name} {}",
            if is_left { test } else { test.replacen('≤', ">", 1).replacen("is not", "is", 1) }
        )
    });
    match worded.collect::<Vec<_>>().join(" and ") {
        rule if rule.is_empty() => "at the root".into(),
        rule => format!("where {rule}"),
    }
}

pub(super) struct Words<'a> {
    scene: &'a Scene<'a>,
    view: &'a View,
    tree: &'a Tree,
    parents: Vec<usize>,
}

impl<'a> Words<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, tree: &'a Tree) -> Self {
        Self { scene, view, tree, parents: tree.parents() }
    }

    pub fn rule(&self, node: usize) -> String {
        rule(&self.view.fit, self.tree, &self.path_to(node))
    }

    fn path_to(&self, node: usize) -> Vec<usize> {
        path_to(&self.parents, node)
    }
}

impl Wording for Words<'_> {
    fn question(&self, node: usize) -> (String, String) {
        self.tree.nodes[node].split.map(|split| question(&self.view.fit, split)).unwrap_or_default()
    }

    fn answer(&self, node: usize) -> String {
        match &self.view.fit.job.target {
            Some(target) => target.unit.format(self.tree.value(node)[0]),
            None => self.scene.labelled.class_name(self.tree.class(node)).into(),
        }
    }

    fn tip(&self, node: usize) -> String {
        let own = self.tree.nodes[node];
        let heading = match own.split {
            Some(_) => format!("Is {} {}?", self.question(node).0, self.question(node).1),
            None => format!("Leaf: {}", self.answer(node)),
        };
        let mut shares: Vec<(u32, f64)> = (0..)
            .zip(self.tree.value(node).iter().copied())
            .filter(|(_, share)| self.has_classes() && *share > 0.0)
            .collect();
        shares.largest_first(|own| own.1);
        let mix = shares.iter().take(4).map(|&(class, share)| {
            format!("\n{} {}", percent(share), self.scene.labelled.class_name(class))
        });
        let rows = count(own.rows as usize, &format!("training {}", self.scene.noun()));
        let rule = self.rule(node);
        format!(
            "{heading}\n{rows} {rule}{}\nimpurity {}",
            mix.collect::<String>(),
            Unit::Plain.format(own.impurity)
        )
    }

    fn target(&self, node: usize) -> Target {
        self.view.node(node)
    }

    fn has_classes(&self) -> bool {
        self.view.fit.job.task == Task::Classification
    }
}

/// Draws each leaf that the picture cuts through as the rectangle that it is.
pub(super) fn add_regions(
    scene: &Scene,
    view: &View,
    tree: &Tree,
    anchor: &[f64],
    chart: &mut Chart,
) {
    let (words, [across, up], frame) =
        (Words::new(scene, view, tree), view.positions(), &chart.frame);
    let selected =
        scene.selected.as_ref().filter(|selected| selected.fit_key.as_ref() == Some(&view.fit.key));
    let (mut fills, mut edges) = (Vec::new(), Vec::new());
    // Each node, the area that its rows lie in, and whether the slice passes through it.
    let mut waiting = vec![(0, frame.area, true)];
    while let Some((node, area, is_cut)) = waiting.pop() {
        let is_large = area.width() * area.height() >= SMALLEST_REGION;
        if selected.is_some_and(|selected| selected.target == view.node(node)) {
            chart.figure.overlay.push(Mark::outline(area, Ink::Text, 2.0));
        }
        let split = tree.nodes[node].split;
        let is_region = is_cut && (split.is_none() || area.width().max(area.height()) < 1.0);
        if is_large && (is_region || tree.nodes[node].depth < 8) {
            chart.figure.add_hit(
                area,
                view.node(node),
                if is_region { words.tip(node) } else { String::new() },
            );
        }
        if is_region {
            let class = tree.class(node);
            fills.push(Mark::rectangle(
                area,
                Series::Class(class).at(regions::tint(tree.value(node)[class as usize])),
            ));
            continue;
        }
        let Some(split) = split.filter(|_| is_cut || tree.nodes[node].depth < 8) else { continue };
        let ([left, right], feature) = (split.children(), Some(split.feature as usize));
        let (x, y) = area.hold(frame.place(split.threshold, split.threshold));
        let (children, edge) = if feature == across {
            (
                [
                    (left, Area { right: x, ..area }, is_cut),
                    (right, Area { left: x, ..area }, is_cut),
                ],
                Some([(x, area.top), (x, area.bottom)]),
            )
        } else if feature == up {
            (
                [
                    (left, Area { top: y, ..area }, is_cut),
                    (right, Area { bottom: y, ..area }, is_cut),
                ],
                Some([(area.left, y), (area.right, y)]),
            )
        } else {
            let goes_left = anchor[split.feature as usize] <= split.threshold;
            ([(left, area, is_cut && goes_left), (right, area, is_cut && !goes_left)], None)
        };
        let strength = (0.5 - 0.06 * tree.nodes[node].depth as f32).max(0.15);
        edges.extend(
            edge.filter(|_| is_cut && is_large)
                .map(|edge| Mark::line(edge, Ink::Text.at(strength), 1.0)),
        );
        waiting.extend(children);
    }
    chart.figure.marks.splice(0..0, fills.into_iter().chain(edges));
}

//! A decision tree, as much of it as fits. A branch is as thick as the rows that take it.

use super::{Align, Area, Figure, Ink, Mark, Paint, Series, Size, Target, Text, Xy, text_width};
use crate::base::Order;
use crate::base::words::{count, thousands};
use crate::experiment::view::TREE_ROOT;
use crate::learn::tree::Tree;

const SLOT_WIDTH: f32 = 42.0;
const LEVEL_HEIGHT: f32 = 34.0;
const CARD_HEIGHT: f32 = 30.0;

/// The words for a tree's nodes, which only its experiment knows.
pub trait Wording {
    /// The two lines of a split: "size_max" and "≤ 1.2 kB".
    fn question(&self, node: usize) -> (String, String);
    /// What the node would answer.
    fn answer(&self, node: usize) -> String;
    fn tip(&self, node: usize) -> String;
    fn target(&self, node: usize) -> Target;
    fn has_classes(&self) -> bool;
}

/// Returns whether some branches are folded too. The nodes on `path` stand out.
pub fn draw(
    size: Size,
    tree: &Tree,
    root: usize,
    path: &[usize],
    wording: &dyn Wording,
) -> (Figure, bool) {
    let layout = Layout::new(size, tree, root, path);
    let mut drawing = Drawing { figure: Figure::new(size), tree, layout: &layout, path, wording };
    layout.nodes.iter().for_each(|placed| drawing.branches(placed));
    let leaves = tree.leaf_counts();
    layout.nodes.iter().for_each(|placed| drawing.node(placed, leaves[placed.node]));
    let mut figure = drawing.figure;
    if root != 0 {
        let button = Area::new(2.0, 2.0, 104.0, 22.0);
        figure.add(Mark::card(button, 11.0, Ink::Accent.at(0.12)));
        figure.add(Text::new(button.centre(), "↑ Whole tree").paint(Ink::Accent));
        figure.add_hit(button, Target::set(&TREE_ROOT, 0), "Back to the top of the tree");
    }
    (
        figure,
        layout
            .nodes
            .iter()
            .any(|placed| !placed.is_open && tree.nodes[placed.node].split.is_some()),
    )
}

struct Placed {
    node: usize,
    level: u32,
    is_open: bool,
    at: Xy,
    /// The width that it can take without touching its neighbours.
    room: f32,
}

struct Layout {
    /// Level by level, from the left.
    nodes: Vec<Placed>,
}

impl Layout {
    /// Opens the path first, and then the nodes with the most rows, while there is room.
    fn new(size: Size, tree: &Tree, root: usize, path: &[usize]) -> Self {
        let levels = (((size.height - CARD_HEIGHT - 6.0) / LEVEL_HEIGHT) as u32).max(1);
        let level = |node: usize| tree.nodes[node].depth - tree.nodes[root].depth;
        let (mut tips, mut open) = (vec![root], Vec::new());
        while tips.len() < ((size.width / SLOT_WIDTH) as usize).max(2) {
            let can_open = |&place: &usize| {
                tree.nodes[tips[place]].split.is_some() && level(tips[place]) < levels
            };
            let priority =
                |&place: &usize| (path.contains(&tips[place]), tree.nodes[tips[place]].rows);
            let Some(place) = (0..tips.len()).filter(can_open).max_by_key(priority) else { break };
            open.push(tips[place]);
            tips.splice(
                place..=place,
                tree.nodes[tips[place]].split.into_iter().flat_map(|split| split.children()),
            );
        }
        let deepest = tips.iter().map(|&node| level(node)).max().unwrap_or(0).max(1);
        let step = ((size.height - CARD_HEIGHT - 6.0) / deepest as f32).min(90.0);
        let slot = (size.width / tips.len() as f32).min(190.0);
        let margin = (size.width - slot * tips.len() as f32) / 2.0;

        let mut layout = Self { nodes: Vec::new() };
        let place = |node: usize, x: f32, is_open: bool| Placed {
            node,
            level: level(node),
            is_open,
            at: (x, 3.0 + CARD_HEIGHT / 2.0 + level(node) as f32 * step),
            room: 0.0,
        };
        layout.nodes.extend(
            tips.iter()
                .enumerate()
                .map(|(index, &node)| place(node, margin + (index as f32 + 0.5) * slot, false)),
        );
        for &node in open.iter().rev() {
            let children = tree.nodes[node].split.into_iter().flat_map(|split| split.children());
            let x = children.map(|child| layout.find(child).at.0).sum::<f32>() / 2.0;
            layout.nodes.push(place(node, x, true));
        }
        layout.nodes.order_by(|own| (own.level, crate::base::stats::sort_key(own.at.0.into())));
        for index in 0..layout.nodes.len() {
            let own = &layout.nodes[index];
            let beside = [index.wrapping_sub(1), index + 1]
                .map(|other| layout.nodes.get(other).filter(|other| other.level == own.level));
            // A leaf takes one slot, and leaves the rest of the gap to the split beside it.
            let room =
                beside.into_iter().flatten().map(|other| match (other.at.0 - own.at.0).abs() {
                    gap if own.is_open && !other.is_open => 2.0 * gap - slot,
                    gap => gap,
                });
            let room = room.fold(2.0 * own.at.0.min(size.width - own.at.0), f32::min);
            layout.nodes[index].room = if own.is_open { room } else { slot } - 3.0;
        }
        layout
    }

    fn find(&self, node: usize) -> &Placed {
        self.nodes.iter().find(|placed| placed.node == node).unwrap_or(&self.nodes[0])
    }
}

struct Drawing<'a> {
    figure: Figure,
    tree: &'a Tree,
    layout: &'a Layout,
    path: &'a [usize],
    wording: &'a dyn Wording,
}

impl Drawing<'_> {
    fn ink(&self, node: usize) -> Ink {
        if self.wording.has_classes() {
            Series::Class(self.tree.class(node)).into()
        } else {
            Ink::Accent
        }
    }

    fn branches(&mut self, parent: &Placed) {
        let Some(split) = self.tree.nodes[parent.node].split.filter(|_| parent.is_open) else {
            return;
        };
        let all_rows = self.tree.nodes[self.layout.nodes[0].node].rows as f32;
        for (child, word) in split.children().into_iter().zip(["yes", "no"]) {
            let (from, to) = (parent.at, self.layout.find(child).at);
            let curve = (0..=16).map(|step| {
                let along = step as f32 / 16.0;
                // Out to the side, and then down.
                (
                    from.0 + (to.0 - from.0) * (2.0 - along) * along,
                    from.1 + (to.1 - from.1) * along * along,
                )
            });
            let strength = if self.path.contains(&child) {
                1.0
            } else if self.path.is_empty() {
                0.5
            } else {
                0.25
            };
            let width = 1.2 + 11.0 * self.tree.nodes[child].rows as f32 / all_rows;
            self.figure.add(Mark::line(curve, self.ink(child).at(strength), width));
            if parent.level == 0 {
                let (side, align) =
                    if word == "yes" { (-1.0, Align::End) } else { (1.0, Align::Start) };
                self.figure.add(
                    Text::new((from.0 + side * 72.0, (from.1 - 11.0).max(7.0)), word)
                        .small()
                        .muted()
                        .align(align),
                );
            }
        }
    }

    fn node(&mut self, placed: &Placed, leaves: usize) {
        let (node, is_folded) = (placed.node, !placed.is_open && leaves > 1);
        let (first, second) = match placed.is_open {
            true => self.wording.question(node),
            false if is_folded => (self.wording.answer(node), format!("▾ {leaves}")),
            false => (self.wording.answer(node), thousands(self.tree.nodes[node].rows as usize)),
        };
        let width =
            (text_width(&first).max(text_width(&second)) * 0.9 + 12.0).max(40.0).min(placed.room);
        let card = Area::around(placed.at, width, CARD_HEIGHT);
        let is_chosen = self.path.last() == Some(&node);
        let border: Paint = if is_chosen {
            Ink::Text.into()
        } else if placed.is_open {
            Ink::Text.at(0.22)
        } else {
            self.ink(node).at(0.8)
        };
        let inside = card.inset(if is_chosen { 2.0 } else { 1.0 });
        self.figure
            .marks
            .extend([Mark::card(card, 6.0, border), Mark::card(inside, 5.0, Ink::Surface)]);
        if !placed.is_open {
            self.figure.add(Mark::card(inside, 5.0, self.ink(node).at(0.2)));
        }
        let (x, y) = placed.at;
        let lower = Text::new((x, y + 7.0), second).small().within(width);
        self.figure.add(Text::new((x, y - 6.0), first).small().squeezed(width - 2.0));
        self.figure.add(match placed.is_open {
            true => lower.bold(),
            false if is_folded => lower.paint(Ink::Accent).bold(),
            false => lower.muted(),
        });
        self.figure.add_hit(card, self.wording.target(node), self.wording.tip(node));
        if is_folded {
            let tip = format!("{} below\nClick to open this branch", count(leaves, "leaf"));
            self.figure.add_hit(Area { top: y, ..card }, Target::set(&TREE_ROOT, node), tip);
        }
    }
}

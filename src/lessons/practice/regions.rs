//! A small tree and its map of regions, each from the other.

use serde::Serialize;
use serde_json::json;

use super::{Exercise, Task, between};
use crate::base::{Random, Unit};
use crate::plot::{Area, Axis, Chart, Figure, Ink, Mark, Series, Size, Text};

const FEATURES: [&str; 2] = ["packets", "seconds"];
const CLASSES: [&str; 3] = ["web", "call", "video"];
const REACH: f64 = 100.0;

/// A root, whose two children both ask about the other feature.
#[derive(Clone, Copy, Serialize)]
struct Small {
    feature: usize,
    root: f64,
    children: [f64; 2],
    /// By the root's answer and then the child's; yes comes first.
    leaves: [[usize; 2]; 2],
}

impl Small {
    fn new(random: &mut Random) -> Self {
        let (mut children, mut classes) =
            ([between(random, 1, 2) * 20.0, between(random, 3, 4) * 20.0], [0, 1, 2]);
        random.shuffle(&mut children);
        random.shuffle(&mut classes);
        let leaves = [[classes[0], classes[1]], [classes[2], classes[0]]];
        Self { feature: random.below(2), root: between(random, 2, 3) * 20.0, children, leaves }
    }

    fn drawn(self) -> Figure {
        let mut figure = Figure::new(Size { width: 440.0, height: 190.0 });
        let place = |level: usize, index: usize| {
            (440.0 * (index as f32 + 0.5) / (1 << level) as f32, 20.0 + 74.0 * level as f32)
        };
        let question = |feature: usize, limit: f64| format!("{} ≤ {limit}", FEATURES[feature]);
        let mut nodes = vec![(0, 0, question(self.feature, self.root), Ink::Muted)];
        for side in 0..2 {
            nodes.push((1, side, question(1 - self.feature, self.children[side]), Ink::Muted));
            nodes.extend((0..2).map(|own| {
                (
                    2,
                    2 * side + own,
                    CLASSES[self.leaves[side][own]].into(),
                    Series::Class(self.leaves[side][own] as u32).into(),
                )
            }));
        }
        for &(level, index, ..) in &nodes[1..] {
            let (from, to) = (place(level - 1, index / 2), place(level, index));
            figure.add(Mark::line([from, to], Ink::Muted, 1.5));
            figure.add(
                Text::new(
                    (f32::midpoint(from.0, to.0) + [-22.0, 20.0][index % 2], to.1 - 42.0),
                    ["yes", "no"][index % 2],
                )
                .muted(),
            );
        }
        for (level, index, text, ink) in nodes {
            let card = Area::around(place(level, index), 100.0, 30.0);
            figure.marks.extend([
                Mark::card(card, 7.0, Ink::Surface),
                Mark::card(card, 7.0, ink.at(0.22)),
                Text::new(card.centre(), text).into(),
            ]);
        }
        Figure { summary: self.in_words(), ..figure }
    }

    fn in_words(self) -> String {
        let side = |side: usize| {
            let [yes, no] = self.leaves[side].map(|class| CLASSES[class]);
            format!(
                "{yes} if {} ≤ {}, or else {no}",
                FEATURES[1 - self.feature],
                self.children[side]
            )
        };
        format!(
            "If {} ≤ {}: {}. Otherwise: {}.",
            FEATURES[self.feature],
            self.root,
            side(0),
            side(1)
        )
    }

    fn map(self, title: &str, side: f32) -> Figure {
        let axis = |feature: usize| {
            Axis::new(FEATURES[feature], Unit::Plain, None, [0.0, REACH]).with_ticks_every(20.0)
        };
        let Chart { mut figure, frame } =
            Chart::new(Size { width: side + 30.0, height: side }, axis(0), axis(1), &[]);
        let mut regions = Vec::new();
        for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut ranges = [
                [[0.0, self.root], [self.root, REACH]][first],
                [[0.0, self.children[first]], [self.children[first], REACH]][second],
            ];
            ranges.swap(0, self.feature);
            let ([x, y], class) = (ranges, self.leaves[first][second]);
            let area = Area::between(frame.place(x[0], y[0]), frame.place(x[1], y[1]));
            let name = Text::new(area.centre(), CLASSES[class]).small();
            figure.marks.extend([
                Mark::rectangle(area, Series::Class(class as u32).at(0.3)),
                Mark::outline(area, Ink::Text.at(0.6), 1.0),
                name.into(),
            ]);
            regions.push(format!(
                "{} for packets {} to {} and seconds {} to {}",
                CLASSES[class], x[0], x[1], y[0], y[1]
            ));
        }
        figure.described(title, "", regions.join("; ") + ".")
    }
}

pub fn from_a_tree(random: &mut Random) -> Exercise {
    let tree = Small::new(random);
    let turned = Small { feature: 1 - tree.feature, ..tree };
    let mut maps = [tree, turned, Small { children: [tree.children[1], tree.children[0]], ..tree }];
    let (right, names) = (random.below(3), ["A", "B", "C"]);
    random.shuffle(&mut maps[1..]);
    maps.swap(0, right);
    let point = [0, 1].map(|_| between(random, 0, 4) * 20.0 + 10.0);
    let first = usize::from(point[tree.feature] > tree.root);
    let second = usize::from(point[1 - tree.feature] > tree.children[first]);
    let (class, said) = (tree.leaves[first][second], ["yes", "no"]);
    let tasks = vec![
        Task::choice(
            "Which map shows its regions?",
            &names,
            right,
            format!(
                "{}. The root's cut, at {} = {}, runs right across the map. Below it the next cut is at {}, and above it at {}.",
                names[right], FEATURES[tree.feature], tree.root, tree.children[0], tree.children[1]
            ),
        ),
        Task::choice(
            format!("What does it call a flow of {} packets and {} seconds?", point[0], point[1]),
            &CLASSES,
            class,
            format!(
                "{}: the root says {}, and the next question {}.",
                CLASSES[class], said[first], said[second]
            ),
        ),
    ];
    let figures = [tree.drawn()]
        .into_iter()
        .chain(maps.iter().zip(names).map(|(own, name)| own.map(name, 240.0)))
        .collect();
    Exercise {
        figures,
        ..Exercise::new(
            "A decision tree sorts flows by their packets and their length in seconds.",
            &json!({"tree": tree, "maps": maps, "point": point}),
            tasks,
        )
    }
}

pub fn to_a_tree(random: &mut Random) -> Exercise {
    let tree = Small::new(random);
    let tasks = vec![
        Task::choice(
            "Which feature does its root ask about?",
            &FEATURES,
            tree.feature,
            format!("{}. Only the root's cut runs right across the map.", FEATURES[tree.feature]),
        ),
        Task::number(
            "At which threshold?",
            tree.root,
            format!("{}, where that cut meets its axis.", tree.root),
        ),
        Task::number(
            "Where the root says no (above its threshold), at which threshold is the next question?",
            tree.children[1],
            format!("{}. The whole tree: {}", tree.children[1], tree.in_words()),
        ),
    ];
    let figure = tree.map("", 340.0);
    let exercise = Exercise::new(
        "These are the regions of a tree with four leaves. Each question asks whether a feature is at most some threshold.",
        &json!(figure.summary),
        tasks,
    );
    Exercise { figures: vec![figure], ..exercise }
}

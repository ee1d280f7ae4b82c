//! Cutting a dendrogram, and reading an elbow.

use ndarray::Array2;
use serde_json::json;

use super::{Exercise, Task, between};
use crate::base::{Random, Result, Unit};
use crate::learn::hierarchical::{self, LINKAGE};
use crate::learn::kmeans::{self, N_CLUSTERS};
use crate::learn::{SEED, Target, Training};
use crate::plot::lines::{self, Line};
use crate::plot::{self, Axis, Ink, Size};
use crate::settings::Settings;

const SIZE: Size = Size { width: 560.0, height: 360.0 };

fn listed(points: &Array2<f64>) -> Vec<Vec<f64>> {
    points.outer_iter().map(|point| point.to_vec()).collect()
}

pub async fn dendrogram(random: &mut Random) -> Result<Exercise> {
    const POINTS: usize = 10;
    let settings = Settings::default().with(&LINKAGE, "complete").with(&N_CLUSTERS, 1);
    // Until there is a cut that can be told from the merges beside it by eye.
    loop {
        let points = Array2::from_shape_simple_fn((POINTS, 2), || 100.0 * random.fraction());
        let hierarchy =
            hierarchical::fit(&Training::new(points.clone(), Target::None), &settings).await?;
        let cut = between(random, 2, 4) * 20.0;
        if hierarchy.merges.iter().any(|merge| (merge.height - cut).abs() < 5.0)
            || hierarchy.clusters_at(cut) < 2
        {
            continue;
        }
        let (clusters, below) = (
            hierarchy.clusters_at(cut),
            hierarchy.merges.iter().filter(|merge| merge.height < cut),
        );
        let largest = below.map(|merge| merge.rows).max().unwrap_or(1);
        let tasks = vec![
            Task::number(
                format!("How many clusters does a cut at {cut} leave?"),
                clusters as f64,
                format!("{clusters}: a level line at {cut} crosses that many stems."),
            ),
            Task::number(
                "How many flows are in the largest of them?",
                largest as f64,
                format!("{largest}: count the leaves under each stem that the line crosses."),
            ),
        ];
        let mut figure = plot::dendrogram::draw(SIZE, &hierarchy, cut, "flow", |_| None, |_| false);
        // Its cut would give the answer away.
        figure.overlay.clear();
        let merges = hierarchy
            .merges
            .iter()
            .map(|merge| format!("{} flows at {:.0}", merge.rows, merge.height));
        figure.summary = format!("Merges make clusters of {}.", Vec::from_iter(merges).join(", "));
        let exercise = Exercise::new(
            "Ten flows were clustered from the bottom up.",
            &json!({"points": listed(&points), "cut": cut}),
            tasks,
        );
        return Ok(Exercise { figures: vec![figure], ..exercise });
    }
}

pub async fn elbow(random: &mut Random) -> Result<Exercise> {
    const MOST: usize = 9;
    // Groups at the corners of a simplex are all equally far apart, which makes one clear elbow.
    let (groups, spread) = (2 + random.below(5), between(random, 8, 14) / 100.0);
    let points = Array2::from_shape_fn((groups * 20, 6), |(row, feature)| {
        f64::from(u8::from(row % groups == feature)) + spread * random.normal()
    });
    let (training, mut inertias) = (Training::new(points.clone(), Target::None), Vec::new());
    for clusters in 1..=MOST {
        let mut least = f64::INFINITY;
        for seed in 0..10 {
            let settings = Settings::default().with(&N_CLUSTERS, clusters).with(&SEED, seed);
            least = least.min(kmeans::fit(&training, &settings).await?.step().inertia);
        }
        inertias.push(least);
    }
    let gain =
        |clusters: usize| Unit::Plain.format_to(inertias[clusters - 2] - inertias[clusters - 1], 2);
    let tasks = vec![
        Task::number("How many clusters does the elbow suggest?", groups as f64, format!("{groups}. Going to {groups} lowers the inertia by {}, and one more only by {}.", gain(groups), gain(groups + 1))),
        Task::choice(
            "Which k up to 9 has the lowest inertia?",
            &["The one at the elbow", "9", "It cannot be told"],
            1,
            "9. More centres always lie nearer to the rows, which is why the lowest inertia is no guide.".into(),
        ),
    ];
    let line = [Line::new("", Ink::Accent, (1..).map(f64::from).zip(inertias.iter().copied()))];
    let x = Axis::new("Clusters (k)", Unit::Plain, None, [1.0, MOST as f64])
        .padded()
        .with_ticks_every(1.0);
    let mut figure = lines::draw(
        SIZE,
        x,
        Axis::from_zero("Inertia", Unit::Plain, lines::values(&line)),
        &line,
        |_| plot::Target::Nothing,
    )
    .figure;
    figure.summary = format!(
        "Inertia for k from 1: {}.",
        Vec::from_iter(inertias.iter().map(|own| format!("{own:.0}"))).join(", ")
    );
    Ok(Exercise {
        figures: vec![figure],
        ..Exercise::new(
            "k-means was run on some flows, for each k in turn.",
            &json!({"points": listed(&points)}),
            tasks,
        )
    })
}

//! Each class against what the model made of it: its answers, or its clusters.

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::words::{count, percent, thousands};
use crate::experiment::scores::Scores;
use crate::experiment::view::SHARES;
use crate::panels::Scene;
use crate::plot::confusion::{self, Cell};
use crate::plot::{Figure, Series, Size, Target};
use crate::refuse;

/// A larger matrix cannot be read.
pub const MOST_CLASSES: usize = 40;

/// What the figure and the page's small table both show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub counts: Vec<Vec<usize>>,
    pub of_clusters: bool,
    pub rows: Vec<(Series, String)>,
    pub columns: Vec<(Series, String)>,
    noun: String,
}

impl Matrix {
    /// `None` for a model that answers with neither classes nor clusters.
    pub fn of(scores: &Scores, classes: &[String], noun: &str) -> Option<Self> {
        let (counts, of_clusters) = match scores {
            Scores::Classes(parts) => (parts.live().1.confusion.clone(), false),
            Scores::Clusters(scores) => match &scores.agreement {
                Some(agreement) => (agreement.counts.clone(), true),
                None => (vec![scores.sizes.clone()], true),
            },
            _ => return None,
        };
        let rows = Vec::from_iter((0..).map(Series::Class).zip(classes.iter().cloned()));
        let clusters = (0..counts.first().map_or(0, Vec::len) as u32)
            .map(|cluster| (Series::Cluster(cluster), format!("cluster {}", cluster + 1)));
        let columns = if of_clusters { clusters.collect() } else { rows.clone() };
        Some(Self { counts, of_clusters, rows, columns, noun: noun.into() })
    }

    pub fn share(&self, row: usize, column: usize) -> f64 {
        self.counts[row][column] as f64 / self.counts[row].iter().sum::<usize>().max(1) as f64
    }

    pub fn is_wrong(&self, row: usize, column: usize) -> bool {
        !self.of_clusters && row != column
    }

    pub fn target(&self, row: usize, column: usize) -> Target {
        match self.of_clusters {
            true => Target::Overlap { class: row as u32, cluster: column as u32 },
            false => Target::Cell { actual: row as u32, predicted: column as u32 },
        }
    }

    pub fn sentence(&self, row: usize, column: usize) -> String {
        format!(
            "{} of {} ({}) {} {}",
            count(self.counts[row][column], &self.noun),
            self.rows[row].1,
            percent(self.share(row, column)),
            if self.of_clusters { "in" } else { "predicted as" },
            self.columns[column].1
        )
    }
}

pub(in crate::panels) async fn draw(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (run, fit) = (&scene.run, scene.run.fit().await?);
    let Some(matrix) = Matrix::of(&run.scores(&fit).await?, &scene.labelled.classes, scene.noun())
    else {
        refuse!("This needs a classifier or a clustering.");
    };
    if matrix.rows.len() > MOST_CLASSES {
        refuse!("A matrix of {} is too large to show.", count(matrix.rows.len(), "class"));
    }
    let cell = |row: usize, column: usize| {
        let (rows, share) = (matrix.counts[row][column], matrix.share(row, column));
        let (target, in_shares) = (matrix.target(row, column), run.settings.is_on(&SHARES));
        (rows > 0).then(|| Cell {
            text: if in_shares { format!("{:.0}%", 100.0 * share) } else { thousands(rows) },
            share: share as f32,
            is_wrong: matrix.is_wrong(row, column),
            is_selected: scene.selected.as_ref().is_some_and(|own| own.target == target),
            tip: matrix.sentence(row, column),
            target,
        })
    };
    let figure = confusion::draw(size, &matrix.rows[..matrix.counts.len()], &matrix.columns, cell);
    let all: usize = matrix.counts.iter().flatten().sum();
    Ok(if matrix.of_clusters {
        let summary = format!("{}, by class and cluster.", count(all, scene.noun()));
        figure.described(
            "Clusters by class",
            "Each row is a class, and each column a cluster.",
            summary,
        )
    } else {
        let right: usize = matrix.counts.iter().enumerate().map(|(class, row)| row[class]).sum();
        let summary =
            format!("{} of {} get the right class.", thousands(right), count(all, scene.noun()));
        let caption =
            "Each row is a true class, and each column an answer. Click a cell to select it.";
        figure.described("Confusion matrix", caption, summary)
    })
}

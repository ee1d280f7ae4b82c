//! Rows as points, for every picture that has them.

use super::Scene;
use crate::base::stats::{Moments, quantile};
use crate::base::words::{count, thousands};
use crate::base::{NONE, Order, Random, Result, Unit};
use crate::evaluate::split::Part;
use crate::experiment::catalog::Stage;
use crate::plot::{Axis, Chart, LegendEntry, Point, PointStyle, Series, Size};
use crate::table::Column;

const MOST_POINTS: usize = 4000;
/// A small class keeps at least this many points in a sample.
const FEWEST_OF_A_CLASS: usize = 60;

/// Points on whole numbers of no wider a range would hide each other, and are moved by up to [`JITTER`].
const MOST_JITTERED: f64 = 20.0;
const JITTER: f64 = 0.3;

/// The rows that a picture draws.
pub struct Shown {
    pub rows: Vec<u32>,
    /// How many there are to draw from.
    pub of: usize,
}

impl Scene<'_> {
    /// Some of `rows`, which `name` identifies, and some of the selected ones among them.
    pub async fn sample(&self, name: &str, rows: &[u32]) -> Result<Shown> {
        let compute = async {
            let mut by_class = vec![Vec::new(); self.labelled.classes.len() + 1];
            for &row in rows {
                by_class
                    [(self.labelled.codes[row as usize] as usize).min(self.labelled.classes.len())]
                .push(row);
            }
            let mut random = Random::new(0);
            let share = |class: &[u32]| {
                ((class.len() as u64 * MOST_POINTS as u64 / rows.len().max(1) as u64) as usize)
                    .max(FEWEST_OF_A_CLASS)
            };
            let mut sample: Vec<u32> =
                by_class.iter().flat_map(|class| random.sample(class, share(class))).collect();
            // Otherwise the last class would lie on top of all the others.
            random.shuffle(&mut sample);
            Ok(sample)
        };
        let mut sample = Vec::clone(
            &*self.run.cached(Stage::Columns, &format!("points {name}"), compute).await?,
        );
        if self.selected.is_some() && sample.len() < rows.len() {
            let selected: Vec<u32> =
                rows.iter().copied().filter(|&row| self.is_selected(row)).collect();
            if selected.len() <= MOST_POINTS / 4 {
                sample.retain(|&row| !self.is_selected(row));
                sample.extend(selected);
            }
        }
        Ok(Shown { rows: sample, of: rows.len() })
    }

    /// Any rows by class on one or two columns, and what a caption must say of them.
    pub async fn plain_scatter(
        &self,
        size: Size,
        x: &Column,
        y: Option<&Column>,
    ) -> Result<(Chart, String)> {
        // An embedding places only the rows that it was fitted on.
        let (mut rows, all) = (self.labelled.dataset.all_rows(), self.labelled.dataset.len());
        let placed: Vec<&Column> = [Some(x), y]
            .into_iter()
            .flatten()
            .filter(|column| {
                crate::experiment::reduce::projection_of(&column.name)
                    == Some(crate::learn::tsne::MODEL.key)
            })
            .collect();
        rows.retain(|&row| placed.iter().all(|column| column.is_usable(row)));
        let shown = Shown { of: all, ..self.sample(&format!("any {}", rows.len()), &rows).await? };
        let up = match y {
            Some(column) => self.axis(column, &shown.rows).await?,
            None => spread_axis(),
        };
        let mut chart =
            Chart::new(size, self.axis(x, &shown.rows).await?, up, &self.class_legend());
        let height = |row: u32| y.map_or_else(|| jitter(row), |column| column.usable(row));
        self.add_points(&mut chart, &shown.rows, |_, row| {
            ((x.usable(row), height(row)), self.class_series(row), false)
        });
        let notes = self.point_notes(&chart, &shown);
        Ok((chart, notes))
    }

    /// Training and validation rows. Test rows stay out of sight.
    pub async fn sample_seen(&self) -> Result<Shown> {
        let split = self.run.split().await?;
        self.sample("seen", &[split.rows(Part::Training), split.rows(Part::Validation)].concat())
            .await
    }

    /// An axis that spans a column's values in `rows`. Missing ones go where a model is told they are.
    pub async fn axis(&self, column: &Column, rows: &[u32]) -> Result<Axis> {
        let values = column.usable_in(rows);
        let (is_whole, all) = (
            values.iter().all(|value| value.fract() == 0.0),
            values.iter().copied().collect::<Moments>(),
        );
        let is_coarse = is_whole && all.max() - all.min() <= MOST_JITTERED;
        let margins = [all.min() - JITTER, all.max() + JITTER].into_iter().filter(|_| is_coarse);
        // A column with both bounds, as a toy's, keeps still while its points move.
        let bounds = [column.bounds.0, column.bounds.1].into_iter().filter(|_| {
            column.bounds.0 == -column.bounds.1 && column.bounds.1 < crate::table::LARGEST
        });
        let mut axis =
            self.column_axis(column, values.iter().copied().chain(margins).chain(bounds)).await?;
        axis.is_jittered = is_coarse;
        axis.is_whole |= is_whole;
        if values.len() < rows.len() {
            let training = self.run.training_rows(&self.run.job().await?).await?;
            axis.fill = Some(quantile(&mut column.usable_in(&training), 0.5))
                .filter(|fill| !fill.is_nan())
                .or(Some(0.0));
        }
        Ok(axis)
    }

    /// A column's axis, spanning `values`.
    pub async fn column_axis(
        &self,
        column: &Column,
        values: impl Iterator<Item = f64>,
    ) -> Result<Axis> {
        let mut axis =
            Axis::new(&column.name, column.unit, self.run.log_scale(column).await?, values)
                .padded();
        axis.is_column = true;
        axis.meaning = column.help.split([':', '.']).next().unwrap_or_default().into();
        let is_acronym = axis.meaning.chars().nth(1).is_some_and(char::is_uppercase);
        axis.meaning
            .get_mut(..1)
            .filter(|_| !is_acronym)
            .into_iter()
            .for_each(str::make_ascii_lowercase);
        Ok(axis)
    }

    pub fn class_series(&self, row: u32) -> Series {
        Series::Class(self.labelled.codes[row as usize])
    }

    /// The classes that have rows.
    pub fn class_legend(&self) -> Vec<LegendEntry> {
        let counts = self.labelled.class_counts(0..self.labelled.dataset.len() as u32);
        let unlabelled = self.labelled.dataset.len() - counts.iter().sum::<usize>();
        let entry = |(class, rows)| LegendEntry {
            series: Series::Class(class),
            name: self.labelled.class_name(class).into(),
            rows,
        };
        (0..)
            .zip(counts)
            .chain([(NONE, unlabelled)])
            .filter(|(_, rows)| *rows > 0)
            .map(entry)
            .collect()
    }

    /// `describe` gives each row's values, its series, and whether it is hollow.
    pub fn add_points(
        &self,
        chart: &mut Chart,
        rows: &[u32],
        describe: impl Fn(usize, u32) -> ((f64, f64), Series, bool),
    ) {
        let has_selected = rows.iter().any(|&row| self.is_selected(row));
        let point = |(place, &row): (usize, &u32)| {
            let ((values, series, is_hollow), is_selected) =
                (describe(place, row), self.is_selected(row));
            // Fading everything for one point would take its context away.
            let is_faded = has_selected
                && !is_selected
                && self.selected.as_ref().is_some_and(|selected| selected.rows.len() > 1);
            let shaken = |axis: &Axis, value: f64, seed: u32| {
                value + if axis.is_jittered { (2.0 * jitter(seed) - 1.0) * JITTER } else { 0.0 }
            };
            let at = chart.frame.area.hold(chart.frame.place(
                shaken(&chart.frame.x, values.0, row),
                shaken(&chart.frame.y, values.1, !row),
            ));
            Point {
                at,
                row,
                series,
                style: PointStyle { is_hollow, is_faded, is_selected, ..PointStyle::default() },
                values,
            }
        };
        chart.figure.points = rows.iter().enumerate().map(point).collect();
        chart.figure.points.order_by(|point| point.style.is_selected);
    }

    /// What a caption must say about the points: that they are a sample, or placed by imputation.
    pub fn point_notes(&self, chart: &Chart, shown: &Shown) -> String {
        let mut notes = String::new();
        if shown.rows.len() < shown.of {
            notes += &format!(
                " A sample of {} of {} is drawn.",
                thousands(shown.rows.len()),
                count(shown.of, self.noun())
            );
        }
        let missing = chart
            .figure
            .points
            .iter()
            .filter(|point| point.values.0.is_nan() || point.values.1.is_nan())
            .count();
        if missing > 0 {
            notes +=
                &format!(" {} with a value missing: drawn at the median.", count(missing, "point"));
        }
        if chart.frame.x.is_jittered || chart.frame.y.is_jittered {
            notes += " Whole numbers are shaken apart a little.";
        }
        notes
    }
}

/// With one numeric column there is no second axis, so rows are spread out by a fixed jitter.
pub fn spread_axis() -> Axis {
    Axis::new("Spread out at random", Unit::Plain, None, [0.0, 1.0]).padded().without_ticks()
}

pub fn jitter(row: u32) -> f64 {
    Random::new(u64::from(row).wrapping_mul(0x9e37_79b9_7f4a_7c15)).fraction()
}

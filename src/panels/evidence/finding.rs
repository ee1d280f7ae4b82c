//! The picture behind one of the audit's findings.

use crate::base::words::{count, decimal, list, percent, thousands};
use crate::base::{NONE, Order, Result, Unit};
use crate::evaluate::split::Part;
use crate::experiment::audit::{FINDING, Finding, Picture};
use crate::panels::Scene;
use crate::panels::scatter::jitter;
use crate::plot::bars::{self, Bar};
use crate::plot::heatmap::{self, Cell, Heading};
use crate::plot::{Axis, Chart, Figure, Ink, Series, Size, Target};
use crate::refuse;
use crate::table::{Column, Texts, Values};

const MOST_BITS: usize = 64;

pub async fn chosen(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let audit = scene.run.audit(false).await?;
    let chosen = audit.findings.iter().find(|own| own.check == scene.run.settings.get(&FINDING));
    match chosen.or(audit.findings.first()) {
        Some(finding) => draw(scene, finding, size).await,
        None => refuse!("The audit found nothing to show."),
    }
}

pub async fn draw(scene: &Scene<'_>, finding: &Finding, size: Size) -> Result<Figure> {
    let mut figure = match &finding.picture {
        Picture::Bars { caption, unit, bars } => numbers(bars, *unit, size).titled("", caption),
        Picture::Sides => sides(scene, size).await?,
        Picture::Column(name) => {
            let table = scene.run.table().await?;
            let column = table.column(name)?;
            match &*column.values {
                Values::Texts(texts) => categories(scene, column, texts, size).await?,
                Values::Bit(..) => bits(scene, column, size).await?,
                _ => against_label(scene, column, size).await?,
            }
        }
    };
    figure.title.clone_from(&finding.title);
    Ok(figure)
}

fn numbers(values: &[(String, f64)], unit: Unit, size: Size) -> Figure {
    let are_counts = values.iter().all(|(_, value)| value.fract() == 0.0)
        && values.iter().any(|(_, value)| *value > 1.0);
    let bar = |(name, value): &(String, f64)| {
        let spelt = if are_counts { unit.format(*value) } else { decimal(*value) };
        let ink = if name == "Baseline" { Ink::Muted } else { Ink::Accent };
        Bar {
            name: name.clone(),
            parts: vec![(value.max(-1.0), ink.into())],
            tip: format!("{name}\nvalue: {spelt}"),
            value: spelt,
            target: Target::Nothing,
        }
    };
    let bars: Vec<Bar> = values.iter().map(bar).collect();
    let summary =
        list(&Vec::from_iter(bars.iter().map(|bar| format!("{} {}", bar.name, bar.value)))) + ".";
    Figure { summary, ..bars::draw(size, &bars, &[]) }
}

fn bands(name: &str, names: &[String]) -> Axis {
    Axis::new(name, Unit::Plain, None, [-0.5, names.len() as f64 - 0.5]).naming(names)
}

fn in_band(band: u32, row: u32) -> f64 {
    f64::from(band) + (jitter(row) - 0.5) * 0.6
}

async fn against_label(scene: &Scene<'_>, column: &Column, size: Size) -> Result<Figure> {
    let (shown, target, labelled) =
        (scene.sample_seen().await?, scene.run.job().await?.target, &scene.labelled);
    let y = match &target {
        Some(target) => scene.axis(target, &shown.rows).await?,
        None => bands("Class", &labelled.classes),
    };
    let mut chart = Chart::new(size, scene.axis(column, &shown.rows).await?, y, &[]);
    chart.figure.names =
        scene.class_legend().into_iter().map(|entry| (entry.series, entry.name)).collect();
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        let height = target
            .as_ref()
            .map_or_else(|| in_band(labelled.codes[row as usize], row), |own| own.usable(row));
        ((column.usable(row), height), scene.class_series(row), false)
    });
    let summary = format!(
        "The label against {}, for {}.",
        column.name,
        count(shown.rows.len(), scene.noun())
    );
    let caption =
        format!("The label against {} alone.{}", column.name, scene.point_notes(&chart, &shown));
    Ok(chart.figure.described("", caption, summary))
}

/// The training and validation rows of each class.
async fn by_class(scene: &Scene<'_>) -> Result<Vec<Vec<u32>>> {
    let (split, mut rows) =
        (scene.run.split().await?, vec![Vec::new(); scene.labelled.classes.len()]);
    for &row in [Part::Training, Part::Validation].iter().flat_map(|&part| split.rows(part)) {
        rows.get_mut(scene.labelled.codes[row as usize] as usize)
            .into_iter()
            .for_each(|own| own.push(row));
    }
    Ok(rows)
}

async fn categories(
    scene: &Scene<'_>,
    column: &Column,
    texts: &Texts,
    size: Size,
) -> Result<Figure> {
    let counts: Vec<Vec<usize>> =
        by_class(scene).await?.into_iter().map(|rows| texts.counts(rows.into_iter())).collect();
    let total = |code: usize| counts.iter().map(|own| own[code]).sum::<usize>();
    let mut codes = Vec::from_iter((0..texts.dictionary.len()).filter(|&code| total(code) > 0));
    codes.order_by(|&code| std::cmp::Reverse(total(code)));
    let bar = |&code: &usize| {
        let (name, shares) = (
            texts.dictionary[code as u32].clone(),
            (0..).zip(&counts).filter(|(_, own)| own[code] > 0),
        );
        let lines = shares.clone().map(|(class, own)| {
            format!("\n{}: {}", scene.labelled.class_name(class), thousands(own[code]))
        });
        Bar {
            parts: shares
                .map(|(class, own)| (own[code] as f64, Series::Class(class).into()))
                .collect(),
            value: thousands(total(code)),
            target: Target::equal(&column.name, &name),
            tip: name.clone() + &String::from_iter(lines),
            name,
        }
    };
    let bars: Vec<Bar> = codes.iter().take(bars::capacity(size)).map(bar).collect();
    let caption = format!(
        "The commonest values of {}, by class. A bar of one colour gives its class away.",
        column.name
    );
    let legend = Vec::from_iter(
        scene.class_legend().into_iter().filter(|entry| entry.series != Series::Class(NONE)),
    );
    Ok(bars::draw(size, &bars, &legend).described("", caption.clone(), caption))
}

async fn bits(scene: &Scene<'_>, column: &Column, size: Size) -> Result<Figure> {
    let (table, rows) = (scene.run.table().await?, by_class(scene).await?);
    let field = Vec::from_iter(
        table.columns.iter().filter(|own| own.family == column.family).take(MOST_BITS),
    );
    let headings =
        Vec::from_iter((0..field.len()).map(|bit| Heading { name: bit.to_string(), series: None }));
    let figure = heatmap::draw(size, &scene.labelled.classes, &headings, 1.0, |class, bit| {
        let set = rows[class].iter().filter(|&&row| field[bit].usable(row) == 1.0).count();
        let value = crate::base::stats::ratio(set as f64, rows[class].len() as f64);
        Cell {
            value,
            target: Target::Nothing,
            tip: format!(
                "{}\n{}: {}",
                field[bit].name,
                scene.labelled.classes[class],
                percent(value)
            ),
        }
    });
    let caption = format!(
        "How often each bit of {} is set, in each class. Where the rows differ, the bits tell them apart.",
        column.family.as_deref().unwrap_or_default().trim_end_matches("_*")
    );
    Ok(figure.described("", caption.clone(), caption))
}

async fn sides(scene: &Scene<'_>, size: Size) -> Result<Figure> {
    let (shown, split, dataset) =
        (scene.sample_seen().await?, scene.run.split().await?, &scene.labelled.dataset);
    let times = Column::new(
        "time",
        Values::Times(dataset.origins.iter().map(|origin| origin.time_ns).collect()),
    );
    let x = Axis::new("Start", Unit::Clock, None, times.usable_in(&shown.rows)).padded();
    let mut chart = Chart::new(
        size,
        x,
        bands("Side", &["training".into(), "validation".into()]),
        &scene.class_legend(),
    );
    scene.add_points(&mut chart, &shown.rows, |_, row| {
        let is_validating = split.of_row[row as usize] == Some(Part::Validation);
        (
            (times.usable(row), in_band(is_validating.into(), row)),
            scene.class_series(row),
            is_validating,
        )
    });
    let caption =
        format!("When the rows of each side are from.{}", scene.point_notes(&chart, &shown));
    Ok(chart.figure.described("", caption, "The training and the validation rows, over time."))
}

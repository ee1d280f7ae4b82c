//! What the training rows and the scored rows have in common.

use rustc_hash::FxHashSet;

use super::{Case, Finding, Fix, Picture};
use crate::base::words::{percent, plural};
use crate::base::{NONE, Pace, Random, Result, Unit};
use crate::evaluate::split::{Method, Part, SPLIT};
use crate::experiment::labels::UNIQUE;
use crate::table::{Column, Role};

const ROWS_AT_ONCE: usize = 1 << 14;
const FEWEST_FRESH: usize = 20;
/// Shares of the scored rows.
const SOME: f64 = 0.05;
const MANY: f64 = 0.3;

pub async fn findings(case: &Case<'_>) -> Result<Vec<Finding>> {
    if case.run.live_part().await? == Part::Training {
        let text =
            "These scores are of the rows that the model learnt from, which it may know by heart.";
        let picture = Picture::bars(
            "All the rows train.",
            Unit::Plain,
            [("Training rows", case.fit.prepared.available as f64), ("Validation rows", 0.0)],
        );
        let fix = case.fix(
            "Hold rows out",
            [&SPLIT, &crate::evaluate::split::VALIDATION_SHARE].map(|own| (own, own.default)),
        );
        return Ok(vec![
            Finding::note("no_split", "Nothing is held out", text, picture)
                .warning_if(true)
                .fixed_by(fix),
        ]);
    }
    let all =
        [duplicates(case).await?, connections(case).await, hosts(case).await?, future(case).await?];
    Ok(all.into_iter().flatten().collect())
}

/// The scored rows, parted by whether a training row has the same key.
struct Shared {
    share: f64,
    on_shared: f64,
    /// NaN if there are too few.
    on_fresh: f64,
}

impl Shared {
    fn new(case: &Case, key: impl Fn(u32) -> Option<u64>) -> Self {
        let learnt: FxHashSet<u64> =
            case.fit.prepared.rows.iter().filter_map(|&row| key(row)).collect();
        let is_shared = |row| key(row).is_some_and(|key| learnt.contains(&key));
        let (shared, fresh) =
            (case.marked.only(is_shared), case.marked.only(|row| !is_shared(row)));
        Self {
            share: shared.answers.len() as f64 / case.marked.answers.len() as f64,
            on_shared: shared.score(),
            on_fresh: if fresh.answers.len() >= FEWEST_FRESH { fresh.score() } else { f64::NAN },
        }
    }

    /// "34% of the validation flows", what holds of them, and the score without them.
    fn sentence(&self, case: &Case, holds: &str) -> String {
        let rest = match self.on_fresh {
            fresh if fresh.is_nan() => String::new(),
            fresh => format!(" On the others, the model gets {}.", case.said(fresh)),
        };
        format!(
            "{} of the validation {} {holds}.{rest}",
            percent(self.share),
            plural(case.labelled.dataset.noun)
        )
    }

    fn picture(&self, case: &Case, shared: &str) -> Picture {
        let bars = [
            (format!("{shared} ({})", percent(self.share)), self.on_shared),
            (format!("The others ({})", percent(1.0 - self.share)), self.on_fresh),
            ("Baseline".into(), case.marked.baseline()),
        ];
        Picture::bars(
            format!(
                "The {} on validation rows, by whether they are like that.",
                case.marked.name()
            ),
            Unit::Plain,
            bars,
        )
    }
}

/// A hash of each row. If `is_scrambled`, each column is read at another row.
async fn hashes(columns: &[&Column], rows: usize, is_scrambled: bool) -> Vec<u64> {
    let (mut hashes, mut order, mut pace) =
        (vec![0u64; rows], Vec::from_iter(0..rows as u32), Pace::default());
    if is_scrambled {
        Random::new(0).shuffle(&mut order);
    }
    let mut identities = Vec::with_capacity(rows);
    for column in columns {
        order.rotate_left(usize::from(is_scrambled));
        identities.clear();
        for first in (0..rows).step_by(ROWS_AT_ONCE) {
            identities.extend(
                (first..rows.min(first + ROWS_AT_ONCE)).map(|row| column.values.identity(row)),
            );
            pace.spend(ROWS_AT_ONCE * 3).await;
        }
        for (hashes, order) in hashes.chunks_mut(ROWS_AT_ONCE).zip(order.chunks(ROWS_AT_ONCE)) {
            for (hash, &row) in hashes.iter_mut().zip(order) {
                let mixed = (*hash ^ identities[row as usize]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                *hash = (mixed ^ mixed >> 32)
                    .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                    .rotate_left(29)
                    .wrapping_add(1);
            }
            pace.spend(ROWS_AT_ONCE * 3).await;
        }
    }
    hashes
}

async fn duplicates(case: &Case<'_>) -> Result<Option<Finding>> {
    let dataset = &case.labelled.dataset;
    let is_content = |column: &&Column| [Role::Feature, Role::Text].contains(&column.role);
    let columns: Vec<&Column> = dataset.table.columns.iter().filter(is_content).collect();
    let twins = |hashes: &[u64]| {
        Shared::new(case, |row| {
            Some(hashes[row as usize] ^ u64::from(case.labelled.codes[row as usize]))
        })
    };
    let mut own = hashes(&columns, dataset.len(), false).await;
    let found = twins(&own);
    if found.share == 0.0 {
        return Ok(None);
    }
    let is_serious = if dataset.has_packets() {
        // Equal flows or packets are separate events, unless they are of the same instant too.
        own.iter_mut()
            .zip(dataset.origins.iter())
            .for_each(|(hash, origin)| *hash ^= origin.time_ns as u64);
        twins(&own).share >= MANY
    } else {
        // With few columns or few values, rows are alike by chance, and will be in deployment too.
        let is_prose = columns.iter().all(|column| column.role == Role::Text);
        let by_chance = if is_prose || found.share < SOME {
            0.0
        } else {
            twins(&hashes(&columns, dataset.len(), true).await).share
        };
        let excess = found.share - by_chance;
        excess >= MANY || excess >= SOME && case.score - found.on_fresh >= 0.02
    };
    let title = if is_serious {
        "Duplicates are on both sides of the split"
    } else {
        "Some rows are alike on both sides"
    };
    let text = found
        .sentence(case, "equal a training row in every feature, so remembering is enough for them");
    let finding = Finding::note("duplicates", title, text, found.picture(case, "Duplicates"));
    // Dropping a row or two would only draw another split.
    let is_worth_mending = is_serious || found.share * case.marked.answers.len() as f64 > 2.5;
    let fix = is_worth_mending.then(|| case.fix("Drop duplicates", [(&UNIQUE, 1)]));
    Ok(Some(finding.warning_if(is_serious && !case.is_toy).fixed_by(fix)))
}

async fn connections(case: &Case<'_>) -> Option<Finding> {
    let dataset = &case.labelled.dataset;
    let method: Method = case.run.settings.choice(&SPLIT);
    let is_windows = dataset.origins[0].group.is_none();
    let (found, title, holds, shared) =
        if is_windows && matches!(method, Method::Random | Method::Group) {
            let is_learnt = |row: u32| case.fit.prepared.rows.binary_search(&row).is_ok();
            let found = Shared::new(case, |row| {
                [row, row.wrapping_sub(1), row + 1].into_iter().any(is_learnt).then_some(0)
            });
            (
                found,
                "Neighbouring windows are on both sides",
                "lie right beside a training window, which is much like them",
                "Beside a training row",
            )
        } else {
            let found = Shared::new(case, |row| {
                dataset.origins[row as usize].group.filter(|_| dataset.has_connections)
            });
            (
                found,
                "Connections are on both sides of the split",
                "belong to a connection that the model also learnt from",
                "Of a known connection",
            )
        };
    if found.share < SOME {
        return None;
    }
    let fix = match method {
        Method::Auto => case.fix("Split strictly by connection", [(&SPLIT, "group")]),
        _ => case.fix("Keep them together", [(&SPLIT, SPLIT.default)]),
    };
    let least_fall = (2.0 * case.marked.noise(case.score)).max(0.03);
    let is_serious =
        method != Method::Auto && found.share >= 0.2 && case.fall(&fix).await >= least_fall;
    let finding = Finding::note(
        "connections",
        title,
        found.sentence(case, holds),
        found.picture(case, shared),
    );
    Some(finding.warning_if(is_serious).fixed_by(fix))
}

async fn hosts(case: &Case<'_>) -> Result<Option<Finding>> {
    let Some(hosts) = crate::experiment::hosts::of_rows(&case.labelled.dataset) else {
        return Ok(None);
    };
    let found = Shared::new(case, |row| {
        Some(hosts[row as usize]).filter(|&host| host != NONE).map(u64::from)
    });
    if found.share < SOME {
        return Ok(None);
    }
    let fix = case.fix("Split by host", [(&SPLIT, "host")]);
    let is_comparable = keeps_the_classes(case, &fix).await?;
    let advice = match is_comparable {
        false => " A split by host cannot mend that here, since some classes have too few hosts.",
        true if found.on_fresh >= found.on_shared => "",
        true => " Hosts that it has never met may be harder.",
    };
    let text = found.sentence(case, "are of a host that the model also learnt from") + advice;
    let picture = found.picture(case, "Of a known host");
    let finding = Finding::note("hosts", "Hosts are on both sides of the split", text, picture);
    Ok(Some(finding.fixed_by(is_comparable.then_some(fix))))
}

/// Whether another split still learns and scores the same classes, so that its score means the same.
async fn keeps_the_classes(case: &Case<'_>, fix: &Fix) -> Result<bool> {
    let split = case.after(fix).split().await?;
    let [learnt, asked] = [Part::Training, Part::Validation]
        .map(|part| case.labelled.class_counts(split.rows(part).iter().copied()));
    Ok(case.fit.job.target.is_some()
        || learnt.iter().zip(&asked).all(|(&learnt, &asked)| (learnt > 0) == (asked > 0)))
}

async fn future(case: &Case<'_>) -> Result<Option<Finding>> {
    let dataset = &case.labelled.dataset;
    let time = |row: u32| dataset.origins[row as usize].time_ns;
    let last_learnt = case.fit.prepared.rows.iter().map(|&row| time(row)).max().unwrap_or(i64::MIN);
    let share = case.marked.only(|row| time(row) < last_learnt).answers.len() as f64
        / case.marked.answers.len() as f64;
    if share < SOME {
        return Ok(None);
    }
    let fix = case.fix("Split by time", [(&SPLIT, "time")]);
    let is_comparable = keeps_the_classes(case, &fix).await?;
    let advice = match is_comparable {
        true => "In use, a model knows only the past.",
        false => {
            "A split by time cannot mend that here, since the classes were recorded at different times."
        }
    };
    let text = format!(
        "{} of the validation {} are older than some that the model learnt from. {advice}",
        percent(share),
        plural(dataset.noun)
    );
    let least_fall = (3.0 * case.marked.noise(case.score)).max(0.15);
    let is_serious =
        is_comparable && case.run.settings.is_set(&SPLIT) && case.fall(&fix).await >= least_fall;
    let title =
        if is_serious { "The model learns from the future" } else { "The split ignores time" };
    Ok(Some(
        Finding::note("future", title, text, Picture::Sides)
            .warning_if(is_serious)
            .fixed_by(is_comparable.then_some(fix)),
    ))
}

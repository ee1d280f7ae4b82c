//! A detector at work: how rare its target is there, and what its alerts then amount to.

use serde::Serialize;

use super::{Cut, Ranking};
use crate::base::Unit;
use crate::base::stats::ratio;
use crate::settings::{Range, Setting, Settings};

crate::choices! {
    Aim {
        None = "none", "Set by hand";
        Cost = "cost", "The least cost";
        Rate = "fpr", "A false-positive rate";
        Budget = "alerts", "A budget of alerts";
    }
}

const RATES: Range = Range::real(0.0, 1.0).log_slider(0.000_01, 1.0).of(Unit::Share);

pub const OPERATE: Setting = Setting::one_of::<Aim>("operate", "Operating point")
    .help("What the threshold is chosen for. It is chosen on the validation rows, never on the test rows.")
    .replaces("threshold");
pub const COST_RATIO: Setting = Setting::number(
    "cost_ratio",
    "False alerts that a miss is worth",
    Range::real(1e-6, 1e9).log_slider(0.1, 100_000.0),
)
.help("What one missed positive costs, counted in false alerts.")
.default("100");
pub const MAX_FPR: Setting = Setting::number("max_fpr", "Highest false-positive rate", RATES)
    .help("The threshold finds as much as it can while it flags no more than this share of the other rows.")
    .default("0.01");
pub const ALERTS: Setting =
    Setting::number("alerts", "Alerts a day", Range::real(0.0, 1e12).log_slider(1.0, 100_000.0))
        .help("How many alerts, true or false, someone can look into in a day.")
        .default("100");
pub const BASE_RATE: Setting = Setting::number("base_rate", "Base rate", RATES)
    .help("The share of rows that are positive where the model will be used. Attacks are far rarer there than in most data sets.")
    .default("0.001");
pub const PER_DAY: Setting =
    Setting::number("per_day", "Rows a day", Range::real(1.0, 1e15).log_slider(100.0, 1e9))
        .help("How many rows the model will judge in a day.")
        .default("100000");

pub const SETTINGS: &[&Setting] = &[&OPERATE, &COST_RATIO, &MAX_FPR, &ALERTS, &BASE_RATE, &PER_DAY];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Deployment {
    pub base_rate: f64,
    pub per_day: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Outlook {
    pub recall: f64,
    pub false_positive_rate: f64,
    pub precision: f64,
    pub true_alerts_per_day: f64,
    pub false_alerts_per_day: f64,
    pub misses_per_day: f64,
}

impl Aim {
    /// The number that says how much of it is wanted.
    pub fn amount(self) -> Option<&'static Setting> {
        [None, Some(&COST_RATIO), Some(&MAX_FPR), Some(&ALERTS)][self as usize]
    }
}

impl Deployment {
    pub fn new(settings: &Settings) -> Self {
        Self { base_rate: settings.number(&BASE_RATE), per_day: settings.number(&PER_DAY) }
    }

    pub fn outlook(self, recall: f64, false_positive_rate: f64) -> Outlook {
        let positives = self.per_day * self.base_rate;
        let (found, false_alerts) =
            (positives * recall, (self.per_day - positives) * false_positive_rate);
        Outlook {
            recall,
            false_positive_rate,
            precision: ratio(found, found + false_alerts),
            true_alerts_per_day: found,
            false_alerts_per_day: false_alerts,
            misses_per_day: positives - found,
        }
    }
}

/// The threshold that best meets the settings' aim, if they have one. Of equals, the highest.
pub fn operating_threshold(ranking: &Ranking, settings: &Settings) -> Option<f64> {
    let aim: Aim = settings.choice(&OPERATE);
    let amount = settings.number(aim.amount()?);
    let silent = ranking.at(ranking.cuts.first()?.threshold.next_up());
    let cost = |cut: &Cut| {
        // Without positive rows recall is unknown, and lower thresholds can only find more.
        let recall = Some(ranking.recall(cut)).filter(|recall| !recall.is_nan());
        let day = Deployment::new(settings)
            .outlook(recall.unwrap_or(1.0), ranking.false_positive_rate(cut));
        let used = match aim {
            Aim::Rate => day.false_positive_rate,
            Aim::Budget => day.true_alerts_per_day + day.false_alerts_per_day,
            _ => return day.misses_per_day * amount + day.false_alerts_per_day,
        };
        if used > amount { f64::INFINITY } else { recall.map_or(-cut.false_alarms, |own| -own) }
    };
    let cuts = [&silent].into_iter().chain(&ranking.cuts);
    cuts.min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|cut| cut.threshold)
}

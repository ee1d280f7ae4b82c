//! Settings that change what is on show, and no result.

use crate::base::Unit;
use crate::settings::{Choices, Kind, Panel, Range, Setting};

crate::choices! {
    /// The workbench's pages, in the order of the pipeline.
    Page {
        Data = "data", "Data";
        Features = "features", "Features";
        Explore = "explore", "Explore";
        Model = "model", "Model";
        Evaluate = "evaluate", "Evaluate";
        Audit = "audit", "Audit";
        Report = "report", "Report";
    }
}

crate::choices! {
    Amount {
        Bytes = "bytes", "Bytes";
        Packets = "packets", "Packets";
    }
}

crate::choices! {
    Importance {
        Impurity = "impurity", "Impurity";
        Permutation = "permutation", "Shuffling";
    }
}

crate::choices! {
    Pen {
        Select = "select", "Selects";
        Move = "move", "Moves a point";
        Erase = "erase", "Deletes a point";
        A = "a", "Adds a point of class a";
        B = "b", "Adds a point of class b";
        C = "c", "Adds a point of class c";
    }
}

pub const PAGE: Setting = Setting::one_of::<Page>("page", "Page")
    .help("The page of the workbench that is open.")
    .default("model");
pub const SHOW: Setting = Setting::new("show", "Show", Kind::SomeOf(Panel::CHOICES))
    .help("The panels on show. Unset, they are the usual ones for the page and the model.");
pub const AMOUNT: Setting = Setting::one_of::<Amount>("amount", "Traffic in")
    .help("What the plots of traffic over time, protocols and talkers add up.");
pub const COLUMNS: Setting = Setting::text("columns", "Columns on show").help(
    "The columns that the table shows, in this order and separated by commas. Unset, it shows all.",
);
pub const TREE_ROOT: Setting = Setting::number("tree_root", "Top node", Range::whole(0, u32::MAX))
    .help("The node from which a large tree is drawn. Clicking a folded branch sets it.")
    .default("0");
pub const SHARES: Setting = Setting::switch("shares", "Shares in the matrix")
    .help("Shows each cell of the confusion matrix as a share of its class, not as a count.");
pub const IMPORTANCE: Setting = Setting::one_of::<Importance>("importance", "Importance by").help(
    "By how much a feature's splits lower the impurity (trees only), or by how much the validation score falls when its values are shuffled.",
);
pub const PEN: Setting = Setting::one_of::<Pen>("pen", "A click on the picture")
    .help("On a toy sample, points can be added, moved and deleted by hand.");
pub const SERIES_STEP: Setting = Setting::number(
    "series_step",
    "Mean over",
    Range::real(1e-6, 1e9).or_unset("the usual gap").of(Unit::Seconds),
)
.help(
    "A series takes the mean of the rows in each stretch of this length. Gaps are joined by lines.",
);
pub const PERIOD: Setting = Setting::number(
    "period",
    "Period, in steps",
    Range::whole(2, 100_000).or_unset("from the data"),
)
.help("After how many steps the season repeats: 24 for a daily one in hourly means.");
pub const BAND: Setting = Setting::number("band", "Band, in deviations", Range::real(0.1, 100.0).slider(1.0, 5.0))
    .help("Points farther from trend and season than this many standard deviations of the residual are flagged.")
    .default("2");
/// The figures that a report can have, and the place of the part that each goes in.
pub const REPORT_PANELS: [(Panel, usize); 19] = [
    (Panel::Timeline, 1),
    (Panel::Splits, 3),
    (Panel::Intervals, 4),
    (Panel::Seeds, 4),
    (Panel::Folds, 4),
    (Panel::Roc, 4),
    (Panel::PrecisionRecall, 4),
    (Panel::Deployment, 4),
    (Panel::BaseRate, 4),
    (Panel::Paired, 4),
    (Panel::Ablation, 4),
    (Panel::Breakdown, 5),
    (Panel::Residuals, 5),
    (Panel::Importance, 5),
    (Panel::LearningCurve, 6),
    (Panel::Drift, 6),
    (Panel::Moved, 6),
    (Panel::Evasion, 6),
    (Panel::WhatIf, 6),
];

pub const FIGURES: Setting = Setting::new("figures", "Figures", Kind::SomeOf(Panel::CHOICES))
    .help("The figures of the report, besides the model's own. Each is drawn with the settings that it has in the workbench.")
    .default("splits,intervals,seeds,roc,deployment,residuals,importance");
pub const PSEUDONYMS: Setting = Setting::switch("pseudonyms", "Pseudonymise addresses and names")
    .help("In the report and the package, each address and host name becomes a made-up one. Other words in the names of files and classes stay.")
    .default("1");
pub const WITH_INPUTS: Setting = Setting::switch("with_inputs", "Put the captures in the package")
    .help("They go in whole, with all their real addresses, names and payloads.");

/// Links and saved files never decide what leaves the machine: each export starts from the defaults.
pub const CONSENTS: &[&Setting] = &[&PSEUDONYMS, &WITH_INPUTS];

pub const SETTINGS: &[&Setting] = &[
    &FIGURES,
    &PSEUDONYMS,
    &WITH_INPUTS,
    &PAGE,
    &SHOW,
    &AMOUNT,
    &COLUMNS,
    &TREE_ROOT,
    &SHARES,
    &IMPORTANCE,
    &PEN,
    &SERIES_STEP,
    &PERIOD,
    &BAND,
];

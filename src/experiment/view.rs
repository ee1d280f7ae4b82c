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
pub const EMBED: Setting =
    Setting::switch("embed", "Embed").help("Shows the panels without the workbench.");
pub const AMOUNT: Setting = Setting::one_of::<Amount>("amount", "Traffic in")
    .help("What the plots of traffic over time, protocols and talkers add up.");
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
pub const SETTINGS: &[&Setting] = &[
    &PAGE,
    &SHOW,
    &EMBED,
    &AMOUNT,
    &TREE_ROOT,
    &SHARES,
    &IMPORTANCE,
    &PEN,
    &SERIES_STEP,
    &PERIOD,
    &BAND,
];

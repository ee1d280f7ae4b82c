//! Settings that change what is on show, and no result.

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
pub const SETTINGS: &[&Setting] = &[&PAGE, &SHOW, &EMBED, &AMOUNT, &TREE_ROOT];

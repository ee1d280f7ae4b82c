//! The choices in reading a capture, and the notices that say which was made.

use crate::base::words::{count, thousands};
use crate::base::{Notice, date_and_time};
use crate::settings::Setting;

crate::choices! {
    Tunnels {
        Auto = "auto", "Automatic";
        Outer = "outer", "Outside";
        Inner = "inner", "Inside";
    }
}

crate::choices! {
    Duplicates {
        Drop = "drop", "Count once";
        Keep = "keep", "Count each";
    }
}

crate::choices! {
    StrayTimes {
        Keep = "keep", "Keep";
        Drop = "drop", "Leave out";
    }
}

pub const TUNNELS: Setting = Setting::one_of::<Tunnels>("tunnels", "Tunnels")
    .help("Whether a packet in VXLAN, Geneve, GRE, ERSPAN, GTP-U or IP in IP is read by the tunnel's addresses or by its own. Automatic looks inside if most of a file is tunnelled.")
    .folded();
pub const DUPLICATES: Setting = Setting::one_of::<Duplicates>("duplicates", "Packets recorded twice")
    .help("A bridge, a mirror port or -i any can record one packet several times. Real retransmissions always count.")
    .folded();
pub const STRAY_TIMES: Setting =
    Setting::one_of::<StrayTimes>("stray_times", "Packets with stray times")
        .help(
            "A few packets dated far from the rest, such as in 1970, stretch a capture over years.",
        )
        .folded();
pub const SETTINGS: &[&Setting] = &[&TUNNELS, &DUPLICATES, &STRAY_TIMES];

pub(super) fn tunnel_notice(tunnelled: usize, all: usize, looks_inside: bool) -> Notice {
    let share = format!("{} of {}", thousands(tunnelled), count(all, "packet"));
    match looks_inside {
        true => Notice::warning(format!(
            "{share} came through a tunnel, so the traffic inside it is read."
        ))
        .with_fix("Read the tunnel itself", &[(TUNNELS.key, "outer")]),
        false => Notice::note(format!(
            "{share} came through a tunnel, and are read by the tunnel's addresses."
        ))
        .with_fix("Look inside", &[(TUNNELS.key, "inner")]),
    }
}

pub(super) fn duplicate_notice(copies: usize, all: usize) -> Notice {
    let text = format!("{} recorded twice, and counted once.", count(copies, "packet"));
    let notice = if copies * 100 >= all { Notice::warning(text) } else { Notice::note(text) };
    notice.with_fix("Count each copy", &[(DUPLICATES.key, "keep")])
}

pub(super) fn stray_notice(strays: usize, stray_ns: i64, others_ns: i64) -> Notice {
    let [stray, others] = [stray_ns, others_ns].map(|time_ns| date_and_time(time_ns, "%F"));
    Notice::warning(format!(
        "{} dated {stray}, far from the others ({others}), which stretches windows and plots over the time between.",
        count(strays, "packet")
    ))
    .with_fix(if strays == 1 { "Leave it out" } else { "Leave them out" }, &[(STRAY_TIMES.key, "drop")])
}

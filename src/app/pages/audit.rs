//! The controls of the Audit page.

use leptos::prelude::*;
use pcaplab::capture::disguise;
use pcaplab::evaluate::deployment::{Aim, BASE_RATE, OPERATE, PER_DAY};
use pcaplab::evaluate::split::SPLIT;
use pcaplab::experiment::anomalies::CUTOFF;
use pcaplab::experiment::evidence::breakdown::BY;
use pcaplab::experiment::evidence::drift::{DRIFT_BY, FIRST_PERIOD, PERIODS};
use pcaplab::experiment::evidence::evasion::DISGUISE;
use pcaplab::experiment::evidence::seeds::{REPEATS, TYPED, VARY};
use pcaplab::experiment::evidence::what_if::{CARRY, CHANGED, FACTOR};
use pcaplab::experiment::job::TARGET;
use pcaplab::experiment::marking::SCORING;
use pcaplab::experiment::operating::{FPR, RECALL};
use pcaplab::experiment::scores::{POSITIVE, THRESHOLD};
use pcaplab::learn::{MODEL, Task};
use pcaplab::settings::Panel::*;

use super::evaluate::PinButton;
use crate::answers::fact;
use crate::controls::{Controls, wanted};
use crate::panels::views::shows;
use crate::state::State;

#[component]
pub fn AuditControls() -> impl IntoView {
    let (state, shows, task) = (State::get(), shows(), fact(|overview| overview.task));
    let settings = Signal::derive(move || {
        let (classifies, drifts) =
            (task.get() == Some(Task::Classification), shows(&[Drift, Moved]));
        let by_period = shows(&[Breakdown]) && state.settings.read().get(&BY) == "period";
        let (operates, aim) =
            (shows(&[Deployment, BaseRate]), state.settings.read().choice::<Aim>(&OPERATE));
        let mut settings = wanted([
            (&MODEL, true),
            (&TARGET, shows(&[WhatIf])),
            (&SPLIT, task.get().is_some_and(Task::is_supervised) && !shows(&[WhatIf]) && !operates),
            (&SCORING, classifies && !shows(&[Intervals, Breakdown]) && !operates),
            (&POSITIVE, classifies && (operates || shows(&[Intervals]))),
            (&OPERATE, operates),
            (aim.amount().unwrap_or(if classifies { &THRESHOLD } else { &CUTOFF }), operates),
            (&BASE_RATE, operates),
            (&PER_DAY, operates),
            (&RECALL, operates),
            (&FPR, operates),
            (&REPEATS, shows(&[Seeds, Paired])),
            (&VARY, shows(&[Seeds, Paired])),
            (&TYPED, shows(&[Seeds])),
            (&BY, shows(&[Breakdown])),
            (&DRIFT_BY, drifts),
            (&PERIODS, drifts || by_period),
            (&FIRST_PERIOD, drifts),
            (&DISGUISE, shows(&[Evasion])),
            (&CHANGED, shows(&[WhatIf])),
            (&FACTOR, shows(&[WhatIf])),
            (&CARRY, shows(&[WhatIf])),
        ]);
        settings.extend(disguise::SETTINGS.iter().filter(|_| shows(&[Evasion])));
        settings
    });
    view! {
        <Controls settings />
        <Show when=move || shows(&[Seeds, Paired])><PinButton /></Show>
    }
}

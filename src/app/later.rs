//! Builds a part of the page in a task of its own, so that no one task is long.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use crate::state::State;

#[component]
pub fn Later(children: ChildrenFn) -> impl IntoView {
    let (connection, is_due) = (State::get().connection, RwSignal::new(false));
    connection.hold();
    Timeout::new(0, move || {
        is_due.try_set(true);
        connection.release();
    })
    .forget();
    move || is_due.get().then(|| children())
}

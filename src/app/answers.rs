//! The worker's answers, as signals.

use std::sync::Arc;

use leptos::prelude::*;
use pcaplab::base::Result;
use pcaplab::experiment::Experiment;
use pcaplab::experiment::view::{PAGE, Page};
use pcaplab::experiment::widget::{EMBED, LESSON};
use pcaplab::panels::overview::Overview;
use pcaplab::panels::scores::Scorecard;
use pcaplab::panels::{Answer, Query, Question};

use crate::state::State;

/// `None` until the first answer. After that the last answer stays until the next is ready.
pub type Latest<T> = ReadSignal<Option<Result<Arc<T>>>>;

/// Asks `query` whenever it, the experiment or the selection changes.
pub fn ask<T: TryFrom<Answer> + Send + Sync + 'static>(
    state: State,
    query: impl Fn() -> Option<Query> + Send + Sync + 'static,
) -> Latest<T> {
    let (latest, set_latest) = signal(None);
    let slot = state.connection.open(move |answer: Result<Answer>, _| {
        set_latest.set(answer.map(|answer| T::try_from(answer).ok().map(Arc::new)).transpose());
    });
    let question = Memo::new(move |_| {
        let query = query().filter(|query| !query.needs_data() || state.has_data())?;
        let selection = query.follows_selection().then(|| state.selection.get()).flatten();
        let experiment = if query.follows_settings() {
            state.experiment()
        } else {
            Experiment { files: state.files.get(), ..Experiment::default() }
        };
        Some(Question { experiment, selection, query })
    });
    Effect::new(move || match question.get() {
        Some(_) if state.is_paused.get() => state.connection.withdraw(slot),
        Some(question) => state.connection.ask(slot, question),
        None => {
            state.connection.withdraw(slot);
            set_latest.set(None);
        }
    });
    latest
}

/// The answer, if there is one.
pub fn content<T: Send + Sync + 'static>(latest: Latest<T>) -> Option<Arc<T>> {
    latest.get()?.ok()
}

/// Why there is no answer.
pub fn problem<T: Send + Sync + 'static>(latest: Latest<T>) -> Option<String> {
    latest.get()?.err().map(|problem| problem.0)
}

/// The answers that several components read.
#[derive(Clone, Copy)]
pub struct Shared {
    pub overview: Latest<Overview>,
    pub scorecard: Latest<Scorecard>,
    /// How many components are showing scores. Without any, no model is fitted for them.
    pub score_readers: RwSignal<u32>,
}

impl Shared {
    pub fn new(state: State) -> Self {
        let score_readers = RwSignal::new(0);
        let is_on_model_page = move || {
            state.settings.with(|s| {
                s.choice::<Page>(&PAGE) == Page::Model && !s.is_on(&EMBED) && !s.is_set(&LESSON)
            })
        };
        let wants_scores = Memo::new(move |_| score_readers.get() > 0 || is_on_model_page());
        let overview = ask(state, || Some(Query::Overview));
        Self {
            overview,
            scorecard: ask(state, move || wants_scores.get().then_some(Query::Scores)),
            score_readers,
        }
    }
}

/// One fact from the overview; its default while there is none.
pub fn fact<T: Default + PartialEq + Send + Sync + 'static>(
    pick: impl Fn(&Overview) -> T + Send + Sync + 'static,
) -> Memo<T> {
    let overview = expect_context::<Shared>().overview;
    Memo::new(move |_| content(overview).map(|overview| pick(&overview)).unwrap_or_default())
}

pub fn scorecard() -> Latest<Scorecard> {
    let Shared { scorecard, score_readers, .. } = expect_context();
    score_readers.update(|readers| *readers += 1);
    on_cleanup(move || score_readers.update(|readers| *readers -= 1));
    scorecard
}

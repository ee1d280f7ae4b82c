//! Takes files in. The page keeps their handles, so that a new worker can read them again.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::FileId;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::panels::messages::{Reply, Request};
use pcaplab::settings::Settings;
use pcaplab::source::samples::Sample;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DragEvent, FileList};

use crate::state::State;

#[wasm_bindgen]
extern "C" {
    /// From `boot.js`: one of the site's own files.
    #[wasm_bindgen(js_namespace = pcaplab, js_name = fetchFile)]
    fn fetch_file(path: &str) -> js_sys::Promise;
}

/// After this many deaths in a row, starting another worker would only repeat it.
const MOST_RESTARTS: u32 = 3;

#[derive(Clone)]
pub struct Entry {
    id: FileId,
    pub name: String,
    /// Set for a sample's files only.
    class: Option<&'static str>,
    /// A sample's file has none until it is fetched.
    blob: Option<Blob>,
    /// Tells the same file dropped twice from another of its name.
    modified: f64,
    bytes_read: f64,
    is_read: bool,
}

#[derive(Clone, Copy)]
pub struct Library {
    entries: RwSignal<Vec<Entry>, LocalStorage>,
    next_id: StoredValue<FileId>,
    /// The last settings that the worker survived, and how often it has died since.
    last_good: StoredValue<(Settings, u32)>,
}

impl Library {
    pub fn new() -> Self {
        Self {
            entries: RwSignal::new_local(Vec::new()),
            next_id: StoredValue::new(0),
            last_good: StoredValue::default(),
        }
    }

    pub fn is_loading(self) -> bool {
        self.entries.read().iter().any(|entry| !entry.is_read)
    }

    /// The file being read, and the share of its batch that is done.
    pub fn progress(self, loaded: &[FileId]) -> Option<(String, f64)> {
        let entries = self.entries.read();
        let batch = || entries.iter().filter(|entry| !loaded.contains(&entry.id));
        let size = |entry: &Entry| entry.blob.as_ref().map_or(0.0, Blob::size);
        let done: f64 =
            batch().map(|entry| if entry.is_read { size(entry) } else { entry.bytes_read }).sum();
        Some((
            entries.iter().find(|entry| !entry.is_read)?.name.clone(),
            done / batch().map(size).sum::<f64>().max(1.0),
        ))
    }

    fn add(self, name: String, class: Option<&'static str>, modified: f64) -> FileId {
        self.next_id.update_value(|id| *id += 1);
        let id = self.next_id.get_value();
        self.entries.write().push(Entry {
            id,
            name,
            class,
            blob: None,
            modified,
            bytes_read: 0.0,
            is_read: false,
        });
        id
    }

    fn change(self, id: FileId, change: impl FnOnce(&mut Entry)) {
        self.entries.write().iter_mut().find(|entry| entry.id == id).map(change);
    }
}

/// Starts the worker, and loads whichever sample the settings name.
pub fn watch(state: State) {
    start_worker(state);
    let sample = state.value(&SAMPLE);
    Effect::new(move || {
        let wanted = Sample::find(&sample.get());
        untrack(|| {
            remove_where(state, |entry| wanted.is_some() || entry.class.is_some());
            wanted.inspect(|sample| fetch(state, sample));
        });
    });
    state.connection.expect_questions();
    Effect::new(move || {
        if !state.is_busy() && state.has_data() {
            state.library.last_good.set_value((state.settings.get_untracked(), 0));
        }
    });
}

fn start_worker(state: State) {
    let on_file = move |reply| match reply {
        Reply::Progress { id, bytes } => {
            state.library.change(id, |entry| entry.bytes_read = bytes as f64)
        }
        Reply::Loaded { id, outcome: Ok(()) } => {
            state.library.change(id, |entry| entry.is_read = true);
            publish(state);
        }
        Reply::Loaded { id, outcome: Err(problem) } => {
            state.say(Notice::warning(problem.0));
            remove(state, id);
        }
        Reply::Answered { .. } => {}
    };
    // The dead worker's listeners must not be dropped while one of them runs.
    state.connection.start(on_file, move || request_animation_frame(move || recover(state)));
}

/// Replays the last experiment that worked in a new worker.
fn recover(state: State) {
    let (library, (settings, deaths)) = (state.library, state.library.last_good.get_value());
    if deaths == MOST_RESTARTS {
        state.connection.stop();
        remove_where(state, |_| true);
        return state.say(Notice::warning(
            "The engine cannot run here. Reload the page, or open it in a tab of its own.",
        ));
    }
    library.last_good.set_value((settings.clone(), deaths + 1));
    let culprit = library
        .entries
        .read_untracked()
        .iter()
        .find(|entry| !entry.is_read && entry.blob.is_some())
        .cloned();
    let what = match &culprit {
        Some(entry) => format!("{} is too much for it, and was left out", entry.name),
        None => "It is back at the last settings that worked".into(),
    };
    state.say(Notice::warning(format!(
        "The engine stopped, most likely for lack of memory, and was restarted. {what}."
    )));
    start_worker(state);
    library.entries.update(|entries| {
        entries.retain(|entry| culprit.as_ref().is_none_or(|culprit| culprit.id != entry.id));
        entries.iter_mut().for_each(|entry| entry.is_read = false);
    });
    if culprit.is_none() {
        state.settings.update(|current| *current = settings.with(&SAMPLE, current.get(&SAMPLE)));
    }
    state.files.set(Vec::new());
    library.entries.get_untracked().iter().for_each(|entry| load(state, entry));
}

fn load(state: State, entry: &Entry) {
    if let Some(blob) = &entry.blob {
        state.connection.send(
            &Request::Load {
                id: entry.id,
                name: entry.name.clone(),
                class: entry.class.map(String::from),
            },
            Some(blob),
        );
    }
}

fn supply(state: State, id: FileId, blob: Blob) {
    state.library.change(id, |entry| {
        entry.blob = Some(blob);
        load(state, entry);
    });
}

fn fetch(state: State, sample: &'static Sample) {
    for file in sample.files() {
        let id = state.library.add(file.name, Some(file.class), 0.0);
        let fetched =
            wasm_bindgen_futures::JsFuture::from(fetch_file(&format!("samples/{}", file.path)));
        leptos::task::spawn_local(async move {
            match fetched.await {
                Ok(blob) => supply(state, id, blob.unchecked_into()),
                Err(_) => {
                    state.say(Notice::warning("The sample could not be downloaded. Check the connection, and choose it again."));
                    cancel(state);
                }
            }
        });
    }
}

pub fn add_files(state: State, list: Option<FileList>) {
    let files = list
        .into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)));
    for file in files {
        let entries = state.library.entries.get_untracked();
        let is_same = |entry: &Entry| {
            entry.name == file.name()
                && entry.modified == file.last_modified()
                && entry.blob.as_ref().is_some_and(|blob| blob.size() == file.size())
        };
        if entries.iter().any(is_same) {
            state.say(Notice::note(format!("{} is already here.", file.name())));
            continue;
        }
        let mut names = (1..)
            .map(|copy| if copy == 1 { file.name() } else { format!("({copy}) {}", file.name()) });
        let name =
            names.find(|name| entries.iter().all(|entry| entry.name != *name)).unwrap_or_default();
        supply(state, state.library.add(name, None, file.last_modified()), file.into());
    }
}

/// Makes a batch part of the experiment once all of it has been read. A user's files take the
/// place of a sample.
fn publish(state: State) {
    let entries = state.library.entries.get_untracked();
    if entries.iter().any(|entry| !entry.is_read) {
        return;
    }
    let has_own = entries.iter().any(|entry| entry.class.is_none());
    let ids: Vec<FileId> = entries
        .iter()
        .filter(|entry| !has_own || entry.class.is_none())
        .map(|entry| entry.id)
        .collect();
    state.connection.expect_questions();
    if ids != *state.files.read_untracked() {
        if has_own {
            state.set(SAMPLE.key, "");
        }
        state.selection.set(None);
        state.settings.update(|settings| settings.reset(&pcaplab::experiment::view::TREE_ROOT));
        state.files.set(ids);
    }
}

fn remove_where(state: State, is_removed: impl Fn(&Entry) -> bool) {
    let (removed, kept): (Vec<_>, Vec<_>) =
        state.library.entries.get_untracked().into_iter().partition(is_removed);
    if removed.is_empty() {
        return;
    }
    state.library.entries.set(kept);
    if removed.iter().any(|entry| state.files.read_untracked().contains(&entry.id)) {
        state.selection.set(None);
        state.files.write().retain(|id| removed.iter().all(|entry| entry.id != *id));
    }
    removed.iter().for_each(|entry| state.connection.send(&Request::Forget(entry.id), None));
    publish(state);
}

pub fn remove(state: State, id: FileId) {
    remove_where(state, |entry| entry.id == id);
}

/// Gives up the batch that is being read. What was there before it stays.
pub fn cancel(state: State) {
    let loaded = state.files.get_untracked();
    remove_where(state, |entry| !loaded.contains(&entry.id));
    if loaded.is_empty() {
        state.set(SAMPLE.key, "");
    }
}

pub fn start_over(state: State) {
    remove_where(state, |_| true);
    state.messages.set(Vec::new());
    state.settings.set(Settings::default());
}

#[component]
pub fn FilePicker(label: &'static str, #[prop(optional)] is_primary: bool) -> impl IntoView {
    let state = State::get();
    let pick = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        add_files(state, input.files());
        // So that picking the same file again counts as a change.
        input.set_value("");
    };
    view! {
        <label class="button" class:primary=is_primary>
            {label}
            <input class="unseen" type="file" multiple on:change=pick />
        </label>
    }
}

/// Makes the whole page a place to drop files.
#[component]
pub fn DropVeil() -> impl IntoView {
    let state = State::get();
    let (is_over, set_is_over) = signal(false);
    for name in ["dragover", "dragleave", "drop"] {
        let handle = move |event: &web_sys::Event| {
            let event: &DragEvent = event.unchecked_ref();
            let Some(transfer) = event
                .data_transfer()
                .filter(|transfer| transfer.types().includes(&"Files".into(), 0))
            else {
                return;
            };
            event.prevent_default();
            set_is_over
                .set(name == "dragover" || name == "dragleave" && event.related_target().is_some());
            if name == "drop" {
                add_files(state, transfer.files());
            }
        };
        EventListener::new_with_options(
            &window(),
            name,
            EventListenerOptions::enable_prevent_default(),
            handle,
        )
        .forget();
    }
    view! { <div class="veil" hidden=move || !is_over.get()><p>"Drop to add. Files stay on this computer."</p></div> }
}

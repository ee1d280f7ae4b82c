//! Takes files in. The page keeps their handles, so that a new worker can read them again.

mod dropping;
mod refused;

use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::FileId;
use pcaplab::experiment::catalog::SAMPLE;
use pcaplab::experiment::widget::FILE;
use pcaplab::panels::messages::{Reply, Request};
use pcaplab::settings::Settings;
use pcaplab::source::samples::Sample;
use web_sys::{Blob, FileList};

use crate::boot;
use crate::state::State;
pub use dropping::{DropVeil, FilePicker, takes_drops};
use refused::Refused;
pub use refused::RefusedFiles;

/// After this many deaths in a row, starting another worker would only repeat it.
const MOST_RESTARTS: u32 = 3;

#[derive(Clone)]
pub struct Entry {
    id: FileId,
    pub name: String,
    /// Where on the site it is fetched from. A dropped file has no path.
    path: Option<String>,
    /// In place of its name, for a sample's file.
    class: Option<&'static str>,
    /// A file of the site has none until it is fetched.
    blob: Option<Blob>,
    /// Tells the same file dropped twice from another of its name.
    modified: f64,
    bytes_read: f64,
    is_read: bool,
}

#[derive(Clone, Copy)]
pub struct Library {
    entries: RwSignal<Vec<Entry>, LocalStorage>,
    refused: RwSignal<Vec<Refused>, LocalStorage>,
    next_id: StoredValue<FileId>,
    /// The last settings that the worker survived, and how often it has died since.
    last_good: StoredValue<(Settings, u32)>,
}

impl Library {
    pub fn new() -> Self {
        Self {
            entries: RwSignal::new_local(Vec::new()),
            refused: RwSignal::new_local(Vec::new()),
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

    pub fn has_dropped(self) -> bool {
        self.entries.read().iter().any(|entry| entry.path.is_none())
    }

    /// Each file's bytes, with its path on the site or one made up for it.
    pub fn blobs(self) -> Vec<(String, Blob)> {
        let path = |entry: &Entry| {
            entry
                .path
                .clone()
                .unwrap_or(format!("data/{}", js_sys::encode_uri_component(&entry.name)))
        };
        self.entries
            .read()
            .iter()
            .filter_map(|entry| Some((path(entry), entry.blob.clone()?)))
            .collect()
    }

    fn add(
        self,
        name: String,
        path: Option<String>,
        class: Option<&'static str>,
        modified: f64,
    ) -> FileId {
        self.next_id.update_value(|id| *id += 1);
        let id = self.next_id.get_value();
        self.entries.write().push(Entry {
            id,
            name,
            path,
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

/// The site's files that the settings name: each with its name, its path and its class.
fn wanted(settings: &Settings) -> Vec<(String, String, Option<&'static str>)> {
    if let Some(sample) = Sample::find(settings.get(&SAMPLE)) {
        return sample
            .files()
            .map(|file| (file.name, format!("samples/{}", file.path), file.class))
            .collect();
    }
    let named = |(_, path): (usize, &str)| {
        let name = path.rsplit('/').next().unwrap_or(path);
        (js_sys::decode_uri_component(name).map_or(name.into(), String::from), path.into(), None)
    };
    settings.indexed(&FILE).into_iter().map(named).collect()
}

/// Starts the worker, and loads whichever of the site's files the settings name.
pub fn watch(state: State) {
    start_worker(state);
    refused::watch(state);
    let wanted = Memo::new(move |_| wanted(&state.settings.read()));
    Effect::new(move || {
        let wanted = wanted.get();
        untrack(|| {
            remove_where(state, |entry| !wanted.is_empty() || entry.path.is_some());
            wanted.into_iter().for_each(|(name, path, class)| fetch(state, name, path, class));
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
        Reply::Loaded(id) => {
            state.library.change(id, |entry| entry.is_read = true);
            publish(state);
        }
        Reply::Refused { id, problem, is_text } => {
            let is_rescuable = |entry: &Entry| {
                entry.id == id && entry.path.is_none() && is_text && !state.is_embedded()
            };
            match state.library.entries.get_untracked().into_iter().find(is_rescuable) {
                Some(entry) => state.library.refused.update(|refused| {
                    refused.retain(|own| own.entry.name != entry.name);
                    refused.push(Refused { entry, why: problem.0 });
                }),
                None => state.say(Notice::warning(problem.0)),
            }
            remove(state, &[id]);
        }
        Reply::Opened { id, opened, inputs } => {
            // They come first, so that the package's leaving does not end the batch.
            for (name, bytes) in inputs {
                supply(
                    state,
                    state.library.add(name, None, None, 0.0),
                    gloo::file::Blob::new(&bytes[..]).into(),
                );
            }
            state.opening.set(Some(*opened));
            remove(state, &[id]);
        }
        Reply::Ready | Reply::Answered { .. } => {}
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
                settings: state.settings.get_untracked(),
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

fn fetch(state: State, name: String, path: String, class: Option<&'static str>) {
    let id = state.library.add(name, Some(path.clone()), class, 0.0);
    leptos::task::spawn_local(async move {
        let fetched = boot::blob(boot::fetch_file(&path)).await;
        match fetched {
            _ if state.library.entries.read_untracked().iter().all(|entry| entry.id != id) => {}
            Ok(blob) => supply(state, id, blob),
            Err(why) => {
                state.say(Notice::warning(match path.starts_with("samples/") {
                    true => "The sample could not be downloaded. Check the connection, and choose it again.".into(),
                    false => format!("{path} could not be loaded: {why}."),
                }));
                cancel(state);
            }
        }
    });
}

pub fn add_files(state: State, list: Option<FileList>) {
    let files = list
        .into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)));
    for file in files {
        if file.name().to_lowercase().ends_with(".md") && !state.is_embedded() {
            crate::lessons::open_dropped(state, file.into());
            continue;
        }
        state.library.refused.write().retain(|own| own.entry.name != file.name());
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
        let name = names
            .find(|name| entries.iter().all(|entry| entry.name != *name || entry.path.is_some()))
            .unwrap_or_default();
        supply(state, state.library.add(name, None, None, file.last_modified()), file.into());
    }
}

/// Makes a batch part of the experiment once all of it has been read. A user's files take the
/// place of the site's.
fn publish(state: State) {
    let entries = state.library.entries.get_untracked();
    if entries.iter().any(|entry| !entry.is_read) {
        return;
    }
    let has_own = entries.iter().any(|entry| entry.path.is_none());
    let ids: Vec<FileId> = entries
        .iter()
        .filter(|entry| !has_own || entry.path.is_none())
        .map(|entry| entry.id)
        .collect();
    state.connection.expect_questions();
    if ids != *state.files.read_untracked() {
        if has_own {
            forget_site_files(state);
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

pub fn remove(state: State, ids: &[FileId]) {
    remove_where(state, |entry| ids.contains(&entry.id));
}

/// Gives up the batch that is being read. What was there before it stays.
pub fn cancel(state: State) {
    let loaded = state.files.get_untracked();
    remove_where(state, |entry| !loaded.contains(&entry.id));
    if loaded.is_empty() {
        forget_site_files(state);
    }
}

fn forget_site_files(state: State) {
    state.edit(SAMPLE.key, |settings| {
        [&SAMPLE, &FILE].into_iter().for_each(|own| settings.reset(own))
    });
}

pub fn forget_dropped(state: State) {
    remove_where(state, |entry| entry.path.is_none());
}

/// Keeps just these files, under these names.
pub fn keep_only(state: State, files: &[(FileId, String)]) {
    let entries = state.library.entries.get_untracked();
    let name_of = |entry: &Entry| files.iter().find(|file| file.0 == entry.id).map(|file| &file.1);
    for entry in &entries {
        if let Some((name, blob)) =
            name_of(entry).filter(|name| **name != entry.name).zip(entry.blob.clone())
        {
            supply(state, state.library.add(name.clone(), None, None, entry.modified), blob);
        }
    }
    remove_where(state, |entry| {
        entries.iter().any(|old| old.id == entry.id) && name_of(entry) != Some(&entry.name)
    });
}

pub fn start_over(state: State) {
    if !state.prose.may_be_replaced() {
        return;
    }
    state.prose.replace(Default::default());
    state.looks.set(0);
    remove_where(state, |_| true);
    state.messages.set(Vec::new());
    state.library.refused.set(Vec::new());
    state.settings.set(Settings::default());
}

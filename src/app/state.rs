//! Everything that the page remembers.

use gloo::events::EventListener;
use leptos::prelude::*;
use pcaplab::base::Notice;
use pcaplab::experiment::catalog::{self, Stage};
use pcaplab::experiment::data::toy;
use pcaplab::experiment::scores::TEST;
use pcaplab::experiment::view::{PAGE, SHOW, TREE_ROOT};
use pcaplab::experiment::{Experiment, FileId};
use pcaplab::learn::MODEL;
use pcaplab::panels::selection::Selection;
use pcaplab::plot::{Target, Theme};
use pcaplab::settings::{Setting, Settings};

use crate::connection::Connection;
use crate::files::Library;

#[derive(Clone, Copy)]
pub struct State {
    pub settings: RwSignal<Settings>,
    /// The files that have been read.
    pub files: RwSignal<Vec<FileId>>,
    pub selection: RwSignal<Option<Selection>>,
    /// What the pointer is on, so that other figures can light it up too.
    pub hovered: RwSignal<Option<Target>>,
    /// Shown until they are dismissed.
    pub messages: RwSignal<Vec<Notice>>,
    pub theme: Signal<Theme>,
    pub connection: Connection,
    pub library: Library,
}

impl State {
    pub fn new() -> Self {
        Self {
            settings: RwSignal::default(),
            files: RwSignal::default(),
            selection: RwSignal::default(),
            hovered: RwSignal::default(),
            messages: RwSignal::default(),
            theme: system_theme(),
            connection: Connection::new(),
            library: Library::new(),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn experiment(self) -> Experiment {
        Experiment { files: self.files.get(), settings: self.settings.get() }
    }

    /// Whether there are files, or a toy that needs none.
    pub fn has_data(self) -> bool {
        !self.files.read().is_empty() || toy(&self.settings.read()).is_some()
    }

    pub fn is_busy(self) -> bool {
        self.connection.is_busy() || self.library.is_loading()
    }

    /// The value of one setting.
    pub fn value(self, setting: &'static Setting) -> Memo<String> {
        Memo::new(move |_| self.settings.read().get(setting).to_string())
    }

    /// Sets a key through the check that links go through, and says so if it complains.
    pub fn set(self, key: &str, value: &str) {
        self.edit(key, |settings| {
            catalog::set(settings, key, value)
                .unwrap_or_else(|complaint| self.say(Notice::warning(complaint)))
        });
    }

    /// Sets one part of the entry called `entry`, in a list whose entries are known by `name`.
    pub fn set_entry(self, name: &Setting, entry: &str, part: &Setting, value: &str) {
        self.edit(&name.key_at(0), |settings| {
            settings
                .set_entry(name, entry, part, value)
                .unwrap_or_else(|complaint| self.say(Notice::warning(complaint)))
        });
    }

    /// Changes the settings around `key`, and clears those that the change outdates.
    pub fn edit(self, key: &str, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings.get_untracked();
        change(&mut settings);
        if settings == *self.settings.read_untracked() {
            // Controls still need to fall back from a value that was refused.
            return self.settings.notify();
        }
        if key == MODEL.key || key == PAGE.key {
            settings.reset(&SHOW);
        }
        catalog::clear_outdated(&mut settings, key);
        if key != TREE_ROOT.key {
            settings.reset(&TREE_ROOT);
        }
        // A test score that followed the sliders would be one more validation score.
        if catalog::stage_of(key) < Stage::View || ["x", "y"].contains(&key) {
            settings.reset(&TEST);
        }
        if catalog::stage_of(key) <= Stage::Labels {
            self.selection.set(None);
        }
        self.settings.set(settings);
    }

    /// Does what a click on `target` means. Clicking what is selected lets go of it.
    pub fn activate(self, target: Target) {
        match target {
            Target::Nothing => {}
            Target::Set(changes) => changes.iter().for_each(|(key, value)| self.set(key, value)),
            target => {
                let clicked = Some(Selection { experiment: untrack(|| self.experiment()), target });
                self.selection.update(|selection| {
                    *selection = clicked.filter(|clicked| Some(clicked) != selection.as_ref())
                });
            }
        }
    }

    pub fn is_selected(self, target: &Target) -> bool {
        self.selection.read().as_ref().is_some_and(|selection| selection.target == *target)
    }

    pub fn say(self, notice: Notice) {
        self.messages.update(|messages| {
            messages.retain(|earlier| *earlier != notice);
            messages.push(notice);
        });
    }
}

fn system_theme() -> Signal<Theme> {
    let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") else {
        return Signal::stored(Theme::Light);
    };
    let is_dark = RwSignal::new(query.matches());
    EventListener::new(&query.clone(), "change", move |_| is_dark.set(query.matches())).forget();
    Signal::derive(move || if is_dark.get() { Theme::Dark } else { Theme::Light })
}

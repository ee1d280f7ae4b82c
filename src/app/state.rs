//! Everything that the page remembers.

use gloo::events::EventListener;
use leptos::prelude::*;
use pcaplab::base::{Fix, Notice};
use pcaplab::experiment::audit::LOOKS;
use pcaplab::experiment::catalog::{self, Stage};
use pcaplab::experiment::data::toy;
use pcaplab::experiment::scores::TEST;
use pcaplab::experiment::view::{PAGE, Page, SHOW, TREE_ROOT};
use pcaplab::experiment::widget::{CONTROLS, EMBED, LESSON, Look, THEME};
use pcaplab::experiment::{Experiment, FileId};
use pcaplab::handover::archive::Opened;
use pcaplab::learn::MODEL;
use pcaplab::panels::selection::Selection;
use pcaplab::plot::{Target, Theme};
use pcaplab::settings::{Setting, Settings};

use crate::connection::Connection;
use crate::files::Library;
use crate::prose::Draft;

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
    /// The settings that have a control on screen.
    pub controls: RwSignal<Vec<&'static Setting>>,
    /// How often the test score has been asked for in this tab.
    pub looks: RwSignal<usize>,
    pub prose: Draft,
    /// A saved experiment that is waiting for its inputs.
    pub opening: RwSignal<Option<Opened>>,
    /// Its Markdown.
    pub dropped_lesson: RwSignal<Option<String>>,
    /// While the page is out of sight, it asks nothing.
    pub is_paused: RwSignal<bool>,
    pub connection: Connection,
    pub library: Library,
    /// Keeps the ids of an inset's controls apart from the page's.
    name: &'static str,
    is_system_dark: Signal<bool>,
}

impl State {
    pub fn new() -> Self {
        let (settings, is_system_dark) =
            (RwSignal::default(), media_query("(prefers-color-scheme: dark)"));
        Self {
            settings,
            files: RwSignal::default(),
            selection: RwSignal::default(),
            hovered: RwSignal::default(),
            messages: RwSignal::default(),
            theme: theme(settings, is_system_dark),
            controls: RwSignal::default(),
            looks: RwSignal::default(),
            prose: Draft::default(),
            opening: RwSignal::default(),
            dropped_lesson: RwSignal::default(),
            is_paused: RwSignal::default(),
            connection: Connection::new(),
            library: Library::new(),
            name: "",
            is_system_dark,
        }
    }

    /// Another experiment on the same files.
    pub fn inset(self, name: &'static str, settings: Settings) -> Self {
        let settings = RwSignal::new(settings);
        Self {
            settings,
            selection: RwSignal::default(),
            hovered: RwSignal::default(),
            theme: theme(settings, self.is_system_dark),
            controls: RwSignal::default(),
            name,
            ..self
        }
    }

    /// The same, for a second set of controls.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The id of a setting's control.
    pub fn id(self, setting: &Setting) -> String {
        format!("{}{}", self.name, setting.key)
    }

    pub fn theme_name(self) -> &'static str {
        if self.theme.get() == Theme::Dark { "dark" } else { "light" }
    }

    pub fn is_embedded(self) -> bool {
        self.settings.read_untracked().is_on(&EMBED)
    }

    pub fn is_in_lesson(self) -> bool {
        self.settings.read_untracked().is_set(&LESSON)
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn experiment(self) -> Experiment {
        Experiment {
            files: self.files.get(),
            settings: self.settings.read().with(&LOOKS, self.looks.get()),
        }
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

    pub fn apply(self, fix: &Fix) {
        fix.settings.iter().for_each(|(key, value)| self.set(key, value));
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
        // A widget keeps the panels that its author chose, and so do the tabs that every model has.
        let has_own_tabs = settings.choice::<Page>(&PAGE) == Page::Model
            && !settings.is_set(&CONTROLS)
            && !settings.is_set(&LESSON)
            && !settings.is_on(&EMBED);
        if key == MODEL.key && has_own_tabs || key == PAGE.key {
            settings.reset(&SHOW);
        }
        if key == TEST.key && settings.is_on(&TEST) && !settings.is_set(&LESSON) {
            self.looks.update(|looks| *looks += 1);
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

fn theme(settings: RwSignal<Settings>, is_system_dark: Signal<bool>) -> Signal<Theme> {
    let is_dark = move || {
        settings.read().choice::<Look>(&THEME).theme_is_dark().unwrap_or(is_system_dark.get())
    };
    Memo::new(move |_| if is_dark() { Theme::Dark } else { Theme::Light }).into()
}

fn media_query(query: &str) -> Signal<bool> {
    let Ok(Some(query)) = window().match_media(query) else { return Signal::stored(false) };
    let matches = RwSignal::new(query.matches());
    EventListener::new(&query.clone(), "change", move |_| matches.set(query.matches())).forget();
    matches.into()
}

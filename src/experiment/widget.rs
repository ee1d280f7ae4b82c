//! Settings of a widget: a few panels and controls in a frame.

use crate::settings::{Range, Setting, Settings};

crate::choices! {
    Look {
        Auto = "auto", "As the viewer's system";
        Light = "light", "Light";
        Dark = "dark", "Dark";
        Transparent = "transparent", "Transparent, on a light slide";
        TransparentDark = "transparent_dark", "Transparent, on a dark slide";
    }
}

impl Look {
    /// `None` leaves it to the viewer's system.
    pub fn theme_is_dark(self) -> Option<bool> {
        (self != Self::Auto).then_some(matches!(self, Self::Dark | Self::TransparentDark))
    }
}

pub const EMBED: Setting =
    Setting::switch("embed", "Embed").help("Shows the panels without the workbench.");
pub const CONTROLS: Setting = Setting::text("controls", "Controls")
    .help("The keys of the settings that a widget has controls for, separated by commas.");
pub const THEME: Setting =
    Setting::one_of::<Look>("theme", "Theme").help("The colours of the page or the widget.");
pub const CAPTIONS: Setting = Setting::switch("captions", "Captions")
    .help("Whether a widget's panels say how to read them.")
    .default("1");
pub const ALLOW_DROP: Setting = Setting::switch("allow_drop", "Take dropped captures")
    .help("Lets viewers put their own files in place of a widget's data. A widget without data always does.");
pub const FILE: Setting = Setting::text("file.#", "File on this site")
    .example("data/lecture.pcap")
    .help("A capture or a table to load, by its path from the page. It must be on the same site.");

pub const LESSON: Setting = Setting::text("lesson", "Lesson")
    .help("The lesson that is open: the name of one of Pcaplab's, or the path of a Markdown file on the same site.");
pub const LESSON_STEP: Setting =
    Setting::number("lesson_step", "Step of the lesson", Range::whole(1, 1000))
        .help("The step of the lesson that is open.")
        .default("1");

pub const TOPIC: Setting = Setting::text("topic", "Topic")
    .help("With lesson=practice, the kind of question: trace, matrix, regions, tree, dendrogram, elbow or roc.");
pub const PRACTICE_SEED: Setting =
    Setting::number("practice_seed", "Set of questions", Range::whole(1, 1_000_000_000))
        .help("Decides a practice question's numbers, so that a class can work on the same ones.")
        .default("1");

pub const SETTINGS: &[&Setting] = &[
    &TOPIC,
    &PRACTICE_SEED,
    &LESSON,
    &LESSON_STEP,
    &EMBED,
    &CONTROLS,
    &THEME,
    &CAPTIONS,
    &ALLOW_DROP,
    &FILE,
];

/// Whether a host page or a lesson's text may change a key: not the frame that it is in, nor what
/// an export gives away.
pub fn is_open_to_others(key: &str) -> bool {
    [&EMBED, &LESSON].iter().chain(super::view::CONSENTS).all(|own| own.key != key)
}

pub fn without_lesson(settings: &Settings) -> Settings {
    settings.with(&LESSON, "").with(&LESSON_STEP, 1)
}

/// The same experiment, as the workbench shows it.
pub fn unframed(settings: &Settings) -> Settings {
    let mut plain = without_lesson(settings);
    [&EMBED, &CONTROLS, &THEME, &CAPTIONS, &ALLOW_DROP]
        .into_iter()
        .for_each(|setting| plain.reset(setting));
    plain
}

/// The settings that a widget has controls for, and the keys that name none.
pub fn controls(settings: &Settings) -> (Vec<&'static Setting>, Vec<String>) {
    let (mut found, mut unknown) = (Vec::<&Setting>::new(), Vec::new());
    for key in settings.names(&CONTROLS).map(str::trim) {
        let is_control = |own: &&Setting| {
            !own.key.contains('#')
                && is_open_to_others(own.key)
                && SETTINGS.iter().all(|other| other.key != own.key)
        };
        match super::catalog::find(settings, key).filter(is_control) {
            Some(own) if found.iter().any(|other| other.key == own.key) => {}
            Some(own) => found.push(own),
            None => unknown.push(key.into()),
        }
    }
    (found, unknown)
}

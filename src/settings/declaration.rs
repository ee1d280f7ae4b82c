use crate::base::Unit;
use crate::base::words::{list, shorten};

/// The value of an optional number that is not given.
pub const UNSET: &str = "none";
const MAX_INDEX: usize = 9999;
const MAX_TEXT_LEN: usize = 100_000;

#[derive(Debug)]
pub struct Setting {
    /// A `#` in it stands for an index: `rule.#.class`.
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub default: &'static str,
    /// Shown in an empty text field.
    pub example: &'static str,
    /// May hold names or addresses from a user's files, so it stays out of the address bar.
    pub is_private: bool,
    /// Shown under "More".
    pub is_folded: bool,
    /// A key that is cleared when this one is set.
    pub replaces: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Number(Range),
    Switch,
    OneOf(&'static [Choice]),
    /// Separated by commas.
    SomeOf(&'static [Choice]),
    Text,
}

#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub is_whole: bool,
    /// The part of the range that a slider covers. Without one, the number is typed.
    pub slider: Option<(f64, f64)>,
    pub is_logarithmic: bool,
    /// What [`UNSET`] means, if it is allowed.
    pub unset: Option<&'static str>,
    /// Whether a slider has [`UNSET`] below its numbers, rather than above them.
    pub unset_is_least: bool,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub key: &'static str,
    pub label: &'static str,
}

/// An enum whose variants are the values of a setting. Declared with [`crate::choices`].
pub trait Choices: Copy + PartialEq + 'static {
    const ALL: &'static [Self];
    const CHOICES: &'static [Choice];

    fn from_key(key: &str) -> Option<Self> {
        Self::CHOICES.iter().position(|choice| choice.key == key).map(|index| Self::ALL[index])
    }

    fn choice(self) -> Choice;
}

#[macro_export]
macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $key:literal, $label:literal;)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($variant,)* }

        impl $crate::settings::Choices for $name {
            const ALL: &'static [Self] = &[$(Self::$variant,)*];
            const CHOICES: &'static [$crate::settings::Choice] =
                &[$($crate::settings::Choice { key: $key, label: $label },)*];

            fn choice(self) -> $crate::settings::Choice {
                Self::CHOICES[self as usize]
            }
        }
    };
}

impl Range {
    pub const fn real(min: f64, max: f64) -> Self {
        Self {
            min,
            max,
            is_whole: false,
            slider: None,
            is_logarithmic: false,
            unset: None,
            unset_is_least: false,
            unit: Unit::Plain,
        }
    }

    pub const fn whole(min: u32, max: u32) -> Self {
        Self { is_whole: true, ..Self::real(min as f64, max as f64) }
    }

    pub const fn slider(self, from: f64, to: f64) -> Self {
        Self { slider: Some((from, to)), ..self }
    }

    pub const fn log_slider(self, from: f64, to: f64) -> Self {
        Self { is_logarithmic: true, ..self.slider(from, to) }
    }

    pub const fn or_unset(self, meaning: &'static str) -> Self {
        Self { unset: Some(meaning), ..self }
    }

    pub const fn or_zero(self, meaning: &'static str) -> Self {
        Self { unset_is_least: true, ..self.or_unset(meaning) }
    }

    pub const fn of(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// The round values that a slider stops at. `None` stands for [`UNSET`].
    pub fn stops(&self) -> Vec<Option<f64>> {
        const ROUND: [u8; 10] = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80];
        let Some((from, to)) = self.slider else { return Vec::new() };
        let mut numbers: Vec<f64> = if self.is_logarithmic {
            let spelt = (-10..12).flat_map(|power| ROUND.map(|digits| format!("{digits}e{power}")));
            spelt
                .filter_map(|text| text.parse().ok())
                .filter(|n: &f64| !self.is_whole || n.fract() == 0.0)
                .collect()
        } else {
            let per_unit = if self.is_whole { 1.0 } else { 20.0 };
            ((from * per_unit) as i32..=(to * per_unit) as i32)
                .map(|step| f64::from(step) / per_unit)
                .collect()
        };
        numbers.retain(|number| (from..=to).contains(number));
        let mut stops: Vec<_> = numbers.into_iter().map(Some).collect();
        if self.unset.is_some() {
            stops.insert(if self.unset_is_least { 0 } else { stops.len() }, None);
        }
        stops
    }
}

/// The outcome of a check: a value to store, a complaint, or both.
pub struct Checked {
    pub value: Option<String>,
    pub complaint: Option<String>,
}

impl Checked {
    fn accepted(value: impl ToString) -> Self {
        Self { value: Some(value.to_string()), complaint: None }
    }

    fn rejected(complaint: String) -> Self {
        Self { value: None, complaint: Some(complaint) }
    }
}

impl Setting {
    pub const fn new(key: &'static str, label: &'static str, kind: Kind) -> Self {
        let default = match kind {
            Kind::Number(_) => UNSET,
            Kind::Switch => "0",
            Kind::OneOf(choices) => choices[0].key,
            Kind::SomeOf(_) | Kind::Text => "",
        };
        let (is_private, is_folded, replaces) = (false, false, None);
        Self { key, label, help: "", example: "", kind, default, is_private, is_folded, replaces }
    }

    pub const fn number(key: &'static str, label: &'static str, range: Range) -> Self {
        Self::new(key, label, Kind::Number(range))
    }

    pub const fn one_of<T: Choices>(key: &'static str, label: &'static str) -> Self {
        Self::new(key, label, Kind::OneOf(T::CHOICES))
    }

    pub const fn text(key: &'static str, label: &'static str) -> Self {
        Self::new(key, label, Kind::Text)
    }

    pub const fn switch(key: &'static str, label: &'static str) -> Self {
        Self::new(key, label, Kind::Switch)
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub const fn default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub const fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    pub const fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }

    pub const fn replaces(self, rival: &'static str) -> Self {
        Self { replaces: Some(rival), ..self }
    }

    pub fn answers_to(&self, key: &str) -> bool {
        if self.key.contains('#') { self.index_in(key).is_some() } else { self.key == key }
    }

    pub fn key_at(&self, index: usize) -> String {
        self.key.replace('#', &index.to_string())
    }

    pub(super) fn index_in(&self, key: &str) -> Option<usize> {
        let (before, after) = self.key.split_once('#')?;
        let index = key.strip_prefix(before)?.strip_suffix(after)?.parse().ok()?;
        (index <= MAX_INDEX && self.key_at(index) == key).then_some(index)
    }

    /// The one check that controls, links and the command line all go through.
    pub fn check(&self, value: &str) -> Checked {
        let shown = shorten(value, 40);
        match self.kind {
            Kind::Text if value.len() > MAX_TEXT_LEN => Checked::rejected("it is too long.".into()),
            Kind::Text => Checked::accepted(value),
            Kind::Number(range) => check_number(range, value.trim()),
            Kind::Switch => match value.to_lowercase().as_str() {
                "1" | "true" | "on" | "yes" => Checked::accepted("1"),
                "0" | "false" | "off" | "no" => Checked::accepted("0"),
                _ => Checked::rejected(format!("\"{shown}\" is neither 1 nor 0.")),
            },
            Kind::OneOf(choices) => match find_choice(choices, value) {
                Some(key) => Checked::accepted(key),
                None => Checked::rejected(unknown_choice(choices, &shown)),
            },
            Kind::SomeOf(choices) => check_choices(choices, value),
        }
    }
}

fn check_number(range: Range, value: &str) -> Checked {
    if range.unset.is_some() && (value.is_empty() || value.eq_ignore_ascii_case(UNSET)) {
        return Checked::accepted(UNSET);
    }
    let Some(number) = value.parse::<f64>().ok().filter(|number| !number.is_nan()) else {
        return Checked::rejected(format!("\"{}\" is not a number.", shorten(value, 40)));
    };
    // Adding zero turns -0 into 0.
    let held =
        if range.is_whole { number.round() } else { number }.clamp(range.min, range.max) + 0.0;
    let kind = if range.is_whole { "a whole number" } else { "a number" };
    let complaint = (held != number).then(|| {
        format!("it must be {kind} from {} to {}, so {held} is used.", range.min, range.max)
    });
    Checked { value: Some(held.to_string()), complaint }
}

fn check_choices(choices: &[Choice], value: &str) -> Checked {
    let (mut keys, mut unknown) = (Vec::new(), Vec::new());
    for item in value.split(',').filter(|item| !item.trim().is_empty()) {
        match find_choice(choices, item) {
            Some(key) if keys.contains(&key) => {}
            Some(key) => keys.push(key),
            None => unknown.push(shorten(item, 40)),
        }
    }
    Checked {
        value: (unknown.is_empty() || !keys.is_empty()).then(|| keys.join(",")),
        complaint: (!unknown.is_empty()).then(|| unknown_choice(choices, &list(&unknown))),
    }
}

/// Case and the kind of dash do not matter: the course writes SAMP-NUM for `samp_num`.
fn find_choice(choices: &[Choice], value: &str) -> Option<&'static str> {
    let plain = |text: &str| text.trim().to_lowercase().replace('-', "_");
    choices.iter().map(|choice| choice.key).find(|key| plain(key) == plain(value))
}

fn unknown_choice(choices: &[Choice], value: &str) -> String {
    let keys: Vec<_> =
        choices.iter().map(|choice| choice.key).filter(|key| !key.is_empty()).collect();
    format!("\"{value}\" is not one of {}.", keys.join(", "))
}

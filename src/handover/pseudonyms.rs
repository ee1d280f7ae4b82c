//! Replaces addresses and host names, wherever they stand in a text.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::rc::Rc;

use serde_json::Value;

use super::hosts::{
    has_a_known_domain, holds_hosts, is_address, is_in_name, is_separator, looks_like_a_host,
};
use super::seal::Seal;
use crate::base::{Pace, Result};
use crate::experiment::catalog::{self, Stage};
use crate::experiment::labels::clusters::CLUSTERING;
use crate::experiment::variants::PIN;
use crate::experiment::{Run, Weigh, link};
use crate::features::SERVER;
use crate::plot::{Figure, Mark};
use crate::settings::Settings;
use crate::source::Source;
use crate::table::{Column, Role};

/// The most parts between dots, colons and dashes that a name is looked for in.
const MOST_PARTS: usize = 40;

/// Without a seal, it changes nothing.
#[derive(Default)]
pub struct Pseudonyms {
    seal: Option<Seal>,
    /// The inputs' names, in lower case. Addresses are known by their form.
    names: BTreeSet<String>,
}

impl Weigh for Pseudonyms {}

impl Pseudonyms {
    pub async fn of(run: &Run<'_>) -> Result<Rc<Self>> {
        let compute = async {
            let files = run.files().await?;
            let mut own = Self {
                seal: Some(Seal::of(files.all().map(|source| &**source)).await?),
                ..Self::default()
            };
            for source in files.all().chain(files.data.iter().filter(|own| !own.sequels.is_empty()))
            {
                own.learn(source).await;
            }
            // A column can be made an address by hand.
            let shaped = run.shaped().await?;
            shaped
                .table
                .columns
                .iter()
                .filter(|column| column.role == Role::Address)
                .for_each(|column| own.add_values(column));
            Ok(own)
        };
        run.cached(Stage::Shape, "pseudonyms", compute).await
    }

    async fn learn(&mut self, source: &Source) {
        let mut prose: Vec<&String> = Vec::new();
        if let Some(capture) = source.capture() {
            capture.addresses.iter().for_each(|address| self.add(&address.to_string()));
            let questions = capture.dns.iter().flat_map(|message| &message.questions);
            let answers = capture.dns.iter().flat_map(|message| &message.answers);
            (questions.map(|question| &question.name))
                .chain(answers.filter_map(|answer| answer.owner.as_ref()))
                .chain(capture.tls_names.texts.iter())
                .chain(capture.conversations.server_names.iter())
                .for_each(|name| self.add(name));
            prose.extend(
                capture
                    .comments
                    .texts
                    .iter()
                    .chain(capture.export.iter().flat_map(|export| export.info.texts.iter())),
            );
        }
        for column in source.table().iter().flat_map(|imported| &imported.table.columns) {
            let named = column.name.split(['_', ' ']).filter(|word| has_a_known_domain(word));
            named.for_each(|name| self.add(name));
            match column.values.as_texts() {
                _ if holds_hosts(column) => self.add_values(column),
                texts => prose.extend(texts.into_iter().flat_map(|texts| texts.dictionary.iter())),
            }
        }
        let mut pace = Pace::default();
        for text in prose {
            let words = text
                .split(|letter| !is_in_name(letter))
                .map(|word| word.trim_matches(is_separator));
            let hosts =
                words.flat_map(|word| word.split(':')).filter(|word| looks_like_a_host(word));
            hosts.for_each(|name| self.add(name));
            pace.spend(text.len() * 10).await;
        }
    }

    /// Small numbers stay: they are no addresses, and stand for much else in a report.
    fn add_values(&mut self, column: &Column) {
        let texts = column.values.to_texts();
        let is_name = |text: &&String| !column.is_numeric() || text.len() >= 8;
        texts.dictionary.iter().filter(is_name).for_each(|name| self.add(name));
    }

    /// A name, and each domain that it lies in.
    fn add(&mut self, name: &str) {
        for name in name.split_whitespace().filter(|name| name.len() > 2 && !is_address(name)) {
            let mut name = name.trim_end_matches('.').to_lowercase();
            while self.names.insert(name.clone()) {
                let Some((_, domain)) =
                    name.split_once('.').filter(|(_, domain)| looks_like_a_host(domain))
                else {
                    break;
                };
                name = domain.into();
            }
        }
    }

    fn pseudonym(&self, name: &str) -> String {
        let digest = self
            .seal
            .as_ref()
            .map(|seal| seal.digest(name.to_lowercase().as_bytes()))
            .unwrap_or_default();
        format!(
            "{}-{:02x}{:02x}{:02x}",
            if is_address(name) { "address" } else { "host" },
            digest[0],
            digest[1],
            digest[2]
        )
    }

    /// Whether `start` is what is left of a name or an address that was cut short to fit.
    fn is_cut(&self, start: &str) -> bool {
        let is_numeric = start.contains(['.', ':'])
            && start.chars().all(|own| own.is_ascii_hexdigit() || ".:".contains(own));
        let next = self.names.range::<str, _>((Bound::Included(start), Bound::Unbounded)).next();
        is_numeric && !start.starts_with("0.")
            || start.len() > 3 && next.is_some_and(|name| name.starts_with(start))
    }

    pub fn text(&self, text: &str) -> String {
        if self.seal.is_none() {
            return text.into();
        }
        let (mut changed, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let word = rest.split(|letter| !is_in_name(letter)).next().unwrap_or_default();
            let ends = word
                .match_indices(is_separator)
                .map(|(at, _)| at)
                .chain([word.len()])
                .take(MOST_PARTS);
            let is_known = |end: &usize| {
                is_address(&word[..*end]) || self.names.contains(&word[..*end].to_lowercase())
            };
            let passed = if rest[word.len()..].starts_with('…') && self.is_cut(&word.to_lowercase())
            {
                changed.push_str("host");
                word.len()
            } else if let Some(end) = ends.filter(is_known).last() {
                changed.push_str(&self.pseudonym(&word[..end]));
                end
            } else if word.len() > 12 && word.chars().all(|digit| digit.is_ascii_hexdigit()) {
                // The end of a digest is no MAC address.
                changed.push_str(word);
                word.len()
            } else {
                // An address may follow letters without a break, as in a file's name.
                let is_alike = |letter: char| {
                    letter.is_alphanumeric() && letter.is_numeric() == first.is_numeric()
                };
                let len = rest
                    .find(|letter| !is_alike(letter))
                    .unwrap_or(rest.len())
                    .max(first.len_utf8());
                changed.push_str(&rest[..len]);
                len
            };
            rest = &rest[passed..];
        }
        changed
    }

    /// Whether a filter's value holds a piece of a name or an address, perhaps within a pattern.
    fn is_part(&self, value: &str) -> bool {
        let value = value.replace('\\', "").to_lowercase();
        value.split(|letter| !is_in_name(letter)).map(|part| part.trim_matches(is_separator)).any(
            |part| {
                let is_known = part.len() > 2
                    && part.parse::<f64>().is_err()
                    && self.names.iter().any(|name| name.contains(part));
                is_known || part.matches('.').count() > 1 && self.is_cut(part)
            },
        )
    }

    /// A filter can name a server by a mere part of its name, in quotes or without.
    fn filter(&self, text: &str) -> String {
        let value = |value: &str| {
            if self.is_part(value) { self.pseudonym(value) } else { self.text(value) }
        };
        let unquoted = |piece: &str| {
            let mut is_sought = false;
            let words = piece.split(' ').map(|word| {
                let was_sought = is_sought;
                is_sought =
                    ["contains", "matches", "~"].contains(&word) || is_sought && word.is_empty();
                if was_sought { value(word) } else { self.text(word) }
            });
            Vec::from_iter(words).join(" ")
        };
        let piece = |(place, piece): (usize, &str)| {
            if place % 2 == 1 { value(piece) } else { unquoted(piece) }
        };
        Vec::from_iter(text.split('"').enumerate().map(piece)).join("\"")
    }

    pub fn settings(&self, settings: &Settings) -> Settings {
        let value = |(key, value): (&str, &str)| {
            let value = match catalog::find(settings, key) {
                _ if self.seal.is_none() => value.into(),
                Some(own) if [PIN.key, CLUSTERING.key].contains(&own.key) => {
                    link::write(&self.settings(&link::parse(value).0))
                }
                Some(own) if own.key == SERVER.key => {
                    Vec::from_iter(value.split(',').map(|part| self.pseudonym(part.trim())))
                        .join(",")
                }
                Some(own) if matches!(own.kind, crate::settings::Kind::Text) => self.filter(value),
                _ => value.into(),
            };
            (key.to_string(), value)
        };
        catalog::read(settings.iter().map(value)).0
    }

    pub fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            // The results' own keys are plain words, and must survive a host that is called "test".
            Value::Object(fields) => fields
                .into_iter()
                .map(|(key, own)| {
                    (
                        if key.contains(['.', ':', '-'])
                            || key.matches(char::is_numeric).count() > 3
                        {
                            self.text(&key)
                        } else {
                            key
                        },
                        self.json(own),
                    )
                })
                .collect(),
            other => other,
        }
    }

    /// What an export shows of a figure. Its tips stay on the page.
    pub fn figure(&self, mut figure: Figure) -> Figure {
        let marks = figure.marks.iter_mut().chain(&mut figure.overlay);
        let texts = marks
            .filter_map(|mark| if let Mark::Text(own) = mark { Some(&mut own.text) } else { None });
        texts
            .chain([&mut figure.title, &mut figure.caption, &mut figure.summary])
            .for_each(|text| *text = self.text(text));
        figure
    }
}

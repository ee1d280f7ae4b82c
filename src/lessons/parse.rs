//! Reads a lesson's Markdown, which anyone may have written.

use super::{Lesson, Step, terms};
use crate::base::markdown::to_html;
use crate::base::words::shorten;
use crate::base::{Result, Unit};
use crate::experiment::view::SHOW;
use crate::experiment::{catalog, link, quote, widget};
use crate::refuse;

pub const MAX_BYTES: usize = 500_000;
const MAX_STEPS: usize = 200;

/// A step as it is being read, with its texts still in Markdown.
#[derive(Default)]
struct Draft<'a> {
    step: Step,
    is_explaining: bool,
    blocks: Vec<(&'a str, Vec<&'a str>)>,
}

impl Lesson {
    pub fn parse(markdown: &str) -> Result<Self> {
        if markdown.len() > MAX_BYTES {
            refuse!("A lesson may be {} long.", Unit::Bytes.format(MAX_BYTES as f64));
        }
        let markdown = markdown.trim_start_matches('\u{feff}');
        // Quarto and Jekyll start a file with settings of their own.
        let front_matter = markdown.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        let body = front_matter.map_or(markdown, |(_, body)| body);
        let mut lines = body.lines().skip_while(|line| line.trim().is_empty());
        let Some(title) = lines.next().and_then(|line| line.strip_prefix("# ")) else {
            refuse!(
                "It is not a lesson: its first line must be a title, such as \"# Decision trees\"."
            );
        };
        let mut drafts = vec![Draft::default()];
        while let Some(line) = lines.next() {
            if let Some(title) = line.strip_prefix("## ") {
                drafts.push(Draft {
                    step: Step { title: title.trim().into(), ..Step::default() },
                    ..Draft::default()
                });
            } else if let Some(draft) = drafts.last_mut() {
                draft.add(line, &mut lines);
            }
        }
        if drafts.len() > MAX_STEPS {
            refuse!("A lesson may have {MAX_STEPS} steps.");
        }
        let (introduction, mut complaints) = (html(&drafts.remove(0).step.text), Vec::new());
        let steps = drafts.into_iter().map(|draft| draft.finish(&mut complaints)).collect();
        Ok(Self { title: title.trim().into(), introduction, steps, complaints })
    }
}

fn html(markdown: &str) -> String {
    to_html(markdown, terms::meaning)
}

/// Lines of `key=value`, or a whole link from Share.
fn pairs(lines: &[&str]) -> Vec<(String, String)> {
    let of_line = |line: &&str| match line
        .trim()
        .split_once('#')
        .filter(|(before, _)| !before.contains('='))
    {
        Some((_, fragment)) => form_urlencoded::parse(fragment.as_bytes()).into_owned().collect(),
        None => {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            vec![(key.trim().into(), value.trim().into())]
        }
    };
    lines.iter().flat_map(of_line).collect()
}

impl<'a> Draft<'a> {
    fn add(&mut self, line: &'a str, rest: &mut impl Iterator<Item = &'a str>) {
        let mut text = line.to_string();
        if let Some(kind) = line.strip_prefix("```").map(str::trim) {
            let block: Vec<&str> = rest.take_while(|line| line.trim_end() != "```").collect();
            if ["experiment", "claims"].contains(&kind) || kind.starts_with("variant ") {
                return self.blocks.push((
                    kind,
                    block.into_iter().filter(|line| !line.trim().is_empty()).collect(),
                ));
            }
            text = format!("{line}\n{}\n```", block.join("\n"));
        } else if line.trim_end() == "### Why" {
            return self.is_explaining = true;
        } else if let [b'-' | b'*' | b'+', b' ', b'[', mark @ (b' ' | b'x' | b'X'), b']', b' ', ..] =
            line.as_bytes()
            && !self.is_explaining
        {
            return self.step.predictions.push((line[6..].into(), *mark != b' '));
        }
        let own = if self.is_explaining { &mut self.step.explanation } else { &mut self.step.text };
        own.extend([&text, "\n"]);
    }

    fn finish(self, complaints: &mut Vec<String>) -> Step {
        let Self { mut step, blocks, .. } = self;
        let title = shorten(&step.title, 40);
        let mut complain = |own: Vec<String>| {
            complaints.extend(own.into_iter().map(|what| format!("In \"{title}\", {what}")))
        };
        for (kind, lines) in blocks {
            match kind.strip_prefix("variant ") {
                Some(name) => {
                    complain(catalog::read(pairs(&lines)).1);
                    step.variants.push((name.trim().into(), pairs(&lines)));
                }
                None if kind == "claims" => step.claims.extend(lines.into_iter().map(String::from)),
                None => {
                    let (settings, own) = link::read(pairs(&lines));
                    let settings = widget::without_lesson(&settings).with(&widget::EMBED, 0);
                    complain(own);
                    complain(
                        widget::controls(&settings)
                            .1
                            .into_iter()
                            .map(|key| format!("there is no control for {key}."))
                            .collect(),
                    );
                    step.experiment = Some(if settings.is_set(&SHOW) {
                        settings
                    } else {
                        settings.with(&SHOW, "boundary")
                    });
                }
            }
        }
        let predictions = step.predictions.iter_mut().map(|prediction| &mut prediction.0);
        for text in [&mut step.text, &mut step.explanation].into_iter().chain(predictions) {
            let terms = text.split("](term:").skip(1).filter_map(|rest| rest.split_once(')'));
            let unknown = terms.filter(|(term, _)| terms::meaning(term).is_none());
            complain(
                unknown
                    .map(|(term, _)| format!("the glossary has no {}.", shorten(term, 40)))
                    .collect(),
            );
            *text = html(text);
            quote::replace(text, |quoted| {
                step.quotes.push(quoted.into());
                String::new()
            });
        }
        step
    }
}

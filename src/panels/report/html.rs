//! Builds a piece of the report. All text goes through the pseudonyms, and is escaped.

use std::rc::Rc;

use crate::base::markdown::escaped;
use crate::handover::pseudonyms::Pseudonyms;
use crate::panels::Sheet;
use crate::plot::{Figure, Theme};

pub struct Writer {
    pub pseudonyms: Rc<Pseudonyms>,
    pub html: String,
    /// Each with a name for its file.
    pub figures: Vec<(String, Figure)>,
}

impl Writer {
    pub fn new(pseudonyms: Rc<Pseudonyms>) -> Self {
        Self { pseudonyms, html: String::new(), figures: Vec::new() }
    }

    fn text(&self, text: &str) -> String {
        escaped(&self.pseudonyms.text(text))
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.html += &format!("<p>{}</p>\n", self.text(text.as_ref()));
    }

    /// A sentence that stands out, after its title.
    pub fn remark(&mut self, is_warning: bool, title: &str, text: &str) {
        let (class, mark) =
            if is_warning { ("remark warning", "Warning: ") } else { ("remark", "") };
        self.html += &format!(
            "<p class=\"{class}\"><strong>{mark}{}.</strong> {}</p>\n",
            self.text(title),
            self.text(text)
        );
    }

    /// The first cell of each line names it.
    pub fn table<T: AsRef<str>>(
        &mut self,
        caption: &str,
        headings: &[T],
        lines: impl IntoIterator<Item = Vec<String>>,
    ) {
        let head: String = headings
            .iter()
            .map(|name| format!("<th scope=\"col\">{}</th>", self.text(name.as_ref())))
            .collect();
        let line = |cells: Vec<String>| {
            let cell = |(place, cell): (usize, &String)| match place {
                0 => format!("<th scope=\"row\">{}</th>", self.text(cell)),
                _ => format!("<td>{}</td>", self.text(cell)),
            };
            format!("<tr>{}</tr>\n", String::from_iter(cells.iter().enumerate().map(cell)))
        };
        let body: String = lines.into_iter().map(line).collect();
        self.html += &format!(
            "<table><caption>{}</caption><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>\n",
            self.text(caption)
        );
    }

    pub fn sheet(&mut self, sheet: Sheet) {
        let headings = Vec::from_iter(
            ["Name".to_string()].into_iter().chain(sheet.headings.into_iter().map(|own| own.0)),
        );
        let lines = sheet.lines.into_iter().map(|line| [vec![line.name], line.cells].concat());
        self.table(&format!("{}. {}", sheet.title, on_paper(&sheet.caption)), &headings, lines);
    }

    pub fn figure(&mut self, name: &str, mut figure: Figure) {
        figure.caption = on_paper(&figure.caption);
        let figure = self.pseudonyms.figure(figure.trimmed());
        self.html += &format!(
            "<figure>{}<figcaption><strong>{}.</strong> {}</figcaption></figure>\n",
            figure.svg(Theme::Light),
            escaped(&figure.title),
            escaped(&figure.caption)
        );
        self.figures.push((name.into(), figure));
    }
}

/// A caption without its advice on what to click and drag.
pub fn on_paper(caption: &str) -> String {
    let is_advice = |sentence: &&str| {
        ["Click", "Drag", "Pin a run", "Choose"].iter().any(|word| sentence.starts_with(word))
    };
    let kept: String =
        caption.split_inclusive(". ").filter(|sentence| !is_advice(sentence)).collect();
    kept.replace(", which can be dragged", "").trim().into()
}

//! Untrusted Markdown as HTML that can neither run nor fetch anything.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A link to `term:NAME` becomes a word that explains itself with that term's `meaning`.
pub fn to_html(text: &str, meaning: impl Fn(&str) -> Option<&'static str>) -> String {
    let mut is_in_term = false;
    let harmless = |event| match event {
        Event::Start(Tag::Link { dest_url, .. })
            if let Some(help) = dest_url.strip_prefix("term:").and_then(&meaning) =>
        {
            is_in_term = true;
            Some(Event::InlineHtml(
                format!("<span class=\"term\" tabindex=\"0\" data-help=\"{}\">", escaped(help))
                    .into(),
            ))
        }
        Event::End(TagEnd::Link) if std::mem::take(&mut is_in_term) => {
            Some(Event::InlineHtml("</span>".into()))
        }
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        // What is left of an image is its description.
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let is_plain =
                ["https://", "http://", "#"].iter().any(|start| dest_url.starts_with(start));
            let dest_url = if is_plain { dest_url } else { "".into() };
            Some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        other => Some(other),
    };
    let (mut html, options) =
        (String::new(), Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION);
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(text, options).filter_map(harmless));
    // A link elsewhere must not take the tab, and with it the files that were dropped there.
    html.replace("<a href=\"http", "<a target=\"_blank\" rel=\"noreferrer\" href=\"http")
        .replace("<a href=\"\"", "<a")
}

/// Text as it may stand in an element or a quoted attribute.
pub fn escaped(text: &str) -> String {
    // XML has no way to spell most control characters.
    html_escape::encode_quoted_attribute(
        &text.replace(|letter: char| letter.is_control() && letter != '\n', " "),
    )
    .into()
}

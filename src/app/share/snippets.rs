//! A link in the forms that slides and course pages take.

use pcaplab::base::markdown::escaped;
use qrcodegen::{QrCode, QrCodeEcc};

/// `data-external` keeps Pandoc from inlining the frame, which would drop the settings. The colour
/// scheme keeps a transparent widget transparent on a dark page.
fn frame(source: &str, url: &str, title: &str, size: &str) -> String {
    format!(
        "<iframe {source}=\"{}\" title=\"{}\" {size} data-external=\"1\" style=\"border: 0; max-width: 100%; color-scheme: light\"></iframe>",
        escaped(url),
        escaped(title)
    )
}

pub fn iframe(url: &str, title: &str) -> String {
    let frame = frame("src", url, title, "width=\"960\" height=\"540\"");
    format!(
        "{frame}\n<p><small><a href=\"{}\" target=\"_blank\">Open in a new tab</a></small></p>",
        escaped(url)
    )
}

pub fn quarto(url: &str, title: &str) -> String {
    format!("```{{=html}}\n{}\n```", frame("src", url, title, "width=\"100%\" height=\"540\""))
}

/// As SVG, dark on white in either theme. `None` if the link is too long for one.
pub fn qr_code(url: &str) -> Option<String> {
    let code = QrCode::encode_text(url, QrCodeEcc::Low).ok()?;
    let cells = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let path: String = cells
        .filter(|&(x, y)| code.get_module(x, y))
        .map(|(x, y)| format!("M{} {}h1v1h-1z", x + 4, y + 4))
        .collect();
    Some(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{1}\" height=\"{1}\" viewBox=\"0 0 {0} {0}\" role=\"img\" aria-label=\"A QR code of the link\" shape-rendering=\"crispEdges\">\
         <rect width=\"{0}\" height=\"{0}\" fill=\"#fff\"/><path d=\"{path}\"/></svg>",
        code.size() + 8,
        (code.size() + 8) * 4
    ))
}

//! One tooltip for the whole page. Any element with `data-help` gets it, on hover and on focus.

use gloo::events::EventListener;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

const WIDTH: f64 = 280.0;
const TALLEST: f64 = 150.0;

#[derive(Clone, PartialEq)]
pub struct Tip {
    pub text: String,
    /// What it is about, in the window's coordinates: left, top, right and bottom.
    pub beside: [f64; 4],
    /// Help waits a moment, so that it does not flash up under a passing pointer.
    pub is_help: bool,
}

thread_local! {
    static TIP: ArcRwSignal<Option<Tip>> = ArcRwSignal::new(None);
}

pub fn show(tip: Option<Tip>) {
    TIP.with(|current| {
        current.maybe_update(|current| std::mem::replace(current, tip.clone()) != tip)
    });
}

#[component]
pub fn Tooltip() -> impl IntoView {
    for name in ["pointerover", "focusin"] {
        EventListener::new(&document(), name, move |event| {
            let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
            let is_pointed_or_tabbed = |target: &Element| {
                name == "pointerover" || target.matches(":focus-visible").unwrap_or(false)
            };
            let owner = target
                .filter(is_pointed_or_tabbed)
                .and_then(|target| target.closest("[data-help]").ok()?);
            show(owner.and_then(|owner| {
                let edges = owner.get_bounding_client_rect();
                let text = owner.get_attribute("data-help").filter(|text| !text.is_empty())?;
                Some(Tip {
                    text,
                    beside: [edges.left(), edges.top(), edges.right(), edges.bottom()],
                    is_help: true,
                })
            }));
        })
        .forget();
    }
    for name in ["pointerdown", "focusout", "input", "scroll"] {
        EventListener::new_with_options(
            &document(),
            name,
            gloo::events::EventListenerOptions::run_in_capture_phase(),
            |_| show(None),
        )
        .forget();
    }
    let tip = TIP.with(Clone::clone);
    let content = move || {
        let Tip { text, beside: [left, top, right, bottom], is_help } = tip.get()?;
        let page = document().document_element()?;
        let (width, height) = (f64::from(page.client_width()), f64::from(page.client_height()));
        let fits_beside = right + WIDTH + 16.0 < width;
        let across = if fits_beside {
            format!("left:{}px", right + 10.0)
        } else {
            format!("right:{}px", (width - left + 10.0).min(width - WIDTH).max(4.0))
        };
        let covers = !fits_beside && left < WIDTH + 10.0;
        let (from_top, from_bottom) =
            if covers { (bottom + 6.0, top - 6.0) } else { (top, bottom) };
        let down = if from_top + TALLEST < height {
            format!("top:{from_top}px")
        } else {
            format!("bottom:{}px", height - from_bottom)
        };
        Some(
            view! { <div class="tooltip" class:help=is_help style=format!("{across};{down}")>{text}</div> },
        )
    };
    view! { <div aria-live="polite">{content}</div> }
}

/// A word that explains itself.
#[component]
pub fn Term(#[prop(into)] help: String, children: Children) -> impl IntoView {
    view! { <span class="term" tabindex="0" data-help=help>{children()}</span> }
}

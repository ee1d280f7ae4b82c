//! The report's prose. It survives a reload, and the tab asks before it closes on some that is unsaved.

use gloo::events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use pcaplab::handover::saved::Prose;

use crate::address::session_storage;

const STORAGE_KEY: &str = "pcaplab.prose";

#[derive(Clone, Copy, Default)]
pub struct Draft {
    pub text: RwSignal<Prose>,
    /// As it was last saved or opened.
    pub saved: RwSignal<Prose>,
}

impl Draft {
    pub fn is_unsaved(self) -> bool {
        let text = self.text.read();
        !text.is_empty() && *text != *self.saved.read()
    }

    pub fn replace(self, prose: Prose) {
        self.saved.set(prose.clone());
        self.text.set(prose);
    }

    /// Asks first if that would lose text.
    pub fn may_be_replaced(self) -> bool {
        !untrack(|| self.is_unsaved())
            || window()
                .confirm_with_message("Your report's text is not saved. Throw it away?")
                .unwrap_or(false)
    }

    pub fn keep(self) {
        let stored = session_storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()?);
        if let Some((text, saved)) = stored.and_then(|json| serde_json::from_str(&json).ok()) {
            self.text.set(text);
            self.saved.set(saved);
        }
        Effect::new(move || {
            let json =
                serde_json::to_string(&(self.text.get(), self.saved.get())).unwrap_or_default();
            session_storage().map(|storage| storage.set_item(STORAGE_KEY, &json));
        });
        let ask = move |event: &web_sys::Event| {
            if untrack(|| self.is_unsaved()) {
                event.prevent_default();
            }
        };
        EventListener::new_with_options(
            &window(),
            "beforeunload",
            EventListenerOptions::enable_prevent_default(),
            ask,
        )
        .forget();
    }
}

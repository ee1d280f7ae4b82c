//! Settings as a URL fragment. Links sit in slides for years, so this is a stored format.

use super::catalog;
use super::view::CONSENTS;
use crate::base::Order;
use crate::settings::Settings;

/// A link without a version is version 1. A later version must keep showing what this one does.
pub const VERSION: &str = "1";
const VERSION_KEY: &str = "v";

/// The settings in a fragment, without its `#`, and the complaints about them.
pub fn parse(fragment: &str) -> (Settings, Vec<String>) {
    read(form_urlencoded::parse(fragment.as_bytes()))
}

/// The same, for pairs that were stored some other way.
pub fn read<K: AsRef<str>, V: AsRef<str>>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> (Settings, Vec<String>) {
    let (versions, pairs): (Vec<_>, Vec<_>) =
        pairs.into_iter().partition(|(key, _)| key.as_ref() == VERSION_KEY);
    let (mut settings, mut complaints) = catalog::read(pairs);
    CONSENTS.iter().for_each(|consent| settings.reset(consent));
    if versions.iter().any(|(_, version)| version.as_ref() != VERSION) {
        complaints.push(
            "This link was made by a newer Pcaplab, and may not show as it was meant to.".into(),
        );
    }
    (settings, complaints)
}

/// In the order of the pipeline, and then the version.
pub fn pairs(settings: &Settings) -> Vec<(&str, &str)> {
    let mut pairs: Vec<(&str, &str)> = settings.iter().collect();
    pairs.retain(|(key, _)| CONSENTS.iter().all(|consent| consent.key != *key));
    pairs
        .order_by(|&(key, _)| (key != catalog::SAMPLE.key, catalog::stage_of(key), key != "model"));
    pairs.push((VERSION_KEY, VERSION));
    pairs
}

pub fn write(settings: &Settings) -> String {
    if settings.iter().next().is_none() {
        return String::new();
    }
    let mut fragment = form_urlencoded::Serializer::new(String::new());
    fragment.extend_pairs(pairs(settings));
    // Both are allowed in a fragment, and read better as they are.
    fragment.finish().replace("%2C", ",").replace("%3A", ":")
}

/// The settings that may go in the address bar, and those that may not.
pub fn separate(settings: &Settings) -> (Settings, Settings) {
    let is_private =
        |key: &str| catalog::find(settings, key).is_none_or(|setting| setting.is_private);
    let (mut public, mut private) = (settings.clone(), settings.clone());
    public.retain(|key| !is_private(key));
    private.retain(is_private);
    (public, private)
}

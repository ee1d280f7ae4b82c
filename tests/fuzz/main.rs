//! libFuzzer's entry. scripts/fuzz builds and runs it.
#![no_main]

mod targets;

static TARGET: std::sync::LazyLock<String> =
    std::sync::LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::run(&TARGET, bytes));

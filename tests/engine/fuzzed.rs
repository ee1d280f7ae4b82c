//! Replays the fuzzer's own seeds, and what it has found. Each folder is named after a target.

#[path = "../fuzz/targets.rs"]
mod targets;

use crate::support::*;

#[test]
fn no_kept_input_panics() {
    let mut replayed = 0;
    for folder in std::fs::read_dir(project("tests/fuzz/inputs")).unwrap().map(Result::unwrap) {
        let target = folder.file_name().into_string().unwrap();
        for path in files_in(&folder.path()) {
            let bytes = std::fs::read(&path).unwrap();
            assert!(std::panic::catch_unwind(|| targets::run(&target, &bytes)).is_ok(), "{path:?}");
            replayed += 1;
        }
    }
    assert!(replayed > 0);
}

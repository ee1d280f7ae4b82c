//! Imports run one way: in the order of the table in docs/architecture.md.

use std::path::{Path, PathBuf};

use crate::support::project;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let manual = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let modules = Vec::from_iter(
        manual.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0)),
    );
    let modules = &modules[1..modules.len() - 1];
    assert_eq!((modules[0], modules[modules.len() - 1]), ("base", "panels"));
    for (place, module) in modules.iter().enumerate() {
        for path in sources(&project("src").join(module)) {
            let code = std::fs::read_to_string(&path).unwrap();
            let later =
                modules[place + 1..].iter().find(|later| code.contains(&format!("crate::{later}")));
            assert_eq!(later, None, "in {}", path.display());
        }
    }
}

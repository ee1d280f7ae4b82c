use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use futures_lite::future::block_on;
use pcaplab::base::Result;
use pcaplab::experiment::{Engine, Experiment, Run, catalog};
use pcaplab::source::Source;
use pcaplab::source::samples::Sample;
use pcaplab::table::Table;

/// Some files in an engine.
#[derive(Default)]
pub struct Lab {
    pub engine: Engine,
    files: Vec<u32>,
}

impl Lab {
    pub fn of(files: &[(&str, &[u8])]) -> Self {
        let mut lab = Self::default();
        files.iter().for_each(|(name, bytes)| lab.add(read(name, bytes).unwrap()));
        lab
    }

    pub fn one(bytes: impl AsRef<[u8]>) -> Self {
        Self::of(&[("file", bytes.as_ref())])
    }

    pub fn open<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut lab = Self::default();
        paths.into_iter().for_each(|path| lab.add(open(path.as_ref()).unwrap()));
        lab
    }

    pub fn apps() -> Self {
        Self::sample("apps")
    }

    /// A toy has no files.
    pub fn sample(key: &str) -> Self {
        let mut lab = Self::default();
        for file in Sample::find(key).iter().flat_map(|sample| sample.files()) {
            lab.add(
                open(&project("public/samples").join(file.path)).unwrap().with_class(file.class),
            );
        }
        lab
    }

    pub fn add(&mut self, source: Source) {
        self.files.push(self.files.len() as u32);
        self.engine.add(self.files.len() as u32 - 1, source);
    }

    /// Settings are `key=value` pairs separated by semicolons, and need no escaping.
    pub fn experiment(&self, settings: &str) -> Experiment {
        let pairs = settings.split(';').filter_map(|pair| pair.trim().split_once('='));
        let (settings, complaints) = catalog::read(pairs);
        assert_eq!(complaints, [""; 0]);
        Experiment { files: self.files.clone(), settings }
    }

    pub fn run(&self, settings: &str) -> Run<'_> {
        self.engine.run(&self.experiment(settings))
    }

    pub fn table(&self, settings: &str) -> Rc<Table> {
        block_on(self.run(settings).table()).unwrap()
    }

    pub fn report(&self, settings: &str) -> serde_json::Value {
        block_on(self.run(settings).report()).unwrap()
    }

    pub fn refusal(&self, settings: &str) -> String {
        block_on(self.run(settings).report()).unwrap_err().0
    }

    /// The settings that the one notice with this button offers, in the form that [`Self::run`] takes.
    pub fn fix(&self, settings: &str, label: &str) -> String {
        let notices = block_on(self.run(settings).notices()).unwrap();
        let fix = notices.iter().find_map(|own| own.fix.as_ref().filter(|fix| fix.label == label));
        let pairs = &fix.unwrap_or_else(|| panic!("no \"{label}\" among {notices:?}")).settings;
        pairs
            .iter()
            .fold(settings.into(), |all: String, (key, value)| format!("{all}; {key}={value}"))
    }

    pub fn notices(&self, settings: &str) -> String {
        let notices = block_on(self.run(settings).notices()).unwrap();
        notices.into_iter().map(|notice| format!("{notice}\n")).collect()
    }
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Source> {
    block_on(Source::read(name, Rc::new(bytes.to_vec()), |_| Ok(())))
}

pub fn open(path: &Path) -> Result<Source> {
    read(path.file_name().unwrap().to_str().unwrap(), &std::fs::read(path).unwrap())
}

pub fn refusal(name: &str, bytes: &[u8]) -> String {
    read(name, bytes).err().expect("the file should be refused").0
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var("PCAPLAB_DATA").expect("PCAPLAB_DATA names the data folder"))
        .join(path)
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    paths.sort();
    paths
}

pub fn unzipped(path: &Path) -> Vec<u8> {
    let bytes = std::fs::read(path).unwrap();
    if path.extension().is_none_or(|ending| ending != "gz") {
        return bytes;
    }
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap();
    plain
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut zipped = Vec::new();
    flate2::read::GzEncoder::new(bytes, flate2::Compression::fast())
        .read_to_end(&mut zipped)
        .unwrap();
    zipped
}

/// Another tool's output: a header, and lines of unquoted cells.
pub struct Expected {
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Expected {
    pub fn read(path: &Path, separator: char) -> Self {
        let text = String::from_utf8(unzipped(path)).unwrap();
        let mut lines = text.lines().map(|line| line.split(separator).map(String::from).collect());
        Self { names: lines.next().unwrap(), rows: lines.collect() }
    }

    pub fn column(&self, name: &str) -> Vec<&str> {
        let place = self.names.iter().position(|own| own == name).unwrap();
        self.rows.iter().map(|row| row[place].as_str()).collect()
    }
}

/// A column as a CSV file would have it.
pub fn texts(table: &Table, name: &str) -> Vec<String> {
    let column = table.column(name).unwrap();
    (0..table.row_count()).map(|row| column.values.text(row).unwrap_or_default().into()).collect()
}

pub fn numbers(table: &Table, name: &str) -> Vec<f64> {
    let column = table.column(name).unwrap();
    assert!(column.is_numeric(), "{name} should be numeric");
    (0..table.row_count()).map(|row| column.values.number(row)).collect()
}

#[track_caller]
pub fn assert_close(
    actual: impl IntoIterator<Item = f64>,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
    what: &str,
) {
    let (actual, expected): (Vec<f64>, Vec<f64>) =
        (actual.into_iter().collect(), expected.into_iter().collect());
    assert_eq!(actual.len(), expected.len(), "{what}: lengths");
    for (place, (a, b)) in actual.iter().zip(&expected).enumerate() {
        let agree = (a - b).abs() <= tolerance * b.abs().max(1.0) || a.is_nan() && b.is_nan();
        assert!(agree, "{what}, at {place}: {a} should be {b}");
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{text:?} should say {part:?}");
    }
}

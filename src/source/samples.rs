//! The captures that come with the site, under `samples/`.

pub struct Sample {
    pub key: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// Each class has one file for each recording.
    classes: &'static [&'static str],
    recordings: usize,
}

pub struct SampleFile {
    pub name: String,
    /// Relative to `samples/`.
    pub path: String,
    pub class: &'static str,
}

pub const APPS: Sample = Sample {
    key: "apps",
    title: "Five kinds of encrypted traffic",
    description: "Browsing, video, calls, bulk transfer and a remote shell. \
                  Can a model tell them apart without reading a byte?",
    classes: &["browsing", "call", "shell", "transfer", "video"],
    recordings: 3,
};

pub const SAMPLES: &[&Sample] = &[&APPS];

impl Sample {
    pub fn find(key: &str) -> Option<&'static Self> {
        SAMPLES.iter().copied().find(|sample| sample.key == key)
    }

    pub fn files(&self) -> impl Iterator<Item = SampleFile> {
        self.classes.iter().flat_map(move |&class| {
            (1..=self.recordings).map(move |recording| {
                let name = format!("{class}-{recording}.pcap.gz");
                SampleFile { path: format!("{}/{name}", self.key), name, class }
            })
        })
    }
}

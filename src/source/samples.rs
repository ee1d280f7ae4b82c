//! The captures that come with the site, under `samples/`. Each is frozen: links point at it.

pub struct Sample {
    pub key: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// What the first screen opens it with, as in a link.
    pub settings: &'static str,
    /// Files named CLASS-TAKE: their folder, their classes and their takes.
    takes: &'static [(&'static str, &'static [&'static str], &'static [u8])],
    /// Other files, in the folder of its key.
    others: &'static [&'static str],
}

pub struct SampleFile {
    pub name: String,
    /// Relative to `samples/`.
    pub path: String,
    /// `None` leaves it to the file's name.
    pub class: Option<&'static str>,
}

const KINDS: &[&str] = &["browsing", "call", "shell", "transfer", "video"];

const APPS: Sample = Sample {
    key: "apps",
    title: "Five kinds of encrypted traffic",
    description: "Browsing, video, calls, bulk transfer and a remote shell. Can a model tell them apart without reading a byte?",
    settings: "",
    takes: &[("apps", KINDS, &[1, 2, 3])],
    others: &[],
};

pub const SAMPLES: &[&Sample] = &[
    &APPS,
    &Sample {
        key: "visit",
        title: "A web visit",
        description: "One page loads from six sites, near and far.",
        settings: "rows=packets&page=explore&show=timeline,table",
        takes: &[],
        others: &["visit.pcap.gz"],
    },
    &Sample {
        key: "stream",
        title: "A video stream",
        description: "Tell its resolution while the link changes.",
        settings: "rows=windows&window=2&label=timeline:resolution",
        takes: &[],
        others: &["stream.pcap.gz", "playback.csv"],
    },
    &Sample {
        key: "camera",
        title: "A home camera",
        description: "It encrypts everything, yet its rate shows who is in.",
        settings: "",
        takes: &[],
        others: &["camera.pcap.gz", "activity.csv"],
    },
    &Sample {
        key: "attacks",
        title: "Rare attacks",
        description: "Office traffic hides three scans and three floods.",
        settings: "model=pca&normal=class:normal",
        takes: &[],
        others: &["traffic.pcap.gz", "labels.csv", "timeline.csv"],
    },
    &Sample {
        key: "later",
        title: "The five kinds, later",
        description: "The network and its habits drift away from the model.",
        settings: "model=forest&page=audit&show=drift,moved",
        takes: &[("apps", KINDS, &[1]), ("later", KINDS, &[4, 5, 6])],
        others: &[],
    },
    &Sample {
        key: "flawed",
        title: "A flawed collection",
        description: "A malware detector scores 100%, for the wrong reasons.",
        settings: "use=src_ip,start",
        takes: &[("flawed", &["benign", "malware"], &[1, 2])],
        others: &[],
    },
];

impl Sample {
    pub fn find(key: &str) -> Option<&'static Self> {
        SAMPLES.iter().copied().find(|sample| sample.key == key)
    }

    pub fn files(&self) -> impl Iterator<Item = SampleFile> {
        let file = |folder: &str, name: String, class| SampleFile {
            path: format!("{folder}/{name}"),
            name,
            class,
        };
        let takes = self.takes.iter().flat_map(move |&(folder, classes, takes)| {
            classes.iter().flat_map(move |&class| {
                takes
                    .iter()
                    .map(move |take| file(folder, format!("{class}-{take}.pcap.gz"), Some(class)))
            })
        });
        takes.chain(self.others.iter().map(move |&name| file(self.key, name.into(), None)))
    }
}

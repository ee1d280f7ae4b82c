//! Each parser, and what is then done with its result. None may panic, whatever the bytes.

use std::rc::Rc;

use futures_lite::future::{block_on, poll_once};
use pcaplab::experiment::{Engine, Experiment, link};
use pcaplab::handover::archive;
use pcaplab::lessons::Lesson;
use pcaplab::panels::{self, Format, Query, Question};
use pcaplab::source::Source;

const TABLE: &[u8] = b"start,src_ip,bytes,kind,label\n1700000000,10.0.0.1,3,a,x\n1700000001,10.0.0.2,,b,y\n1700000005,::1,9e9,a,x\n";
const CAPTURE: &[u8] = include_bytes!("../../public/samples/apps/shell-1.pcap.gz");

const OF_CAPTURES: [&str; 7] = [
    "",
    "rows=packets&features=stats,context",
    "rows=packets&features=nprint&nprint=eth,udp,icmp&payload=2",
    "rows=pairs&features=iat,samp_size",
    "rows=windows&window=1000000",
    "rows=netml&features=stats,size,samp_num",
    "pad=64&delay=1&cover=1",
];

/// Settings can ask for minutes of work, so it is dropped after some pauses, as the worker would.
fn briefly<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = Box::pin(work);
    (0..40).find_map(|_| block_on(poll_once(&mut work)))
}

fn engine_of(bytes: &[u8]) -> Engine {
    let engine = Engine::default();
    if let Some(Ok(source)) = briefly(Source::read("file", Rc::new(bytes.to_vec()), |_| Ok(()))) {
        engine.add(0, source);
    }
    engine
}

fn ask(engine: &Engine, settings: pcaplab::settings::Settings, queries: Vec<Query>) {
    let experiment = Experiment { files: vec![0], settings };
    briefly(panels::refusals(engine, &experiment));
    for query in queries {
        briefly(panels::answer(
            engine,
            &Question { experiment: experiment.clone(), selection: None, query },
        ));
    }
}

thread_local! {
    static SHORT_CAPTURE: Vec<u8> = {
        let mut start = vec![0; 4000];
        std::io::Read::read_exact(&mut flate2::read::GzDecoder::new(CAPTURE), &mut start).unwrap_or_default();
        start
    };
}

pub fn run(target: &str, bytes: &[u8]) {
    let (text, table) =
        (String::from_utf8_lossy(bytes), Query::Download(Format::Csv(panels::grid::Rows::All)));
    match target {
        "capture" => {
            let settings = link::parse(OF_CAPTURES[bytes.len() % OF_CAPTURES.len()]).0;
            ask(&engine_of(bytes), settings, vec![table, Query::Packet { row: 0, place: 0 }]);
        }
        "table" => {
            let settings =
                link::parse(["show=boundary", "show=timeline,summary", ""][bytes.len() % 3]).0;
            ask(&engine_of(bytes), settings, vec![Query::Overview, table]);
        }
        "filter" => {
            let capture = SHORT_CAPTURE.with(|bytes| engine_of(bytes));
            for (engine, key) in [
                (&capture, "filter"),
                (&capture, "where"),
                (&engine_of(TABLE), "where"),
                (&engine_of(TABLE), "derive.0"),
            ] {
                ask(engine, link::read([(key, &*text)]).0, vec![Query::Columns]);
            }
        }
        "link" => {
            let settings = link::parse(&text).0;
            let written = link::write(&settings);
            assert_eq!(link::parse(&written).0, settings, "a link must survive being shared");
            ask(
                &SHORT_CAPTURE.with(|bytes| engine_of(bytes)),
                settings,
                vec![Query::Overview, Query::Scores],
            );
        }
        "lesson" => drop(Lesson::parse(&text)),
        "package" => {
            if let Some(Ok(Some((opened, _)))) = briefly(archive::open("file", &bytes.to_vec())) {
                let search = Query::Search(Box::new(opened.saved.clone()));
                ask(
                    &engine_of(TABLE),
                    opened.saved.parsed_settings().0,
                    vec![search, Query::Verdict(opened.results.unwrap_or_default())],
                );
            }
        }
        _ => panic!("there is no target {target}"),
    }
}

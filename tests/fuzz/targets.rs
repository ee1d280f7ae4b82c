//! Each parser, and what is then done with its result. None may panic, whatever the bytes.

#[path = "traffic.rs"]
mod traffic;

use std::rc::Rc;

use futures_lite::future::{block_on, poll_once};
use pcaplab::experiment::{Engine, Experiment, link};
use pcaplab::handover::archive;
use pcaplab::lessons::Lesson;
use pcaplab::panels::{self, Format, Query, Question};
use pcaplab::source::Source;

const TABLE: &[u8] = b"start,src_ip,bytes,kind,label\n1700000000,10.0.0.1,3,a,x\n1700000001,10.0.0.2,,b,y\n1700000005,::1,9e9,a,x\n";
const CAPTURE: &[u8] = include_bytes!("../../public/samples/apps/shell-1.pcap.gz");

/// Between them, these read everything that a filter can.
const FILTERS: &str = "rows=packets&filter=frame || tls.handshake.type || http.host || dns.qry.type || udp.stream \
    || tcp.analysis.ack_rtt || eth.addr || tcp contains 00";

const OF_CAPTURES: [&str; 10] = [
    "",
    FILTERS,
    "tunnels=inner&stray_times=drop",
    "tunnels=outer&duplicates=keep&rows=windows&per_host=1&window_by=packets",
    "rows=packets&features=stats,context",
    "rows=packets&features=nprint&nprint=eth,udp,icmp&payload=2",
    "rows=pairs&features=iat,samp_size",
    "rows=windows&window=1000000",
    "rows=netml&features=stats,size,samp_num",
    "pad=64&delay=1&cover=1",
];

const OF_TABLES: [&str; 6] = [
    "",
    "show=boundary",
    "show=timeline,summary",
    "delimiter=space&encoding=windows-1252",
    "header=row_names&utc_offset=5.5",
    "column.0.name=column1&column.0.type=time&column.1.name=column2&column.1.type=number",
];

/// Settings can ask for minutes of work, so it is dropped after some pauses, as the worker would.
fn briefly<T>(work: impl Future<Output = T>) -> Option<T> {
    within(40, work)
}

fn within<T>(pauses: usize, work: impl Future<Output = T>) -> Option<T> {
    let mut work = Box::pin(work);
    (0..pauses).find_map(|_| block_on(poll_once(&mut work)))
}

fn engine_of(bytes: &[u8]) -> Engine {
    let engine = Engine::default();
    add(&engine, 0, bytes);
    engine
}

fn add(engine: &Engine, id: u32, bytes: &[u8]) {
    let name = format!("file-{id}");
    if let Some(Ok(source)) = briefly(Source::read(&name, Rc::new(bytes.to_vec()), |_| Ok(()))) {
        engine.add(id, source);
    }
}

fn ask(engine: &Engine, settings: pcaplab::settings::Settings, queries: Vec<Query>) {
    let experiment = Experiment { files: vec![0, 1], settings };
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
        "payloads" | "quic" => {
            let capture = if target == "quic" {
                traffic::of_quic_frames(bytes)
            } else {
                traffic::of_payloads(bytes)
            };
            ask(
                &engine_of(&capture),
                link::parse(FILTERS).0,
                vec![table, Query::Packet { row: 0, place: 0 }],
            );
        }
        "labels" => {
            let engine = SHORT_CAPTURE.with(|capture| engine_of(capture));
            add(&engine, 1, bytes);
            let settings =
                link::parse(["window=5", "rows=packets&show=timeline"][bytes.len() % 2]).0;
            // Proposing a zone pauses for each that it tries.
            within(
                600,
                engine
                    .run(&Experiment { files: vec![0, 1], settings: settings.clone() })
                    .labelled(),
            );
            ask(&engine, settings, vec![Query::Overview]);
        }
        "table" => {
            let settings = link::parse(OF_TABLES[bytes.len() % OF_TABLES.len()]).0;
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

//! Seeded property tests.

use std::rc::Rc;

use futures_lite::{StreamExt, stream};
use pcaplab::base::Random;
use pcaplab::source::{Chunks, File, Source};

use crate::support::*;
use crate::wire::*;

struct InPieces(Vec<u8>, usize);

impl File for InPieces {
    fn chunks(&self, offset: u64) -> Chunks {
        stream::iter(
            self.0[offset as usize..]
                .chunks(self.1)
                .map(|chunk| Ok(chunk.to_vec()))
                .collect::<Vec<_>>(),
        )
        .boxed_local()
    }
}

fn traffic(random: &mut Random, packets: usize) -> Vec<(f64, Vec<u8>)> {
    let packet = |place: usize| {
        let client = ([10, 0, 0, random.below(3) as u8], 2000 + random.below(5) as u16);
        let (from, to) = if random.below(2) == 0 { (client, B) } else { (B, client) };
        let numbers = (random.below(3000) as u32, random.below(3000) as u32);
        let frame = match random.below(8) {
            0 => ethernet(0x0806, &[0; 28]),
            1 => ethernet(0x0800, &dns("a.example", Some(B.0))),
            2 => ethernet(
                0x86dd,
                &ipv6([1, 2], 6, &segment(from, to, ACK, numbers, &client_hello("b.example", 9))),
            ),
            3 => ethernet(0x0800, &udp(from, to, random.below(1400))),
            _ => ethernet(
                0x0800,
                &tcp(from, to, random.below(32) as u16, numbers, random.below(1400)),
            ),
        };
        ((place * place) as f64 / 50.0 + random.fraction(), frame)
    };
    (0..packets).map(packet).collect()
}

fn files(random: &mut Random, packets: usize) -> Vec<Vec<u8>> {
    let traffic = traffic(random, packets);
    let blocks = traffic
        .iter()
        .flat_map(|(time, frame)| enhanced(0, (time * 1e6) as u64, frame, &option(1, b"note")));
    let pcapng: Vec<u8> = [section(), interface(ETHERNET, &[]), blocks.collect()].concat();
    let table: String = (0..packets * 30)
        .map(|n| format!("{n},\"é {}\n\",{}\n", n % 7, random.fraction()))
        .collect();
    let pcap = pcap(ETHERNET, traffic);
    vec![gzip(&pcap), pcap, gzip(&pcapng), pcapng, format!("n,text,share\n{table}").into_bytes()]
}

fn in_pieces(bytes: &[u8], len: usize) -> Lab {
    let mut lab = Lab::default();
    lab.add(
        block_on(Source::read("file", Rc::new(InPieces(bytes.to_vec(), len)), |_| Ok(()))).unwrap(),
    );
    lab
}

fn cells(lab: &Lab) -> Vec<Vec<String>> {
    let table = lab.table("rows=packets; features=nprint; nprint=udp; payload=1");
    table.columns.iter().map(|column| texts(&table, &column.name)).collect()
}

#[test]
fn any_chunk_size_gives_the_same_result() {
    let mut random = Random::new(1);
    for file in files(&mut random, 40) {
        let whole = cells(&Lab::one(&file));
        for len in [1, 2, 7, 16, 511].into_iter().chain((0..10).map(|_| 1 + random.below(5000))) {
            assert!(cells(&in_pieces(&file, len)) == whole, "chunks of {len}");
        }
    }
}

#[test]
fn files_of_several_megabytes_lose_nothing_at_read_boundaries() {
    let files = files(&mut Random::new(2), 6000);
    assert!(files[1].len() > 3_000_000 && files[4].len() > 2_000_000);
    for (file, rows) in files.iter().zip([6000, 6000, 6000, 6000, 180_000]) {
        for len in [65_537, 1 << 20] {
            assert_eq!(in_pieces(file, len).table("rows=packets; label=none").row_count(), rows);
        }
    }
}

#[test]
fn a_file_cut_anywhere_never_panics_and_keeps_its_whole_packets() {
    for file in files(&mut Random::new(3), 4) {
        let mut most = 0;
        for len in 0..=file.len() {
            let packets = read("file", &file[..len])
                .ok()
                .and_then(|source| Some(source.capture()?.packets.len()))
                .unwrap_or(0);
            assert!(packets >= most, "cut at {len}");
            most = packets;
        }
        assert_eq!(most, if file.starts_with(b"n,") { 0 } else { 4 });
    }
}

#[test]
fn damage_never_panics() {
    let mut random = Random::new(4);
    let (files, mut readable) = (files(&mut random, 12), 0);
    for round in 0..1500 {
        let mut file = files[[1, 3, 4][round % 3]].clone();
        for _ in 0..1 + random.below(40) {
            let place = random.below(file.len());
            file[place] = [0, 0xff, random.below(256) as u8][random.below(3)];
        }
        let Ok(source) = read("file", &file) else { continue };
        let mut lab = Lab::default();
        lab.add(source);
        let settings = [
            "",
            "rows=packets; features=stats,nprint,context; nprint=icmp",
            "rows=netml; features=stats,samp_num",
            "rows=windows; window=1e7",
        ][round % 4];
        readable += usize::from(block_on(lab.run(settings).report()).is_ok());
    }
    assert!(readable > 500, "{readable}");
}

#[test]
fn packets_read_equal_packets_used_plus_packets_skipped() {
    for seed in 0..20 {
        let lab = Lab::one(pcap(ETHERNET, traffic(&mut Random::new(seed), 300)));
        for settings in [
            "",
            "min_packets=3; direction=one-way",
            "rows=packets; filter=tcp; per_class=9",
            "rows=pairs; server=a.ex",
            "rows=netml",
            "rows=windows; window=9; per_host=1; group=4",
            "idle_timeout=5; where=bytes > 900; unique=1",
        ] {
            let dataset = &block_on(lab.run(settings).labelled()).unwrap().dataset;
            let mut used: Vec<u32> = dataset
                .all_rows()
                .into_iter()
                .flat_map(|row| dataset.packets(row).to_vec())
                .collect();
            used.sort_unstable();
            assert!(used.is_sorted_by(|a, b| a < b), "{settings}: a packet is in two rows");
            let account = &dataset.accounts[0];
            assert_eq!((account.read, account.used), (300, used.len()), "{settings}");
            assert_eq!(
                used.len() + account.skipped.iter().map(|skip| skip.1).sum::<usize>(),
                300,
                "{settings}"
            );
        }
    }
}

//! Throughput and latency from a few packets.

use serde_json::json;

use super::{Exercise, Task, between};
use crate::base::{Order, Random, Unit};

pub fn exercise(random: &mut Random) -> Exercise {
    let (opening, size) = (between(random, 8, 45) * 2.0, between(random, 6, 14) * 100.0);
    let first_ms = opening + between(random, 2, 9);
    let (mut sent, mut trips, mut lines) = (
        first_ms,
        Vec::new(),
        vec![(0.0, true, "SYN".to_string(), 0.0), (opening, false, "SYN, ACK".into(), 0.0)],
    );
    for segment in 1..=3u8 {
        let trip = opening + between(random, 0, 3) + f64::from(segment) * 3.0;
        let end = f64::from(segment) * size;
        lines.extend([
            (sent, true, format!("bytes {} to {end}", end - size + 1.0), size),
            (sent + trip, false, format!("ACK up to {end}"), 0.0),
        ]);
        trips.push(trip);
        sent += between(random, 1, 4);
    }
    lines.smallest_first(|own| own.0);
    let (mean, seconds) =
        (trips.iter().sum::<f64>() / 3.0, (lines[lines.len() - 1].0 - first_ms) / 1000.0);
    let (kilobits, show) =
        (3.0 * size * 8.0 / seconds / 1000.0, |number| Unit::Plain.format(number));
    let tasks = vec![
        Task::number(
            "What is the round-trip time of the handshake, in ms?",
            opening,
            format!("{opening} ms pass from the SYN to its answer."),
        ),
        Task::number(
            "What is the mean round-trip time of the data, in ms?",
            mean,
            format!(
                "Pair each segment with the ACK of its last byte: ({} + {} + {}) / 3 = {} ms.",
                trips[0],
                trips[1],
                trips[2],
                show(mean)
            ),
        ),
        Task::number(
            "What is the throughput of data from its first segment to its last ACK, in kbit/s?",
            kilobits,
            format!(
                "{} bytes are {} bits. In {seconds} s, that is {} kbit/s.",
                show(3.0 * size),
                show(24.0 * size),
                show(kilobits)
            ),
        ),
    ];
    let line = |(ms, is_out, what, data): &(f64, bool, String, f64)| {
        vec![
            ms.to_string(),
            if *is_out { "client → server" } else { "server → client" }.into(),
            what.clone(),
            data.to_string(),
        ]
    };
    let headings = ["Time (ms)", "Direction", "Packet", "Bytes of data"].map(String::from).to_vec();
    let table: Vec<Vec<String>> = [headings].into_iter().chain(lines.iter().map(line)).collect();
    Exercise {
        table: table.clone(),
        ..Exercise::new(
            "A client opens a connection and uploads three segments. This was captured at the client.",
            &json!(table),
            tasks,
        )
    }
}

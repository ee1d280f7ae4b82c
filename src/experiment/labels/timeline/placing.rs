//! Which entry of a timeline a row falls under.

use crate::table::Origin;

pub fn nearest_event(
    spans: &[(i64, Option<i64>)],
    reach_ns: i64,
    origin: &Origin,
) -> Option<usize> {
    let first = spans.partition_point(|span| span.0 + reach_ns < origin.time_ns);
    let near = (first..spans.len()).take_while(|&event| spans[event].0 - reach_ns <= origin.end_ns);
    near.min_by_key(|&event| spans[event].0.abs_diff(origin.time_ns))
}

/// A stretch of time in which one entry holds. It does not include its end.
pub struct Stretch {
    start_ns: i64,
    end_ns: i64,
    entry: usize,
}

/// Ascending and apart. Where entries overlap, the one that began last holds. One whose end was left
/// out lasts for `event_ns` if it is an event, and otherwise until the next.
pub fn stretches(spans: &[(i64, Option<i64>)], event_ns: Option<i64>) -> Vec<Stretch> {
    let next_start = |entry: usize| spans.get(entry + 1).map_or(i64::MAX, |next| next.0);
    let mut stretches = Vec::new();
    let mut open: Vec<(usize, i64)> = Vec::new();
    for (entry, &(start_ns, end_ns)) in spans.iter().enumerate() {
        let usual_end_ns =
            event_ns.map_or(next_start(entry), |length_ns| start_ns.saturating_add(length_ns));
        open.push((entry, end_ns.unwrap_or(usual_end_ns).max(start_ns.saturating_add(1))));
        let mut now_ns = start_ns;
        while now_ns < next_start(entry)
            && let Some(&(holder, until_ns)) = open.last()
        {
            let end_ns = until_ns.min(next_start(entry));
            if end_ns > now_ns {
                stretches.push(Stretch { start_ns: now_ns, end_ns, entry: holder });
                now_ns = end_ns;
            }
            open.pop_if(|_| until_ns <= now_ns);
        }
    }
    stretches
}

/// The entry that holds when a row starts, or else the first that begins while it lasts.
pub fn overlapping(stretches: &[Stretch], origin: &Origin) -> Option<usize> {
    let next = stretches.get(stretches.partition_point(|own| own.end_ns <= origin.time_ns))?;
    (next.start_ns <= origin.time_ns || next.start_ns < origin.end_ns).then_some(next.entry)
}

//! What disguising the traffic does to a model, and what it costs the sender.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::Result;
use crate::capture::disguise::{COVER, DELAY, PAD};
use crate::evaluate::split::Part;
use crate::experiment::Run;
use crate::refuse;
use crate::settings::{Setting, UNSET};

crate::choices! {
    Disguise {
        Pad = "pad", "Padding";
        Delay = "delay", "Delay";
        Cover = "cover", "Cover";
    }
}

pub const DISGUISE: Setting = Setting::one_of::<Disguise>("disguise", "Disguise").help(
    "Padding hides sizes, delay blurs timing, and cover traffic hides when something happens.",
);

#[derive(Serialize)]
pub struct Evasion {
    pub measure: &'static str,
    pub disguise: &'static str,
    pub baseline: f64,
    /// The first is the traffic as it was.
    pub levels: Vec<Level>,
}

#[derive(Serialize)]
pub struct Level {
    /// The value of the disguise's setting.
    pub amount: f64,
    /// For a delay, the mean seconds added to a packet. Otherwise the bytes added for each real one.
    pub overhead: f64,
    pub as_trained: f64,
    pub retrained: f64,
}

impl Disguise {
    pub fn setting(self) -> &'static Setting {
        [&PAD, &DELAY, &COVER][self as usize]
    }

    fn amounts(self) -> &'static [f64] {
        match self {
            Self::Pad => &[64.0, 128.0, 256.0, 512.0, 1024.0, 1514.0],
            Self::Delay => &[0.002, 0.01, 0.05, 0.2, 1.0, 5.0],
            Self::Cover => &[0.1, 0.25, 0.5, 1.0, 2.0, 4.0],
        }
    }
}

impl Run<'_> {
    pub async fn evasion(&self) -> Result<Evasion> {
        let disguise: Disguise = self.settings.choice(&DISGUISE);
        let plain = self.with(disguise.setting(), UNSET).judged().await?;
        if !plain.labelled().await?.dataset.has_packets() {
            refuse!("This changes packets, and a table has none. Drop the captures themselves.");
        }
        let (fit, marked) = (plain.fit().await?, plain.marked().await?);
        let (decision, score) = (plain.decision(&fit).await?, marked.score());
        let mut levels =
            vec![Level { amount: 0.0, overhead: 0.0, as_trained: score, retrained: score }];
        for &amount in disguise.amounts() {
            let changed = plain.same_sides(plain.with(disguise.setting(), amount)).await?;
            if changed.labelled().await?.classes != plain.labelled().await?.classes {
                refuse!(
                    "The disguise changes the labels themselves. Label by something that it leaves alone."
                );
            }
            let carried = changed.carry_over(&fit).await?;
            let rows =
                carried.job.usable_rows(changed.split().await?.rows(changed.live_part().await?));
            let predictions = carried.predict(&carried.affordable(&rows, 1)).await?;
            levels.push(Level {
                amount,
                overhead: plain.overhead(&changed, disguise).await?,
                as_trained: changed.mark(&carried, &predictions, decision).await?.score(),
                // Once nothing varies, all that is left is to guess.
                retrained: changed.marked().await.map_or(marked.baseline(), |own| own.score()),
            });
        }
        let (measure, disguise) = (marked.name(), disguise.setting().key);
        Ok(Evasion { measure, disguise, baseline: marked.baseline(), levels })
    }

    /// `changed`, with each row on the side that its real packets are on in this run.
    async fn same_sides<'a>(&self, changed: Run<'a>) -> Result<Run<'a>> {
        let (before, after) = (self.labelled().await?, changed.labelled().await?);
        let (files, split) = (self.files().await?, self.split().await?);
        let mut of_packet: Vec<Vec<Option<Part>>> =
            files.inputs().iter().map(|input| vec![None; input.capture.packets.len()]).collect();
        let mut of_window = FxHashMap::default();
        for ((row, origin), &part) in (0..).zip(before.dataset.origins.iter()).zip(&split.of_row) {
            let packets = before.dataset.packets(row).iter();
            packets.for_each(|&packet| of_packet[origin.file as usize][packet as usize] = part);
            of_window
                .extend(origin.group.is_none().then_some(((origin.file, origin.time_ns), part)));
        }
        let mut last = None;
        let part = |(row, origin): (u32, &crate::table::Origin)| {
            let real = after
                .dataset
                .packets(row)
                .iter()
                .find_map(|&p| of_packet[origin.file as usize].get(p as usize));
            last = real.or(of_window.get(&(origin.file, origin.time_ns))).copied().unwrap_or(last);
            last.filter(|_| after.codes[row as usize] != crate::base::NONE)
        };
        let parts = (0..).zip(after.dataset.origins.iter()).map(part).collect();
        Ok(changed.with_split(self.key(crate::experiment::catalog::Stage::Split), parts))
    }

    async fn overhead(&self, changed: &Run<'_>, disguise: Disguise) -> Result<f64> {
        let (before, after) = (self.files().await?, changed.files().await?);
        let (before, after) = (before.inputs(), after.inputs());
        let [before, after] =
            [&before, &after].map(|inputs| inputs.iter().flat_map(|input| &input.capture.packets));
        if disguise == Disguise::Delay {
            let delays =
                before.zip(after).map(|(sent, held)| (held.time_ns - sent.time_ns) as f64 / 1e9);
            return Ok(delays.collect::<crate::base::stats::Moments>().mean());
        }
        let [before, after] =
            [before, after].map(|packets| packets.map(|p| f64::from(p.wire_len)).sum::<f64>());
        Ok(after / before - 1.0)
    }
}

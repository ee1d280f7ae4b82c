//! The score within each class, file, period or value of a column.

use super::Study;
use super::drift::PERIODS;
use crate::base::{NONE, Order, Result};
use crate::evaluate::{Marked, Measure};
use crate::experiment::Run;
use crate::refuse;
use crate::settings::Setting;

pub const BY: Setting = Setting::text("by", "For each")
    .help(
        "What the scores are broken down by: class, period, or the name of a column such as file.",
    )
    .default("class");

const MOST_GROUPS: usize = 20;

impl Run<'_> {
    /// The live answers by group. Of many values of a column, the commonest.
    pub async fn grouped_answers(&self) -> Result<Vec<(String, Marked)>> {
        let (labelled, mut marked) = (self.labelled().await?, self.judged().await?.marked().await?);
        // Within a group a class may be alone, where only plain accuracy means anything.
        if marked.measure != Measure::R2 {
            marked.measure = Measure::Accuracy;
        }
        let (names, codes) = match self.settings.get(&BY) {
            "class" => (labelled.classes.clone(), labelled.codes.clone()),
            "period" => {
                let periods = self.equal_periods(self.settings.whole(&PERIODS)).await?;
                (periods.names, periods.of_row)
            }
            name => {
                let table = self.table().await?;
                let texts = table.column(name)?.values.to_texts();
                (texts.dictionary.iter().cloned().collect(), texts.codes.clone())
            }
        };
        let mut sizes: Vec<(u32, usize)> = (0..names.len() as u32).map(|code| (code, 0)).collect();
        let live = marked.answers.iter().map(|answer| codes[answer.row as usize]);
        live.filter(|&code| code != NONE).for_each(|code| sizes[code as usize].1 += 1);
        sizes.retain(|&(_, rows)| rows > 0);
        if sizes.is_empty() {
            refuse!("None of the scored rows has a value there. Choose another column.");
        }
        // Among many groups, those of a row or two only crowd out the ones that can be judged.
        if sizes.len() > MOST_GROUPS / 2 && sizes.iter().any(|&(_, rows)| rows > 2) {
            sizes.retain(|&(_, rows)| rows > 2);
        }
        if sizes.len() > MOST_GROUPS || !["class", "period"].contains(&self.settings.get(&BY)) {
            sizes.order_by(|&(_, rows)| std::cmp::Reverse(rows));
            sizes.truncate(MOST_GROUPS);
        }
        let group = |(code, _): (u32, usize)| {
            (names[code as usize].clone(), marked.only(|row| codes[row as usize] == code))
        };
        Ok(sizes.into_iter().map(group).collect())
    }

    pub async fn breakdown(&self) -> Result<Study> {
        let (groups, mut estimates) = (self.grouped_answers().await?, Vec::new());
        for (name, marked) in &groups {
            estimates.push(self.estimate(name, marked).await?);
        }
        Ok(Study { measure: groups[0].1.name(), estimates })
    }
}

//! The model without each family of features, and with nothing else.

use indexmap::IndexMap;

use super::{Estimate, Study};
use crate::base::{Order, Result};
use crate::experiment::Run;
use crate::refuse;
use crate::settings::Choices;
use crate::table::{Column, Measures, Role, Values, plain_name};

/// The smallest families beyond this many are taken together.
const MOST_FAMILIES: usize = 8;
const THE_REST: &str = "the rest";

fn family_of(column: &Column, is_imported: bool) -> String {
    let name = plain_name(column.family.as_deref().unwrap_or(&column.name));
    let words: Vec<&str> = name.split('_').collect();
    let mentions = |known: &[&str]| words.iter().any(|word| known.contains(word));
    match column.measures {
        _ if column.role != Role::Feature => column.role.choice().label.to_lowercase(),
        _ if matches!(*column.values, Values::Bit(..)) => {
            format!("{} bits", words[words.len().saturating_sub(2)])
        }
        _ if column.family.is_some() => name.clone(),
        Measures::SIZES => "sizes".into(),
        Measures::TIMES => "timing".into(),
        Measures::COUNTS => "counts".into(),
        mixed if !mixed.is_empty() => "rates".into(),
        _ if !is_imported => "protocol".into(),
        _ if mentions(&["flag", "flags"]) && column.is_numeric() => "flags".into(),
        _ if mentions(&["rate", "s"]) => "rates".into(),
        _ if mentions(&["bytes", "length", "len", "size"]) => "sizes".into(),
        _ if mentions(&["duration", "iat", "gap", "idle", "active", "time"]) => "timing".into(),
        _ if mentions(&["count", "packets", "pkts", "num"]) => "counts".into(),
        _ if !column.is_numeric() => "categories".into(),
        // Other families hold columns of each direction too.
        _ if mentions(&["fwd", "bwd", "src", "dst", "orig", "resp"]) => THE_REST.into(),
        _ => words[0].into(),
    }
}

impl Run<'_> {
    async fn families(&self) -> Result<Vec<(String, Vec<Column>)>> {
        let (columns, is_imported) =
            (self.input_columns().await?, !self.labelled().await?.dataset.has_packets());
        let gather = |name: &dyn Fn(&Column) -> String| {
            let mut families: IndexMap<String, Vec<Column>, rustc_hash::FxBuildHasher> =
                IndexMap::default();
            columns
                .iter()
                .for_each(|column| families.entry(name(column)).or_default().push(column.clone()));
            Vec::from_iter(families)
        };
        let mut families = gather(&|column| family_of(column, is_imported));
        if let [(name, words)] = &families[..]
            && matches!(*words[0].values, Values::Sparse(..))
        {
            // Words come commonest first.
            let size = words.len().div_ceil(4);
            let part = |(place, own): (usize, &[Column])| {
                (
                    format!(
                        "{} {} to {}",
                        name.trim_end_matches(['_', '*']).to_string() + "s",
                        place * size + 1,
                        place * size + own.len()
                    ),
                    own.to_vec(),
                )
            };
            return Ok(words.chunks(size).enumerate().map(part).collect());
        }
        if families.len() == 1 || is_imported && columns.len() <= MOST_FAMILIES {
            families = gather(&|column| column.name.clone());
        }
        if families.len() > MOST_FAMILIES {
            families
                .order_by(|(name, columns)| (name == THE_REST, std::cmp::Reverse(columns.len())));
            let rest =
                families.split_off(MOST_FAMILIES - 1).into_iter().flat_map(|family| family.1);
            families.push((THE_REST.into(), rest.collect()));
        }
        Ok(families)
    }

    pub async fn ablation(&self) -> Result<Study> {
        let run = self.judged().await?;
        let (all, columns, families) =
            (run.marked().await?, run.input_columns().await?, run.families().await?);
        if families.len() < 2 {
            refuse!("The model sees one feature, so there is nothing to leave out.");
        }
        let whole = run.estimate("All features", &all).await?;
        let remark = crate::base::words::count(columns.len(), "column");
        let mut estimates = vec![Estimate { baseline: Some(all.baseline()), remark, ..whole }];
        for (is_kept, word) in [(false, "Without"), (true, "Only")] {
            for (family, members) in &families {
                let names: rustc_hash::FxHashSet<&str> =
                    members.iter().map(|own| own.name.as_str()).collect();
                let kept =
                    columns.iter().filter(|column| names.contains(column.name.as_str()) == is_kept);
                let (name, kept) = (format!("{word} {family}"), Vec::from_iter(kept.cloned()));
                estimates.push(match run.fit_on(&kept, usize::MAX).await {
                    Ok(fit) => Estimate {
                        remark: crate::base::words::count(kept.len(), "column"),
                        ..run.estimate(name, &run.marked_of(&fit).await?).await?
                    },
                    Err(_) => Estimate::impossible(name, "nothing varies"),
                });
            }
        }
        Ok(Study { measure: all.name(), estimates })
    }
}

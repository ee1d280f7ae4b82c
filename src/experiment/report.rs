//! An experiment's results as JSON.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Run;
use super::audit::Finding;
use super::operating::{FPR, RECALL};
use super::scores::{NumberScores, Parts, Scores};
use super::trial::TRY_NAME;
use super::view::SHOW;
use crate::base::{Notice, Result};
use crate::evaluate::deployment;
use crate::learn::Task;
use crate::settings::{Choices, Panel};

impl Run<'_> {
    /// All that there is to say about the data: first about the files, then about the rows.
    pub async fn notices(&self) -> Result<Vec<Notice>> {
        let files = self.files().await?;
        let mut notices: Vec<Notice> =
            files.as_read().flat_map(|source| source.notices.clone()).collect();
        notices.extend(files.notices.clone());
        notices.extend(
            self.labelled().await.iter().flat_map(|labelled| labelled.dataset.notices.clone()),
        );
        Ok(notices)
    }

    /// The results, the audit, and the numbers behind the panels on show.
    pub async fn report(&self) -> Result<Value> {
        let (mut report, fit) = (self.results().await?, self.fit().await?);
        report["audit"] = self.audit(false).await?.findings.iter().map(finding).collect();
        let shown = self.settings.choices::<Panel>(&SHOW);
        let asks_for_deployment = deployment::SETTINGS
            .iter()
            .chain(&[&RECALL, &FPR])
            .any(|own| self.settings.is_set(own));
        let is_deployed =
            asks_for_deployment && matches!(fit.job.task, Task::Classification | Task::Anomaly);
        for panel in shown.into_iter().chain(is_deployed.then_some(Panel::Deployment)) {
            if let Some((name, numbers)) = self.numbers_behind(panel).await? {
                report[name] = numbers;
            }
        }
        Ok(report)
    }

    pub(crate) async fn results(&self) -> Result<Value> {
        let (files, labelled, fit) =
            (self.files().await?, self.labelled().await?, self.fit().await?);
        let usage = self.usage().await?;
        let accounts = files.data.iter().zip(&labelled.dataset.accounts).map(|(source, account)| {
            let skipped: Map<String, Value> = account.skipped.iter().map(|(why, count)| (why.clone(), json!(count))).collect();
            json!({"name": source.name, "read": account.read, "used": account.used, "skipped": skipped})
        });
        let left_out = usage.table.columns.iter().zip(&usage.left_out);
        let left_out = left_out.filter_map(|(column, why)| {
            Some((column.family.as_deref().unwrap_or(&column.name).into(), json!((*why)?)))
        });
        let features = &fit.recipe().features;
        let mut report = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "settings": Map::from_iter(self.settings.iter().map(|(key, value)| (key.into(), json!(value)))),
            "files": accounts.collect::<Vec<_>>(),
            "rows": labelled.dataset.len(),
            "row": labelled.dataset.noun,
            "label": labelled.method.key(),
            "classes": labelled.classes,
            "model": fit.job.model.key,
            "task": fit.job.task,
            "target": fit.job.target.as_ref().map(|column| &column.name),
            "features": features.iter().map(|feature| feature.name()).collect::<Vec<_>>(),
            "logged": features.iter().filter(|f| f.transform.log.is_some()).map(|f| f.name()).collect::<Vec<_>>(),
            "left_out": Map::from_iter(left_out),
            "split": self.describe_split().await?,
        });
        match self.scores(&fit).await? {
            Scores::Classes(parts) => add_parts(&mut report, &parts, |scores| json!(scores)),
            Scores::Numbers(parts) => add_parts(&mut report, &parts, number_scores),
            Scores::Clusters(scores) => {
                report["split"] = json!("Clustering holds nothing out.");
                report["clusters"] = json!(scores);
            }
            Scores::Projection(scores) => report["projection"] = json!(scores),
            Scores::Anomalies(scores) => report["anomalies"] = json!(scores),
        }
        if !self.settings.indexed(&TRY_NAME).is_empty() {
            let outputs = fit.model.predict(self.typed_row(&fit, None)?.view());
            report["typed_row"] = json!(
                outputs
                    .iter()
                    .map(|&output| fit.target_transform.invert(output))
                    .collect::<Vec<_>>()
            );
        }
        Ok(report)
    }

    /// What a panel adds to the results, and under which name.
    pub(super) async fn numbers_behind(
        &self,
        panel: Panel,
    ) -> Result<Option<(&'static str, Value)>> {
        let numbers = match panel {
            Panel::Folds => {
                return Ok(Some(("cross_validation", json!(self.cross_validate().await?))));
            }
            Panel::Deployment | Panel::BaseRate => {
                return Ok(Some(("deployment", json!(self.at_work().await?))));
            }
            Panel::Splits => json!(self.splits().await?),
            Panel::Seeds => json!(self.seeds().await?),
            Panel::Paired => json!(self.paired().await?),
            Panel::Intervals => json!(self.intervals().await?),
            Panel::Ablation => json!(self.ablation().await?),
            Panel::Breakdown => json!(self.breakdown().await?),
            Panel::Drift => json!(self.drift().await?),
            Panel::Moved => json!(self.moved().await?),
            Panel::Evasion => json!(self.evasion().await?),
            Panel::WhatIf => json!(self.what_if(None).await?),
            _ => return Ok(None),
        };
        Ok(Some((panel.choice().key, numbers)))
    }
}

fn finding(Finding { check, severity, title, text, columns, fix, .. }: &Finding) -> Value {
    let fix = fix.as_ref().map(|fix| {
        let settings =
            Map::from_iter(fix.settings.iter().map(|(key, value)| (key.clone(), json!(value))));
        json!({"label": fix.label, "settings": settings, "before": fix.before, "after": fix.after})
    });
    json!({"check": check, "severity": severity, "title": title, "text": text, "columns": columns, "fix": fix})
}

fn add_parts<T: Serialize>(report: &mut Value, parts: &Parts<T>, to_json: impl Fn(&T) -> Value) {
    let named = [
        ("training", Some(&parts.training)),
        ("validation", parts.validation.as_ref()),
        ("baseline", Some(&parts.baseline)),
        ("test", parts.test.as_ref()),
    ];
    for (name, scores) in named {
        scores.inspect(|scores| report[name] = to_json(scores));
    }
}

/// The scores in the target's units, with those of the logs inside them.
fn number_scores(scores: &NumberScores) -> Value {
    let mut value = json!(scores.plain);
    scores.on_logs.as_ref().inspect(|on_logs| value["on_logs"] = json!(on_logs));
    value
}

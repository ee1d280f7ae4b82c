//! The Python itself, cell by cell.

use super::estimators::{self, IMPORTS};
use super::{Export, TABLE};
use crate::base::Result;
use crate::experiment::fit::{CLASS_WEIGHT, ClassWeight, Fit};
use crate::experiment::inputs::SCALE;
use crate::experiment::scores::Scores;
use crate::learn::{SEED, Task};
use crate::settings::Choices;
use crate::table::export::defused;
use crate::table::{Column, Values};

const LINE: usize = 96;

/// As the table spells it. A JSON string is also a Python one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(defused(text)).to_string()
}

/// `NAME = [...]`, wrapped if it is long.
fn constant(name: &str, [open, close]: [char; 2], items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < LINE - 6 => line.extend([", ", &item]),
            _ => lines.push(item),
        }
    }
    match &lines[..] {
        [] | [_] => format!("{name} = {open}{}{close}\n", lines.concat()),
        _ => format!("{name} = {open}\n    {},\n{close}\n", lines.join(",\n    ")),
    }
}

fn names(name: &str, columns: &[&Column]) -> String {
    constant(name, ['[', ']'], columns.iter().map(|column| quoted(&column.name)))
}

impl Export<'_> {
    pub(super) async fn cells(&self) -> Result<Vec<String>> {
        let (scoring, name, score) = self.scoring().await?;
        let body = vec![
            self.reading().await?,
            self.preparing(),
            estimators::definition(&self.fit, &self.run.settings)? + &self.fitting(),
            format!("{scoring}print(f\"{name}: {{score:.4f}}\")  # Pcaplab got {score:.4}.\n"),
        ];
        let code = body.concat();
        let import = |(module, names): &(&str, &[&str])| {
            let is_used = |name: &&str| {
                code.split(|own: char| !own.is_alphanumeric() && own != '_')
                    .any(|word| word == *name)
            };
            let used = Vec::from_iter(names.iter().copied().filter(is_used));
            (!used.is_empty()).then(|| format!("from {module} import {}\n", used.join(", ")))
        };
        let head = format!(
            "\"\"\"{}, as set up in Pcaplab {}. It needs pandas and scikit-learn.\"\"\"\n\n{}import pandas as pd\n{}\nSEED = {}\n",
            self.fit.job.model.label,
            env!("CARGO_PKG_VERSION"),
            if code.contains("np.") { "import numpy as np\n" } else { "" },
            IMPORTS.iter().filter_map(import).collect::<String>(),
            self.run.settings.get(&SEED),
        );
        Ok([vec![head], body].concat())
    }

    async fn reading(&self) -> Result<String> {
        let columns = self.columns();
        let categories = Vec::from_iter(columns.iter().filter(|column| !column.is_numeric()));
        let (scored, remark) = match self.fit.job.task {
            Task::Anomaly => ("scored", "It learns from normal rows, and scores the others."),
            Task::Clustering | Task::Embedding => ("training", "Nothing is held out."),
            _ => (
                self.run.live_part().await?.choice().key,
                "Leave the test rows alone until the end.",
            ),
        };
        let label = if self.fit.job.target.is_some() { "" } else { "\"label\", " };
        Ok(format!(
            "{}table = pd.read_csv(\n    \"{TABLE}\",\n    dtype=dict.fromkeys([{label}*CATEGORIES], str),\n    keep_default_na=False,\n    na_values=[\"\"],\n)\n\
             # The table holds the columns that the model sees, and Pcaplab's split.\n# {remark}\n\
             train, scored = table[table.split == \"training\"], table[table.split == \"{scored}\"]\n",
            names("CATEGORIES", &categories)
        ))
    }

    /// The steps that a fit takes numbers through, and the code that they need first.
    fn number_steps(&self, fit: &Fit) -> (String, String) {
        let logged = fit
            .recipe()
            .features
            .iter()
            .filter_map(|own| Some((&own.column.name, own.transform.log?.knee)));
        let knees: Vec<String> =
            logged.map(|(name, knee)| format!("{}: {knee:e}", quoted(name))).collect();
        let mut steps = vec![
            "SimpleImputer(strategy=\"median\", keep_empty_features=True).set_output(transform=\"pandas\")",
        ];
        let mut lead = String::new();
        if !knees.is_empty() {
            lead = format!(
                "# Heavy-tailed columns get logs, which are linear below these values.\n{}\n\ndef logs(X):\n    \
                 return X.apply(lambda x: np.sign(x) * np.log10(1 + x.abs() / KNEES[x.name]) if x.name in KNEES else x)\n\n\n",
                constant("KNEES", ['{', '}'], knees.into_iter())
            );
            steps.push("FunctionTransformer(logs)");
        }
        steps.extend(
            (fit.job.model.needs_scaling && self.run.settings.is_on(&SCALE))
                .then_some("StandardScaler()"),
        );
        (lead, format!("make_pipeline(\n    {},\n)", steps.join(",\n    ")))
    }

    fn preparing(&self) -> String {
        let columns = self.columns();
        let is_plain =
            |column: &&Column| matches!(*column.values, Values::Bit(..) | Values::Sparse(..));
        let numbers = Vec::from_iter(
            columns.iter().filter(|column| column.is_numeric() && !is_plain(column)),
        );
        let (lead, steps) = self.number_steps(&self.reader);
        let mut code = format!(
            "{lead}features = table.columns.drop([\"split\", \"label\"])\n# Everything is fitted on the training rows alone.\n"
        );
        let mut parts = Vec::new();
        if columns.iter().any(|column| is_plain(&column)) && !numbers.is_empty() {
            code += &names("NUMBERS", &numbers);
            parts.push("(\"numbers\", numbers, NUMBERS)");
        } else if !numbers.is_empty() {
            parts.push("(\"numbers\", numbers, features.drop(CATEGORIES))");
        }
        if !numbers.is_empty() {
            code += &format!("numbers = {steps}\n");
        }
        if columns.iter().any(|column| !column.is_numeric()) {
            code += "commonest = [list(train[name].value_counts().index[:200]) for name in CATEGORIES]\n\
                     one_hot = OneHotEncoder(categories=commonest, handle_unknown=\"ignore\", sparse_output=False)\n";
            parts.push("(\"categories\", one_hot, CATEGORIES)");
        }
        code += &format!(
            "prepare = ColumnTransformer([{}], remainder=\"passthrough\")\n",
            parts.join(", ")
        );
        if self.reader.key != self.fit.key {
            let scaler = if self.fit.job.model.needs_scaling && self.run.settings.is_on(&SCALE) {
                ", StandardScaler()"
            } else {
                ""
            };
            code += &format!(
                "prepare = make_pipeline(prepare, PCA({}, svd_solver=\"full\"){scaler})\n",
                self.fit.recipe().features.len()
            );
        }
        code + "X_train, X_scored = prepare.fit_transform(train[features]), prepare.transform(scored[features])\n"
    }

    fn fitting(&self) -> String {
        let labels = "y_train, y_scored = train.label.to_numpy(), scored.label.to_numpy()\n";
        let is_weighted =
            self.run.settings.choice::<ClassWeight>(&CLASS_WEIGHT) == ClassWeight::Balanced;
        match (self.fit.job.task, self.fit.target_transform.log) {
            (Task::Regression, Some(log)) => format!(
                "# The number is heavy-tailed, so the model predicts its log.\n\
                 y_train, y_scored = (np.log10(1 + rows.label / {:e}) for rows in (train, scored))\nmodel.fit(X_train, y_train)\n",
                log.knee
            ),
            (Task::Classification, _) if is_weighted && self.fit.job.model.key == "knn" => {
                format!(
                    "{labels}# scikit-learn's neighbours cannot weigh classes, as Pcaplab's do.\nmodel.fit(X_train, y_train)\n"
                )
            }
            (Task::Classification, _) if is_weighted => {
                format!(
                    "{labels}model.fit(X_train, y_train, sample_weight=compute_sample_weight(\"balanced\", y_train))\n"
                )
            }
            (Task::Classification | Task::Regression, _) => {
                format!("{labels}model.fit(X_train, y_train)\n")
            }
            (Task::Clustering, _) => "clusters = model.fit_predict(X_train)\n".into(),
            (Task::Embedding, _) => "places = model.fit_transform(X_train)\n".into(),
            (Task::Projection | Task::Anomaly, _) => estimators::fitting(&self.fit).into(),
        }
    }

    /// Code that sets `score`, what that is, and Pcaplab's own.
    async fn scoring(&self) -> Result<(String, &'static str, f64)> {
        let (run, fit, labelled) = (&self.run, &self.fit, self.run.labelled().await?);
        Ok(match run.scores(fit).await? {
            Scores::Classes(parts) => {
                let answers = match run.decision(fit).await? {
                    Some((class, threshold)) if fit.job.model.key != "svm" => format!(
                        "# The positive class is answered from a threshold on, and never below it.\n\
                         chances = pd.DataFrame(model.predict_proba(X_scored), columns=model.classes_)\n\
                         is_positive = chances.pop({0}) >= {threshold} - 1e-9\n\
                         predicted = chances.idxmax(axis=1).mask(is_positive, {0})\n",
                        quoted(labelled.class_name(class))
                    ),
                    Some(_) => "# Pcaplab's threshold has no counterpart in SVC, so the likeliest class wins.\npredicted = model.predict(X_scored)\n".into(),
                    None => "predicted = model.predict(X_scored)\n".into(),
                };
                let report = "print(classification_report(y_scored, predicted, zero_division=0))\nscore = accuracy_score(y_scored, predicted)\n";
                (answers + report, "accuracy", parts.live().1.accuracy)
            }
            Scores::Numbers(parts) => (
                "score = r2_score(y_scored, model.predict(X_scored))\n".into(),
                if fit.target_transform.log.is_some() { "R2 of logs" } else { "R2" },
                parts.live().1.fitted().r2,
            ),
            Scores::Clusters(scores) => {
                let sizes = "print(pd.Series(clusters).value_counts())\n";
                match scores.agreement {
                    Some(own) => (
                        format!(
                            "{sizes}has_label = train.label.notna().to_numpy()\nscore = adjusted_rand_score(train.label[has_label], clusters[has_label])\n"
                        ),
                        "adjusted Rand",
                        own.adjusted_rand,
                    ),
                    None => (
                        format!(
                            "{sizes}score = silhouette_score(X_train[clusters >= 0], clusters[clusters >= 0], sample_size=5000, random_state=SEED)\n"
                        ),
                        "silhouette",
                        scores.silhouette,
                    ),
                }
            }
            Scores::Projection(scores) if fit.job.task == Task::Embedding => (
                "score = trustworthiness(X_train, places)\n".into(),
                "trustworthiness",
                scores.trustworthiness,
            ),
            Scores::Projection(scores) => (
                "score = r2_score(X_train, rebuild(X_train), multioutput=\"variance_weighted\")\n"
                    .into(),
                "variance kept",
                scores.training_kept,
            ),
            Scores::Anomalies(scores) => {
                let strangeness =
                    format!("strangeness = {}\n", estimators::strangeness(fit, &run.settings));
                match scores.auc.is_nan() {
                    true => (
                        format!(
                            "{strangeness}score = (strangeness > {}).mean()\n",
                            scores.threshold
                        ),
                        "share flagged",
                        scores.flagged as f64 / scores.rows as f64,
                    ),
                    false => (
                        format!(
                            "{strangeness}score = roc_auc_score(~scored.label.isin(train.label), strangeness)\n"
                        ),
                        "AUC",
                        scores.auc,
                    ),
                }
            }
        })
    }
}

//! The engine without a browser. It adds no logic of its own.

mod files;
mod saved;
mod teaching;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, ValueEnum};
use futures_lite::future::block_on;
use pcaplab::base::words::count;
use pcaplab::base::{Problem, Result};
use pcaplab::experiment::labels::PREDICT_FILE;
use pcaplab::experiment::{Engine, Experiment, catalog};
use pcaplab::handover::rerun;
use pcaplab::panels::{self, Download, Format, Query, Question};
use pcaplab::settings::Settings;
use pcaplab::table::export::write_csv;

use saved::Reopened;

/// Machine learning on network traffic. Data goes to standard output, notices to standard error.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Print every row and column as CSV
    Table(Input),
    /// Fit the model and print its results as JSON. Given a package, say whether they match its own
    Run(Input),
    /// Write the report, a package, the saved experiment, or the Python export
    Export {
        kind: Kind,
        #[command(flatten)]
        input: Input,
        /// The file to write. It must not exist yet
        #[arg(long, short)]
        output: PathBuf,
    },
    /// Run each step of a lesson: print its text with the numbers in, and check its claims
    Lesson { file: PathBuf },
    /// Print practice questions with their answers, as JSON
    Practice {
        /// trace, matrix, regions, tree, dendrogram, elbow or roc
        topic: String,
        /// How many sets, from the first on
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        sets: u32,
    },
    /// Print the reference of all settings as Markdown
    Settings,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Report,
    Package,
    Saved,
    Python,
}

#[derive(Args)]
struct Input {
    /// Captures or tables, gzipped or not; or a saved experiment or package, and its inputs
    files: Vec<PathBuf>,
    /// A setting, as in a link: --set model=tree --set sample=apps
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

fn main() -> ExitCode {
    match block_on(execute(Command::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("{problem}");
            ExitCode::FAILURE
        }
    }
}

async fn execute(command: Command) -> Result<()> {
    let engine = Engine::default();
    let (mut out, mut outcome) = (io::stdout().lock(), Ok(()));
    let written = match &command {
        Command::Table(input) => {
            let run = engine.run(&start(&engine, input).await?.experiment);
            let table = if run.settings.is_set(&PREDICT_FILE) {
                run.predicted_table().await?
            } else {
                run.table().await?
            };
            write_csv(&table, &Vec::from_iter(0..table.row_count() as u32), out).await
        }
        Command::Run(input) => {
            let started = start(&engine, input).await?;
            let run = engine.run(&started.experiment);
            run.fit().await?.model.warning().inspect(|warning| eprintln!("{warning}"));
            let mut report = run.report().await?;
            if let Some(results) = &started.results {
                let verdict = rerun::verdict(&run, results).await?;
                report["rerun"] = serde_json::json!(verdict);
                if verdict.matches {
                    eprintln!("{}", verdict.summary)
                } else {
                    outcome = Err(Problem(verdict.summary))
                }
            }
            writeln!(out, "{report:#}")
        }
        Command::Export { kind, input, output } => {
            let Reopened { experiment, prose, .. } = start(&engine, input).await?;
            let format = match kind {
                Kind::Report => Format::Report(prose.into()),
                Kind::Package => Format::Package(prose.into()),
                Kind::Saved => Format::Saved(prose.into()),
                Kind::Python => Format::Python,
            };
            let question = Question { experiment, selection: None, query: Query::Download(format) };
            let download = Download::try_from(panels::answer(&engine, &question).await?);
            download
                .iter()
                .try_for_each(|own| std::fs::File::create_new(output)?.write_all(&own.bytes))
        }
        Command::Lesson { file } => {
            let (text, faults) = teaching::rehearse(file).await?;
            if !faults.is_empty() {
                outcome = Err(Problem(faults.join("\n")));
            }
            write!(out, "{text}")
        }
        Command::Practice { topic, sets } => {
            writeln!(out, "{:#}", teaching::exercises(topic, 1..sets + 1).await?)
        }
        Command::Settings => write!(out, "{}", pcaplab::experiment::reference::markdown()),
    };
    match written {
        // Whoever closed the pipe, `head` for one, has what they wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem(format!("Cannot write: {error}.")))
        }
        _ => outcome,
    }
}

/// Reads the files, and prints the notices about them.
async fn start(engine: &Engine, input: &Input) -> Result<Reopened> {
    let started = match saved::reopen(engine, &input.files).await? {
        Some(reopened) if input.settings.is_empty() => reopened,
        // With other settings it is another experiment, which has no results to match.
        Some(Reopened { experiment, prose, .. }) => {
            let settings = settings(&experiment.settings, &input.settings)?;
            Reopened { experiment: Experiment { settings, ..experiment }, prose, results: None }
        }
        None => {
            let settings = settings(&Settings::default(), &input.settings)?;
            let files = files::load(engine, &input.files, &settings).await?;
            Reopened {
                experiment: Experiment { files, settings },
                prose: Default::default(),
                results: None,
            }
        }
    };
    let run = engine.run(&started.experiment);
    run.notices().await?.iter().for_each(|notice| eprintln!("{notice}"));
    let (files, labelled) = (run.files().await?, run.labelled().await?);
    let noun = if labelled.dataset.has_packets() { "packet" } else { "row" };
    for (source, account) in files.data.iter().zip(&labelled.dataset.accounts) {
        for (reason, skipped) in &account.skipped {
            eprintln!("{}: {} skipped ({reason}).", source.name, count(*skipped, noun));
        }
    }
    Ok(started)
}

/// A value beyond its limits is held to them, as in a link. One that cannot be used is refused,
/// since a script would not notice that it was ignored.
fn settings(saved: &Settings, arguments: &[String]) -> Result<Settings> {
    let mut pairs = Vec::from_iter(saved.iter());
    for argument in arguments {
        let (key, value) = argument
            .split_once('=')
            .ok_or(Problem(format!("--set {argument}: expected KEY=VALUE.")))?;
        pairs.push((key, value));
    }
    let (settings, complaints) = catalog::read(pairs.iter().copied());
    let is_unusable = |&(key, value): &(&str, &str)| {
        catalog::find(&settings, key).is_none_or(|setting| setting.check(value).value.is_none())
    };
    if pairs.iter().any(is_unusable) {
        return Err(Problem(format!(
            "{}\nRun \"pcaplab settings\" for the list.",
            complaints.join("\n")
        )));
    }
    complaints.iter().for_each(|complaint| eprintln!("{complaint}"));
    Ok(settings)
}

//! The engine without a browser. It adds no logic of its own.

mod files;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};
use futures_lite::future::block_on;
use pcaplab::base::words::count;
use pcaplab::base::{Problem, Result};
use pcaplab::experiment::labels::PREDICT_FILE;
use pcaplab::experiment::{Engine, Experiment, Run, catalog};
use pcaplab::settings::Settings;
use pcaplab::table::export::write_csv;

/// Machine learning on network traffic. Data goes to standard output, notices to standard error.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Print every row and column as CSV
    Table(Input),
    /// Fit the model and print its results as JSON
    Run(Input),
    /// Print the reference of all settings as Markdown
    Settings,
}

#[derive(Args)]
struct Input {
    /// Captures or tables, gzipped or not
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
    let mut out = io::stdout().lock();
    let written = match &command {
        Command::Table(input) => {
            let run = start(&engine, input).await?;
            let table = if run.settings.is_set(&PREDICT_FILE) {
                run.predicted_table().await?
            } else {
                run.table().await?
            };
            write_csv(&table, &Vec::from_iter(0..table.row_count() as u32), out).await
        }
        Command::Run(input) => {
            let run = start(&engine, input).await?;
            run.fit().await?.model.warning().inspect(|warning| eprintln!("{warning}"));
            writeln!(out, "{:#}", run.report().await?)
        }
        Command::Settings => write!(out, "{}", pcaplab::experiment::reference::markdown()),
    };
    match written {
        // Whoever closed the pipe, `head` for one, has what they wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem(format!("Cannot write: {error}.")))
        }
        _ => Ok(()),
    }
}

/// Reads the files, and prints the notices about them.
async fn start<'a>(engine: &'a Engine, input: &Input) -> Result<Run<'a>> {
    let settings = settings(&input.settings)?;
    let files = files::load(engine, &input.files, &settings).await?;
    let run = engine.run(&Experiment { files, settings });
    run.notices().await?.iter().for_each(|notice| eprintln!("{}", notice.text));
    let (files, labelled) = (run.files().await?, run.labelled().await?);
    let noun = if labelled.dataset.has_packets() { "packet" } else { "row" };
    for (source, account) in files.data.iter().zip(&labelled.dataset.accounts) {
        for (reason, skipped) in &account.skipped {
            eprintln!("{}: {} skipped ({reason}).", source.name, count(*skipped, noun));
        }
    }
    Ok(run)
}

/// A value beyond its limits is held to them, as in a link. One that cannot be used is refused,
/// since a script would not notice that it was ignored.
fn settings(arguments: &[String]) -> Result<Settings> {
    let mut pairs = Vec::new();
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

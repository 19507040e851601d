//! Checks every contender's answers, measures them, and reports. A missed target is a result, not a failure.

mod cluster;
mod contenders;
mod plan;
mod procfs;
mod publish;
mod replay;
mod rows;
mod soak;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use stile_bench::policies::Dialect;
use stile_bench::report::table;

use plan::Plan;
use rows::Row;

/// Measure Stile beside its peers. A full run of a release build rewrites the figures of docs/performance.md
#[derive(Parser)]
#[command(after_help = "Example:\n  stile-bench --rows cpu,engine --dialects kyverno --stile /tmp/stile")]
struct Args {
    /// What to measure [default: everything]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    rows: Vec<Row>,

    /// In which dialects [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    dialects: Vec<Dialect>,

    /// One short round with small counts, which shows that a row runs
    #[arg(long)]
    quick: bool,

    /// The binary to measure [default: the one beside this]. The row `engine` runs the code that is built into this program
    #[arg(long, value_name = "PATH", global = true)]
    stile: Option<PathBuf>,

    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check every answer under mixed load, while policies change and a look-up service misbehaves
    Soak(soak::Args),
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(path) = &args.stile {
        stile_e2e::use_stile_binary(
            path.canonicalize().with_context(|| format!("cannot use {}", path.display()))?,
        )?;
    }
    if let Some(Command::Soak(soak)) = &args.command {
        return soak::run(soak);
    }
    let (rows, plan) = (chosen(&args.rows), Plan::new(chosen(&args.dialects), args.quick)?);
    let is_full = rows == Row::value_variants() && plan.dialects == Dialect::ALL && !args.quick;

    let (started, mut figures) = (Instant::now(), Vec::new());
    rows::check_answers(&plan, &rows)?;
    let measured = rows::measure(&plan, &rows, &mut figures);
    // What was measured before a fault is still worth having.
    print!("{}", table(&figures, &plan.dialects));
    let report = publish::Report::new(&figures, &plan.dialects, &rows)?;
    eprintln!("Took {:.0?}. The figures are in {}", started.elapsed(), report.save()?.display());
    measured?;
    if is_full && !cfg!(debug_assertions) {
        report.rewrite_manual()?;
    }
    Ok(())
}

/// Gives each chosen value once, in the order of its type. Choosing none means all.
fn chosen<T: ValueEnum + PartialEq>(given: &[T]) -> Vec<T> {
    T::value_variants().iter().filter(|each| given.is_empty() || given.contains(each)).cloned().collect()
}

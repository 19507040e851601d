//! `stile render` prints what policies become when they are loaded.

use std::path::PathBuf;

use crate::options::{self, PolicyOptions};
use crate::{Outcome, output};

#[derive(clap::Args)]
#[command(
    after_help = "Policies are printed in the order in which they run, then waivers. The format is for reading, and may change.\n\nExample:\n  stile render policies/"
)]
pub(crate) struct Args {
    /// The policies: files, folders, or - for standard input
    #[arg(value_name = "POLICIES", required_unless_present = "policies")]
    paths: Vec<PathBuf>,

    /// More policies, as a flag (repeatable)
    #[arg(short, long, value_name = "POLICIES")]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    options: PolicyOptions,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let paths = [args.paths.as_slice(), &args.policies].concat();
    options::ensure_stdin_is_read_once(&paths)?;
    let loaded = args.options.files(&paths).load(&args.options.settings())?;
    for warning in &loaded.warnings {
        output::note("warning", warning);
    }
    let policies = loaded.set.policies().iter().map(|policy| serde_json::to_value(policy.normalized()));
    for normalized in
        policies.chain(loaded.set.waivers().iter().map(|waiver| serde_json::to_value(waiver.normalized())))
    {
        output::print(format_args!("---\n{}", stile_yaml::to_string(&normalized?)))?;
    }
    Ok(Outcome::Passed)
}

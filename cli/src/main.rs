//! The `stile` command. It reads flags and prints results; the library crates do the work.

mod annotations;
mod apply;
mod cluster;
mod dialects;
mod diff;
mod eval;
mod explain;
mod filters;
mod junit;
mod lint;
mod objects;
mod options;
mod output;
mod policies;
mod reference;
mod render;
mod scan;
mod schema;
mod serve;
mod templates;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

// A request makes hundreds of small allocations, and this is quicker at those than glibc's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A Kubernetes admission policy controller that runs KubeMod, kinitiras and Kyverno policies.
#[derive(Parser)]
#[command(name = "stile", version, after_help = "Exit status: 0 passed, 1 denied, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the admission webhook, with policies from a cluster or from files
    Serve(Box<serve::Args>),
    /// Run policies on manifests, as the webhook would, and print the result
    Apply(apply::Args),
    /// Run test suites against policies, with no cluster
    Test(test::Args),
    /// Check the policies of files or of a cluster for errors and likely mistakes
    Lint(lint::Args),
    /// List what policies would deny or change in the objects of a cluster, or of files
    Scan(Box<scan::Args>),
    /// Show what each rule does to a manifest or a live object, or why it does not match
    Explain(explain::Args),
    /// Run policies as a KRM function, on the ResourceList that kustomize gives on standard input
    Krm(filters::krm::Args),
    /// Run policies as a post-renderer, on the manifests that Helm gives on standard input
    PostRender(filters::helm::Args),
    /// Evaluate one expression, template or program, and print the result as JSON
    Eval(eval::Args),
    /// Print the normalized rules that Stile makes of policies, without credentials
    Render(render::Args),
    /// List the policy templates, describe one, or start your own
    Templates(templates::Args),
    /// Print the CustomResourceDefinitions of the policy kinds
    #[command(after_help = "Example:\n  stile crds | kubectl apply --server-side -f -")]
    Crds,
    /// Print a JSON Schema of the policy kinds and of suites, for editors
    Schema(schema::Args),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(stile completions bash)")]
    Completions {
        /// The shell that will run the script
        shell: clap_complete::Shell,
    },
    /// Print the manual's page of flags
    #[command(hide = true)]
    Reference,
}

/// How a command that could run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Denied,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => match serve::run(*args) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Command::Apply(args) => apply::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Lint(args) => lint::run(&args),
        Command::Scan(args) => scan::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Templates(args) => templates::run(&args),
        Command::Krm(args) => filters::krm::run(args),
        Command::PostRender(args) => filters::helm::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Reference => output::print(reference::page(Cli::command())).map(|()| Outcome::Passed),
        Command::Crds => print_crds(),
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Denied) => ExitCode::from(1),
        Err(error) => {
            output::note("error", format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    // Not straight to stdout, where a closed pipe would make it panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stile", &mut script);
    output::print(String::from_utf8_lossy(&script))?;
    Ok(Outcome::Passed)
}

fn print_crds() -> anyhow::Result<Outcome> {
    for crd in stile_api::crds() {
        let mut crd = serde_json::to_value(crd)?;
        // The order of keys would otherwise depend on the libraries that generate the schema.
        crd.sort_all_objects();
        output::print(format_args!("---\n{}", stile_yaml::to_string(&crd)))?;
    }
    Ok(Outcome::Passed)
}

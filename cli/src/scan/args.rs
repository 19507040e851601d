//! The flags of `stile scan`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use stile_dialect::Settings;
use stile_engine::model::{LabelTest, Mode};
use stile_engine::policy::PolicySet;
use stile_scan::{Filter, Outcome, StoreLimits};

use super::print::Format;
use crate::dialects::DialectOptions;
use crate::objects::ClusterFiles;
use crate::options::{PolicyOptions, Selector, namespace};

const EXAMPLES: &str = "\
Exit status: 0 passed, 1 something of --fail-on was found, 2 could not run or is incomplete.

Examples:
  stile scan --kubeconfig ~/.kube/config -p new-policies/ -o html > scan.html
  stile scan manifests/ -p policies/ --kind deployments";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("namespace", |flag| flag.hide_default_value(true).help_heading("Filters").help(
    "Scan only this namespace, even if it is exempt. Objects and policies in files that name none are in it"
)))]
pub(crate) struct Args {
    /// Scan these files, folders, or - for standard input, and not the objects of a cluster
    #[arg(value_name = "RESOURCE")]
    pub(super) resources: Vec<PathBuf>,

    /// Run the policies of this file or folder, and not those of the cluster (repeatable)
    #[arg(short, long, value_name = "POLICIES")]
    pub(super) policies: Vec<PathBuf>,

    /// The cluster [default: that of $KUBECONFIG, or the Pod's own]
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,

    /// What to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub(super) output: Format,

    /// The findings that make the exit status 1: any of deny, error, audit and change, or none
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "deny,error", value_parser = failure)]
    pub(super) fail_on: Vec<Failure>,

    #[command(flatten)]
    pub(super) cluster: ClusterFiles,

    /// Scan only these kinds, such as Pod,deployments.apps
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Filters")]
    kind: Vec<String>,

    /// Do not scan these kinds
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Filters")]
    exclude_kind: Vec<String>,

    /// Do not scan these namespaces
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = namespace, help_heading = "Filters")]
    exclude_namespace: Vec<String>,

    /// Stile's own namespace, which is exempt, as are kube-node-lease and, unless a rule names it, kube-system
    #[arg(long, value_name = "NAMESPACE", default_value = stile_controller::DEFAULT_SYSTEM_NAMESPACE, value_parser = namespace, help_heading = "Filters")]
    system_namespace: String,

    /// Exempt the namespaces without these labels, as the same flag of `stile serve` does
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, help_heading = "Filters")]
    namespace_selector: Option<Selector>,

    /// Exempt the objects without these labels, likewise
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, help_heading = "Filters")]
    object_selector: Option<Selector>,

    /// Keep a PolicyReport in the cluster for each object that rules are for, and remove Stile's other reports
    #[arg(long, help_heading = "Reports", conflicts_with_all = ["resources", "policies", "kind", "namespace"])]
    store_reports: bool,

    /// The most reports to keep
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 5000,
        requires = "store_reports",
        help_heading = "Reports"
    )]
    max_reports: usize,

    /// The most reports to write or remove in a second
    #[arg(
        long,
        value_name = "COUNT",
        default_value = "10",
        requires = "store_reports",
        help_heading = "Reports"
    )]
    writes_per_second: NonZeroU32,

    // Before `options`, which takes the flag out of the matches.
    #[command(flatten)]
    namespace_is_given: NamespaceIsGiven,

    #[command(flatten)]
    pub(super) options: PolicyOptions,

    #[command(flatten)]
    pub(super) dialects: DialectOptions,
}

/// The outcome that makes a scan fail, or `None` for the word `none`.
#[derive(Clone, Copy)]
pub(super) struct Failure(pub(super) Option<Outcome>);

fn failure(text: &str) -> Result<Failure, &'static str> {
    let outcome = Outcome::ALL.into_iter().find(|outcome| outcome.name() == text);
    (outcome.is_some() || text == "none")
        .then_some(Failure(outcome))
        .ok_or("must be deny, error, audit, change or none")
}

/// The `--namespace` of every command has a default, but it narrows a scan only if the user gives it.
struct NamespaceIsGiven(bool);

impl clap::FromArgMatches for NamespaceIsGiven {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.value_source("namespace") == Some(ValueSource::CommandLine)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl clap::Args for NamespaceIsGiven {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl Args {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            forced_mode: Some(Mode::Audit),
            is_for_a_scan: true,
            system_namespace: (!self.namespace_is_given.0).then(|| self.system_namespace.clone()),
            ..self.options.settings()
        }
    }

    pub(super) fn filter(&self, set: &PolicySet) -> Filter {
        let mut exempt_namespaces = self.settings().exempt_namespaces();
        exempt_namespaces.retain(|name| set.policies().iter().all(|policy| policy.is_exempt_in(name)));
        Filter {
            namespace: self.namespace_is_given.0.then(|| self.options.namespace.clone()),
            excluded_namespaces: self.exclude_namespace.clone(),
            kinds: self.kind.clone(),
            excluded_kinds: self.exclude_kind.clone(),
            exempt_namespaces,
            namespace_labels: self.namespace_selector.clone().unwrap_or_default(),
            object_labels: self.object_selector.clone().unwrap_or_default(),
        }
    }

    pub(super) fn store_limits(&self) -> Option<StoreLimits> {
        let Self { max_reports, writes_per_second, .. } = *self;
        self.store_reports.then_some(StoreLimits { max_reports, writes_per_second })
    }
}

//! The flags of `stile scan`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use stile_dialect::Settings;
use stile_engine::model::{LabelTest, Mode};
use stile_engine::policy::PolicySet;
use stile_scan::{Filter, Outcome, StoreLimits};

use super::print::Format;
use crate::cluster::ClusterFlags;
use crate::dialects::DialectOptions;
use crate::objects::ClusterFiles;
use crate::options::{PolicyOptions, Selector, namespace};
use crate::serve;

const EXAMPLES: &str = "\
Exit status: 0 passed, 1 something of --fail-on was found, 2 could not run or is incomplete.

Examples:
  stile scan -p new-policies/ -o html > scan.html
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

    #[command(flatten)]
    pub(super) cluster: ClusterFlags,

    /// What to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    pub(super) output: Format,

    /// The findings that make the exit status 1: any of deny, error, audit and change, or none
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "deny,error", value_parser = failure)]
    pub(super) fail_on: Vec<Failure>,

    #[command(flatten)]
    pub(super) cluster_files: ClusterFiles,

    /// Scan only these kinds, such as Pod,deployments.apps
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Filters")]
    kind: Vec<String>,

    /// Do not scan these kinds
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Filters")]
    exclude_kind: Vec<String>,

    /// Do not scan these namespaces
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = namespace, help_heading = "Filters")]
    exclude_namespace: Vec<String>,

    // This flag, the two selectors and the policy flags are read through `ServerFlags`, which adds the cluster's.
    /// Stile's own namespace, which is not scanned. Nor is kube-node-lease, or kube-system unless a rule names it
    #[arg(long, value_name = "NAMESPACE", default_value = stile_dialect::DEFAULT_SYSTEM_NAMESPACE, value_parser = namespace, help_heading = "Filters")]
    system_namespace: String,

    /// Scan only namespaces with these labels
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, help_heading = "Filters")]
    namespace_selector: Option<Selector>,

    /// Scan only objects with these labels
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, help_heading = "Filters")]
    object_selector: Option<Selector>,

    /// Write a PolicyReport to the cluster for each object that a rule matches, and delete Stile's other reports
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

    #[command(flatten)]
    pub(super) options: PolicyOptions,

    #[command(flatten)]
    dialects: DialectOptions,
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

impl Args {
    /// The `--namespace` of every command has a default, but it narrows a scan only if the user gives it.
    fn only_namespace(&self) -> Option<String> {
        self.cluster.given.has("namespace").then(|| self.options.namespace.clone())
    }

    pub(super) fn settings(&self, serve: &serve::Args) -> Settings {
        Settings {
            forced_mode: Some(Mode::Audit),
            is_for_a_scan: true,
            system_namespace: serve.settings().system_namespace.filter(|_| self.only_namespace().is_none()),
            ..serve.options.settings()
        }
    }

    pub(super) fn filter(&self, serve: &serve::Args, set: &PolicySet) -> Filter {
        let mut exempt_namespaces = self.settings(serve).exempt_namespaces();
        exempt_namespaces.retain(|name| set.policies().iter().all(|policy| policy.is_exempt_in(name)));
        Filter {
            namespace: self.only_namespace(),
            excluded_namespaces: self.exclude_namespace.clone(),
            kinds: self.kind.clone(),
            excluded_kinds: self.exclude_kind.clone(),
            exempt_namespaces,
            namespace_labels: serve.namespace_labels(),
            object_labels: serve.settings().object_selector,
        }
    }

    pub(super) fn store_limits(&self) -> Option<StoreLimits> {
        let Self { max_reports, writes_per_second, .. } = *self;
        self.store_reports.then_some(StoreLimits { max_reports, writes_per_second })
    }
}

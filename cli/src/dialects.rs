//! The flags that say which of a cluster's policies run, for `serve` and `scan`.

use stile_api::kinds::PolicyKind;

#[derive(clap::Args)]
#[command(next_help_heading = "Policies")]
pub(crate) struct DialectOptions {
    /// The dialects to run, beside Stile's own kinds
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "kubemod,kinitiras,kyverno",
        conflicts_with = "policies"
    )]
    dialects: Vec<Dialect>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Dialect {
    Kubemod,
    Kinitiras,
    Kyverno,
}

impl DialectOptions {
    pub(crate) fn policy_kinds(&self) -> Vec<PolicyKind> {
        let dialect = |kind: &PolicyKind| match kind {
            PolicyKind::ModRule => Some(Dialect::Kubemod),
            PolicyKind::ClusterOverridePolicy
            | PolicyKind::OverridePolicy
            | PolicyKind::ClusterValidatePolicy => Some(Dialect::Kinitiras),
            PolicyKind::ClusterPolicy | PolicyKind::Policy | PolicyKind::PolicyException => {
                Some(Dialect::Kyverno)
            }
            PolicyKind::PolicyTemplate
            | PolicyKind::ClusterTemplatePolicy
            | PolicyKind::TemplatePolicy
            | PolicyKind::PolicyWaiver => None,
        };
        PolicyKind::ALL
            .into_iter()
            .filter(|kind| dialect(kind).is_none_or(|dialect| self.dialects.contains(&dialect)))
            .collect()
    }
}

//! The flags that say which of a cluster's policies run, for `serve` and `scan`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stile_api::kinds::{Dialect, PolicyKind};

#[derive(clap::Args)]
#[command(next_help_heading = "Policies")]
pub(crate) struct DialectOptions {
    /// The dialects whose kinds of policy are run, in addition to Stile's own kinds; `cel` is those of policies.kyverno.io
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        value_parser = dialect(),
        default_value = "kubemod,kinitiras,kyverno,cel",
        conflicts_with = "policies"
    )]
    dialects: Vec<Dialect>,
}

fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.map(Dialect::name)).try_map(|name| {
        Dialect::ALL.into_iter().find(|dialect| dialect.name() == name).ok_or("is no dialect")
    })
}

impl DialectOptions {
    pub(crate) fn policy_kinds(&self) -> Vec<PolicyKind> {
        let is_run =
            |kind: &PolicyKind| kind.dialect().is_none_or(|dialect| self.dialects.contains(&dialect));
        PolicyKind::ALL.into_iter().filter(is_run).collect()
    }
}

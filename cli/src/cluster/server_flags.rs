//! The flags that a command takes from the Stile of a cluster, so that both decide alike.

use std::collections::BTreeMap;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use stile_controller::recorded_flags::{self, Recorded};
use stile_lookup::Gate;
use stile_scan::visible;

use crate::options::PolicyOptions;
use crate::{output, serve};

/// The flags that say how policies are read. None of these lists may have a flag that names a file.
const POLICY_FLAGS: [&str; 7] = [
    "cluster-modrules-namespace",
    "modrule-resources",
    "max-tenant-tier",
    "allow-tenant-secrets",
    "exception-namespace",
    "kinitiras-object-selector",
    "invalid-policies",
];
/// The flags that open hosts to policies. A cluster's only decide which policies get a warning, and allow no call.
const HOST_FLAGS: [&str; 2] = ["allow-http-host", "allow-tenant-http-host"];
/// The flags that say which policies run, and on which objects.
const SCOPE_FLAGS: [&str; 4] = ["dialects", "system-namespace", "namespace-selector", "object-selector"];
/// This flag narrows what is admitted, but a scan is to show what the rest of the cluster would get too.
const COEXIST: &str = "coexist";

/// Which of the server's flags bear on a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FlagSet {
    /// The command only loads policies.
    Loading,
    /// The command runs policies on stored objects.
    Scanning,
    /// The command decides requests, as the server does.
    Admitting,
}

impl FlagSet {
    fn has(self, flag: &str) -> bool {
        POLICY_FLAGS.contains(&flag)
            || HOST_FLAGS.contains(&flag)
            || self != Self::Loading && SCOPE_FLAGS.contains(&flag)
            || self == Self::Admitting && flag == COEXIST
    }
}

/// The flags that the user typed, each as `--name` or `--name=value` under its name.
///
/// It must come before those flags in a command's struct, since reading a field takes its flag out of the matches.
pub(crate) struct GivenFlags(BTreeMap<String, Vec<String>>);

impl GivenFlags {
    pub(crate) fn has(&self, flag: &str) -> bool {
        self.0.contains_key(flag)
    }

    /// Counts a flag as typed, so that no cluster overrides it. Says whether that is new.
    pub(crate) fn claim(&mut self, flag: &str) -> bool {
        !self.has(flag) && self.0.insert(flag.to_owned(), Vec::new()).is_none()
    }

    /// The arguments that `stile serve` records for the other commands.
    pub(crate) fn for_the_record(&self) -> Vec<String> {
        self.arguments(FlagSet::Admitting).collect()
    }

    fn arguments(&self, set: FlagSet) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |(flag, _)| set.has(flag)).flat_map(|(_, arguments)| arguments.clone())
    }
}

impl clap::FromArgMatches for GivenFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let ids = matches.ids().map(clap::Id::as_str);
        let typed = ids.filter(|id| matches.value_source(id) == Some(ValueSource::CommandLine)).map(|id| {
            let flag = id.replace('_', "-");
            let arguments = if matches!(matches.try_get_one::<bool>(id), Ok(Some(_))) {
                vec![format!("--{flag}")]
            } else {
                let values = matches.get_raw(id).into_iter().flatten();
                values.map(|value| format!("--{flag}={}", value.display())).collect()
            };
            (flag, arguments)
        });
        Ok(Self(typed.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl clap::Args for GivenFlags {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

/// A command's own flags, and for each that it was not given, that of the cluster's Stile.
pub(crate) struct ServerFlags {
    /// What `stile serve` would make of them. Its namespace for files is the command's.
    pub(crate) serve: serve::Args,
    /// What policies may look up from this machine.
    pub(crate) gate: Gate,
}

impl ServerFlags {
    /// Says on standard error what it takes, or why it takes nothing. Without a cluster it gives the command's own flags.
    pub(crate) async fn read(
        client: Option<&kube::Client>,
        set: FlagSet,
        given: &GivenFlags,
        own: &PolicyOptions,
    ) -> anyhow::Result<Self> {
        let Some(client) = client else { return Self::new(given.arguments(set), own, &own.namespace) };
        let namespace = if given.has("namespace") { &own.namespace } else { client.default_namespace() };
        let with = |taken: &[String]| Self::new(given.arguments(set).chain(taken.to_vec()), own, namespace);
        let cause = match recorded_flags::read(client).await {
            Ok(Recorded::NoStile) => return with(&[]),
            Ok(Recorded::Nothing) => "it has not recorded them".to_owned(),
            Err(error) => error.to_string(),
            Ok(Recorded::Flags(recorded)) => {
                let (mut taken, unknown): (Vec<_>, _) =
                    recorded.into_iter().partition(|it| FlagSet::Admitting.has(flag_of(it)));
                taken.retain(|it| set.has(flag_of(it)) && !given.has(flag_of(it)));
                match with(&taken) {
                    Ok(flags) => {
                        announce(taken, &unknown, set);
                        return Ok(flags);
                    }
                    Err(error) => error.to_string().lines().next().unwrap_or_default().replace("error: ", ""),
                }
            }
        };
        let warning = format!("not using the flags of the cluster's Stile, so results may differ: {cause}");
        output::note("warning", visible(&warning));
        with(&[])
    }

    fn new(
        arguments: impl Iterator<Item = String>,
        own: &PolicyOptions,
        namespace: &str,
    ) -> anyhow::Result<Self> {
        let mut serve = serve::Args::parse(arguments)?;
        namespace.clone_into(&mut serve.options.namespace);
        let gate = Gate { allows_tenant_secrets: serve.options.gate().allows_tenant_secrets, ..own.gate() };
        Ok(Self { serve, gate })
    }
}

/// The name in `--name` or `--name=value`. Any other text has none.
fn flag_of(argument: &str) -> &str {
    argument.strip_prefix("--").and_then(|rest| rest.split('=').next()).unwrap_or_default()
}

fn announce(taken: Vec<String>, unknown: &[String], set: FlagSet) {
    let say = |label, arguments: &[String], text: &str| {
        if !arguments.is_empty() {
            output::note(label, visible(&format!("{text}: {}", arguments.join(" "))));
        }
    };
    let (hosts, others): (Vec<_>, _) =
        taken.into_iter().partition(|it| set != FlagSet::Loading && HOST_FLAGS.contains(&flag_of(it)));
    say("note", &others, "using the flags of the cluster's Stile");
    say(
        "warning",
        &hosts,
        "a rule that calls a host fails here, unless you add the flags of the cluster's Stile",
    );
    say("warning", unknown, "ignoring flags that the cluster's Stile has recorded");
}

#[cfg(test)]
mod tests {
    use clap::Args;

    use super::*;

    #[test]
    fn every_policy_flag_is_taken_from_the_server() {
        let command = PolicyOptions::augment_args(Command::new("stile"));
        let flags = command.get_arguments().filter_map(clap::Arg::get_long);
        assert_eq!(flags.filter(|flag| !FlagSet::Loading.has(flag)).collect::<Vec<_>>(), ["namespace"]);
    }
}

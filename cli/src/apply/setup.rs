//! What the commands that admit objects share: the policies, and where to look things up.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::ensure;
use serde_json::Value;
use stile_controller::Validator;
use stile_engine::model::{Detail, JsonText, Lookups, Request};
use stile_engine::policy::PolicySet;
use stile_engine::run::Context;
use stile_files::{Admitted, Input, Place, Secrecy, Spool, WrittenObjects};
use stile_lookup::Resolver;
use stile_scan::{Filter, on_every_core, visible};

use crate::cluster::{Access, ClusterFlags, FlagSet, ServerFlags};
use crate::objects::{self, ClusterFiles, NEEDS_FILES};
use crate::options::{self, PolicyOptions};
use crate::{Outcome, output, policies};

/// Look-ups may take as long as the API server waits for a webhook.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Setup {
    /// The policies: a file or a folder (repeatable) [default: those of the cluster of --kubeconfig or --context]
    #[arg(short, long, value_name = "POLICIES", required_unless_present_any = ["kubeconfig", "context"])]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFlags,

    #[command(flatten)]
    cluster_files: ClusterFiles,

    #[command(flatten)]
    options: PolicyOptions,
}

/// The policies, and all else that deciding one request takes.
struct Judge {
    set: Arc<PolicySet>,
    no_policies: PolicySet,
    resolver: Resolver,
    /// Tells the namespaces that the API server does not call Stile for.
    filter: Filter,
}

/// One request, decided.
struct Judged<'s> {
    input: Input,
    /// The policies that it was given to.
    set: &'s PolicySet,
    /// What there is to say of its namespace.
    warning: Option<String>,
    admitted: Admitted<'s>,
}

pub(crate) struct Prepared {
    judge: Judge,
    validator: Validator,
    inputs: Spool<Input>,
    /// The objects of `--cluster`.
    pub(crate) written: Arc<WrittenObjects>,
}

impl Setup {
    /// Whether the command uses a cluster, wherever its objects come from.
    pub(crate) fn uses_a_cluster(&self) -> bool {
        self.policies.is_empty() || self.cluster.names_a_cluster()
    }

    /// Takes this for the namespace of whatever names none, unless the user has given one.
    pub(crate) fn assume_namespace(&mut self, namespace: &str) {
        if self.cluster.given.claim("namespace") {
            namespace.clone_into(&mut self.options.namespace);
        }
    }

    /// Prepares to judge the objects of files.
    ///
    /// `read` is given the default namespace. It gives the requests in `paths`, and the Namespaces among their objects.
    pub(crate) async fn prepare<'p>(
        &'p self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
        read: impl FnOnce(&str) -> anyhow::Result<(Spool<Input>, Vec<Value>)>,
    ) -> anyhow::Result<Prepared> {
        self.ensure_stdin_is_read_once(paths)?;
        let client = if self.uses_a_cluster() { Some(self.connect("--policies").await?) } else { None };
        self.load(client, async |namespace| read(namespace)).await
    }

    /// Prepares to judge the requests that `get` makes from a cluster and the default namespace.
    pub(crate) async fn prepare_live(
        &self,
        get: impl AsyncFnOnce(&kube::Client, &str) -> anyhow::Result<Vec<Input>>,
    ) -> anyhow::Result<Prepared> {
        self.ensure_stdin_is_read_once([])?;
        let client = self.connect("files that exist").await?;
        self.load(Some(client.clone()), async |namespace| {
            Ok((Spool::of(get(&client, namespace).await?)?, Vec::new()))
        })
        .await
    }

    fn ensure_stdin_is_read_once<'p>(
        &'p self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
    ) -> anyhow::Result<()> {
        options::ensure_stdin_is_read_once(self.policies.iter().chain(&self.cluster_files.paths).chain(paths))
    }

    async fn connect(&self, instead: &str) -> anyhow::Result<kube::Client> {
        ensure!(self.cluster_files.paths.is_empty(), NEEDS_FILES);
        Ok(self.cluster.connect(Access::Read, instead).await?.client)
    }

    /// Every input is read before any is decided, so that a fault prints no half result into a pipe.
    async fn load(
        &self,
        client: Option<kube::Client>,
        read: impl AsyncFnOnce(&str) -> anyhow::Result<(Spool<Input>, Vec<Value>)>,
    ) -> anyhow::Result<Prepared> {
        let ServerFlags { serve, gate } =
            ServerFlags::read(client.as_ref(), FlagSet::Admitting, &self.cluster.given, &self.options)
                .await?;
        // Without a cluster, no namespace is exempt.
        let settings = if client.is_some() { serve.settings() } else { serve.options.settings() };
        let filter = Filter { namespace_labels: serve.namespace_labels(), ..Filter::default() };
        let (set, from_files) = match client.as_ref().filter(|_| self.policies.is_empty()) {
            Some(client) => {
                let stored = policies::read_stored(client, &serve.dialects.policy_kinds()).await?;
                ensure!(!stored.is_empty(), policies::NONE_STORED);
                (policies::compile(&stored, &settings), Vec::new())
            }
            None => policies::load(&self.policies, &serve.options, &settings)?,
        };
        let (mut written, namespace) = (WrittenObjects::default(), &serve.options.namespace);
        let cluster = written.store(objects::read(&self.cluster_files.paths)?, namespace);
        let (inputs, namespaces) = read(namespace).await?;
        let stored_policies = stile_files::classify::policies_among(&cluster).chain(from_files).collect();
        let objects =
            objects::cluster_or(client.as_ref(), namespaces.into_iter().chain(cluster).collect(), namespace);
        let resolver = Resolver::new(gate, objects);
        Ok(Prepared {
            judge: Judge { set, no_policies: PolicySet::default(), resolver, filter },
            validator: Validator::offline(settings, client, stored_policies),
            inputs,
            written: written.into(),
        })
    }
}

impl Prepared {
    pub(crate) fn len(&self) -> usize {
        self.inputs.count()
    }

    /// Decides the requests on every core, and reports them in their order.
    pub(crate) fn admit_each(
        self,
        detail: Detail,
        secrecy: Secrecy,
        mut report: impl FnMut(&Place, &Request<'_>, Admitted<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Outcome> {
        let Self { ref judge, mut validator, inputs, .. } = self;
        let (mut outcome, mut seen) = (Outcome::Passed, HashSet::new());
        let admit =
            async |input: Result<Input, stile_files::Error>| judge.admit(input?, detail, secrecy).await;
        on_every_core(inputs.into_items()?, admit, async |judged: anyhow::Result<Judged<'_>>| {
            let Judged { input, set, warning, mut admitted } = judged?;
            let request = input.request()?;
            if let Some(warning) = warning {
                output::note("warning", visible(&format!("{}: {warning}", input.place)));
            }
            if seen.insert((request.kind.clone(), request.namespace.clone())) {
                warn_of_other_versions(set, &input, &request);
            }
            // A policy among the objects counts as stored for those after it, so these take turns.
            validator.review(&request, &mut admitted.admission).await;
            if admitted.admission.decision.denial.is_some() {
                outcome = Outcome::Denied;
            }
            report(&input.place, &request, admitted)
        })?;
        Ok(outcome)
    }
}

impl Judge {
    async fn admit(&self, input: Input, detail: Detail, secrecy: Secrecy) -> anyhow::Result<Judged<'_>> {
        let lookups = self.resolver.within(TIME_FOR_LOOK_UPS);
        let context = Context { lookups: &lookups, now: SystemTime::now(), yield_signal: None, detail };
        let (is_left_out, warning) = self.is_left_out(&input, &lookups).await?;
        let set = if is_left_out { &self.no_policies } else { &*self.set };
        let admitted = input.admit(set, context, secrecy).await?;
        Ok(Judged { input, set, warning, admitted })
    }

    /// Whether the cluster's Stile has a `--namespace-selector` that the request fails, with a warning if it may.
    async fn is_left_out(
        &self,
        input: &Input,
        lookups: &dyn Lookups,
    ) -> anyhow::Result<(bool, Option<String>)> {
        if self.filter.namespace_labels.is_empty() {
            return Ok((false, None));
        }
        let request = input.request()?;
        let name = request.selected_namespace();
        if name.is_empty() {
            return Ok((false, None));
        }
        let at_hand = request
            .admitted_object()
            .filter(|_| request.is_core("Namespace"))
            .map(JsonText::parse)
            .transpose()?;
        let exempts = self.filter.exempts_namespace(name, at_hand.as_ref(), lookups).await;
        let note = match exempts {
            Ok(false) => return Ok((false, None)),
            Ok(true) => "fails the --namespace-selector of the cluster's Stile, so no policy runs",
            // It may be about to be created.
            Err(_) => {
                "cannot be read, so it counts as passing the --namespace-selector of the cluster's Stile"
            }
        };
        Ok((exempts.is_ok(), Some(format!("the namespace {name} {note}"))))
    }
}

fn warn_of_other_versions(set: &PolicySet, input: &Input, request: &Request<'_>) {
    for policy in set.policies() {
        if let Some(version) = policy.needs_conversion(request) {
            let (id, kind) = (&policy.normalized().id, &request.kind.kind);
            let cause =
                format!("{id} is for {kind} {version}, and only a cluster can convert the object to that");
            output::note("warning", visible(&format!("{}: {cause}", input.place)));
        }
    }
}

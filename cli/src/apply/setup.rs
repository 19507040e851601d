//! What `stile apply` and `stile explain` share: the requests, the policies, and where to look things up.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use stile_controller::Validator;
use stile_engine::{Context, Detail, PolicySet, Request};
use stile_lookup::Resolver;
use stile_manifest::{Admitted, Input, Secrecy};

use super::requests::RequestFlags;
use crate::objects::{self, ClusterFiles};
use crate::options::{self, PolicyOptions};
use crate::{Outcome, policies};

/// As long as the API server waits for a webhook.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Setup {
    /// The policies: a file or a folder (repeatable) [default: those of --kubeconfig]
    #[arg(short, long, value_name = "POLICIES", required_unless_present = "kubeconfig")]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    requests: RequestFlags,

    /// Look other objects up in this cluster. Nothing is written to it
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFiles,

    #[command(flatten)]
    options: PolicyOptions,
}

pub(crate) struct Prepared {
    set: Arc<PolicySet>,
    resolver: Resolver,
    validator: Validator,
    inputs: Vec<Input>,
}

impl Setup {
    /// Every input is read before any is decided, so that a fault prints no half result into a pipe.
    pub(crate) async fn prepare(&self) -> anyhow::Result<Prepared> {
        let paths = self.policies.iter().chain(&self.cluster.paths);
        options::ensure_stdin_is_read_once(paths.chain(self.requests.paths()))?;
        let client = match &self.kubeconfig {
            Some(path) => Some(kube::Client::try_from(options::read_kubeconfig(path).await?)?),
            None => None,
        };
        let (settings, namespace) = (self.options.settings(), &self.options.namespace);
        let (set, from_files) =
            policies::load(&self.policies, client.as_ref(), &self.options, &settings).await?;
        let cluster = self.cluster.read()?;
        let (inputs, namespaces) = self.requests.read(namespace)?;
        let stored_policies =
            stile_controller::classify::policies_among(&cluster).chain(from_files).collect();
        let objects =
            objects::cluster_or(client.as_ref(), namespaces.into_iter().chain(cluster).collect(), namespace);
        let resolver = Resolver::new(self.options.gate(), objects);
        Ok(Prepared {
            set,
            resolver,
            validator: Validator::offline(settings, client, stored_policies),
            inputs,
        })
    }
}

impl Prepared {
    pub(crate) fn len(&self) -> usize {
        self.inputs.len()
    }

    pub(crate) async fn admit_each(
        mut self,
        detail: Detail,
        secrecy: Secrecy,
        mut report: impl FnMut(&Request<'_>, Admitted<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Outcome> {
        let mut outcome = Outcome::Passed;
        for input in &self.inputs {
            let (request, lookups) = (input.request()?, self.resolver.within(TIME_FOR_LOOK_UPS));
            let context = Context { lookups: &lookups, now: SystemTime::now(), pace: None, detail };
            let mut admitted = input.admit(&self.set, context, secrecy).await?;
            self.validator.review(&request, &mut admitted.admission).await;
            if admitted.admission.decision.denial.is_some() {
                outcome = Outcome::Denied;
            }
            report(&request, admitted)?;
        }
        Ok(outcome)
    }
}

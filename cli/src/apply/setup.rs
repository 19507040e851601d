//! What `stile apply` and `stile explain` share: the requests, the policies, and where to look things up.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use stile_engine::{Admission, Context, Detail, PolicySet, Request, admit};
use stile_lookup::Resolver;
use stile_manifest::Input;

use super::requests::RequestFlags;
use crate::objects::ClusterFiles;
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
        let set =
            policies::load(&self.policies, client.as_ref(), &self.options, &self.options.settings()).await?;
        let objects = self.cluster.or_cluster(client.as_ref(), &self.options.namespace)?;
        let resolver = Resolver::new(self.options.gate(), objects);
        Ok(Prepared { set, resolver, inputs: self.requests.read(&self.options.namespace)? })
    }
}

impl Prepared {
    pub(crate) fn len(&self) -> usize {
        self.inputs.len()
    }

    pub(crate) async fn admit_each(
        &self,
        detail: Detail,
        mut report: impl FnMut(&Request<'_>, Admission<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Outcome> {
        let mut outcome = Outcome::Passed;
        for input in &self.inputs {
            let (request, lookups) = (input.request()?, self.resolver.within(TIME_FOR_LOOK_UPS));
            let context = Context { lookups: &lookups, now: SystemTime::now(), pace: None, detail };
            let admission = admit(&self.set, &request, context)
                .await
                .map_err(|error| anyhow!("{}: {error}", input.place))?;
            if admission.decision.denial.is_some() {
                outcome = Outcome::Denied;
            }
            report(&request, admission)?;
        }
        Ok(outcome)
    }
}

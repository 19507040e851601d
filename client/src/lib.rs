//! Applies OverridePolicies and ClusterOverridePolicies to what a [`kube::Client`] writes, with no webhook.
//!
//! ```no_run
//! # async fn connect() -> Result<kube::Client, Box<dyn std::error::Error>> {
//! let config = kube::Config::infer().await?;
//! let layer = stile_client::OverrideLayer::watch(kube::Client::try_from(config.clone())?).await?;
//! let client = kube::client::ClientBuilder::try_from(config)?.with_layer(&layer).build();
//! # Ok(client)
//! # }
//! ```
//!
//! | Call | What the layer does |
//! |---|---|
//! | `create` | Runs the rules for CREATE |
//! | `replace` | Reads the stored object, and runs the rules for UPDATE |
//! | JSON patch, merge patch, strategic merge patch | Nothing: a patch is not an object |
//! | Server-side apply | Nothing, unless you ask for [`OverrideLayer::including_apply`] |
//! | Any subresource, any read, any deletion | Nothing |
//! | A dry run | The same as for the real call |
//!
//! If a rule fails, nothing is sent, and the call returns a [`kube::Error::Api`] with the code 403, as it would behind
//! the webhook. A policy annotated `stile.dev/failure-policy: Ignore` is skipped instead, with a warning through
//! `tracing`. PolicyWaivers are honoured. Policies in `warn` or `audit` mode do not run. A stored policy that is
//! invalid keeps its last valid rules. If it has none, its rules fail on the writes that they select.

mod overrider;
mod policies;
mod service;
mod target;

use std::fmt;
use std::sync::Arc;

use stile_lookup::{Cluster, Gate, Objects, Resolver};

use overrider::Overrider;
use policies::Policies;
pub use service::OverrideService;

/// A [`tower::Layer`] for [`kube::client::ClientBuilder::with_layer`]. Clones share their policies.
///
/// Both constructors take a client that does not have the layer. Policies, stored objects and the objects that rules
/// refer to are read with that one. They must be called inside a Tokio runtime.
#[derive(Clone)]
pub struct OverrideLayer {
    overrider: Overrider,
    gate: Gate,
}

impl OverrideLayer {
    /// Follows the cluster's policies and waivers, for as long as the layer or a client with it lives.
    ///
    /// It returns once it has them all, so that no write gets ahead of a policy. A kind whose CRD is not installed
    /// counts as having none. It is an error if one cannot be listed.
    pub async fn watch(reader: kube::Client) -> Result<Self, Error> {
        Ok(Self::new(Policies::watch(&reader).await?, reader))
    }

    /// Uses the policies and waivers of a YAML or JSON text, and none of the cluster's.
    ///
    /// An OverridePolicy that names no namespace is in the default one of `reader`. It is an error if the text holds
    /// an invalid policy, any other kind of object, or nothing.
    pub async fn from_yaml(reader: kube::Client, text: &str) -> Result<Self, Error> {
        Ok(Self::new(Policies::parse(text, reader.default_namespace())?, reader))
    }

    fn new(policies: Policies, reader: kube::Client) -> Self {
        let cluster = Cluster::new(reader.clone(), tokio::runtime::Handle::current());
        let resolver = Arc::new(Resolver::new(Gate::default(), Objects::Cluster(cluster.clone())));
        let overrider =
            Overrider { policies: Arc::new(policies), reader, cluster, resolver, includes_apply: false };
        Self { overrider, gate: Gate::default() }
    }

    /// Also runs the rules for CREATE on every server-side apply, whether or not the object exists.
    ///
    /// The same rules run each time because a field that one apply sets and the next omits is removed. So use it only
    /// if you apply whole objects, and if no policy will come to change a field that cannot be updated.
    #[must_use]
    pub fn including_apply(mut self) -> Self {
        self.overrider.includes_apply = true;
        self
    }

    /// Lets ClusterOverridePolicies call a host, given as `HOST` or `HOST:PORT`. By default no policy may call any.
    pub fn allowing_http_host(mut self, host: &str) -> Result<Self, Error> {
        self.gate
            .cluster_hosts
            .push(host.parse().map_err(|cause| Error(format!("cannot allow `{host}`: {cause}")))?);
        let objects = Objects::Cluster(self.overrider.cluster.clone());
        self.overrider.resolver = Arc::new(Resolver::new(self.gate.clone(), objects));
        Ok(self)
    }
}

impl<S> tower::Layer<S> for OverrideLayer {
    type Service = OverrideService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        OverrideService::new(self.overrider.clone(), inner)
    }
}

impl fmt::Debug for OverrideLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OverrideLayer").finish_non_exhaustive()
    }
}

/// Why a layer could not be made. Its text is for people, and may change.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

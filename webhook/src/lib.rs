//! The HTTPS server that the API server calls, and the plain one for probes and metrics. It is handed the
//! policy set and, as traits, the things that it cannot do itself. It must not know any dialect, nor
//! the controller.
//!
//! A review takes this way:
//!
//! 1. `server::handle_call` finds its `Route`, and `body` reads it within the limits on size, time and memory.
//! 2. `admission::answer` hands it to `executors`, where the namespaces take turns.
//! 3. `admission::evaluate` parses the [`Review`], calls [`stile_engine::run::decide_for_modes`], and writes the reply.
//! 4. `pending` accounts for a call that ends in any other way.
//!
//! Internal to Stile: this API changes without notice.

mod admission;
mod background;
mod binding;
mod body;
mod capacity;
mod connections;
mod deadlines;
mod error;
mod executors;
mod fair_queue;
mod generation;
mod head;
mod health;
mod log_queue;
mod logging;
mod lookups;
mod metrics;
mod pending;
mod pool;
mod review;
mod routes;
mod server;
mod tls;

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_engine::model::Request;
use stile_engine::policy::PolicySet;
use stile_engine::run::Decision;
use stile_lookup::Resolver;

pub use background::RequestQueue;
pub use binding::{Binding, PodAnnotator};
pub use capacity::Capacity;
pub use health::Health;
pub use log_queue::Log;
pub use logging::LogWriter;
pub use metrics::Metrics;
pub use review::Review;
pub use routes::SecretPaths;
pub use server::{serve_admission, serve_probes};
pub use tls::{Identity, TlsError, TlsVersion};

/// The policies in force. There are none until every policy has been loaded once.
pub type Policies = Arc<ArcSwapOption<PolicySet>>;

/// Judges a policy that is being applied.
pub trait PolicyValidator: Send + Sync {
    /// The policy's warnings, or why the policy is refused. `stored` is the version that the request replaces or, with
    /// no `policy`, deletes. `author` is the request's `userInfo`.
    fn validate<'a>(
        &'a self,
        kind: PolicyKind,
        policy: Option<&'a Value>,
        stored: Option<&'a Value>,
        author: &'a Value,
        is_dry_run: bool,
    ) -> BoxFuture<'a, Result<Vec<String>, String>>;
}

/// Tells a cluster of decisions, in Events.
pub trait EventRecorder: Send + Sync {
    /// Takes note of a decision that is being sent to the API server. It must not wait.
    fn record(&self, request: &Request<'_>, decision: &Decision<'_>);
}

/// All that the routes need.
pub struct Webhook {
    /// The policies in force, and whether Stile is stopping.
    pub health: Health,
    /// Answers the policies' look-ups.
    pub resolver: Resolver,
    /// Judges policies that are being applied.
    pub validator: Box<dyn PolicyValidator>,
    /// Annotates Pods with the names of their Nodes. There is no annotator without a cluster.
    pub annotator: Option<Box<dyn PodAnnotator>>,
    /// Records Events. There is none without a cluster, nor in shadow mode.
    pub events: Option<Box<dyn EventRecorder>>,
    /// Takes the requests that background rules need. There is none without a cluster.
    pub requests: Option<Box<dyn RequestQueue>>,
    /// Says where the routes are served. Without a cluster there is none, and their paths are plain.
    pub paths: Option<Box<dyn SecretPaths>>,
    /// The webhook's Prometheus metrics.
    pub metrics: Metrics,
    /// The largest review that is read.
    pub max_review_bytes: usize,
}

/// What all the calls of one server share.
struct State {
    webhook: Webhook,
    bodies: body::Bodies,
    connections: connections::Connections,
    /// The pool for the memory of evaluations that wait for a turn or a look-up.
    paused: Arc<pool::Pool>,
    /// The pool for calls under way to the API server.
    cluster_calls: Arc<pool::Pool>,
    /// The pool for calls under way to other HTTP services.
    http_calls: Arc<pool::Pool>,
    /// The pool for look-ups under way in registries.
    registry_calls: Arc<pool::Pool>,
    executors: executors::Executors,
}

//! Runs the rules that create, change and delete other objects. The engine works out what they want, and this crate
//! compares that with the cluster. Every write goes through the `writer`. It must not know any dialect.
//!
//! Internal to Stile: this API changes without notice.

mod actions;
mod agenda;
mod cleanup;
mod context;
mod evaluation;
mod fields;
mod kinds;
mod leader;
mod metrics;
mod own_writes;
mod ownership;
mod requests;
mod writer;

use std::sync::Arc;

use futures::FutureExt;
use prometheus_client::registry::Registry;
use stile_controller::background::Link;
use stile_controller::{Events, Presence};
use stile_engine::model::LabelTest;
use stile_lookup::Resolver;

use context::Context;

pub use cleanup::TtlOptions;
pub use requests::Requests;

/// The administrator's choices that bear on background rules.
#[derive(Clone, Debug)]
pub struct Options {
    /// How Stile stands to another engine.
    pub presence: Presence,
    /// The labels that a namespace needs for policies to run in it.
    pub namespace_selector: Vec<LabelTest>,
    /// Stile's own namespace.
    pub system_namespace: String,
    /// Whether namespaced policies may write.
    pub allows_tenant_writes: bool,
    /// The most writes that one replica makes in a second.
    pub writes_per_second: u32,
    /// Set if objects are deleted by their TTL label.
    pub ttl: Option<TtlOptions>,
}

/// The background rules of one replica.
pub struct Background {
    context: Arc<Context>,
    requests: tokio::sync::mpsc::UnboundedReceiver<requests::Waiting>,
}

impl Background {
    /// Prepares the background rules, with the way in for requests, and adds their metrics to `registry`.
    pub fn new(
        client: kube::Client,
        link: Link,
        resolver: Resolver,
        events: Option<Events>,
        options: Options,
        registry: &mut Registry,
    ) -> (Self, Requests) {
        let (kinds, limiter) = (kinds::Kinds::default(), writer::Limiter::new(options.writes_per_second));
        let metrics = metrics::Metrics::new(registry);
        let (way_in, requests) = Requests::new(metrics.requests_dropped.clone());
        let (signing_key, own_writes, turns) = Default::default();
        let context = Context {
            client,
            link,
            resolver,
            events,
            options,
            metrics,
            kinds,
            limiter,
            signing_key,
            own_writes,
            turns,
        };
        (Self { context: Arc::new(context), requests }, way_in)
    }

    /// Runs until it is dropped.
    pub async fn run(self) {
        let (requests, terms) = (requests::follow(&self.context, self.requests), lead(&self.context));
        self.context.turns.take(futures::future::join(requests.boxed(), terms.boxed())).await;
    }
}

/// Does what only the leader does, and drops all of it at once when this replica stops leading.
async fn lead(context: &Arc<Context>) {
    let mut leads = context.link.is_leader.subscribe();
    while leads.wait_for(|leads| *leads).await.is_ok() {
        tokio::select! {
            () = leader::follow(context) => {}
            () = cleanup::follow(context) => {}
            () = leads.wait_for(|leads| !*leads).map(drop) => {}
        }
        context.link.reports.send_replace(Default::default());
        context.metrics.jobs.set(0);
    }
}

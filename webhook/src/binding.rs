//! `/binding`: tells a Pod which Node it is being bound to, so that rules can read that Node.
//!
//! It never refuses, since that would stop
//! scheduling. A review may be forged, so the annotator checks everything against the stored Pod.

use futures::future::BoxFuture;
use stile_engine::model::{Operation, Request};
use stile_engine::run::Decision;

use crate::deadlines::Deadlines;
use crate::error::{CallError, internal};
use crate::head::Flow;
use crate::review::Review;
use crate::{State, Webhook};

/// A Pod that is being bound to a Node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The Pod's namespace.
    pub namespace: String,
    /// The Pod's name.
    pub pod: String,
    /// The Pod's uid, if the scheduler gave it.
    pub pod_uid: Option<String>,
    /// The Node's name.
    pub node: String,
}

/// Writes the name of a Pod's Node into its annotation.
pub trait PodAnnotator: Send + Sync {
    /// Annotates the Pod. Nothing happens unless the stored Pod asked for its Node's name and is still unbound.
    fn annotate<'a>(&'a self, binding: &'a Binding) -> BoxFuture<'a, Result<(), String>>;
}

pub(crate) async fn answer(
    state: &State,
    body: &[u8],
    flow: &Flow,
    deadlines: Deadlines,
) -> Result<Vec<u8>, CallError> {
    let (webhook, mut rest) = (&state.webhook, String::new());
    let review = Review::parse(body, &mut rest).map_err(CallError::Malformed)?;
    let mut decision = Decision::default();
    if let (Some(annotator), Some(binding)) = (&webhook.annotator, binding(webhook, &review.request)) {
        let _connection = state.connections.keep_waiting(flow)?;
        let _call = state.cluster_calls.wait_for(flow, 1, deadlines.waiting).await?;
        let annotated = tokio::time::timeout_at(deadlines.waiting, annotator.annotate(&binding)).await;
        if let Err(cause) =
            annotated.unwrap_or_else(|_| Err("the API server did not answer in time".to_owned()))
        {
            tracing::warn!(
                namespace = binding.namespace,
                pod = binding.pod,
                cause,
                "cannot tell a Pod its Node"
            );
            decision.warnings.push(format!("Stile could not annotate the Pod with its Node: {cause}"));
        }
    }
    review.reply(&decision, 403).map_err(internal)
}

fn binding(webhook: &Webhook, request: &Request<'_>) -> Option<Binding> {
    let is_real_binding =
        request.is_core("Binding") && request.operation == Operation::Create && request.dry_run != Some(true);
    let namespace = request.object_namespace().filter(|_| is_real_binding)?;
    let policies = webhook.health.policies.load_full()?;
    policies.node_readers().find(|policy| policy.covers_namespace(Some(namespace)))?;

    let object = request.object?.parse().ok()?;
    let text = |path: &str| object.pointer(path)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    Some(Binding {
        namespace: namespace.to_owned(),
        pod: text("/metadata/name")?,
        pod_uid: text("/metadata/uid"),
        node: text("/target/name")?,
    })
}

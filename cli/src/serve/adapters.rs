//! Gives the webhook what only the interrupters and the controller can do.

use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_interrupter::{Settings, meaningful_parts};
use stile_webhook::{Binding, PodAnnotator, PolicyValidator};

pub(super) struct Interrupters(pub(super) Settings);

impl PolicyValidator for Interrupters {
    fn validate(
        &self,
        kind: PolicyKind,
        policy: &Value,
        stored: Option<&Value>,
    ) -> Result<Vec<String>, String> {
        // An invalid policy that is already stored must still be able to lose a finalizer.
        if stored.map(meaningful_parts) == Some(meaningful_parts(policy)) {
            return Ok(Vec::new());
        }
        let loaded = stile_interrupter::load(kind, policy, &self.0).map_err(|invalid| invalid.to_string())?;
        Ok(loaded.warnings.iter().map(ToString::to_string).collect())
    }
}

pub(super) struct Pods(pub(super) kube::Client);

impl PodAnnotator for Pods {
    fn annotate<'a>(&'a self, binding: &'a Binding) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async move {
            let pod = (binding.namespace.as_str(), binding.pod.as_str(), binding.pod_uid.as_deref());
            let annotated =
                stile_controller::annotate_unbound_pod(&self.0, pod, &binding.node, binding.annotations);
            annotated.await.map_err(|error| stile_controller::explain(&error))
        })
    }
}

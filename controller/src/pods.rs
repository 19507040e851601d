//! The one write that a review can cause.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, Patch, PatchParams};
use serde_json::json;
use stile_api::normalized::{NodeAnnotations, is_dns_subdomain};

use crate::FIELD_MANAGER;

/// Another writer may get in between the read and the write.
const ATTEMPTS: usize = 3;

/// Writes the name of its Node into a Pod's annotation, if the stored Pod asked for that and has no Node yet.
pub async fn annotate_unbound_pod(
    client: &kube::Client,
    (namespace, name, uid): (&str, &str, Option<&str>),
    node: &str,
    annotations: NodeAnnotations,
) -> kube::Result<()> {
    if ![namespace, name, node].into_iter().all(is_dns_subdomain) {
        return Ok(());
    }
    let resource = ApiResource::erase::<k8s_openapi::api::core::v1::Pod>(&());
    let pods = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
    let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
    let mut result = Ok(());
    for _ in 0..ATTEMPTS {
        let Some(DynamicObject { metadata, data, .. }) = pods.get_opt(name).await? else { return Ok(()) };
        let annotation = |key: &str| metadata.annotations.as_ref()?.get(key).map(String::as_str);
        let is_due = annotation(annotations.opt_in) == Some("true")
            && annotation(annotations.name) != Some(node)
            && uid.is_none_or(|uid| metadata.uid.as_deref() == Some(uid))
            && data.pointer("/spec/nodeName").is_none_or(|bound| bound == "");
        if !is_due {
            return Ok(());
        }
        let patch = json!({
            "metadata": {"resourceVersion": metadata.resource_version, "annotations": {annotations.name: node}},
        });
        result = pods.patch(name, &params, &Patch::Merge(patch)).await.map(drop);
        if !matches!(&result, Err(kube::Error::Api(status)) if status.is_conflict()) {
            break;
        }
    }
    result
}

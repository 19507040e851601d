//! Tells a Pod its Node.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, Patch, PatchParams};
use serde_json::json;
use stile_engine::model::{INJECT_NODE_ANNOTATION, NODE_NAME_ANNOTATION, is_dns_subdomain};

use crate::FIELD_MANAGER;

/// Writes the name of its Node into a Pod's annotation, if the stored Pod asked for that and has no Node yet.
pub async fn annotate_unbound_pod(
    client: &kube::Client,
    (namespace, name, uid): (&str, &str, Option<&str>),
    node: &str,
) -> kube::Result<()> {
    if ![namespace, name, node].into_iter().all(is_dns_subdomain) {
        return Ok(());
    }
    let resource = ApiResource::erase::<k8s_openapi::api::core::v1::Pod>(&());
    let pods = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
    let is_due = |DynamicObject { metadata, data, .. }: &DynamicObject| {
        let annotation = |key: &str| metadata.annotations.as_ref()?.get(key).map(String::as_str);
        annotation(INJECT_NODE_ANNOTATION) == Some("true")
            && annotation(NODE_NAME_ANNOTATION) != Some(node)
            && uid.is_none_or(|uid| metadata.uid.as_deref() == Some(uid))
            && data.pointer("/spec/nodeName").is_none_or(|bound| bound == "")
    };
    let Some(pod) = pods.get_opt(name).await?.filter(is_due) else { return Ok(()) };

    // The API server makes these tests on the Pod that it is about to replace. Unlike a resourceVersion, they let
    // other controllers write in between.
    let path =
        |key: &str| format!("/metadata/annotations/{}", json_patch::jsonptr::Token::new(key).encoded());
    let operations = json!([
        {"op": "test", "path": "/metadata/uid", "value": pod.metadata.uid},
        {"op": "test", "path": path(INJECT_NODE_ANNOTATION), "value": "true"},
        {"op": "test", "path": "/spec/nodeName", "value": null},
        {"op": "add", "path": path(NODE_NAME_ANNOTATION), "value": node},
    ]);
    let patch = Patch::<()>::Json(serde_json::from_value(operations).map_err(kube::Error::SerdeError)?);
    let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
    let Err(error) = pods.patch(name, &params, &patch).await else { return Ok(()) };
    // The reply does not tell a failed test from any other refusal.
    match pods.get_opt(name).await?.filter(is_due) {
        Some(still_due) if still_due.metadata.uid == pod.metadata.uid => Err(error),
        _ => Ok(()),
    }
}

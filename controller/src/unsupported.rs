//! Finds a cluster's policies that Stile does not even read: those of the originals' other kinds and versions.

use kube::api::{ApiResource, ListParams};
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_cluster::discovery::Discovery;
use stile_cluster::policies::resources_of;
use stile_engine::model::Diagnostic;
use stile_files::classify::{is_group_of_an_original, is_policy_of_an_original, unsupported_kind};
use stile_files::examine::Verdict;

use crate::stored::{Unlisted, list_resource};

/// Gives a refusal for each such policy.
pub async fn examine(client: &kube::Client) -> Result<Vec<Verdict>, Unlisted> {
    let mut verdicts = Vec::new();
    for resource in unread_resources(client).await? {
        let ApiResource { group, kind, api_version, .. } = &resource;
        let diagnostic = match PolicyKind::find(group, kind).map(|known| known.resource().api_version) {
            Some(own) => {
                Diagnostic::new("apiVersion", format!("Stile reads {own}, which this cluster's CRD lacks"))
            }
            None => unsupported_kind(api_version, kind),
        };
        for object in list_resource(client, &resource, ListParams::default()).await? {
            let [namespace, name] = ["/metadata/namespace", "/metadata/name"]
                .map(|path| object.pointer(path).and_then(Value::as_str));
            verdicts.push(Verdict::of_another_kind(
                kind,
                namespace,
                name.unwrap_or_default(),
                diagnostic.clone(),
            ));
        }
    }
    Ok(verdicts)
}

/// Each resource comes in its preferred version alone, since every version shows the same objects.
async fn unread_resources(client: &kube::Client) -> Result<Vec<ApiResource>, Unlisted> {
    let discovery = Discovery::read(client, &["list"]).await;
    let discovery = discovery.map_err(|error| Unlisted::new("API groups".to_owned(), error))?;
    if let Some(group) = discovery.stale_groups.iter().find(|group| is_group_of_an_original(group)) {
        let cause = "its API server is down".to_owned();
        return Err(Unlisted { plural: format!("kinds of {group}"), cause, is_forbidden: false });
    }
    let unread = discovery.served.iter().filter(|it| {
        let known = PolicyKind::find(&it.group, &it.kind);
        is_policy_of_an_original(&it.group, &it.kind)
            && known.is_none_or(|kind| !resources_of(kind).any(|read| it.versions.contains(&read.version)))
    });
    let mut resources: Vec<_> = unread.filter_map(|it| Some(it.resource(it.versions.first()?))).collect();
    resources.sort_by(|a, b| (&a.kind, &a.group).cmp(&(&b.kind, &b.group)));
    Ok(resources)
}

//! Finds a cluster's policies that Stile does not even read: those of the originals' other kinds and versions.

use kube::api::{ApiResource, GroupVersionKind, ListParams};
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_engine::Problem;
use stile_files::classify::{is_group_of_an_original, is_policy_of_an_original, unsupported_kind};
use stile_files::examine::Verdict;

use crate::stored::{Unlisted, list_resource};

/// One verdict, a refusal, for each.
pub async fn examine(client: &kube::Client) -> Result<Vec<Verdict>, Unlisted> {
    let mut verdicts = Vec::new();
    for resource in unread_resources(client).await? {
        let ApiResource { group, kind, api_version, .. } = &resource;
        let problem = match PolicyKind::find(group, kind).map(|known| known.resource().api_version) {
            Some(own) => {
                Problem::new("apiVersion", format!("Stile reads {own}, which this cluster's CRD lacks"))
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
                problem.clone(),
            ));
        }
    }
    Ok(verdicts)
}

/// Each in one version, since every version of a resource shows the same objects.
async fn unread_resources(client: &kube::Client) -> Result<Vec<ApiResource>, Unlisted> {
    let groups =
        client.list_api_groups().await.map_err(|error| Unlisted::new("API groups".to_owned(), error))?;
    let mut served = Vec::new();
    for group in groups.groups.iter().filter(|group| is_group_of_an_original(&group.name)) {
        for version in &group.versions {
            let list = client.list_api_group_resources(&version.group_version).await;
            let list =
                list.map_err(|error| Unlisted::new(format!("kinds of {}", version.group_version), error))?;
            // No subresource can be listed.
            for resource in list.resources.iter().filter(|it| it.verbs.iter().any(|verb| verb == "list")) {
                let kind = GroupVersionKind::gvk(&group.name, &version.version, &resource.kind);
                served.push(ApiResource::from_gvk_with_plural(&kind, &resource.name));
            }
        }
    }
    let read: Vec<_> = PolicyKind::ALL.into_iter().filter(|kind| served.contains(&kind.resource())).collect();
    served.retain(|it| {
        is_policy_of_an_original(&it.group, &it.kind)
            && PolicyKind::find(&it.group, &it.kind).is_none_or(|kind| !read.contains(&kind))
    });
    served.sort_by(|a, b| (&a.kind, &a.group).cmp(&(&b.kind, &b.group)));
    served.dedup_by(|a, b| (&a.kind, &a.group) == (&b.kind, &b.group));
    Ok(served)
}

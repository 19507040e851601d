//! Reads a cluster's policies once, without watching them.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, ListParams};
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_cluster::list::Pages;
use stile_cluster::policies::{in_served_version, trimmed};

use crate::explain;

/// Why the policies of a kind cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot list the cluster's {plural}: {cause}")]
pub struct Unlisted {
    pub(crate) plural: String,
    pub(crate) cause: String,
    /// Whether the caller lacks the right.
    pub is_forbidden: bool,
}

impl Unlisted {
    pub(crate) fn new(plural: String, error: kube::Error) -> Self {
        let is_forbidden = matches!(&error, kube::Error::Api(status) if status.code == 403);
        let cause = match error {
            kube::Error::Api(status) if status.message.is_empty() => {
                format!("the API server answered {}", status.code)
            }
            kube::Error::Api(status) => status.message,
            error => explain(&error),
        };
        Self { plural, cause, is_forbidden }
    }
}

/// Reads the stored objects of some kinds. A kind that is not served has none.
pub async fn read_kinds(
    client: &kube::Client,
    kinds: &[PolicyKind],
) -> Result<Vec<(PolicyKind, Value)>, Unlisted> {
    let lists = kinds.iter().map(|kind| list(client, *kind, ListParams::default()));
    let lists = kinds.iter().copied().zip(futures::future::try_join_all(lists).await?);
    Ok(lists.flat_map(|(kind, objects)| objects.into_iter().map(move |object| (kind, object))).collect())
}

pub(crate) async fn list(
    client: &kube::Client,
    kind: PolicyKind,
    params: ListParams,
) -> Result<Vec<Value>, Unlisted> {
    let listed =
        in_served_version(client, kind, |resource| all_pages(client, resource, params.clone())).await;
    listed.map(Option::unwrap_or_default).map_err(|error| Unlisted::new(kind.crd_name(), error))
}

pub(crate) async fn list_resource(
    client: &kube::Client,
    resource: &ApiResource,
    params: ListParams,
) -> Result<Vec<Value>, Unlisted> {
    match all_pages(client, resource.clone(), params).await {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(Vec::new()),
        listed => {
            listed.map_err(|error| Unlisted::new(format!("{}.{}", resource.plural, resource.group), error))
        }
    }
}

async fn all_pages(
    client: &kube::Client,
    resource: ApiResource,
    params: ListParams,
) -> kube::Result<Vec<Value>> {
    let mut pages = Pages::new(Api::<DynamicObject>::all_with(client.clone(), &resource), params);
    let mut objects = Vec::new();
    while let Some(page) = pages.next().await? {
        objects.extend(page.items.into_iter().filter_map(trimmed));
    }
    Ok(objects)
}

//! The resources that an API server serves.

use std::collections::{BTreeSet, HashMap};

use kube::api::{ApiResource, GroupVersionKind};
use kube::core::Status;
use kube::core::discovery::v2::APIResourceDiscovery;

/// One resource, with all the versions in which it is served.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Served {
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The versions that serve this resource, in the group's order of preference.
    pub versions: Vec<String>,
    /// The kind of its objects.
    pub kind: String,
    /// The name of the resource in URLs and in rules.
    pub plural: String,
    /// The names that kubectl takes for the resource: its kind, its plural, its singular and its short names.
    pub names: Vec<String>,
    /// Whether its objects are in namespaces.
    pub is_namespaced: bool,
    /// The subresources that can be written or connected to.
    pub subresources: BTreeSet<Subresource>,
}

/// A subresource in one version, since each version of a CRD has its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subresource {
    /// The version of the resource that has it.
    pub version: String,
    /// The name of the subresource as a webhook rule spells it, such as `pods/status`.
    pub path: String,
    /// The kind that is sent to it.
    pub kind: String,
}

impl Served {
    /// What is needed to call the resource in one of its versions.
    pub fn resource(&self, version: &str) -> ApiResource {
        let kind = GroupVersionKind::gvk(&self.group, version, &self.kind);
        ApiResource::from_gvk_with_plural(&kind, &self.plural)
    }

    /// The name that kubectl prints for the resource, such as `deployments.apps`.
    pub fn title(&self) -> String {
        title(&self.plural, &self.group)
    }

    fn of(group: &str, version: &str, resource: APIResourceDiscovery) -> Option<Self> {
        let (plural, kind) = (resource.resource?, resource.response_kind?.kind?);
        let writable =
            resource.subresources.into_iter().filter(|it| it.verbs.iter().any(|verb| verb != "get"));
        let subresources = writable.filter_map(|it| {
            let path = format!("{plural}/{}", it.subresource?);
            Some(Subresource { version: version.to_owned(), path, kind: it.response_kind?.kind? })
        });
        Some(Self {
            group: group.to_owned(),
            versions: vec![version.to_owned()],
            names: [
                vec![kind.clone(), plural.clone()],
                Vec::from_iter(resource.singular_resource),
                resource.short_names,
            ]
            .concat(),
            is_namespaced: resource.scope? == "Namespaced",
            subresources: subresources.collect(),
            kind,
            plural,
        })
    }
}

pub(crate) fn title(plural: &str, group: &str) -> String {
    if group.is_empty() { plural.to_owned() } else { format!("{plural}.{group}") }
}

/// The resources of a whole cluster.
#[derive(Debug, Default)]
pub struct Discovery {
    /// The resources, in the API server's order.
    pub served: Vec<Served>,
    /// The API groups whose aggregated API server is down, so that some of their resources may be missing.
    pub stale_groups: Vec<String>,
}

impl Discovery {
    /// Reads the resources that support all of `verbs`.
    pub async fn read(client: &kube::Client, verbs: &[&str]) -> kube::Result<Self> {
        let mut discovery = Self::default();
        discovery.refresh(client, verbs).await?;
        Ok(discovery)
    }

    /// Adds the resources and versions that have appeared since the last read, after those that are known. It removes
    /// none, so a group whose server is down for a moment keeps its resources.
    pub async fn refresh(&mut self, client: &kube::Client, verbs: &[&str]) -> kube::Result<()> {
        let (core, others) = tokio::try_join!(
            client.list_core_api_versions_aggregated(),
            client.list_api_groups_aggregated()
        )?;
        // An older API server answers with another document, which reads as an empty list.
        if core.items.is_empty() {
            let status = Status::failure("the API server has no aggregated discovery", "NotAcceptable");
            return Err(kube::Error::Api(status.with_code(406).boxed()));
        }
        self.stale_groups.clear();
        let has_verbs = |resource: &APIResourceDiscovery| {
            verbs.iter().all(|wanted| resource.verbs.iter().any(|verb| verb == wanted))
        };
        let mut found = Vec::new();
        for group in core.items.into_iter().chain(others.items) {
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            if group.versions.iter().any(|version| version.freshness.as_deref() == Some("Stale")) {
                self.stale_groups.push(name.clone());
            }
            for listed in group.versions {
                let Some(version) = listed.version else { continue };
                let resources = listed.resources.into_iter().filter(has_verbs);
                found.extend(resources.filter_map(|resource| Served::of(&name, &version, resource)));
            }
        }
        self.served = merged(std::mem::take(&mut self.served).into_iter().chain(found));
        Ok(())
    }
}

/// Joins the versions of each resource. A CRD that came back with another kind or scope counts as another resource.
fn merged(all: impl Iterator<Item = Served>) -> Vec<Served> {
    let (mut merged, mut positions) = (Vec::<Served>::new(), HashMap::new());
    for mut next in all {
        let key = (next.group.clone(), next.plural.clone(), next.kind.clone(), next.is_namespaced);
        let position = *positions.entry(key).or_insert(merged.len());
        if let Some(known) = merged.get_mut(position) {
            next.versions.retain(|version| !known.versions.contains(version));
            known.versions.append(&mut next.versions);
            known.subresources.append(&mut next.subresources);
        } else {
            merged.push(next);
        }
    }
    merged
}

/// The resources of one version of one group, without their subresources. A version that is not served has none.
///
/// A request can cause this call, so it does not fetch the document of the whole cluster as [`Discovery`] does.
pub async fn in_version(client: &kube::Client, group: &str, version: &str) -> kube::Result<Vec<Served>> {
    let listed = if group.is_empty() {
        client.list_core_api_resources(version).await
    } else {
        client.list_api_group_resources(&format!("{group}/{version}")).await
    };
    let resources = match listed {
        Err(kube::Error::Api(status)) if status.is_not_found() => Vec::new(),
        listed => listed?.resources,
    };
    let served = resources.into_iter().filter(|it| !it.name.contains('/')).map(|it| Served {
        group: group.to_owned(),
        versions: vec![version.to_owned()],
        names: [vec![it.kind.clone(), it.name.clone(), it.singular_name], it.short_names.unwrap_or_default()]
            .concat(),
        kind: it.kind,
        plural: it.name,
        is_namespaced: it.namespaced,
        subresources: BTreeSet::new(),
    });
    Ok(served.collect())
}

/// Whether a call failed because there is no such thing. The API server asks for the right first, so it also forbids
/// what it does not serve.
pub async fn shows_absence(client: &kube::Client, resource: &ApiResource, error: &kube::Error) -> bool {
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            let served = in_version(client, &resource.group, &resource.version).await;
            served.is_ok_and(|served| served.iter().all(|it| it.plural != resource.plural))
        }
        error => matches!(error, kube::Error::Api(status) if status.code == 404),
    }
}

//! The resources that the API server serves.

use std::collections::BTreeSet;

/// One resource, in one version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Served {
    pub(super) group: String,
    pub(super) version: String,
    pub(super) plural: String,
    pub(super) kind: String,
    pub(super) is_namespaced: bool,
    /// Each as a webhook rule names it, such as `pods/status`, with the kind that is sent there.
    pub(super) subresources: Vec<(String, String)>,
}

/// It only grows: a group whose server is down for a moment must not lose its webhook rules, and a rule
/// for a resource that has gone does no harm.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Discovery(pub(super) BTreeSet<Served>);

impl Discovery {
    pub(super) async fn refresh(&mut self, client: &kube::Client) -> kube::Result<()> {
        let (core, others) = tokio::try_join!(
            client.list_core_api_versions_aggregated(),
            client.list_api_groups_aggregated()
        )?;
        for group in core.items.into_iter().chain(others.items) {
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            let resources = group.versions.into_iter().flat_map(|version| {
                version.resources.into_iter().map(move |resource| (version.version.clone(), resource))
            });
            let writable =
                resources.filter(|(_, resource)| resource.verbs.iter().any(|verb| verb == "create"));
            self.0.extend(writable.filter_map(|(version, resource)| {
                let plural = resource.resource?;
                let subresources = resource.subresources.into_iter().filter_map(|subresource| {
                    let is_writable = subresource.verbs.iter().any(|verb| verb != "get");
                    let path = format!("{plural}/{}", subresource.subresource.filter(|_| is_writable)?);
                    Some((path, subresource.response_kind?.kind?))
                });
                Some(Served {
                    group: name.clone(),
                    version: version?,
                    subresources: subresources.collect(),
                    plural,
                    kind: resource.response_kind?.kind?,
                    is_namespaced: resource.scope? == "Namespaced",
                })
            }));
        }
        Ok(())
    }
}

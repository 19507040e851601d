//! The kinds that a cluster stores.

use crate::api::{Fault, in_time};

/// One resource.
#[derive(Debug)]
pub(crate) struct Served {
    pub(crate) group: String,
    /// The preferred one first.
    pub(crate) versions: Vec<String>,
    pub(crate) kind: String,
    pub(crate) plural: String,
    /// All that kubectl would take for it.
    pub(crate) names: Vec<String>,
    pub(crate) is_namespaced: bool,
}

impl Served {
    pub(crate) fn api_version(&self, version: &str) -> String {
        if self.group.is_empty() { version.to_owned() } else { format!("{}/{version}", self.group) }
    }

    /// As kubectl writes it, such as `deployments.apps`.
    pub(crate) fn title(&self) -> String {
        if self.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.group) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Discovery {
    pub(crate) served: Vec<Served>,
    /// The API groups whose server did not say what it serves.
    pub(crate) silent_groups: Vec<String>,
}

impl Discovery {
    pub(crate) async fn read(client: &kube::Client) -> Result<Self, Fault> {
        let core = in_time(client.list_core_api_versions_aggregated()).await?;
        let others = in_time(client.list_api_groups_aggregated()).await?;
        let mut discovery = Self::default();
        for group in core.items.into_iter().chain(others.items) {
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            if group.versions.iter().any(|version| version.freshness.as_deref() == Some("Stale")) {
                discovery.silent_groups.push(name.clone());
            }
            for version in group.versions {
                for resource in version.resources {
                    // What cannot be created, such as a metric, never passes admission.
                    let has = |wanted: &str| resource.verbs.iter().any(|verb| verb == wanted);
                    let kind = resource.response_kind.as_ref().and_then(|kind| kind.kind.clone());
                    if let (true, Some(kind), Some(plural)) =
                        (has("list") && has("create"), kind, resource.resource)
                    {
                        discovery.add(Served {
                            group: name.clone(),
                            versions: Vec::from_iter(version.version.clone()),
                            names: [vec![kind.clone(), plural.clone()], resource.short_names].concat(),
                            kind,
                            plural,
                            is_namespaced: resource.scope.as_deref() == Some("Namespaced"),
                        });
                    }
                }
            }
        }
        match discovery.served.is_empty() {
            true => Err(Fault::Other("the API server has no aggregated discovery".to_owned())),
            false => Ok(discovery),
        }
    }

    fn add(&mut self, mut new: Served) {
        match self.served.iter_mut().find(|known| (&known.group, &known.plural) == (&new.group, &new.plural))
        {
            Some(known) => known.versions.append(&mut new.versions),
            None => self.served.push(new),
        }
    }
}

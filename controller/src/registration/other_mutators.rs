//! The resources that something besides Stile mutates.
//!
//! The API server reinvokes only a webhook that it has called once. So where another may yet give an object the label
//! that a mutation selects, the object must reach Stile without it too.

use std::collections::BTreeSet;

use kube::api::{DynamicObject, ListParams};
use kube::{Api, ResourceExt};
use serde_json::Value;
use stile_cluster::discovery::Discovery;
use stile_engine::model::Stage;

use super::targets::Target;
use super::{Configuration, NAME, list_at};

const ANY: &str = "*";

/// The API groups and the plurals of the resources, of which either may be `*`.
#[derive(Debug, Default)]
pub(super) struct OtherMutators(BTreeSet<(String, String)>);

impl OtherMutators {
    /// Reads the other webhook configurations. Whatever Stile cannot see counts as mutating every resource.
    pub(super) async fn read(client: &kube::Client, discovery: &Discovery) -> Self {
        let resource = Configuration::resource(Stage::Mutate);
        // Stile does not watch these, and the API server reinvokes them as it does webhooks.
        let may_have_policies = discovery
            .served
            .iter()
            .any(|it| it.group == resource.group && it.kind == "MutatingAdmissionPolicy");
        match Api::<DynamicObject>::all_with(client.clone(), &resource).list(&ListParams::default()).await {
            Ok(list) if !may_have_policies => {
                let others = list.iter().filter(|it| it.name_any() != NAME);
                Self::of(others.flat_map(|it| list_at(&it.data, "/webhooks")))
            }
            _ => Self([(ANY.to_owned(), ANY.to_owned())].into()),
        }
    }

    /// What these entries of webhook configurations are called for.
    pub(super) fn of<'e>(entries: impl IntoIterator<Item = &'e Value>) -> Self {
        let mut resources = BTreeSet::new();
        for rule in entries.into_iter().flat_map(|entry| list_at(entry, "/rules")) {
            let texts = |pointer| list_at(rule, pointer).iter().filter_map(Value::as_str);
            for plural in texts("/resources").filter_map(|path| path.split('/').next()) {
                resources.extend(texts("/apiGroups").map(|group| (group.to_owned(), plural.to_owned())));
            }
        }
        Self(resources)
    }

    pub(super) fn reach(&self, target: &Target<'_>) -> bool {
        let fits = |given: &str, own| given == ANY || given == own;
        self.0.iter().any(|(group, plural)| fits(group, target.group) && fits(plural, target.parent()))
    }
}

//! The namespaces and the labels that an instance keeps its policies to, whatever their dialect.

use serde::{Deserialize, Serialize};
use stile_lang::wildcard::{has_wildcard, matches};

use super::Policy;
use crate::model::{LabelTest, Mismatch, choices};

/// What an instance's `spec.match` comes to. The default matches everything.
///
/// It is kept apart from a policy's conditions, since those also tell what a rule is about. An instance's status holds
/// it in this form, so later releases must read that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Match {
    /// Each of these lists must have a wildcard that fits the namespace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<Vec<String>>,
    /// None of these wildcards may fit the namespace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_namespaces: Vec<String>,
    /// The labels of the object's Namespace, or those of a Namespace itself, must pass all of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namespace_labels: Vec<LabelTest>,
    /// The object's own labels, or those of the old object, must pass all of these. A pod template's do not count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub object_labels: Vec<LabelTest>,
}

impl Match {
    /// Whether it leaves nothing out.
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    /// What both match.
    pub fn and(mut self, other: &Self) -> Self {
        self.namespaces.extend_from_slice(&other.namespaces);
        self.exclude_namespaces.extend_from_slice(&other.exclude_namespaces);
        self.namespace_labels.extend_from_slice(&other.namespace_labels);
        self.object_labels.extend_from_slice(&other.object_labels);
        self
    }

    /// Keeps a policy to what this matches, besides whatever it is kept to already.
    pub fn narrow(&self, policy: &mut Policy) {
        policy.scope.match_ = std::mem::take(&mut policy.scope.match_).and(self);
    }

    /// Whether the name of a namespace passes. An object that has none is tested with an empty name.
    pub fn allows_name(&self, name: &str) -> bool {
        self.namespaces.iter().all(|list| fits(list, name)) && !fits(&self.exclude_namespaces, name)
    }

    /// Whether an object passes that has no namespace and is none itself, as far as namespaces go.
    pub fn allows_cluster_objects(&self) -> bool {
        self.allows_name("") && self.namespace_labels.iter().all(|test| test.negated)
    }

    /// Whether it spells out the name of a namespace, which is what it takes to run in one of the system's.
    pub fn spells_out(&self, name: &str) -> bool {
        self.namespaces.iter().flatten().any(|own| own == name)
            || self.namespace_labels.iter().any(|test| test.asks_for_namespace(name))
    }

    /// A list that has every name which can pass, if there is one.
    pub fn listed_namespaces(&self) -> Option<&[String]> {
        self.namespaces.iter().find(|list| !list.iter().any(|name| has_wildcard(name))).map(Vec::as_slice)
    }

    /// Why the name of a namespace does not pass, if it does not.
    pub(crate) fn name_mismatch(&self, name: &str) -> Option<Mismatch> {
        let found = if name.is_empty() { "none" } else { name };
        let mismatch = |list| Mismatch::new("the namespace", found, choices(list));
        match self.namespaces.iter().find(|list| !fits(list, name)) {
            Some(list) => Some(mismatch(list)),
            None => {
                fits(&self.exclude_namespaces, name).then(|| mismatch(&self.exclude_namespaces).negated())
            }
        }
    }
}

fn fits(wildcards: &[String], name: &str) -> bool {
    wildcards.iter().any(|wildcard| matches(wildcard, name))
}

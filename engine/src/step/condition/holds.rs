//! Tests a condition.

use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_lang::{Budget, LimitError};

use super::{Attribute, CompiledCondition, unknown_namespace};
use crate::model::{
    Endpoint, PodChange, Tenancy, all, any, field, is_listed, matches_glob, metadata_text, scalar_text, texts,
};
use crate::step::{Stop, View};

impl CompiledCondition {
    /// The versions of a kind that the condition holds for in particular. A regex or the like can only be tried on the
    /// `known` version.
    pub(crate) fn versions_of(&self, group: &str, kind: &str, known: &str) -> Vec<String> {
        match self {
            Self::All(tests) | Self::Any(tests) => {
                tests.iter().flat_map(|test| test.versions_of(group, kind, known)).collect()
            }
            Self::Kind { api_version, kind: own_kind } => {
                let (own_group, version) = split_api_version(api_version);
                Vec::from_iter(([own_group, own_kind] == [group, kind]).then(|| version.to_owned()))
            }
            Self::Custom(predicate) => predicate.versions_of(group, kind, known),
            _ => Vec::new(),
        }
    }

    /// The field of the policy to blame when the test cannot be run.
    pub(crate) fn field(&self) -> &str {
        match self {
            Self::Not(test) => test.field(),
            Self::Custom(predicate) => predicate.field().unwrap_or("spec"),
            _ => "spec",
        }
    }

    /// Whether the condition holds. That means nothing once the budget is breached, which the engine checks.
    pub fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        let (request, object, budget) = (view.call.request, view.object, view.call.budget);
        Ok(match self {
            Self::All(tests) => all(tests, |test| test.holds(view))?,
            Self::Any(tests) => any(tests, |test| test.holds(view))?,
            Self::Not(test) | Self::Unless(test) => !test.holds(view)?,
            Self::Resources(resources) => {
                let names_the_kind = || {
                    resources.iter().any(|it| it.matches(Endpoint::of_payload(request), &Tenancy::Cluster))
                };
                if view.is_rehearsal {
                    names_the_kind()
                } else {
                    request.matches_any(resources, &Tenancy::Cluster)
                        || PodChange::of(request).is_some() && names_the_kind()
                }
            }
            Self::Operations(operations) => operations.contains(&view.operation()),
            Self::Glob(attribute @ (Attribute::Role | Attribute::ClusterRole), names) => {
                texts_of(*attribute, view)?.into_iter().any(|role| is_listed(role, names, budget))
            }
            Self::Glob(attribute, wildcards) => any(texts_of(*attribute, view)?, |text| {
                any(wildcards, |wildcard| matches_glob(wildcard, text, budget))
            })?,
            Self::LabelGlob(key, value) => has_matching_entry(object, "labels", key, value, budget)?,
            Self::AnnotationGlob(key, value) => {
                has_matching_entry(object, "annotations", key, value, budget)?
            }
            Self::OfNamespace(test) => match view.namespace_object()? {
                Some(object) => test.holds(&View { object, ..*view })?,
                None => unknown_namespace::holds(test, view)?,
            },
            Self::NoUser => {
                !view.is_rehearsal && view.user_name().is_none() && view.groups().next().is_none()
            }
            Self::Kind { api_version, kind } => {
                *kind == request.kind.kind
                    && split_api_version(api_version) == (&request.kind.group, &request.kind.version)
            }
            Self::Namespace(name) => request.object_namespace() == Some(name),
            Self::Labels(tests) => tests.iter().all(|test| test.passes(object)),
            Self::Field { path, one_of } => match (field(object, path), one_of) {
                (found, None) => found.is_some(),
                (found, Some(texts)) => {
                    found.and_then(scalar_text).is_some_and(|text| is_listed(&text, texts, budget))
                }
            },
            Self::Custom(predicate) => predicate.holds(view)?,
        })
    }
}

pub(super) fn texts_of<'f>(attribute: Attribute, view: &View<'f>) -> Result<Vec<&'f str>, Stop> {
    let (request, object) = (view.call.request, view.object);
    let given = |key| metadata_text(object, &[key]).filter(|text| !text.is_empty());
    let name = || given("name").or(given("generateName")).unwrap_or(&request.name);
    Ok(match attribute {
        Attribute::Name => vec![name()],
        Attribute::Namespace if request.is_core("Namespace") => vec![name()],
        Attribute::Namespace => vec![&request.namespace],
        Attribute::OwnerKind => {
            let owners = object.pointer("/metadata/ownerReferences").and_then(Value::as_array);
            owners.into_iter().flatten().filter_map(|owner| owner.get("kind")?.as_str()).collect()
        }
        _ if view.is_rehearsal => Vec::new(),
        Attribute::User => Vec::from_iter(view.user_name()),
        Attribute::Group => view.groups().collect(),
        Attribute::Role => texts(view.roles("roles")?).collect(),
        Attribute::ClusterRole => texts(view.roles("clusterRoles")?).collect(),
    })
}

/// Whether one of the labels or the annotations matches these wildcards for its key and its value.
fn has_matching_entry(
    object: &Value,
    map: &str,
    key: &str,
    value: &str,
    budget: &Budget,
) -> Result<bool, LimitError> {
    let entries = object.get("metadata").and_then(|metadata| metadata.get(map)?.as_object());
    let has_the_value = |own| matches_glob(value, &scalar_text(own).unwrap_or_default(), budget);
    if !stile_lang::wildcard::has_wildcard(key) {
        budget.step()?;
        return entries.and_then(|entries| entries.get(key)).map_or(Ok(false), has_the_value);
    }
    any(entries.into_iter().flatten(), |(own_key, own)| {
        Ok(matches_glob(key, own_key, budget)? && has_the_value(own)?)
    })
}

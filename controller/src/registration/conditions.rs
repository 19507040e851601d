//! Works out from the conditions of a rule, in any dialect, which requests it can act on.

use std::collections::BTreeSet;

use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_engine::model::{LabelTest, Tenancy};
use stile_engine::policy::Policy;
use stile_engine::step::{Attribute, CompiledCondition, Condition};
use stile_lang::wildcard::has_wildcard;

use super::selection::{Alternative, Selection, Text};

/// How a condition is being read.
#[derive(Clone, Copy)]
struct Reading {
    /// Whether the requests are sought for which it does not hold.
    is_negated: bool,
    /// Whether it tests the Namespace, and not the object.
    is_of_the_namespace: bool,
    /// Whether the entry lists the namespaces of the policy already.
    is_listed: bool,
}

/// The requests on which a rule with these conditions can do anything, if no rule before it has.
///
/// A tenant's rule counts as acting on all. Every namespace shares the configuration, so no tenant may choose its size.
pub(super) fn selected_by(policy: &Policy, conditions: &[&CompiledCondition]) -> Selection {
    if policy.tenancy != Tenancy::Cluster {
        return Selection::default();
    }
    let is_listed = policy.listed_namespaces().is_some();
    let reading = Reading { is_negated: false, is_of_the_namespace: false, is_listed };
    let (mut selection, wanted) = (reading.all(conditions.iter().copied()), &policy.scope.match_);
    // In an update the old object may be the one that passes the match, while the new one meets the conditions.
    if !wanted.object_labels.is_empty() {
        selection.forget(Alternative::forget_the_object);
    }
    selection.narrow(&reading.labels(wanted.object_labels.clone()));
    selection.narrow(&reading.of_the_namespace().labels(wanted.namespace_labels.clone()));
    selection
}

impl Reading {
    fn of_the_namespace(self) -> Self {
        Self { is_of_the_namespace: true, ..self }
    }

    fn read(self, condition: &CompiledCondition) -> Selection {
        match (condition, self.is_negated) {
            (Condition::All(parts), false) | (Condition::Any(parts), true) => self.all(parts),
            (Condition::Any(parts), false) | (Condition::All(parts), true) => {
                any(parts.iter().map(|it| self.read(it)))
            }
            (Condition::Not(inner), _) => Self { is_negated: !self.is_negated, ..self }.read(inner),
            (Condition::Labels(tests), _) => self.labels(tests.clone()),
            (Condition::LabelGlob(key, _), false) => self.label(key, None),
            _ if self.is_of_the_namespace => Selection::default(),
            (Condition::OfNamespace(inner), _) => self.of_the_namespace().read(inner),
            (Condition::Namespace(name), _) => self.namespaces(std::slice::from_ref(name)),
            (Condition::Glob(Attribute::Namespace, wildcards), _) => self.namespaces(wildcards),
            (Condition::Field { path, one_of }, _) => self.field(path, one_of.as_deref()),
            (Condition::Glob(Attribute::Name, wildcards), false) => text(Text::Name, wildcards),
            (Condition::Glob(Attribute::User, wildcards), false) => text(Text::User, wildcards),
            (Condition::Glob(Attribute::Group, wildcards), false) => text(Text::Group, wildcards),
            // An API server always says who asks.
            (Condition::NoUser, false) => Selection::NOTHING,
            (Condition::Custom(predicate), false) => self.all(&predicate.implied()),
            _ => Selection::default(),
        }
    }

    /// Reads conditions that are tested in turn, until one does not come out as sought.
    fn all<'c>(self, conditions: impl IntoIterator<Item = &'c CompiledCondition>) -> Selection {
        let mut selection = Selection::default();
        for condition in conditions {
            selection.narrow(&self.read(condition));
            // Its error has an effect whatever the later ones say.
            if can_fail(condition) {
                break;
            }
        }
        selection
    }

    fn labels(self, tests: Vec<LabelTest>) -> Selection {
        if self.is_negated {
            let plain = Self { is_negated: false, ..self };
            return any(tests
                .into_iter()
                .map(|it| plain.labels(vec![LabelTest { negated: !it.negated, ..it }])));
        }
        Selection::from(if self.is_of_the_namespace {
            Alternative { namespace_labels: tests, ..Alternative::default() }
        } else {
            Alternative { object_labels: tests, ..Alternative::default() }
        })
    }

    fn label(self, key: &str, one_of: Option<&[String]>) -> Selection {
        self.labels(vec![LabelTest { key: key.to_owned(), one_of: one_of.map(Vec::from), negated: false }])
    }

    fn field(self, path: &[String], one_of: Option<&[String]>) -> Selection {
        let keys: Vec<_> = path.iter().map(String::as_str).collect();
        match (keys.as_slice(), one_of, self.is_negated) {
            (["metadata", "labels", key], ..) => self.label(key, one_of),
            (["metadata", "name"], Some(names), false) => text(Text::Name, names),
            (["metadata", "namespace"], Some(names), false) => self.namespaces(names),
            _ => Selection::default(),
        }
    }

    /// A selector tests the names that are spelt out, since that costs the API server next to nothing.
    fn namespaces(self, wildcards: &[String]) -> Selection {
        let names: Vec<_> = wildcards.iter().filter(|it| !has_wildcard(it)).cloned().collect();
        if self.is_listed && !self.is_negated {
            Selection::default()
        } else if self.is_negated || names.len() == wildcards.len() {
            self.of_the_namespace().label(NAMESPACE_NAME_LABEL, Some(&names))
        } else {
            text(Text::Namespace, wildcards)
        }
    }
}

fn any(selections: impl Iterator<Item = Selection>) -> Selection {
    let mut any = Selection::NOTHING;
    selections.for_each(|selection| any.widen(&selection));
    any
}

fn text(text: Text, wildcards: &[String]) -> Selection {
    let texts = [(text, BTreeSet::from_iter(wildcards.iter().cloned()))].into();
    Selection::from(Alternative { texts, ..Alternative::default() })
}

/// Whether some object can make a condition end in an error.
fn can_fail(condition: &CompiledCondition) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(can_fail),
        Condition::Not(inner) | Condition::Unless(inner) | Condition::OfNamespace(inner) => can_fail(inner),
        Condition::Custom(predicate) => predicate.can_fail(),
        _ => false,
    }
}

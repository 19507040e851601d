//! Which part of a condition decided it, for the trace.

use serde_json::Value;
use stile_api::normalized::Trait;

use super::Test;
use super::condition::{Matcher, Select, texts_of};
use crate::facts::Facts;
use crate::trace::{Mismatch, choices, list};
use crate::values::field;
use crate::variables::{Scope, Values};

impl Test {
    /// The criterion that made the test come out as `holds`, worded for one who wanted it to hold.
    pub(crate) fn culprit(&self, holds: bool, facts: &Facts<'_>) -> Option<Mismatch> {
        self.decider(holds, facts).map(|(_, mismatch)| mismatch)
    }

    /// With how many criteria were passed on the way to it.
    fn decider(&self, holds: bool, facts: &Facts<'_>) -> Option<(usize, Mismatch)> {
        let agrees = |test: &Self| test.holds(facts).ok() == Some(holds);
        let (request, object) = (facts.setting.request, facts.object);
        let mismatch = match self {
            Self::All(tests) if !holds => {
                let (passed, test) = tests.iter().enumerate().find(|(_, test)| agrees(test))?;
                return test.decider(holds, facts).map(|(inner, mismatch)| (passed + inner, mismatch));
            }
            // The last is the narrowest, since kinds come first.
            Self::All(tests) => return tests.iter().rev().find_map(|test| test.decider(holds, facts)),
            // Of alternatives that all failed, the author will have meant the one that came nearest.
            Self::Any(tests) => {
                let deciders =
                    tests.iter().filter(|test| agrees(test)).filter_map(|test| test.decider(holds, facts));
                return deciders.rev().max_by_key(|(passed, _)| *passed);
            }
            Self::Not(test) => test.culprit(!holds, facts)?.negated(),
            Self::OfNamespace(test) => {
                let outline = super::unknown_namespace::outline(request);
                let object = facts.namespace_object().ok()?.unwrap_or(&outline);
                let inner = test.culprit(holds, &Facts { object, ..*facts })?;
                Mismatch { criterion: format!("{} of the Namespace", inner.criterion), ..inner }
            }
            Self::Kind { group, version, kind } => {
                Mismatch::of_kind(request, format!("{group}/{version}/{kind}").trim_start_matches('/'))
            }
            Self::Kinds(patterns) => Mismatch::of_patterns(request, patterns),
            Self::Namespace(name) => Mismatch::of_namespace(request, name),
            Self::Operations(operations) => {
                Mismatch::new("the operation", facts.operation(), list(operations, " or "))
            }
            Self::Labels(tests) => {
                Mismatch::of_label(tests.iter().find(|test| test.passes(object) == holds)?, object)
            }
            Self::Like(which, wildcards) => {
                let found = texts_of(*which, facts).ok()?.into_iter().map(Value::from);
                Mismatch::new(name_of(*which), list(found, ", "), choices(wildcards))
            }
            Self::EntryLike { map, key, value } => {
                let entries = object.get("metadata").and_then(|metadata| metadata.get(map));
                let found = if stile_lang::wildcard::has_wildcard(key) {
                    entries
                } else {
                    entries.and_then(|all| all.get(key))
                };
                Mismatch::of_value(
                    format_args!("the {} {key}", map.trim_end_matches('s')),
                    found,
                    Value::from(value.as_str()),
                )
            }
            Self::NoUser => return None,
            Self::Criteria(criteria) => {
                criteria.culprit(holds, &Scope::new(facts, &[], &Values::new(&[])))?
            }
            Self::Field { path, one_of } => {
                let wanted = one_of.as_deref().map_or_else(|| "any value".to_owned(), choices);
                Mismatch::of_value(format_args!("the field {}", path.join(".")), field(object, path), wanted)
            }
            Self::Select(select) => select.describe(facts),
        };
        Some((0, mismatch))
    }
}

impl Select {
    fn describe(&self, facts: &Facts<'_>) -> Mismatch {
        let (source, budget) = (&self.expression.source, facts.setting.budget);
        let result = self.expression.program.evaluate(facts.object, budget);
        let wanted = match &self.matcher {
            _ if result.as_ref().is_ok_and(|value| value.as_bool().is_some()) => "true".to_owned(),
            Matcher::Anything => "any value".to_owned(),
            Matcher::OneOf(texts) => choices(texts),
            Matcher::Regex(_, written) => format!("a match of {written}"),
        };
        let found = match result.and_then(|value| Ok((value.is_undefined(), value.to_json(budget)?))) {
            Ok((true, _)) => "nothing".to_owned(),
            Ok((false, value)) => value.to_string(),
            Err(error) => format!("an error: {}", error.summary(&source.text)),
        };
        let each = if self.for_all { ", for every item" } else { "" };
        Mismatch::new(format_args!("{} ({})", source.field, source.text), found, wanted + each)
    }
}

fn name_of(which: Trait) -> &'static str {
    match which {
        Trait::Name => "the name",
        Trait::Namespace => "the namespace",
        Trait::OwnerKind => "the kind of the owner",
        Trait::User => "the user",
        Trait::Group => "the user's groups",
        Trait::Role => "the user's Roles",
        Trait::ClusterRole => "the user's ClusterRoles",
    }
}

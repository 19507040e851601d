//! Which part of a condition decided it, for the trace.

use serde_json::Value;

use super::holds::texts_of;
use super::{Attribute, CompiledCondition, unknown_namespace};
use crate::model::{Mismatch, choices, field, list};
use crate::step::View;

impl CompiledCondition {
    /// The criterion that made the test come out as `holds`, worded for one who wanted it to hold.
    pub(crate) fn mismatch(&self, holds: bool, view: &View<'_>) -> Option<Mismatch> {
        self.decider(holds, view).map(|(_, mismatch)| mismatch)
    }

    /// The criterion that decided the test, with how many criteria were passed on the way to it.
    fn decider(&self, holds: bool, view: &View<'_>) -> Option<(usize, Mismatch)> {
        let agrees = |test: &Self| test.holds(view).ok() == Some(holds);
        let (request, object) = (view.call.request, view.object);
        let mismatch = match self {
            Self::All(tests) if !holds => {
                let (passed, test) = tests.iter().enumerate().find(|(_, test)| agrees(test))?;
                return test.decider(holds, view).map(|(inner, mismatch)| (passed + inner, mismatch));
            }
            // The last is the narrowest, since kinds come first.
            Self::All(tests) => return tests.iter().rev().find_map(|test| test.decider(holds, view)),
            // Of alternatives that all failed, the author will have meant the one that came nearest.
            Self::Any(tests) => {
                let deciders =
                    tests.iter().filter(|test| agrees(test)).filter_map(|test| test.decider(holds, view));
                return deciders.rev().max_by_key(|(passed, _)| *passed);
            }
            Self::Not(test) | Self::Unless(test) => test.mismatch(!holds, view)?.negated(),
            Self::OfNamespace(test) => {
                let outline = unknown_namespace::outline(request);
                let object = view.namespace_object().ok()?.unwrap_or(&outline);
                test.mismatch(holds, &View { object, ..*view })?.of("the Namespace")
            }
            Self::Kind { api_version, kind } => {
                Mismatch::of_kind(request, format!("{api_version}/{kind}").trim_start_matches('/'))
            }
            Self::Resources(resources) => Mismatch::of_resources(request, resources),
            Self::Namespace(name) => Mismatch::of_namespace(request, name),
            Self::Operations(operations) => {
                Mismatch::new("the operation", view.operation(), list(operations, " or "))
            }
            Self::Labels(tests) => {
                Mismatch::of_label(tests.iter().find(|test| test.passes(object) == holds)?, object)
            }
            Self::Glob(attribute, wildcards) => {
                let found = texts_of(*attribute, view).ok()?.into_iter().map(Value::from);
                Mismatch::new(name_of(*attribute), list(found, ", "), choices(wildcards))
            }
            Self::LabelGlob(key, value) => of_entry(object, "label", key, value),
            Self::AnnotationGlob(key, value) => of_entry(object, "annotation", key, value),
            Self::NoUser => return None,
            Self::Field { path, one_of } => {
                let wanted = one_of.as_deref().map_or_else(|| "any value".to_owned(), choices);
                Mismatch::of_value(format_args!("the field {}", path.join(".")), field(object, path), wanted)
            }
            Self::Custom(predicate) => predicate.mismatch(holds, view)?,
        };
        Some((0, mismatch))
    }
}

fn name_of(attribute: Attribute) -> &'static str {
    match attribute {
        Attribute::Name => "the name",
        Attribute::Namespace => "the namespace",
        Attribute::OwnerKind => "the kind of the owner",
        Attribute::User => "the user",
        Attribute::Group => "the user's groups",
        Attribute::Role => "the user's Roles",
        Attribute::ClusterRole => "the user's ClusterRoles",
    }
}

/// The mismatch of a label or of an annotation, as `noun` says.
fn of_entry(object: &Value, noun: &str, key: &str, value: &str) -> Mismatch {
    let entries = object.get("metadata").and_then(|metadata| metadata.get(format!("{noun}s")));
    let found =
        if stile_lang::wildcard::has_wildcard(key) { entries } else { entries.and_then(|all| all.get(key)) };
    Mismatch::of_value(format_args!("the {noun} {key}"), found, Value::from(value))
}

//! Why a rule is not for a request, in words.

use std::fmt::Display;

use serde_json::Value;
use stile_api::normalized::{KindPattern, Kinds, LabelTest, Namespaces, Reach};

use crate::policy::RuleHead;
use crate::{CompiledPolicy, Request, Stage};

const MAX_FOUND_BYTES: usize = 400;

/// The first criterion that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// What was tested, such as `the label team`.
    pub criterion: String,
    /// What was there.
    pub found: String,
    /// What would have passed.
    pub wanted: String,
}

impl Mismatch {
    pub(crate) fn new(criterion: impl Display, found: impl Display, wanted: impl Display) -> Self {
        let mut found = found.to_string();
        if found.len() > MAX_FOUND_BYTES {
            found.replace_range(found.floor_char_boundary(MAX_FOUND_BYTES).., "...");
        }
        Self { criterion: criterion.to_string(), found, wanted: wanted.to_string() }
    }

    pub(crate) fn of_value(criterion: impl Display, found: Option<&Value>, wanted: impl Display) -> Self {
        Self::new(criterion, found.map_or_else(|| "nothing".to_owned(), Value::to_string), wanted)
    }

    pub(crate) fn of_old_fault() -> Self {
        Self::new("the old object", "that it fails too", "one that passed")
    }

    /// The same facts, for a criterion that must not hold.
    pub(crate) fn negated(self) -> Self {
        let wanted = match self.wanted.strip_prefix("anything but ") {
            Some(positive) => positive.to_owned(),
            None => format!("anything but {}", self.wanted),
        };
        Self { wanted, ..self }
    }

    pub(crate) fn of_labels(tests: &[LabelTest], object: &Value) -> Option<Self> {
        tests.iter().find(|test| !test.passes(object)).map(|test| Self::of_label(test, object))
    }

    pub(crate) fn of_label(test: &LabelTest, object: &Value) -> Self {
        let found = object.pointer("/metadata/labels").and_then(|labels| labels.get(&test.key));
        let wanted = match &test.one_of {
            None if test.negated => "nothing".to_owned(),
            None => "any value".to_owned(),
            Some(values) => format!("{}{}", if test.negated { "anything but " } else { "" }, choices(values)),
        };
        Self::of_value(format_args!("the label {}", test.key), found, wanted)
    }

    pub(crate) fn of_kind(request: &Request<'_>, wanted: impl Display) -> Self {
        let kind = &request.kind;
        let parts = [&kind.group, &kind.version, &kind.kind, &request.sub_resource];
        Self::new("the kind", list(parts.iter().filter(|part| !part.is_empty()), "/"), wanted)
    }

    pub(crate) fn of_patterns(request: &Request<'_>, patterns: &[KindPattern]) -> Self {
        Self::of_kind(request, list(patterns, " or "))
    }

    pub(crate) fn of_namespace(request: &Request<'_>, wanted: impl Display) -> Self {
        Self::new("the namespace", request.object_namespace().unwrap_or("none"), wanted)
    }

    /// For what can be told without reading the object.
    pub(crate) fn of_scope(
        stage: Stage,
        policy: &CompiledPolicy,
        rule: &RuleHead,
        request: &Request<'_>,
    ) -> Option<Self> {
        let (scope, operation) = (&policy.normalized().scope, request.operation);
        let is_possible =
            |each: &&stile_api::normalized::Operation| stage == Stage::Validate || each.can_be_patched();
        Some(match (&scope.kinds, &rule.kinds) {
            (Kinds::Named(names), _) if !policy.covers_kind(&request.kind.group, &request.kind.kind) => {
                let spelt = names.iter().map(|name| match name.group.as_deref() {
                    None | Some("") => name.kind.clone(),
                    Some(group) => format!("{group}/{}", name.kind),
                });
                Self::of_kind(request, list(spelt, " or "))
            }
            (_, Some(patterns)) if !crate::endpoint::is_reached(request, patterns) => {
                Self::of_patterns(request, patterns)
            }
            _ if policy.is_exempt_in(request.selected_namespace()) => Self::new(
                "the namespace",
                request.selected_namespace(),
                "one that is not exempt. Only a rule that names kube-system runs there",
            ),
            _ if !policy.covers_namespace(request.object_namespace()) => {
                let wanted = match (&policy.normalized().reach, &scope.namespaces) {
                    (Reach::Namespace(own), _) => own.clone(),
                    (_, Namespaces::All) => "any".to_owned(),
                    (_, Namespaces::Listed(names)) => list(names, " or "),
                    (_, Namespaces::Matching { home, regex }) => {
                        format!("{home}, or one that matches {}", regex.text)
                    }
                };
                Self::of_namespace(request, wanted)
            }
            _ if !rule.operations.iter().filter(is_possible).any(|each| *each == operation) => Self::new(
                "the operation",
                operation,
                list(rule.operations.iter().filter(is_possible), " or "),
            ),
            _ if !policy.covers(request) => Self::of_kind(
                request,
                "no subresource, policy or resource that must be named, and not the policy itself",
            ),
            _ => return None,
        })
    }
}

/// Texts in quotes, as alternatives.
pub(crate) fn choices(texts: &[String]) -> String {
    list(texts.iter().map(|text| Value::from(text.as_str())), " or ")
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let texts: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if texts.is_empty() { "nothing".to_owned() } else { texts.join(separator) }
}

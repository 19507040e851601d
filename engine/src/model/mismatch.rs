//! Why a rule is not for a request, in words.

use std::fmt::Display;

use serde_json::Value;
use stile_lang::text::shortened;

use super::{LabelTest, Request, ResourceRule};

const MAX_FOUND_BYTES: usize = 400;

/// The first criterion that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// What was tested, such as `the label team`.
    pub criterion: String,
    /// What the request had.
    pub found: String,
    /// What would have passed.
    pub wanted: String,
    /// Whether the rule names only other kinds than the request's.
    pub is_for_another_kind: bool,
}

impl Mismatch {
    /// A mismatch in these words. A long `found` is cut.
    pub fn new(criterion: impl Display, found: impl Display, wanted: impl Display) -> Self {
        let found = shortened(&found.to_string(), MAX_FOUND_BYTES).into_owned();
        Self {
            criterion: criterion.to_string(),
            found,
            wanted: wanted.to_string(),
            is_for_another_kind: false,
        }
    }

    /// A mismatch in which a JSON value, or none, was found.
    pub fn of_value(criterion: impl Display, found: Option<&Value>, wanted: impl Display) -> Self {
        Self::new(criterion, found.map_or_else(|| "nothing".to_owned(), Value::to_string), wanted)
    }

    /// Why a check lets an update pass: the stored object fails it too.
    pub fn of_old_fault() -> Self {
        Self::new("the old object", "that it fails too", "one that passed")
    }

    /// The same mismatch, for a criterion that must not hold.
    pub(crate) fn negated(self) -> Self {
        let wanted = match self.wanted.strip_prefix("anything but ") {
            Some(positive) => positive.to_owned(),
            None => format!("anything but {}", self.wanted),
        };
        Self { wanted, is_for_another_kind: false, ..self }
    }

    /// The same mismatch, found in another object than the one under review.
    pub(crate) fn of(self, other: &str) -> Self {
        Self { criterion: format!("{} of {other}", self.criterion), ..self }
    }

    /// The first of these tests that the labels of an object fail.
    pub fn of_labels(tests: &[LabelTest], object: &Value) -> Option<Self> {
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
        let found = list(parts.iter().filter(|part| !part.is_empty()), "/");
        Self { is_for_another_kind: true, ..Self::new("the kind", found, wanted) }
    }

    pub(crate) fn of_resources(request: &Request<'_>, resources: &[ResourceRule]) -> Self {
        Self::of_kind(request, list(resources, " or "))
    }

    pub(crate) fn of_namespace(request: &Request<'_>, wanted: impl Display) -> Self {
        Self::new("the namespace", request.object_namespace().unwrap_or("none"), wanted)
    }
}

/// Texts in quotes, as alternatives.
pub fn choices(texts: &[String]) -> String {
    list(texts.iter().map(|text| Value::from(text.as_str())), " or ")
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let texts: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if texts.is_empty() { "nothing".to_owned() } else { texts.join(separator) }
}

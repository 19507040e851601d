//! Puts violations into words, and tells which of an update's are those of the stored object.

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::Value;
use stile_cue::{Cause, Segment, Violation};
use stile_engine::model::{FieldPath, describe, items, member, scalar_text};
use stile_engine::object::guards::list_keys;
use stile_lang::text::shortened;
use stile_lang::{Budget, LimitError};

use crate::subjects::Subject;

/// How much of a value, or of a key, is shown.
const SHOWN_BYTES: usize = 256;
/// Past this, further violations are only counted, so that the engine never cuts one in half.
const DENIAL_BYTES: usize = 12 << 10;

/// One reason to refuse an object.
pub(crate) struct Finding {
    text: String,
    /// What the stored object has too if this violation is old. It has no position in a list, since items move.
    pub(crate) faults: Vec<String>,
    /// The field at fault, if a full trace is being recorded. An item of `deny` has none.
    pub(crate) field: Option<FieldPath>,
}

impl Finding {
    /// An item of `deny`.
    pub(crate) fn of_message(text: String, subject: Subject) -> Self {
        Self { faults: vec![format!("{} {text}", subject.path.len())], text, field: None }
    }

    /// A violation of `require` by `document`. Of a Secret, only the type and the metadata's names and labels are shown.
    pub(crate) fn of_violation(
        Violation { path, found, cause }: &Violation<'_>,
        subject: Subject,
        document: &Value,
        is_secret: bool,
        budget: &Budget,
    ) -> Result<Self, LimitError> {
        let (place, stable) = spell(path, subject, document);
        let faults = faults(&stable, *found, cause, budget)?;
        budget.allocate(place.len() + SHOWN_BYTES)?;

        let is_public = matches!(
            **path,
            [Segment::Key("type" | "immutable")]
                | [Segment::Key("metadata"), Segment::Key("name" | "namespace" | "labels"), ..]
        );
        let value = match found {
            None => "missing".to_owned(),
            Some(value @ (Value::Object(_) | Value::Array(_))) => describe(value).to_owned(),
            Some(value) if is_secret && !is_public => describe(value).to_owned(),
            Some(Value::String(text)) => Value::from(shortened(text, SHOWN_BYTES)).to_string(),
            Some(value) => value.to_string(),
        };
        let but = if found.is_some() { "but" } else { "and" };
        let is_composite = found.is_some_and(|found| found.is_object() || found.is_array());
        let text = match cause {
            Cause::MustBe(wanted) => format!("{place} is {value}, {but} must be {wanted}"),
            Cause::MustSatisfy(wanted) if is_composite => format!("{place} must satisfy {wanted}"),
            Cause::MustSatisfy(wanted) => format!("{place} is {value}, {but} must satisfy {wanted}"),
            Cause::Required => format!("{place} is missing"),
            Cause::NotAllowed if is_composite || found.is_none() => format!("{place} is not allowed"),
            Cause::NotAllowed => format!("{place} is {value}, but is not allowed"),
            Cause::Message(message) | Cause::Unfit(message) if is_composite => format!("{place}: {message}"),
            Cause::Message(message) | Cause::Unfit(message) => format!("{place} is {value}: {message}"),
        };
        Ok(Self { text, faults, field: None })
    }
}

/// What tells a violation at `place` from another. A wrong value is told by all of it. A struct or a list that fails a
/// disjunction or a validator has much that is no part of the fault, so only a further item makes that a new one.
fn faults(
    place: &str,
    found: Option<&Value>,
    cause: &Cause,
    budget: &Budget,
) -> Result<Vec<String>, LimitError> {
    let test = match (cause, found) {
        (Cause::MustSatisfy(test), Some(Value::Object(_) | Value::Array(_))) => Some(test.as_str()),
        (Cause::Unfit(_), _) => Some(""),
        _ => None,
    };
    let charged = |fault: String| budget.allocate(fault.len()).and(budget.scan(fault.len())).map(|()| fault);
    let found = found.unwrap_or(&Value::Null);
    let Some(test) = test else { return Ok(vec![charged(format!("{place} {cause:?} {found}"))?]) };
    let of_items =
        items(found).iter().map(|item| format!("{place} {test} {}", item.get("name").unwrap_or(item)));
    [format!("{place} {test}")].into_iter().chain(of_items).map(charged).collect()
}

/// The message that refuses an object for these findings.
pub(crate) fn denial(findings: &[Finding]) -> String {
    let mut seen = HashSet::new();
    let mut texts = findings.iter().map(|finding| finding.text.as_str()).filter(|text| seen.insert(*text));
    let mut denial = String::new();
    for text in texts.by_ref() {
        denial.push_str(if denial.is_empty() { "" } else { "; " });
        denial.push_str(text);
        if denial.len() > DENIAL_BYTES {
            break;
        }
    }
    match texts.count() {
        0 => denial,
        more => format!("{denial}; and {more} more"),
    }
}

/// A path from the root of the object, with items by their names. The second form leaves out the positions of items
/// that have no name.
fn spell(path: &[Segment<'_>], subject: Subject, document: &Value) -> (String, String) {
    let (mut shown, mut stable) = (subject.path.join("."), subject.path.join("."));
    let (mut value, mut schema) = (document, subject.schema);
    for segment in path {
        match *segment {
            Segment::Key(key) => {
                (value, schema) = (member(value, key), schema.member(key));
                push_key(&mut shown, key);
                _ = write!(stable, "/{key:?}");
            }
            Segment::Index(index) => {
                value = value.get(index).unwrap_or(&Value::Null);
                let mut keys = ["name"].iter().chain(list_keys(schema));
                let name =
                    keys.find_map(|key| scalar_text(member(value, key)).filter(|name| !name.is_empty()));
                _ = match &name {
                    Some(name) => write!(shown, "[{}]", shortened(name, SHOWN_BYTES).escape_debug()),
                    None => write!(shown, "[{index}]"),
                };
                _ = write!(stable, "/{name:?}");
                schema = schema.items();
            }
        }
    }
    (if shown.is_empty() { "the object".to_owned() } else { shown }, stable)
}

/// Adds a member to a path.
pub(crate) fn push_key(path: &mut String, key: &str) {
    _ = if !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it)) {
        write!(path, "{}{}", if path.is_empty() { "" } else { "." }, shortened(key, SHOWN_BYTES))
    } else {
        write!(path, "[{:?}]", shortened(key, SHOWN_BYTES))
    };
}

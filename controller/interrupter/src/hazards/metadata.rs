//! Labels and annotations must be text, and YAML makes it easy to write `true` or `8080` for one.

use serde_json::Value;
use stile_api::normalized::Policy;
use stile_engine::{Code, Problem};

use super::writes::Write;

/// The map of labels or of annotations that a write is at or in, and the rest of its path.
pub(super) fn split(write: &Write) -> Option<(&str, &[String])> {
    let start = write.path.iter().position(|key| key == "metadata")?;
    let (map, rest) = write.path.get(start + 1..)?.split_first()?;
    match map.as_str() {
        "labels" => Some(("a label", rest)),
        "annotations" => Some(("an annotation", rest)),
        _ => None,
    }
}

pub(super) fn check(policy: &Policy, write: &Write) -> Option<Problem> {
    let is_wrong = |value: &&Value| !value.is_string() && !value.is_null();
    let Some((what, rest)) = split(write) else {
        return write.members().find_map(|member| check(policy, &member));
    };
    let is_scalar = match rest {
        [] => write.value()?.as_object()?.values().find(is_wrong).map(is_scalar)?,
        [_] => write.value().filter(is_wrong).map(is_scalar)?,
        // A key with a slash that was not escaped, or a map in a merge.
        _ => {
            let doubt =
                format!("goes inside {what}, which is a string; in a JSON pointer, the `/` of a key is `~1`");
            return Some(write.warning(Code::NotAString, doubt));
        }
    };
    Some(match is_scalar && policy.writes_labels_as_text {
        true => write.warning(
            Code::Difference,
            format!(
                "{what} must be a string: Stile writes this value as text, but Kyverno's write was refused"
            ),
        ),
        false => {
            // A value that is read as YAML loses the quotes that the policy's own YAML has.
            let advice = if policy.mirror_annotation.is_some() {
                "quote it twice, as in '\"1\"'"
            } else {
                "put it in quotes"
            };
            write.warning(
                Code::NotAString,
                format!("{what} must be a string, so the rule fails with this value; {advice}"),
            )
        }
    })
}

fn is_scalar(value: &Value) -> bool {
    value.is_number() || value.is_boolean()
}

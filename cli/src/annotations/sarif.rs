//! SARIF 2.1.0, which code scanning tools and editors read.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use stile_files::Mark;
use stile_scan::visible_json;

use super::{Annotation, Level, path_of};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A log of one run. `gaps` say what could not be checked, so that a part is not taken for the whole.
pub(crate) fn log(annotations: &[Annotation], gaps: &[String]) -> String {
    let rules: BTreeSet<_> = annotations.iter().map(|annotation| &annotation.rule).collect();
    let notifications = gaps.iter().map(|gap| json!({"level": "error", "message": message(gap)}));
    let run = json!({
        "tool": {"driver": {
            "name": "Stile",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.into_iter().map(|id| json!({"id": id})).collect::<Value>(),
        }},
        "invocations": [{
            "executionSuccessful": gaps.is_empty(),
            "toolExecutionNotifications": notifications.collect::<Value>(),
        }],
        "columnKind": "unicodeCodePoints",
        "results": annotations.iter().map(result).collect::<Value>(),
    });
    visible_json(&format!("{:#}\n", json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})))
}

fn result(annotation: &Annotation) -> Value {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    let mut fields = annotation.marks_in_files().map(physical_location);
    let subject =
        annotation.subject.as_ref().map(|name| json!([{"fullyQualifiedName": name, "kind": "resource"}]));
    let location = [("physicalLocation", fields.next()), ("logicalLocations", subject)];
    let location: Value = location.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    let related = fields.enumerate().map(|(id, field)| json!({"id": id, "physicalLocation": field}));
    json!({
        "ruleId": annotation.rule,
        "level": level,
        "message": message(&annotation.text()),
        "locations": [location],
        "relatedLocations": related.collect::<Value>(),
    })
}

fn physical_location(mark: &Mark) -> Value {
    let path = path_of(mark);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED_IN_PATHS));
    let (line, column) = (mark.position.line, mark.position.column);
    let length = mark.line.get(mark.bytes.clone()).unwrap_or_default().chars().count();
    json!({
        "artifactLocation": {"uri": uri},
        "region": {"startLine": line, "startColumn": column, "endColumn": column + length},
    })
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

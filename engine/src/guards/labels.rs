//! Labels and annotations must be text. YAML makes it easy to write `true` or `8080` for one.

use std::collections::BTreeSet;

use json_patch::jsonptr::Pointer;
use serde_json::Value;
use stile_lang::Budget;

use super::overlap;
use crate::Problem;
use crate::patch::{Action, Edit, Mark, STRICT, describe};
use crate::subject::Subject;
use crate::values::scalar_text;

/// An object's own, and those of the templates in it.
const MAPS: [&str; 8] = [
    "/metadata/labels",
    "/metadata/annotations",
    "/spec/template/metadata/labels",
    "/spec/template/metadata/annotations",
    "/spec/jobTemplate/metadata/labels",
    "/spec/jobTemplate/metadata/annotations",
    "/spec/jobTemplate/spec/template/metadata/labels",
    "/spec/jobTemplate/spec/template/metadata/annotations",
];

/// Refuses a rule that has written anything else. What the client sent is the API server's to refuse.
/// With `spells_out`, a number or a boolean becomes its text instead.
pub(crate) fn check_metadata_types(
    subject: &mut Subject<'_>,
    since: Mark,
    rule: &str,
    spells_out: bool,
) -> Result<(), Problem> {
    let wrong = |path: &str, value: &Value, wanted: &str| {
        Err(Problem::new(rule, format!("{path} would be {}, but must be {wanted}", describe(value))))
    };
    let is_near = |path: &str| path.contains("/metadata") || MAPS.iter().any(|map| map.starts_with(path));
    if !subject.document.changes_since(since).any(|change| is_near(change.path().as_str())) {
        return Ok(());
    }
    for map in MAPS {
        let changes = subject.document.changes_since(since).map(|change| change.path().as_str());
        // None stands for the whole map.
        let key =
            |path: &str| Some(Pointer::parse(path.strip_prefix(map)?).ok()?.first()?.decoded().into_owned());
        let written: BTreeSet<_> = changes.filter(|path| overlap(path, map)).map(key).collect();
        let entries = match written.first().and_then(|_| subject.root().pointer(map)) {
            Some(Value::Object(entries)) => entries,
            Some(Value::Null) | None => continue,
            Some(other) => return wrong(map, other, "a map"),
        };
        let faulty = entries.iter().filter(|(_, value)| !value.is_string() && !value.is_null());
        let mut edits = Vec::new();
        for (key, value) in
            faulty.filter(|(key, _)| written.contains(&None) || written.contains(&Some(key.to_string())))
        {
            let path = format!("{map}/{}", json_patch::jsonptr::Token::new(key.as_str()).encoded());
            match scalar_text(value).filter(|_| spells_out) {
                Some(text) => edits.push(Edit { path, action: Action::Replace(text.into()) }),
                None => return wrong(&path, value, "a string; put it in quotes"),
            }
        }
        let budget = Budget::default();
        edits
            .into_iter()
            .try_for_each(|edit| subject.apply(edit, STRICT, &budget))
            .map_err(|error| Problem::new(rule, error))?;
    }
    Ok(())
}

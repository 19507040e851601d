//! What is left of an invalid ModRule to say what it is for.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use stile_dialect::{Certainty, item_at_fault, only_members};
use stile_engine::model::Diagnostic;
use stile_engine::policy::Policy;
use stile_jsonpath::Expression;
use stile_lang::Budget;

use crate::normalized::Select;

/// What a spec selects, without its patch or its message.
pub(crate) fn of(spec: &Value) -> Map<String, Value> {
    only_members(spec, &["type", "match", "admissionOperations", "targetNamespaceRegex"])
}

/// Takes the broken criteria out of a ModRule, but for any sound start of theirs, and gives them.
pub(crate) fn drop_broken_criteria(spec: &mut Value, errors: &[Diagnostic]) -> Vec<Value> {
    let Some(Value::Array(criteria)) = spec.get_mut("match") else { return Vec::new() };
    let broken: HashSet<_> =
        errors.iter().filter_map(|error| Some(item_at_fault(error, "match")?.0)).collect();
    let mut positions = 0..;
    let is_broken = |_: &mut Value| positions.next().is_some_and(|position| broken.contains(&position));
    let dropped: Vec<_> = criteria.extract_if(.., is_broken).collect();
    criteria.extend(dropped.iter().filter_map(sound_start));
    dropped
}

/// What must hold before the first `&&` of a criterion, as in `$.kind == "Pod" && $.a === 1`.
fn sound_start(criterion: &Value) -> Option<Value> {
    let (start, rest) = criterion.get("select")?.as_str()?.split_once("&&")?;
    let has_no_alternative = !rest.contains("||") && !rest.replace("[?", "").contains('?');
    let is_required = has_no_alternative && criterion.get("negate").is_none_or(|negate| negate == false);
    let names_kinds = Expression::compile(start).ok()?.required_values(&["kind"]).is_some();
    (is_required && names_kinds).then(|| json!({"select": start}))
}

/// Whether a ModRule's other criteria say what it is for, so that it is not for nearly everything without the broken
/// ones. Those have no syntax tree, so only their text can tell that they were to name the kinds.
pub(crate) fn certainty(rest: &Policy, broken: &[Value]) -> Certainty {
    let asks_for_something = |(select, is_negated): (&Select, bool)| {
        !is_negated
            && Expression::compile(&select.expression.text).is_ok_and(|expression| {
                expression.evaluate(&json!({}), &Budget::default()).is_ok_and(|it| it.as_bool() != Some(true))
            })
    };
    if rest.select.is_empty() {
        Certainty::Unknown
    } else if !rest.names_no_kind()
        || !broken.iter().any(|criterion| criterion.to_string().contains("kind"))
            && Select::all_of(rest).any(asks_for_something)
    {
        Certainty::Sure
    } else {
        Certainty::Vague
    }
}

//! Where a variable in a JSON patch gives another result than in Kyverno, which pasted it into the patch's text.

use serde_json::Value;
use stile_engine::model::{Code, Diagnostic};
use stile_engine::policy::Rule;
use stile_jmespath::Expression;
use stile_lang::Budget;

use super::merges::list_of;
use super::writes::{Leaf, leaves};
use crate::normalized::{Mutation, Patch};
use crate::variables::{MAPS_OF_STRINGS, replace_variables};

/// Stands for a variable that reads a loop's index, while the patch is read. Unicode keeps these marks for private use.
const INDEX: &str = "\u{e000}";
/// Stands for a variable that gives the object's text as it is.
const TEXT: &str = "\u{e001}";
/// Stands for a variable whose result is not known to be the object's text as it is.
const COMPUTED: &str = "\u{e002}";
/// Stands for a [`TEXT`] that is a whole scalar, and has no quotes.
const UNQUOTED: &str = "\u{e003}";

pub(super) fn check(rule: &Rule) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for mutation in rule.steps_of::<Mutation>() {
        for leaf in leaves(&mutation.block) {
            if let Patch::JsonPatch(source) = leaf.patch {
                let warnings = warnings(&operations(&source.text), &leaf);
                found.extend(
                    warnings.map(|warning| Diagnostic::new(&source.field, warning).coded(Code::Difference)),
                );
            }
        }
    }
    found
}

fn operations(text: &str) -> Vec<Value> {
    let marked = replace_variables(text, |variable| {
        let Ok(expression) = Expression::compile(variable) else { return COMPUTED.to_owned() };
        let is_index =
            |chain: &Vec<String>| chain.first().is_some_and(|name| name.starts_with("elementIndex"));
        let mark = if expression.reads().iter().any(is_index) {
            INDEX
        } else if expression.computes() {
            COMPUTED
        } else {
            TEXT
        };
        mark.to_owned()
    });
    let mark_unquoted = |scalar: &str| (scalar == TEXT).then(|| UNQUOTED.into());
    match stile_yaml::first_value_with(&marked, mark_unquoted, &Budget::default()) {
        Ok(Value::Array(operations)) => operations,
        _ => Vec::new(),
    }
}

fn warnings(operations: &[Value], leaf: &Leaf<'_>) -> impl Iterator<Item = &'static str> + use<> {
    let (mut growth, mut has_index, mut pastes_key, mut pastes_text) = (0, false, false, false);
    for operation in operations {
        let text = |key: &str| operation.get(key).and_then(Value::as_str).unwrap_or_default();
        let path: Vec<_> = text("path").split('/').collect();
        let [.., parent, last] = *path.as_slice() else { continue };
        has_index |= path.contains(&INDEX);
        match (text("op"), last) {
            ("add" | "copy", INDEX) => growth += 1,
            ("remove", INDEX) => growth -= 1,
            _ => {}
        }
        let takes_strings = may_be_map_of_strings(parent) && last != "matchLabels";
        pastes_key |= takes_strings && last == TEXT;
        pastes_text |= text("value") == UNQUOTED && (takes_strings || last == "value")
            || operation.get("value").is_some_and(|value| has_unquoted_text(last, value));
    }
    let innermost = leaf.loops.first();
    let shifts = growth != 0 && innermost.is_some_and(|each| !each.is_backwards);
    let is_filtered =
        has_index && leaf.loops.iter().any(|each| list_of(each).is_some_and(|list| list.filters()));
    let warnings = [
        (shifts, "has an index that means the loop's item in Stile, but in Kyverno earlier items shifted it"),
        (
            is_filtered,
            "has an index that means the loop's item in Stile, but Kyverno counted within the filtered list",
        ),
        (pastes_key, "keeps a `/` of the pasted key in the key in Stile, but Kyverno ended the key there"),
        (pastes_text, "keeps pasted text such as `1.10` as it is in Stile, but Kyverno read it as YAML"),
    ];
    warnings.into_iter().filter_map(|(holds, warning)| holds.then_some(warning))
}

/// Whether a value that is written at `key` has unquoted text as the value of a label, a variable or the like.
fn has_unquoted_text(key: &str, value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_unquoted_text("", item)),
        Value::Object(members) => members.iter().any(|(own, member)| {
            member == UNQUOTED && (own == "value" || may_be_map_of_strings(key))
                || has_unquoted_text(own, member)
        }),
        _ => false,
    }
}

/// Whether a map under this key usually holds strings. For `data` and `selector`, that depends on the kind.
fn may_be_map_of_strings(key: &str) -> bool {
    MAPS_OF_STRINGS.contains(&key) || matches!(key, "data" | "selector")
}

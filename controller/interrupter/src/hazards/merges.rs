//! What a strategic merge does to lists, beyond what it says.

use serde_json::{Map, Value};
use stile_api::normalized::*;
use stile_engine::{Code, Problem, without_anchor};

use super::writes::{Leaf, is_condition, leaves, steps};

const INIT_CONTAINERS: &str = "initContainers";
/// The lists of built-in kinds whose items never have a `name`.
const NAMELESS_LISTS: [&str; 12] = [
    "addresses",
    "egress",
    "envFrom",
    "hostAliases",
    "ingress",
    "matchExpressions",
    "nodeSelectorTerms",
    "subsets",
    "taints",
    "tls",
    "tolerations",
    "topologySpreadConstraints",
];

pub(super) fn check(rule: &Rule) -> Vec<Problem> {
    let mut found = Vec::new();
    for step in steps(rule) {
        let Mutation::Rewrite(rewrite) = step else { continue };
        for leaf in leaves(&rewrite.block) {
            if let Overlay::Merge(data) = leaf.overlay {
                visit(&data.value, &data.field, &leaf, &mut found);
            }
        }
    }
    found
}

fn visit(value: &Value, field: &str, leaf: &Leaf<'_>, found: &mut Vec<Problem>) {
    for (key, member) in
        value.as_object().into_iter().flatten().filter(|(key, _)| without_anchor(key) == *key)
    {
        let field = format!("{field}.{key}");
        visit(member, &field, leaf, found);
        let items = member.as_array().map_or(&[][..], Vec::as_slice);
        let entries = || items.iter().filter_map(Value::as_object).filter(|entry| writes_something(entry));
        let is_replaced = items.iter().any(|item| item.get("$patch").is_some_and(|word| word == "replace"));
        if key == INIT_CONTAINERS
            && !is_replaced
            && let Some(doubt) = entries().find_map(|entry| reordering(entry, leaf))
        {
            found.push(Problem::new(&field, doubt).coded(Code::InitOrder));
        }
        if NAMELESS_LISTS.contains(&key.as_str()) && entries().any(has_anchor) {
            let doubt = "changes the items that match here, but Kyverno changed no item without a `name`";
            found.push(Problem::new(&field, doubt).coded(Code::Difference));
        }
        for (position, item) in items.iter().enumerate() {
            visit(item, &format!("{field}[{position}]"), leaf, found);
        }
    }
}

fn has_anchor(entry: &Map<String, Value>) -> bool {
    entry.keys().any(|key| without_anchor(key) != key)
}

fn writes_something(entry: &Map<String, Value>) -> bool {
    entry.keys().any(|key| !is_condition(key))
        && !entry.contains_key("$patch")
        && !entry.keys().any(|key| key.starts_with("<("))
}

/// The entries of a patch come first in a merged list, so the order holds only if every item is among them.
fn reordering(entry: &Map<String, Value>, leaf: &Leaf<'_>) -> Option<&'static str> {
    const SOME: &str =
        "reorders init containers: those that a merge adds or changes move to the front; use a JSON patch";
    let over_them = leaf.loops.iter().find(|each| each.list.text.contains(INIT_CONTAINERS));
    let name = entry.get("name").or(entry.get("(name)")).and_then(Value::as_str);
    let picks_some = entry.iter().any(|(key, pattern)| {
        is_condition(key) && pattern != "*" && pattern != "?*" && !(key == "(name)" && over_them.is_some())
    });
    match over_them.filter(|_| name.is_some_and(|name| name.contains("{{"))) {
        _ if picks_some => Some(SOME),
        Some(each) if each.list.text.contains("[?") || each.block.only_if != Criteria::default() => {
            Some(SOME)
        }
        Some(each) => {
            (!each.is_backwards).then_some("reverses the order of init containers; set `order: Descending`")
        }
        None => entry.contains_key("name").then_some(SOME),
    }
}

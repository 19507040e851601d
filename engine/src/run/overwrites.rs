//! Finds where a rule undid or replaced what an earlier one had done.

use std::collections::{BTreeMap, HashMap, HashSet};

use json_patch::jsonptr::Token;
use serde_json::Value;

use crate::model::TracedRule;

/// One place that two rules both changed.
#[derive(Debug, PartialEq, Eq)]
pub struct Overwrite {
    /// The position in the trace of the later rule.
    pub by: usize,
    /// The position in the trace of the earlier rule.
    pub of: usize,
    /// A JSON pointer, in which a list's item stands as `[NAME]` if it has one.
    pub path: String,
}

/// The overwrites in a full trace, in order.
pub fn overwrites(trace: &[TracedRule<'_>]) -> Vec<Overwrite> {
    let (mut writers, mut found) = (HashMap::new(), Vec::new());
    for (by, traced) in trace.iter().enumerate() {
        let Some((before, after)) = &traced.change else { continue };
        let [before, after] = [before, after].map(|object| {
            let mut all = BTreeMap::new();
            leaves(String::new(), object, &mut all);
            all
        });
        let paths = before.keys().chain(after.keys().filter(|path| !before.contains_key(*path)));
        for path in paths.filter(|path| before.get(*path) != after.get(*path)) {
            // Filling an empty map or list takes nothing away.
            let inside = format!("{path}/");
            if after.range(inside.clone()..).next().is_some_and(|(other, _)| other.starts_with(&inside))
                && before.get(path).is_some_and(|old| old.is_object() || old.is_array())
            {
                continue;
            }
            found.extend(writers.insert(path.clone(), by).map(|of| Overwrite { by, of, path: path.clone() }));
        }
    }
    found
}

/// Collects the leaves of a value by their paths. Items are known by their names, or else by their content, since
/// moving one overwrites nothing.
fn leaves<'v>(path: String, value: &'v Value, all: &mut BTreeMap<String, &'v Value>) {
    match value {
        Value::Object(members) if !members.is_empty() => {
            for (key, member) in members {
                leaves(format!("{path}/{}", Token::new(key).encoded()), member, all);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let mut names = HashSet::new();
            for item in items {
                match item.get("name").and_then(Value::as_str).filter(|name| names.insert(*name)) {
                    Some(name) => leaves(format!("{path}/[{name}]"), item, all),
                    None => drop(all.insert(format!("{path}/[{item}]"), item)),
                }
            }
        }
        scalar => drop(all.insert(path, scalar)),
    }
}

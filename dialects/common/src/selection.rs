//! Helps a dialect to cut a policy down to what it selects.

use serde_json::{Map, Value};
use stile_engine::model::Diagnostic;
use stile_lang::is_slip_for;

/// The members of a map that have these keys. A misspelt one stays too, so that the selection does not pass for a whole
/// one.
pub fn only_members(map: &Value, keys: &[&str]) -> Map<String, Value> {
    let members = map.as_object().into_iter().flatten();
    // `patch` is no slip for `match`.
    let is_kept =
        |key: &str| key != "patch" && keys.iter().any(|known| is_slip_for(key, &known.to_lowercase()));
    let kept = members.filter(|(key, _)| is_kept(key));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The position and the key at fault, for an error in an item of this list of the spec.
pub fn item_at_fault<'e>(error: &'e Diagnostic, list: &str) -> Option<(usize, &'e str)> {
    let (position, rest) = error.field.strip_prefix(&format!("spec.{list}["))?.split_once(']')?;
    Some((position.parse().ok()?, first_key(rest)))
}

/// The key that the path of a field starts with.
pub fn first_key(path: &str) -> &str {
    path.trim_start_matches('.').split(['.', '[']).next().unwrap_or_default()
}

/// Whether a regex spells out a name as one of its alternatives, as `^(kube-system|team-.*)$` does.
pub fn is_an_alternative(name: &str, regex: &str) -> bool {
    regex.split(['^', '$', '(', ':', '|', ')']).any(|part| part.replace(r"\-", "-") == name)
}

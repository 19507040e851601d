//! Takes back the appends that have already happened. A rule that adds an item to a list adds it whenever it
//! runs, so it would be reported for every object that it has ever changed.

use json_patch::jsonptr::Token;
use serde_json::Value;

/// Removes each new item of a list that a stored item of that list already amounts to. Gives their pointers.
pub(crate) fn remove(stored: &Value, result: &mut Value) -> Vec<String> {
    let mut removed = Vec::new();
    visit(stored, result, "", &mut removed);
    removed
}

fn visit(stored: &Value, result: &mut Value, path: &str, removed: &mut Vec<String>) {
    match (stored, result) {
        (stored, result) if stored == result => {}
        (Value::Object(stored), Value::Object(result)) => {
            for (key, member) in result {
                if let Some(stored) = stored.get(key) {
                    visit(stored, member, &format!("{path}/{}", Token::new(key).encoded()), removed);
                }
            }
        }
        // A word of a command line belongs with its neighbours, so those beside a new one are new too.
        (Value::Array(stored), Value::Array(result))
            if (path.ends_with("/args") || path.ends_with("/command"))
                && result.iter().any(|word| !stored.contains(word)) => {}
        (Value::Array(stored), Value::Array(result)) => {
            let mut surplus = result.len().saturating_sub(stored.len());
            let originals = stored.iter().map(|item| (item, surplus > 0 && result.contains(item)));
            let (mut originals, mut index) = (Vec::from_iter(originals).into_iter().peekable(), 0);
            result.retain_mut(|item| {
                let path = format!("{path}/{index}");
                index += 1;
                let is_new = surplus > 0 && !originals.peek().is_some_and(|next| is_same_item(*next, item));
                if !is_new {
                    originals
                        .next()
                        .into_iter()
                        .for_each(|(original, _)| visit(original, item, &path, removed));
                    return true;
                }
                surplus -= 1;
                let is_repeat = stored.iter().any(|original| amounts_to(original, item));
                removed.extend(is_repeat.then_some(path));
                !is_repeat
            });
        }
        _ => {}
    }
}

/// Whether an item is the stored one, perhaps changed by another rule, rather than one put before it.
fn is_same_item((stored, is_intact): (&Value, bool), item: &Value) -> bool {
    let has_its_name = || stored.get("name").is_some_and(|name| item.get("name") == Some(name));
    stored == item || !is_intact && has_its_name()
}

/// With further fields, an item is another one, as a toleration is, unless a key says which one it is.
fn amounts_to(stored: &Value, new: &Value) -> bool {
    const IDENTITIES: [&str; 6] = ["name", "mountPath", "devicePath", "containerPort", "port", "ip"];
    let has_no_more = stored.as_object().is_none_or(|stored| stored.keys().all(|key| new.get(key).is_some()));
    includes(stored, new) && (has_no_more || IDENTITIES.iter().any(|key| new.get(key).is_some()))
}

/// Whether the stored value has all that the new one has. The API server has filled its defaults in since.
fn includes(stored: &Value, new: &Value) -> bool {
    match (stored, new) {
        (Value::Object(stored), Value::Object(new)) => {
            new.iter().all(|(key, member)| match stored.get(key) {
                Some(own) => includes(own, member),
                // The API server drops these from most fields.
                None => member.is_null() || *member == false || *member == "",
            })
        }
        (Value::Array(stored), Value::Array(new)) => {
            new.len() <= stored.len() && new.iter().all(|item| stored.iter().any(|own| includes(own, item)))
        }
        _ => stored == new,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_list_already_has_is_taken_back() {
        let (app, proxy) = (json!({"name": "app", "args": ["a"]}), json!({"name": "proxy"}));
        let defaulted = json!({"name": "proxy", "imagePullPolicy": "Always"});
        let newer = json!({"name": "proxy", "image": "v2"});
        let doubled = json!({"name": "app", "args": ["a", "a"]});
        let (some, all) = (json!({"key": "a", "operator": "Exists"}), json!({"operator": "Exists"}));
        let flags = json!({"args": ["--a", "true", "--b", "true"]});
        for (stored, mut result, want, paths) in [
            (json!([some]), json!([some, all]), json!([some, all]), vec![]),
            (json!([some]), json!([some, some]), json!([some]), vec!["/1"]),
            (json!({"args": ["--a", "true"]}), flags.clone(), flags, vec![]),
            (json!(["a", "b"]), json!(["a", "b", "a", "c"]), json!(["a", "b", "c"]), vec!["/2"]),
            (json!(["a", "b"]), json!(["c", "a", "b"]), json!(["c", "a", "b"]), vec![]),
            (json!(["a", "b"]), json!(["b", "b"]), json!(["b", "b"]), vec![]),
            (json!([defaulted, app]), json!([proxy, app, app]), json!([proxy, app]), vec!["/2"]),
            (json!([]), json!(["a", "a"]), json!(["a", "a"]), vec![]),
            (json!([app, defaulted]), json!([app, defaulted, proxy]), json!([app, defaulted]), vec!["/2"]),
            (json!([defaulted, app]), json!([proxy, defaulted, app]), json!([defaulted, app]), vec!["/0"]),
            (json!([defaulted]), json!([defaulted, newer]), json!([defaulted, newer]), vec![]),
            (
                json!([app, proxy]),
                json!([doubled, proxy, proxy]),
                json!([app, proxy]),
                vec!["/0/args/1", "/2"],
            ),
        ] {
            assert_eq!(remove(&stored, &mut result), paths, "{stored}");
            assert_eq!(result, want);
        }
    }
}

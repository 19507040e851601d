//! The edits that turn one value into another. An item that joins a list is one edit, wherever it goes.

use json_patch::jsonptr::Token;
use serde_json::Value;

use crate::patch::{Action, Edit};

pub(super) fn member(
    path: &mut String,
    key: &str,
    old: Option<&Value>,
    new: Option<Value>,
    edits: &mut Vec<Edit>,
) {
    if old == new.as_ref() {
        return;
    }
    let length = path.len();
    path.extend(["/", Token::new(key).encoded()]);
    let mut edit = |action| edits.push(Edit { path: path.clone(), action });
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let gone: Vec<_> = old.iter().filter(|(key, _)| !new.contains_key(*key)).collect();
            gone.into_iter().for_each(|(key, old)| member(path, key, Some(old), None, edits));
            new.into_iter().for_each(|(key, new)| member(path, &key, old.get(&key), Some(new), edits));
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => items(path, old, new, edits),
        (Some(_), Some(new)) => edit(Action::Replace(new)),
        (None, Some(new)) => edit(Action::Add(new)),
        (_, None) => edit(Action::Remove),
    }
    path.truncate(length);
}

fn items(path: &mut String, old: &[Value], new: Vec<Value>, edits: &mut Vec<Edit>) {
    let is_same_item = |(old, new): &(&Value, &Value)| match old.get("name") {
        Some(name) => new.get("name") == Some(name),
        None => old == new,
    };
    let head = old.iter().zip(&new).take_while(is_same_item).count();
    let tail = old.iter().skip(head).rev().zip(new.iter().skip(head).rev()).take_while(is_same_item).count();
    let (removed, added) = (old.len() - head - tail, new.len() - head - tail);
    for position in (head..head + removed).rev() {
        member(path, &position.to_string(), old.get(position), None, edits);
    }
    for (position, item) in new.into_iter().enumerate() {
        let old = match position {
            _ if position < head => old.get(position),
            _ if position < head + added => None,
            _ => old.get(position + removed - added),
        };
        member(path, &position.to_string(), old, Some(item), edits);
    }
}

//! The edits that turn one value into another. An item that joins a list is one edit, wherever it goes.

use json_patch::jsonptr::Token;
use serde_json::Value;

use super::Extent;
use crate::patch::{Action, Edit};

/// `new` began as a copy of that `extent` of `old`.
pub(super) fn within(path: &mut String, extent: &Extent<'_>, old: &Value, new: Value, edits: &mut Vec<Edit>) {
    match (extent, old, new) {
        (Extent::Members(members), Value::Object(old), Value::Object(new)) => {
            for (key, _) in
                members.iter().filter(|(key, _)| !new.contains_key(*key) && old.contains_key(*key))
            {
                under(path, key, |path| edits.push(Edit { path: path.clone(), action: Action::Remove }));
            }
            for (key, new) in new {
                let extent =
                    members.iter().find(|(own, _)| *own == key).map_or(&Extent::Whole, |(_, extent)| extent);
                match old.get(&key) {
                    Some(old) => under(path, &key, |path| within(path, extent, old, new, edits)),
                    None => member(path, &key, None, Some(new), edits),
                }
            }
        }
        (_, Value::Object(old), Value::Object(new)) => {
            let is_in_step =
                old.len() <= new.len() && old.keys().zip(new.keys()).all(|(old, new)| old == new);
            for (key, old) in old.iter().filter(|(key, _)| !is_in_step && !new.contains_key(*key)) {
                member(path, key, Some(old), None, edits);
            }
            let mut in_order = old.values();
            for (key, new) in new {
                member(
                    path,
                    &key,
                    if is_in_step { in_order.next() } else { old.get(&key) },
                    Some(new),
                    edits,
                );
            }
        }
        (_, Value::Array(old), Value::Array(new)) => items(path, old, new, edits),
        (_, old, new) => {
            edits.extend((*old != new).then(|| Edit { path: path.clone(), action: Action::Replace(new) }))
        }
    }
}

fn member(path: &mut String, key: &str, old: Option<&Value>, new: Option<Value>, edits: &mut Vec<Edit>) {
    let action = match (old, new) {
        (Some(old), Some(new)) if is_identical(old, &new) => return,
        (Some(old), Some(new)) => {
            return under(path, key, |path| within(path, &Extent::Whole, old, new, edits));
        }
        (None, Some(new)) => Action::Add(new),
        (Some(_), None) => Action::Remove,
        (None, None) => return,
    };
    under(path, key, |path| edits.push(Edit { path: path.clone(), action }));
}

fn under(path: &mut String, key: &str, work: impl FnOnce(&mut String)) {
    let length = path.len();
    path.extend(["/", Token::new(key).encoded()]);
    work(path);
    path.truncate(length);
}

/// Equal with their keys in the same order, as a copy has them, which can be told without hashing any.
fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().zip(b).all(|((own, a), (other, b))| own == other && is_identical(a, b))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b))
        }
        _ => a == b,
    }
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

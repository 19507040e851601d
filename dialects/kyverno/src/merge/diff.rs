//! The edits that turn one value into another. An item that joins a list is one edit, wherever it goes.

use std::cmp::Ordering;
use std::collections::HashSet;

use json_patch::jsonptr::Token;
use serde_json::Value;
use stile_engine::object::patch::{Action, Edit};

use super::Extent;
use super::identity::NAME;

/// Adds the edits that turn `old` into `new`, which began as a copy of that `extent` of `old`.
pub(super) fn within(path: &mut String, extent: &Extent, old: &Value, new: Value, edits: &mut Vec<Edit>) {
    match (extent, old, new) {
        (Extent::Members(members), Value::Object(old), Value::Object(new)) => {
            for key in members.keys().filter(|key| !new.contains_key(*key)) {
                under(path, key, |path| edits.push(Edit { path: path.clone(), action: Action::Remove }));
            }
            for (key, new) in new {
                let extent = members.get(&key).unwrap_or(&Extent::Whole);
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

/// Whether two values are equal with their keys in the same order, as a copy has them. That can be told without hashing
/// any.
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
    let (origins, removed) = align(old, &new);
    for position in removed.into_iter().rev() {
        member(path, &position.to_string(), old.get(position), None, edits);
    }
    for (position, (item, origin)) in new.into_iter().zip(origins).enumerate() {
        member(path, &position.to_string(), origin, Some(item), edits);
    }
}

/// The old item that each new one was made of, and the positions of the old ones that are gone. A merge moves no
/// item, so one pass finds them. A wrong guess only makes the patch longer.
fn align<'o>(old: &'o [Value], new: &[Value]) -> (Vec<Option<&'o Value>>, Vec<usize>) {
    fn name(item: &Value) -> Option<&str> {
        item.get(NAME)?.as_str()
    }
    let [old_names, new_names] =
        [old, new].map(|items| items.iter().filter_map(name).collect::<HashSet<_>>());
    let is_only_here = |item, others: &HashSet<_>| name(item).is_some_and(|name| !others.contains(name));
    let (mut origins, mut removed, mut position) = (Vec::with_capacity(new.len()), Vec::new(), 0);
    while let (Some(was), Some(is)) = (old.get(position), new.get(origins.len())) {
        let growth = if name(was).map_or_else(|| was == is, |own| name(is) == Some(own)) {
            Ordering::Equal
        } else if name(is).is_some() && is_only_here(was, &new_names) {
            Ordering::Less
        } else if name(was).is_some() && is_only_here(is, &old_names) {
            Ordering::Greater
        } else {
            (new.len() - origins.len()).cmp(&(old.len() - position))
        };
        match growth {
            Ordering::Less => removed.push(position),
            Ordering::Equal => origins.push(Some(was)),
            Ordering::Greater => origins.push(None),
        }
        position += usize::from(growth != Ordering::Greater);
    }
    removed.extend(position..old.len());
    origins.resize(new.len(), None);
    (origins, removed)
}

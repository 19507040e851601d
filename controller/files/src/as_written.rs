//! Carries what policies did to an object with its defaults over to the object as its user wrote it.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value};

/// `written`, with the differences between `sent`, which is `written` with its defaults, and `mutated`.
pub(crate) fn carry_over(written: &Value, sent: &Value, mutated: &Value) -> Value {
    let mut result = carry(Some(written), Some(sent), mutated).unwrap_or_default();
    // An entry of a Secret's `stringData` would override what a policy did to that entry of its `data`.
    if sent.get("stringData").is_none()
        && let Some(Value::Object(plain)) = result.get_mut("stringData")
    {
        let entry = |secret: &Value, map: &str, key: &str| secret.get(map)?.get(key).cloned();
        plain.retain(|key, _| {
            entry(mutated, "stringData", key).is_some()
                || entry(sent, "data", key) == entry(mutated, "data", key)
        });
    }
    result
}

/// Carries the policies' changes over to a written field. Gives `None` if the field is only a default.
fn carry(written: Option<&Value>, sent: Option<&Value>, mutated: &Value) -> Option<Value> {
    if sent == Some(mutated) {
        return written.cloned();
    }
    Some(match (written, sent, mutated) {
        (Some(Value::Object(written)), Some(Value::Object(_)) | None, Value::Object(mutated)) => {
            carry_members(written, sent, mutated).into()
        }
        (None | Some(Value::Null), Some(Value::Object(_)), Value::Object(mutated)) => {
            match carry_members(&Map::new(), sent, mutated) {
                members if members.is_empty() => return written.cloned(),
                members => members.into(),
            }
        }
        (Some(Value::Array(written)), Some(Value::Array(sent)), Value::Array(mutated)) => {
            let carry_item = |(item, origin): (&Value, Option<usize>)| {
                let carried = origin.and_then(|origin| carry(written.get(origin), sent.get(origin), item));
                carried.unwrap_or_else(|| item.clone())
            };
            mutated.iter().zip(origins(sent, mutated)).map(carry_item).collect()
        }
        _ => mutated.clone(),
    })
}

fn carry_members(
    written: &Map<String, Value>,
    sent: Option<&Value>,
    mutated: &Map<String, Value>,
) -> Map<String, Value> {
    let keys = written.keys().chain(mutated.keys().filter(|key| !written.contains_key(*key)));
    let member = |key: &String| match (sent.and_then(|sent| sent.get(key)), mutated.get(key)) {
        (sent, Some(mutated)) => carry(written.get(key), sent, mutated),
        // The API server leaves it out, so no policy can have removed it.
        (None, None) => written.get(key).cloned(),
        (Some(_), None) => None,
    };
    keys.filter_map(|key| Some((key.clone(), member(key)?))).collect()
}

/// Where each item of a changed list was before: at an equal item, at one of its name, or else in the same place.
pub(crate) fn origins(sent: &[Value], mutated: &[Value]) -> Vec<Option<usize>> {
    let (mut origins, mut is_free) = (vec![None; mutated.len()], vec![true; sent.len()]);
    let identities: [fn(&Value) -> Option<&Value>; 2] = [|item| Some(item), |item| item.get("name")];
    for identity in identities {
        let mut places = HashMap::<_, VecDeque<_>>::new();
        for (place, (item, is_free)) in sent.iter().zip(&mut is_free).enumerate().filter(|(_, (_, it))| **it)
        {
            if let Some(identity) = identity(item) {
                places.entry(identity).or_default().push_back((place, is_free));
            }
        }
        for (item, origin) in mutated.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none()) {
            if let Some((place, is_free)) = identity(item).and_then(|it| places.get_mut(it)?.pop_front()) {
                (*origin, *is_free) = (Some(place), false);
            }
        }
    }
    for (place, (origin, is_free)) in origins.iter_mut().zip(is_free).enumerate() {
        *origin = origin.or((is_free && sent.len() == mutated.len()).then_some(place));
    }
    origins
}

/// Takes each part of `plain` that comes to what a cluster would store, in place of that part of `carried`.
///
/// `plain` is what the policies make of the object without its defaults. It shows what the comparison of two objects
/// cannot: that a rule sets a field to its default, and which parts of a value that a rule copies are only defaults.
pub(crate) fn prefer_plain(carried: &mut Value, plain: &Value, plain_stored: &Value, stored: &Value) {
    match (carried, plain) {
        (carried, _) if plain_stored == stored => carried.clone_from(plain),
        (Value::Object(carried), Value::Object(plain)) => {
            for (key, plain) in plain {
                let Some((plain_stored, stored)) = plain_stored.get(key).zip(stored.get(key)) else {
                    continue;
                };
                match carried.get_mut(key) {
                    Some(carried) => prefer_plain(carried, plain, plain_stored, stored),
                    None if plain_stored == stored => drop(carried.insert(key.clone(), plain.clone())),
                    None => {}
                }
            }
        }
        (Value::Array(carried), Value::Array(plain)) if carried.len() == plain.len() => {
            for (index, (carried, plain)) in carried.iter_mut().zip(plain).enumerate() {
                if let Some((plain_stored, stored)) = plain_stored.get(index).zip(stored.get(index)) {
                    prefer_plain(carried, plain, plain_stored, stored);
                }
            }
        }
        _ => {}
    }
}

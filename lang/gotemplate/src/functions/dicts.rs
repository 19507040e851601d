//! Dictionaries. They are shared by reference, so `set`, `unset` and the merges change their first argument.

use super::Param::{Any, Dict as AnyDict, Text};
use super::call::{Call, Function, fault, fixed, variadic};
use crate::heap::Heap;
use crate::value::{Dict, ItemType, List, Record, Value};
use crate::{Outcome, format};

pub(super) const FUNCTIONS: &[Function] = &[
    variadic("dict", &[Any], |c| {
        c.dict((0..c.arguments.len()).step_by(2).map(|at| {
            Ok((format::to_bytes(c, c.any(at))?, c.arguments.get(at + 1).copied().unwrap_or(Value::str(""))))
        }))
    }),
    fixed("get", &[AnyDict, Text], |c| Ok(c.get(c.dict_at(0), c.bytes_at(1)).unwrap_or(Value::str("")))),
    fixed("hasKey", &[AnyDict, Text], |c| Ok(Value::Bool(c.get(c.dict_at(0), c.bytes_at(1)).is_some()))),
    fixed("set", &[AnyDict, Text, Any], |c| {
        c.set(c.dict_at(0), c.bytes_at(1), Some(c.any(2))).map(|()| c.any(0))
    }),
    fixed("unset", &[AnyDict, Text], |c| c.set(c.dict_at(0), c.bytes_at(1), None).map(|()| c.any(0))),
    variadic("pluck", &[Text, AnyDict], |c| {
        c.budget.scan(c.bytes_at(0).len().saturating_mul(c.arguments.len()))?;
        c.list(ItemType::Any, (1..c.arguments.len()).filter_map(|at| c.get(c.dict_at(at), c.bytes_at(0))))
    }),
    variadic("keys", &[AnyDict], |c| {
        let entries: Outcome<Vec<_>> = (0..c.arguments.len()).map(|at| c.entries(c.dict_at(at))).collect();
        c.list(ItemType::Text, entries?.into_iter().flatten().map(|(key, _)| Value::Text(key)))
    }),
    fixed("values", &[AnyDict], |c| {
        c.list(ItemType::Any, c.entries(c.dict_at(0))?.into_iter().map(|(_, item)| item))
    }),
    variadic("pick", &[AnyDict, Text], |c| {
        c.dict(named_keys(c).filter_map(|key| Some(Ok((key, c.get(c.dict_at(0), key)?)))))
    }),
    variadic("omit", &[AnyDict, Text], |c| {
        let copy = Dict::Made(c.table(c.entries(c.dict_at(0))?.into_iter().map(Ok))?);
        named_keys(c).try_for_each(|key| c.set(copy, key, None)).map(|()| Value::Dict(copy))
    }),
    variadic("dig", &[Text, Any, Any, Any], dig),
    variadic("merge mustMerge", &[AnyDict, AnyDict], |c| merge_all(c, false)),
    variadic("mergeOverwrite mustMergeOverwrite", &[AnyDict, AnyDict], |c| merge_all(c, true)),
    fixed("deepCopy mustDeepCopy", &[Any], |c| match c.any(0) {
        Value::Nil => fault("cannot copy a missing or null value"),
        value => deep_copy(c, value),
    }),
];

fn named_keys<'a>(c: &Call<'a, '_>) -> impl Iterator<Item = &'a [u8]> {
    (1..c.arguments.len()).map(|at| c.bytes_at(at))
}

fn dig<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let [keys @ .., fallback, subject] = c.arguments else { return Ok(Value::Nil) };
    if let Some(key) = keys.iter().find(|key| !matches!(key, Value::Text(_))) {
        return fault(format!("a key must be a string, not {}", key.describe()));
    }
    let mut value = *subject;
    for position in 0..keys.len() {
        let Value::Dict(dict @ (Dict::Input(_) | Dict::Made(_) | Dict::Nil)) = value else {
            return fault(format!("cannot look up key {} in {}", position + 1, value.describe()));
        };
        let Some(found) = c.get(dict, c.bytes_at(position)) else { return Ok(*fallback) };
        value = found;
    }
    Ok(value)
}

fn merge_all<'a>(c: &Call<'a, '_>, overwrite: bool) -> Outcome<Value<'a>> {
    let mut target = c.dict_at(0);
    for source in (1..c.arguments.len()).map(|at| c.dict_at(at)) {
        if matches!(target, Dict::Nil) && !matches!(source, Dict::Nil) {
            target = Dict::Made(c.table([])?);
        }
        merge(c, target, source, overwrite)?;
    }
    Ok(Value::Dict(target))
}

/// An entry that is absent or empty is always filled. Others are replaced only with `overwrite`, and even
/// then never by a dictionary.
fn merge<'a>(heap: &Heap<'a>, target: Dict<'a>, source: Dict<'a>, overwrite: bool) -> Outcome<()> {
    let _depth = heap.budget.descend()?;
    for (key, new) in heap.entries(source)? {
        let old = heap.get(target, key).unwrap_or(Value::Missing);
        if let (Value::Dict(old @ (Dict::Input(_) | Dict::Made(_) | Dict::OfText(_))), Value::Dict(new)) =
            (old, new)
        {
            merge(heap, old, new, overwrite)?;
        }
        let writes = match new {
            Value::Nil => overwrite,
            Value::Dict(_) => !old.is_true(heap),
            _ => overwrite || !old.is_true(heap),
        };
        if writes && matches!(target, Dict::OfText(_)) && !matches!(new, Value::Text(_)) {
            return fault("the result of `split` holds only strings");
        } else if writes {
            heap.set(target, key, Some(new))?;
        }
    }
    Ok(())
}

fn deep_copy<'a>(heap: &Heap<'a>, value: Value<'a>) -> Outcome<Value<'a>> {
    let _depth = heap.budget.descend()?;
    match value {
        Value::List(List::Nil(_)) | Value::Dict(Dict::Nil) => Ok(value),
        Value::List(list) => heap.try_list(list.item_type(), list.iter().map(|item| deep_copy(heap, item))),
        Value::Dict(dict) => {
            let entries =
                heap.entries(dict)?.into_iter().map(|(key, item)| Ok((key, deep_copy(heap, item)?)));
            let kind = if let Dict::OfText(_) = dict { Dict::OfText } else { Dict::Made };
            heap.table(entries).map(kind).map(Value::Dict)
        }
        Value::Record(record) => {
            let fields: Outcome<Vec<_>> =
                record.fields.iter().map(|(name, item)| Ok((*name, deep_copy(heap, *item)?))).collect();
            heap.keep(Record { fields: heap.keep_all(fields?.into_iter())?, ..*record }).map(Value::Record)
        }
        _ => Ok(value),
    }
}

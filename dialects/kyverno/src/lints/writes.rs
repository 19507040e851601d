//! What the merges and the JSON patches of a rule write.

use serde_json::Value;
use stile_dialect::lints::{ANY_ITEM, Effect, VARIABLE, Write};
use stile_engine::model::Source;
use stile_lang::Budget;

use crate::normalized::{Block, Body, ForEach, Mutation, Patch};
use crate::pattern::without_anchor;

pub(super) fn writes(mutation: &Mutation) -> Vec<Write> {
    let of_leaf = |leaf: Leaf<'_>| match leaf.patch {
        Patch::Merge(data) => of_merge(&data.value, &data.field, &[]),
        Patch::JsonPatch(source) => of_patch_text(source),
    };
    leaves(&mutation.block).into_iter().flat_map(of_leaf).collect()
}

pub(super) fn of_patch_text(source: &Source) -> Vec<Write> {
    let mut pieces = source.text.split("{{");
    let start = pieces.next().unwrap_or_default().to_owned();
    let text = pieces
        .fold(start, |text, piece| text + VARIABLE + piece.split_once("}}").map_or("", |(_, rest)| rest));
    stile_yaml::first_value(&text, &Budget::default())
        .map(|it| Write::of_operations(&it, source))
        .unwrap_or_default()
}

/// Whether a key of a merge only tests the object.
pub(super) fn is_condition(key: &str) -> bool {
    without_anchor(key) != key && !key.starts_with('+')
}

fn of_merge(value: &Value, field: &str, path: &[String]) -> Vec<Write> {
    let under = |key: &str| [path, &[key.to_owned()]].concat();
    match value {
        Value::Object(members) => {
            let is_item = path.last().is_some_and(|last| last == ANY_ITEM);
            // The name of an item only says which one is meant.
            let written = members.iter().filter(|(key, _)| !(is_condition(key) || is_item && *key == "name"));
            written
                .flat_map(|(key, member)| {
                    of_merge(member, &format!("{field}.{key}"), &under(without_anchor(key)))
                })
                .collect()
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            let items = items.iter().enumerate();
            items
                .flat_map(|(position, item)| {
                    of_merge(item, &format!("{field}[{position}]"), &under(ANY_ITEM))
                })
                .collect()
        }
        value => {
            let effect = if value.is_null() { Effect::Remove } else { Effect::Set(Some(value.clone())) };
            vec![Write::new(field, path.to_vec(), effect)]
        }
    }
}

/// A merge or a JSON patch, and what stands around it.
pub(super) struct Leaf<'r> {
    pub(super) patch: &'r Patch,
    /// The loops around the patch, the innermost first.
    pub(super) loops: Vec<&'r ForEach<Patch>>,
}

pub(super) fn leaves(block: &Block<Patch>) -> Vec<Leaf<'_>> {
    match &block.body {
        Body::Step(patch) => vec![Leaf { patch, loops: Vec::new() }],
        Body::Loops(loops) => loops.iter().flat_map(leaves_of_loop).collect(),
    }
}

fn leaves_of_loop(each: &ForEach<Patch>) -> Vec<Leaf<'_>> {
    let mut found = leaves(&each.block);
    for leaf in &mut found {
        leaf.loops.push(each);
    }
    found
}

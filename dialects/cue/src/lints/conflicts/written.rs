//! Reads what is known of `set` or `defaults` as the values that it writes.

use serde_json::{Map, Value};
use stile_api::schema::{Schema, Type};
use stile_cue::{Known, KnownList, Presence};
use stile_engine::model::scalar_text;
use stile_engine::object::guards::list_keys;
use stile_lang::Budget;

/// The alternative that is written, which is the default.
pub(super) fn chosen(known: &Known) -> &Known {
    match known {
        Known::Either(options, default) => default.and_then(|it| options.get(it)).unwrap_or(&Known::Nothing),
        _ => known,
    }
}

/// The scalar that is written, which is null for a removal.
pub(super) fn scalar(known: &Known) -> Option<&Value> {
    if let Known::Leaf(leaf) = chosen(known) { leaf.scalar() } else { None }
}

/// All that is written to a place that has nothing, if all of that is known.
pub(super) fn whole(known: &Known, budget: &Budget) -> Option<Value> {
    budget.step().ok()?;
    match chosen(known) {
        Known::Struct(of) if of.is_whole => {
            let fields = of.fields.iter().filter(|(_, presence, _)| *presence != Presence::Optional);
            fields
                .map(|(name, _, known)| Some((name.clone(), whole(known, budget)?)))
                .collect::<Option<Map<_, _>>>()
                .map(Value::from)
        }
        Known::List(list) if list.is_whole => list.items.iter().map(|item| whole(item, budget)).collect(),
        known => scalar(known).cloned(),
    }
}

/// Whether something is written to a place that has nothing.
pub(super) fn creates(known: &Known, schema: &Schema, budget: &Budget) -> bool {
    match chosen(known) {
        _ if budget.step().is_err() => false,
        Known::Struct(of) if of.fields.is_empty() => of.is_written_empty && schema.type_() != Type::Map,
        Known::Struct(of) => of.fields.iter().any(|(name, presence, known)| {
            *presence != Presence::Optional && creates(known, schema.member(name), budget)
        }),
        Known::List(list) => list.items.iter().any(|item| creates(item, schema.items(), budget)),
        known => scalar(known).is_some_and(|value| !value.is_null()),
    }
}

/// The keys by which the items of a list are found. In a custom resource that is `name`, if the items have one.
pub(super) fn keys<'s>(list: &KnownList, schema: &'s Schema) -> &'s [&'static str] {
    match list.items.first().map(chosen) {
        Some(Known::Struct(first)) if schema.type_() == Type::Any && first.field("name").is_some() => {
            &["name"]
        }
        _ => list_keys(schema),
    }
}

/// Whether a list is written as one value, and not item by item.
pub(super) fn is_one_value(list: &KnownList, schema: &Schema) -> bool {
    list.rest.is_none()
        && keys(list, schema).is_empty()
        && schema.merge_keys().or(schema.list_keys()).is_none()
}

/// What tells an item from the others of its list, if that is known. A port's usual protocol is left out.
pub(super) fn key_of(item: &Known, keys: &[&str]) -> Option<String> {
    let Known::Struct(item) = chosen(item) else { return None };
    let mut texts = Vec::new();
    for key in keys {
        match (*key, item.field(key)) {
            ("protocol", None) => {}
            (_, field) => texts
                .extend(Some(scalar_text(scalar(field?.1)?)?).filter(|it| *key != "protocol" || it != "TCP")),
        }
    }
    (!texts.is_empty()).then(|| texts.join("/"))
}

/// The labels that fit a pattern, if it lists them all.
pub(super) fn listed(labels: &Known) -> Option<Vec<&str>> {
    match labels {
        Known::Either(options, _) => options.iter().map(|it| scalar(it)?.as_str()).collect(),
        _ => Some(vec![scalar(labels)?.as_str()?]),
    }
}

/// Whether a value is written as a whole, so that a default leaves one that is there alone.
pub(super) fn is_atomic(known: &Known, schema: &Schema) -> bool {
    match chosen(known) {
        Known::Struct(_) => false,
        Known::List(list) => is_one_value(list, schema),
        _ => true,
    }
}

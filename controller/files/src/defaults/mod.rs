//! Gives an object of a built-in kind the form in which an API server sends it to a webhook.
//!
//! That covers what the API server does on its own when it decodes the object. What depends on the cluster, such as
//! a Pod's service account, a Service's address or a custom resource's defaults, is left out.

mod dependent;
mod pod;

use bigdecimal::RoundingMode;
use serde_json::{Map, Value};
use stile_api::schema::{Kind, Schema, Type};
use stile_dialect::server_defaults;
use stile_engine::model::GroupVersionKind;
use stile_lang::quantity::Quantity;

type Members = Map<String, Value>;

/// Fills in the static defaults, and spells quantities in their canonical form. A value of the wrong type stays as it is.
pub(crate) fn fill_defaults(kind: &GroupVersionKind, object: &mut Value) {
    if Kind::find(&kind.group, &kind.kind).is_some() {
        fill(object, Schema::of_kind(&kind.group, &kind.version, &kind.kind));
    }
}

fn fill(value: &mut Value, schema: &Schema) {
    match (value, schema.type_()) {
        (Value::Object(members), Type::Struct) => fill_struct(members, schema),
        (Value::Object(amounts), Type::Map) if schema.member("").type_() == Type::Quantity => {
            for amount in amounts.values_mut() {
                respell(amount, Some(3));
            }
        }
        (Value::Object(entries), Type::Map) => {
            for (key, entry) in entries {
                fill(entry, schema.member(key));
            }
        }
        (Value::Array(items), Type::List) => items.iter_mut().for_each(|item| fill(item, schema.items())),
        (amount, Type::Quantity) => respell(amount, None),
        _ => {}
    }
}

fn fill_struct(members: &mut Members, schema: &Schema) {
    let name = schema.struct_name().unwrap_or_default();
    dependent::fill(name, members);
    for (key, default) in server_defaults(schema).into_iter().flatten() {
        or_insert(members, key, default.clone());
    }
    for (key, member) in members.iter_mut() {
        fill(member, schema.member(key));
    }
    dependent::finish(name, members);
}

/// The amounts of resources are rounded up to a number of decimal places.
fn respell(amount: &mut Value, places: Option<i64>) {
    let Some(quantity) = quantity(amount) else { return };
    let rounded = places.map(|places| quantity.amount().with_scale_round(places, RoundingMode::Up));
    *amount = rounded.map_or(quantity.clone(), |it| Quantity::new(it, quantity.format())).to_string().into();
}

fn quantity(amount: &Value) -> Option<Quantity> {
    match amount {
        Value::Number(number) => Quantity::parse(&number.to_string()),
        amount => Quantity::parse(amount.as_str()?.trim()),
    }
}

/// Whether a member is set. The API server takes an empty one for none.
fn has(members: &Members, key: &str) -> bool {
    match members.get(key) {
        None | Some(Value::Null) => false,
        Some(Value::String(text)) => !text.is_empty(),
        Some(Value::Array(items)) => !items.is_empty(),
        Some(Value::Object(members)) => !members.is_empty(),
        Some(_) => true,
    }
}

fn or_insert(members: &mut Members, key: &str, default: impl Into<Value>) {
    if !has(members, key) {
        members.insert(key.to_owned(), default.into());
    }
}

/// The object under a key, which is made if it is absent.
fn child<'m>(members: &'m mut Members, key: &str) -> Option<&'m mut Members> {
    or_insert(members, key, Map::new());
    members.get_mut(key)?.as_object_mut()
}

/// Gives the object under a key each of these members that it lacks.
fn fill_child(members: &mut Members, key: &str, defaults: Option<Value>) {
    if let Some(Value::Object(defaults)) = defaults
        && !defaults.is_empty()
        && let Some(own) = child(members, key)
    {
        for (key, default) in defaults {
            or_insert(own, &key, default);
        }
    }
}

/// The API server cannot tell 0 from none in these members.
fn drop_zeros(members: &mut Members, keys: &[&str]) {
    members.retain(|key, member| *member != 0 || !keys.contains(&key.as_str()));
}

/// The objects in the list under a key.
fn items<'m>(members: &'m mut Members, key: &str) -> impl Iterator<Item = &'m mut Members> + use<'m> {
    members.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Gives the string under a key, or an empty one.
fn text<'m>(members: &'m Members, key: &str) -> &'m str {
    members.get(key).and_then(Value::as_str).unwrap_or_default()
}

//! Short names for the places in an object and for its values, which hold when lists shift and defaults are filled in.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;
use stile_api::schema::{Schema, Type};

use crate::model::{Amount, member};
use crate::object::guards::{is_default, is_zero, list_keys};

pub(super) type Hash = u32;

/// Hashes a value with fixed keys, so that every replica gets the same.
pub(super) fn hash(value: impl std::hash::Hash) -> Hash {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value) as Hash
}

/// A path that goes by what each list item is, and not by its index.
#[derive(Clone, Copy)]
pub(super) struct Place<'s> {
    pub(super) hash: Hash,
    pub(super) schema: &'s Schema,
}

impl<'s> Place<'s> {
    pub(super) fn root(schema: &'s Schema) -> Self {
        Self { hash: 0, schema }
    }

    pub(super) fn member(self, key: &str) -> Self {
        Self { hash: hash((self.hash, key)), schema: self.schema.member(key) }
    }

    /// The place of an item, behind `twins` others of the same identity.
    pub(super) fn item(self, identity: Hash, twins: usize) -> Self {
        Self { hash: hash((self.hash, identity, twins as u64)), schema: self.schema.items() }
    }

    pub(super) fn with_length(self, length: usize) -> Hash {
        hash((self.hash, length as u64))
    }
}

pub(super) fn items_at<'s>(items: &[Value], list: Place<'s>) -> Vec<Place<'s>> {
    let mut counts = HashMap::<Hash, usize>::new();
    let place = |item| {
        let identity = identity(item, list.schema);
        let count = counts.entry(identity).or_default();
        *count += 1;
        list.item(identity, *count - 1)
    };
    items.iter().map(place).collect()
}

pub(super) fn is_named(item: &Value, list: &Schema) -> bool {
    item.is_object() && (!list_keys(list).is_empty() || member(item, "name").is_string())
}

/// The identity of an item: the hash of its keys, or else of all its value.
pub(super) fn identity(item: &Value, list: &Schema) -> Hash {
    if !is_named(item, list) {
        return digest(item, list.items());
    }
    let keys = Some(list_keys(list)).filter(|keys| !keys.is_empty()).unwrap_or(&["name"]);
    digest_members(keys.iter().map(|key| (*key, member(item, key))), list.items())
}

/// A hash that is the same for values that the API server stores alike, and zero for those that it may drop.
pub(super) fn digest(value: &Value, schema: &Schema) -> Hash {
    match value {
        Value::Object(members) => digest_members(members.iter().map(|(key, it)| (key.as_str(), it)), schema),
        Value::Array(items) => items.iter().fold(0, |sum, item| hash((sum, digest(item, schema.items())))),
        _ if is_zero(value) || value == 0 => 0,
        Value::String(text) if schema.type_() != Type::Quantity => hash(text),
        _ => Amount::from_json(value)
            .map_or_else(|| hash(value), |amount| hash(amount.0.normalized().to_string())),
    }
}

/// The digest of a map. It is a sum, since the API server puts members in its own order.
fn digest_members<'v>(members: impl Iterator<Item = (&'v str, &'v Value)>, schema: &Schema) -> Hash {
    let members = members.filter(|(key, value)| !is_default(key, value, schema));
    let digests = members.map(|(key, value)| (key, digest(value, schema.member(key))));
    digests.filter(|(_, digest)| *digest != 0).map(hash).fold(0, Hash::wrapping_add)
}

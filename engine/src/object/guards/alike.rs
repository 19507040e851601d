//! Whether the API server would store two values alike, though they are spelt differently.

use std::sync::LazyLock;

use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_lang::{Budget, LimitError};

use super::keys;
use crate::model::{Amount, all, any, items, member, same_value};

/// The members for which 0 or false is kept, and means something else than no value.
const KEPT_WHEN_ZERO: [&str; 6] =
    ["allowPrivilegeEscalation", "defaultMode", "mode", "runAsGroup", "runAsUser", "tolerationSeconds"];

/// What a stored value may have beyond what was written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extras {
    /// The defaults of Kubernetes. A toleration with an `effect` is another than one without.
    Defaults,
    /// Scalars and maps of them, which may be the defaults of a CRD. A list that somebody wrote makes it another item.
    CustomDefaults,
    /// Any member at all, since the keys tell that it is the same item.
    Any,
}

impl Extras {
    pub(crate) fn in_items_of(list: &Schema) -> Self {
        match list.type_() {
            Type::Any => Self::CustomDefaults,
            _ if list_keys(list).is_empty() => Self::Defaults,
            _ => Self::Any,
        }
    }

    fn allow(self, key: &str, value: &Value, parent: &Schema) -> bool {
        match self {
            Self::Defaults => is_default(key, value, parent),
            Self::CustomDefaults => !has_items(value),
            Self::Any => true,
        }
    }
}

/// The keys that tell the items of a list apart. A list without any has none.
pub fn list_keys(list: &Schema) -> &[&'static str] {
    list.list_keys().or(list.merge_keys()).unwrap_or_default()
}

/// Whether `stored` is what becomes of `written` as an item of this list.
pub fn is_same_item(
    written: &Value,
    stored: &Value,
    list: &Schema,
    budget: &Budget,
) -> Result<bool, LimitError> {
    is_stored_as(written, stored, list.items(), Extras::in_items_of(list), budget)
}

/// Whether two items agree in these keys of their list.
pub fn has_same_keys(a: &Value, b: &Value, keys: &[&str]) -> bool {
    keys.iter().all(|key| same_value(item_key(a, key), item_key(b, key)))
}

/// What an item of a built-in list has for one of the list's keys. Only a port's `protocol` has a default.
pub fn item_key<'v>(item: &'v Value, key: &str) -> &'v Value {
    static TCP: LazyLock<Value> = LazyLock::new(|| "TCP".into());
    match member(item, key) {
        Value::Null if key == "protocol" => &TCP,
        value => value,
    }
}

/// Whether `stored` is what becomes of `written` in a cluster.
pub(crate) fn is_stored_as(
    written: &Value,
    stored: &Value,
    schema: &Schema,
    extras: Extras,
    budget: &Budget,
) -> Result<bool, LimitError> {
    budget.scan(written.as_str().map_or(0, str::len))?;
    match (written, stored) {
        (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) => {
            // In a custom resource, a name tells that it is the same item.
            let is_named = extras == Extras::CustomDefaults && written.get("name").is_some();
            let extras = if is_named { Extras::Any } else { extras };
            all(keys(written, stored), |key| {
                budget.scan(key.len())?;
                let (written, stored, own) = (member(written, key), member(stored, key), schema.member(key));
                Ok(match (written, stored) {
                    (Value::Null, _) if extras.allow(key, stored, schema) => true,
                    // The API server drops a member that it does not know.
                    (_, Value::Null) if schema.type_() == Type::Struct && own.type_() == Type::Any => true,
                    (Value::Null, _) | (_, Value::Null) if KEPT_WHEN_ZERO.contains(&key.as_str()) => {
                        written == stored
                    }
                    _ => is_stored_as(written, stored, own, extras, budget)?,
                })
            })
        }
        (Value::Array(_), Value::Array(_) | Value::Null) | (Value::Null, Value::Array(_)) => {
            let (written, stored) = (items(written), items(stored));
            let is_same = |written, stored| {
                budget.step()?;
                Ok(has_same_keys(written, stored, list_keys(schema))
                    && is_stored_as(written, stored, schema.items(), Extras::in_items_of(schema), budget)?)
            };
            if extras == Extras::Any && !list_keys(schema).is_empty() {
                return all(written, |item| any(stored, |other| is_same(item, other)));
            }
            Ok(written.len() == stored.len() && all(written.iter().zip(stored), |(a, b)| is_same(a, b))?)
        }
        (Value::Null, other) | (other, Value::Null) => Ok(is_zero(other) || other == 0),
        _ if schema.type_() == Type::Quantity => Ok(is_same_amount(written, stored)),
        _ => Ok(same_value(written, stored)),
    }
}

/// Whether the API server gives a member this value, in a NetworkPolicy or an item of a list that has no keys.
pub(crate) fn is_default(key: &str, value: &Value, parent: &Schema) -> bool {
    match key {
        _ if parent.type_() != Type::Struct => false,
        "divisor" => value == "0",
        "expirationSeconds" => value == 3600,
        "operator" => value == "Equal",
        "protocol" => value == "TCP",
        "scope" => value == "*",
        "volumeMode" => value == "Filesystem",
        // These follow from other members.
        "apiGroup" | "apiVersion" | "default" | "defaultRequest" | "kind" | "policyTypes" | "status" => true,
        _ => false,
    }
}

fn has_items(value: &Value) -> bool {
    !items(value).is_empty() || value.as_object().is_some_and(|members| members.values().any(has_items))
}

pub(crate) fn is_zero(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(false)) || value == ""
}

fn is_same_amount(a: &Value, b: &Value) -> bool {
    a == b || Amount::from_json(a).is_some_and(|a| Some(a) == Amount::from_json(b))
}

/// Whether two values differ only in how they spell quantities and zero values.
pub(crate) fn stores_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) => {
            keys(a, b).all(|key| stores_alike(member(a, key), member(b, key)))
        }
        (Value::Array(_), Value::Array(_) | Value::Null) | (Value::Null, Value::Array(_)) => {
            items(a).len() == items(b).len() && items(a).iter().zip(items(b)).all(|(a, b)| stores_alike(a, b))
        }
        _ => is_zero(a) && is_zero(b) || is_same_amount(a, b),
    }
}

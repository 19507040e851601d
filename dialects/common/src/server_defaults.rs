//! The constant values that the API server fills in when it decodes an object.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use stile_api::schema::Schema;
use stile_lang::{Budget, tally};

static TABLE: LazyLock<Value> = LazyLock::new(|| {
    // It is built once for all policies, so none of them is charged for it.
    let read = || stile_yaml::first_value(include_str!("server_defaults.yaml"), &Budget::default());
    tally::within(usize::MAX, read).0.unwrap_or_default()
});

/// The members that the API server gives a struct that lacks them, if there are any.
pub fn server_defaults(schema: &Schema) -> Option<&'static Map<String, Value>> {
    TABLE.get(schema.struct_name()?)?.as_object()
}

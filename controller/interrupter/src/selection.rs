//! Cuts a policy down to what it selects and how it fails, without the bodies of its rules.
//!
//! The result is still a policy of its dialect. So it is read by the same code, under the same confinement, and an
//! instance's status can hold it from one release to the next. It has none of the fields that carry credentials.

use serde_json::{Value, json};
use stile_dialect::Header;
use stile_engine::model::member;

use crate::Dialects;

/// What a policy selects. `header` gives its namespace, its mode and its failure policy.
pub(crate) fn of(dialects: Dialects, header: &Header, object: &Value) -> Value {
    let interrupter = dialects.interrupter(header.kind).map(|(_, interrupter)| interrupter);
    let spec = interrupter.map(|it| it.selection(header.kind, member(object, "spec"))).unwrap_or_default();
    let mut annotations = header.enforcement_annotations();
    let given = member(member(object, "metadata"), "annotations");
    annotations
        .extend(dialects.annotations().filter_map(|key| Some((key.to_owned(), given.get(key)?.clone()))));
    let metadata = json!({"namespace": header.home, "annotations": annotations});
    json!({"kind": header.kind.name(), "metadata": metadata, "spec": spec})
}

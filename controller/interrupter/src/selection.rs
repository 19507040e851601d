//! Cuts a policy down to what it selects and how it fails, without the bodies of its rules.
//!
//! The result is still a policy of its dialect. So it is read by the same code, under the same confinement, and an
//! instance's status can hold it from one release to the next. It has none of the fields that carry credentials.

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::Header;
use stile_engine::model::member;
use stile_engine::policy::Match;

use crate::Dialects;

/// The key under which a selection has the match of its instance, beside its `spec`.
const MATCH: &str = "match";

/// What a policy selects. `header` gives its namespace, its mode, its failure policy and its match.
pub(crate) fn of(dialects: Dialects, header: &Header, object: &Value) -> Value {
    let interrupter = dialects.interrupter(header.kind).map(|(_, interrupter)| interrupter);
    let spec = interrupter.map(|it| it.selection(header.kind, member(object, "spec"))).unwrap_or_default();
    let given = member(member(object, "metadata"), "annotations");
    let annotations =
        dialects.annotations().filter_map(|key| Some((key.to_owned(), given.get(key)?.clone())));
    of_spec(header.kind, header, spec.into(), annotations)
}

/// The selection with this spec, and with these annotations of its dialect.
pub(crate) fn of_spec(
    kind: PolicyKind,
    header: &Header,
    spec: Value,
    own_annotations: impl IntoIterator<Item = (String, Value)>,
) -> Value {
    let mut annotations = header.enforcement_annotations();
    annotations.extend(own_annotations);
    let metadata = json!({"namespace": header.home, "annotations": annotations});
    let mut selection = json!({"kind": kind.name(), "metadata": metadata, "spec": spec});
    put_match(&mut selection, &header.match_);
    selection
}

/// What an instance selected when it was last valid, as far as `now` still matches that.
pub(crate) fn recorded(instance: &Value, now: &Match) -> Vec<Value> {
    let text = instance.pointer("/status/selection").and_then(Value::as_str).unwrap_or_default();
    let narrow = |mut selection| {
        let before = take_match(&mut selection)?;
        put_match(&mut selection, &if before == *now { before } else { before.and(now) });
        Some(selection)
    };
    serde_json::from_str::<Vec<_>>(text).unwrap_or_default().into_iter().filter_map(narrow).collect()
}

/// Takes an instance's match out of a selection, which leaves a policy of its dialect. None if it cannot be read.
pub(crate) fn take_match(selection: &mut Value) -> Option<Match> {
    match selection.as_object_mut()?.remove(MATCH) {
        Some(given) => serde_json::from_value(given).ok(),
        None => Some(Match::default()),
    }
}

fn put_match(selection: &mut Value, wanted: &Match) {
    if let Some(selection) = selection.as_object_mut().filter(|_| !wanted.is_everything()) {
        selection.insert(MATCH.to_owned(), json!(wanted));
    }
}

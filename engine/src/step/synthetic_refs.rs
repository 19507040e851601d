//! Looks up the Namespace and the Node of the object under review, for the rules that see them in it.

use serde_json::Value;

use super::{Call, Stop, unknown_namespace};
use crate::model::{Diagnostic, Lookup, NODE_NAME_ANNOTATION, ObjectQuery, SyntheticRefs, metadata_mut};
use crate::object::{AdmittedObject, LAST_APPLIED};

/// Puts related objects into the object.
pub(crate) fn attach(
    admitted: &mut AdmittedObject<'_>,
    call: Call<'_>,
    refs: SyntheticRefs,
) -> Result<(), Stop> {
    let find = |key: &str, kind: &str, name: &str| {
        let found = call.look_up(Lookup::Object(ObjectQuery::related(kind, name)))?.as_ref();
        found.map_err(|error| {
            Stop::Unanswered(Diagnostic::new(call.field, format!("cannot read the {key}: {error}")))
        })
    };
    if refs.namespace
        && let Some(name) = call.request.object_namespace()
    {
        if let Some(namespace) = find(SyntheticRefs::NAMESPACE, "Namespace", name)? {
            admitted.attach(SyntheticRefs::NAMESPACE, || without_last_applied(namespace));
        } else {
            admitted.attach(SyntheticRefs::NAMESPACE, || unknown_namespace::outline(call.request));
            call.state.parsed.lacks_namespace.get_or_init(|| ());
        }
    }
    if refs.node
        && call.request.is_core("Pod")
        && let Some(name) =
            admitted.arrived_text(&["annotations", NODE_NAME_ANNOTATION]).filter(|it| !it.is_empty())
        && let Some(node) = find(SyntheticRefs::NODE, "Node", &name)?
    {
        admitted.attach(SyntheticRefs::NODE, || Value::clone(node));
    }
    Ok(())
}

/// A Namespace without its last-applied copy, which would only double what `$..` finds.
fn without_last_applied(namespace: &Value) -> Value {
    let mut namespace = namespace.clone();
    if let Some(Value::Object(annotations)) =
        metadata_mut(&mut namespace).and_then(|it| it.get_mut("annotations"))
    {
        annotations.shift_remove(LAST_APPLIED);
    }
    namespace
}

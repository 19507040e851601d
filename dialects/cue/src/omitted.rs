//! The fields that the API server leaves out of an object when they are false or 0. A program that asks for one must
//! not take it for missing. The others stay out, so that `close` and `field?: _|_` mean what they say.

use std::borrow::Cow;

use serde_json::{Value, json};
use stile_api::schema::Schema;
use stile_lang::{Budget, LimitError, charge_json};

/// The names of structs, and their booleans that are left out when false.
const BOOLEANS: [(&[&str], &[&str]); 7] = [
    (&["apps.v1.DeploymentSpec"], &["paused"]),
    (&["core.v1.Container", "core.v1.EphemeralContainer"], &["stdin", "stdinOnce", "tty"]),
    (&["core.v1.NodeSpec"], &["unschedulable"]),
    (
        &["core.v1.PersistentVolumeClaimVolumeSource", "core.v1.NFSVolumeSource", "core.v1.VolumeMount"],
        &["readOnly"],
    ),
    (&["core.v1.PodSpec"], &["hostIPC", "hostNetwork", "hostPID"]),
    (&["core.v1.ServiceSpec"], &["publishNotReadyAddresses"]),
    (&["scheduling.v1.PriorityClass"], &["globalDefault"]),
];

/// Those of the names that some struct leaves out when they are false, each once.
pub(crate) fn among<'n>(names: impl Iterator<Item = &'n str>) -> Vec<&'static str> {
    let known =
        |name| BOOLEANS.iter().flat_map(|(_, fields)| fields.iter().copied()).find(|own| *own == name);
    let mut found: Vec<_> = names.filter_map(known).collect();
    found.sort_unstable();
    found.dedup();
    found
}

/// Puts back the booleans of these names, and the count of a Scale.
pub(crate) fn restore(
    document: &mut Cow<'_, Value>,
    schema: &Schema,
    names: &[&str],
    budget: &Budget,
) -> Result<(), LimitError> {
    let is_scale = schema.struct_name() == Some("autoscaling.v1.Scale");
    if is_scale && document.pointer("/spec/replicas").is_none_or(Value::is_null) {
        charge_json(document, budget)?;
        if let Some(members) = document.to_mut().as_object_mut() {
            members.insert("spec".to_owned(), json!({"replicas": 0}));
        }
    } else if !names.is_empty() {
        charge_json(document, budget)?;
        restore_booleans(document.to_mut(), schema, names);
    }
    Ok(())
}

fn restore_booleans(value: &mut Value, schema: &Schema, names: &[&str]) {
    match (value, schema.struct_name()) {
        (Value::Array(items), _) => {
            for item in items {
                restore_booleans(item, schema.items(), names);
            }
        }
        (Value::Object(members), Some(name)) => {
            for (key, member) in members.iter_mut() {
                restore_booleans(member, schema.member(key), names);
            }
            let own = BOOLEANS
                .iter()
                .filter(|(structs, _)| structs.contains(&name))
                .flat_map(|(_, fields)| *fields);
            for field in own.filter(|field| names.contains(field)) {
                members.entry(*field).or_insert(false.into());
            }
        }
        _ => {}
    }
}

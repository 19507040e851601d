//! A policy's `status.autogen`: its rules for Pod controllers, as Kyverno writes them there. They are only for reading.

use serde_json::{Value, json};
use stile_api::json::FromJson;
use stile_api::kyverno::Spec;
use stile_dialect::Findings;
use stile_lang::text::cut;

use super::autogen::Controllers;
use super::matching::kind_pattern;
use super::pod_template::{PodTemplate, Purpose};
use super::references;

/// Kyverno's own CRD refuses a status with a longer name for a rule.
const MAX_NAME_BYTES: usize = 63;

/// The `status.autogen` of a valid policy that has `rules`.
pub(crate) fn autogen(object: &Value) -> Option<Value> {
    let spec = Spec::from_json(object.get("spec").filter(|spec| spec.get("rules").is_some())?).ok()?;
    let (controllers, mut copies) = (Controllers::of(object, &spec), Vec::new());
    for rule in spec.rules.iter().filter(|_| !controllers.is_empty()) {
        let mut text = rule.to_json();
        references::resolve(&mut text, "", &mut Findings::default());
        copies.extend(controllers.iter().filter_map(|it| Some(shown(it.copy(rule, &text)?, &it.template))));
    }
    Some(if copies.is_empty() { json!({}) } else { json!({"rules": copies}) })
}

/// A copy with the defaults of Kyverno's CRD, and with what Stile turns to the pod template only as it renders or runs it.
fn shown(mut copy: Value, template: &PodTemplate) -> Value {
    if let Some(Value::String(name)) = copy.get_mut("name") {
        name.truncate(cut(name, MAX_NAME_BYTES).len());
    }
    set_default(Some(&mut copy), "skipBackgroundRequests", true.into());
    set_default(copy.get_mut("validate"), "allowExistingViolations", true.into());
    set_default(copy.get_mut("match"), "resources", json!({}));
    for block in ["match", "exclude"] {
        each_under(copy.get_mut(block), &["kinds"], &mut shorten_kinds);
    }
    let nest = |value: &mut Value, purpose| *value = template.nest(value.take(), purpose);
    each_under(copy.get_mut("mutate"), &["patchStrategicMerge"], &mut |merge| nest(merge, Purpose::Merge));
    for place in ["/validate/pattern", "/validate/assert/object", "/validate/assert/oldObject"] {
        if let Some(pattern) = copy.pointer_mut(place) {
            nest(pattern, Purpose::Pattern);
        }
    }
    for pattern in
        copy.pointer_mut("/validate/anyPattern").and_then(Value::as_array_mut).into_iter().flatten()
    {
        nest(pattern, Purpose::Pattern);
    }
    for cel in ["/celPreconditions", "/validate/cel"] {
        each_under(copy.pointer_mut(cel), &["expression", "messageExpression"], &mut |expression| {
            if let Value::String(text) = expression {
                *text = template.turn_expression(text);
            }
        });
    }
    copy
}

fn set_default(map: Option<&mut Value>, key: &str, default: Value) {
    if let Some(Value::Object(members)) = map {
        members.entry(key).or_insert(default);
    }
}

/// Visits the outermost members that have one of these keys.
fn each_under(value: Option<&mut Value>, keys: &[&str], visit: &mut dyn FnMut(&mut Value)) {
    match value {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| each_under(Some(item), keys, visit)),
        Some(Value::Object(members)) => {
            for (key, member) in members {
                if keys.contains(&key.as_str()) {
                    visit(member)
                } else {
                    each_under(Some(member), keys, visit)
                }
            }
        }
        _ => {}
    }
}

/// Sorts a list of kinds, and takes the group off each of Kubernetes' own controllers.
fn shorten_kinds(kinds: &mut Value) {
    let Value::Array(kinds) = kinds else { return };
    for name in kinds.iter_mut() {
        let pattern = name.as_str().and_then(kind_pattern).filter(|it| it.version == "*");
        let workload =
            pattern.and_then(|it| super::autogen::workload(it.kind()).filter(|own| own.group == it.group));
        if let Some(workload) = workload {
            *name = workload.kind.into();
        }
    }
    kinds.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
}

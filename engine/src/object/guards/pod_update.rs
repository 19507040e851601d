//! Which changes to the spec of an existing Pod the API server accepts.

use std::collections::{HashMap, HashSet};

use json_patch::jsonptr::Token;
use serde_json::Value;
use stile_api::kinds::CONTAINER_LISTS;

use super::update::{Correction, Update};
use super::{agree_but_for, keys};
use crate::model::{items, member};

pub(crate) const EPHEMERAL_CONTAINERS: &str = "/spec/ephemeralContainers";
/// The most corrections to one spec. Each is compared with every path that the rules wrote, so more become one.
const MAX_CORRECTIONS: usize = 32;
const REQUIRED_NODE_TERMS: &str =
    "/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";

/// What the spec of an existing Pod must hold for the API server to accept the update.
pub(crate) fn refused_changes_to_pod(update: Update<'_>) -> Vec<Correction> {
    let Update { old, sent: arrived, made: result } = update.at("/spec");
    let refused = keys(arrived, result).filter_map(|key| {
        let (sent, made) = (member(arrived, key), member(result, key));
        // If the client's own value would be refused, the rule may be what puts the stored one back, as when
        // the original manifest is applied again. Defaults are filled in later, so that cannot be told here.
        if sent == made || is_accepted(old, key, made) || !is_accepted(old, key, sent) {
            return None;
        }
        Some((key, salvage(key, sent, made)))
    });
    let refused: Vec<_> = refused.collect();
    if refused.len() > MAX_CORRECTIONS {
        let mut spec = result.as_object().cloned().unwrap_or_default();
        spec.extend(refused.into_iter().map(|(key, value)| (key.clone(), value)));
        spec.retain(|_, value| !value.is_null());
        return vec![Correction { path: "/spec".to_owned(), value: spec.into() }];
    }
    let correction =
        |(key, value)| Correction { path: format!("/spec/{}", Token::new(key).encoded()), value };
    refused.into_iter().map(correction).collect()
}

/// A write to the subresource `ephemeralcontainers` may add containers, but not change those that are there. Nor can it
/// add a volume, so a rule that mounts one of its own in every container must do without on a Pod that is older.
pub(crate) fn refused_changes_to_ephemeral_containers(update: Update<'_>) -> Vec<Correction> {
    let Update { old, sent, made } = update.at(EPHEMERAL_CONTAINERS);
    let old_names: HashSet<_> = items(old).iter().map(|container| member(container, "name")).collect();
    let is_old = |container: &&Value| old_names.contains(member(container, "name"));
    let own_mounts = items(sent).iter().flat_map(|container| items(member(container, "volumeMounts")));
    let volumes = items(update.at("/spec/volumes").old).iter().chain(own_mounts);
    let volumes: HashSet<_> = volumes.map(|volume| member(volume, "name")).collect();
    let added = items(made).iter().filter(|each| !is_old(each)).cloned().map(|mut container| {
        if let Some(Value::Array(mounts)) = container.get_mut("volumeMounts") {
            mounts.retain(|mount| volumes.contains(member(mount, "name")));
        }
        container
    });
    let kept = items(sent).iter().filter(is_old).cloned().chain(added);
    vec![Correction { path: EPHEMERAL_CONTAINERS.to_owned(), value: kept.collect() }]
}

fn is_accepted(old_spec: &Value, key: &str, new: &Value) -> bool {
    let old = member(old_spec, key);
    let is_gated = !items(member(old_spec, "schedulingGates")).is_empty();
    let (before, after) = (items(old), items(new));
    match key {
        _ if old == new => true,
        _ if CONTAINER_LISTS.contains(&key) => {
            before.len() == after.len()
                && before.iter().zip(after).all(|(a, b)| agree_but_for(a, b, &["image"]))
        }
        "tolerations" => taints(before).is_subset(&taints(after)),
        "schedulingGates" => HashSet::<&Value>::from_iter(after).is_subset(&before.iter().collect()),
        "activeDeadlineSeconds" => new.as_i64().is_some_and(|new| old.as_i64().is_none_or(|old| new <= old)),
        "terminationGracePeriodSeconds" => old.as_i64().is_some_and(|old| old < 0) && new == 1,
        "nodeSelector" => {
            is_gated
                && old.as_object().into_iter().flatten().all(|(label, value)| member(new, label) == value)
        }
        "affinity" => is_gated && agree_but_for(old, new, &["nodeAffinity"]) && narrows_nodes(old, new),
        _ => false,
    }
}

/// What each toleration tolerates. For how long may change.
fn taints(tolerations: &[Value]) -> HashSet<[&str; 4]> {
    let identity = |each| {
        ["key", "operator", "value", "effect"].map(|key| member(each, key).as_str().unwrap_or_default())
    };
    tolerations.iter().map(identity).collect()
}

/// Terms are alternatives, so each may gain requirements but none may be added.
fn narrows_nodes(old: &Value, new: &Value) -> bool {
    let [before, after] =
        [old, new].map(|affinity| affinity.pointer(REQUIRED_NODE_TERMS).map_or(&[][..], items));
    let extends = |(old, new): (&Value, &Value)| {
        ["matchExpressions", "matchFields"]
            .iter()
            .all(|list| items(member(new, list)).starts_with(items(member(old, list))))
    };
    before.is_empty() || before.len() == after.len() && before.iter().zip(after).all(extends)
}

/// What the client sent, with as much of the rules' work as is allowed: new images, and added tolerations.
fn salvage(key: &str, sent: &Value, made: &Value) -> Value {
    let mut value = sent.clone();
    match (&mut value, key) {
        (Value::Array(containers), _) if CONTAINER_LISTS.contains(&key) => {
            let images: HashMap<_, _> =
                items(made).iter().filter_map(|each| Some((each.get("name")?, each.get("image")?))).collect();
            for container in containers.iter_mut().filter_map(Value::as_object_mut) {
                let image = container.get("name").and_then(|name| images.get(name));
                container.extend(image.map(|image| ("image".to_owned(), (*image).clone())));
            }
        }
        (Value::Array(tolerations), "tolerations") => {
            let present: HashSet<_> = items(sent).iter().collect();
            tolerations.extend(items(made).iter().filter(|added| !present.contains(added)).cloned());
        }
        _ => {}
    }
    value
}

//! Most checks only say yes or no. If the stored Pod fails one already, that says nothing about a new container. So the
//! check is also tried on pairs of Pods that have as little as possible of the old fault, and differ only by the
//! change. If the first of a pair passes and the second fails, the change is a fault of its own.

use std::collections::HashSet;

use serde_json::Value;

use super::Resize;
use crate::model::{PodChange, items, member};

const EPHEMERAL_CONTAINERS: &str = "ephemeralContainers";
/// Some checks fail a Pod that has no container, so this many of the stored ones are tried, each alone.
const MAX_COMPANIONS: usize = 2;

/// The made-up Pods that a check is tried on.
pub(crate) enum TrialPods {
    /// Each pair is a Pod without the new containers, and the same Pod with them.
    Debug(Vec<[Value; 2]>),
    Resize(Resize),
}

impl TrialPods {
    pub(crate) fn new(change: PodChange, stored: &Value, pod: &Value) -> Self {
        match change {
            PodChange::Debug => Self::Debug(for_new_containers(stored, pod)),
            PodChange::Resize => Self::Resize(Resize::new(stored, pod)),
        }
    }

    /// The copies of the Pod that are kept in memory.
    pub(crate) fn pods(&self) -> &[Value] {
        match self {
            Self::Debug(pairs) => pairs.as_flattened(),
            Self::Resize(resize) => std::slice::from_ref(&resize.pod),
        }
    }
}

fn for_new_containers(stored: &Value, pod: &Value) -> Vec<[Value; 2]> {
    let list = |pod, key| items(member(member(pod, "spec"), key));
    let old: HashSet<_> = list(stored, EPHEMERAL_CONTAINERS).iter().map(|it| member(it, "name")).collect();
    let added = list(pod, EPHEMERAL_CONTAINERS).iter().filter(|it| !old.contains(member(it, "name")));
    let added: Value = added.cloned().collect();
    let companions = list(pod, "containers").chunks(1).take(MAX_COMPANIONS);
    let pairs = [&[][..]].into_iter().chain(companions).map(|containers| {
        [None, Some(&added)].map(|added| {
            let mut trial_pod = pod.clone();
            if let Some(Value::Object(spec)) = trial_pod.get_mut("spec") {
                spec.retain(|key, _| key != EPHEMERAL_CONTAINERS && key != "initContainers");
                spec.insert("containers".to_owned(), containers.into());
                spec.extend(added.map(|added| (EPHEMERAL_CONTAINERS.to_owned(), added.clone())));
            }
            trial_pod
        })
    });
    pairs.collect()
}

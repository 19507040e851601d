//! Most checks only say yes or no. If the stored Pod fails one already, that says nothing about a new container or a
//! larger limit. So the check is also tried on pairs of Pods that have as little as possible of the old fault, and
//! differ only by the change. If the first of a pair passes and the second fails, the change is a fault of its own.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::PodChange;
use crate::Amount;
use crate::guards::{items, member};

const EPHEMERAL_CONTAINERS: &str = "ephemeralContainers";
const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];
const AMOUNT_MAPS: [&str; 2] = ["limits", "requests"];
/// Some checks fail a Pod that has no container, so this many of the stored ones are tried, each alone.
const MAX_COMPANIONS: usize = 2;

pub(crate) struct Probes {
    /// A Pod without the change, and the same Pod with it.
    pub(crate) pairs: Vec<[Value; 2]>,
    /// Whether it is a resize that raises no amount.
    pub(crate) only_shrinks: bool,
}

impl Probes {
    pub(crate) fn new(change: PodChange, stored: &Value, pod: &Value) -> Self {
        match change {
            PodChange::Debug => Self { pairs: for_new_containers(stored, pod), only_shrinks: false },
            PodChange::Resize => for_new_amounts(stored, pod),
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
            let mut probe = pod.clone();
            if let Some(Value::Object(spec)) = probe.get_mut("spec") {
                spec.retain(|key, _| key != EPHEMERAL_CONTAINERS && key != "initContainers");
                spec.insert("containers".to_owned(), containers.into());
                spec.extend(added.map(|added| (EPHEMERAL_CONTAINERS.to_owned(), added.clone())));
            }
            probe
        })
    });
    pairs.collect()
}

/// A resource of a container, by the container's position among the holders of resources, and its own name.
type Resources = HashSet<(usize, String)>;
/// What takes the place of an amount, if anything.
type StandIn = fn(&Value) -> Option<Value>;

fn for_new_amounts(stored: &Value, pod: &Value) -> Probes {
    let (mut raised, mut lowered) = (Resources::new(), Resources::new());
    for (position, (before, after)) in resources(stored).zip(resources(pod)).enumerate() {
        for map in AMOUNT_MAPS {
            for (name, amount) in member(after, map).as_object().into_iter().flatten() {
                let (old, new) =
                    (Amount::from_json(member(member(before, map), name)), Amount::from_json(amount));
                if old != new {
                    (if old < new { &mut raised } else { &mut lowered }).insert((position, name.clone()));
                }
            }
        }
    }
    let trials: [(&Resources, StandIn); 3] = [
        (&raised, |_| None),
        (&raised, |amount| Some(in_the_unit_of(amount, "0"))),
        (&lowered, |amount| Some(in_the_unit_of(amount, "999999"))),
    ];
    let pairs = trials.into_iter().filter(|(changed, _)| !changed.is_empty()).map(|(changed, stand_in)| {
        [&Resources::new(), changed].map(|kept| with_stand_ins(pod, kept, stand_in))
    });
    Probes { pairs: pairs.collect(), only_shrinks: raised.is_empty() }
}

/// Those of the whole Pod, and then those of each container. A resize cannot change the order.
fn resources(pod: &Value) -> impl Iterator<Item = &Value> {
    let spec = member(pod, "spec");
    let containers = CONTAINER_LISTS.into_iter().flat_map(|list| items(member(spec, list)));
    [spec].into_iter().chain(containers).map(|holder| member(holder, "resources"))
}

/// The Pod with a stand-in for each amount that is not `kept`.
fn with_stand_ins(pod: &Value, kept: &Resources, stand_in: StandIn) -> Value {
    let mut position = 0;
    let mut replace_in = |holder: &mut Value| {
        for map in AMOUNT_MAPS {
            let Some(Value::Object(amounts)) = holder.get_mut("resources").and_then(|it| it.get_mut(map))
            else {
                continue;
            };
            let replaced = std::mem::take(amounts).into_iter().filter_map(|(name, amount)| {
                let amount =
                    if kept.contains(&(position, name.clone())) { amount } else { stand_in(&amount)? };
                Some((name, amount))
            });
            *amounts = Map::from_iter(replaced);
        }
        position += 1;
    };
    let mut probe = pod.clone();
    if let Some(spec) = probe.get_mut("spec") {
        replace_in(spec);
        for list in CONTAINER_LISTS {
            spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().for_each(&mut replace_in);
        }
    }
    probe
}

/// A check that takes quantities apart itself may know only some units.
fn in_the_unit_of(amount: &Value, number: &str) -> Value {
    let unit =
        amount.as_str().unwrap_or_default().trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    format!("{number}{unit}").into()
}

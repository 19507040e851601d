//! Whether a resize adds to the faults of a Pod that fails a check already. Other amounts are sought with which the Pod
//! passes, and the real ones are put among those, a resource of a container at a time.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use stile_api::kinds::CONTAINER_LISTS;

use crate::model::{Amount, Input, Operation, items, member};
use crate::policy::{CompiledPolicy, CompiledRule};
use crate::run::{Rehearsal, Session};

const RESOURCES: &str = "resources";
const AMOUNT_MAPS: [&str; 2] = ["limits", "requests"];
const RESIZABLE: [&str; 2] = ["cpu", "memory"];
/// The numbers that are tried in the place of every amount.
const STAND_INS: [&str; 3] = ["0", "1", "999999"];
/// A check may allow only some amounts, so those of this many containers are tried in the place of all the others'.
const MAX_MODELS: usize = 6;
/// The most amounts that one resize may change, since each takes trials of its own.
const MAX_CHANGES: usize = 64;

/// A container by its list and position, which a resize cannot change. None stands for the whole Pod.
type Holder = Option<(&'static str, usize)>;

/// The place of one amount.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    holder: Holder,
    resource: String,
    map: &'static str,
}

type Amounts = BTreeMap<Slot, Value>;

pub(crate) struct Resize {
    pub(super) pod: Value,
    old: Amounts,
    new: Amounts,
    changed: Vec<Slot>,
    /// The `resources` of containers, before and after.
    models: Vec<Value>,
}

/// A check, and a Pod with made-up amounts to try it on.
struct Trial<'t, 'a> {
    session: &'t mut Session<'a>,
    policy: &'t CompiledPolicy,
    rule: &'t CompiledRule,
    operation: Operation,
    pod: Value,
    amounts: &'t Amounts,
}

/// What a check makes of a changed amount.
enum Standing {
    Sound,
    NewlyAtFault,
    StillAtFault,
}

impl Resize {
    pub(super) fn new(stored: &Value, pod: &Value) -> Self {
        let (old, new) = (amounts(stored), amounts(pod));
        let changed: Vec<_> = new.keys().filter(|slot| at(&old, slot) != at(&new, slot)).cloned().collect();
        // The containers that are resized come first, since there may be too many to try them all.
        let holders = changed.iter().map(|slot| slot.holder).chain(holders(pod)).filter(Option::is_some);
        let mut models = Vec::new();
        for model in holders.flat_map(|holder| [pod, stored].map(|pod| resources(pod, holder))) {
            if models.len() < MAX_MODELS && !models.contains(model) {
                models.push(model.clone());
            }
        }
        Self { pod: pod.clone(), old, new, changed, models }
    }

    pub(crate) fn only_shrinks(&self) -> bool {
        !self.changed.iter().any(|slot| self.raises(slot))
    }

    fn raises(&self, slot: &Slot) -> bool {
        at(&self.old, slot) < at(&self.new, slot)
    }

    /// Whether the resize adds to what a check finds wrong with the Pod. None after a limit or an outage.
    pub(crate) async fn adds_a_fault(
        &self,
        session: &mut Session<'_>,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        operation: Operation,
    ) -> Option<bool> {
        let (mut sound, mut still_at_fault) = (Vec::new(), BTreeSet::new());
        for amounts in self.made_up_amounts() {
            let mut pod = self.pod.clone();
            for slot in self.new.keys().chain(amounts.keys()) {
                put(&mut pod, slot, &amounts);
            }
            let mut trial = Trial { session, policy, rule, operation, pod, amounts: &amounts };
            if !trial.passes_with(&[], &self.new).await? {
                continue;
            }
            if self.changed.len() > MAX_CHANGES {
                return None;
            }
            for slot in &self.changed {
                match trial.standing(slot, self).await? {
                    Standing::Sound => {}
                    Standing::NewlyAtFault => return Some(true),
                    Standing::StillAtFault => _ = still_at_fault.insert(slot),
                }
            }
            sound.push(amounts);
        }
        if sound.is_empty() {
            // The trials tell nothing, and that must not be a way to any amount.
            return Some(self.changed.iter().any(|slot| self.raises(slot) && slot.is_read_by(policy, rule)));
        }
        Some(still_at_fault.into_iter().any(|slot| self.worsens(slot, &sound)))
    }

    /// For an amount that is at fault before and after: whether it fails to move towards those that pass.
    fn worsens(&self, slot: &Slot, sound: &[Amounts]) -> bool {
        let new = at(&self.new, slot);
        let passing = sound.iter().filter_map(|amounts| at(amounts, slot));
        let (smaller, larger): (Vec<_>, Vec<_>) = passing.partition(|amount| Some(amount) < new.as_ref());
        if self.raises(slot) {
            larger.is_empty() || !smaller.is_empty()
        } else {
            // To a minimum, zero may mean that there is no limit.
            !larger.is_empty() && smaller.iter().all(Amount::is_zero)
        }
    }

    fn made_up_amounts(&self) -> impl Iterator<Item = Amounts> {
        let stand_ins = STAND_INS.into_iter().map(|number| {
            self.new.iter().map(|(slot, amount)| (slot.clone(), in_the_unit_of(amount, number))).collect()
        });
        let copies = self.models.iter().map(|model| {
            // Only a Pod that has resources of its own gets the model's.
            let holders =
                holders(&self.pod).filter(|it| it.is_some() || resources(&self.pod, None).is_object());
            holders.flat_map(|holder| amounts_in(model, holder)).collect()
        });
        [Amounts::new()].into_iter().chain(stand_ins).chain(copies)
    }
}

impl Trial<'_, '_> {
    async fn standing(&mut self, slot: &Slot, Resize { old, new, .. }: &Resize) -> Option<Standing> {
        // A check may compare a request with its limit, so they are parted only if they were at fault already.
        let both = AMOUNT_MAPS.map(|map| Slot { map, ..slot.clone() });
        if self.passes_with(&both, new).await? {
            return Some(Standing::Sound);
        }
        if self.passes_with(&both, old).await? {
            return Some(Standing::NewlyAtFault);
        }
        let (own, other): (Vec<_>, Vec<_>) = both.into_iter().partition(|it| it == slot);
        Some(if self.passes_with(&own, new).await? {
            if self.passes_with(&other, new).await? { Standing::StillAtFault } else { Standing::Sound }
        } else if self.passes_with(&own, old).await? {
            Standing::NewlyAtFault
        } else {
            Standing::StillAtFault
        })
    }

    /// Runs the check with `real` amounts in these slots.
    async fn passes_with(&mut self, slots: &[Slot], real: &Amounts) -> Option<bool> {
        for slot in slots {
            put(&mut self.pod, slot, real);
        }
        let result = self.session.rehearse(self.policy, self.rule, self.operation, Some(&mut self.pod)).await;
        for slot in slots {
            put(&mut self.pod, slot, self.amounts);
        }
        (result != Rehearsal::Unknown).then_some(result == Rehearsal::Passes)
    }
}

impl Slot {
    /// Whether a check names a key on the way here, and never only the other keys of the same level.
    fn is_read_by(&self, policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
        let section = self.holder.map_or(RESOURCES, |(list, _)| list);
        let usages = [&policy.select_usage, &rule.when_usage, &rule.usage];
        let names = |key: &str| usages.iter().any(|usage| usage.has_key(key));
        let leads_to = |own: &str, level: [&str; 2]| names(own) || !level.into_iter().any(names);
        policy.depends_on(rule, Input::Object, &["spec", section])
            && [RESOURCES, self.map, &self.resource].into_iter().any(names)
            && leads_to(self.map, AMOUNT_MAPS)
            && leads_to(&self.resource, RESIZABLE)
    }
}

fn holders(pod: &Value) -> impl Iterator<Item = Holder> {
    let positions =
        |list| (0..items(member(member(pod, "spec"), list)).len()).map(move |it| Some((list, it)));
    [None].into_iter().chain(CONTAINER_LISTS.into_iter().flat_map(positions))
}

fn pointer(holder: Holder) -> String {
    holder.map_or_else(|| "/spec".to_owned(), |(list, position)| format!("/spec/{list}/{position}"))
}

fn resources(pod: &Value, holder: Holder) -> &Value {
    member(pod.pointer(&pointer(holder)).unwrap_or(&Value::Null), RESOURCES)
}

fn amounts(pod: &Value) -> Amounts {
    holders(pod).flat_map(|holder| amounts_in(resources(pod, holder), holder)).collect()
}

fn amounts_in(resources: &Value, holder: Holder) -> impl Iterator<Item = (Slot, Value)> {
    AMOUNT_MAPS.into_iter().flat_map(move |map| {
        let amounts = member(resources, map).as_object().into_iter().flatten();
        amounts
            .map(move |(resource, amount)| (Slot { holder, resource: resource.clone(), map }, amount.clone()))
    })
}

fn at(amounts: &Amounts, slot: &Slot) -> Option<Amount> {
    Amount::from_json(amounts.get(slot)?)
}

/// Gives the Pod what `amounts` have in a slot, which may be nothing.
fn put(pod: &mut Value, slot: &Slot, amounts: &Amounts) {
    let (amount, mut place) = (amounts.get(slot), pod.pointer_mut(&pointer(slot.holder)));
    for key in [RESOURCES, slot.map] {
        place = place.and_then(Value::as_object_mut).and_then(|parent| match amount {
            Some(_) => Some(parent.entry(key).or_insert_with(|| Map::new().into())),
            None => parent.get_mut(key),
        });
    }
    match (place, amount) {
        (Some(Value::Object(map)), Some(amount)) => _ = map.insert(slot.resource.clone(), amount.clone()),
        (Some(Value::Object(map)), None) => _ = map.remove(&slot.resource),
        _ => {}
    }
}

/// A check that takes quantities apart itself may know only some units.
fn in_the_unit_of(amount: &Value, number: &str) -> Value {
    let unit =
        amount.as_str().unwrap_or_default().trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    format!("{number}{unit}").into()
}

//! Finds the instances that ask different things of one field.
//!
//! `index` names the pairs that speak of one path, and `overlap` tells whether a pair can meet on an object. Then
//! `requirements`, `refusals` and `rivalries` each walk two outputs side by side, through `pair`, and
//! `clash` puts what they find into words. They see only the parts that depend on no object, so `trials` runs the
//! other programs on `samples`, and blames their `changes`.

mod changes;
mod clash;
mod index;
mod overlap;
mod pair;
mod refusals;
mod requirements;
mod rivalries;
mod samples;
mod trials;
mod written;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;
use stile_cue::Known;
use stile_engine::model::{Code, Diagnostic};
use stile_engine::policy::Policy;
use stile_lang::{Budget, Limits};

use crate::Instance;
use index::Index;
use pair::Pair;
use samples::Written;

/// The work for one instance, or for one pair. A typical one takes some hundred steps.
const FOR_EACH: Limits = Limits { steps: 200_000, bytes: 8 << 20, ..Limits::RULE };
/// The work in all is that of one rule, and this much more for each instance.
const STEPS_PER_INSTANCE: u64 = 10_000;
/// One policy's further conflicts are not looked for.
const MAX_CONFLICTS: usize = 20;

/// What one instance says whatever the object is.
struct Side<'p> {
    policy: &'p Policy,
    instance: &'p Instance,
    require: Known,
    set: Known,
    defaults: Known,
    /// What it has written to each sample so far.
    written: RefCell<HashMap<Value, Option<Rc<Written>>>>,
}

/// The warnings of each policy from `first` on, with its position: its conflicts with itself, and with those before it.
/// Policies that are no instance of a CUE template are passed over.
pub fn conflicts(policies: &[&Policy], first: usize) -> Vec<(usize, Diagnostic)> {
    let steps = Limits::RULE.steps + STEPS_PER_INSTANCE * policies.len() as u64;
    let total = Budget::new(Limits { steps, ..Limits::RULE });
    let (mut sides, mut index, mut warnings) = (Vec::new(), Index::default(), Vec::new());
    let mut roles = Index::default();
    // Whether an earlier policy has been left out, which only those from `first` on can be told.
    let mut is_whole = true;
    for (position, policy) in policies.iter().enumerate() {
        let Some(instance) = Instance::of(policy) else {
            continue;
        };
        let side = within(&total, |budget| {
            Side::of(policy, instance, budget).map(|it| (index::paths(&it, budget), it))
        });
        let mut found = Vec::new();
        is_whole &= side.is_some();
        if let Some((paths, side)) = side {
            if position >= first {
                let partners = side.role().partners().map(|role| index::path_of_role(&side, role)).collect();
                let mut others = index.sharing(&paths, &total);
                others.append(&mut roles.sharing(&partners, &total));
                let others = others.into_iter().filter_map(|other| sides.get(other));
                is_whole &= side.compare(others, &total, &mut found);
            }
            index.insert(paths, sides.len());
            roles.insert([index::path_of_role(&side, side.role())].into(), sides.len());
            sides.push(side);
        }
        if position < first {
            continue;
        }
        let (id, is_spent) = (&policy.id, total.breach().is_some());
        if found.len() > MAX_CONFLICTS {
            found.truncate(MAX_CONFLICTS);
            found.push(format!("{id} has more than {MAX_CONFLICTS} conflicts"));
        }
        if !std::mem::replace(&mut is_whole, true) || is_spent {
            let others = if is_spent { " and the policies after it" } else { "" };
            found.push(format!("{id}{others} may have further conflicts: the search ran into its limit"));
        }
        let warning = |text| (position, Diagnostic::new("spec.template", text).coded(Code::Conflict));
        warnings.extend(found.into_iter().map(warning));
        if is_spent {
            break;
        }
    }
    warnings
}

/// Does one piece of the work under a budget of its own, which `total` pays for. It gives none if either is spent.
fn within<T>(total: &Budget, work: impl FnOnce(&Budget) -> Option<T>) -> Option<T> {
    total.step().ok()?;
    let budget = Budget::new(FOR_EACH);
    let result = work(&budget);
    let spent = FOR_EACH.steps - budget.breach().map_or(budget.remaining().steps, |_| 0);
    _ = total.steps(spent as usize);
    result.filter(|_| budget.breach().is_none())
}

impl<'p> Side<'p> {
    fn of(policy: &'p Policy, instance: &'p Instance, budget: &Budget) -> Option<Self> {
        let constants = instance.template.constants(&instance.parameters, budget).ok()?;
        let [require, set, defaults] = constants.fields.try_into().ok()?;
        Some(Self { policy, instance, require, set, defaults, written: RefCell::default() })
    }

    /// Adds its conflicts with itself and with others, and says whether it had the budget for them all.
    fn compare<'s>(
        &'s self,
        others: impl Iterator<Item = &'s Self>,
        total: &Budget,
        found: &mut Vec<String>,
    ) -> bool {
        let mut is_whole = true;
        for other in std::iter::once(self).chain(others) {
            let compared = within(total, |budget| {
                Pair { sides: [self, other], budget, paths: HashSet::new(), found }.compare();
                Some(())
            });
            is_whole &= compared.is_some();
            if found.len() > MAX_CONFLICTS || total.breach().is_some() {
                break;
            }
        }
        is_whole
    }
}

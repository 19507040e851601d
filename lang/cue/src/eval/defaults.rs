//! Tells which of the trials that survived are defaults.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use stile_lang::{Budget, LimitError};

use super::disjunction::Decision;
use super::node::Body;

/// The number of a survivor, and what it decided of one disjunction.
type Taker<'a> = (usize, &'a Decision<'a>);

/// Ordered so that unification takes the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// No default is in play.
    Neutral,
    Default,
    Passed,
}

/// A disjunction whose defaults were all eliminated counts as having none, and so does a nested one that
/// has only one value left. `values` has the same number for survivors that are the same.
pub(super) fn standings(survivors: &[&Body<'_>], values: &[usize], budget: &Budget) -> Result<Vec<Standing>, LimitError> {
    // The standing of each survivor, and then of what is nested in each of its decisions.
    let mut table: Vec<Vec<Standing>> =
        survivors.iter().map(|body| vec![Standing::Neutral; body.decisions.len() + 1]).collect();
    // Nested disjunctions come after those that hold them, so go backwards.
    for takers in group(survivors, budget)?.iter().rev() {
        let inner = |(survivor, decision): &Taker<'_>| table.get(*survivor).and_then(|row| row.get(decision.index + 1)).copied();
        let single = if takers.iter().any(|taker| inner(taker) != Some(Standing::Neutral)) {
            with_one_value(takers, survivors, values, budget)?
        } else {
            HashSet::new()
        };
        let is_default = |taker @ (survivor, decision): &Taker<'_>| {
            let inner = inner(taker).filter(|_| !single.contains(survivor));
            match decision.is_marked() {
                Some(marked) => marked && inner != Some(Standing::Passed),
                None => inner == Some(Standing::Default),
            }
        };
        let defaults: Vec<bool> = takers.iter().map(is_default).collect();
        if !defaults.contains(&true) {
            continue;
        }
        for ((survivor, decision), is_default) in takers.iter().zip(defaults) {
            let column = decision.within.map_or(0, |outer| outer.index + 1);
            if let Some(standing) = table.get_mut(*survivor).and_then(|row| row.get_mut(column)) {
                *standing = (*standing).max(if is_default { Standing::Default } else { Standing::Passed });
            }
        }
    }
    Ok(table.iter().filter_map(|row| row.first().copied()).collect())
}

/// The survivors whose alternative comes to one value, whatever is chosen inside it. CUE judges that before
/// it tries later disjunctions, so it cannot be told of an alternative that such a one follows.
fn with_one_value(
    takers: &[Taker<'_>],
    survivors: &[&Body<'_>],
    values: &[usize],
    budget: &Budget,
) -> Result<HashSet<usize>, LimitError> {
    let mut alike: HashMap<Vec<Option<usize>>, Vec<usize>> = HashMap::new();
    for (survivor, decision) in takers {
        let Some(body) = survivors.get(*survivor) else { continue };
        budget.steps(body.decisions.len() * (1 + body.decisions.len() / 8))?;
        let is_inside = |other: &&Decision<'_>| successors(other.within, |outer| outer.within).any(|outer| outer.index == decision.index);
        let outside: Vec<_> = body.decisions.iter().filter(|other| !is_inside(other)).collect();
        let is_followed = |own: &Decision<'_>| {
            let level = |decision: &Decision<'_>| decision.within.map(|outer| outer.index);
            outside.iter().any(|other| other.index > own.index && level(other) == level(own))
        };
        if !successors(Some(*decision), |own| own.within).any(is_followed) {
            alike.entry(outside.iter().map(|other| other.chosen).collect()).or_default().push(*survivor);
        }
    }
    let agree = |group: &Vec<usize>| group.is_sorted_by(|one, next| values.get(*one) == values.get(*next));
    Ok(alike.into_values().filter(agree).flatten().collect())
}

/// For each disjunction, the survivors that met it and what they decided.
fn group<'a>(
    survivors: &[&Body<'a>],
    budget: &Budget,
) -> Result<Vec<Vec<Taker<'a>>>, LimitError> {
    let mut groups: Vec<Vec<Taker<'a>>> = Vec::new();
    let mut numbers = HashMap::new();
    for (survivor, body) in survivors.iter().enumerate() {
        let mut keys = Vec::new();
        let mut own_numbers: Vec<usize> = Vec::new();
        for decision in body.decisions.iter() {
            budget.scan(keys.len() * size_of::<usize>())?;
            let outer = decision.within.map(|outer| (own_numbers.get(outer.index).copied(), outer.chosen));
            let key = (outer, decision.alternatives.identity());
            let repeats = keys.iter().filter(|earlier| **earlier == key).count();
            let number = *numbers.entry((key, repeats)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups.get_mut(number).into_iter().for_each(|takers| takers.push((survivor, decision)));
            keys.push(key);
            own_numbers.push(number);
        }
    }
    Ok(groups)
}

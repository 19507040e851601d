//! Tells which of the trials that survived are defaults.

use std::collections::HashMap;

use stile_lang::{Budget, LimitError};

use super::disjunction::Decision;
use super::node::Body;

/// Whether an alternative is a default. The variants are ordered so that unification takes the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DefaultMode {
    /// No default is in play.
    Neutral,
    Default,
    Passed,
}

/// Works out which survivors are defaults. A disjunction whose defaults were all eliminated counts as having none.
pub(super) fn standings(survivors: &[&Body<'_>], budget: &Budget) -> Result<Vec<DefaultMode>, LimitError> {
    // The standing of each survivor, and then of what is nested in each of its decisions.
    let mut table: Vec<Vec<DefaultMode>> =
        survivors.iter().map(|body| vec![DefaultMode::Neutral; body.decisions.len() + 1]).collect();
    // Nested disjunctions come after those that hold them, so go backwards.
    for takers in group(survivors, budget)?.iter().rev() {
        let is_default = |(survivor, decision): &(usize, &Decision<'_>)| {
            let inner = table.get(*survivor).and_then(|row| row.get(decision.index + 1)).copied();
            match decision.is_marked() {
                Some(marked) => marked && inner != Some(DefaultMode::Passed),
                None => inner == Some(DefaultMode::Default),
            }
        };
        let defaults: Vec<bool> = takers.iter().map(is_default).collect();
        if !defaults.contains(&true) {
            continue;
        }
        for ((survivor, decision), is_default) in takers.iter().zip(defaults) {
            let column = decision.within.map_or(0, |outer| outer.index + 1);
            if let Some(standing) = table.get_mut(*survivor).and_then(|row| row.get_mut(column)) {
                *standing =
                    (*standing).max(if is_default { DefaultMode::Default } else { DefaultMode::Passed });
            }
        }
    }
    Ok(table.iter().filter_map(|row| row.first().copied()).collect())
}

/// For each disjunction, the survivors that met it and what they decided.
fn group<'a>(
    survivors: &[&Body<'a>],
    budget: &Budget,
) -> Result<Vec<Vec<(usize, &'a Decision<'a>)>>, LimitError> {
    let mut groups: Vec<Vec<(usize, &Decision<'_>)>> = Vec::new();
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
            if let Some(takers) = groups.get_mut(number) {
                takers.push((survivor, decision));
            }
            keys.push(key);
            own_numbers.push(number);
        }
    }
    Ok(groups)
}

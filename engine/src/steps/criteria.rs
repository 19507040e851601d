//! Lists of comparisons whose sides may have variables.

use std::borrow::Cow;

use serde_json::Value;
use stile_api::normalized::{self, Relation, Source};

use super::relation;
use crate::facts::Stop;
use crate::pattern::Place;
use crate::search::all;
use crate::trace::Mismatch;
use crate::variables::{Names, Scope, Text, Tree};

pub(crate) struct Criteria {
    any: Option<Vec<Criterion>>,
    all: Vec<Criterion>,
}

struct Criterion {
    /// The left side as it was written, for the trace.
    written: Source,
    left: Tree,
    relation: Relation,
    right: Tree,
    message: Option<Text>,
}

impl Criteria {
    pub(super) fn compile(criteria: &normalized::Criteria, names: &mut Names<'_, '_>) -> Option<Self> {
        let any = criteria.any.as_ref().map(|any| names.each(any, Criterion::compile));
        let all = names.each(&criteria.all, Criterion::compile)?;
        Some(Self { any: any.map_or(Some(None), |any| any.map(Some))?, all })
    }

    /// If they hold, the messages of those that made them hold.
    pub(super) fn reasons(&self, scope: &Scope<'_>) -> Result<Option<Vec<&Text>>, Stop> {
        let (mut reasons, mut holds) = (Vec::new(), self.any.is_none());
        for criterion in self.any.iter().flatten() {
            if criterion.holds(scope)? {
                reasons.extend(&criterion.message);
                holds = true;
                break;
            }
        }
        // These are tried even if none of the others held, so their errors count.
        for criterion in &self.all {
            if !criterion.holds(scope)? {
                return Ok(None);
            }
            reasons.extend(&criterion.message);
        }
        Ok(holds.then_some(reasons))
    }

    pub(super) fn hold(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        let hold = self.reasons(scope)?.is_some();
        if !hold {
            scope.note(|scope| self.culprit(false, scope));
        }
        Ok(hold)
    }

    /// For criteria that hold: whether the ledger excuses all that makes them hold.
    pub(super) fn are_excused(&self, scope: &Scope<'_>, place: Place<'_>) -> Result<bool, Stop> {
        all(self.each().enumerate(), |(position, criterion)| {
            let place = place.under(position);
            match criterion.is_excused(scope, place) {
                // It comes after one that held, and might hold too if it could be worked out.
                Err(Stop::Failed(problem)) => Ok(place.under(problem.message).is_excused()),
                result => result,
            }
        })
    }

    /// Whether they can tell one object from another, which none at all cannot, nor tests of the operation.
    pub(super) fn test_content(&self) -> bool {
        !self.each().all(Criterion::tests_the_operation)
    }

    fn each(&self) -> impl Iterator<Item = &Criterion> {
        self.any.iter().flatten().chain(&self.all)
    }

    /// The first criterion that made them hold, or fail.
    pub(super) fn culprit(&self, hold: bool, scope: &Scope<'_>) -> Option<Mismatch> {
        let is_culprit = |each: &&Criterion| each.holds(scope).ok() == Some(hold);
        let any = self.any.iter().filter(|any| hold || any.iter().all(|each| is_culprit(&each))).flatten();
        let Criterion { written, left, relation, right, .. } = any.chain(&self.all).find(is_culprit)?;
        let criterion = format!("{} ({})", written.field, written.text);
        let wanted = format!("{}{}", relation::describe(*relation), right.fill(scope).ok()?);
        Some(Mismatch::new(criterion, left.fill(scope).ok()?, wanted))
    }

    /// Fills in the sides of those that may not have been tried, for the sake of their errors.
    pub(super) fn check_untried(&self, scope: &Scope<'_>) -> Result<(), Stop> {
        let mut sides = self.any.iter().flatten().skip(1).flat_map(|each| [&each.left, &each.right]);
        sides.try_for_each(|side| side.fill(scope).map(drop))
    }
}

impl Criterion {
    fn compile(criterion: &normalized::Criterion, names: &mut Names<'_, '_>) -> Option<Self> {
        let (left, right) = (Tree::compile(&criterion.left, names), Tree::compile(&criterion.right, names));
        let message = criterion.message.as_ref().map_or(Some(None), |text| names.message(text).map(Some));
        let normalized::Data { field, value } = &criterion.left;
        let written = Source::new(field, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        Some(Self { written, left: left?, relation: criterion.relation, right: right?, message: message? })
    }

    fn tests_the_operation(&self) -> bool {
        let tests = |side: &Tree, other: &Tree| {
            side.only_read().is_some_and(|chain| chain == ["request", "operation"])
                && other.constant().is_some()
        };
        tests(&self.left, &self.right) || tests(&self.right, &self.left)
    }

    fn sides<'r>(&'r self, scope: &'r Scope<'r>) -> Result<[Cow<'r, Value>; 2], Stop> {
        Ok([self.left.fill(scope)?, self.right.fill(scope)?])
    }

    fn holds(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        let [left, right] = self.sides(scope)?;
        Ok(relation::holds(&left, self.relation, &right, scope.facts.setting.budget)?)
    }

    /// One that does not hold needs no excuse.
    fn is_excused(&self, scope: &Scope<'_>, place: Place<'_>) -> Result<bool, Stop> {
        let ([left, right], budget) = (self.sides(scope)?, scope.facts.setting.budget);
        if !relation::holds(&left, self.relation, &right, budget)? {
            return Ok(true);
        }
        // The stored object is judged as a CREATE, so the operation always differs.
        Ok(place.is_excused()
            && (self.tests_the_operation()
                || relation::is_excused(&left, self.relation, &right, place, budget)?))
    }
}

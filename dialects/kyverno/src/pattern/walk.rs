//! Matches an object against a pattern.

use serde_json::{Map, Value};
use stile_engine::model::{all, any};
use stile_engine::step::{Notes, Stop};
use stile_lang::{Budget, LimitError};

use super::literal::is_like;
use super::{Anchor, LedgerPlace, Match, Member, Pattern};
use crate::normalized::one_or_many;
use crate::variables::{Deferred, Fill};

/// Why a part did not pass.
enum Miss {
    /// A condition did not hold. The skip is near at the condition itself, and far once it has come up through a map or
    /// list.
    Skip {
        is_near: bool,
    },
    /// The object fails at this path, which is kept from its end.
    Fail(Vec<String>),
    Stop(Stop),
}

impl From<LimitError> for Miss {
    fn from(limit: LimitError) -> Self {
        Self::Stop(limit.into())
    }
}

impl From<Stop> for Miss {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl Miss {
    fn under(mut self, segment: impl ToString) -> Self {
        if let Self::Fail(path) = &mut self {
            path.push(segment.to_string());
        }
        self
    }
}

impl Pattern {
    /// Matches an object, and goes on past each failure that the ledger of `place` excuses.
    pub(crate) fn outcome_at(
        &self,
        object: &Value,
        place: LedgerPlace<'_>,
        fill: Fill<'_>,
        budget: &Budget,
        notes: Option<&Notes>,
    ) -> Result<Match, Stop> {
        let mut walk = Walk { fill, budget, notes, excused: 0 };
        Ok(match walk.value(self, object, place) {
            Ok(()) => Match::Pass,
            Err(Miss::Skip { .. }) => Match::Skip,
            Err(Miss::Stop(stop)) => return Err(stop),
            Err(Miss::Fail(path)) => Match::Fail(path.into_iter().rev().collect()),
        })
    }
}

struct Walk<'w> {
    fill: Fill<'w>,
    budget: &'w Budget,
    notes: Option<&'w Notes>,
    /// How many failures the walk has gone past.
    excused: usize,
}

impl Walk<'_> {
    fn fail(&mut self, place: LedgerPlace<'_>, value: &Value) -> Result<(), Miss> {
        if !place.with(value, self.budget)?.is_excused() {
            return Err(Miss::Fail(Vec::new()));
        }
        self.excused += 1;
        Ok(())
    }

    fn value(&mut self, pattern: &Pattern, value: &Value, place: LedgerPlace<'_>) -> Result<(), Miss> {
        self.budget.step()?;
        let _depth = self.budget.descend()?;
        match (pattern, value) {
            (Pattern::Deferred(deferred), value) => self.value(&self.build(*deferred, value)?, value, place),
            (Pattern::Map { gates, others }, Value::Object(map)) => self.map(gates, others, map, place),
            (Pattern::Map { gates, others }, Value::Null) if place.has_ledger() => {
                // It lacks each member, so an update may add the map with only some of them.
                let excused = self.excused;
                match self.map(gates, others, &Map::new(), place) {
                    Ok(()) | Err(Miss::Skip { .. }) if self.excused == excused => self.fail(place, value),
                    Err(Miss::Skip { .. }) => Ok(()),
                    result => result,
                }
            }
            (Pattern::Scalar(_), Value::Array(items)) => {
                self.scalars(std::slice::from_ref(pattern), items, place)
            }
            (Pattern::Scalar(scalar), value) if scalar.accepts(value, self.budget)? => Ok(()),
            (Pattern::List(patterns), Value::Array(items)) => match patterns.first() {
                Some(Pattern::List(_)) if items.len() >= patterns.len() => {
                    self.items(patterns.iter().zip(items.iter().enumerate()), place)
                }
                Some(Pattern::List(_)) | None => self.fail(place, value),
                Some(_) => self.list(patterns, items, place),
            },
            _ => self.fail(place, value),
        }
    }

    /// The pattern that a text with `{{ @ }}` gives for this value.
    fn build(&self, deferred: Deferred, value: &Value) -> Result<Pattern, Stop> {
        Ok(Pattern::new(&(self.fill)(deferred, Some(value).filter(|value| !value.is_null()))?))
    }

    /// Each entry applies to every item, but the scalar entries are alternatives.
    fn list(&mut self, patterns: &[Pattern], items: &[Value], place: LedgerPlace<'_>) -> Result<(), Miss> {
        self.budget.steps(patterns.len() / 4)?;
        if patterns.iter().any(is_scalar) {
            self.scalars(patterns, items, place)?;
        }
        let (mut has_passed, mut skip) = (false, None);
        for pattern in patterns.iter().filter(|pattern| !is_scalar(pattern)) {
            match self.items(std::iter::repeat(pattern).zip(items.iter().enumerate()), place) {
                Ok(()) => has_passed = true,
                Err(miss @ Miss::Skip { .. }) => skip = Some(miss),
                Err(miss) => return Err(miss),
            }
        }
        skip.filter(|_| !has_passed).map_or(Ok(()), Err)
    }

    /// Every item must match one of the scalars among `patterns`, and all of those that only rule values out. As
    /// alternatives, two of those would let everything pass.
    fn scalars(&mut self, patterns: &[Pattern], items: &[Value], place: LedgerPlace<'_>) -> Result<(), Miss> {
        let excludes =
            |pattern: &&Pattern| matches!(pattern, Pattern::Scalar(scalar) if scalar.only_excludes());
        let choices = || patterns.iter().filter(|pattern| is_scalar(pattern) && !excludes(pattern));
        for item in items {
            self.budget.steps(patterns.len() / 2)?;
            let mut accepts = |pattern: &Pattern| match pattern {
                Pattern::Scalar(scalar) => Ok(scalar.accepts(item, self.budget)?),
                _ => self.passes(pattern, item),
            };
            let is_chosen = choices().next().is_none() || any(choices(), &mut accepts)?;
            if !is_chosen || !all(patterns.iter().filter(excludes), accepts)? {
                self.fail(place, item)?;
            }
        }
        Ok(())
    }

    /// A list is skipped only if every item is.
    fn items<'v>(
        &mut self,
        pairs: impl Iterator<Item = (&'v Pattern, (usize, &'v Value))>,
        place: LedgerPlace<'_>,
    ) -> Result<(), Miss> {
        let (mut has_passed, mut has_skipped) = (false, false);
        for (pattern, (position, item)) in pairs {
            match self.value(pattern, item, place.item(item, self.budget)?) {
                Ok(()) => has_passed = true,
                Err(Miss::Skip { .. }) => has_skipped = true,
                Err(miss) => return Err(miss.under(position)),
            }
        }
        if has_skipped && !has_passed { Err(Miss::Skip { is_near: false }) } else { Ok(()) }
    }

    fn map(
        &mut self,
        gates: &[Member],
        others: &[Member],
        map: &Map<String, Value>,
        place: LedgerPlace<'_>,
    ) -> Result<(), Miss> {
        let (mut has_passed, mut has_skipped) = (false, false);
        for gate in gates {
            match self.member(gate, map, place) {
                Ok(()) => has_passed = true,
                Err(Miss::Skip { is_near: true }) => return Err(Miss::Skip { is_near: false }),
                Err(Miss::Skip { .. }) => has_skipped = true,
                Err(miss) => return Err(miss),
            }
        }
        if has_skipped && !has_passed {
            return Err(Miss::Skip { is_near: false });
        }
        others.iter().try_for_each(|member| self.member(member, map, place))
    }

    /// Matches one member of a pattern. A wildcard in its key stands for every key that it matches.
    fn member(
        &mut self,
        member: &Member,
        map: &Map<String, Value>,
        place: LedgerPlace<'_>,
    ) -> Result<(), Miss> {
        let mut is_matched = false;
        if let Some(wildcard) = &member.wildcard {
            for (key, value) in map {
                if is_like(wildcard, key, self.budget)? {
                    is_matched = true;
                    self.entry(member, key, Some(value), place)?;
                }
            }
        }
        if is_matched { Ok(()) } else { self.entry(member, &member.key, map.get(&member.key), place) }
    }

    fn entry(
        &mut self,
        member: &Member,
        key: &str,
        value: Option<&Value>,
        map: LedgerPlace<'_>,
    ) -> Result<(), Miss> {
        self.budget.step()?;
        let place = map.under(key);
        let result =
            match (member.anchor, &member.pattern, value) {
                // Its path is that of the map that lacks it.
                (Anchor::None, Pattern::Scalar(scalar), value) if scalar.is_star() => {
                    let is_there = value.is_some_and(|value| !value.is_null());
                    return if is_there { Ok(()) } else { self.fail(place, &Value::Null) };
                }
                (Anchor::None | Anchor::AddIfAbsent, pattern, value) => {
                    self.value(pattern, value.unwrap_or(&Value::Null), place)
                }
                (Anchor::Conditional, _, None) => Err(Miss::Skip { is_near: true }),
                (_, _, None) => Ok(()),
                (Anchor::Conditional | Anchor::Global, pattern, Some(value)) => {
                    if self.passes(pattern, value)? { Ok(()) } else { Err(Miss::Skip { is_near: true }) }
                }
                (Anchor::Equality, pattern, Some(value)) => self.value(pattern, value, place),
                (Anchor::Negation, _, Some(value)) => self.forbid(value, place),
                (Anchor::Existence, Pattern::List(patterns), Some(Value::Array(items))) => {
                    self.somewhere(patterns, items, place)
                }
                (Anchor::Existence, _, Some(value)) => self.fail(place, value),
            };
        if let (Some(notes), Err(Miss::Skip { is_near: true })) = (self.notes, &result) {
            notes.miss(Pattern::mismatch(key, Some(&member.pattern), value));
        }
        result.map_err(|miss| miss.under(key))
    }

    /// Each item of a forbidden list is a failure of its own, so that an update may remove some.
    fn forbid(&mut self, value: &Value, place: LedgerPlace<'_>) -> Result<(), Miss> {
        self.fail(place.under(Anchor::Negation), &Value::Null)?;
        one_or_many(value).iter().try_for_each(|item| self.fail(place, item))
    }

    /// Matches an existence anchor. What is at fault is the entry that no item matches, whatever the items are.
    fn somewhere(
        &mut self,
        patterns: &[Pattern],
        items: &[Value],
        place: LedgerPlace<'_>,
    ) -> Result<(), Miss> {
        for (position, pattern) in patterns.iter().enumerate() {
            if !any(items, |item| self.passes(pattern, item))? {
                self.fail(place.under(position), &Value::Null)?;
            }
        }
        Ok(())
    }

    fn passes(&mut self, pattern: &Pattern, value: &Value) -> Result<bool, Stop> {
        match self.value(pattern, value, LedgerPlace::default()) {
            Err(Miss::Stop(stop)) => Err(stop),
            result => Ok(result.is_ok()),
        }
    }
}

fn is_scalar(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Scalar(_) | Pattern::Deferred(_))
}

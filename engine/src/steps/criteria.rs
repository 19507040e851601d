//! Lists of comparisons whose sides may have variables.

use std::borrow::Cow;

use serde_json::Value;
use stile_api::normalized::{self, Operation, Relation, Source};
use stile_jmespath::Expression;
use stile_lang::Budget;

use super::{differences, relation};
use crate::facts::Stop;
use crate::pattern::Place;
use crate::pattern::literal::Signs;
use crate::search::all;
use crate::trace::Mismatch;
use crate::variables::{Names, Provenance, Query, Scope, Text, Tree};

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

    /// False if a test of the operation keeps them from holding on CREATE.
    pub(super) fn may_hold_on_create(&self) -> bool {
        let create = Value::from(Operation::Create.name());
        let may_hold = |criterion: &Criterion| {
            let [left, right] =
                [&criterion.left, &criterion.right].map(|side| side.constant().unwrap_or(&create));
            !criterion.tests_the_operation()
                || relation::holds(left, criterion.relation, right, &Budget::default()) != Ok(false)
        };
        self.all.iter().all(may_hold) && self.any.as_ref().is_none_or(|any| any.iter().any(may_hold))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.each().next().is_none()
    }

    /// Those of the criterion that is always tried.
    pub(super) fn first_variables(&self) -> Vec<&Query> {
        self.each().take(1).flat_map(|first| [&first.left, &first.right]).flat_map(Tree::variables).collect()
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
        let (left, relation, right) = (left?, criterion.relation, right?);
        differences::of_criterion(field, (&left, relation, &right), names.compiler);
        Some(Self { written, left, relation, right, message: message? })
    }

    fn tests_the_operation(&self) -> bool {
        let tests = |side: &Tree, other: &Tree| {
            let reads = side.only_expression().map(Expression::reads);
            reads.is_some_and(|reads| reads == [["request", "operation"]]) && other.constant().is_some()
        };
        tests(&self.left, &self.right) || tests(&self.right, &self.left)
    }

    fn sides<'r>(&'r self, scope: &'r Scope<'r>) -> Result<[Cow<'r, Value>; 2], Stop> {
        let fill = |side: &'r Tree, is_masked| match is_masked {
            true => side.fill_masked(scope, Signs::Wildcards),
            false => side.fill(scope),
        };
        let [masks_left, masks_right] = relation::masked_sides(self.relation);
        Ok([fill(&self.left, masks_left)?, fill(&self.right, masks_right)?])
    }

    fn holds(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        self.holds_for(&self.sides(scope)?, scope)
    }

    fn holds_for(&self, [left, right]: &[Cow<'_, Value>; 2], scope: &Scope<'_>) -> Result<bool, Stop> {
        // An author's `true` stands for the text too, but two values of the request have the types that they have.
        if let (Relation::Equal | Relation::Unequal, Value::Bool(_), Value::String(_))
        | (Relation::Equal | Relation::Unequal, Value::String(_), Value::Bool(_)) =
            (self.relation, &**left, &**right)
            && all([&self.left, &self.right], |side| {
                side.provenance(scope).map(|own| matches!(own, Provenance::Request))
            })?
        {
            return Ok(self.relation == Relation::Unequal);
        }
        Ok(relation::holds(left, self.relation, right, scope.facts.setting.budget)?)
    }

    /// One that does not hold needs no excuse.
    fn is_excused(&self, scope: &Scope<'_>, place: Place<'_>) -> Result<bool, Stop> {
        let sides = self.sides(scope)?;
        if !self.holds_for(&sides, scope)? {
            return Ok(true);
        }
        let ([left, right], budget) = (sides, scope.facts.setting.budget);
        // A computed `true` is the same for any fault, so what it was computed from counts too.
        for (side, value) in [(&self.left, &left), (&self.right, &right)] {
            for query in side.variables().into_iter().filter(|_| value.is_boolean()) {
                let operands = query.operands(scope)?;
                // A list or a map that is searched may gain other items, and the fault is still the same.
                let scalars = operands.iter().filter(|it| it.is_string() || it.is_number());
                if !all(scalars, |operand| {
                    Ok::<_, Stop>(place.under("operands").with(operand, budget)?.is_excused())
                })? {
                    return Ok(false);
                }
            }
        }
        // The stored object is judged as a CREATE, so the operation always differs.
        Ok(place.is_excused()
            && (self.tests_the_operation()
                || relation::is_excused(&left, self.relation, &right, place, budget)?))
    }
}

//! Lists of comparisons whose sides may have variables.

use std::borrow::Cow;

use serde_json::{Value, json};
use stile_engine::model::{Mismatch, Operation, Source, all, any};
use stile_engine::step::{Compiler, NormalizedPredicate, Predicate, Stop, View};
use stile_jmespath::Expression;
use stile_lang::Budget;

use super::operators;
use crate::lints::differences;
use crate::normalized::{self, Operator};
use crate::pattern::LedgerPlace;
use crate::pattern::literal::Signs;
use crate::variables::{EntryValues, Names, Provenance, Query, Scope, Text, Tree};

pub(crate) struct Conditions {
    any: Option<Vec<Comparison>>,
    all: Vec<Comparison>,
}

struct Comparison {
    /// The left side as it was written, for the trace.
    written: Source,
    left: Tree,
    operator: Operator,
    right: Tree,
    /// For each side, whether a wildcard from the request stands only for itself.
    masks: [bool; 2],
    message: Option<Text>,
}

/// The conditions of a PolicyException.
impl NormalizedPredicate for normalized::Conditions {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>> {
        Some(Box::new(Conditions::compile(self, &mut Names::new(compiler))?))
    }

    fn to_json(&self) -> Value {
        json!({"conditions": self})
    }
}

impl Predicate for Conditions {
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop> {
        self.hold(&Scope::new(view, &[], &EntryValues::new(&[])))
    }

    fn mismatch(&self, holds: bool, view: &View<'_>) -> Option<Mismatch> {
        self.mismatch(holds, &Scope::new(view, &[], &EntryValues::new(&[])))
    }
}

impl Conditions {
    pub(super) fn compile(conditions: &normalized::Conditions, names: &mut Names<'_>) -> Option<Self> {
        let any = conditions.any.as_ref().map(|any| names.each(any, Comparison::compile));
        let all = names.each(&conditions.all, Comparison::compile)?;
        Some(Self { any: any.map_or(Some(None), |any| any.map(Some))?, all })
    }

    /// Makes these conditions ones that admit an object by holding. A `*` from outside the policy then meets no `AnyIn`.
    pub(super) fn for_admitting(mut self) -> Self {
        for comparison in self.any.iter_mut().flatten().chain(&mut self.all) {
            if comparison.operator == Operator::AnyIn {
                comparison.masks = [true, true];
            }
        }
        self
    }

    /// If the conditions hold, the messages of the comparisons that made them hold.
    pub(super) fn reasons(&self, scope: &Scope<'_>) -> Result<Option<Vec<&Text>>, Stop> {
        let (mut reasons, mut holds) = (Vec::new(), self.any.is_none());
        for comparison in self.any.iter().flatten() {
            if comparison.holds(scope)? {
                reasons.extend(&comparison.message);
                holds = true;
                break;
            }
        }
        // These are tried even if none of the others held, so their errors count.
        for comparison in &self.all {
            if !comparison.holds(scope)? {
                return Ok(None);
            }
            reasons.extend(&comparison.message);
        }
        Ok(holds.then_some(reasons))
    }

    pub(super) fn hold(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        let hold = self.reasons(scope)?.is_some();
        if !hold {
            scope.note(|scope| self.mismatch(false, scope));
        }
        Ok(hold)
    }

    /// The first comparison that keeps the conditions from holding, with its message if it has one.
    pub(super) fn first_unmet(&self, scope: &Scope<'_>) -> Result<Option<String>, Stop> {
        let mut unmet = self.any.iter().flatten().next();
        if any(self.any.iter().flatten(), |comparison| comparison.holds(scope))? {
            unmet = None;
        }
        for comparison in &self.all {
            if unmet.is_none() && !comparison.holds(scope)? {
                unmet = Some(comparison);
            }
        }
        let word = |it: &Comparison| {
            it.message
                .as_ref()
                .map_or(Ok(format!("the condition on {}", it.written.text)), |it| it.string(scope))
        };
        unmet.map(word).transpose()
    }

    /// Whether the ledger excuses all that makes the conditions hold. They must be known to hold.
    pub(super) fn are_excused(&self, scope: &Scope<'_>, place: LedgerPlace<'_>) -> Result<bool, Stop> {
        all(self.each().enumerate(), |(position, comparison)| {
            let place = place.under(position);
            match comparison.is_excused(scope, place) {
                // It comes after one that held, and might hold too if it could be worked out.
                Err(Stop::Failed(diagnostic)) => Ok(place.under(diagnostic.located_message()).is_excused()),
                result => result,
            }
        })
    }

    /// Whether the conditions can tell one object from another. Empty ones cannot, and nor can tests of the operation.
    pub(super) fn test_content(&self) -> bool {
        !self.each().all(Comparison::tests_the_operation)
    }

    /// Whether the conditions may hold on CREATE, as far as their tests of the operation tell.
    pub(super) fn may_hold_on_create(&self) -> bool {
        let create = Value::from(Operation::Create.name());
        let may_hold = |comparison: &Comparison| {
            let [left, right] =
                [&comparison.left, &comparison.right].map(|side| side.constant().unwrap_or(&create));
            !comparison.tests_the_operation()
                || operators::holds(left, comparison.operator, right, &Budget::default()) != Ok(false)
        };
        self.all.iter().all(may_hold) && self.any.as_ref().is_none_or(|any| any.iter().any(may_hold))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.each().next().is_none()
    }

    /// The variables of the first comparison, which is always tried.
    pub(super) fn first_variables(&self) -> Vec<&Query> {
        self.each().take(1).flat_map(|first| [&first.left, &first.right]).flat_map(Tree::variables).collect()
    }

    fn each(&self) -> impl Iterator<Item = &Comparison> {
        self.any.iter().flatten().chain(&self.all)
    }

    /// Describes the first comparison that made the conditions hold, or fail.
    pub(super) fn mismatch(&self, hold: bool, scope: &Scope<'_>) -> Option<Mismatch> {
        let is_at_fault = |each: &&Comparison| each.holds(scope).ok() == Some(hold);
        let any = self.any.iter().filter(|any| hold || any.iter().all(|each| is_at_fault(&each))).flatten();
        let Comparison { written, left, operator, right, .. } = any.chain(&self.all).find(is_at_fault)?;
        let comparison = format!("{} ({})", written.field, written.text);
        let wanted = format!("{}{}", operators::describe(*operator), right.fill(scope).ok()?);
        Some(Mismatch::new(comparison, left.fill(scope).ok()?, wanted))
    }

    /// Fills in the sides of the comparisons that may not have been tried, for the sake of their errors.
    pub(super) fn check_untried(&self, scope: &Scope<'_>) -> Result<(), Stop> {
        let mut sides = self.any.iter().flatten().skip(1).flat_map(|each| [&each.left, &each.right]);
        sides.try_for_each(|side| side.fill(scope).map(drop))
    }
}

impl Comparison {
    fn compile(comparison: &normalized::Comparison, names: &mut Names<'_>) -> Option<Self> {
        let (left, right) = (Tree::compile(&comparison.left, names), Tree::compile(&comparison.right, names));
        let message = comparison.message.as_ref().map_or(Some(None), |text| names.message(text).map(Some));
        let normalized::Data { field, value } = &comparison.left;
        let written = Source::new(field, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let (left, operator, right) = (left?, comparison.operator, right?);
        differences::of_comparison(field, (&left, operator, &right), names.compiler);
        Some(Self {
            written,
            left,
            operator,
            right,
            masks: operators::masked_sides(operator),
            message: message?,
        })
    }

    fn tests_the_operation(&self) -> bool {
        let tests = |side: &Tree, other: &Tree| {
            let reads = side.only_expression().map(Expression::reads);
            reads.is_some_and(|reads| reads == [["request", "operation"]]) && other.constant().is_some()
        };
        tests(&self.left, &self.right) || tests(&self.right, &self.left)
    }

    fn sides<'r>(&'r self, scope: &'r Scope<'r>) -> Result<[Cow<'r, Value>; 2], Stop> {
        let fill = |side: &'r Tree, is_masked| {
            if is_masked { side.fill_masked(scope, Signs::Wildcards) } else { side.fill(scope) }
        };
        let [masks_left, masks_right] = self.masks;
        Ok([fill(&self.left, masks_left)?, fill(&self.right, masks_right)?])
    }

    fn holds(&self, scope: &Scope<'_>) -> Result<bool, Stop> {
        self.holds_for(&self.sides(scope)?, scope)
    }

    fn holds_for(&self, [left, right]: &[Cow<'_, Value>; 2], scope: &Scope<'_>) -> Result<bool, Stop> {
        // An author's `true` stands for the text too, but two values of the request have the types that they have.
        if let (Operator::Equal | Operator::Unequal, Value::Bool(_), Value::String(_))
        | (Operator::Equal | Operator::Unequal, Value::String(_), Value::Bool(_)) =
            (self.operator, &**left, &**right)
            && all([&self.left, &self.right], |side| {
                side.provenance(scope).map(|own| matches!(own, Provenance::Request))
            })?
        {
            return Ok(self.operator == Operator::Unequal);
        }
        Ok(operators::holds(left, self.operator, right, scope.view.call.budget)?)
    }

    /// Whether the ledger excuses the comparison. One that does not hold needs no excuse.
    fn is_excused(&self, scope: &Scope<'_>, place: LedgerPlace<'_>) -> Result<bool, Stop> {
        let sides = self.sides(scope)?;
        if !self.holds_for(&sides, scope)? {
            return Ok(true);
        }
        let ([left, right], budget) = (sides, scope.view.call.budget);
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
                || operators::is_excused(&left, self.operator, &right, place, budget)?))
    }
}

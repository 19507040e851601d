//! Checks by pattern and by condition, with variables.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::Value;
use stile_api::normalized::{self, Inspection, Operation, Policy};

use super::block::{Block, Body, Loop};
use super::criteria::Criteria;
use super::prepared::Prepared;
use super::{CheckStep, Test, Verdict, differences};
use crate::compiler::Compiler;
use crate::facts::{Facts, Setting, Stop};
use crate::pattern::{Ledger, Outcome, Pattern, Place};
use crate::policy::CompiledRule;
use crate::session::{Session, Tolerance};
use crate::trace::Mismatch;
use crate::variables::{self, Names, Query, Scope, Text, Values};
use crate::{Input, Problem, Usage};

pub(crate) struct InspectStep {
    block: Block<Demand>,
    message: Option<(Text, String)>,
    pub(super) tests_content: bool,
    tolerates_old_failures: bool,
    /// Whether it would tolerate them in Kyverno, and so admit updates that it denies here.
    pub(super) denies_more_updates: bool,
    enforces_where: Vec<(Test, bool)>,
    enforces: bool,
    warns: bool,
}

enum Demand {
    Pattern(Prepared<Pattern>),
    AnyPattern(Prepared<Vec<Pattern>>),
    Unless(Criteria),
}

#[derive(PartialEq)]
enum Finding {
    Pass,
    Skip,
    Fail(String),
}

/// What has come of some items, or loops, so far. A failure outranks an error, so they go on past one.
#[derive(Default)]
struct Tally {
    has_passed: bool,
    /// The first error.
    error: Option<Stop>,
}

/// One rule, at work on one object.
struct Inspector<'i> {
    step: &'i InspectStep,
    name: &'i str,
    tolerance: Tolerance,
}

impl InspectStep {
    pub(super) fn compile(inspection: &Inspection, compiler: &mut Compiler<'_>) -> Option<Self> {
        let enforces_where = compiler.each(&inspection.enforces_where, |(condition, enforces), compiler| {
            Some((Test::compile(condition, compiler)?, *enforces))
        });
        let mut names = Names::new(compiler);
        let (block, usage) =
            names.recording(|names| Block::compile(&inspection.block, names, &mut Demand::compile));
        names.compiler.usage.include(&usage);
        // The message is filled in where the failure is, which may be inside any of the loops.
        names.is_in_loop = matches!(inspection.block.body, normalized::Body::Loops(_));
        names.bound = (!names.is_in_loop)
            .then(|| inspection.block.bindings.iter().map(|each| each.name.clone()).collect());
        let message = match &inspection.message {
            Some(source) => Some((names.message(source)?, source.text.clone())),
            None => None,
        };
        let block = block?;
        differences::of_check_loops(&block, Demand::first_variables, compiler);
        let tests_content = tests_content(&block, &usage);
        let denies_creation =
            |demand: &Demand| matches!(demand, Demand::Unless(criteria) if criteria.may_hold_on_create());
        Some(Self {
            denies_more_updates: inspection.tolerates_old_failures
                && !tests_content
                && block.has_step(&denies_creation),
            block,
            message,
            tests_content,
            tolerates_old_failures: inspection.tolerates_old_failures && tests_content,
            enforces_where: enforces_where?,
            enforces: inspection.enforces,
            warns: inspection.warns,
        })
    }

    pub(super) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &CompiledRule<CheckStep>,
    ) -> Result<Verdict, Problem> {
        let inspector = Inspector { step: self, name: rule.name(), tolerance: session.tolerance };
        let work = session.run_asking(policy, &rule.field, |subject, setting| {
            let facts = Facts::new(setting, subject.root());
            let message = match inspector.object(&facts, Place::default())? {
                Finding::Pass => return Ok(Verdict::Pass),
                Finding::Skip => return Ok(Verdict::Skip),
                Finding::Fail(message) => message,
            };
            if !self.is_enforced(&facts)? {
                return Ok(Verdict::Audit { message, warns: self.warns });
            }
            let Some(ledger) = inspector.old_violations(rule.when.as_ref(), &facts)? else {
                return Ok(Verdict::Deny(Some(message)));
            };
            if let Finding::Fail(added) = inspector.object(&facts, ledger.root())? {
                return Ok(Verdict::Deny(Some(added)));
            }
            setting.notes.iter().for_each(|notes| notes.overrule(Mismatch::of_old_fault()));
            Ok(Verdict::Skip)
        });
        work.await
    }

    pub(crate) fn is_enforced(&self, facts: &Facts<'_>) -> Result<bool, Stop> {
        for (test, enforces) in &self.enforces_where {
            if test.holds(facts)? {
                return Ok(*enforces);
            }
        }
        Ok(self.enforces)
    }
}

impl Demand {
    fn compile(demand: &normalized::Demand, names: &mut Names<'_, '_>) -> Option<Self> {
        if let normalized::Demand::Pattern(data) | normalized::Demand::AnyPattern(data) = demand {
            names.compiler.usage.add_mirror(&data.value);
            names
                .compiler
                .errors
                .extend(Pattern::fault(&data.value).map(|fault| Problem::new(&data.field, fault)));
        }
        Some(match demand {
            normalized::Demand::Pattern(data) => {
                let build = if names.loops_over_limits { Pattern::for_limits } else { Pattern::new };
                let pattern = Prepared::compile(data, names, build)?;
                differences::of_patterns(data, [&data.value], &pattern.variables(), names);
                Self::Pattern(pattern)
            }
            normalized::Demand::AnyPattern(data) => {
                let build: fn(&Value) -> _ = match names.loops_over_limits {
                    true => |list| patterns(list, Pattern::for_limits),
                    false => |list| patterns(list, Pattern::new),
                };
                let list = Prepared::compile(data, names, build)?;
                let written = data.value.as_array().into_iter().flatten();
                differences::of_patterns(data, written, &list.variables(), names);
                Self::AnyPattern(list)
            }
            normalized::Demand::Unless(criteria) => Self::Unless(Criteria::compile(criteria, names)?),
        })
    }

    /// Those that it reads whatever the object holds.
    fn first_variables(&self) -> Vec<&Query> {
        match self {
            Self::Pattern(pattern) => pattern.variables(),
            Self::AnyPattern(list) => list.variables(),
            Self::Unless(criteria) => criteria.first_variables(),
        }
    }
}

/// Whether a failure is a fault of the object, which the stored one can have too. A check that compares the two, or
/// that denies by who asks or whatever the object holds, is about the update itself.
fn tests_content(block: &Block<Demand>, usage: &Usage) -> bool {
    let reads_requester = usage.depends_on(Input::Requester, &[]);
    let denies_the_update = |demand: &Demand| match demand {
        Demand::Unless(criteria) => reads_requester || !criteria.test_content(),
        _ => false,
    };
    !usage.depends_on(Input::OldObject, &[]) && !block.has_step(&denies_the_update)
}

fn patterns(list: &Value, build: fn(&Value) -> Pattern) -> Vec<Pattern> {
    list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().map(build).collect()
}

impl Inspector<'_> {
    /// A failure that the ledger of `place` excuses counts as a pass.
    fn object(&self, facts: &Facts<'_>, place: Place<'_>) -> Result<Finding, Stop> {
        let (block, values) = (&self.step.block, Values::new(&self.step.block.bindings));
        // A pattern has nothing to say about an object that is going.
        let focus = Some(facts.object).filter(|_| facts.operation() != Operation::Delete);
        self.block(block, &Scope::new(facts, &block.bindings, &values), focus, place)
    }

    /// Those of the stored object, if it has any and the update may keep them.
    fn old_violations(&self, when: Option<&Test>, facts: &Facts<'_>) -> Result<Option<Ledger>, Stop> {
        let is_tolerable = match self.tolerance {
            Tolerance::AsWritten => {
                self.step.tolerates_old_failures && facts.operation() == Operation::Update
            }
            Tolerance::Always => self.step.tests_content,
            Tolerance::Never => false,
        };
        let Some(object) = is_tolerable.then(|| facts.stored_object()).transpose()?.flatten() else {
            return Ok(None);
        };
        let images =
            facts.setting.images.map(|_| variables::images(&facts.setting.request.kind.kind, object));
        let facts = Facts {
            setting: Setting { images: images.as_ref(), notes: None, ..facts.setting },
            object,
            is_rehearsal: self.tolerance == Tolerance::AsWritten,
        };
        if !when.map_or(Ok(true), |when| when.holds(&facts))? {
            return Ok(None);
        }
        let ledger = Ledger::default();
        unless_failed(self.object(&facts, ledger.root()))?;
        Ok(ledger.close().then_some(ledger))
    }

    fn block(
        &self,
        block: &Block<Demand>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        place: Place<'_>,
    ) -> Result<Finding, Stop> {
        let loops = match &block.body {
            _ if !block.only_if.hold(scope)? => return Ok(Finding::Skip),
            Body::Step(demand) => return self.demand(demand, scope, focus, place),
            Body::Loops(loops) => loops,
        };
        let mut tally = Tally::default();
        for (position, each) in loops.iter().enumerate() {
            if let Break(message) = tally.add(self.items(each, scope, focus, place.under(position)))? {
                return Ok(Finding::Fail(message));
            }
        }
        tally.finish()
    }

    fn items(
        &self,
        each: &Loop<Demand>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        list: Place<'_>,
    ) -> Result<Finding, Stop> {
        let (mut tally, budget) = (Tally::default(), scope.facts.setting.budget);
        let flow = each.each_item(scope, |scope| {
            let is_needed = each.is_focused != Some(false) || list.has_ledger();
            let item = if is_needed { element(scope)? } else { Cow::default() };
            let place = list.item(&item, budget)?;
            let found = focused(each, &item, scope)
                .and_then(|focused| self.block(&each.block, scope, focused.or(focus), place));
            match found {
                // What could not be checked in the stored object may stay as it is.
                Err(Stop::Failed(_)) if place.under("error").with(&item, budget)?.is_excused() => {
                    Ok(Continue(()))
                }
                found => tally.add(found),
            }
        })?;
        match flow {
            Break(message) => Ok(Finding::Fail(format!("validation failure: {message}"))),
            Continue(()) => tally.finish(),
        }
    }

    fn demand(
        &self,
        demand: &Demand,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        place: Place<'_>,
    ) -> Result<Finding, Stop> {
        let (Setting { budget, notes, .. }, name) = (scope.facts.setting, self.name);
        match (demand, focus) {
            (Demand::Unless(criteria), _) => {
                let Some(reasons) = criteria.reasons(scope)? else { return Ok(Finding::Pass) };
                if place.has_ledger() && criteria.are_excused(scope, place)? {
                    return Ok(Finding::Pass);
                }
                let mut parts = Vec::from_iter(self.message(scope)?);
                for reason in reasons {
                    parts.extend(unless_failed(reason.string(scope))?);
                }
                parts.retain(|part| !part.is_empty());
                let unexplained = || format!("validation error: rule {name} failed");
                Ok(Finding::Fail(if parts.is_empty() { unexplained() } else { parts.join("; ") }))
            }
            (_, None) => Ok(Finding::Skip),
            (Demand::Pattern(pattern), Some(value)) => {
                let fill = pattern.filler(scope);
                match pattern.get(scope)?.outcome_at(value, place, &fill, budget, notes)? {
                    Outcome::Pass => Ok(Finding::Pass),
                    Outcome::Skip => Ok(Finding::Skip),
                    Outcome::Fail(path) => {
                        self.mismatch(&format!("rule {name} failed at path {path}"), scope)
                    }
                }
            }
            (Demand::AnyPattern(list), Some(value)) => {
                let fill = list.filler(scope);
                let (list, mut failures) = (list.get(scope)?, Vec::new());
                for (position, pattern) in list.iter().enumerate() {
                    match pattern.outcome(value, &fill, budget, notes)? {
                        Outcome::Pass => return Ok(Finding::Pass),
                        Outcome::Skip => {}
                        Outcome::Fail(path) => failures.push((position, pattern, path)),
                    }
                }
                // Only now is it known that these failures count.
                let mut places = Vec::new();
                for (position, pattern, path) in failures {
                    let outcome = match place.has_ledger() {
                        true => pattern.outcome_at(value, place.under(position), &fill, budget, None)?,
                        false => Outcome::Fail(path),
                    };
                    if let Outcome::Fail(path) = outcome {
                        places.push(format!("rule {name}[{position}] failed at path {path}"));
                    }
                }
                if places.is_empty() { Ok(Finding::Skip) } else { self.mismatch(&places.join(" "), scope) }
            }
        }
    }

    fn mismatch(&self, places: &str, scope: &Scope<'_>) -> Result<Finding, Stop> {
        let sentence = self
            .message(scope)?
            .map(|message| format!("{}. ", message.strip_suffix('.').unwrap_or(&message)));
        Ok(Finding::Fail(format!("validation error: {}{places}", sentence.unwrap_or_default())))
    }

    /// A message that cannot be filled in stands as it was written, and the failure with it.
    fn message(&self, scope: &Scope<'_>) -> Result<Option<String>, Stop> {
        let Some((text, written)) = &self.step.message else { return Ok(None) };
        Ok(Some(unless_failed(text.string(scope))?.unwrap_or_else(|| written.clone())))
    }
}

impl Tally {
    /// Breaks at a failure, with its message.
    fn add(&mut self, found: Result<Finding, Stop>) -> Result<ControlFlow<String>, Stop> {
        match found {
            Ok(Finding::Pass) => self.has_passed = true,
            Ok(Finding::Skip) => {}
            Ok(Finding::Fail(message)) => return Ok(Break(message)),
            Err(error @ (Stop::Failed(_) | Stop::Unanswered(_))) => drop(self.error.get_or_insert(error)),
            Err(stop) => return Err(stop),
        }
        Ok(Continue(()))
    }

    fn finish(self) -> Result<Finding, Stop> {
        self.error.map_or(Ok(if self.has_passed { Finding::Pass } else { Finding::Skip }), Err)
    }
}

fn unless_failed<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::Failed(_) | Stop::Unanswered(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// The item that the innermost loop has come to.
fn element<'s>(scope: &Scope<'s>) -> Result<Cow<'s, Value>, Stop> {
    let Setting { budget, rule, .. } = scope.facts.setting;
    let Some(element) = scope.element else { return Ok(Cow::default()) };
    match element.value.as_json() {
        Some(item) => Ok(Cow::Borrowed(item)),
        None => element.value.to_json(budget).map(Cow::Owned).map_err(|error| Stop::failed(rule, error)),
    }
}

/// The loop's item, if patterns are to be matched against it.
fn focused<'v>(each: &Loop<Demand>, item: &'v Value, scope: &Scope<'_>) -> Result<Option<&'v Value>, Stop> {
    if !item.is_object() && each.is_focused == Some(true) {
        let cause = "elementScope is true, but an item of the list is not a map";
        return Err(Stop::failed(scope.facts.setting.rule, cause));
    }
    Ok(Some(item).filter(|item| item.is_object() && each.is_focused != Some(false)))
}

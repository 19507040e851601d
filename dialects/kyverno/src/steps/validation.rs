//! Checks by pattern and by condition, with variables.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::{Value, json};
use stile_cel_policy::embedded::{CompiledValidations, Verdict};
use stile_engine::model::{Diagnostic, FieldPath, Input, Mismatch, Mode, Operation, Usage};
use stile_engine::object::images_of;
use stile_engine::step::{
    Call, CompiledCondition, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop,
    Tolerance, View,
};

use super::block::{Block, Body, ForEach};
use super::conditions::Conditions;
use super::enforcement::Enforcement;
use super::prepared::Prepared;
use crate::assertion_tree::Tree;
use crate::lints::differences;
use crate::normalized::{self, PodSecurity, Validation, one_or_many};
use crate::pattern::{Ledger, LedgerPlace, Match, Pattern, note_places};
use crate::variables::{EntryValues, Names, Query, Scope, Text};

struct ValidationStep {
    block: Block<Assertion>,
    message: Option<(Text, String)>,
    tests_content: bool,
    tolerates_old_failures: bool,
    enforcement: Enforcement,
    warns: bool,
}

enum Assertion {
    Pattern(Prepared<Pattern>),
    AnyPattern(Prepared<Vec<Pattern>>),
    Unless(Conditions),
    Cel(CompiledValidations),
    PodSecurity(PodSecurity),
    Tree(Box<Tree>),
}

#[derive(PartialEq)]
enum RuleResult {
    Pass,
    Skip,
    Fail(String),
}

/// What has come of some items, or loops, so far. A failure outranks an error, so they go on past one.
#[derive(Default)]
struct Progress {
    has_passed: bool,
    /// The first error.
    error: Option<Stop>,
}

/// One rule, at work on one object.
struct Validator<'i> {
    step: &'i ValidationStep,
    name: &'i str,
    tolerance: Tolerance,
}

impl NormalizedStep for Validation {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        Some(Box::new(ValidationStep::compile(self, compiler)?))
    }

    fn to_json(&self) -> Value {
        json!({"validation": self})
    }

    fn modes(&self) -> Vec<Mode> {
        let unenforced = if self.warns { Mode::Warn } else { Mode::Audit };
        let actions = self.enforces_where.iter().map(|(_, enforces)| *enforces).chain([self.enforces]);
        actions.map(|enforces| if enforces { Mode::Enforce } else { unenforced }).collect()
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.block.preconditions.name_namespace(namespace)
    }
}

impl Step for ValidationStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        let validator = Validator { step: self, name: context.rule_name, tolerance: context.tolerance };
        let view = context.view();
        let message = match validator.object(&view, LedgerPlace::default())? {
            RuleResult::Pass => return Ok(Outcome::Done),
            RuleResult::Skip => return Ok(Outcome::Skip),
            RuleResult::Fail(message) => message,
        };
        if !self.is_enforced(&view)? {
            return Ok(Outcome::Audit { message, warns: self.warns });
        }
        let Some(ledger) = validator.old_violations(context.when, &view)? else {
            return Ok(Outcome::Deny(Some(message)));
        };
        if let RuleResult::Fail(added) = validator.object(&view, ledger.root())? {
            return Ok(Outcome::Deny(Some(added)));
        }
        if let Some(notes) = view.call.notes {
            notes.overrule(Mismatch::of_old_fault());
        }
        Ok(Outcome::Skip)
    }

    fn properties(&self) -> Properties {
        Properties {
            denies_the_update: !self.tests_content,
            tells_violations_apart: self.tells_violations_apart(),
            ignores_grants: !self.block.has_step(&|assertion| matches!(assertion, Assertion::PodSecurity(_))),
            ..Properties::default()
        }
    }

    fn is_enforced(&self, view: &View<'_>) -> Result<bool, Stop> {
        self.enforcement.holds(view)
    }
}

impl ValidationStep {
    /// CEL only says yes or no, so no ledger can excuse one of its violations.
    fn tells_violations_apart(&self) -> bool {
        self.tests_content && !self.block.has_step(&|assertion| matches!(assertion, Assertion::Cel(_)))
    }

    fn compile(validation: &Validation, compiler: &mut Compiler) -> Option<Self> {
        let enforcement = Enforcement::compile(&validation.enforces_where, validation.enforces, compiler);
        let mut names = Names::new(compiler);
        let (block, usage) =
            names.recording(|names| Block::compile(&validation.block, names, &mut Assertion::compile));
        names.compiler.usage.include(&usage);
        // The message is filled in where the failure is, which may be inside any of the loops.
        names.is_in_loop = matches!(validation.block.body, normalized::Body::Loops(_));
        names.in_scope = (!names.is_in_loop)
            .then(|| validation.block.entries.iter().map(|each| each.name.clone()).collect());
        let message = match &validation.message {
            Some(source) => Some((names.message(source)?, source.text.clone())),
            None => None,
        };
        let block = block?;
        differences::of_check_loops(&block, Assertion::first_variables, compiler);
        let tests_content = tests_content(&block, &usage);
        let denies_creation = |assertion: &Assertion| match assertion {
            Assertion::Unless(conditions) => conditions.may_hold_on_create(),
            _ => false,
        };
        // Kyverno would have tolerated the stored object's failure, and so admitted updates that this denies.
        if let Some(field) = &validation.field_for_updates
            && validation.tolerates_old_failures
            && !tests_content
            && block.has_step(&denies_creation)
        {
            differences::of_update_rule(field, compiler);
        }
        Some(Self {
            block,
            message,
            tests_content,
            tolerates_old_failures: validation.tolerates_old_failures && tests_content,
            enforcement: enforcement?,
            warns: validation.warns,
        })
    }
}

impl Assertion {
    fn compile(assertion: &normalized::Assertion, names: &mut Names<'_>) -> Option<Self> {
        if let normalized::Assertion::Pattern(data) | normalized::Assertion::AnyPattern(data) = assertion {
            note_places(&mut names.compiler.usage, &data.value);
            names
                .compiler
                .errors
                .extend(Pattern::anchor_error(&data.value).map(|error| Diagnostic::new(&data.field, error)));
        }
        Some(match assertion {
            normalized::Assertion::Pattern(data) => {
                let build = if names.loops_over_limits { Pattern::for_limits } else { Pattern::new };
                let pattern = Prepared::compile(data, names, build)?;
                differences::of_patterns(data, [&data.value], &pattern.variables(), names);
                Self::Pattern(pattern)
            }
            normalized::Assertion::AnyPattern(data) => {
                let build: fn(&Value) -> _ = if names.loops_over_limits {
                    |list| patterns(list, Pattern::for_limits)
                } else {
                    |list| patterns(list, Pattern::new)
                };
                let list = Prepared::compile(data, names, build)?;
                let written = data.value.as_array().into_iter().flatten();
                differences::of_patterns(data, written, &list.variables(), names);
                Self::AnyPattern(list)
            }
            normalized::Assertion::Unless(conditions) => {
                Self::Unless(Conditions::compile(conditions, names)?)
            }
            normalized::Assertion::Cel(validations) => Self::Cel(validations.compile(names.compiler)?),
            normalized::Assertion::PodSecurity(standard) => {
                standard.note_reads(&mut names.compiler.usage);
                Self::PodSecurity(standard.clone())
            }
            normalized::Assertion::Tree(tree) => Self::Tree(Box::new(Tree::compile(tree, names)?)),
        })
    }

    /// The variables that the assertion reads whatever the object holds.
    fn first_variables(&self) -> Vec<&Query> {
        match self {
            Self::Pattern(pattern) => pattern.variables(),
            Self::AnyPattern(list) => list.variables(),
            Self::Unless(conditions) => conditions.first_variables(),
            Self::Cel(_) | Self::PodSecurity(_) | Self::Tree(_) => Vec::new(),
        }
    }
}

/// Whether a failure is a fault of the object, which the stored one can have too. A check that compares the two, or
/// that denies by who asks or whatever the object holds, is about the update itself.
fn tests_content(block: &Block<Assertion>, usage: &Usage) -> bool {
    let reads_requester = usage.depends_on(Input::Requester, &[]);
    let denies_the_update = |assertion: &Assertion| match assertion {
        Assertion::Unless(conditions) => reads_requester || !conditions.test_content(),
        _ => false,
    };
    !usage.depends_on(Input::OldObject, &[]) && !block.has_step(&denies_the_update)
}

/// A path as Kyverno's messages have it.
fn spell(path: &[String]) -> String {
    path.iter().fold("/".to_owned(), |text, segment| text + segment + "/")
}

/// Notes where the object fails, if a full trace is being recorded. The paths start at `focus`.
fn blame<'p>(view: &View<'_>, focus: Option<&Value>, paths: impl IntoIterator<Item = &'p [String]>) {
    if let Some((notes, focus)) = view.call.notes.zip(focus) {
        notes.blame(paths.into_iter().filter_map(|path| FieldPath::under(view.object, focus, path)));
    }
}

fn patterns(list: &Value, build: fn(&Value) -> Pattern) -> Vec<Pattern> {
    one_or_many(list).iter().map(build).collect()
}

impl Validator<'_> {
    /// Judges the object. A failure that the ledger of `place` excuses counts as a pass.
    fn object(&self, view: &View<'_>, place: LedgerPlace<'_>) -> Result<RuleResult, Stop> {
        let (block, values) = (&self.step.block, EntryValues::new(&self.step.block.entries));
        // A pattern has nothing to say about an object that is going.
        let focus = Some(view.object).filter(|_| view.operation() != Operation::Delete);
        self.block(block, &Scope::new(view, &block.entries, &values), focus, place)
    }

    /// The violations of the stored object, if it has any and the update may keep them.
    fn old_violations(
        &self,
        when: Option<&CompiledCondition>,
        view: &View<'_>,
    ) -> Result<Option<Ledger>, Stop> {
        let is_tolerable = match self.tolerance {
            Tolerance::AsWritten => self.step.tolerates_old_failures && view.operation() == Operation::Update,
            Tolerance::Always => self.step.tells_violations_apart(),
            Tolerance::Never => false,
        };
        let Some(object) = is_tolerable.then(|| view.stored_object()).transpose()?.flatten() else {
            return Ok(None);
        };
        let images = view.call.images.map(|_| images_of(&view.call.request.kind.kind, object));
        let view = View {
            call: Call { images: images.as_ref(), notes: None, ..view.call },
            object,
            is_rehearsal: self.tolerance == Tolerance::AsWritten,
        };
        if !when.map_or(Ok(true), |when| when.holds(&view))? {
            return Ok(None);
        }
        let ledger = Ledger::default();
        unless_failed(self.object(&view, ledger.root()))?;
        Ok(ledger.close().then_some(ledger))
    }

    fn block(
        &self,
        block: &Block<Assertion>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        place: LedgerPlace<'_>,
    ) -> Result<RuleResult, Stop> {
        let loops = match &block.body {
            _ if !block.preconditions.hold(scope)? => return Ok(RuleResult::Skip),
            Body::Step(assertion) => return self.assertion(assertion, scope, focus, place),
            Body::Loops(loops) => loops,
        };
        let mut progress = Progress::default();
        for (position, each) in loops.iter().enumerate() {
            if let Break(message) = progress.add(self.items(each, scope, focus, place.under(position)))? {
                return Ok(RuleResult::Fail(message));
            }
        }
        progress.finish()
    }

    fn items(
        &self,
        each: &ForEach<Assertion>,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        list: LedgerPlace<'_>,
    ) -> Result<RuleResult, Stop> {
        let (mut progress, budget) = (Progress::default(), scope.view.call.budget);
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
                found => progress.add(found),
            }
        })?;
        match flow {
            Break(message) => Ok(RuleResult::Fail(format!("validation failure: {message}"))),
            Continue(()) => progress.finish(),
        }
    }

    fn assertion(
        &self,
        assertion: &Assertion,
        scope: &Scope<'_>,
        focus: Option<&Value>,
        place: LedgerPlace<'_>,
    ) -> Result<RuleResult, Stop> {
        let (Call { budget, notes, .. }, name) = (scope.view.call, self.name);
        match (assertion, focus) {
            (Assertion::Unless(conditions), _) => {
                let Some(reasons) = conditions.reasons(scope)? else { return Ok(RuleResult::Pass) };
                if place.has_ledger() && conditions.are_excused(scope, place)? {
                    return Ok(RuleResult::Pass);
                }
                blame(scope.view, focus, [&[][..]]);
                let mut parts = Vec::from_iter(self.message(scope)?);
                for reason in reasons {
                    parts.extend(unless_failed(reason.string(scope))?);
                }
                parts.retain(|part| !part.is_empty());
                let unexplained = || format!("validation error: rule {name} failed");
                Ok(RuleResult::Fail(if parts.is_empty() { unexplained() } else { parts.join("; ") }))
            }
            (Assertion::Cel(validations), _) => Ok(match validations.judge(*scope.view)? {
                Verdict::Pass => RuleResult::Pass,
                Verdict::Skip => RuleResult::Skip,
                Verdict::Fail(message) => RuleResult::Fail(message),
            }),
            (Assertion::Tree(tree), None) if tree.reads_object() => Ok(RuleResult::Skip),
            (Assertion::Tree(tree), _) => {
                let Some(path) = tree.judge(scope, place)? else { return Ok(RuleResult::Pass) };
                blame(scope.view, focus, [&[][..]]);
                self.mismatch(&format!("rule {name} failed at path {}", spell(&path)), scope)
            }
            (_, None) => Ok(RuleResult::Skip),
            (Assertion::PodSecurity(standard), Some(_)) => Ok(match standard.judge(scope.view, place)? {
                Some(violations) => RuleResult::Fail(format!(
                    "{}Validation rule '{name}' failed. {violations}",
                    self.sentence(scope)?
                )),
                None => RuleResult::Pass,
            }),
            (Assertion::Pattern(pattern), Some(value)) => {
                let fill = pattern.filler(scope);
                match pattern.get(scope)?.outcome_at(value, place, &fill, budget, notes)? {
                    Match::Pass => Ok(RuleResult::Pass),
                    Match::Skip => Ok(RuleResult::Skip),
                    Match::Fail(path) => {
                        blame(scope.view, focus, [&*path]);
                        self.mismatch(&format!("rule {name} failed at path {}", spell(&path)), scope)
                    }
                }
            }
            (Assertion::AnyPattern(list), Some(value)) => {
                let fill = list.filler(scope);
                let (list, mut failures) = (list.get(scope)?, Vec::new());
                for (position, pattern) in list.iter().enumerate() {
                    match pattern.outcome(value, &fill, budget, notes)? {
                        Match::Pass => return Ok(RuleResult::Pass),
                        Match::Skip => {}
                        Match::Fail(path) => failures.push((position, pattern, path)),
                    }
                }
                // Only now is it known that these failures count.
                let (mut places, mut paths) = (Vec::new(), Vec::new());
                for (position, pattern, path) in failures {
                    let outcome = if place.has_ledger() {
                        pattern.outcome_at(value, place.under(position), &fill, budget, None)?
                    } else {
                        Match::Fail(path)
                    };
                    if let Match::Fail(path) = outcome {
                        places.push(format!("rule {name}[{position}] failed at path {}", spell(&path)));
                        paths.push(path);
                    }
                }
                blame(scope.view, focus, paths.iter().map(Vec::as_slice));
                if places.is_empty() { Ok(RuleResult::Skip) } else { self.mismatch(&places.join(" "), scope) }
            }
        }
    }

    fn mismatch(&self, places: &str, scope: &Scope<'_>) -> Result<RuleResult, Stop> {
        Ok(RuleResult::Fail(format!("validation error: {}{places}", self.sentence(scope)?)))
    }

    /// The rule's message, if it has one, as a sentence that another follows.
    fn sentence(&self, scope: &Scope<'_>) -> Result<String, Stop> {
        let sentence = |message: String| format!("{}. ", message.strip_suffix('.').unwrap_or(&message));
        Ok(self.message(scope)?.map(sentence).unwrap_or_default())
    }

    /// Fills in the rule's message. One that cannot be filled in stands as it was written, and the failure with it.
    fn message(&self, scope: &Scope<'_>) -> Result<Option<String>, Stop> {
        let Some((text, written)) = &self.step.message else { return Ok(None) };
        Ok(Some(unless_failed(text.string(scope))?.unwrap_or_else(|| written.clone())))
    }
}

impl Progress {
    /// Takes in one result, and breaks at a failure, with its message.
    fn add(&mut self, found: Result<RuleResult, Stop>) -> Result<ControlFlow<String>, Stop> {
        match found {
            Ok(RuleResult::Pass) => self.has_passed = true,
            Ok(RuleResult::Skip) => {}
            Ok(RuleResult::Fail(message)) => return Ok(Break(message)),
            Err(error @ (Stop::Failed(_) | Stop::Unanswered(_))) => drop(self.error.get_or_insert(error)),
            Err(stop) => return Err(stop),
        }
        Ok(Continue(()))
    }

    fn finish(self) -> Result<RuleResult, Stop> {
        self.error.map_or(Ok(if self.has_passed { RuleResult::Pass } else { RuleResult::Skip }), Err)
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
    let Call { budget, field, .. } = scope.view.call;
    let Some(element) = scope.element else { return Ok(Cow::default()) };
    match element.value.as_json() {
        Some(item) => Ok(Cow::Borrowed(item)),
        None => element.value.to_json(budget).map(Cow::Owned).map_err(|error| Stop::failed(field, error)),
    }
}

/// The loop's item, if patterns are to be matched against it.
fn focused<'v>(
    each: &ForEach<Assertion>,
    item: &'v Value,
    scope: &Scope<'_>,
) -> Result<Option<&'v Value>, Stop> {
    if !item.is_object() && each.is_focused == Some(true) {
        let cause = "elementScope is true, but an item of the list is not a map";
        return Err(Stop::failed(scope.view.call.field, cause));
    }
    Ok(Some(item).filter(|item| item.is_object() && each.is_focused != Some(false)))
}

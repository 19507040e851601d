//! Orders the work on a body that needs other values, so that the order of the source does not matter.
//!
//! Reading a field of an unfinished body first runs the tasks that may add to it. A task that fails
//! for want of a value waits for the others. If a task changes something that had been read, the tasks
//! that read it are run again, and one that would now have to take a result back is an error.

use std::cell::Cell;

use super::Evaluator;
use super::closedness::Role;
use super::error::{EvalError, Outcome, Severity};
use super::fields::Literal;
use super::node::{Body, Context, Flag, Name, Node, SETTLED, Scope, Site, Source};
use super::value::Value;
use crate::syntax::ast::{Comprehension, Declaration, DynamicField, Expr, Kind, Label, List, Presence, Step};
use crate::syntax::defines::{self, Defines};

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Copy(&'a Node<'a>),
    Compute(&'a Expr, &'a Scope<'a>),
    List(&'a List, &'a Scope<'a>),
    Field(&'a Declaration, &'a DynamicField, &'a Literal<'a>, &'a Scope<'a>),
    Comprehension(&'a Comprehension, &'a Scope<'a>),
    /// Follows a cyclic reference.
    Recurse(&'a Node<'a>, Option<&'a Expr>),
}

pub(crate) struct Task<'a> {
    work: Work<'a>,
    context: Context<'a>,
    /// The task's position among those of its body, and that of the task whose results held it.
    index: usize,
    pub parent: Option<usize>,
    status: Cell<Status<'a>>,
    /// The level of the outermost unfinished node that the task looked into.
    reliance: Cell<u32>,
    /// How many results the task has given, once it has run.
    results: Cell<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Status<'a> {
    Waiting,
    Running,
    /// The task could not finish when the body had made this much progress.
    Stalled(&'a EvalError<'a>, u32),
    Done,
}

/// How many rounds a body's tasks run in. References and labels go first, since other work often reads what they bring;
/// cyclic ones go last.
const ROUNDS: u8 = 4;

impl<'a> Task<'a> {
    fn round(&self) -> u8 {
        match self.work {
            Work::Copy(_) | Work::Compute(Expr { kind: Kind::Reference(_) | Kind::Path(..), .. }, _) => 0,
            Work::Field(..) => 0,
            Work::Compute(..) | Work::List(..) => 1,
            Work::Comprehension(..) => 2,
            Work::Recurse(..) => ROUNDS - 1,
        }
    }

    fn is_provisional(&self) -> bool {
        self.reliance.get() != SETTLED
    }

    fn is_ready(&self, body: &Body<'a>) -> bool {
        // An open disjunction may yet supply what this would read.
        let premature =
            body.is(Flag::Undecided) && (self.round() >= 2 || matches!(self.work, Work::Field(..)));
        match self.status.get() {
            Status::Waiting => !premature,
            Status::Stalled(_, progress) => !premature && progress < body.progress.get(),
            Status::Running | Status::Done => false,
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn defer(&self, body: &'a Body<'a>, work: Work<'a>, context: Context<'a>) {
        let status = Cell::new(Status::Waiting);
        let (index, parent) = (body.tasks.len(), body.arrivals.task.get());
        body.tasks.push(
            self,
            Task {
                work,
                context,
                index,
                parent,
                status,
                reliance: Cell::new(SETTLED),
                results: Cell::new(None),
            },
        );
    }

    pub(super) fn run_tasks(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        if body.tasks.is_empty() {
            return Ok(());
        }
        let mut first = true;
        self.drain(body, ROUNDS)?;
        while body.take(Flag::Unconfirmed) {
            for task in body.tasks.iter().filter(|task| task.is_provisional()) {
                // A repeated reference would go on changing the fields that it is made of.
                if matches!(task.status.get(), Status::Done)
                    && (first || task.round() > 0 || matches!(task.work, Work::Field(..)))
                {
                    self.run(body, task)?;
                }
            }
            first = false;
            self.drain(body, ROUNDS)?;
        }
        for task in body.tasks.iter().filter(|_| !body.is(Flag::Undecided)) {
            let Status::Stalled(fault, _) = task.status.get() else { continue };
            // The cycle is broken by this node's own scalar, and is checked when the rest is finished.
            let is_checked_later = !matches!(body.node.name, Name::Anonymous);
            if fault.severity == Severity::Cycle && body.scalar().is_some() && is_checked_later {
                task.status.set(Status::Done);
                body.set(Flag::Unchecked);
            } else {
                body.fail(fault);
                body.set(Flag::Peeked);
            }
        }
        Ok(())
    }

    /// Runs the tasks of the first `rounds` rounds until none is ready.
    pub(super) fn drain(&self, body: &'a Body<'a>, rounds: u8) -> Outcome<'a, ()> {
        loop {
            self.budget.scan(body.tasks.len() * size_of::<usize>())?;
            let ready = body.tasks.iter().filter(|task| task.is_ready(body));
            let Some(round) = ready.map(Task::round).min().filter(|round| *round < rounds) else {
                return Ok(());
            };
            for task in body.tasks.iter().take(body.tasks.len()) {
                if task.round() == round && task.is_ready(body) {
                    self.run(body, task)?;
                }
            }
        }
    }

    /// Runs one task. An error is fatal to the body, and has been recorded in it.
    fn run(&self, body: &'a Body<'a>, task: &'a Task<'a>) -> Outcome<'a, ()> {
        let _depth = self.descend()?;
        let (mark, was_blocked) = (self.provisional_count(), body.take(Flag::Blocked));
        task.status.set(Status::Running);
        body.running.set(body.running.get() + 1);
        let interrupted = body.arrivals.task.replace(Some(task.index));
        let (outcome, reliance) = self.watching(|| self.perform(body, task));
        body.arrivals.task.set(interrupted);
        body.running.set(body.running.get() - 1);
        task.reliance.set(reliance);

        body.take(Flag::Blocked);
        if was_blocked {
            body.set(Flag::Blocked);
        }
        if body.take(Flag::Changed) {
            body.set(Flag::Unconfirmed);
            self.forget(body.mark);
        }
        match outcome {
            Ok(()) => {
                task.status.set(Status::Done);
                body.progress.set(body.progress.get().saturating_add(1));
            }
            Err(fault) => {
                task.status.set(Status::Stalled(fault, body.progress.get()));
                if fault.severity == Severity::Cycle
                    && matches!(task.work, Work::Compute(Expr { kind: Kind::Chain(..), .. }, _))
                {
                    body.set(Flag::Unchecked);
                }
                if fault.is_fatal() {
                    body.fail(fault);
                    return Err(fault);
                }
                self.forget(mark);
            }
        }
        Ok(())
    }

    fn perform(&self, body: &'a Body<'a>, task: &'a Task<'a>) -> Outcome<'a, ()> {
        let context = task.context;
        let site = |scope| Site { scope, node: body.node, context };
        match task.work {
            Work::Copy(target) => self.copy(body, target, None, context),
            Work::Recurse(target, reference) => self.recurse(body, target, reference, context),
            Work::Compute(expr, scope) => match self.expression(expr, &site(scope))? {
                Value::Bottom(fault) => Err(fault),
                Value::Node(_) if task.round() > 0 && !self.is_new(task, 1)? => Ok(()),
                Value::Node(target) => self.copy(body, target, Some(expr), context),
                value if value.is_scalar() || self.is_new(task, 1)? => {
                    self.insert_value(body, value, context, Some(expr.span))
                }
                _ => Ok(()),
            },
            Work::List(list, scope) => {
                let elements = self.elements(list, body.node, scope, context)?;
                if self.is_new(task, elements.len())? {
                    self.insert_list(body, list, &elements, scope, context)?;
                }
                Ok(())
            }
            Work::Field(_, field, literal, scope) => {
                self.perform_field(body, task, field, literal, &site(scope))
            }
            Work::Comprehension(comprehension, scope) => {
                self.perform_comprehension(body, task, comprehension, &site(scope))
            }
        }
    }

    fn perform_field(
        &self,
        body: &'a Body<'a>,
        task: &'a Task<'a>,
        field: &'a DynamicField,
        literal: &'a Literal<'a>,
        site: &Site<'a>,
    ) -> Outcome<'a, ()> {
        let label = self
            .label(self.expression(&field.label, site)?)
            .map_err(|fault| fault.at(Some(field.label.span), body.node))?;
        if !self.is_new(task, 1)? {
            let is_same = |(known, expr): &(Label<'a>, Option<&Expr>)| {
                *known == label && expr.is_some_and(|expr| std::ptr::eq(expr, &field.label))
            };
            return if literal.computed.iter().any(is_same) { Ok(()) } else { Err(self.retraction()) };
        }
        literal.computed.push(self, (label, Some(&field.label)));
        let conjunct = site.context.inherited().with(Source::Expr(&field.value, site.scope));
        self.add_field(body, label, field.presence, conjunct)
    }

    fn perform_comprehension(
        &self,
        body: &'a Body<'a>,
        task: &'a Task<'a>,
        comprehension: &'a Comprehension,
        site: &Site<'a>,
    ) -> Outcome<'a, ()> {
        let mut results = Vec::new();
        let outcome = self.comprehend(&comprehension.clauses, &comprehension.body, site, &mut results);
        if body.is(Flag::Blocked) && body.running.get() > 1 {
            return Err(self.cycle());
        }
        outcome?;
        let span = Some(comprehension.body.span);
        if !self.is_new(task, results.len()).map_err(|fault| fault.at(span, body.node))? {
            return Ok(());
        }
        results.into_iter().try_for_each(|result| {
            self.insert(body, self.enclose(site.context, Role::Yielded, body).with(result))
        })
    }

    /// Whether a task's `count` results are more than it has given before.
    fn is_new(&self, task: &Task<'a>, count: usize) -> Outcome<'a, bool> {
        match task.results.replace(Some(count)) {
            Some(before) if before > count => Err(self.retraction()),
            before => Ok(before != Some(count)),
        }
    }

    fn retraction(&self) -> &'a EvalError<'a> {
        self.fatal("a cycle: this depends on a field that is changed by its own result", &[])
    }

    fn defines(&self, task: &Task<'a>, label: Label<'a>, steps: &'a [Step]) -> Outcome<'a, Defines> {
        let (route, mut visited) = (defines::route(label, steps), 0);
        let defines = match task.work {
            Work::Copy(_) | Work::Recurse(..) => Defines::Perhaps,
            Work::List(..) => Defines::Never,
            Work::Compute(expr, _) => defines::defines(expr, route, &mut visited),
            Work::Field(declaration, ..) => defines::declares(declaration, route, &mut visited),
            Work::Comprehension(comprehension, _) => {
                defines::defines(&comprehension.body, route, &mut visited)
            }
        };
        self.budget.steps(visited / 4)?;
        Ok(defines)
    }

    /// Runs the tasks of an unfinished body that may add to the field, or to what `steps` select in it.
    pub(super) fn prepare(&self, body: &'a Body<'a>, label: Label<'a>, steps: &'a [Step]) -> Outcome<'a, ()> {
        self.budget.scan(body.tasks.len() * size_of::<usize>())?;
        let mut strongest_running = Defines::Never;
        for task in body.tasks.iter().filter(|task| !matches!(task.status.get(), Status::Done)) {
            let defines = self.defines(task, label, steps)?;
            if defines != Defines::Never
                || (!steps.is_empty() && self.defines(task, label, &[])? != Defines::Never)
            {
                self.rely_on(body.level.get());
            }
            if matches!(task.status.get(), Status::Running) {
                strongest_running = strongest_running.max(defines);
            }
            // Guesses are not nested, or each of many would start all the others.
            let is_missing =
                || self.field(body, label).is_none_or(|field| field.presence.get() == Presence::Absent);
            let wanted = match defines {
                Defines::Named => true,
                Defines::Perhaps => task.round() < ROUNDS - 1 && (body.running.get() <= 1 || is_missing()),
                Defines::Never => false,
            };
            if wanted && task.is_ready(body) {
                self.run(body, task)?;
            }
        }
        if strongest_running == Defines::Named && body.running.get() > 1 {
            body.set(Flag::Blocked);
        }
        if body.is(Flag::Undecided) {
            self.rely_on(body.level.get());
            return Err(self.cycle());
        }
        Ok(())
    }

    /// Fails if the field cannot be trusted, because a task that may add to it has failed.
    pub(super) fn doubt(&self, body: &'a Body<'a>, label: Label<'a>, steps: &'a [Step]) -> Outcome<'a, ()> {
        let Some(fault) = body.fault.get() else { return Ok(()) };
        if fault.is_fatal() || body.is(Flag::AwaitsInput) {
            return Err(fault);
        }
        for task in body.tasks.iter() {
            let suspect = task.is_provisional() || matches!(task.status.get(), Status::Stalled(..));
            if suspect && self.defines(task, label, steps)? != Defines::Never {
                return Err(fault);
            }
        }
        Ok(())
    }

    /// Fails if a task of an unfinished body waits for the input, and may add to the field or, with no
    /// field given, to anything.
    pub(super) fn await_input(
        &self,
        body: &'a Body<'a>,
        field: Option<(Label<'a>, &'a [Step])>,
    ) -> Outcome<'a, ()> {
        for task in body.tasks.iter() {
            if let Status::Stalled(fault, _) = task.status.get()
                && fault.severity == Severity::Unknown
                && field.map_or(Ok(Defines::Perhaps), |(label, steps)| self.defines(task, label, steps))?
                    != Defines::Never
            {
                return Err(fault);
            }
        }
        Ok(())
    }
}

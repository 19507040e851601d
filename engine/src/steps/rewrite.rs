//! Merges and JSON patches with variables. Every item of one outermost loop reads the object as the loop found it.

use std::convert::Infallible;
use std::ops::ControlFlow;

use stile_api::normalized::{self, PatchOptions, Policy, Rewrite};
use stile_lang::charge_json;

use super::block::{Block, Body, Loop};
use super::operations::{self, Operation};
use super::prepared::{Held, NUMBERED_DIRECTIVE, Prepared};
use super::shifts::Shifts;
use crate::Problem;
use crate::compiler::Compiler;
use crate::facts::{Facts, Setting, Stop};
use crate::merge::{Draft, Overlay, Shape};
use crate::patch::Edit;
use crate::session::Session;
use crate::subject::Subject;
use crate::variables::{Fill, Names, Scope, Tree, Values};

pub(crate) struct RewriteStep {
    block: Block<Step>,
    options: PatchOptions,
    /// Whether a merge reads `{{ @ }}`, and so must be made while its variables are in scope.
    reads_places: bool,
}

struct Step {
    field: String,
    recipe: Recipe,
}

enum Recipe {
    Merge(Prepared<Overlay>),
    JsonPatch(Tree),
}

enum Change<'s> {
    Merge(Held<'s, Overlay>),
    Operations(Vec<Operation>),
}

/// Takes each step of a rule that is to be made, with its variables.
type Sink<'k, 's> = &'k mut dyn FnMut(&'s Step, &Scope<'_>) -> Result<(), Stop>;

impl RewriteStep {
    pub(super) fn compile(rewrite: &Rewrite, compiler: &mut Compiler<'_>) -> Option<Self> {
        let mut names = Names { optional_path: rewrite.optional_path.as_deref(), ..Names::new(compiler) };
        let mut reads_places = false;
        let block = Block::compile(&rewrite.block, &mut names, &mut |overlay, names| {
            let step = Step::compile(overlay, names)?;
            reads_places |= matches!(&step.recipe, Recipe::Merge(merge) if merge.reads_places());
            Some(step)
        })?;
        super::differences::of_mutation_loops(&block, compiler);
        Some(Self { block, options: rewrite.options, reads_places })
    }

    pub(super) fn has_json_patch(&self) -> bool {
        self.block.has_step(&|step| matches!(step.recipe, Recipe::JsonPatch(_)))
    }

    pub(super) fn has_loops(&self) -> bool {
        matches!(self.block.body, Body::Loops(_))
    }

    pub(super) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &str,
    ) -> Result<(), Problem> {
        let mark = session.subject.document.mark();
        let work =
            session.run_asking(policy, rule, |subject, setting| match self.rewrite(subject, setting) {
                Err(Stop::Excused(problem)) => Ok(Some(problem)),
                result => result.map(|()| None),
            });
        if let Some(excuse) = work.await? {
            session.subject.document.undo_to(mark);
            session
                .warnings
                .push(format!("{} was skipped here, and applies to the Pods: {excuse}", policy.id));
        }
        Ok(())
    }

    fn rewrite(&self, subject: &mut Subject<'_>, setting: Setting<'_>) -> Result<(), Stop> {
        let rounds = if let Body::Loops(loops) = &self.block.body { loops.len() } else { 1 };
        let values = Values::new(&self.block.bindings);
        for round in 0..rounds {
            let mut writer = Writer::new(self, setting);
            let holds = if self.reads_places {
                charge_json(subject.root(), setting.budget)?;
                let found = subject.root().clone();
                self.visit(round, &Facts::new(setting, &found), &values, &mut |step, scope| {
                    let change = step.fill(scope)?;
                    match &step.recipe {
                        Recipe::Merge(merge) => {
                            writer.make(change, &merge.filler(scope), &step.field, subject)
                        }
                        Recipe::JsonPatch(_) => writer.make_filled(change, &step.field, subject),
                    }
                })?
            } else {
                // Working out all the changes before the first is made spares a copy of the object.
                let mut changes = Vec::new();
                let facts = Facts::new(setting, subject.root());
                let holds = self.visit(round, &facts, &values, &mut |step, scope| {
                    changes.push((step.fill(scope)?, &step.field));
                    Ok(())
                })?;
                changes
                    .into_iter()
                    .try_for_each(|(change, field)| writer.make_filled(change, field, subject))?;
                holds
            };
            if !holds {
                break;
            }
            writer.finish_merges(subject)?;
        }
        Ok(())
    }

    /// Gives `sink` the steps of one outermost loop, or the only step. Says whether the rule's conditions hold.
    fn visit<'s>(
        &'s self,
        round: usize,
        facts: &Facts<'_>,
        values: &Values,
        sink: Sink<'_, 's>,
    ) -> Result<bool, Stop> {
        let scope = &Scope::new(facts, &self.block.bindings, values);
        if round == 0 && !self.block.only_if.hold(scope)? {
            return Ok(false);
        }
        match &self.block.body {
            Body::Loops(loops) => loops.get(round).map_or(Ok(()), |each| visit_loop(each, scope, sink))?,
            Body::Step(step) => {
                sink(step, scope)?;
                // Outside a loop, every variable of the rule must have a value, whether or not it was needed.
                self.block.only_if.check_untried(scope)?;
                scope.check_unread()?;
            }
        }
        Ok(true)
    }
}

fn visit_loop<'s>(each: &'s Loop<Step>, scope: &Scope<'_>, sink: Sink<'_, 's>) -> Result<(), Stop> {
    let visited = each.each_item::<Infallible>(scope, |scope| {
        match &each.block.body {
            _ if !each.block.only_if.hold(scope)? => {}
            Body::Step(step) => sink(step, scope)?,
            Body::Loops(loops) => loops.iter().try_for_each(|inner| visit_loop(inner, scope, sink))?,
        }
        Ok(ControlFlow::Continue(()))
    });
    visited.map(drop)
}

/// Makes the changes of one outermost loop, or of a rule that has no loop.
struct Writer<'w> {
    setting: Setting<'w>,
    options: PatchOptions,
    /// The merges that have not reached the object yet, and the field of the first.
    merges: Option<(Draft<'w>, &'w str)>,
    /// None outside a loop.
    shifts: Option<Shifts>,
}

impl<'w> Writer<'w> {
    fn new(step: &RewriteStep, setting: Setting<'w>) -> Self {
        let shifts = matches!(step.block.body, Body::Loops(_)).then(Shifts::default);
        Self { setting, options: step.options, merges: None, shifts }
    }

    /// Makes a change that has no deferred texts.
    fn make_filled(
        &mut self,
        change: Change<'_>,
        field: &'w str,
        subject: &mut Subject<'_>,
    ) -> Result<(), Stop> {
        self.make(change, &|_, _| Err(Stop::failed(field, NUMBERED_DIRECTIVE)), field, subject)
    }

    fn make(
        &mut self,
        change: Change<'_>,
        fill: Fill<'_>,
        field: &'w str,
        subject: &mut Subject<'_>,
    ) -> Result<(), Stop> {
        let Setting { request, budget, notes, .. } = self.setting;
        match change {
            Change::Merge(overlay) => {
                let start = || (Draft::new(Shape::of_kind(&request.kind), budget, notes), field);
                self.merges.get_or_insert_with(start).0.merge(subject.root(), &overlay, fill, field)
            }
            Change::Operations(operations) => {
                self.finish_merges(subject)?;
                notes.iter().for_each(|notes| notes.hit());
                // They are all translated first, so that each still sees what those before it in its patch did.
                let edits = operations.into_iter().filter_map(|operation| match &self.shifts {
                    Some(shifts) => shifts.translate(operation),
                    None => Some(operation.edit),
                });
                self.apply(edits.collect(), field, subject)
            }
        }
    }

    fn finish_merges(&mut self, subject: &mut Subject<'_>) -> Result<(), Stop> {
        let Some((draft, field)) = self.merges.take() else { return Ok(()) };
        self.apply(draft.into_edits(subject.root()), field, subject)
    }

    fn apply(&mut self, edits: Vec<Edit>, field: &str, subject: &mut Subject<'_>) -> Result<(), Stop> {
        let budget = self.setting.budget;
        for edit in edits {
            let mark = subject.document.mark();
            subject.apply(edit, self.options, budget).map_err(|error| Stop::failed(field, error))?;
            if let Some(shifts) = &mut self.shifts {
                let mut changes = subject.document.changes_since(mark);
                changes.try_for_each(|change| shifts.follow(change, subject.root(), budget))?;
            }
        }
        Ok(())
    }
}

impl Step {
    fn compile(overlay: &normalized::Overlay, names: &mut Names<'_, '_>) -> Option<Self> {
        let (field, recipe) = match overlay {
            normalized::Overlay::Merge(data) => {
                names.compiler.usage.add_mirror(&data.value);
                (&data.field, Recipe::Merge(Prepared::compile(data, names, Overlay::new)?))
            }
            normalized::Overlay::JsonPatch(source) => {
                let patch = Tree::compile_yaml(source, names)?;
                let problems = operations::faults(&patch, names.is_in_loop);
                names
                    .compiler
                    .errors
                    .extend(problems.into_iter().map(|fault| Problem::new(&source.field, fault)));
                (&source.field, Recipe::JsonPatch(patch))
            }
        };
        Some(Self { field: field.clone(), recipe })
    }

    fn fill(&self, scope: &Scope<'_>) -> Result<Change<'_>, Stop> {
        Ok(match &self.recipe {
            Recipe::Merge(overlay) => Change::Merge(overlay.get(scope)?),
            Recipe::JsonPatch(patch) => Change::Operations(operations::fill(patch, &self.field, scope)?),
        })
    }
}

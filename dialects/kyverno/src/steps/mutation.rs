//! Merges and JSON patches with variables. Every item of one outermost loop reads the object as the loop found it.

use std::convert::Infallible;
use std::ops::ControlFlow;

use serde_json::{Value, json};
use stile_engine::model::Diagnostic;
use stile_engine::object::patch::{CreateParents, Edit, PatchOptions};
use stile_engine::step::{
    Call, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop, View,
};
use stile_lang::charge_json;

use super::block::{Block, Body, ForEach};
use super::patch_operations::{self, LoopEdit};
use super::prepared::{Held, NUMBERED_DIRECTIVE, Prepared};
use super::shifts::Shifts;
use crate::merge::{AnchoredPatch, Draft, Shape};
use crate::normalized::{self, Mutation};
use crate::pattern::note_places;
use crate::variables::{EntryValues, Fill, Names, Scope, Tree};

const PATCH_OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::All,
    replace_adds: true,
    replace_root: false,
    remove_ignores_missing: true,
};

pub(super) struct MutationStep {
    block: Block<CompiledPatch>,
    /// Whether a merge reads `{{ @ }}`, and so must be made while its variables are in scope.
    reads_current_node: bool,
}

struct CompiledPatch {
    field: String,
    recipe: Recipe,
}

enum Recipe {
    Merge(Prepared<AnchoredPatch>),
    JsonPatch(Tree),
}

enum Change<'s> {
    Merge(Held<'s, AnchoredPatch>),
    Operations(Vec<LoopEdit>),
}

/// Takes each step of a rule that is to be made, with its variables.
type Sink<'k, 's> = &'k mut dyn FnMut(&'s CompiledPatch, &Scope<'_>) -> Result<(), Stop>;

impl NormalizedStep for Mutation {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let mut names = Names { optional_path: self.optional_path.as_deref(), ..Names::new(compiler) };
        Some(Box::new(MutationStep::compile(self, &mut names)?))
    }

    fn to_json(&self) -> Value {
        json!({"mutation": self})
    }

    fn names_namespace(&self, namespace: &str) -> bool {
        self.block.preconditions.name_namespace(namespace)
    }
}

impl Step for MutationStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        match self.mutate(context, None) {
            Err(Stop::Excused(excuse)) => {
                context.warn(format!(
                    "{} was skipped here, and applies to the Pods: {excuse}",
                    context.call.policy
                ));
                Ok(Outcome::Skip)
            }
            result => result.map(|()| Outcome::Done),
        }
    }

    fn properties(&self) -> Properties {
        let has_json_patch = self.block.has_step(&|step| matches!(step.recipe, Recipe::JsonPatch(_)));
        let seeks_items = matches!(self.block.body, Body::Loops(_)) || !has_json_patch;
        Properties { has_json_patch, seeks_items, ignores_grants: true, ..Properties::default() }
    }
}

impl MutationStep {
    pub(super) fn compile(mutation: &Mutation, names: &mut Names<'_>) -> Option<Self> {
        let mut reads_current_node = false;
        let block = Block::compile(&mutation.block, names, &mut |patch, names| {
            let step = CompiledPatch::compile(patch, names)?;
            reads_current_node |= matches!(&step.recipe, Recipe::Merge(merge) if merge.reads_current_node());
            Some(step)
        })?;
        Some(Self { block, reads_current_node })
    }

    /// Changes the context's object. If that is a target, `outer` has the variables around the mutation.
    pub(super) fn mutate(
        &self,
        context: &mut StepContext<'_, '_>,
        outer: Option<&Scope<'_>>,
    ) -> Result<(), Stop> {
        let call = context.call;
        let shape = outer.map_or_else(|| Shape::of_kind(&call.request.kind), Scope::patched_shape);
        let rounds = if let Body::Loops(loops) = &self.block.body { loops.len() } else { 1 };
        let values = EntryValues::new(&self.block.entries);
        for round in 0..rounds {
            let mut writer = Writer::new(self, call, shape);
            let holds = if self.reads_current_node {
                charge_json(context.object(), call.budget)?;
                let found = context.object().clone();
                self.visit(round, &View::new(call, &found), outer, &values, &mut |step, scope| {
                    let change = step.fill(scope)?;
                    match &step.recipe {
                        Recipe::Merge(merge) => {
                            writer.make(change, &merge.filler(scope), &step.field, context)
                        }
                        Recipe::JsonPatch(_) => writer.make_filled(change, &step.field, context),
                    }
                })?
            } else {
                // Working out all the changes before the first is made spares a copy of the object.
                let mut changes = Vec::new();
                let view = View::new(call, context.object());
                let holds = self.visit(round, &view, outer, &values, &mut |step, scope| {
                    changes.push((step.fill(scope)?, &step.field));
                    Ok(())
                })?;
                changes
                    .into_iter()
                    .try_for_each(|(change, field)| writer.make_filled(change, field, context))?;
                holds
            };
            if !holds {
                break;
            }
            writer.finish_merges(context)?;
        }
        Ok(())
    }

    /// Gives `sink` the steps of one outermost loop, or the only step. Says whether the rule's conditions hold.
    fn visit<'s>(
        &'s self,
        round: usize,
        view: &View<'_>,
        outer: Option<&Scope<'_>>,
        values: &EntryValues,
        sink: Sink<'_, 's>,
    ) -> Result<bool, Stop> {
        let scope = &match outer {
            Some(outer) => outer.with_target(view.object),
            None => Scope::new(view, &self.block.entries, values),
        };
        if round == 0 && !self.block.preconditions.hold(scope)? {
            return Ok(false);
        }
        match &self.block.body {
            Body::Loops(loops) => loops.get(round).map_or(Ok(()), |each| visit_loop(each, scope, sink))?,
            Body::Step(step) => {
                sink(step, scope)?;
                // Outside a loop, every variable of the rule must have a value, whether or not it was needed.
                self.block.preconditions.check_untried(scope)?;
                scope.check_unread()?;
            }
        }
        Ok(true)
    }
}

fn visit_loop<'s>(
    each: &'s ForEach<CompiledPatch>,
    scope: &Scope<'_>,
    sink: Sink<'_, 's>,
) -> Result<(), Stop> {
    let visited = each.each_item::<Infallible>(scope, |scope| {
        match &each.block.body {
            _ if !each.block.preconditions.hold(scope)? => {}
            Body::Step(step) => sink(step, scope)?,
            Body::Loops(loops) => loops.iter().try_for_each(|inner| visit_loop(inner, scope, sink))?,
        }
        Ok(ControlFlow::Continue(()))
    });
    visited.map(drop)
}

/// Makes the changes of one outermost loop, or of a rule that has no loop.
struct Writer<'w> {
    call: Call<'w>,
    shape: Shape,
    /// The merges that have not reached the object yet, and the field of the first.
    merges: Option<(Draft<'w>, &'w str)>,
    /// How the loop has shifted the items of lists so far. There is none outside a loop.
    shifts: Option<Shifts>,
}

impl<'w> Writer<'w> {
    fn new(step: &MutationStep, call: Call<'w>, shape: Shape) -> Self {
        let shifts = matches!(step.block.body, Body::Loops(_)).then(Shifts::default);
        Self { call, shape, merges: None, shifts }
    }

    /// Makes a change that has no deferred texts.
    fn make_filled(
        &mut self,
        change: Change<'_>,
        field: &'w str,
        context: &mut StepContext<'_, '_>,
    ) -> Result<(), Stop> {
        self.make(change, &|_, _| Err(Stop::failed(field, NUMBERED_DIRECTIVE)), field, context)
    }

    fn make(
        &mut self,
        change: Change<'_>,
        fill: Fill<'_>,
        field: &'w str,
        context: &mut StepContext<'_, '_>,
    ) -> Result<(), Stop> {
        let Call { budget, notes, .. } = self.call;
        match change {
            Change::Merge(patch) => {
                let start = || (Draft::new(self.shape, budget, notes), field);
                self.merges.get_or_insert_with(start).0.merge(context.object(), &patch, fill, field)
            }
            Change::Operations(operations) => {
                self.finish_merges(context)?;
                if let Some(notes) = notes {
                    notes.hit();
                }
                // They are all translated first, so that each still sees what those before it in its patch did.
                let edits = operations.into_iter().filter_map(|operation| match &self.shifts {
                    Some(shifts) => shifts.translate(operation),
                    None => Some(operation.edit),
                });
                self.apply(edits.collect(), field, context)
            }
        }
    }

    fn finish_merges(&mut self, context: &mut StepContext<'_, '_>) -> Result<(), Stop> {
        let Some((draft, field)) = self.merges.take() else { return Ok(()) };
        self.apply(draft.into_edits(context.object()), field, context)
    }

    fn apply(
        &mut self,
        edits: Vec<Edit>,
        field: &str,
        context: &mut StepContext<'_, '_>,
    ) -> Result<(), Stop> {
        let budget = self.call.budget;
        for edit in edits {
            let mark = context.document().mark();
            context.apply(edit, PATCH_OPTIONS).map_err(|error| Stop::failed(field, error))?;
            if let Some(shifts) = &mut self.shifts {
                let mut changes = context.document().changes_since(mark);
                changes.try_for_each(|change| shifts.follow(change, context.object(), budget))?;
            }
        }
        Ok(())
    }
}

impl CompiledPatch {
    fn compile(patch: &normalized::Patch, names: &mut Names<'_>) -> Option<Self> {
        let (field, recipe) = match patch {
            normalized::Patch::Merge(data) => {
                note_places(&mut names.compiler.usage, &data.value);
                (&data.field, Recipe::Merge(Prepared::compile(data, names, AnchoredPatch::new)?))
            }
            normalized::Patch::JsonPatch(source) => {
                let patch = Tree::compile_yaml(source, names)?;
                let errors = patch_operations::errors_in(&patch, names.is_in_loop);
                names
                    .compiler
                    .errors
                    .extend(errors.into_iter().map(|error| Diagnostic::new(&source.field, error)));
                (&source.field, Recipe::JsonPatch(patch))
            }
        };
        Some(Self { field: field.clone(), recipe })
    }

    fn fill(&self, scope: &Scope<'_>) -> Result<Change<'_>, Stop> {
        Ok(match &self.recipe {
            Recipe::Merge(patch) => Change::Merge(patch.get(scope)?),
            Recipe::JsonPatch(patch) => {
                Change::Operations(patch_operations::fill(patch, &self.field, scope)?)
            }
        })
    }
}

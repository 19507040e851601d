//! Merges and JSON patches with variables. All those of one outermost loop are worked out before the first is
//! made, so that every element sees the same object.

use std::convert::Infallible;
use std::ops::ControlFlow;

use serde_json::Value;
use stile_api::normalized::{self, PatchOptions, Policy, Rewrite};
use stile_api::schema::Schema;

use super::block::{Block, Body, Loop};
use super::prepared::{Held, Prepared};
use crate::Problem;
use crate::compiler::Compiler;
use crate::facts::{Facts, Setting, Stop};
use crate::merge::{self, MergeError, Overlay};
use crate::patch::Edit;
use crate::session::Session;
use crate::subject::Subject;
use crate::variables::{Names, Scope, Tree, Values};

pub(crate) struct RewriteStep {
    block: Block<Step>,
    options: PatchOptions,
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
    Edits(Vec<Edit>),
}

/// Each with the field that it came from.
type Changes<'s> = Vec<(&'s str, Change<'s>)>;

impl RewriteStep {
    pub(super) fn compile(rewrite: &Rewrite, compiler: &mut Compiler<'_>) -> Option<Self> {
        let mut names = Names { optional_path: rewrite.optional_path.as_deref(), ..Names::new(compiler) };
        let block = Block::compile(&rewrite.block, &mut names, &mut Step::compile)?;
        Some(Self { block, options: rewrite.options })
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
            let facts = Facts::new(setting, subject.root());
            let changes = self.plan(round, &Scope::new(&facts, &self.block.bindings, &values))?;
            let Some(changes) = changes else { break };
            self.make(changes, subject, setting)?;
        }
        Ok(())
    }

    /// None if the conditions of the rule do not hold.
    fn plan(&self, round: usize, scope: &Scope<'_>) -> Result<Option<Changes<'_>>, Stop> {
        if round == 0 && !self.block.only_if.hold(scope)? {
            return Ok(None);
        }
        let mut changes = Vec::new();
        match &self.block.body {
            Body::Loops(loops) => {
                loops.get(round).map_or(Ok(()), |each| plan_loop(each, scope, &mut changes))?
            }
            Body::Step(step) => {
                changes.push(step.plan(scope)?);
                // Outside a loop, every variable of the rule must have a value, whether or not it was needed.
                self.block.only_if.check_untried(scope)?;
                scope.check_unread()?;
            }
        }
        Ok(Some(changes))
    }

    fn make(
        &self,
        mut changes: Changes<'_>,
        subject: &mut Subject<'_>,
        setting: Setting<'_>,
    ) -> Result<(), Stop> {
        let Setting { request, budget, notes, .. } = setting;
        let are_merges =
            |a: &(_, Change<'_>), b: &(_, Change<'_>)| a.1.overlay().is_some() && b.1.overlay().is_some();
        for run in changes.chunk_by_mut(are_merges) {
            let (field, edits) = match run {
                [] => continue,
                [(field, Change::Edits(edits))] => {
                    notes.iter().for_each(|notes| notes.hit());
                    (*field, std::mem::take(edits))
                }
                [(field, _), ..] => {
                    let (field, shape) = (
                        *field,
                        Schema::of_kind(&request.kind.group, &request.kind.version, &request.kind.kind),
                    );
                    let overlays = run.iter().filter_map(|(_, change)| change.overlay());
                    match merge::edits(subject.root(), overlays, shape, budget, notes) {
                        Ok(edits) => (field, edits),
                        Err(MergeError::Limit(limit)) => return Err(limit.into()),
                        Err(misfit) => return Err(Stop::failed(field, misfit)),
                    }
                }
            };
            for edit in edits {
                subject.apply(edit, self.options, budget).map_err(|error| Stop::failed(field, error))?;
            }
        }
        Ok(())
    }
}

fn plan_loop<'s>(each: &'s Loop<Step>, scope: &Scope<'_>, changes: &mut Changes<'s>) -> Result<(), Stop> {
    let planned = each.each_item::<Infallible>(scope, |scope| {
        match &each.block.body {
            _ if !each.block.only_if.hold(scope)? => {}
            Body::Step(step) => changes.push(step.plan(scope)?),
            Body::Loops(loops) => loops.iter().try_for_each(|inner| plan_loop(inner, scope, changes))?,
        }
        Ok(ControlFlow::Continue(()))
    });
    planned.map(drop)
}

impl Change<'_> {
    fn overlay(&self) -> Option<&Overlay> {
        if let Self::Merge(overlay) = self { Some(overlay) } else { None }
    }
}

impl Step {
    fn compile(overlay: &normalized::Overlay, names: &mut Names<'_, '_>) -> Option<Self> {
        let (field, recipe) = match overlay {
            normalized::Overlay::Merge(data) => {
                names.compiler.usage.add_mirror(&data.value);
                (&data.field, Recipe::Merge(Prepared::new(Tree::compile_mirror(data, names)?, Overlay::new)))
            }
            normalized::Overlay::JsonPatch(source) => {
                let patch = Tree::compile_yaml(source, names)?;
                let problems = faults_of_json_patch(&patch, names.is_in_loop);
                names
                    .compiler
                    .errors
                    .extend(problems.into_iter().map(|fault| Problem::new(&source.field, fault)));
                (&source.field, Recipe::JsonPatch(patch))
            }
        };
        Some(Self { field: field.clone(), recipe })
    }

    fn plan(&self, scope: &Scope<'_>) -> Result<(&str, Change<'_>), Stop> {
        let change = match &self.recipe {
            Recipe::Merge(overlay) => Change::Merge(overlay.get(scope, Overlay::new)?),
            Recipe::JsonPatch(patch) => Change::Edits(
                edits(patch.fill_owned(scope)?).map_err(|cause| Stop::failed(&self.field, cause))?,
            ),
        };
        Ok((&self.field, change))
    }
}

fn edits(patch: Value) -> Result<Vec<Edit>, String> {
    let Value::Array(operations) = patch else { return Err("must be a list of operations".to_owned()) };
    let edit = |(position, operation)| {
        Edit::read(operation).map_err(|cause| format!("operation {position}: {cause}"))
    };
    operations.into_iter().enumerate().map(edit).collect()
}

/// What can be told before its variables are filled in.
fn faults_of_json_patch(patch: &Tree, is_in_loop: bool) -> Vec<String> {
    let open = Value::from("\0");
    let operations = match patch.outline(&open) {
        Value::Array(operations) => operations,
        other if other == open && is_in_loop => return Vec::new(),
        other => return edits(other).err().into_iter().collect(),
    };
    let fault = |operation: Value| {
        let has_open = |key: &str| operation.get(key) == Some(&open);
        let path = operation.get("path").and_then(Value::as_str).unwrap_or("/");
        let needs_value =
            matches!(operation.get("op").and_then(Value::as_str), Some("add" | "replace" | "test"));
        Some(match () {
            () if has_open("path") && !is_in_loop => {
                "`path` may have a variable only inside a foreach".to_owned()
            }
            () if !has_open("path") && !path.starts_with('/') => "`path` must start with `/`".to_owned(),
            () if needs_value && operation.get("value").is_none() => "`value` is missing".to_owned(),
            () if has_open("op") || operation == open => return None,
            () => Edit::read(operation).err()?,
        })
    };
    let numbered = operations.into_iter().map(fault).enumerate();
    numbered.filter_map(|(position, fault)| Some(format!("operation {position}: {}", fault?))).collect()
}

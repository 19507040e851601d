//! A JSON patch whose paths may come from a selection, and whose values from templates.

use std::borrow::Cow;
use std::collections::HashSet;

use json_patch::jsonptr::Token;
use serde_json::Value;
use stile_api::normalized::{PatchOperation, PatchOptions, PatchValue, PatchVerb, Policy, Source};
use stile_api::schema::{Schema, Type};
use stile_gotemplate::{Context, Environment, Field, Template};
use stile_jsonpath::{Selected, Selection};
use stile_lang::tally;
use stile_lang::{Budget, charge_json};
use stile_yaml::Takes;

use super::{NAMESPACE, TARGET};
use crate::Problem;
use crate::compiler::{Compiled, Compiler, Needs};
use crate::guards::schema_of;
use crate::mirror::Replay;
use crate::patch::{Action, Edit, segments};
use crate::session::{Session, attach};
use crate::subject::is_to_managed_fields;

const SELECTED_ITEM: &str = "SelectedItem";
const KEY_PARTS: &str = "SelectKeyParts";

pub(crate) struct PatchStep {
    operations: Vec<Operation>,
    options: PatchOptions,
    pub(super) needs: Needs,
    pub(super) may_change_attachments: bool,
}

struct Operation {
    field: String,
    verb: PatchVerb,
    for_each: Option<Compiled<Selection>>,
    path: Vec<PathPiece>,
    value: ValueMaker,
}

enum PathPiece {
    Text(String),
    /// `#N`: the key that the selection captured at this position.
    Key(usize),
}

enum ValueMaker {
    Constant(Value),
    Template(Box<Compiled<Template>>),
}

/// What a template can read, beside the selected item.
struct Scene<'a> {
    root: &'a Value,
    schema: &'a Schema,
    namespace: &'a str,
    environment: Environment,
    budget: &'a Budget,
}

impl PatchStep {
    pub(super) fn compile(
        operations: &[PatchOperation],
        options: PatchOptions,
        compiler: &mut Compiler<'_>,
    ) -> Option<Self> {
        let operations = compiler.each(operations, Operation::compile)?;
        let needs =
            compiler.needs(|key, name| operations.iter().any(|operation| operation.touches(key, name)));
        let written =
            compiler.needs(|key, _| operations.iter().any(|operation| operation.may_write(key, "")));
        Some(Self { operations, options, needs, may_change_attachments: written != Needs::default() })
    }

    pub(super) fn has_selection(&self) -> bool {
        self.operations.iter().any(|operation| operation.for_each.is_some())
    }

    pub(super) async fn run(
        &self,
        session: &mut Session<'_>,
        policy: &Policy,
        rule: &str,
        replay: Option<&mut Replay>,
    ) -> Result<(), Problem> {
        let namespace = session.request.object_namespace().unwrap_or_default();
        let environment = Environment { now: session.context.now };
        let schema = schema_of(session.request);
        let keeps_edits = replay.is_some();
        let work = session.run_asking(policy, rule, |subject, setting| {
            attach(subject, setting, self.needs, rule)?;
            let budget = setting.budget;
            let scene = Scene { root: subject.root(), schema, namespace, environment, budget };
            let mut edits = Vec::with_capacity(self.operations.len());
            for operation in &self.operations {
                operation.work_out(&scene, &mut edits)?;
            }
            let mut kept = Replay::new();
            for (field, edit) in edits {
                let is_about_attachments =
                    || subject.mounted_key().is_some_and(|key| edit.path.split('/').nth(1) == Some(key));
                if keeps_edits && !is_about_attachments() {
                    kept.push((edit.clone(), self.options));
                }
                subject.apply(edit, self.options, budget).map_err(|error| Problem::new(field, error))?;
            }
            Ok(kept)
        });
        let kept = work.await?;
        if let Some(replay) = replay {
            replay.extend(kept);
        }
        Ok(())
    }
}

impl Operation {
    fn compile(operation: &PatchOperation, compiler: &mut Compiler<'_>) -> Option<Self> {
        let PatchOperation { field, verb, for_each, path, value } = operation;
        let for_each = for_each.as_ref().map(|source| compiler.program(source, Selection::compile));
        if let Some(Some(selection)) = &for_each {
            compiler.refuse_any(&selection.source, selection.program.defects())?;
            compiler.warn_about(&selection.source, selection.program.warnings());
            compiler.note_selected(selection.program.reads());
        }
        if !path.is_empty() && !path.starts_with('/') {
            let doubt = "does not start with `/`, so it leads nowhere";
            compiler.warnings.push(Problem::new(format!("{field}.path"), doubt));
        }
        if is_to_managed_fields(path) {
            let doubt = "has no effect: only the API server changes managedFields";
            compiler.warnings.push(Problem::new(format!("{field}.path"), doubt));
        }
        let value = match value {
            PatchValue::Json(value) => ValueMaker::Constant(value.clone()),
            PatchValue::YamlTemplate(source) => ValueMaker::compile(source, compiler)?,
        };
        let (for_each, path) = match for_each {
            Some(selection) => (Some(selection?), path_pieces(path)),
            None => (None, vec![PathPiece::Text(path.clone())]),
        };
        Some(Self { field: field.clone(), verb: *verb, for_each, path, value })
    }

    /// Whether it may read or write the attachment `name` under `key`.
    fn touches(&self, key: &str, name: &str) -> bool {
        self.may_write(key, name)
            || self.for_each.as_ref().is_some_and(|selection| selection.program.may_read(&[key, name]))
            || matches!(&self.value, ValueMaker::Template(value) if value.program.may_read(&[TARGET, key, name]))
    }

    /// Whether its path may be at, above or under `/KEY/NAME`. An empty `name` stands for any.
    fn may_write(&self, key: &str, name: &str) -> bool {
        let Some(PathPiece::Text(start)) = self.path.first() else { return false };
        // A captured key may finish the last segment of this text.
        let is_open = self.path.len() > 1;
        match segments(start).unwrap_or_default().as_slice() {
            [] => is_open,
            [first] => first == key || is_open && key.starts_with(&**first),
            [first, second] if is_open => first == key && (name.is_empty() || name.starts_with(&**second)),
            [first, second, ..] => first == key && (name.is_empty() || second == name),
        }
    }

    fn work_out<'o>(&'o self, scene: &Scene<'_>, edits: &mut Vec<(&'o str, Edit)>) -> Result<(), Problem> {
        let Some(selection) = &self.for_each else {
            edits.push((&self.field, self.edit(scene, None)?));
            return Ok(());
        };
        let mut results =
            selection.program.select(scene.root, scene.budget).map_err(|error| selection.problem(&error))?;
        if self.verb == PatchVerb::Remove {
            // Last to first, so that no removal shifts an item that is still to go.
            results.reverse();
        }
        // Several results may lie in one item, and removing that twice would take its neighbour too.
        let removes_by_key = self.verb == PatchVerb::Remove && self.path.len() > 1;
        let mut removed = HashSet::new();
        for result in &results {
            let edit = self.edit(scene, Some(result))?;
            if !removes_by_key || removed.insert(edit.path.clone()) {
                edits.push((&self.field, edit));
            }
        }
        Ok(())
    }

    fn edit(&self, scene: &Scene<'_>, selected: Option<&Selected<'_>>) -> Result<Edit, Problem> {
        let keys = selected.map_or(&[][..], |selected| &selected.keys);
        let mut path = String::new();
        for piece in &self.path {
            let text = match piece {
                PathPiece::Text(text) => Cow::Borrowed(text.as_str()),
                PathPiece::Key(position) => {
                    let key = keys.get(*position).ok_or_else(|| {
                        let cause =
                            format!("there is no #{position}: the select captured {} keys", keys.len());
                        Problem::new(format!("{}.path", self.field), cause)
                    })?;
                    Cow::Owned(Token::new(key.as_ref()).encoded().to_owned())
                }
            };
            scene.budget.allocate(text.len()).map_err(|limit| Problem::new(&self.field, limit))?;
            path.push_str(&text);
        }
        let value = self.value.make(scene, selected, &path, &self.field)?;
        let action = match self.verb {
            PatchVerb::Add => Action::Add(value),
            PatchVerb::Replace => Action::Replace(value),
            PatchVerb::Remove => Action::Remove,
        };
        Ok(Edit { path, action })
    }
}

impl ValueMaker {
    fn compile(source: &Source, compiler: &mut Compiler<'_>) -> Option<Self> {
        let template = compiler.template(source, Some(KEY_PARTS))?;
        match template
            .program
            .constant()
            .map(|text| tally::evaluating(|budget| stile_yaml::first_value(text, budget)))
        {
            Some(Ok(value)) => {
                tally::add(2 * crate::footprint(&value));
                return Some(Self::Constant(value));
            }
            Some(Err(error)) => compiler.warnings.push(not_yaml(source, &error)),
            None => {}
        }
        Some(Self::Template(Box::new(template)))
    }

    fn make(
        &self,
        scene: &Scene<'_>,
        selected: Option<&Selected<'_>>,
        path: &str,
        field: &str,
    ) -> Result<Value, Problem> {
        match self {
            Self::Constant(value) => {
                charge_json(value, scene.budget).map_err(|limit| Problem::new(field, limit))?;
                Ok(value.clone())
            }
            Self::Template(template) => {
                let fields = [
                    (TARGET, Field::Json(scene.root)),
                    (NAMESPACE, Field::Text(scene.namespace)),
                    (SELECTED_ITEM, selected.map_or(Field::Nil, |selected| Field::Json(&selected.value))),
                    (KEY_PARTS, Field::Keys(selected.map_or(&[], |selected| &selected.keys))),
                ];
                let printed = template
                    .program
                    .render_with_origins(Context::Record(&fields), &scene.environment, scene.budget)
                    .map_err(|error| template.problem(&error))?;
                let schema = scene.schema.at(path);
                let places =
                    |steps: &[String]| takes(steps.iter().fold(schema, |schema, step| schema.child(step)));
                stile_yaml::printed_value(printed, &places, scene.budget)
                    .map_err(|error| not_yaml(&template.source, &error))
            }
        }
    }
}

fn takes(schema: &Schema) -> Takes {
    match schema.type_() {
        _ if schema.takes_only_string() => Takes::Text,
        Type::Struct | Type::Map | Type::List => Takes::Collection,
        Type::Any => Takes::Anything,
        _ => Takes::Scalar,
    }
}

fn not_yaml(source: &Source, error: &stile_yaml::Error) -> Problem {
    Problem::new(&source.field, format!("the result is not YAML: {error}"))
}

fn path_pieces(path: &str) -> Vec<PathPiece> {
    let mut parts = path.split('#');
    let mut pieces = vec![PathPiece::Text(parts.next().unwrap_or_default().to_owned())];
    for part in parts {
        let (digits, text) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
        pieces.push(match digits {
            "" => PathPiece::Text("#".to_owned()),
            digits => PathPiece::Key(digits.parse().unwrap_or(usize::MAX)),
        });
        pieces.push(PathPiece::Text(text.to_owned()));
    }
    pieces
}

//! A JSON patch whose paths may come from a selection, and whose values from templates.

use std::borrow::Cow;
use std::collections::HashSet;

use json_patch::jsonptr::Token;
use serde_json::{Value, json};
use stile_api::kubemod::PatchOp;
use stile_api::schema::{Schema, Type};
use stile_dialect::lints::warn_of_pointer;
use stile_engine::model::{Diagnostic, SYNTHETIC_REFS, Site, Source, SyntheticRefs};
use stile_engine::object::patch::{Action, CreateParents, Edit, PatchOptions, segments};
use stile_engine::step::{
    Call, Compiled, Compiler, NormalizedStep, Outcome, Properties, Step, StepContext, Stop,
};
use stile_gotemplate::{Context, Environment, Field, Template};
use stile_jsonpath::{Selected, Selection};
use stile_lang::{Budget, charge_json, tally};
use stile_yaml::Takes;

use super::{NAMESPACE, TARGET, compile_template, note_selected};
use crate::normalized::{Patch, PatchOperation};

const PATCH_OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::All,
    replace_adds: false,
    replace_root: false,
    remove_ignores_missing: true,
};

const NOT_YAML: &str = "the result is not YAML: ";
pub(crate) const SELECTED_ITEM: &str = "SelectedItem";
pub(crate) const KEY_PARTS: &str = "SelectKeyParts";

struct PatchStep {
    operations: Vec<CompiledOperation>,
    /// The related objects that the patch may read or write.
    refs: SyntheticRefs,
    writes_synthetic_refs: bool,
}

struct CompiledOperation {
    field: String,
    verb: PatchOp,
    for_each: Option<Compiled<Selection>>,
    path: Vec<PathPiece>,
    value: CompiledValue,
}

enum PathPiece {
    Text(String),
    /// `#N`: the key that the selection captured at this position.
    Key(usize),
}

enum CompiledValue {
    Constant(Value),
    Template(Box<Compiled<Template>>),
}

/// What a template can read, beside the selected item.
struct Inputs<'a> {
    root: &'a Value,
    schema: &'a Schema,
    namespace: &'a str,
    environment: Environment,
    budget: &'a Budget,
}

impl NormalizedStep for Patch {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        let operations = compiler.each(&self.operations, CompiledOperation::compile)?;
        let refs =
            SyntheticRefs::for_which(|name| operations.iter().any(|each| each.touches(SYNTHETIC_REFS, name)));
        compiler.usage.synthetic_refs.include(refs);
        let writes_synthetic_refs = operations.iter().any(|each| each.may_write(SYNTHETIC_REFS, ""));
        Some(Box::new(PatchStep { operations, refs, writes_synthetic_refs }))
    }

    fn to_json(&self) -> Value {
        json!({"patch": self})
    }
}

impl Step for PatchStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        context.attach(self.refs)?;
        let Call { request, now, budget, .. } = context.call;
        let namespace = request.object_namespace().unwrap_or_default();
        let inputs = Inputs {
            root: context.object(),
            schema: request.schema(),
            namespace,
            environment: Environment { now },
            budget,
        };
        let mut edits = Vec::with_capacity(self.operations.len());
        for operation in &self.operations {
            operation.work_out(&inputs, &mut edits)?;
        }
        for (field, edit) in edits {
            context.apply(edit, PATCH_OPTIONS).map_err(|error| Stop::failed(field, error))?;
        }
        Ok(Outcome::Done)
    }

    fn properties(&self) -> Properties {
        Properties {
            has_json_patch: true,
            seeks_items: self.operations.iter().any(|operation| operation.for_each.is_some()),
            writes_synthetic_refs: self.writes_synthetic_refs,
            ..Properties::default()
        }
    }
}

impl CompiledOperation {
    fn compile(operation: &PatchOperation, compiler: &mut Compiler) -> Option<Self> {
        let PatchOperation { field, verb, for_each, path, value } = operation;
        let for_each = for_each.as_ref().map(|source| compiler.program(source, Selection::compile));
        if let Some(Some(selection)) = &for_each {
            compiler.refuse_any(&selection.source, selection.program.defects())?;
            compiler.warn_about(&selection.source, selection.program.warnings());
            note_selected(selection.program.reads(), &mut compiler.usage);
        }
        warn_of_pointer(path, field, compiler);
        let value = match value {
            Some(source) => CompiledValue::compile(source, compiler)?,
            None => CompiledValue::Constant(Value::Null),
        };
        let (for_each, path) = match for_each {
            Some(selection) => (Some(selection?), path_pieces(path)),
            None => (None, vec![PathPiece::Text(path.clone())]),
        };
        Some(Self { field: field.clone(), verb: *verb, for_each, path, value })
    }

    /// Whether the operation may read or write the related object `name` under `key`.
    fn touches(&self, key: &str, name: &str) -> bool {
        self.may_write(key, name)
            || self.for_each.as_ref().is_some_and(|selection| selection.program.may_read(&[key, name]))
            || matches!(&self.value, CompiledValue::Template(value) if value.program.may_read(&[TARGET, key, name]))
    }

    /// Whether the operation's path may be at, above or under `/KEY/NAME`. An empty `name` stands for any.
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

    fn work_out<'o>(
        &'o self,
        inputs: &Inputs<'_>,
        edits: &mut Vec<(&'o str, Edit)>,
    ) -> Result<(), Diagnostic> {
        let Some(selection) = &self.for_each else {
            edits.push((&self.field, self.edit(inputs, None)?));
            return Ok(());
        };
        let mut results = selection
            .program
            .select(inputs.root, inputs.budget)
            .map_err(|error| selection.diagnostic(&error))?;
        if self.verb == PatchOp::Remove {
            // Last to first, so that no removal shifts an item that is still to go.
            results.reverse();
        }
        // Several results may lie in one item, and removing that twice would take its neighbour too.
        let removes_by_key = self.verb == PatchOp::Remove && self.path.len() > 1;
        let mut removed = HashSet::new();
        for result in &results {
            let edit = self.edit(inputs, Some(result))?;
            if !removes_by_key || removed.insert(edit.path.clone()) {
                edits.push((&self.field, edit));
            }
        }
        Ok(())
    }

    fn edit(&self, inputs: &Inputs<'_>, selected: Option<&Selected<'_>>) -> Result<Edit, Diagnostic> {
        let keys = selected.map_or(&[][..], |selected| &selected.keys);
        let mut path = String::new();
        for piece in &self.path {
            let text = match piece {
                PathPiece::Text(text) => Cow::Borrowed(text.as_str()),
                PathPiece::Key(position) => {
                    let key = keys.get(*position).ok_or_else(|| {
                        let (count, noun) = (keys.len(), if keys.len() == 1 { "key" } else { "keys" });
                        let cause = format!("there is no #{position}: the select captured {count} {noun}");
                        Diagnostic::new(format!("{}.path", self.field), cause)
                    })?;
                    Cow::Owned(Token::new(key.as_ref()).encoded().to_owned())
                }
            };
            inputs.budget.allocate(text.len()).map_err(|limit| Diagnostic::new(&self.field, limit))?;
            path.push_str(&text);
        }
        let value = self.value.make(inputs, selected, &path, &self.field)?;
        let action = match self.verb {
            PatchOp::Add => Action::Add(value),
            PatchOp::Replace => Action::Replace(value),
            PatchOp::Remove => Action::Remove,
        };
        Ok(Edit { path, action })
    }
}

impl CompiledValue {
    fn compile(source: &Source, compiler: &mut Compiler) -> Option<Self> {
        let template = compile_template(source, Some(KEY_PARTS), compiler)?;
        match template
            .program
            .constant()
            .map(|text| tally::evaluating(|budget| stile_yaml::first_value(text, budget)))
        {
            Some(Ok(value)) => {
                tally::add(2 * stile_lang::footprint(&value));
                return Some(Self::Constant(value));
            }
            Some(Err(stile_yaml::Error { line, column, message, .. })) => {
                // The result is the template's own text, so the place is one in the policy.
                let site = Site { heading: NOT_YAML, position: Some((line, column)), ..Site::default() };
                compiler.warnings.push(Diagnostic::new(&source.field, message).at(site));
            }
            None => {}
        }
        Some(Self::Template(Box::new(template)))
    }

    fn make(
        &self,
        inputs: &Inputs<'_>,
        selected: Option<&Selected<'_>>,
        path: &str,
        field: &str,
    ) -> Result<Value, Diagnostic> {
        match self {
            Self::Constant(value) => {
                charge_json(value, inputs.budget).map_err(|limit| Diagnostic::new(field, limit))?;
                Ok(value.clone())
            }
            Self::Template(template) => {
                let fields = [
                    (TARGET, Field::Json(inputs.root)),
                    (NAMESPACE, Field::Text(inputs.namespace)),
                    (SELECTED_ITEM, selected.map_or(Field::Nil, |selected| Field::Json(&selected.value))),
                    (KEY_PARTS, Field::Keys(selected.map_or(&[], |selected| &selected.keys))),
                ];
                let printed = template
                    .program
                    .render_with_origins(Context::Record(&fields), &inputs.environment, inputs.budget)
                    .map_err(|error| template.diagnostic(&error))?;
                let schema = inputs.schema.at(path);
                let places =
                    |steps: &[String]| takes(steps.iter().fold(schema, |schema, step| schema.child(step)));
                stile_yaml::printed_value(printed, &places, inputs.budget)
                    .map_err(|error| Diagnostic::new(&template.source.field, format!("{NOT_YAML}{error}")))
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

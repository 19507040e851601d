//! Fails a rule that has written what the API server could not decode, such as `true` for a label or `"3"` for
//! `replicas`. What the client sent is the API server's to refuse.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use json_patch::PatchOperation;
use json_patch::jsonptr::Token;
use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_lang::go_time::{RFC3339, Time};
use stile_lang::quantity::Quantity;
use stile_lang::{Budget, LimitError};

use super::is_within;
use crate::model::{Diagnostic, describe, scalar_text};
use crate::object::AdmittedObject;
use crate::object::patch::{Action, Document, Edit, Mark, STRICT};

/// Where a custom resource has the labels and annotations of a template, if it is made like a built-in workload.
const TEMPLATE_MAPS: [&str; 6] = [
    "/spec/template/metadata/labels",
    "/spec/template/metadata/annotations",
    "/spec/jobTemplate/metadata/labels",
    "/spec/jobTemplate/metadata/annotations",
    "/spec/jobTemplate/spec/template/metadata/labels",
    "/spec/jobTemplate/spec/template/metadata/annotations",
];

/// Go's decoder does not look at the spare bits of the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// A value that its field does not take as it is. It displays its path and its type, never the value.
pub struct WrongType<'a> {
    path: &'a str,
    value: &'a Value,
    schema: &'a Schema,
}

impl WrongType<'_> {
    /// Whether the value is a number or a boolean in a label or an annotation, which a policy may have written as text.
    pub fn is_unquoted_label(&self) -> bool {
        let is_label = |map| std::ptr::eq(self.schema, Schema::object_meta().member(map).member(""));
        self.lacks_quotes() && ["labels", "annotations"].into_iter().any(is_label)
    }

    /// Whether the value is a number or a boolean where any string would do.
    pub fn lacks_quotes(&self) -> bool {
        self.schema.type_() == Type::String && (self.value.is_number() || self.value.is_boolean())
    }

    /// The value at fault.
    pub fn value(&self) -> &Value {
        self.value
    }

    /// What the field takes.
    pub fn wanted(&self) -> Type {
        self.schema.type_()
    }

    /// The whole number that a float such as `3.0` stands for, if the field takes that.
    fn as_whole_number(&self) -> Option<Value> {
        let float =
            self.value.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < i64::MAX as f64)?;
        Some(Value::from(float as i64)).filter(|whole| fits(whole, self.schema.type_()))
    }

    /// What tells the value from others wherever it is in a list, since later edits may move it.
    fn identity(&self, budget: &Budget) -> Result<(String, String), LimitError> {
        let place = self.path.split('/').filter(|step| step.parse::<usize>().is_err());
        let value = scalar_text(self.value).unwrap_or(describe(self.value).into());
        budget.allocate(self.path.len() + value.len())?;
        Ok((place.collect::<Vec<_>>().join("/"), value.into_owned()))
    }
}

impl std::fmt::Display for WrongType<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let wanted = match self.schema.type_() {
            Type::String => "a string",
            Type::Bytes => "text in base64",
            Type::Time => "a time such as 2030-01-31T12:00:00Z",
            Type::Int32 => "a whole number of 32 bits",
            Type::Int64 => "a whole number of 64 bits",
            Type::Number => "a number",
            Type::Boolean => "a boolean",
            Type::IntOrString => "a string or a whole number of 32 bits",
            Type::Quantity => "a quantity such as 500m or 1Gi",
            Type::List => "a list",
            Type::Struct | Type::Map | Type::Any => "a map",
        };
        write!(f, "{:.256} would be {}, but must be {wanted}", self.path, describe(self.value))
    }
}

/// Finds the values that would fail a rule which wrote `value` at `pointer`, in an object with this schema.
pub fn wrong_types(object: &Schema, pointer: &str, value: &Value, mut found: impl FnMut(WrongType<'_>)) {
    let Ok(()) = visit_at::<std::convert::Infallible>(object, pointer, value, &mut |wrong| {
        if wrong.as_whole_number().is_none() {
            found(wrong);
        }
        Ok(())
    });
}

/// Whether the changes since `mark` need a closer look. It costs no more than they did.
pub(crate) fn may_have_wrong_types(document: &Document, mark: Mark, schema: &Schema) -> bool {
    let mut written =
        document.changes_since(mark).filter_map(|change| Some((change.path(), value_of(change)?)));
    written.any(|(path, value)| visit_at(schema, path.as_str(), value, &mut |_| Err(())).is_err())
}

/// Checks the types of what the changes since `mark` have left in the object. A whole float becomes an integer, and
/// with `writes_labels_as_text` a number or a boolean in a label or an annotation becomes its text. Any other wrong
/// type is an error at `field`.
pub(crate) fn check_types(
    admitted: &mut AdmittedObject<'_>,
    mark: Mark,
    schema: &Schema,
    writes_labels_as_text: bool,
    field: &str,
    budget: &Budget,
) -> Result<(), Diagnostic> {
    let over_limit = |limit| Diagnostic::new(field, limit);
    let gained = gained(&admitted.document, mark, schema, budget).map_err(over_limit)?;
    let mut edits = Vec::new();
    visit_at(schema, "", admitted.root(), &mut |wrong| {
        if gained.get(&wrong.identity(budget).map_err(over_limit)?).is_none_or(|count| *count <= 0) {
            return Ok(());
        }
        let text = scalar_text(wrong.value).filter(|_| writes_labels_as_text && wrong.is_unquoted_label());
        let value = text.map(Value::from).or_else(|| wrong.as_whole_number()).ok_or_else(|| {
            let advice = if wrong.lacks_quotes() { "; put it in quotes" } else { "" };
            Diagnostic::new(field, format!("{wrong}{advice}"))
        })?;
        edits.push(Edit { path: wrong.path.to_owned(), action: Action::Replace(value) });
        Ok(())
    })?;
    for edit in edits {
        admitted.apply(edit, STRICT, budget).map_err(|error| Diagnostic::new(field, error))?;
    }
    Ok(())
}

/// How many more of each wrong value the object has since `mark`. One that a rule only moved, or put right
/// again, comes to 0.
fn gained(
    document: &Document,
    mark: Mark,
    schema: &Schema,
    budget: &Budget,
) -> Result<HashMap<(String, String), i64>, LimitError> {
    let mut counts = HashMap::new();
    for (change, displaced) in document.changes_and_displaced_since(mark) {
        for (value, count) in [(value_of(change), 1), (displaced, -1)] {
            visit_at(schema, change.path().as_str(), value.unwrap_or(&Value::Null), &mut |wrong| {
                *counts.entry(wrong.identity(budget)?).or_default() += count;
                Ok(())
            })?;
        }
    }
    Ok(counts)
}

fn value_of(change: &PatchOperation) -> Option<&Value> {
    match change {
        PatchOperation::Add(add) => Some(&add.value),
        PatchOperation::Replace(replace) => Some(&replace.value),
        _ => None,
    }
}

type Found<'f, E> = dyn FnMut(WrongType<'_>) -> Result<(), E> + 'f;

fn visit_at<E>(object: &Schema, pointer: &str, value: &Value, found: &mut Found<'_, E>) -> Result<(), E> {
    let mut path = String::with_capacity(pointer.len());
    let schema = pointer.split('/').skip(1).fold(object, |schema, step| enter(schema, &mut path, step));
    visit(value, schema, &mut path, found)
}

fn visit<E>(value: &Value, schema: &Schema, path: &mut String, found: &mut Found<'_, E>) -> Result<(), E> {
    if !fits(value, schema.type_()) {
        return found(WrongType { path, value, schema });
    }
    if schema.type_() == Type::Any && !TEMPLATE_MAPS.iter().any(|map| is_within(map, path)) {
        return Ok(());
    }
    let length = path.len();
    let mut visit_child = |step: &str, child: &Value| {
        let visited = visit(child, enter(schema, path, step), path, found);
        path.truncate(length);
        visited
    };
    match value {
        Value::Object(members) => {
            members.iter().try_for_each(|(key, member)| visit_child(Token::new(key).encoded(), member))
        }
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(position, item)| visit_child(&position.to_string(), item))
        }
        _ => Ok(()),
    }
}

/// Adds a step to the path, and gives the schema there.
fn enter<'s>(schema: &'s Schema, path: &mut String, step: &str) -> &'s Schema {
    path.extend(["/", step]);
    match schema.type_() {
        Type::Any if TEMPLATE_MAPS.contains(&path.as_str()) => Schema::object_meta().member(step),
        _ => schema.child(step),
    }
}

/// Whether the API server decodes a value, whatever is in it.
fn fits(value: &Value, type_: Type) -> bool {
    match (type_, value) {
        (Type::Any, _)
        | (_, Value::Null)
        | (Type::String | Type::IntOrString, Value::String(_))
        | (Type::Number | Type::Quantity, Value::Number(_))
        | (Type::Boolean, Value::Bool(_))
        | (Type::Struct | Type::Map, Value::Object(_))
        | (Type::List, Value::Array(_)) => true,
        (Type::Int32 | Type::IntOrString, _) => {
            value.as_i64().is_some_and(|whole| i32::try_from(whole).is_ok())
        }
        (Type::Int64, _) => value.is_i64(),
        (Type::Quantity, Value::String(text)) => Quantity::parse(text.trim_matches(' ')).is_some(),
        (Type::Time, Value::String(text)) => Time::parse(RFC3339, text).is_ok(),
        (Type::Bytes, Value::String(text)) => BASE64.decode(text.replace(['\r', '\n'], "")).is_ok(),
        _ => false,
    }
}

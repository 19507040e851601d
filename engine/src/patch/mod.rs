//! The one JSON patch. Dialects bend RFC 6902 through [`PatchOptions`]; what reaches the API server is strict.

mod document;
mod plan;
#[cfg(test)]
mod tests;

use serde_json::Value;
use stile_api::normalized::{CreateParents, PatchOptions};
use stile_lang::{Budget, LimitError, charge_json};

pub(crate) use document::{Document, Mark};
pub(crate) use plan::segments;

/// For the engine's own edits.
pub(crate) const STRICT: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: false,
    replace_root: false,
    remove_ignores_missing: false,
};

/// An operation whose path and value are known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edit {
    /// A JSON pointer, in which negative indexes count from the end.
    pub(crate) path: String,
    pub(crate) action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Add(Value),
    Replace(Value),
    Remove,
    Test(Value),
    Copy { from: String },
    Move { from: String },
}

/// Why an edit cannot be made. It names paths and types, never values. A path is cut, so that the cause still shows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PatchError {
    #[error("a path must start with `/`")]
    NoLeadingSlash,
    #[error("the whole object cannot be changed this way")]
    Root,
    #[error("{0:.128} does not exist")]
    Missing(String),
    #[error("{0:.128} is {1}, so it has no members")]
    Scalar(String, &'static str),
    #[error("{0:.128} is a list, so an index must follow it")]
    NotAnIndex(String),
    #[error("the index is out of range: {0:.128} has {1} items")]
    OutOfRange(String, usize),
    #[error("a list cannot be padded with more than {} nulls", plan::MAX_PADDING)]
    Padding,
    #[error("the object would nest more than {} levels deep", stile_lang::MAX_JSON_DEPTH)]
    TooDeep,
    #[error("the value there is a different one")]
    TestFailed,
    #[error("{0}")]
    Unreadable(String),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// A [`PatchError`], with the operation that it stopped.
#[derive(Debug, thiserror::Error)]
#[error("{verb} {path:.128}: {cause}")]
pub(crate) struct EditError {
    verb: &'static str,
    path: String,
    cause: PatchError,
}

impl Edit {
    /// One operation, as RFC 6902 writes it. A missing `value` is null.
    pub(crate) fn read(patch: Value) -> Result<Self, String> {
        let Value::Object(mut members) = patch else {
            return Err(format!("must be a map of `op`, `path` and `value`, not {}", describe(&patch)));
        };
        // As [`member`] finds them, but without a copy.
        let mut take = |name: &str| {
            let exact = members.keys().position(|key| key == name);
            let position = exact.or_else(|| members.keys().position(|key| key.eq_ignore_ascii_case(name)))?;
            members.values_mut().nth(position).map(Value::take)
        };
        let value = take("value").unwrap_or_default();
        let mut text = |name: &str| match take(name) {
            Some(Value::String(text)) => Ok(text),
            Some(other) => Err(format!("`{name}` must be a string, not {}", describe(&other))),
            None => Err(format!("`{name}` is missing")),
        };
        let action = match text("op")?.as_str() {
            "add" => Action::Add(value),
            "replace" => Action::Replace(value),
            "remove" => Action::Remove,
            "test" => Action::Test(value),
            "copy" => Action::Copy { from: text("from")? },
            "move" => Action::Move { from: text("from")? },
            _ => return Err("`op` must be add, replace, remove, test, copy or move".to_owned()),
        };
        Ok(Self { path: text("path")?, action })
    }

    /// The error of an edit that needs a part of the object which cannot be parsed.
    pub(crate) fn unreadable(&self, cause: String) -> EditError {
        EditError { verb: "read for", path: self.path.clone(), cause: PatchError::Unreadable(cause) }
    }

    /// Makes the edit. After an error the caller undoes the rule, so part of a `move` may have been made.
    pub(crate) fn apply(
        self,
        document: &mut Document,
        options: PatchOptions,
        budget: &Budget,
    ) -> Result<(), EditError> {
        let Self { path, action } = self;
        let verb = match action {
            Action::Add(_) => "add",
            Action::Replace(_) => "replace",
            Action::Remove => "remove",
            Action::Test(_) => "test",
            Action::Copy { .. } => "copy to",
            Action::Move { .. } => "move to",
        };
        perform(&path, action, document, options, budget).map_err(|cause| EditError { verb, path, cause })
    }
}

fn perform(
    path: &str,
    action: Action,
    document: &mut Document,
    options: PatchOptions,
    budget: &Budget,
) -> Result<(), PatchError> {
    budget.scan(path.len())?;
    let root = document.root();
    let changes = match action {
        Action::Add(value) => plan::add(root, path, value, options)?,
        Action::Replace(value) => plan::replace(root, path, value, options)?,
        Action::Remove => plan::remove(root, path, options)?,
        Action::Test(expected) => {
            charge_json(&expected, budget)?;
            // Like a missing `value`, a missing last key stands for null.
            let found = plan::find(root, path)?.unwrap_or(&Value::Null);
            return if same_value(found, &expected) { Ok(()) } else { Err(PatchError::TestFailed) };
        }
        Action::Copy { from } => plan::add(root, path, copy(root, &from, budget)?, options)?,
        Action::Move { from } => {
            let value = copy(root, &from, budget)?;
            perform(&from, Action::Remove, document, options, budget)?;
            plan::add(document.root(), path, value, options)?
        }
    };
    changes.into_iter().try_for_each(|change| document.commit(change, budget))
}

fn copy(root: &Value, from: &str, budget: &Budget) -> Result<Value, PatchError> {
    let value = plan::find(root, from)?.ok_or_else(|| PatchError::Missing(from.to_owned()))?;
    charge_json(value, budget)?;
    Ok(value.clone())
}

/// As Go decodes JSON, which falls back on a name in any case.
pub(crate) fn member<'v>(output: &'v Value, name: &str) -> Option<&'v Value> {
    let in_any_case =
        || output.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    output.get(name).or_else(in_any_case)
}

/// Equality as JSON means it: 3 is 3.0.
pub(crate) fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}

/// The type of a value, with its article.
pub(crate) fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

//! The one JSON patch. Dialects bend RFC 6902 through [`PatchOptions`]; what reaches the API server is strict.

mod document;
mod plan;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::Value;
use stile_lang::{Budget, LimitError, charge_json};

use crate::model::{describe, same_value};

pub use document::{Document, Mark};
pub use plan::{segments, unescape};

/// Where a JSON patch departs from RFC 6902.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PatchOptions {
    /// Which missing or null parents are created.
    pub create_parents: CreateParents,
    /// Whether `replace` of a missing map key acts as `add`, rather than failing.
    pub replace_adds: bool,
    /// Whether `replace` of the empty path swaps the whole object, rather than failing.
    pub replace_root: bool,
    /// Whether `remove` of something missing does nothing, rather than failing.
    pub remove_ignores_missing: bool,
}

/// Which missing or null parents a patch creates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum CreateParents {
    /// Any parent is created: a list if an index follows it, padded with nulls, and otherwise a map.
    All,
    /// Only a direct parent `metadata/labels` or `metadata/annotations`, at any depth.
    LabelsAndAnnotations,
    /// No parent is created.
    None,
}

/// RFC 6902, except that a missing map of labels or annotations is created.
pub const STRICT: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: false,
    replace_root: false,
    remove_ignores_missing: false,
};

/// An operation whose path and value are known.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// A JSON pointer, in which negative indexes count from the end.
    pub path: String,
    /// What happens at the path.
    pub action: Action,
}

/// What an [`Edit`] does, as in RFC 6902.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sets a key, or inserts into a list.
    Add(Value),
    /// Overwrites what is there.
    Replace(Value),
    /// Takes out what is there.
    Remove,
    /// Fails unless this value is there.
    Test(Value),
    /// Adds a copy of another part of the object.
    Copy {
        /// The JSON pointer of the other part.
        from: String,
    },
    /// Takes out another part of the object, and adds it here.
    Move {
        /// The JSON pointer of the other part.
        from: String,
    },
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
    #[error("the index is out of range: {0:.128} has {1} {noun}", noun = if *.1 == 1 { "item" } else { "items" })]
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

/// Why an edit cannot be made, with its operation and its path.
#[derive(Debug, thiserror::Error)]
#[error("{verb} {path:.128}: {cause}")]
pub struct EditError {
    verb: &'static str,
    path: String,
    cause: PatchError,
}

impl EditError {
    /// Whether the edit is a `test` that has found another value.
    pub fn is_failed_test(&self) -> bool {
        self.cause == PatchError::TestFailed
    }
}

impl Edit {
    /// One operation, as RFC 6902 writes it. A missing `value` is null.
    pub fn read(patch: Value) -> Result<Self, String> {
        let Value::Object(mut members) = patch else {
            return Err(format!("must be a map of `op`, `path` and `value`, not {}", describe(&patch)));
        };
        // Go decodes JSON so: it falls back on a name in any case.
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
    for change in changes {
        document.commit(change, budget)?;
    }
    Ok(())
}

fn copy(root: &Value, from: &str, budget: &Budget) -> Result<Value, PatchError> {
    let value = plan::find(root, from)?.ok_or_else(|| PatchError::Missing(from.to_owned()))?;
    charge_json(value, budget)?;
    Ok(value.clone())
}

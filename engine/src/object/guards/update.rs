//! An update as three states of the object, and what must be put right in it.

use json_patch::jsonptr::Pointer;
use serde_json::Value;

/// Three states of an object, or of the same part of it. What is not there is null.
#[derive(Clone, Copy)]
pub(crate) struct Update<'v> {
    /// The state that is stored.
    pub(crate) old: &'v Value,
    /// The state that the client sent.
    pub(crate) sent: &'v Value,
    /// The state that the rules have left.
    pub(crate) made: &'v Value,
}

impl<'v> Update<'v> {
    pub(crate) fn at(self, pointer: &str) -> Self {
        self.map(|value| at(value, pointer))
    }

    pub(crate) fn map(self, part: impl Fn(&'v Value) -> &'v Value) -> Self {
        Self { old: part(self.old), sent: part(self.sent), made: part(self.made) }
    }
}

pub(crate) fn at<'v>(value: &'v Value, pointer: &str) -> &'v Value {
    Pointer::parse(pointer).ok().and_then(|pointer| pointer.resolve(value).ok()).unwrap_or(&Value::Null)
}

/// A member of a map, and what it must be instead of what the rules made it. Null stands for nothing.
pub(crate) struct Correction {
    pub(crate) path: String,
    pub(crate) value: Value,
}

//! What kinitiras's rules are rendered to. Their programs are still text.

mod comparison;
mod edit;
mod http;
mod reference;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use stile_api::kinitiras::OverrideOperation;
use stile_engine::model::Source;

pub(crate) use comparison::{Arithmetic, Comparison, Operand, Operator};
pub(crate) use edit::{Base, Change, FieldEdit, ListItem, Scaling, Spelling};
pub(crate) use http::HttpRequest;
pub(crate) use reference::{Reference, ReferenceSource, Segment, Text, TextPart};

/// What a step may read, by name. Each is looked up when the step reads it.
pub(crate) type References = BTreeMap<&'static str, Reference>;

/// Changes to well-known parts of the object, from a template or from `origin`.
#[derive(Debug, Serialize)]
pub(crate) struct Edits {
    /// The path of the template, or of the entry of `origin`, in the policy.
    pub(crate) field: String,
    pub(crate) edits: Vec<FieldEdit>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) references: References,
}

/// A CUE program.
#[derive(Debug)]
pub(crate) struct Cue {
    pub(crate) program: Source,
    /// Whether the program gives a verdict as its field `validate`, rather than a JSON patch as its field `patches`.
    pub(crate) is_check: bool,
}

/// A JSON patch whose values are written out.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Plaintext {
    pub(crate) operations: Vec<PlaintextOperation>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PlaintextOperation {
    /// The path of the operation in the policy.
    pub(crate) field: String,
    pub(crate) verb: OverrideOperation,
    /// A JSON pointer, in which negative indexes count from the end.
    pub(crate) path: String,
    pub(crate) value: Value,
}

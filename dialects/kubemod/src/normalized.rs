//! What a ModRule is rendered to. Its programs are still text.

use std::any::Any;

use serde::Serialize;
use stile_api::kubemod::PatchOp;
use stile_engine::model::Source;
use stile_engine::policy::Policy;
use stile_engine::step::Condition;

/// Holds if an expression of the select language gives true, or gives values that pass a test. An expression that
/// fails, or gives nothing, does not hold.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Select {
    pub(crate) expression: Source,
    /// Whether every value must pass, rather than one.
    pub(crate) for_all: bool,
    /// The test on the text of each value.
    pub(crate) test: TextTest,
}

impl Select {
    /// The criteria of a ModRule, each with whether it is negated.
    pub(crate) fn all_of(policy: &Policy) -> impl Iterator<Item = (&Self, bool)> {
        policy.select.iter().filter_map(|condition| {
            let (inner, is_negated) = match condition {
                Condition::Not(inner) => (&**inner, true),
                condition => (condition, false),
            };
            let Condition::Custom(predicate) = inner else { return None };
            Some(((&**predicate as &dyn Any).downcast_ref()?, is_negated))
        })
    }
}

/// A test on a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TextTest {
    /// Any text passes.
    Anything,
    /// The text must equal one of these.
    OneOf(Vec<String>),
    /// This regex, in Go's syntax, must find a match in the text.
    Regex(Source),
}

/// A JSON patch. All of its operations are worked out before the first is applied.
#[derive(Debug, Serialize)]
pub(crate) struct Patch {
    pub(crate) operations: Vec<PatchOperation>,
}

/// One operation of a JSON patch, or one for each result of a selection.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PatchOperation {
    /// The path of the operation in the policy.
    pub(crate) field: String,
    pub(crate) verb: PatchOp,
    /// The operation's `select`. With one, `#N` in `path` stands for the Nth captured key.
    pub(crate) for_each: Option<Source>,
    /// A JSON pointer, in which negative indexes count from the end.
    pub(crate) path: String,
    /// A Go template, whose output is read as YAML. Without one the value is null.
    pub(crate) value: Option<Source>,
}

/// Denies whatever the policy selects.
#[derive(Debug, Serialize)]
pub(crate) struct Reject {
    /// A Go template. If it fails, the denial stands without a message.
    pub(crate) message: Option<Source>,
}

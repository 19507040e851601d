//! What a rule does.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::http::NOT_SHOWN;
use super::{Comparison, Condition, Edit, Inspection, KindPattern, Reference, Rewrite, Source};

/// The unit that succeeds or fails as a whole, under one budget.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    /// Where it stands in the policy, such as `spec.overrideRules[1]`.
    pub field: String,
    /// What its author calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The kinds that it runs on, if not all those of the policy's scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<KindPattern>>,
    /// Tested on the object as the rules before it have left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    /// The operations that it runs on.
    pub operations: Vec<Operation>,
    /// What its steps may read, by name. One is looked up when a step reads it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub references: BTreeMap<&'static str, Reference>,
    /// What it does.
    pub action: Action,
}

impl Rule {
    /// A rule for whatever its policy selects.
    pub fn new(field: impl Into<String>, operations: Vec<Operation>, action: Action) -> Self {
        Self {
            field: field.into(),
            name: None,
            kinds: None,
            when: None,
            operations,
            references: BTreeMap::new(),
            action,
        }
    }

    /// Whether all that it can do is to record a failure.
    pub fn only_audits(&self) -> bool {
        let audits = |check: &Check| {
            matches!(check, Check::Inspect(inspection)
                if !inspection.enforces && inspection.enforces_where.iter().all(|(_, enforces)| !enforces))
        };
        match &self.action {
            Action::Check(checks) if self.is_placeholder() => checks.iter().any(audits),
            Action::Check(checks) => !checks.is_empty() && checks.iter().all(audits),
            Action::Mutate(_) => false,
        }
    }

    /// Whether it stands in for a rule of a policy that is invalid.
    pub fn is_placeholder(&self) -> bool {
        matches!(&self.action, Action::Check(checks) if matches!(checks.last(), Some(Check::Fail { .. })))
    }
}

/// An operation of the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    /// A new object.
    Create,
    /// Any change to an object.
    Update,
    /// A deletion.
    Delete,
    /// An exec, attach, port-forward or proxy.
    Connect,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    /// As the API server spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }

    /// Whether a reply to it may carry a patch.
    pub fn can_be_patched(self) -> bool {
        matches!(self, Self::Create | Self::Update)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The steps of a rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Runs in `/mutate`. Each step sees the result of the one before.
    Mutate(Vec<Mutation>),
    /// Runs in `/validate`. The first denial ends the rule.
    Check(Vec<Check>),
}

/// A step that changes the object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Mutation {
    /// A JSON patch. All of its operations are worked out before the first is applied.
    Patch {
        /// The operations, in order.
        operations: Vec<PatchOperation>,
        /// How they treat what is missing.
        options: PatchOptions,
    },
    /// A JSON patch that a CUE program gives as its field `patches`.
    CuePatch {
        /// The program.
        #[serde(serialize_with = "cue_without_credentials")]
        program: Source,
        /// How the operations treat what is missing.
        options: PatchOptions,
    },
    /// Changes to well-known parts of the object.
    Edits {
        /// Where they come from in the policy.
        field: String,
        /// The changes, in order.
        edits: Vec<Edit>,
    },
    /// Merges and JSON patches with variables.
    Rewrite(Box<Rewrite>),
}

/// One operation of a JSON patch, or one for each result of a selection.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PatchOperation {
    /// Where it stands in the policy.
    pub field: String,
    /// What it does.
    pub verb: PatchVerb,
    /// A path in the select language. With one, `#N` in `path` stands for the Nth captured key.
    pub for_each: Option<Source>,
    /// A JSON pointer, in which negative indexes count from the end.
    pub path: String,
    /// What it writes.
    pub value: PatchValue,
}

/// What a patch operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PatchVerb {
    /// Sets a key, or inserts into a list.
    Add,
    /// Overwrites.
    Replace,
    /// Takes out.
    Remove,
}

/// What a patch operation writes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PatchValue {
    /// This value.
    Json(Value),
    /// The output of a Go template, read as YAML.
    YamlTemplate(Source),
}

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
    /// Any: a list if an index follows it, padded with nulls, and otherwise a map.
    All,
    /// Only a direct parent `metadata/labels` or `metadata/annotations`, at any depth.
    LabelsAndAnnotations,
}

/// A step that may deny the request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Check {
    /// Denies.
    Deny {
        /// A Go template. If it fails, the denial stands without a message.
        message: Option<Source>,
    },
    /// Denies if a CUE program gives `validate.valid` as false, with `validate.reason` as the message.
    Cue {
        /// The program.
        #[serde(serialize_with = "cue_without_credentials")]
        program: Source,
    },
    /// Denies depending on a comparison.
    Compare(Box<Comparison>),
    /// Patterns and conditions with variables.
    Inspect(Box<Inspection>),
    /// Fails with this error. It stands in for the rules of a policy that is invalid.
    Fail {
        /// The error.
        message: String,
        /// Whether the rule is a mutation, which does not follow a Pod to its subresources as a check does.
        replaces_a_mutation: bool,
    },
}

/// A program that describes an HTTP call may have a token or a key anywhere in its text.
fn cue_without_credentials<S: Serializer>(program: &Source, serializer: S) -> Result<S::Ok, S::Error> {
    match program.text.contains("processing") && program.text.contains("http") {
        true => Source::new(&program.field, NOT_SHOWN).serialize(serializer),
        false => program.serialize(serializer),
    }
}

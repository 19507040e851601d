//! What a scan finds in one object.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_engine::model::{FieldPath, Mode, PolicyId};
use stile_engine::policy::{PolicySet, Rating};
use stile_engine::run::Verb;
use stile_files::Place;

/// An object that rules have run on. Nothing in it comes from the value of a Secret.
#[derive(Clone, Debug, Serialize)]
pub struct Scanned {
    /// The object that was scanned.
    #[serde(flatten)]
    pub subject: Subject,
    /// What the rules found.
    pub findings: Vec<Finding>,
    /// The rules that found nothing, which only a PolicyReport lists.
    #[serde(skip)]
    pub passes: Vec<Pass>,
    /// All the changes together, as the hunks of a unified diff of YAML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// The name of an object.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// The version that it was read in.
    pub api_version: String,
    /// The kind of the object.
    pub kind: String,
    /// The namespace of the object, unless its kind is cluster-scoped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The name is empty for an object in a file that has only `generateName`.
    pub name: String,
    /// The UID of the object, which one in a file may lack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// Where the object is written, if it is from a file.
    #[serde(skip)]
    pub place: Option<Place>,
}

impl Subject {
    pub(crate) fn of(object: &Value, namespace: Option<&str>) -> Self {
        let text = |path: &str| object.pointer(path).and_then(Value::as_str).map(str::to_owned);
        Self {
            api_version: text("/apiVersion").unwrap_or_default(),
            kind: text("/kind").unwrap_or_default(),
            namespace: namespace.map(str::to_owned),
            name: text("/metadata/name").unwrap_or_default(),
            uid: text("/metadata/uid"),
            place: None,
        }
    }

    pub(crate) fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// What one rule makes of an object.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// What the rule would do to the object.
    pub outcome: Outcome,
    /// The rule's policy.
    pub policy: PolicyId,
    /// The policy's own mode, unless that is to enforce. The outcome is what it would be if the policy did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The rule's name, or else its place in the policy. Empty for an error in the policy's own conditions.
    pub rule: String,
    /// The reason for the outcome, which is empty for a change of the object itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The JSON pointers of a change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The fields that fail the check or would change, if the scan asks for them and the rule knows them.
    #[serde(skip)]
    pub fields: Vec<FieldPath>,
    /// What the rule adds to the `properties` of its result in a report, if the scan asks for that.
    #[serde(skip)]
    pub properties: Vec<(&'static str, String)>,
    /// For a change that a background rule makes, what it does to which object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write: Option<Write>,
}

/// What a background rule would do to one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Write {
    /// What would be done.
    pub verb: Verb,
    /// The object, as `Kind namespace/name`.
    pub object: String,
    /// The change, as the hunks of a unified diff of YAML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Finding {
    /// The policy as people are shown it, with its mode unless that is to enforce.
    pub fn policy_title(&self) -> String {
        match self.mode {
            Some(mode) => format!("{} ({} mode)", self.policy, mode.name()),
            None => self.policy.to_string(),
        }
    }

    /// What a change would do, as in `would change /spec/replicas` or `would create Secret shop/pull`.
    pub fn effect(&self) -> String {
        if self.write.is_some() { self.message.clone() } else { format!("would change {}", self.detail()) }
    }

    /// The message or the paths.
    pub fn detail(&self) -> String {
        if self.paths.is_empty() { self.message.clone() } else { self.paths.join(", ") }
    }
}

/// A rule that is for an object, and has no finding.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The rule's policy.
    pub policy: PolicyId,
    /// The rule's name, or else its place in the policy.
    pub rule: String,
    /// The waiver that kept the rule from running, if one did.
    pub waiver: Option<PolicyId>,
}

/// The rating of a rule's policy. An instance of a template may come to several policies, each with its own.
pub(crate) fn rating<'s>(set: &'s PolicySet, id: &PolicyId, rule: &str) -> Option<&'s Rating> {
    let mut own = set.policies().iter().map(|policy| policy.normalized()).filter(|policy| policy.id == *id);
    let with_the_rule = own.clone().find(|policy| policy.all_rules().any(|it| it.name() == rule));
    with_the_rule.or_else(|| own.next()).map(|policy| &policy.rating)
}

/// The sorts of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A check would refuse the object.
    Deny,
    /// A rule cannot be evaluated.
    Error,
    /// A check fails that only audits.
    Audit,
    /// A rule would change the object, or a background rule would write for it.
    Change,
}

impl Outcome {
    /// Every one, the gravest first.
    pub const ALL: [Self; 4] = [Self::Deny, Self::Error, Self::Audit, Self::Change];

    /// The name of the outcome, as every format spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Error => "error",
            Self::Audit => "audit",
            Self::Change => "change",
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

//! Rules that create, change or delete other objects. No admission call runs them.

use serde::Serialize;
use stile_lang::wildcard;

use super::{CompiledPolicy, CompiledRule, Rule};
use crate::model::{Request, Usage};

/// A rule that runs apart from admission. The object that it matches is its trigger.
#[derive(Clone, Debug, Serialize)]
pub struct BackgroundRule {
    /// The triggers, and the steps that work out what is wanted for one.
    #[serde(flatten)]
    pub rule: Rule,
    /// When the rule runs, and what becomes of what it wants.
    pub task: Task,
}

/// What a background rule is for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Task {
    /// The rule makes objects.
    Generate(Generation),
    /// The rule changes stored objects.
    Change(Changes),
    /// The rule deletes its triggers.
    Delete(Cleanup),
}

impl Task {
    /// How the rule generates, if it keeps its objects synchronized.
    pub fn synchronized(&self) -> Option<&Generation> {
        match self {
            Self::Generate(generation) if generation.synchronizes => Some(generation),
            _ => None,
        }
    }

    /// Whether the rule repeats a mutation of its policy for stored objects.
    pub fn repeats_admission(&self) -> bool {
        matches!(self, Self::Change(changes) if changes.repeats_admission)
    }

    /// Whether the rule spells out a namespace for what it writes, without which it does not reach an exempt one.
    pub(crate) fn names_namespace(&self, namespace: &str) -> bool {
        match self {
            Self::Generate(Generation { namespaces, .. }) | Self::Change(Changes { namespaces, .. }) => {
                namespaces.iter().any(|named| named == namespace)
            }
            Self::Delete(_) => false,
        }
    }
}

/// How the objects of a rule are made and kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    /// Whether the objects are kept as the rule wants them, and deleted when it no longer does.
    pub synchronizes: bool,
    /// Whether the triggers that are older than the policy count too.
    pub covers_existing: bool,
    /// Whether synchronized objects stay when their rule or its policy goes. Copies always do.
    pub keeps_orphans: bool,
    /// Whether the objects are written with server-side apply.
    pub applies_server_side: bool,
    /// Whether Stile's own writes are no triggers.
    pub skips_own_writes: bool,
    /// The kinds that the rule makes, as far as its text tells.
    pub kinds: Vec<ObjectKind>,
    /// The kinds that the rule copies, as far as its text tells.
    pub sources: Vec<ObjectKind>,
    /// Where the rule makes its objects. It is empty if the rule's text does not tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// The namespaces that the rule spells out for its objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
}

/// The namespace and the name of generated objects, with `*` for what comes from a variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// The namespace, which is empty for a cluster-scoped object.
    pub namespace: String,
    /// The name.
    pub name: String,
}

impl Generation {
    /// Whether the rule may make an object of this name.
    pub fn may_name(&self, name: &str) -> bool {
        self.places.is_empty() || self.places.iter().any(|place| wildcard::matches(&place.name, name))
    }

    /// Whether the rule makes objects of all the kinds and in all the places that an `earlier` version did.
    pub fn covers(&self, earlier: &Self) -> bool {
        earlier.kinds.iter().all(|kind| self.kinds.iter().any(|own| own.kind == kind.kind))
            && earlier.places.iter().all(|place| self.places.contains(place))
    }
}

/// When a rule changes its targets.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    /// Whether a change of the policy runs the rule for all stored triggers.
    pub covers_existing: bool,
    /// Whether the rule repeats a mutation of its policy for stored objects.
    pub repeats_admission: bool,
    /// Whether Stile's own writes are no triggers.
    pub skips_own_writes: bool,
    /// The kinds of the targets, as far as the rule's text tells.
    pub kinds: Vec<ObjectKind>,
    /// The namespaces that the rule spells out for its targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
}

/// When and how a rule deletes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    /// The times at which the rule runs, in cron's five fields.
    pub schedule: String,
    /// The `propagationPolicy` of each deletion, if not the kind's default.
    pub propagation: Option<String>,
}

/// A kind that a background rule reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectKind {
    /// The API version, such as `apps/v1`. It is empty if the rule gives only the kind.
    pub api_version: String,
    /// The kind, such as `Deployment`.
    pub kind: String,
    /// The subresource, which is empty for the object itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subresource: String,
}

impl CompiledPolicy {
    /// Each background rule, with what it and the policy's own conditions read of a request.
    pub fn background_rules(&self) -> impl Iterator<Item = (&BackgroundRule, Usage)> {
        self.normalized().background.iter().zip(&self.background).map(|(rule, compiled)| {
            let mut usage = self.select_usage.clone();
            usage.include(&compiled.when_usage);
            usage.include(&compiled.usage);
            (rule, usage)
        })
    }

    /// Whether a request's object may be a trigger of one of the policy's background rules. The object is not read.
    pub(crate) fn is_triggered_by(&self, rule: &CompiledRule, request: &Request<'_>) -> bool {
        rule.is_for(request)
            && self.covers_namespace(request.object_namespace())
            && !self.is_exempt_in(request.selected_namespace())
    }
}

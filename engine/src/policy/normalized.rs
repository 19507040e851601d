//! What holds for all the rules of one policy.

use serde::Serialize;

use super::{Rule, Semantics};
use crate::model::{HttpOptions, LabelTest, Mode, PolicyId, ResourceRule, Source, Tenancy};
use crate::step::Condition;

/// One policy, normalized.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    /// The object that it came from.
    pub id: PolicyId,
    /// The most that it may change and read.
    pub tenancy: Tenancy,
    /// Whether what it finds takes effect.
    pub mode: Mode,
    /// When it runs.
    pub order: Order,
    /// The requests that it is considered for.
    pub scope: Scope,
    /// The conditions on the object, all of which must hold.
    pub select: Vec<Condition>,

    /// What it means when a rule cannot be evaluated.
    pub on_error: OnError,
    /// Whether its author chose that, rather than its dialect.
    pub on_error_is_chosen: bool,
    /// Whether a rule that runs into a limit denies the request all the same, since padding the object can do that.
    pub denies_over_limit: bool,

    /// Whether it ends at the first rule that changes the object, or passes or fails it.
    pub ends_at_first_result: bool,
    /// Whether it may run again on its own result, when another webhook has changed the object since.
    pub may_run_twice: bool,
    /// What holds for every policy of its dialect.
    pub semantics: &'static Semantics,
    /// How reports file its findings.
    #[serde(skip)]
    pub rating: Rating,
    /// What holds for all its HTTP calls.
    pub http: HttpOptions,
    /// The rules, in order.
    pub rules: Vec<Rule>,
}

impl Policy {
    /// The resources that one of its rules is for.
    pub fn resources_of<'p>(&'p self, rule: &'p Rule) -> &'p [ResourceRule] {
        rule.resources.as_deref().or(self.scope.resources.as_deref()).unwrap_or_default()
    }

    /// Whether its scope allows for this kind. Its rules may still be for others.
    pub fn may_name(&self, group: &str, kind: &str) -> bool {
        self.scope
            .resources
            .as_ref()
            .is_none_or(|resources| resources.iter().any(|it| it.may_name(group, kind)))
    }

    /// Whether it says nothing of the kinds that it is for.
    pub fn names_no_kind(&self) -> bool {
        self.scope.resources.as_ref().is_some_and(|resources| !resources.iter().any(ResourceRule::is_exact))
    }

    /// The only namespaces that it reaches, if they can be listed.
    pub fn listed_namespaces(&self) -> Option<&[String]> {
        match (&self.tenancy, &self.scope.namespaces) {
            (Tenancy::Namespace(own), _) => Some(std::slice::from_ref(own)),
            (Tenancy::Cluster, Namespaces::Listed(listed)) => Some(listed),
            (Tenancy::Cluster, Namespaces::All | Namespaces::Matching { .. }) => None,
        }
    }
}

/// How reports file the findings of a policy. It bears on no decision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rating {
    /// `critical`, `high`, `medium`, `low` or `info`.
    pub severity: Option<&'static str>,
    /// Any text.
    pub category: Option<String>,
}

/// Policies run by tier, then by dialect, then by phase, then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Order {
    /// Chosen by the author.
    pub tier: i16,
    /// The position of its dialect in the list of dialects.
    pub dialect: usize,
    /// Its place within its dialect, where the platform's policies come before a tenant's.
    pub phase: u8,
}

/// What can be told about a request without reading its object. The index and the webhook
/// configurations are built from this, so it must be no narrower than the policy's conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// The resources that its rules are for. None means that each rule lists its own.
    pub resources: Option<Vec<ResourceRule>>,
    /// The namespaces, for objects that have one.
    pub namespaces: Namespaces,
    /// Whether objects with no namespace are covered.
    pub cluster_objects: bool,
    /// The namespaces of the cluster's own machinery that it never runs in. Their Namespace objects are exempt too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exempt_namespaces: Vec<String>,
    /// A namespace of that machinery that it runs in because it names it. There it fails open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fails_open_in: Option<&'static str>,
    /// A Namespace with this label and value is exempt, and so is everything in it.
    pub exempt_label: Option<(String, String)>,
    /// Whether a Namespace must be stored with that label, so that a write cannot exempt itself by adding it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exempt_label_must_be_stored: bool,
    /// The labels of the object as it arrived, or those of the old object, must pass all of these.
    pub object_labels: Vec<LabelTest>,
}

/// The namespaces that a policy covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Namespaces {
    /// Every one.
    All,
    /// These.
    Listed(Vec<String>),
    /// One by name, and those in which a regex finds a match.
    Matching {
        /// Covered whatever the regex says.
        home: String,
        /// In Go's syntax.
        regex: Source,
    },
}

/// What it means when a rule cannot be evaluated. The rule's own changes are undone either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum OnError {
    /// The request goes on without the rule, and with a warning.
    Skip,
    /// The request is denied.
    Deny,
}

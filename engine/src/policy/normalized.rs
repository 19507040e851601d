//! What holds for all the rules of one policy.

use serde::Serialize;

use super::{BackgroundRule, Match, Rule, Semantics};
use crate::model::{HttpOptions, LabelTest, Mode, PolicyId, ResourceRule, Source, Tenancy};
use crate::step::Condition;

/// One policy, normalized.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    /// The object that the policy came from.
    pub id: PolicyId,
    /// The most that the policy may change and read.
    pub tenancy: Tenancy,
    /// Whether what the policy finds takes effect.
    pub mode: Mode,
    /// When the policy runs, among the others.
    pub order: Order,
    /// The requests that the policy is considered for.
    pub scope: Scope,
    /// The conditions on the object, all of which must hold.
    pub select: Vec<Condition>,
    /// What it means when a rule cannot be evaluated.
    pub on_error: OnError,
    /// Whether the author chose `on_error`, rather than the dialect.
    pub on_error_is_chosen: bool,
    /// Whether a rule that runs into a limit denies the request all the same, since padding the object can do that.
    pub denies_over_limit: bool,
    /// Whether the policy ends at the first rule that changes the object, or passes or fails it.
    pub ends_at_first_result: bool,
    /// Whether the client is warned of each rule that changes the object.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub warns_of_changes: bool,
    /// Whether the policy may run again on its own result, when another webhook has changed the object since.
    pub may_run_twice: bool,
    /// What holds for every policy of this dialect.
    pub semantics: &'static Semantics,
    /// How reports file the policy's findings.
    #[serde(skip)]
    pub rating: Rating,
    /// What holds for all the policy's HTTP calls.
    pub http: HttpOptions,
    /// The rules, in order.
    pub rules: Vec<Rule>,
    /// The rules that create, change or delete other objects. Each lists its own resources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<BackgroundRule>,
}

impl Policy {
    /// The rules for admission, and then the background rules.
    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter().chain(self.background.iter().map(|it| &it.rule))
    }

    /// The resources that one of the policy's rules is for.
    pub fn resources_of<'p>(&'p self, rule: &'p Rule) -> &'p [ResourceRule] {
        rule.resources.as_deref().or(self.scope.resources.as_deref()).unwrap_or_default()
    }

    /// The modes in which one of the policy's rules acts on requests.
    pub fn modes_of(&self, rule: &Rule) -> Vec<Mode> {
        match self.mode {
            // Such a rule runs only in a scan.
            _ if rule.operations.is_empty() => vec![Mode::Audit],
            Mode::Warn | Mode::Audit => vec![self.mode],
            // All that a placeholder does is to fail, and an error that refuses nothing is a warning.
            Mode::Enforce if rule.placeholder.is_some() => {
                let refuses = self.on_error == OnError::Deny && !rule.only_audits;
                vec![if refuses { Mode::Enforce } else { Mode::Warn }]
            }
            Mode::Enforce => rule.steps().iter().flat_map(|step| step.modes()).collect(),
        }
    }

    /// Whether the policy's author has chosen that it runs once. It is skipped when Stile is reinvoked for others.
    pub fn sits_out_second_call(&self) -> bool {
        self.semantics.reinvokes && !self.may_run_twice
    }

    /// Whether the policy's scope allows for this kind. Its rules may still be for others.
    pub fn may_name(&self, group: &str, kind: &str) -> bool {
        self.scope
            .resources
            .as_ref()
            .is_none_or(|resources| resources.iter().any(|it| it.may_name(group, kind)))
    }

    /// Whether the policy says nothing of the kinds that it is for.
    pub fn names_no_kind(&self) -> bool {
        self.scope.resources.as_ref().is_some_and(|resources| !resources.iter().any(ResourceRule::is_exact))
    }

    /// A list that has every namespace which the policy covers, if there is one. Its match may leave some of them out.
    pub fn listed_namespaces(&self) -> Option<&[String]> {
        match (&self.tenancy, &self.scope.namespaces) {
            (Tenancy::Namespace(own), _) => Some(std::slice::from_ref(own)),
            (Tenancy::Cluster, Namespaces::Listed(listed)) => Some(listed),
            (Tenancy::Cluster, Namespaces::All | Namespaces::Matching { .. }) => {
                self.scope.match_.listed_namespaces()
            }
        }
    }
}

/// How reports file the findings of a policy. It bears on no decision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rating {
    /// The severity: `critical`, `high`, `medium`, `low` or `info`.
    pub severity: Option<&'static str>,
    /// The category, which may be any text.
    pub category: Option<String>,
    /// The policy's own mode, unless that is to enforce. A scan runs every policy in audit mode, whatever this is.
    pub mode: Option<Mode>,
}

impl Rating {
    /// The severities that a report takes, the gravest first.
    pub const SEVERITIES: [&'static str; 5] = ["critical", "high", "medium", "low", "info"];
}

/// Policies run by tier, then by dialect, then by phase, then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Order {
    /// The tier that the author has chosen.
    pub tier: i16,
    /// The position of the policy's dialect in the list of dialects.
    pub dialect: usize,
    /// The policy's place within its dialect, where the platform's policies come before a tenant's.
    pub phase: u8,
}

/// What can be told about a request without reading its object. The index and the webhook
/// configurations are built from this, so it must be no narrower than the policy's conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// The resources that the policy's rules are for. None means that each rule lists its own.
    pub resources: Option<Vec<ResourceRule>>,
    /// The namespaces, for objects that have one.
    pub namespaces: Namespaces,
    /// Whether objects with no namespace are covered.
    pub cluster_objects: bool,
    /// The system namespaces that the policy never runs in. Their Namespace objects are exempt too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exempt_namespaces: Vec<String>,
    /// A system namespace that the policy runs in because it names it. There the policy fails open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fails_open_in: Option<&'static str>,
    /// A Namespace with this label and value is exempt, and so is everything in it.
    pub exempt_label: Option<(String, String)>,
    /// Whether a Namespace must be stored with that label, so that a write cannot exempt itself by adding it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exempt_label_must_be_stored: bool,
    /// The labels of the object as it arrived, or those of the old object, must pass all of these.
    pub object_labels: Vec<LabelTest>,
    /// What the policy's instance keeps it to.
    #[serde(rename = "match", skip_serializing_if = "Match::is_everything")]
    pub match_: Match,
}

/// The namespaces that a policy covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Namespaces {
    /// Every namespace is covered.
    All,
    /// Only the listed namespaces are covered.
    Listed(Vec<String>),
    /// One namespace is covered by name, and so are those in which a regex finds a match.
    Matching {
        /// The namespace that is covered whatever the regex says.
        home: String,
        /// The regex, in Go's syntax.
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

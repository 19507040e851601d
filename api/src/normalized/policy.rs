//! What holds for all the rules of one policy.

use std::fmt;

use serde::Serialize;

use super::{Condition, HttpOptions, LabelTest, Rule, Source};

/// One policy, normalized.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    /// The object that it came from.
    pub id: PolicyId,
    /// The most that it may change and read.
    pub reach: Reach,
    /// Whether what it finds takes effect.
    pub mode: Mode,
    /// When it runs.
    pub order: Order,
    /// The requests that it is considered for.
    pub scope: Scope,
    /// The conditions on the object, all of which must hold.
    pub select: Vec<Condition>,
    /// When those conditions are tested.
    pub select_at: SelectAt,
    /// What it means when a rule cannot be evaluated.
    pub on_error: OnError,
    /// Whether its author chose that, rather than its dialect.
    pub on_error_is_chosen: bool,
    /// Whether a rule that runs into a limit denies the request all the same, since padding the object can do that.
    pub denies_over_limit: bool,
    /// Whether an error undoes all of its rules, and not just the one.
    pub fails_whole: bool,
    /// Whether it ends at the first rule that changes the object, or passes or fails it.
    pub ends_at_first_result: bool,
    /// Whether a number or a boolean for a label or an annotation becomes text, rather than being an error.
    pub writes_labels_as_text: bool,
    /// Whether its rules see the object without `metadata.managedFields`, even where they read them.
    pub hides_managed_fields: bool,
    /// Whether it may run again on its own result, when another webhook has changed the object since.
    pub may_run_twice: bool,
    /// How its denials are worded.
    pub denial: DenialStyle,
    /// Other objects that its rules see as part of the object.
    pub attachments: Option<Attachments>,
    /// An annotation that holds a JSON copy of the object, on which its patches are replayed.
    pub mirror_annotation: Option<String>,
    /// How reports file its findings.
    #[serde(skip)]
    pub rating: Rating,
    /// What holds for all its HTTP calls.
    pub http: HttpOptions,
    /// The rules, in order.
    pub rules: Vec<Rule>,
}

impl Policy {
    /// The only namespaces that it reaches, if they can be listed.
    pub fn listed_namespaces(&self) -> Option<&[String]> {
        match (&self.reach, &self.scope.namespaces) {
            (Reach::Namespace(own), _) => Some(std::slice::from_ref(own)),
            (Reach::Cluster, Namespaces::Listed(listed)) => Some(listed),
            (Reach::Cluster, Namespaces::All | Namespaces::Matching { .. }) => None,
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

/// The name of a policy object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PolicyId {
    /// Its kind.
    pub kind: &'static str,
    /// Its namespace, if the kind has them.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
}

impl PolicyId {
    /// `NAMESPACE/NAME`, or `NAME` alone.
    pub fn qualified_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.clone(),
        }
    }
}

impl fmt::Display for PolicyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.qualified_name())
    }
}

/// The most that a policy may change and read, whatever its scope and rules say.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    /// The platform's: the whole cluster.
    Cluster,
    /// A tenant's: this namespace.
    Namespace(String),
}

/// Whether what a policy finds takes effect. One that is not enforced is tried after all that are, on the object
/// that is about to be stored, so it can neither change their results nor use up their time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// It changes and refuses.
    Enforce,
    /// The client is told what it would have done.
    Warn,
    /// That is only recorded.
    Audit,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Enforce, Self::Warn, Self::Audit];

    /// As the annotation spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }
}

/// Policies run by tier, then by phase, then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Order {
    /// Chosen by the author.
    pub tier: i16,
    /// Fixed by the kind and the reach.
    pub phase: u8,
}

/// What can be told about a request without reading its object. The index and the webhook
/// configurations are built from this, so it must be no narrower than the policy's conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// The kinds.
    pub kinds: Kinds,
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

/// The kinds that a policy covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kinds {
    /// Any kind, apart from policies and their definitions.
    Any {
        /// The resources to ask the API server for, by plural name. None means all that are safe to ask for.
        resources: Option<Vec<String>>,
    },
    /// These.
    Named(Vec<KindName>),
    /// Those that its rules list.
    OfRules,
}

/// A kind, or a subresource of one. Each part is a wildcard. Only an exact kind reaches policies, their
/// definitions, and what a cluster cannot run without.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct KindPattern {
    /// The API group.
    pub group: String,
    /// The version.
    pub version: String,
    /// The kind, which for a subresource is that of its parent.
    pub kind: String,
    /// Empty for the object itself.
    pub subresource: String,
}

/// It displays as `[[GROUP/]VERSION/]KIND[/SUBRESOURCE]`.
impl fmt::Display for KindPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { group, version, kind, subresource } = self;
        let parts = [group, version].into_iter().filter(|part| *part != "*").chain([kind, subresource]);
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(String::as_str).collect();
        f.write_str(&parts.join("/"))
    }
}

/// A kind, in one API group or in any.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct KindName {
    /// The API group. None means any.
    pub group: Option<String>,
    /// The kind.
    pub kind: String,
}

impl KindName {
    /// Whether this names the given kind.
    pub fn matches(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group.as_ref().is_none_or(|own| own == group)
    }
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

/// Which state of the object a policy's conditions see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SelectAt {
    /// As it was before any policy of this tier ran.
    Tier,
    /// As it was before any policy of this tier and phase ran.
    Phase,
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

/// How a denial is worded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DenialStyle {
    /// `HEADING LABEL: MESSAGE`. Denials with the same heading share it.
    Line {
        /// What comes before the first denial.
        heading: &'static str,
        /// Names the policy.
        label: String,
        /// Whether the message stands in double quotes.
        quoted: bool,
    },
    /// The object's name, then every message in YAML, by policy and rule.
    Listing,
}

/// Objects shown to rules in a map under one top-level key. Changes to them are never returned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Attachments {
    /// The top-level key. It hides a field of that name in the object.
    pub key: &'static str,
    /// The key in that map and the source of each. One is looked up only when a rule reads it.
    pub entries: Vec<(&'static str, Related)>,
}

/// An object that is related to the one being admitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Related {
    /// The Namespace that it is in.
    Namespace,
    /// For a Pod, the Node that an annotation names.
    Node(NodeAnnotations),
}

/// How a Pod comes to know its Node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeAnnotations {
    /// The annotation that names the Node.
    pub name: &'static str,
    /// The annotation with which a Pod asks, by the value `true`, to be given that name when it is bound.
    pub opt_in: &'static str,
}

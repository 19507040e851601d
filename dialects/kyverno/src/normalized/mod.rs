//! What Kyverno's rules are rendered to: steps with `{{ variables }}` in JMESPath, and with context entries,
//! preconditions and loops around them.

mod background;
pub(crate) mod images;

use serde::Serialize;
use serde_json::Value;
use stile_api::kyverno::{PodSecurityExclusion, PodSecurityLevel};
use stile_cel_policy::embedded::Validations;
use stile_engine::model::{Hidden, RegistryAccess, Source};
use stile_engine::step::Condition;

pub(crate) use background::{Content, Generation, Location, Product, Sources, TargetMutation, Targets};

/// A JSON value in whose strings and keys variables are filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Data {
    /// The path of the field in the policy.
    pub(crate) field: String,
    /// The value.
    pub(crate) value: Value,
}

/// The items of a list. Kyverno takes any other value for a list of one.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A rule, or one item of a `foreach`: context entries, preconditions, and a body that runs if those hold. `T` is a
/// [`Patch`], an [`Assertion`] or a [`Product`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Block<T> {
    /// The entries of `context`. Each is worked out when first read, and can read those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) entries: Vec<ContextEntry>,
    /// The block is skipped unless these hold.
    pub(crate) preconditions: Conditions,
    /// The patch or the assertion, with the loops around it.
    pub(crate) body: Body<T>,
}

/// What a block does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Body<T> {
    /// One patch or assertion.
    Step(T),
    /// The loops of a `foreach`, in order. Variables see the object as the outermost loop found it.
    Loops(Vec<ForEach<T>>),
}

/// Runs a block for each item of a list that is not null, as the variables `element` and `elementIndex`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ForEach<T> {
    /// A JMESPath expression. Anything but a list counts as a list of one.
    pub(crate) list: Source,
    /// Whether the loop starts at the last item.
    pub(crate) is_backwards: bool,
    /// Kyverno's `elementScope`: whether patterns are for the item. None means that they are if it is a map.
    pub(crate) is_focused: Option<bool>,
    /// What runs for each item.
    pub(crate) block: Block<T>,
}

/// An entry of `context`: a named value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ContextEntry {
    /// The path of the field in the policy.
    pub(crate) field: String,
    /// The name by which variables read the entry.
    pub(crate) name: String,
    /// What the entry's value starts from.
    pub(crate) origin: ContextSource,
    /// The entry's `jmesPath`, which is evaluated on what `origin` gives.
    pub(crate) query: Option<Source>,
    /// Stands in if a call fails or, where there is no call, if the expression fails or gives null.
    pub(crate) default: Option<Data>,
}

/// What a context entry starts from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum ContextSource {
    /// All the variables in scope.
    Variables,
    /// A value that the policy spells out.
    Value(Data),
    /// The `data` and `metadata` of a ConfigMap.
    ConfigMap {
        /// The ConfigMap's namespace.
        namespace: Source,
        /// The ConfigMap's name.
        name: Source,
    },
    /// The API server's reply.
    Cluster {
        /// The `urlPath`, with any query.
        path: Source,
        /// The body, which makes the call a POST.
        body: Option<Data>,
    },
    /// The data of the GlobalContextEntry that is named as `ENTRY` or `ENTRY.PROJECTION`.
    Global(Source),
    /// The metadata of an image.
    Image {
        /// The image.
        reference: Source,
        /// How its registry is logged in to.
        access: RegistryAccess,
    },
    /// The JSON that a service answers with.
    Service {
        /// The service's URL.
        url: Hidden<Source>,
        /// The headers, as a map of strings.
        headers: Hidden<Data>,
        /// The body, which makes the call a POST.
        body: Option<Hidden<Data>>,
        /// The only authorities to trust, in PEM.
        ca_bundle: Option<String>,
    },
}

/// The `any` and `all` of preconditions or of `deny`. Both lists must hold, and each is tried only until its outcome is
/// known.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Conditions {
    /// Comparisons of which at least one must hold, if the list is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) any: Option<Vec<Comparison>>,
    /// Comparisons that must all hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) all: Vec<Comparison>,
}

impl Conditions {
    /// Whether the conditions hold only in this namespace, or in others that they list.
    pub(crate) fn name_namespace(&self, namespace: &str) -> bool {
        let only_choice = self.any.iter().filter(|any| any.len() == 1).flatten();
        self.all.iter().chain(only_choice).any(|Comparison { left, operator, right, .. }| {
            let variable = left.value.as_str().unwrap_or_default().trim_matches(['{', '}', ' ']);
            let values = one_or_many(&right.value);
            matches!(variable, "request.namespace" | "request.object.metadata.namespace")
                && matches!(operator, Operator::Equal | Operator::AnyIn | Operator::AllIn | Operator::In)
                && values.iter().any(|value| value == namespace)
        })
    }
}

/// The conditions of a cleanup policy, with the context entries that they can read.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CleanupConditions {
    /// The entry `target`, and then those of `context`.
    pub(crate) entries: Vec<ContextEntry>,
    /// An object is deleted only if these hold.
    pub(crate) conditions: Conditions,
}

/// Compares two values, reading strings as durations, quantities or wildcards where they can be.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Comparison {
    /// The condition's `key`, whose type decides how `right` is read.
    pub(crate) left: Data,
    /// How the sides are compared.
    pub(crate) operator: Operator,
    /// The condition's `value`.
    pub(crate) right: Data,
    /// The text that is added to the message of a denial that the comparison causes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<Source>,
}

/// How the sides of a [`Comparison`] are compared. None holds for sides that it cannot compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Operator {
    /// The sides are equal.
    Equal,
    /// The sides differ.
    Unequal,
    /// Some item on the left is among those on the right.
    AnyIn,
    /// Every item on the left is among those on the right.
    AllIn,
    /// Some item on the left is not among those on the right.
    AnyNotIn,
    /// No item on the left is among those on the right.
    AllNotIn,
    /// Every item on the left is among those on the right, with no ranges, and no wildcards for a list on the left.
    In,
    /// Some item on the left is not among those on the right, with no ranges, and no wildcards for a list on the left.
    NotIn,
    /// The sides are ordered as durations, quantities, numbers or versions.
    Order(Rank),
    /// The sides are ordered as durations, where a number is seconds.
    DurationOrder(Rank),
}

/// Where the left side must stand against the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Rank {
    /// `<`.
    Below,
    /// `<=`.
    AtMost,
    /// `>=`.
    AtLeast,
    /// `>`.
    Above,
}

/// A block that changes the object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mutation {
    /// The patch or the assertion, with the loops around it.
    pub(crate) block: Block<Patch>,
    /// If a variable that reads this path misses a key, the rule is passed over with a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) optional_path: Option<String>,
}

/// One change to the object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Patch {
    /// A strategic merge, whose keys may be anchors.
    Merge(Data),
    /// A JSON patch in YAML. A variable stays within its own scalar, and an unquoted one is read as YAML.
    JsonPatch(Source),
}

/// A block that passes or fails the object.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Validation {
    /// The assertion, with the loops around it.
    pub(crate) block: Block<Assertion>,
    /// Why the object fails.
    pub(crate) message: Option<Source>,
    /// Whether an update passes if the old object would fail too, were it being created.
    pub(crate) tolerates_old_failures: bool,
    /// The `failureActionOverrides`. The first whose condition holds says whether a failure denies the request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) enforces_where: Vec<(Condition, bool)>,
    /// Whether a failure denies the request where no override applies. If not, the failure is only recorded.
    pub(crate) enforces: bool,
    /// Whether the client is warned of a failure that is only recorded.
    pub(crate) warns: bool,
    /// The path of `validate` in the policy, if its rule can deny an UPDATE by somebody unknown. A warning needs that.
    #[serde(skip)]
    pub(crate) field_for_updates: Option<String>,
}

impl Validation {
    /// Whether all that the check can do is to record a failure.
    pub(crate) fn only_audits(&self) -> bool {
        !self.enforces && self.enforces_where.iter().all(|(_, enforces)| !enforces)
    }
}

/// What an object must do to pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Assertion {
    /// `pattern`: the object must match this pattern, whose keys may be anchors.
    Pattern(Data),
    /// `anyPattern`: the object must match one of a list of patterns.
    AnyPattern(Data),
    /// `deny`: the object must not meet these conditions.
    Unless(Conditions),
    /// `cel`: every one of these expressions must be true.
    Cel(Box<Validations>),
    /// `podSecurity`: the Pod must meet this standard.
    PodSecurity(PodSecurity),
    /// `assert`: the request must fit this tree.
    Tree(AssertionTree),
}

/// A tree in the shape of a request, whose keys and values may be expressions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AssertionTree {
    /// The tree as it is written.
    pub(crate) tree: Data,
    /// The keys that lead to the pod template, in a copy for controllers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pod_template: Option<&'static [&'static str]>,
}

/// A Pod Security Standard, less some exclusions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PodSecurity {
    /// The standard.
    pub(crate) level: PodSecurityLevel,
    /// The version as it was written.
    pub(crate) version: String,
    /// The minor version of Kubernetes that it stands for.
    #[serde(skip)]
    pub(crate) minor: u8,
    /// The violations that are allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) exclude: Vec<PodSecurityExclusion>,
    /// The keys that lead to the pod template, in a copy for controllers. Otherwise the object's kind tells them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pod_template: Option<&'static [&'static str]>,
}

//! What Kyverno's rules are rendered to: steps with `{{ variables }}` in JMESPath, and with context entries,
//! preconditions and loops around them.

use serde::Serialize;
use serde_json::Value;
use stile_engine::model::{Hidden, Source};
use stile_engine::step::Condition;

/// A JSON value in whose strings and keys variables are filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Data {
    /// Where it stands in the policy.
    pub(crate) field: String,
    /// The value.
    pub(crate) value: Value,
}

/// Does something if conditions hold, with more variables in scope.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Block<Step> {
    /// Each is worked out when first read, and can read those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) entries: Vec<ContextEntry>,
    /// The block is passed over unless these hold.
    pub(crate) preconditions: Conditions,
    /// What it does.
    pub(crate) body: Body<Step>,
}

/// What a block does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Body<Step> {
    /// One thing.
    Step(Step),
    /// These loops, in order. Variables see the object as the outermost loop found it.
    Loops(Vec<Loop<Step>>),
}

/// Runs a block for each item of a list that is not null, as the variables `element` and `elementIndex`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Loop<Step> {
    /// A JMESPath expression. Anything but a list counts as a list of one.
    pub(crate) list: Source,
    /// Whether it starts at the last item.
    pub(crate) is_backwards: bool,
    /// Whether patterns are for the item. None means that they are if it is a map.
    pub(crate) is_focused: Option<bool>,
    /// What it runs.
    pub(crate) block: Block<Step>,
}

/// A named value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ContextEntry {
    /// Where it stands in the policy.
    pub(crate) field: String,
    /// The name by which variables read it.
    pub(crate) name: String,
    /// What it starts from.
    pub(crate) origin: ContextSource,
    /// A JMESPath expression on that.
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
    /// This.
    Value(Data),
    /// The `data` and `metadata` of a ConfigMap.
    ConfigMap {
        /// Its namespace.
        namespace: Source,
        /// Its name.
        name: Source,
    },
    /// The API server's reply.
    Cluster {
        /// With any query.
        path: Source,
        /// Makes it a POST.
        body: Option<Data>,
    },
    /// The JSON that a service answers with.
    Service {
        /// Its URL.
        url: Hidden<Source>,
        /// A map of strings.
        headers: Hidden<Data>,
        /// Makes it a POST.
        body: Option<Hidden<Data>>,
        /// The only authorities to trust, in PEM.
        ca_bundle: Option<String>,
    },
}

/// Both lists must hold. Each is tried only until its outcome is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Conditions {
    /// If given, at least one of these holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) any: Option<Vec<Comparison>>,
    /// Every one of these holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) all: Vec<Comparison>,
}

impl Conditions {
    /// Whether they hold only in this namespace, or in others that they list.
    pub(crate) fn name_namespace(&self, namespace: &str) -> bool {
        let only_choice = self.any.iter().filter(|any| any.len() == 1).flatten();
        self.all.iter().chain(only_choice).any(|Comparison { left, operator, right, .. }| {
            let variable = left.value.as_str().unwrap_or_default().trim_matches(['{', '}', ' ']);
            let values = right.value.as_array().map_or(std::slice::from_ref(&right.value), Vec::as_slice);
            matches!(variable, "request.namespace" | "request.object.metadata.namespace")
                && matches!(operator, Operator::Equal | Operator::AnyIn | Operator::AllIn | Operator::In)
                && values.iter().any(|value| value == namespace)
        })
    }
}

/// Compares two values, reading strings as durations, quantities or wildcards where they can be.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Comparison {
    /// The left side, whose type decides how the right is read.
    pub(crate) left: Data,
    /// How they are compared.
    pub(crate) operator: Operator,
    /// The right side.
    pub(crate) right: Data,
    /// Added to the message of a denial that it causes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<Source>,
}

/// How the sides of a [`Comparison`] are compared. None holds for sides that it cannot compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Operator {
    /// They are the same.
    Equal,
    /// They differ.
    Unequal,
    /// Some item on the left is among those on the right.
    AnyIn,
    /// Every one is.
    AllIn,
    /// Some item is not.
    AnyNotIn,
    /// None is.
    AllNotIn,
    /// As `AllIn`, but with no ranges, and with no wildcards for a list on the left.
    In,
    /// The opposite of that.
    NotIn,
    /// As durations, quantities, numbers or versions.
    Order(Rank),
    /// As durations, where a number is seconds.
    DurationOrder(Rank),
}

/// Where the left side stands.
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
    /// What it does.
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
    /// What it demands.
    pub(crate) block: Block<Assertion>,
    /// Why the object fails.
    pub(crate) message: Option<Source>,
    /// Whether an update passes if the old object would fail too, were it being created.
    pub(crate) tolerates_old_failures: bool,
    /// The first of these whose condition holds says whether a failure denies the request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) enforces_where: Vec<(Condition, bool)>,
    /// Whether it does otherwise. If not, the failure is only recorded.
    pub(crate) enforces: bool,
    /// Whether the client is warned of a failure that is only recorded.
    pub(crate) warns: bool,
    /// Where it stands in the policy, if its rule can deny an UPDATE by somebody unknown. A warning needs that.
    #[serde(skip)]
    pub(crate) field_for_updates: Option<String>,
}

impl Validation {
    /// Whether all that it can do is to record a failure.
    pub(crate) fn only_audits(&self) -> bool {
        !self.enforces && self.enforces_where.iter().all(|(_, enforces)| !enforces)
    }
}

/// What an object must do to pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Assertion {
    /// Match a pattern, whose keys may be anchors.
    Pattern(Data),
    /// Match one of a list of patterns.
    AnyPattern(Data),
    /// Not meet these.
    Unless(Conditions),
}

//! Steps whose text may hold `{{ variables }}` in JMESPath, with named values, conditions and loops around them.

use serde::Serialize;
use serde_json::Value;

use super::{Condition, Hidden, Source};

/// A JSON value in whose strings and keys variables are filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Data {
    /// Where it stands in the policy.
    pub field: String,
    /// The value.
    pub value: Value,
}

/// Does something if conditions hold, with more variables in scope.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Block<Step> {
    /// Each is worked out when first read, and can read those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bindings: Vec<Binding>,
    /// The block is passed over unless these hold.
    pub only_if: Criteria,
    /// What it does.
    pub body: Body<Step>,
}

/// What a block does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Body<Step> {
    /// One thing.
    Step(Step),
    /// These loops, in order. Variables see the object as the outermost loop found it.
    Loops(Vec<Loop<Step>>),
}

/// Runs a block for each item of a list that is not null, as the variables `element` and `elementIndex`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loop<Step> {
    /// A JMESPath expression. Anything but a list counts as a list of one.
    pub list: Source,
    /// Whether it starts at the last item.
    pub is_backwards: bool,
    /// Whether patterns are for the item. None means that they are if it is a map.
    pub is_focused: Option<bool>,
    /// What it runs.
    pub block: Block<Step>,
}

/// A named value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    /// Where it stands in the policy.
    pub field: String,
    /// The name by which variables read it.
    pub name: String,
    /// What it starts from.
    pub origin: Origin,
    /// A JMESPath expression on that.
    pub query: Option<Source>,
    /// Stands in if a call fails or, where there is no call, if the expression fails or gives null.
    pub default: Option<Data>,
}

/// What a binding starts from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Origin {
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
pub struct Criteria {
    /// If given, at least one of these holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub any: Option<Vec<Criterion>>,
    /// Every one of these holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub all: Vec<Criterion>,
}

/// Compares two values, reading strings as durations, quantities or wildcards where they can be.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Criterion {
    /// The left side, whose type decides how the right is read.
    pub left: Data,
    /// How they are compared.
    pub relation: Relation,
    /// The right side.
    pub right: Data,
    /// Added to the message of a denial that it causes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Source>,
}

/// How the sides of a [`Criterion`] are compared. None holds for sides that it cannot compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Relation {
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
pub enum Rank {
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
pub struct Rewrite {
    /// What it does.
    pub block: Block<Overlay>,
    /// How JSON patches treat what is missing.
    pub options: super::PatchOptions,
    /// If a variable that reads this path misses a key, the rule is passed over with a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional_path: Option<String>,
}

/// One change to the object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Overlay {
    /// A strategic merge, whose keys may be anchors.
    Merge(Data),
    /// A JSON patch in YAML. A variable stays within its own scalar, and an unquoted one is read as YAML.
    JsonPatch(Source),
}

/// A block that passes or fails the object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    /// What it demands.
    pub block: Block<Demand>,
    /// Why the object fails.
    pub message: Option<Source>,
    /// Whether an update passes if the old object would fail too, were it being created.
    pub tolerates_old_failures: bool,
    /// The first of these whose condition holds says whether a failure denies the request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub enforces_where: Vec<(Condition, bool)>,
    /// Whether it does otherwise. If not, the failure is only recorded.
    pub enforces: bool,
    /// Whether the client is warned of a failure that is only recorded.
    pub warns: bool,
}

/// What an object must do to pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Demand {
    /// Match a pattern, whose keys may be anchors.
    Pattern(Data),
    /// Match one of a list of patterns.
    AnyPattern(Data),
    /// Not meet these.
    Unless(Criteria),
}

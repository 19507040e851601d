//! A pattern has the shape of the object that it matches. An anchor around a key makes it a condition, or changes what
//! it requires.

mod anchor;
mod ledger;
pub(crate) mod literal;
mod measure;
mod scalar;
mod usage;
mod walk;

use serde_json::Value;
use stile_engine::model::Mismatch;
use stile_engine::step::{Notes, Stop};
use stile_lang::Budget;
use stile_lang::wildcard::has_wildcard;

use crate::variables::{Deferred, Fill};

pub(crate) use anchor::{Anchor, without_anchor};
pub(crate) use ledger::{Ledger, LedgerPlace};
pub(crate) use measure::Measure;
pub(crate) use scalar::{Scalar, has_rank, range};
pub(crate) use usage::note_places;

/// Whether all that lies under this key is a limit. A ResourceQuota spells one as `limits.cpu`.
pub(crate) fn is_limit(key: &str) -> bool {
    key.split('.').next() == Some("limits")
}

pub(crate) enum Pattern {
    Scalar(Scalar),
    /// A text that reads `{{ @ }}`, and is built anew for each value that it meets.
    Deferred(Deferred),
    List(Vec<Pattern>),
    /// A map. Its gates are tried before the other members, and can skip the whole map.
    Map {
        gates: Vec<Member>,
        others: Vec<Member>,
    },
}

pub(crate) struct Member {
    anchor: Anchor,
    key: String,
    /// The key as a pattern, which only those of labels and annotations can be.
    wildcard: Option<String>,
    pattern: Pattern,
}

/// What came of matching an object.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Pass,
    /// A condition did not hold.
    Skip,
    /// The object fails at the path of these keys and positions.
    Fail(Vec<String>),
}

impl Pattern {
    pub(crate) fn new(value: &Value) -> Self {
        Self::under(value, ["", ""], false)
    }

    /// Builds the pattern for a value that lies under `limits`.
    pub(crate) fn for_limits(value: &Value) -> Self {
        Self::under(value, ["", ""], true)
    }

    /// What is wrong with the anchors of a pattern as it is written.
    pub(crate) fn anchor_error(value: &Value) -> Option<String> {
        let is_list_of_maps = |value: &Value| {
            value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object))
        };
        match value {
            Value::Array(items) => items.iter().find_map(Self::anchor_error),
            value => value.as_object()?.iter().find_map(|(key, member)| match Anchor::split(key).0 {
                Anchor::AddIfAbsent => Some(format!("`{key}` is only for patchStrategicMerge")),
                Anchor::Existence if !is_list_of_maps(member) => {
                    Some(format!("`{key}` takes a list of maps"))
                }
                _ => Self::anchor_error(member),
            }),
        }
    }

    fn under(value: &Value, [grandparent, parent]: [&str; 2], is_for_limit: bool) -> Self {
        let members = match value {
            _ if let Some(deferred) = Deferred::of(value) => return Self::Deferred(deferred),
            Value::Object(members) => members,
            Value::Array(items) => {
                return Self::List(
                    items.iter().map(|item| Self::under(item, ["", ""], is_for_limit)).collect(),
                );
            }
            scalar => return Self::Scalar(Scalar::new(scalar).for_limit(is_for_limit)),
        };
        let takes_wildcards = grandparent == "metadata" && matches!(parent, "labels" | "annotations");
        let mut sorted: Vec<_> = members.iter().collect();
        sorted.sort_by_key(|(key, _)| *key);
        let (mut gates, mut others) = (Vec::new(), Vec::new());
        for (written, value) in sorted {
            let (anchor, key) = match Anchor::split(written) {
                (Anchor::AddIfAbsent, _) => (Anchor::None, written.as_str()),
                split => split,
            };
            let pattern = Self::under(value, [parent, key], is_for_limit || is_limit(key));
            let wildcard = (takes_wildcards && has_wildcard(key)).then(|| key.to_owned());
            let member = Member { anchor, key: literal::unmask(key).into_owned(), wildcard, pattern };
            match anchor {
                Anchor::None if !Anchor::occurs_in(value, |inner| inner != Anchor::None) => {
                    others.push(member)
                }
                // What may skip the pattern comes before what can only fail it.
                Anchor::None | Anchor::Global => others.insert(0, member),
                _ => gates.push(member),
            }
        }
        Self::Map { gates, others }
    }

    /// Says for the trace that the anchor of `key`, with this pattern or none, does not match what was found.
    pub(crate) fn mismatch(key: &str, pattern: Option<&Self>, found: Option<&Value>) -> Mismatch {
        let wanted = pattern.map_or_else(|| "any value".to_owned(), |pattern| pattern.outline().to_string());
        Mismatch::of_value(format_args!("the anchor ({key})"), found, wanted)
    }

    /// The pattern as it was written, without its anchors.
    fn outline(&self) -> Value {
        match self {
            Self::Scalar(scalar) => literal::unmask_value(&scalar.whole),
            Self::Deferred(_) => "a value made from {{ @ }}".into(),
            Self::List(patterns) => patterns.iter().map(Self::outline).collect(),
            Self::Map { gates, others } => {
                gates.iter().chain(others).map(|member| (&member.key, member.pattern.outline())).collect()
            }
        }
    }

    pub(crate) fn outcome(
        &self,
        object: &Value,
        fill: Fill<'_>,
        budget: &Budget,
        notes: Option<&Notes>,
    ) -> Result<Match, Stop> {
        self.outcome_at(object, LedgerPlace::default(), fill, budget, notes)
    }
}

//! Changes to well-known parts of an object, wherever its kind keeps them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One change. Writing creates the maps on the way, and removing what is absent does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FieldEdit {
    /// Where `path` starts.
    pub(crate) at: Anchor,
    /// Keys, through maps only.
    pub(crate) path: Vec<String>,
    /// What happens there.
    pub(crate) change: Change,
}

impl FieldEdit {
    /// Whether it multiplies an amount and writes the product in its place, so that a second run would multiply again.
    pub(crate) fn multiplies_in_place(&self) -> bool {
        matches!(&self.change, Change::Scale(scaling) if scaling.from == self.path)
    }
}

/// A part of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Anchor {
    /// Its top level.
    Object,
    /// The `spec` of a Pod, or of a workload's pod template. Having none is an error.
    PodSpec,
    /// That, or else the object's own `spec`.
    PodSpecOrSpec,
    /// The container of the pod spec at this position. Having none there is an error.
    Container(usize),
    /// Each container of the pod spec that has one of these names. `*` stands for any.
    Containers(Vec<String>),
}

/// What happens at one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum Change {
    /// It becomes this.
    Set(Value),
    /// It becomes the text of the rule's reference of this name, unless that is absent or null.
    SetText(String),
    /// It goes.
    Remove,
    /// It goes if it is an empty list.
    RemoveIfEmpty,
    /// It becomes `{}` if it is absent.
    EnsureMap,
    /// The map gets these entries.
    SetKeys(Map<String, Value>),
    /// The map loses these keys.
    RemoveKeys(Vec<String>),
    /// An absent or empty list becomes these. Otherwise each in turn goes to the front, unless it is there.
    PrependMissing(Vec<Value>),
    /// Each overwrites its matches in the list, or is appended if it has none.
    Overwrite(Vec<ListItem>),
    /// These come first in the list, and their matches go.
    Lead(Vec<ListItem>),
    /// Their matches go from the list.
    DropItems(Vec<ListItem>),
    /// It becomes a multiple of an amount.
    Scale(Scaling),
}

/// An item for a list of maps, and which items of that list are the same one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ListItem {
    /// The item.
    pub(crate) value: Value,
    /// It matches those that agree on these keys. A missing key counts as the empty string.
    pub(crate) match_on: Vec<String>,
}

/// A Kubernetes quantity times a factor. Nothing happens if the quantity is absent. One that is
/// multiplied in its own place is left alone by an update that does not change it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Scaling {
    /// Where the quantity is, from the same anchor.
    pub(crate) from: Vec<String>,
    /// A decimal number.
    pub(crate) factor: String,
    /// How the product is worked out and written.
    pub(crate) spelling: Spelling,
    /// Whether nothing happens if the quantity is zero.
    #[serde(default)]
    pub(crate) skips_zero: bool,
    /// Whether a zero that is there already makes the product zero.
    #[serde(default)]
    pub(crate) keeps_zero: bool,
}

/// How a product is worked out and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Spelling {
    /// Exact, with halves rounded up, as the string `2000m`.
    RoundedThousandths,
    /// Exact, with halves rounded up, as a JSON number.
    RoundedNumber,
    /// Exact, cut to thousandths, as `500m` or `4`.
    TruncatedDecimal,
    /// Exact, cut to units, as `1536Mi`.
    TruncatedBinary,
}

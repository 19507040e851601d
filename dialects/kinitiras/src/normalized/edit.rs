//! Changes to well-known parts of an object, wherever its kind keeps them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One change. Writing creates the maps on the way, and removing what is absent does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FieldEdit {
    /// Where `path` starts.
    pub(crate) at: Base,
    /// The keys that lead from `at` to the field. They go through maps only.
    pub(crate) path: Vec<String>,
    /// What happens to the field.
    pub(crate) change: Change,
}

impl FieldEdit {
    /// Whether the edit multiplies an amount and writes the product in its place, so that a second run would multiply
    /// again.
    pub(crate) fn multiplies_in_place(&self) -> bool {
        matches!(&self.change, Change::Scale(scaling) if scaling.from == self.path)
    }
}

/// The part of an object that the path of an edit starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Base {
    /// The top level of the object.
    Object,
    /// The `spec` of a Pod, or of a workload's pod template. Having none is an error.
    PodSpec,
    /// The pod spec if there is one, and otherwise the object's own `spec`.
    PodSpecOrSpec,
    /// The container of the pod spec at this position. Having none there is an error.
    Container(usize),
    /// Each container of the pod spec that has one of these names. `*` stands for any.
    Containers(Vec<String>),
}

/// What happens to one field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum Change {
    /// The field gets this value.
    Set(Value),
    /// The field gets the text of the rule's reference of this name, unless that is absent or null.
    SetText(String),
    /// The field is removed.
    Remove,
    /// The field is removed if it is an empty list.
    RemoveIfEmpty,
    /// The field becomes `{}` if it is absent.
    EnsureMap,
    /// The map gets these entries.
    SetKeys(Map<String, Value>),
    /// The map loses these keys.
    RemoveKeys(Vec<String>),
    /// An absent or empty list gets these items. Otherwise each in turn goes to the front, unless it is there.
    PrependMissing(Vec<Value>),
    /// Each of these items overwrites its matches in the list, or is appended if it has none.
    Overwrite(Vec<ListItem>),
    /// These items come first in the list, and their matches are removed.
    Lead(Vec<ListItem>),
    /// The matches of these items are removed from the list.
    DropItems(Vec<ListItem>),
    /// The field becomes a multiple of an amount.
    Scale(Scaling),
}

/// An item for a list of maps, and which items of that list are the same one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ListItem {
    /// The item.
    pub(crate) value: Value,
    /// The keys on which another item must agree to be a match. A missing key counts as the empty string.
    pub(crate) match_on: Vec<String>,
}

/// A Kubernetes quantity times a factor. Nothing happens if the quantity is absent. One that is
/// multiplied in its own place is left alone by an update that does not change it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Scaling {
    /// The path of the quantity, from the same base as the edit's own.
    pub(crate) from: Vec<String>,
    /// The factor, as a decimal number.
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
    /// Rounded to thousandths, with halves up, and written as the string `2000m`.
    RoundedThousandths,
    /// Rounded to units, with halves up, and written as a JSON number.
    RoundedNumber,
    /// Cut to thousandths, and written as `500m` or `4`.
    TruncatedDecimal,
    /// Cut to units, and written as `1536Mi`.
    TruncatedBinary,
}

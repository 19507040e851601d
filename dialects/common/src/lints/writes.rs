//! What a rule writes, whichever kind of step writes it.

use json_patch::jsonptr::PointerBuf;
use serde_json::Value;
use stile_engine::model::{Code, Diagnostic, Source};
use stile_engine::object::patch::unescape;
use stile_lang::Shape;

use super::paths::{Fields, warn_of_path};
use crate::Findings;

/// Stands in a path for an item of a list that is chosen when the rule runs.
pub const ANY_ITEM: &str = "*";
/// Stands for a variable, as a word that YAML reads as text.
pub const VARIABLE: &str = "variable";
/// The maps whose values are always text, and whose keys may look like indexes.
pub const MAPS_OF_TEXT: [&str; 3] = ["annotations", "data", "labels"];

/// One change to one place.
pub struct Write {
    field: String,
    /// The words in the field's text that make the write, if the text makes others too.
    words: Option<String>,
    /// The place, from the top of the object. A pod spec that is found when the rule runs counts as a Pod's.
    pub path: Vec<String>,
    /// What happens at the path.
    pub effect: Effect,
    /// Whether the value is a text of the policy that is read as YAML once more.
    pub is_read_as_yaml: bool,
}

/// What a write does to its place.
#[derive(PartialEq)]
pub enum Effect {
    /// The place gets a value, which is given if it is known.
    Set(Option<Value>),
    /// The list at the place gains an item, which is given if it is known.
    Insert(Option<Value>),
    /// The place is removed.
    Remove,
}

impl Write {
    /// A write that this field of the policy makes.
    pub fn new(field: &str, path: Vec<String>, effect: Effect) -> Self {
        Self { field: field.to_owned(), words: None, path, effect, is_read_as_yaml: false }
    }

    /// A warning at the part of the policy that makes the write.
    pub(super) fn warning(&self, code: Code, message: impl ToString) -> Diagnostic {
        let diagnostic = Diagnostic::new(&self.field, message).coded(code);
        match &self.words {
            Some(words) => diagnostic.about(words),
            None => diagnostic,
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Effect::Set(value) = &self.effect { value.as_ref() } else { None }
    }

    /// Warns of a misspelt name in the path or in the value. `value_field` is where the value is written, if it has a
    /// field of its own.
    pub fn warn_of_path(&self, object: &Fields, value_field: Option<&str>, findings: &mut Findings) {
        let (fields, value) = match (object.at(&self.path), &self.effect) {
            (Err(message), _) => return warn_of_path(self.warning(Code::UnknownField, message), findings),
            (Ok(list), Effect::Insert(Some(value))) => (list.item(), value),
            (Ok(fields), Effect::Set(Some(value))) => (fields, value),
            _ => return,
        };
        fields.misspelt_keys(value, "", |key| key, &mut |_, key, message| {
            warn_of_path(Diagnostic::new(value_field.unwrap_or(&self.field), message).about(key), findings);
        });
    }

    pub(super) fn pointer(&self) -> String {
        PointerBuf::from_tokens(&self.path).to_string()
    }

    /// The rest of the path, if it leads to or into a map of labels or of annotations.
    pub(super) fn in_labels(&self) -> Option<&[String]> {
        let start = self.path.iter().position(|key| key == "metadata")?;
        let (map, rest) = self.path.get(start + 1..)?.split_first()?;
        matches!(map.as_str(), "labels" | "annotations").then_some(rest)
    }

    /// The writes of a JSON patch that is the text of one field.
    pub fn of_operations(operations: &Value, source: &Source) -> Vec<Self> {
        let write = |operation: &Value| {
            let (verb, pointer) = (operation.get("op")?.as_str()?, operation.get("path")?.as_str()?);
            let write = Self::of_patch(&source.field, verb, pointer, operation.get("value").cloned())?;
            Some(Self { words: pointer.split(VARIABLE).next().map(str::to_owned), ..write })
        };
        operations.as_array().into_iter().flatten().filter_map(write).collect()
    }

    /// The write of one operation of a JSON patch, if it makes any.
    pub fn of_patch(field: &str, verb: &str, pointer: &str, value: Option<Value>) -> Option<Self> {
        let mut path: Vec<_> = pointer.strip_prefix('/')?.split('/').map(unescape).collect();
        let is_into_list = matches!(path.as_slice(), [.., parent, last]
            if (last == "-" || last.parse::<i64>().is_ok()) && !MAPS_OF_TEXT.contains(&parent.as_str()));
        let effect = match verb {
            "add" | "copy" if is_into_list => path.pop().map(|_| Effect::Insert(value))?,
            "add" | "copy" | "move" | "replace" => Effect::Set(value),
            "remove" => Effect::Remove,
            _ => return None,
        };
        Some(Self::new(field, path, effect))
    }
}

/// Whether a segment of a path stands for an item of a list.
pub fn is_index(segment: &str) -> bool {
    matches!(segment, ANY_ITEM | VARIABLE | "-") || segment.trim_start_matches('#').parse::<i64>().is_ok()
}

/// Whether a value is text with a variable in it, which may come to be of any type.
pub(super) fn is_computed(value: &Value) -> bool {
    value.as_str().is_some_and(|text| ["{{", "$(", VARIABLE].iter().any(|sign| text.contains(sign)))
}

//! What a rule writes, whichever kind of step writes it.

use json_patch::jsonptr::PointerBuf;
use serde_json::Value;
use stile_engine::model::{Code, Diagnostic, Input, Source, Usage};
use stile_engine::object::patch::unescape;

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
    /// The keys that a select names, if the write is made for each of its results.
    pub selected_keys: Vec<String>,
    /// Whether the value is a text of the policy that is read as YAML once more.
    pub is_read_as_yaml: bool,
}

/// What a write does to its place.
#[derive(PartialEq)]
pub enum Effect {
    /// The place gets a value, which is given if it is known.
    Set(Option<Value>),
    /// The place gets a value through `replace`, which expects the key to be there.
    Replace(Option<Value>),
    /// The list at the place gains an item, which is given if it is known.
    Insert(Option<Value>),
    /// The place is removed.
    Remove,
}

impl Write {
    /// A write that this field of the policy makes.
    pub fn new(field: &str, path: Vec<String>, effect: Effect) -> Self {
        Self {
            field: field.to_owned(),
            words: None,
            path,
            effect,
            selected_keys: Vec::new(),
            is_read_as_yaml: false,
        }
    }

    /// A warning at the part of the policy that makes the write.
    pub fn warning(&self, code: Code, message: impl ToString) -> Diagnostic {
        let diagnostic = Diagnostic::new(&self.field, message).coded(code);
        match &self.words {
            Some(words) => diagnostic.about(words),
            None => diagnostic,
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Effect::Set(value) | Effect::Replace(value) = &self.effect { value.as_ref() } else { None }
    }

    /// One write for each key of the value, if that is a map.
    pub(super) fn members(&self) -> impl Iterator<Item = Self> {
        self.value().and_then(Value::as_object).into_iter().flatten().map(|(key, member)| Self {
            field: self.field.clone(),
            words: self.words.clone(),
            path: self.path.iter().chain([key]).cloned().collect(),
            effect: Effect::Set(Some(member.clone())),
            selected_keys: Vec::new(),
            is_read_as_yaml: self.is_read_as_yaml,
        })
    }

    /// The last key of the path, not counting indexes.
    pub fn name(&self) -> &str {
        self.path.iter().rfind(|segment| !is_index(segment)).map_or("", String::as_str)
    }

    pub(super) fn pointer(&self) -> String {
        PointerBuf::from_tokens(&self.path).to_string()
    }

    /// The rest of the path, if it leads to or into a map of labels or of annotations.
    pub fn in_labels(&self) -> Option<&[String]> {
        let start = self.path.iter().position(|key| key == "metadata")?;
        let (map, rest) = self.path.get(start + 1..)?.split_first()?;
        matches!(map.as_str(), "labels" | "annotations").then_some(rest)
    }

    /// Whether what a rule does depends on this place in particular.
    pub fn is_read_by(&self, usage: &Usage) -> bool {
        let keys: Vec<_> = self.path.iter().map(String::as_str).filter(|key| !is_index(key)).collect();
        usage.names(Input::Object, &keys)
    }

    pub(super) fn is_under(&self, keys: &[&str]) -> bool {
        self.path.get(..keys.len()).is_some_and(|start| start == keys)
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
            "add" | "copy" | "move" => Effect::Set(value),
            "replace" => Effect::Replace(value),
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

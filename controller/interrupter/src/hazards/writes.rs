//! Everything that a rule writes, whichever kind of step writes it.

use serde_json::Value;
use stile_api::normalized::*;
use stile_cue::{Options, Output, Program};
use stile_engine::{Code, Input, Problem, Usage, without_anchor};
use stile_lang::Budget;

use crate::unescape;

/// Stands in a path for an item of a list that is chosen when the rule runs.
pub(super) const ANY_ITEM: &str = "*";
/// Stands for a variable, as a word that YAML reads as text.
const VARIABLE: &str = "variable";

/// One change to one place.
pub(super) struct Write {
    field: String,
    /// The words of the field's text that make it, if it is only a part of that.
    words: Option<String>,
    /// From the top of the object. A pod spec that is found when the rule runs counts as a Pod's.
    pub(super) path: Vec<String>,
    pub(super) effect: Effect,
    /// The selection for whose results it is made, if any.
    pub(super) for_each: Option<Source>,
}

#[derive(PartialEq)]
pub(super) enum Effect {
    /// With the value, if that is known.
    Set(Option<Value>),
    /// As `Set`, but written for a key that must be there.
    Replace(Option<Value>),
    /// The list at the path gains an item, which is given if it is known.
    Insert(Option<Value>),
    Remove,
}

impl Write {
    pub(super) fn warning(&self, code: Code, message: impl ToString) -> Problem {
        let problem = Problem::new(&self.field, message).coded(code);
        match &self.words {
            Some(words) => problem.about(words),
            None => problem,
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Effect::Set(value) | Effect::Replace(value) = &self.effect { value.as_ref() } else { None }
    }

    /// What it writes at each key of its value.
    pub(super) fn members(&self) -> impl Iterator<Item = Self> {
        self.value().and_then(Value::as_object).into_iter().flatten().map(|(key, member)| Self {
            field: self.field.clone(),
            words: self.words.clone(),
            path: self.path.iter().chain([key]).cloned().collect(),
            effect: Effect::Set(Some(member.clone())),
            for_each: None,
        })
    }

    /// The last key of its path.
    pub(super) fn name(&self) -> &str {
        self.path.iter().rfind(|segment| !is_index(segment)).map_or("", String::as_str)
    }

    pub(super) fn pointer(&self) -> String {
        self.path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
    }

    /// The rest of its path, if it is at or in a map of labels or of annotations.
    pub(super) fn in_labels(&self) -> Option<&[String]> {
        let start = self.path.iter().position(|key| key == "metadata")?;
        let (map, rest) = self.path.get(start + 1..)?.split_first()?;
        matches!(map.as_str(), "labels" | "annotations").then_some(rest)
    }

    /// Whether what a rule does depends on this place in particular.
    pub(super) fn is_read_by(&self, usage: &Usage) -> bool {
        let keys: Vec<_> = self.path.iter().map(String::as_str).filter(|key| !is_index(key)).collect();
        usage.names(Input::Object, &keys)
    }

    pub(super) fn is_under(&self, keys: &[&str]) -> bool {
        self.path.get(..keys.len()).is_some_and(|start| start == keys)
    }

    fn of_patch(field: String, verb: &str, pointer: &str, value: Option<Value>) -> Option<Self> {
        let segments = pointer.strip_prefix('/')?.split('/');
        let mut path: Vec<_> = segments.map(unescape).collect();
        let is_into_list = matches!(path.as_slice(), [.., parent, last]
            if (last == "-" || last.parse::<i64>().is_ok()) && !matches!(parent.as_str(), "annotations" | "data" | "labels"));
        let effect = match verb {
            "add" | "copy" if is_into_list => path.pop().map(|_| Effect::Insert(value))?,
            "add" | "copy" | "move" => Effect::Set(value),
            "replace" => Effect::Replace(value),
            "remove" => Effect::Remove,
            _ => return None,
        };
        Some(Self { field, words: None, path, effect, for_each: None })
    }
}

pub(super) fn is_index(segment: &str) -> bool {
    matches!(segment, ANY_ITEM | VARIABLE | "-") || segment.trim_start_matches('#').parse::<i64>().is_ok()
}

/// Whether a value is text with a variable in it, which may come to be of any type.
pub(super) fn is_computed(value: &Value) -> bool {
    value.as_str().is_some_and(|text| ["{{", "$(", VARIABLE].iter().any(|sign| text.contains(sign)))
}

pub(super) fn steps(rule: &Rule) -> &[Mutation] {
    if let Action::Mutate(steps) = &rule.action { steps } else { &[] }
}

pub(super) fn writes(rule: &Rule) -> Vec<Write> {
    let mut writes = Vec::new();
    for step in steps(rule) {
        match step {
            Mutation::Patch { operations, .. } => writes.extend(operations.iter().filter_map(of_operation)),
            Mutation::CuePatch { program, .. } => writes.extend(of_cue(program)),
            Mutation::Edits { field, edits } => {
                writes.extend(edits.iter().filter_map(|edit| of_edit(edit, field)))
            }
            Mutation::Rewrite(rewrite) => {
                for Leaf { overlay, .. } in leaves(&rewrite.block) {
                    writes.extend(match overlay {
                        Overlay::Merge(data) => of_merge(&data.value, &data.field, &[]),
                        Overlay::JsonPatch(source) => of_patch_text(source),
                    });
                }
            }
        }
    }
    writes
}

fn of_operation(operation: &PatchOperation) -> Option<Write> {
    let value = match &operation.value {
        PatchValue::Json(value) => Some(value.clone()),
        PatchValue::YamlTemplate(source) if source.text.contains("{{") => None,
        PatchValue::YamlTemplate(source) => stile_yaml::first_value(&source.text, &Budget::default()).ok(),
    };
    let verb = match operation.verb {
        PatchVerb::Add => "add",
        PatchVerb::Replace => "replace",
        PatchVerb::Remove => "remove",
    };
    let write = Write::of_patch(format!("{}.path", operation.field), verb, &operation.path, value)?;
    Some(Write { for_each: operation.for_each.clone(), ..write })
}

/// Only the patches of a program that takes no input, since those are the same for every object.
fn of_cue(source: &Source) -> Vec<Write> {
    let takes_input = |program: &Program| {
        ["object", "oldObject", "request", "processing"].iter().any(|name| program.mentions(name))
    };
    let program = Program::compile(&source.text, Options { allow_unused_imports: true }).ok();
    let output = Output { path: &["patches"], members: None };
    let patches =
        program.filter(|it| !takes_input(it)).and_then(|it| it.read(&[], output, &Budget::default()).ok()?);
    patches.map(|patches| of_operations(&patches, source)).unwrap_or_default()
}

fn of_edit(edit: &Edit, field: &str) -> Option<Write> {
    let start: &[&str] = match edit.at {
        Anchor::Object => &[],
        Anchor::PodSpec | Anchor::PodSpecOrSpec => &["spec"],
        Anchor::Container(_) | Anchor::Containers(_) => &["spec", "containers", ANY_ITEM],
    };
    let effect = match &edit.change {
        Change::EnsureMap | Change::RemoveIfEmpty => return None,
        Change::RemoveKeys(keys) if keys.is_empty() => return None,
        Change::SetKeys(entries) => Effect::Set(Some(entries.clone().into())),
        Change::Remove | Change::RemoveKeys(_) | Change::DropItems(_) => Effect::Remove,
        _ => Effect::Set(None),
    };
    let path = start.iter().map(|key| (*key).to_owned()).chain(edit.path.iter().cloned()).collect();
    Some(Write { field: field.to_owned(), words: None, path, effect, for_each: None })
}

fn of_patch_text(source: &Source) -> Vec<Write> {
    let mut pieces = source.text.split("{{");
    let start = pieces.next().unwrap_or_default().to_owned();
    let text = pieces
        .fold(start, |text, piece| text + VARIABLE + piece.split_once("}}").map_or("", |(_, rest)| rest));
    stile_yaml::first_value(&text, &Budget::default())
        .map(|it| of_operations(&it, source))
        .unwrap_or_default()
}

fn of_operations(operations: &Value, source: &Source) -> Vec<Write> {
    let write = |operation: &Value| {
        let (verb, pointer) = (operation.get("op")?.as_str()?, operation.get("path")?.as_str()?);
        let write = Write::of_patch(source.field.clone(), verb, pointer, operation.get("value").cloned())?;
        Some(Write { words: pointer.split(VARIABLE).next().map(str::to_owned), ..write })
    };
    operations.as_array().into_iter().flatten().filter_map(write).collect()
}

/// Whether a key of a merge only tests the object.
pub(super) fn is_condition(key: &str) -> bool {
    without_anchor(key) != key && !key.starts_with('+')
}

fn of_merge(value: &Value, field: &str, path: &[String]) -> Vec<Write> {
    let under = |key: &str| [path, &[key.to_owned()]].concat();
    match value {
        Value::Object(members) => {
            let is_item = path.last().is_some_and(|last| last == ANY_ITEM);
            // The name of an item only says which one is meant.
            let written = members.iter().filter(|(key, _)| !(is_condition(key) || is_item && *key == "name"));
            written
                .flat_map(|(key, member)| {
                    of_merge(member, &format!("{field}.{key}"), &under(without_anchor(key)))
                })
                .collect()
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            let items = items.iter().enumerate();
            items
                .flat_map(|(position, item)| {
                    of_merge(item, &format!("{field}[{position}]"), &under(ANY_ITEM))
                })
                .collect()
        }
        value => {
            let effect = if value.is_null() { Effect::Remove } else { Effect::Set(Some(value.clone())) };
            vec![Write { field: field.to_owned(), words: None, path: path.to_vec(), effect, for_each: None }]
        }
    }
}

/// A merge or a JSON patch, and what stands around it.
pub(super) struct Leaf<'r> {
    pub(super) overlay: &'r Overlay,
    /// Whether it, or a loop around it, has preconditions.
    pub(super) has_conditions: bool,
    /// From the innermost.
    pub(super) loops: Vec<&'r Loop<Overlay>>,
}

pub(super) fn leaves(block: &Block<Overlay>) -> Vec<Leaf<'_>> {
    let mut found = match &block.body {
        Body::Step(overlay) => vec![Leaf { overlay, has_conditions: false, loops: Vec::new() }],
        Body::Loops(loops) => loops.iter().flat_map(leaves_of_loop).collect(),
    };
    found.iter_mut().for_each(|leaf| leaf.has_conditions |= block.only_if != Criteria::default());
    found
}

fn leaves_of_loop(each: &Loop<Overlay>) -> Vec<Leaf<'_>> {
    let mut found = leaves(&each.block);
    found.iter_mut().for_each(|leaf| leaf.loops.push(each));
    found
}

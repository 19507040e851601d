//! Turns what a rule says of a Pod to a controller's pod template. The Pod's namespace is the controller's own.

use serde_json::{Map, Value, json};

use crate::pattern::without_anchor;

const OBJECTS: [&str; 2] = ["request.object", "request.oldObject"];
const METADATA: &str = "metadata";
const NAMESPACE: &str = "namespace";

/// The keys that lead from a controller to its pod template.
pub(super) struct PodTemplate(pub(super) &'static [&'static str]);

/// What a value in the shape of a Pod is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Pattern,
    Merge,
}

impl PodTemplate {
    fn path(&self, object: &str, part: &str) -> String {
        format!("{object}.{}.{part}", self.0.join("."))
    }

    /// The variable for the name in the pod template. A template has no name, though each of its Pods will.
    pub(super) fn name_path(&self) -> String {
        self.path("request.object", "metadata.name")
    }

    /// Rewrites the paths in every text and key of a rule. Kyverno does that as text, and policies rely on it
    /// inside quotes and inner variables.
    pub(super) fn turn_variables(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.turn_text(text),
            Value::Array(items) => {
                for item in items {
                    self.turn_variables(item);
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    self.turn_variables(member);
                }
                let turned = std::mem::take(members).into_iter();
                *members = turned.map(|(key, member)| (self.turn_text(&key), member)).collect();
            }
            _ => {}
        }
    }

    fn turn_text(&self, text: &str) -> String {
        OBJECTS.into_iter().fold(text.to_owned(), |text, object| {
            // The spec comes first, because the path of the template starts with `spec`.
            let text = text.replace(&format!("{object}.spec"), &self.path(object, "spec"));
            let (own, template) = (format!("{object}.{METADATA}"), self.path(object, METADATA));
            // It has no braces, which a variable may hold only one pair deep.
            let namespace = format!("object_from_lists(['{NAMESPACE}'], [{own}.{NAMESPACE}])");
            let with_namespace = format!("({own} && merge({template} || {namespace}, {namespace}))");
            let mut pieces = text.split(&own);
            let start = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(start, |turned, after| {
                let path = if selects_namespace(after) {
                    &own
                } else if text.trim() == own || selects_in_another_way(after) {
                    &with_namespace
                } else {
                    &template
                };
                turned + path + after
            })
        })
    }

    /// Rewrites the paths in a CEL expression, to show what it reads of a controller.
    pub(super) fn turn_expression(&self, text: &str) -> String {
        let paths =
            ["object", "oldObject"].into_iter().flat_map(|object| [(object, "spec"), (object, METADATA)]);
        paths.fold(text.to_owned(), |text, (object, part)| {
            text.replace(&format!("{object}.{part}"), &self.path(object, part))
        })
    }

    /// Puts a pattern or a merge for a Pod where the template is. What it asks of the namespace stays at the top.
    pub(super) fn nest(&self, mut value: Value, purpose: Purpose) -> Value {
        let mut top = value.as_object_mut().map(|pod| take_namespace(pod, purpose)).unwrap_or_default();
        if top.is_empty() || value.as_object().is_none_or(|rest| !rest.is_empty()) {
            let nested = self.0.iter().rfold(value, |inner, key| json!({*key: inner}));
            top.extend(nested.as_object().cloned().unwrap_or_default());
        }
        top.into()
    }
}

/// Whether the text after the path of some metadata goes on to its namespace.
fn selects_namespace(after: &str) -> bool {
    let key = after.trim_start().strip_prefix('.').map(str::trim_start).unwrap_or_default();
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    key.starts_with("\"namespace\"")
        || key.strip_prefix(NAMESPACE).is_some_and(|rest| !rest.starts_with(is_in_name))
}

/// Whether a pipe or a multiselect follows, which may come to the namespace among other keys.
fn selects_in_another_way(after: &str) -> bool {
    let after = after.trim_start();
    after.starts_with(".[")
        || after.starts_with(".{") && !after.starts_with(".{{")
        || after.starts_with('|') && !after.starts_with("||")
}

/// Takes out the members about the Pod's namespace, and gives them as members for the controller.
fn take_namespace(pod: &mut Map<String, Value>, purpose: Purpose) -> Map<String, Value> {
    let is_condition = |key: &str| key.starts_with('(') || key.starts_with("<(");
    let mut top = Map::new();
    pod.retain(|outer, metadata| {
        let is_metadata = without_anchor(outer) == METADATA && !outer.starts_with("X(");
        let Some(members) = metadata.as_object_mut().filter(|members| is_metadata && !members.is_empty())
        else {
            return true;
        };
        members.retain(|key, wanted| {
            if without_anchor(key) != NAMESPACE {
                return true;
            }
            let (parent, key) = if is_condition(key) || is_condition(outer) {
                // As a condition at the top, it is tried before anything in the template can fail.
                ("(metadata)", if is_condition(key) { NAMESPACE } else { key.as_str() })
            } else if purpose == Purpose::Merge {
                // To write a Pod's namespace is not to move its controller.
                return true;
            } else {
                (METADATA, key.as_str())
            };
            if let Value::Object(parent) = top.entry(parent).or_insert_with(|| Map::new().into()) {
                parent.insert(key.to_owned(), wanted.take());
            }
            false
        });
        !members.is_empty()
    });
    top
}

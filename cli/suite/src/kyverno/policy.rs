//! Makes a suite's policy ready to run: without the rules that Stile refuses, and with its values written in.

use serde_json::{Map, Value, json};
use stile_api::kinds::{Dialect, PolicyKind};
use stile_dialect::Settings;
use stile_engine::model::{self, Stage};
use stile_engine::policy::Action;
use stile_files::Manifest;
use stile_files::classify::{Class, classify};
use stile_interrupter::load_all;

use super::cel;
use crate::coverage::BACKGROUND;

/// The variables that come from the request, and that no context entry may be named as.
pub(super) const BUILT_IN: [&str; 6] =
    ["request", "serviceAccountName", "serviceAccountNamespace", "images", "element", "elementIndex"];

pub(super) struct Policy {
    pub(super) manifest: Manifest,
    /// Or why none of it can run.
    pub(super) kind: Result<PolicyKind, String>,
    /// The position of each rule that cannot run, and the field at fault.
    pub(super) refused: Vec<(usize, String)>,
    /// Why Stile would not run it in a cluster, where no values stand in for its variables.
    pub(super) faults: Vec<String>,
    /// For one of Kubernetes' own policies, what puts it in force.
    pub(super) bindings: Vec<(PolicyKind, Manifest)>,
    /// For a policy in CEL, the stage and the name of each rule that it comes to.
    pub(super) cel_rules: Vec<(&'static str, String)>,
}

impl Policy {
    pub(super) fn examine(manifest: Manifest, bindings: &[Manifest]) -> Self {
        let (api_version, name) = (manifest.api_version(), manifest.kind());
        let mut kind = cel::kind_of(&manifest)
            .filter(|kind| {
                kind.has_rules() && matches!(kind.dialect(), Some(Dialect::KYVERNO | Dialect::CEL))
            })
            .ok_or_else(|| format!("Stile cannot run a {name} of {api_version}"));
        let bindings = cel::bindings_of(&manifest, bindings);
        let own = kind.iter().map(|kind| (*kind, &manifest.value));
        let objects = Vec::from_iter(own.chain(bindings.iter().map(|(kind, it)| (*kind, &it.value))));
        let (mut diagnostics, mut cel_rules) = (Vec::new(), Vec::new());
        for result in load_all(&objects, &Settings::default()) {
            match result {
                Ok(loaded) if loaded.id.kind.dialect() == Some(Dialect::CEL) => {
                    let rules = loaded.policies.iter().flat_map(|policy| policy.normalized().all_rules());
                    cel_rules.extend(rules.map(|rule| (stage_of(&rule.action), rule.name().to_owned())));
                }
                Ok(_) => {}
                Err(invalid) => diagnostics.extend(invalid.diagnostics),
            }
        }
        if let Class::Unsupported(diagnostic) = classify(&manifest) {
            diagnostics.push(diagnostic);
        }
        let faults = diagnostics.iter().map(ToString::to_string).collect();
        let mut refused = Vec::new();
        for diagnostic in
            diagnostics.iter().filter(|it| !objects.is_empty() && it.class == Some(model::Class::Unsupported))
        {
            let in_rule = diagnostic.field.strip_prefix("spec.rules[").and_then(|rest| rest.split_once("]."));
            match in_rule.and_then(|(position, field)| Some((position.parse().ok()?, field.to_owned()))) {
                Some(refusal) => refused.push(refusal),
                None => kind = Err(format!("Stile cannot run `{}`", diagnostic.field)),
            }
        }
        Self { manifest, kind, refused, faults, bindings, cel_rules }
    }

    pub(super) fn is_cel(&self) -> bool {
        self.kind.as_ref().is_ok_and(|kind| kind.dialect() == Some(Dialect::CEL))
    }

    pub(super) fn has_a_mutation(&self) -> bool {
        self.runnable().any(|(_, rule)| mutates(rule) || verifies_images(rule))
            || self.cel_rules.iter().any(|(it, _)| *it == Stage::Mutate.name())
    }

    pub(super) fn rules(&self) -> &[Value] {
        self.manifest.value.pointer("/spec/rules").and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Where the rule of this name stands, or the one that it is a copy of.
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let originals = ["", "autogen-cronjob-", "autogen-"].map(|prefix| name.strip_prefix(prefix));
        let position = |name: &str| self.rules().iter().position(|rule| rule_name(rule) == name);
        originals.into_iter().flatten().find_map(position)
    }

    pub(super) fn refusal(&self, position: usize) -> Option<&str> {
        self.refused.iter().find(|(refused, _)| *refused == position).map(|(_, field)| field.as_str())
    }

    /// The rules that can run, each with its position.
    pub(super) fn runnable(&self) -> impl Iterator<Item = (usize, &Value)> {
        let rules = self.rules().iter().enumerate();
        rules.filter(|(position, _)| self.kind.is_ok() && self.refusal(*position).is_none())
    }

    /// The policy with just these rules.
    pub(super) fn with_rules(&self, rules: Vec<Value>) -> Value {
        let mut object = self.manifest.value.clone();
        if let Some(list) = object.pointer_mut("/spec/rules") {
            *list = rules.into();
        }
        object
    }
}

fn stage_of(action: &Action) -> &'static str {
    match action {
        Action::Mutate(_) => Stage::Mutate.name(),
        Action::Check(_) => Stage::Validate.name(),
        Action::Want(_) => BACKGROUND,
    }
}

/// The name of the stage of a ClusterPolicy's rule.
pub(super) fn stage(rule: &Value) -> &'static str {
    let is_given = |key: &str| rule.get(key).and_then(Value::as_object).is_some_and(|body| !body.is_empty());
    match (is_given("mutate"), is_given("validate")) {
        (true, _) if rule.pointer("/mutate/targets/0").is_none() => Stage::Mutate.name(),
        (false, true) => Stage::Validate.name(),
        _ if verifies_images(rule) => Stage::Validate.name(),
        _ => BACKGROUND,
    }
}

pub(super) fn mutates(rule: &Value) -> bool {
    stage(rule) == Stage::Mutate.name()
}

fn verifies_images(rule: &Value) -> bool {
    rule.pointer("/verifyImages/0").is_some()
}

pub(super) fn rule_name(rule: &Value) -> &str {
    rule.get("name").and_then(Value::as_str).unwrap_or_default()
}

/// The rule, with a context entry for each preset variable. Without a cluster, those stand in for its look-ups.
pub(super) fn with_presets(rule: &Value, presets: &Value, has_cluster: bool) -> Value {
    let own = presets.as_object().into_iter().flatten();
    let presets: Map<_, _> = own
        .filter(|(name, value)| !BUILT_IN.contains(&name.as_str()) && !value.is_null())
        .map(|(name, value)| (name.clone(), constant(name, value)))
        .collect();
    let mut rule = rule.clone();
    if !has_cluster {
        replace_look_ups(&mut rule, &presets);
    }
    let context = rule.as_object_mut().map(|rule| rule.entry("context").or_insert(Value::Null));
    match context {
        // First, since an entry of the rule hides an earlier one of its name.
        Some(Value::Array(entries)) => drop(entries.splice(..0, presets.into_values())),
        Some(absent @ Value::Null) => *absent = presets.into_values().collect(),
        _ => {}
    }
    rule
}

/// Goes through a rule or a loop, and the loops inside it.
fn replace_look_ups(block: &mut Value, presets: &Map<String, Value>) {
    for entry in block.get_mut("context").and_then(Value::as_array_mut).into_iter().flatten() {
        let has = |key: &str| entry.get(key).is_some_and(|part| !part.is_null());
        match presets.get(rule_name(entry)) {
            Some(preset) if !has("variable") => *entry = preset.clone(),
            // Kyverno leaves it undefined, so that a default after `||` holds.
            None if has("configMap") => *entry = constant(rule_name(entry), &json!({})),
            _ => {}
        }
    }
    for pointer in
        ["/mutate/foreach", "/validate/foreach", "/generate/foreach", "/mutate/targets", "/foreach"]
    {
        let loops = block.pointer_mut(pointer).and_then(Value::as_array_mut);
        for inner in loops.into_iter().flatten() {
            replace_look_ups(inner, presets);
        }
    }
}

fn constant(name: &str, value: &Value) -> Value {
    json!({"name": name, "variable": {"value": literal(value)}})
}

/// The value, spelt so that nothing in it is taken for a variable or a reference.
fn literal(value: &Value) -> Value {
    let escaped = |text: &str| text.replace("{{", "\\{{").replace("$(", "\\$(");
    match value {
        Value::String(text) => escaped(text).into(),
        Value::Array(items) => items.iter().map(literal).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (escaped(key), literal(member))).collect()
        }
        _ => value.clone(),
    }
}

//! Rules that do less to an existing object than to a new one.

use serde_json::Value;
use stile_engine::model::{Code, Diagnostic, Operation, Usage};
use stile_engine::object::guards::immutable_fields;
use stile_engine::policy::{Policy, Rule};
use stile_engine::step::Condition;

use super::writes::{Effect, Write, is_index};
use super::{Effects, named_kinds};

pub(super) fn check(
    policy: &Policy,
    rule: &Rule,
    usage: &Usage,
    effects: &Effects,
    tool: &str,
) -> Vec<Diagnostic> {
    let writes = &effects.writes;
    if !rule.operations.contains(&Operation::Update) {
        return Vec::new();
    }
    if !rule.operations.contains(&Operation::Create)
        && named_kinds(policy, rule).any(|kind| (kind.group, kind.name) == ("", "Pod"))
        && let Some(write) = writes.iter().find(|write| !may_change_in_a_pod(write))
    {
        let part = write.path.get(1).map_or("spec", String::as_str);
        let warning = format!(
            "the rule runs only on UPDATE, where a Pod refuses this change to `{part}`, so it is left out"
        );
        return vec![write.warning(Code::ImmutablePod, warning)];
    }
    if effects.spares_updates {
        return Vec::new();
    }
    let mut guards =
        Guards { of_variables: effects.has_variables.then_some(usage), all: effects.guards.clone() };
    for condition in policy.select.iter().chain(&rule.when) {
        guards.gather(condition, false);
    }
    let difference = format!("an UPDATE that has the item already is left alone, but {tool} added it again");
    let insertions = writes.iter().filter(|write| matches!(write.effect, Effect::Insert(_)));
    let repeated = insertions
        .filter(|write| !is_guarded(write, writes, &guards))
        .map(|write| write.warning(Code::Difference, &difference));
    repeated.chain(writes.iter().find_map(|write| immutable(policy, rule, write, tool))).collect()
}

fn immutable(policy: &Policy, rule: &Rule, write: &Write, tool: &str) -> Option<Diagnostic> {
    let pointer = write.pointer() + "/";
    let kind = named_kinds(policy, rule).find(|kind| {
        let mut fields = immutable_fields(kind.group, kind.name).filter(|field| field.is_nearly_always_fixed);
        fields.any(|field| pointer.strip_prefix(field.path).is_some_and(|rest| rest.starts_with('/')))
    })?;
    let kind = kind.name;
    let difference = format!(
        "an existing {kind} cannot change here, so an UPDATE leaves the change out, but with {tool} it was refused"
    );
    Some(write.warning(Code::Difference, difference))
}

/// What the conditions of a rule read.
struct Guards<'u> {
    all: Vec<Guard>,
    /// All that the rule reads, if it has variables. Which way their conditions point is not known.
    of_variables: Option<&'u Usage>,
}

/// A condition that may keep a rule from running again on its own result.
#[derive(Clone)]
pub struct Guard {
    /// The keys that the condition selects by name.
    pub keys: Vec<String>,
    /// Whether the condition may hold because something is not there.
    pub is_of_absence: bool,
    /// The only values for which the condition holds, if it names any.
    pub wanted: Option<Vec<String>>,
}

impl Guards<'_> {
    fn gather(&mut self, condition: &Condition, is_negated: bool) {
        let mut add = |keys: Vec<String>, is_of_absence: bool, wanted: Option<&Vec<String>>| {
            self.all.push(Guard {
                keys,
                is_of_absence: is_of_absence || is_negated,
                wanted: wanted.cloned(),
            });
        };
        match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                for part in parts {
                    self.gather(part, is_negated);
                }
            }
            Condition::Not(inner) => self.gather(inner, !is_negated),
            Condition::Field { path, one_of } => add(path.clone(), false, one_of.as_ref()),
            Condition::Labels(tests) => add(tests.iter().map(|test| test.key.clone()).collect(), true, None),
            Condition::LabelGlob(key, value) | Condition::AnnotationGlob(key, value) => {
                add(vec![key.clone()], false, Some(&vec![value.clone()]));
            }
            _ => {}
        }
    }

    /// Whether the rule may stop matching once it has made this write.
    fn may_end_with(&self, write: &Write) -> bool {
        let is_unwanted = |wanted: &Vec<String>| {
            write.value().and_then(Value::as_str).is_some_and(|value| !wanted.iter().any(|own| own == value))
        };
        let mut guards = self.all.iter().filter(|guard| guard.keys.iter().any(|key| key == write.name()));
        guards.any(|guard| guard.is_of_absence || guard.wanted.as_ref().is_some_and(is_unwanted))
            || self.of_variables.is_some_and(|usage| write.is_read_by(usage))
    }
}

/// Whether the rule looks at the list first, starts it afresh, or leaves a mark that it also tests for.
fn is_guarded(write: &Write, writes: &[Write], guards: &Guards<'_>) -> bool {
    let is_selected = write.selected_keys.iter().any(|key| key == write.name());
    let is_reset = |other: &Write| match other.effect {
        Effect::Insert(_) => false,
        Effect::Remove if other.name() == write.name() => true,
        _ => write.path.starts_with(&other.path),
    };
    let is_a_mark =
        |other: &Write| other.in_labels().is_some_and(|rest| rest.len() == 1) && guards.may_end_with(other);
    let has_a_mark = |other: &Write| is_a_mark(other) || other.members().any(|member| is_a_mark(&member));
    is_selected
        || guards.may_end_with(write)
        || writes.iter().any(|other| is_reset(other) || has_a_mark(other))
}

fn may_change_in_a_pod(write: &Write) -> bool {
    let path: Vec<_> = write.path.iter().map(String::as_str).collect();
    match path.as_slice() {
        ["spec", "containers" | "initContainers", item, "image"] => is_index(item),
        ["spec", "tolerations", ..] => write.effect != Effect::Remove,
        ["spec", "schedulingGates", ..] => !matches!(write.effect, Effect::Insert(_)),
        // A Pod that waits at a gate may still narrow its choice of Nodes.
        ["spec", "nodeSelector", ..] | ["spec", "affinity", "nodeAffinity", ..] => true,
        ["spec", "activeDeadlineSeconds" | "ephemeralContainers", ..] => true,
        path => !matches!(path, ["spec", _, ..]),
    }
}

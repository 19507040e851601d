//! Rules that are right for a new object, and go wrong when it is updated.

use serde_json::Value;
use stile_api::normalized::*;
use stile_engine::{Code, Problem};

use super::writes::{Effect, Guard, Write, is_index};

/// A select that has none of these can hardly be a test that something is absent.
const NEGATIONS: [&str; 5] = ["!", "== 0", "==0", "isEmpty", "isUndefined"];

pub(super) fn check(policy: &Policy, rule: &Rule, writes: &[Write]) -> Vec<Problem> {
    if !rule.operations.contains(&Operation::Update) {
        return Vec::new();
    }
    let on_update = || writes.iter().filter(|write| !write.guards.iter().any(tells_the_operation));
    let mut tests = Tests::default();
    policy.select.iter().chain(&rule.when).for_each(|condition| tests.gather(condition, false));
    let repeated = on_update().filter_map(|write| {
        let message = match write.effect {
            Effect::Insert => {
                "is not idempotent: each UPDATE adds the item again; test for it, or run on CREATE only"
            }
            Effect::Compound => "is not idempotent: each UPDATE scales the amount again; run on CREATE only",
            _ => return None,
        };
        (!is_guarded(write, writes, &tests)).then(|| write.warning(Code::NotIdempotent, message))
    });
    let refused = on_update().filter(|write| !may_change_in_a_pod(write));
    let names_no_kind = matches!(policy.scope.kinds, Kinds::Any { .. });
    let is_for_pods = |write: &&Write| match names_no_kind {
        true => write.is_under(&["spec", "containers"]) || write.is_under(&["spec", "initContainers"]),
        false => is_for_updates_of_pods(policy, rule, &tests),
    };
    let refused = refused.filter(is_for_pods).take(1).map(|write| {
        let part = write.path.get(1).map_or("spec", String::as_str);
        let message = format!(
            "an existing Pod refuses this change to `{part}`, so UPDATE leaves it out; run on CREATE only"
        );
        write.warning(Code::ImmutablePod, message)
    });
    repeated.chain(refused).collect()
}

fn tells_the_operation(Guard { text, relation }: &Guard) -> bool {
    use Relation::{AllNotIn, AnyNotIn, NotIn, Unequal};
    let is_negative = matches!(relation, Some(Unequal | NotIn | AnyNotIn | AllNotIn))
        || text.contains("!=")
        || text.contains("false");
    let spares_updates = match is_negative {
        true => text.contains("UPDATE"),
        false => text.contains("CREATE") && !text.contains("UPDATE"),
    };
    text.contains("request.operation") && spares_updates || text.contains("request.oldObject")
}

/// A longer list still passes such a test.
fn wants_only_enough_items(Guard { text, relation }: &Guard) -> bool {
    text.contains("length(")
        && !text.contains("[?")
        && matches!(relation, Some(Relation::Order(Rank::Above | Rank::AtLeast)))
}

/// What the conditions of a rule read.
#[derive(Default)]
struct Tests {
    all: Vec<String>,
    /// Those that may hold because something is not there.
    of_absence: Vec<String>,
    lists_operations: bool,
}

impl Tests {
    fn gather(&mut self, condition: &Condition, is_negated: bool) {
        let (text, is_negative) = match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                return parts.iter().for_each(|part| self.gather(part, is_negated));
            }
            Condition::Not(inner) => return self.gather(inner, !is_negated),
            Condition::Operations(_) => return self.lists_operations |= !is_negated,
            Condition::Select { expression: Source { text, .. }, test, .. } => {
                let wanted =
                    if let TextTest::OneOf(values) = test { values.join(" ") } else { String::new() };
                let limits_length =
                    text.starts_with("length(") && (text.contains("==") || text.contains('<'));
                (
                    format!("{text} {wanted}"),
                    limits_length || NEGATIONS.iter().any(|sign| text.contains(sign)),
                )
            }
            Condition::Field { path, one_of } => {
                ([path.as_slice(), one_of.as_deref().unwrap_or_default()].concat().join(" "), false)
            }
            Condition::Labels(tests) => (tests.iter().map(|test| format!("{} ", test.key)).collect(), false),
            Condition::LabelLike(key, _) | Condition::AnnotationLike(key, _) => (key.clone(), false),
            _ => return,
        };
        self.of_absence.extend((is_negated || is_negative).then(|| text.clone()));
        self.all.push(text);
    }
}

/// Whether the rule looks at the list first, starts it afresh, or leaves a mark that it also tests for.
fn is_guarded(write: &Write, writes: &[Write], tests: &Tests) -> bool {
    let guards = write.guards.iter().filter(|guard| !wants_only_enough_items(guard)).map(|guard| &guard.text);
    let is_tested = tests.of_absence.iter().chain(guards).any(|text| mentions(text, write.name()));
    let is_reset = |other: &Write| match other.effect {
        Effect::Insert | Effect::Compound => false,
        Effect::Remove if other.name() == write.name() => true,
        _ => write.path.starts_with(&other.path),
    };
    let is_a_mark = |other: &Write| {
        let is_wanted =
            |text: &str| other.value().and_then(Value::as_str).is_some_and(|value| mentions(text, value));
        let other_values = tests.all.iter().filter(|text| !is_wanted(text));
        let guards = write.guards.iter().map(|guard| &guard.text);
        let mut ended = tests.of_absence.iter().chain(guards).chain(other_values);
        other.path.iter().any(|key| key == "metadata")
            && !matches!(other.name(), "metadata" | "labels" | "annotations")
            && ended.any(|text| mentions(text, other.name()))
    };
    let has_a_mark = |other: &Write| is_a_mark(other) || other.members().any(|member| is_a_mark(&member));
    is_tested
        || writes.iter().any(|other| is_reset(other) || other.effect != Effect::Insert && has_a_mark(other))
}

pub(super) fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let (before, rest) = text.split_at(start);
        !before.ends_with(char::is_alphanumeric)
            && !rest.split_at(name.len()).1.starts_with(char::is_alphanumeric)
    })
}

/// A rule that names other kinds too has a use for UPDATE, so that alone is no sign of a mistake.
fn is_for_updates_of_pods(policy: &Policy, rule: &Rule, tests: &Tests) -> bool {
    let are_pods: Vec<_> = match &policy.scope.kinds {
        Kinds::Named(names) => names.iter().map(|name| name.matches("", "Pod")).collect(),
        _ => {
            let patterns = rule.kinds.iter().flatten();
            patterns
                .filter(|pattern| pattern.subresource.is_empty())
                .map(|pattern| pattern.kind == "Pod")
                .collect()
        }
    };
    let is_asked_for = tests.lists_operations || !rule.operations.contains(&Operation::Create);
    are_pods.contains(&true) && (is_asked_for || !are_pods.contains(&false))
}

fn may_change_in_a_pod(write: &Write) -> bool {
    let path: Vec<_> = write.path.iter().map(String::as_str).collect();
    match path.as_slice() {
        ["spec", "containers" | "initContainers", item, "image"] => is_index(item),
        ["spec", "tolerations", ..] => write.effect != Effect::Remove,
        ["spec", "schedulingGates", ..] => write.effect != Effect::Insert,
        ["spec", "activeDeadlineSeconds" | "ephemeralContainers", ..] => true,
        path => !matches!(path, ["spec", _, ..]),
    }
}

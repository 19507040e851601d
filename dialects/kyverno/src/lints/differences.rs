//! Warns of patterns, conditions and loops whose text shows that Kyverno gives them another answer.

use serde_json::Value;
use stile_dialect::lints::MAPS_OF_TEXT;
use stile_engine::model::{Code, Diagnostic, Operation};
use stile_engine::step::{Attribute, Compiler, Condition};
use stile_jmespath::{Expression, Sources};
use stile_lang::Budget;

use crate::normalized::{Data, Operator};
use crate::pattern::{Anchor, Scalar, is_limit};
use crate::steps::block::{Block, Body};
use crate::variables::{Names, Query, Tree};

const QUANTITIES: [&str; 4] = ["cpu", "ephemeral-storage", "memory", "storage"];
/// The lists of a Role in which `*` is an ordinary entry.
const LISTS_WITH_STARS: [&str; 3] = ["apiGroups", "resources", "verbs"];
/// The functions that fail on some data that is there.
const FALLIBLE: [&str; 3] = ["parse_json", "parse_yaml", "sort_by"];

fn warn(compiler: &mut Compiler, field: &str, message: &str) {
    Diagnostic::new(field, message).coded(Code::Difference).add_once_to(&mut compiler.warnings);
}

/// The keys through which an expression selects a value that it gives unchanged, perhaps with a default.
fn selected(expression: Option<&Expression>) -> Vec<&str> {
    let selects = |expression: &&Expression| {
        let Sources { members, functions, .. } = expression.sources();
        members.len() == 1 && functions.is_empty()
    };
    expression.filter(selects).map(Expression::keys).unwrap_or_default()
}

/// The keys of a query that is a path with no default, which fails where one of them is missing.
fn bare_path(query: &Query) -> Option<&[String]> {
    let expression = query.fixed()?;
    let [chain] = expression.reads() else { return None };
    let Sources { literals, has_projection, .. } = expression.sources();
    (literals.is_empty() && !has_projection && selected(Some(expression)) == *chain).then_some(chain)
}

fn is_an_annotation(keys: &[&str]) -> bool {
    matches!(keys, ["request", "object", .., "annotations", _])
}

pub(crate) fn of_comparison(
    field: &str,
    (left, operator, right): (&Tree, Operator, &Tree),
    compiler: &mut Compiler,
) {
    let (key, value) = (selected(left.only_expression()), selected(right.only_expression()));
    let is_number = |side: &Tree| side.constant().is_some_and(Value::is_number);
    let is_no_text = right.constant().is_some_and(|value| value.is_number() || value.is_boolean());
    let ends_in = |keys: &[&str], names: &[&str]| keys.last().is_some_and(|last| names.contains(last));
    let has_stars = |keys: &[&str]| {
        ends_in(keys, &LISTS_WITH_STARS) && (keys.contains(&"rules") || keys.first() == Some(&"element"))
    };
    let message = match operator {
        Operator::Equal | Operator::Unequal
            if is_no_text && ends_in(key.split_last().map_or(&[], |(_, parents)| parents), &MAPS_OF_TEXT) =>
        {
            "is text, which equals the number or boolean that it spells in Stile, but equalled none in Kyverno"
        }
        Operator::Order(_)
            if ends_in(&key, &QUANTITIES) && is_number(right)
                || is_number(left) && ends_in(&value, &QUANTITIES) =>
        {
            "compares a quantity with a number by amount in Stile, but Kyverno read `500m` as minutes and `1Gi` as nothing"
        }
        Operator::Equal
        | Operator::Unequal
        | Operator::Order(_)
        | Operator::DurationOrder(_)
        | Operator::AnyIn => return,
        Operator::AllIn | Operator::AllNotIn | Operator::In | Operator::NotIn if is_no_text => {
            "is compared with a set of one in Stile, but in Kyverno the condition never held"
        }
        _ if has_stars(&key) || has_stars(&value) || is_an_annotation(&value) => {
            "takes a `*` from the object literally in Stile, but in Kyverno it matched anything"
        }
        _ => return,
    };
    warn(compiler, field, message);
}

/// Warns of the differences in a pattern, or in the list of an `anyPattern`.
pub(crate) fn of_patterns<'v>(
    data: &Data,
    patterns: impl IntoIterator<Item = &'v Value>,
    variables: &[&Query],
    names: &mut Names<'_>,
) {
    let (is_for_limit, compiler) = (names.loops_over_limits, &mut *names.compiler);
    for pattern in patterns {
        of_pattern(pattern, &data.field, is_for_limit, compiler);
    }
    for query in variables.iter().filter(|query| is_an_annotation(&selected(query.fixed()))) {
        let message =
            "takes an annotation literally in Stile, but Kyverno read it for wildcards and operators";
        warn(compiler, query.field(), message);
    }
}

fn of_pattern(pattern: &Value, field: &str, is_for_limit: bool, compiler: &mut Compiler) {
    if let Value::Array(entries) = pattern {
        if entries.len() > 1 && !entries.first().is_some_and(Value::is_array) {
            warn(
                compiler,
                field,
                "has several items, which all count in Stile, but Kyverno used only the first",
            );
        }
        for entry in entries {
            of_pattern(entry, field, is_for_limit, compiler);
        }
        return;
    }
    for (written, member) in pattern.as_object().into_iter().flatten() {
        let (anchor, key) = Anchor::split(written);
        let is_for_limit = is_for_limit || is_limit(key);
        match (anchor, member) {
            (Anchor::Existence | Anchor::Negation, _) => {}
            (Anchor::None, Value::String(_)) => {
                let scalar = Scalar::new(member).for_limit(is_for_limit);
                if scalar.fails_only_when_absent(&Budget::default()) == Ok(true) {
                    let message = format!(
                        "fails if `{key}` is not set, where Kyverno took it for 0; write `=({key})` if it may be left out"
                    );
                    warn(compiler, field, &message);
                }
            }
            _ => of_pattern(member, field, is_for_limit, compiler),
        }
    }
}

/// Warns of the differences in the loops of a check. `variables` gives the variables that an assertion reads for every
/// item.
pub(crate) fn of_check_loops<T>(block: &Block<T>, variables: fn(&T) -> Vec<&Query>, compiler: &mut Compiler) {
    let Body::Loops(loops) = &block.body else { return };
    for each in loops {
        let Sources { functions, filters, .. } =
            each.list.fixed().map(Expression::sources).unwrap_or_default();
        let needs_optional_field = filters.iter().flatten().any(|field| !matches!(*field, "name" | "image"));
        if needs_optional_field || functions.iter().any(|name| FALLIBLE.contains(name)) {
            let message = "can fail, which is the rule's error in Stile, but Kyverno then checked no item";
            warn(compiler, each.list.field(), message);
        }
        if let (Body::Step(step), true) =
            (&each.block.body, filters.is_empty() && each.block.preconditions.is_empty())
        {
            let may_be_missing = |query: &&Query| {
                bare_path(query).is_some_and(|keys| matches!(keys, [root, _, _, ..] if root == "element"))
            };
            if let Some(query) = variables(step).into_iter().find(may_be_missing) {
                let message = "is an error for any item that lacks it, but in Kyverno only for the last; give it a default";
                warn(compiler, query.field(), message);
            }
        }
        of_check_loops(&each.block, variables, compiler);
    }
}

/// Warns of a rule whose `deny` is never tolerated here, and would hold for the stored object as Kyverno judged it.
pub(crate) fn of_update_rule(field: &str, compiler: &mut Compiler) {
    warn(
        compiler,
        field,
        "denies an UPDATE in Stile, which Kyverno admitted because the stored object failed too",
    );
}

/// Whether a rule's condition may hold for the stored object, which Kyverno judged as created by somebody unknown.
pub(crate) fn may_match_an_unknown_creator(when: &Condition) -> bool {
    for_an_unknown_creator(when) != Some(false)
}

/// Whether a condition holds when somebody unknown creates the object. None if that depends on the object.
fn for_an_unknown_creator(condition: &Condition) -> Option<bool> {
    let joined = |parts: &[Condition], decisive: bool| {
        let results: Vec<_> = parts.iter().map(for_an_unknown_creator).collect();
        if results.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!results.contains(&None)).then_some(!decisive)
        }
    };
    match condition {
        Condition::All(parts) => joined(parts, false),
        Condition::Any(parts) => joined(parts, true),
        Condition::Not(inner) | Condition::Unless(inner) => for_an_unknown_creator(inner).map(|holds| !holds),
        Condition::Operations(operations) => Some(operations.contains(&Operation::Create)),
        Condition::Resources(kinds) if kinds.iter().all(|kind| !kind.subresource.is_empty()) => Some(false),
        Condition::NoUser
        | Condition::Glob(Attribute::User | Attribute::Group | Attribute::Role | Attribute::ClusterRole, _) => {
            Some(false)
        }
        _ => None,
    }
}

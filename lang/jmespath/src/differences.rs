//! Expressions whose text shows that Kyverno gives them another value.

use stile_lang::SourceDiagnostic;

use crate::ast::{Call, Elements, Kind, Node, SeriesOperator};
use crate::functions::{is_layout_of_digits, is_misread_by_kyverno};

pub(crate) fn find(tree: &Node) -> Vec<SourceDiagnostic> {
    let (mut found, mut pending) = (Vec::new(), vec![tree]);
    while let Some(node) = pending.pop() {
        found.extend(difference(node).map(|message| SourceDiagnostic::at(node.span, message)));
        pending.extend(node.children().into_iter().rev());
    }
    found
}

fn difference(node: &Node) -> Option<&'static str> {
    match &node.kind {
        Kind::Not(operand) if is_negated_in_part(node, operand) => {
            Some("`!` negates the whole path in Stile, but in Kyverno only its first key, which gave null")
        }
        Kind::Compare(_, sides) if sides.iter().filter(|side| is_call_of(side, "compare")).count() == 1 => {
            Some("the result of `compare` is a number in Stile, but in Kyverno it was equal to none")
        }
        Kind::Projection(projection) => (matches!(
            (&projection.elements, &projection.each.kind),
            (Elements::Values, Kind::Call(_))
        ))
        .then_some(
            "`*` calls the function once for each member in Stile, but Kyverno also called it on nulls",
        ),
        Kind::Call(call) => difference_in_call(call),
        _ => None,
    }
}

fn difference_in_call(call: &Call) -> Option<&'static str> {
    let constant = |position: usize| call.arguments.get(position)?.kind.constant_text();
    match call.function.name {
        "semver_compare" if constant(1).is_some_and(is_misread_by_kyverno) => Some(
            "this range of versions means what it says in Stile, or is an error, but Kyverno read it otherwise",
        ),
        "time_parse" if constant(0).is_some_and(is_layout_of_digits) => {
            Some("these digits are a layout in Stile, but Kyverno read the time as seconds since 1970")
        }
        _ => None,
    }
}

/// Whether `operand` is a path with a dot or a filter in it, and no parentheses around it. A closing one
/// would make the negation end later than its operand.
fn is_negated_in_part(negation: &Node, operand: &Node) -> bool {
    negation.span.end == operand.span.end && has_loose_step(operand)
}

/// In Kyverno, only an index and `[*]` hold their left side more tightly than `!` does.
fn has_loose_step(node: &Node) -> bool {
    match &node.kind {
        Kind::Series(SeriesOperator::Path, steps) => {
            steps.iter().skip(1).any(|step| !matches!(step.kind, Kind::Index(_) | Kind::Slice(_)))
                || steps.first().is_some_and(has_loose_step)
        }
        Kind::Projection(projection) if matches!(projection.elements, Elements::Items) => {
            has_loose_step(&projection.source)
        }
        Kind::Projection(projection) => !matches!(projection.source.kind, Kind::Current),
        _ => false,
    }
}

fn is_call_of(node: &Node, name: &str) -> bool {
    matches!(&node.kind, Kind::Call(call) if call.function.name == name)
}

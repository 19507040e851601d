//! What can be told about an expression without an input.

use std::collections::HashSet;

use stile_lang::SourceDiagnostic;

use crate::ast::{Kind, Node, SeriesOperator};

/// The chains of keys through which the root is read, each once, in the order of the source.
pub(crate) fn reads(tree: &Node) -> Vec<Vec<String>> {
    let mut chains = Vec::new();
    gather_reads(tree, &mut chains);
    let mut seen = HashSet::new();
    chains.retain(|chain| seen.insert(chain.clone()));
    chains.into_iter().map(|chain| chain.into_iter().map(String::from).collect()).collect()
}

/// Adds the chains of keys that `node` reads when it is evaluated on the root.
fn gather_reads<'t>(node: &'t Node, chains: &mut Vec<Vec<&'t str>>) {
    let operands = match &node.kind {
        Kind::Current | Kind::Index(_) | Kind::Slice(_) => return chains.push(Vec::new()),
        Kind::Field(key) => return chains.push(vec![key]),
        Kind::Series(SeriesOperator::Path, steps) => return gather_path(steps, chains),
        Kind::Object(members) => {
            for (_, node) in members {
                gather_reads(node, chains);
            }
            return;
        }
        // A function applies a reference to items, never to the value that it was called on.
        Kind::Variable(_) | Kind::String(_) | Kind::Literal(_) | Kind::Reference(_) => return,
        Kind::Series(SeriesOperator::Pipe, stages) => stages.get(..1).unwrap_or_default(),
        Kind::Series(SeriesOperator::Or | SeriesOperator::And, nodes) | Kind::List(nodes) => nodes,
        Kind::Not(operand) => std::slice::from_ref(&**operand),
        Kind::Compare(_, sides) => sides.as_slice(),
        Kind::Projection(projection) => std::slice::from_ref(&projection.source),
        Kind::Call(call) => &call.arguments,
    };
    for operand in operands {
        gather_reads(operand, chains);
    }
}

fn gather_path<'t>(steps: &'t [Node], chains: &mut Vec<Vec<&'t str>>) {
    let mut keys = Vec::new();
    let obstacle = steps.iter().find_map(|step| follow(step, &mut keys));
    match obstacle {
        Some(step) if keys.is_empty() => gather_reads(step, chains),
        _ => chains.push(keys),
    }
}

/// Adds the plain keys at the start of `step`, and gives the first part that is something else.
fn follow<'t>(step: &'t Node, keys: &mut Vec<&'t str>) -> Option<&'t Node> {
    match &step.kind {
        Kind::Current => None,
        Kind::Field(key) => {
            keys.push(key);
            None
        }
        Kind::Series(SeriesOperator::Path, steps) => steps.iter().find_map(|step| follow(step, keys)),
        Kind::Projection(projection) if !keys.is_empty() => follow(&projection.source, keys).or(Some(step)),
        _ => Some(step),
    }
}

/// Adds every key that `node` selects, from whatever value.
pub(crate) fn gather_keys<'t>(node: &'t Node, keys: &mut Vec<&'t str>) {
    match &node.kind {
        Kind::Field(key) => keys.push(key),
        _ => {
            for child in node.children() {
                gather_keys(child, keys);
            }
        }
    }
}

/// The defect of a call that leaves the expression without a value on every input.
///
/// Kyverno finds a wrong number of arguments or a bad pattern only when it makes the call. One that may
/// be passed over, or whose fault is hidden, therefore has to load.
pub(crate) fn certain_defect(node: &Node) -> Option<&SourceDiagnostic> {
    match &node.kind {
        Kind::Call(call) => call.defect.as_ref().or_else(|| call.arguments.iter().find_map(certain_defect)),
        Kind::Series(SeriesOperator::Pipe, stages) => stages.iter().find_map(certain_defect),
        // A missing key skips the rest of a path, and the operator around the path may then hide that.
        Kind::Series(SeriesOperator::Path | SeriesOperator::Or | SeriesOperator::And, operands) => {
            certain_defect(operands.first()?)
        }
        Kind::Not(operand) => certain_defect(operand),
        Kind::Compare(_, sides) => sides.iter().find_map(certain_defect),
        Kind::Projection(projection) if !projection.elements.hides_faults() => {
            certain_defect(&projection.source)
        }
        _ => None,
    }
}

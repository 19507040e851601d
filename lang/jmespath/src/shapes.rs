//! Follows an expression's paths through what is known of its input.

use stile_lang::{Shape, SourceDiagnostic};

use crate::Expression;
use crate::ast::{Elements, Kind, Node, Projection, SeriesOperator};

impl Expression {
    /// The shape of the result for a root of this shape. Each misspelt key is added to `slips`.
    pub fn follow<S: Shape>(&self, root: &S, slips: &mut Vec<SourceDiagnostic>) -> S {
        follow(&self.tree, root, slips)
    }
}

fn follow<S: Shape>(node: &Node, current: &S, slips: &mut Vec<SourceDiagnostic>) -> S {
    match &node.kind {
        Kind::Current | Kind::Slice(_) => current.clone(),
        Kind::Field(key) => current.select(key, node.span, slips),
        Kind::Index(_) => current.item(),
        Kind::Series(SeriesOperator::Path | SeriesOperator::Pipe, steps) => {
            steps.iter().fold(current.clone(), |shape, step| follow(step, &shape, slips))
        }
        Kind::Series(SeriesOperator::Or, choices) => any_of(choices, current, slips),
        Kind::List(items) => any_of(items, current, slips).list(),
        Kind::Projection(projection) => project(projection, current, slips),
        Kind::Call(call) => {
            // A function applies a reference to the items of its other argument.
            let mut items = S::default();
            for argument in call.arguments.iter().filter(|it| !matches!(it.kind, Kind::Reference(_))) {
                items = follow(argument, current, slips).item();
            }
            for argument in &call.arguments {
                if let Kind::Reference(inner) = &argument.kind {
                    follow(inner, &items, slips);
                }
            }
            S::default()
        }
        Kind::Variable(_) | Kind::String(_) | Kind::Literal(_) | Kind::Reference(_) => S::default(),
        Kind::Series(SeriesOperator::And, _) | Kind::Not(_) | Kind::Compare(..) | Kind::Object(_) => {
            for child in node.children() {
                follow(child, current, slips);
            }
            S::default()
        }
    }
}

/// The shape of any of these. A literal among them only stands in for a value that is missing.
fn any_of<S: Shape>(nodes: &[Node], current: &S, slips: &mut Vec<SourceDiagnostic>) -> S {
    let computed = nodes.iter().filter(|node| !matches!(node.kind, Kind::Literal(_) | Kind::String(_)));
    computed.map(|node| follow(node, current, slips)).reduce(|a, b| a.either(&b)).unwrap_or_default()
}

fn project<S: Shape>(projection: &Projection, current: &S, slips: &mut Vec<SourceDiagnostic>) -> S {
    let mut item = follow(&projection.source, current, slips).item();
    match &projection.elements {
        Elements::Flattened if item.is_list() => item = item.item(),
        Elements::Filtered(condition) => drop(follow(condition, &item, slips)),
        _ => {}
    }
    follow(&projection.each, &item, slips).list()
}

//! The values that an expression which gives true or false is about.

use crate::Expression;
use crate::ast::{Joint, Kind, Node};

/// Each operand of a pipe's last stage gets a copy of the earlier ones, so their number is bounded.
const MOST_PIPED: usize = 16;

impl Expression {
    /// An expression for the list of those values: the arguments of `contains(a, b)`, or the sides of `a > b`. None
    /// if it computes nothing from them, as a plain path does not.
    pub fn operands(&self) -> Option<Self> {
        let operands = Some(operands_of(&self.tree)).filter(|operands| !operands.is_empty())?;
        Some(Self { tree: in_place_of(&self.tree, Kind::List(operands)), ..self.clone() })
    }
}

fn operands_of(node: &Node) -> Vec<Node> {
    match &node.kind {
        Kind::Not(operand) => operands_of(operand),
        Kind::Call(call) => {
            call.arguments.iter().filter(|it| !matches!(it.kind, Kind::Reference(_))).cloned().collect()
        }
        Kind::Compare(_, sides) => sides.to_vec(),
        Kind::Series(Joint::Or | Joint::And, parts) => parts.iter().flat_map(operands_of).collect(),
        Kind::Series(Joint::Pipe, stages) => {
            let Some((last, earlier)) = stages.split_last() else { return Vec::new() };
            let piped =
                |operand| Kind::Series(Joint::Pipe, earlier.iter().cloned().chain([operand]).collect());
            operands_of(last)
                .into_iter()
                .take(MOST_PIPED)
                .map(|operand| in_place_of(node, piped(operand)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn in_place_of(node: &Node, kind: Kind) -> Node {
    Node { kind, span: node.span, height: node.height }
}

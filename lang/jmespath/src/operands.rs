//! The values that an expression which gives true or false is about.

use crate::Expression;
use crate::ast::{Kind, Node, SeriesOperator};

impl Expression {
    /// An expression for each of the values that a condition is about: the arguments of `contains(a, b)`, or the sides
    /// of `a > b`. A plain path has none. They are made one at a time, since each may be as large as the whole.
    pub fn operands(&self) -> impl Iterator<Item = Self> {
        operands_of(&self.tree).map(|tree| Self { tree, ..self.clone() })
    }
}

fn operands_of(node: &Node) -> Box<dyn Iterator<Item = Node> + '_> {
    match &node.kind {
        Kind::Not(operand) => operands_of(operand),
        Kind::Call(call) => {
            Box::new(call.arguments.iter().filter(|it| !matches!(it.kind, Kind::Reference(_))).cloned())
        }
        Kind::Compare(_, sides) => Box::new(sides.iter().cloned()),
        Kind::Series(SeriesOperator::Or | SeriesOperator::And, parts) => {
            Box::new(parts.iter().flat_map(operands_of))
        }
        Kind::Series(SeriesOperator::Pipe, stages) => {
            Box::new(stages.split_last().into_iter().flat_map(move |(last, earlier)| {
                operands_of(last).map(move |operand| {
                    let kind = Kind::Series(
                        SeriesOperator::Pipe,
                        earlier.iter().cloned().chain([operand]).collect(),
                    );
                    Node { kind, span: node.span, height: node.height }
                })
            }))
        }
        _ => Box::new(std::iter::empty()),
    }
}

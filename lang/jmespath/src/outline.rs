//! What sort of result an expression has, as far as its outermost operators tell.

use crate::Expression;
use crate::ast::{Elements, Kind, Node};

impl Expression {
    /// Whether the expression's result may come out of a function.
    pub fn computes(&self) -> bool {
        on_the_way(&self.tree, |kind| matches!(kind, Kind::Call(_)))
    }

    /// Whether the expression's result may be made of only some of a list's items, by a filter or a slice.
    pub fn filters(&self) -> bool {
        on_the_way(&self.tree, |kind| match kind {
            Kind::Projection(projection) => matches!(projection.elements, Elements::Filtered(_)),
            kind => matches!(kind, Kind::Slice(_)),
        })
    }
}

/// Whether `test` holds for a node whose result is passed on towards that of `node`.
fn on_the_way(node: &Node, test: fn(&Kind) -> bool) -> bool {
    test(&node.kind)
        || match &node.kind {
            Kind::Series(_, nodes) => nodes.iter().any(|node| on_the_way(node, test)),
            Kind::Projection(projection) => on_the_way(&projection.source, test),
            _ => false,
        }
}

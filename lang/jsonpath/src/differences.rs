//! Where a program takes undefined for false, and KubeMod, which fails there, gets another result.

use stile_lang::Span;

use crate::ast::{Expr, ExprKind, Infix, Path, Prefix, Selector};

impl Expr {
    /// The first operand that is taken for false when it is undefined. `tells_apart` says whether what encloses this
    /// treats false and an error differently, which a criterion and a filter do not.
    pub(crate) fn undefined_condition(&self, tells_apart: bool) -> Option<Span> {
        match &self.kind {
            ExprKind::Path(path) => path.undefined_condition(),
            ExprKind::Call(_, operand) => operand.undefined_condition(true),
            ExprKind::Prefix(Prefix::Not, operand) => operand.as_condition(true),
            ExprKind::List(items) => items.iter().find_map(|item| item.undefined_condition(true)),
            ExprKind::Choice(parts) => parts.iter().find_map(|part| part.undefined_condition(true)),
            ExprKind::Chain(first, links) => {
                let mut tells_apart = tells_apart;
                for link in links.iter().rev() {
                    let found = match link.operator {
                        Infix::And | Infix::Or => link.right.as_condition(tells_apart),
                        Infix::In if tells_apart && link.right.may_be_undefined() => Some(link.right.span),
                        _ => link.right.undefined_condition(true),
                    };
                    if found.is_some() {
                        return found;
                    }
                    tells_apart |= link.operator != Infix::And;
                }
                match links.first()?.operator {
                    Infix::And | Infix::Or => first.as_condition(tells_apart),
                    _ => first.undefined_condition(true),
                }
            }
            _ => None,
        }
    }

    fn as_condition(&self, tells_apart: bool) -> Option<Span> {
        if tells_apart && self.may_be_undefined() {
            Some(self.span)
        } else {
            self.undefined_condition(tells_apart)
        }
    }

    fn may_be_undefined(&self) -> bool {
        match &self.kind {
            ExprKind::Path(path) => path.branches.is_empty() && !path.steps.is_empty(),
            ExprKind::Name(keys) => keys.len() > 1,
            _ => false,
        }
    }
}

impl Path {
    pub(crate) fn undefined_condition(&self) -> Option<Span> {
        self.branches.iter().find_map(|branch| match &branch.selector {
            Selector::Filter(condition) => condition.undefined_condition(false),
            _ => None,
        })
    }
}

//! The parts of a select that can work on no object.

use serde_json::Value as Json;
use stile_lang::{SourceDiagnostic, Span};

use super::Parser;
use super::advice::MAX_REMARKS;
use crate::ast::{Expr, ExprKind, Function, Infix, Prefix, Selector};
use crate::eval::Scope;

impl Parser<'_> {
    pub(super) fn defect(&mut self, defect: SourceDiagnostic) {
        if self.diagnostics.defects.len() < MAX_REMARKS {
            self.diagnostics.defects.push(defect);
        }
    }

    /// An expression that fails whenever it is evaluated.
    pub(super) fn invalid(&mut self, span: Span, message: String) -> Expr {
        self.defect(SourceDiagnostic::at(span, message.clone()));
        Expr { kind: ExprKind::Invalid(message), span }
    }

    pub(super) fn check_current(&mut self) {
        if self.at('@') && !self.has_current {
            let message = "`@` is null outside a path's brackets; the object is `$`";
            self.defect(SourceDiagnostic::at(self.token.span, message));
        }
    }

    pub(super) fn check_indexes(&mut self, selector: &Selector) {
        let Selector::Union(keys) = selector else { return };
        let is_positive =
            |size: &Expr| size.as_literal().and_then(Json::as_f64).is_some_and(|size| size >= 1.0);
        for key in keys {
            if matches!(&key.kind, ExprKind::Prefix(Prefix::Negate, size) if is_positive(size)) {
                let message = "a negative index finds nothing; the last item is `[length(@)-1]`";
                self.defect(SourceDiagnostic::at(key.span, message));
            }
        }
    }

    /// Reports a function or a prefix that has an operand that it never takes.
    pub(super) fn check_application(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Prefix(Prefix::Not, operand) => self.check_condition(operand),
            ExprKind::Prefix(_, operand) | ExprKind::Call(_, operand) if operand.as_literal().is_some() => {
                if let Err(fault) = Scope::new(&Json::Null, &self.pattern_budget).evaluate(expr) {
                    self.defect(fault.into());
                }
            }
            _ => {}
        }
    }

    /// Reports operands of a type that the operator never takes. `left` is absent when it is the result of an earlier
    /// operator.
    pub(super) fn check_types(&mut self, left: Option<&Expr>, operator: Infix, right: &Expr) {
        match operator {
            Infix::And | Infix::Or => {
                for operand in left.into_iter().chain([right]) {
                    self.check_condition(operand);
                }
            }
            Infix::In if right.as_literal().is_some_and(|literal| !literal.is_array()) => {
                self.defect(SourceDiagnostic::at(right.span, "`in` needs a list; to search text, use `=~`"));
            }
            _ => {}
        }
    }

    fn check_condition(&mut self, operand: &Expr) {
        let message = match &operand.kind {
            ExprKind::Path(path) if !path.branches.is_empty() => {
                "this path gives a list, where a boolean is needed; use a filter, and `isNotEmpty(...)`"
            }
            ExprKind::Literal(literal) if literal.is_boolean() => return,
            ExprKind::Literal(_)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Call(Function::Length | Function::Date, _) => {
                "this is never a boolean, which `!`, `&&` and `||` need; compare it with something"
            }
            _ => return,
        };
        self.defect(SourceDiagnostic::at(operand.span, message));
    }
}

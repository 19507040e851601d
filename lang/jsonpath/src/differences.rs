//! Where a program's syntax shows that KubeMod gives it another result.

use stile_lang::{SourceDiagnostic, Span};

use crate::ast::{Expr, ExprKind, Function, Infix, Path, Prefix, Selector};

const UNDEFINED: &str =
    "counts as false in Stile when it is absent, but in KubeMod the whole expression then failed";

impl Expr {
    pub(crate) fn differences(&self) -> Vec<SourceDiagnostic> {
        let mut found =
            Vec::from_iter(self.undefined_condition(false).map(|it| SourceDiagnostic::at(it, UNDEFINED)));
        self.gather_differences(&mut found);
        found
    }

    fn gather_differences(&self, found: &mut Vec<SourceDiagnostic>) {
        match &self.kind {
            ExprKind::Path(path) => return path.gather_differences(found),
            ExprKind::Chain(first, links)
                if matches!(first.kind, ExprKind::Call(Function::Length, _))
                    && links.first().is_some_and(|link| link.operator == Infix::In) =>
            {
                let message = "compares numbers in Stile, but in KubeMod `length(...) in` never held";
                found.push(SourceDiagnostic::at(first.span, message));
            }
            _ => {}
        }
        for child in self.children() {
            child.gather_differences(found);
        }
    }

    fn is_negative(&self) -> bool {
        match &self.kind {
            ExprKind::Prefix(Prefix::Negate, operand) => operand.as_literal().is_some(),
            _ => self.as_literal().and_then(|it| it.as_f64()).is_some_and(|number| number < 0.0),
        }
    }

    /// Whether a filter holds only for items whose `key` equals one value.
    fn pins(&self, key: &str) -> bool {
        let ExprKind::Chain(first, links) = &self.kind else { return false };
        let is_key = first.as_path().is_some_and(|path| !path.from_root && path.last_key() == Some(key));
        links.iter().all(|link| link.operator != Infix::Or)
            && (is_key && links.first().is_some_and(|link| link.operator == Infix::Equal)
                || self.children().iter().any(|child| child.pins(key)))
    }

    /// The first operand that is taken for false when it is undefined. `tells_apart` says whether what encloses this
    /// treats false and an error differently, which a criterion and a filter do not.
    fn undefined_condition(&self, tells_apart: bool) -> Option<Span> {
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
    pub(crate) fn differences(&self) -> Vec<SourceDiagnostic> {
        let mut found =
            Vec::from_iter(self.undefined_condition().map(|it| SourceDiagnostic::at(it, UNDEFINED)));
        self.gather_differences(&mut found);
        found
    }

    fn gather_differences(&self, found: &mut Vec<SourceDiagnostic>) {
        for branch in &self.branches {
            if let Selector::Slice(parts) = &branch.selector
                && let [start, end] = parts.as_slice()
                && !start.is_negative()
                && end.is_negative()
            {
                let message = "counts from the end in Stile, but in KubeMod this slice was always empty";
                found.push(SourceDiagnostic::at(end.span, message));
            }
        }
        for child in self.children() {
            child.gather_differences(found);
        }
    }

    pub(crate) fn picks_by(&self, key: &str) -> bool {
        self.branches
            .last()
            .is_some_and(|it| matches!(&it.selector, Selector::Filter(test) if test.pins(key)))
    }

    fn undefined_condition(&self) -> Option<Span> {
        self.branches.iter().find_map(|branch| match &branch.selector {
            Selector::Filter(condition) => condition.undefined_condition(false),
            _ => None,
        })
    }
}

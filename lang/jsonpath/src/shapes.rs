//! Follows a program's paths through what is known of its document.

use stile_lang::{Shape, SourceDiagnostic};

use crate::ast::{Entry, Expr, ExprKind, Path, Selector, Step};

/// One walk over a program, which gathers its misspelt keys.
pub(crate) struct Walk<'w, S> {
    pub(crate) root: &'w S,
    pub(crate) slips: &'w mut Vec<SourceDiagnostic>,
}

impl<S: Shape> Walk<'_, S> {
    pub(crate) fn expression(&mut self, expr: &Expr, current: &S) {
        match &expr.kind {
            ExprKind::Path(path) => drop(self.path(path, current)),
            ExprKind::Name(keys) => {
                keys.iter().fold(self.root.clone(), |shape, key| self.key(key, &shape));
            }
            ExprKind::Map(entries) => {
                for entry in entries {
                    match entry {
                        Entry::Single(_, value) => self.expression(value, current),
                        Entry::Each(_, path) => drop(self.path(path, current)),
                    }
                }
            }
            _ => {
                for child in expr.children() {
                    self.expression(child, current);
                }
            }
        }
    }

    /// The shape of each result of a path.
    pub(crate) fn path(&mut self, path: &Path, current: &S) -> S {
        let mut shape = self.steps(&path.steps, if path.from_root { self.root } else { current }.clone());
        for branch in &path.branches {
            let selected = match &branch.selector {
                Selector::Descent => S::default(),
                Selector::Wildcard | Selector::Slice(_) => shape.item(),
                Selector::Union(keys) => keys
                    .iter()
                    .map(|key| self.key(key, &shape))
                    .reduce(|a, b| a.either(&b))
                    .unwrap_or_default(),
                Selector::Filter(condition) => {
                    self.expression(condition, &shape.item());
                    shape.item()
                }
            };
            shape = self.steps(&branch.steps, selected);
        }
        shape
    }

    fn steps(&mut self, steps: &[Step], start: S) -> S {
        steps.iter().fold(start, |shape, step| match step {
            Step::Key(key) => self.key(key, &shape),
            Step::Script(script) => {
                self.expression(script, &shape);
                S::default()
            }
        })
    }

    fn key(&mut self, key: &Expr, shape: &S) -> S {
        match key.as_literal_text() {
            Some(name) => shape.select(name, key.span, self.slips),
            None => {
                self.expression(key, &S::default());
                shape.item()
            }
        }
    }
}

//! What a program reads of its document.

use crate::ast::{Entry, Expr, ExprKind, Path, Selector, Step};

/// The parts of a document that a program can reach.
#[derive(Debug, Default)]
pub struct Reads<'p> {
    /// The chains of constant keys through which the root is read. The result depends only on what lies along
    /// and under them.
    pub paths: Vec<Vec<&'p str>>,
    /// Every key that the program selects by name, at any depth.
    pub keys: Vec<&'p str>,
}

impl<'p> Reads<'p> {
    /// Whether some path leads to, through or above `keys`.
    pub(crate) fn reach(&self, keys: &[&str]) -> bool {
        self.paths.iter().any(|path| path.iter().zip(keys).all(|(own, key)| own == key))
    }

    pub(crate) fn expression(&mut self, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::List(items) => {
                for item in items {
                    self.expression(item);
                }
            }
            ExprKind::Choice(parts) => {
                for part in parts.iter() {
                    self.expression(part);
                }
            }
            ExprKind::Map(entries) => {
                for entry in entries {
                    self.entry(entry);
                }
            }
            ExprKind::Path(path) => self.path(path),
            ExprKind::Name(parts) => {
                self.paths.push(parts.iter().map_while(Expr::as_literal_text).collect());
                for part in parts.iter() {
                    self.key(part);
                }
            }
            ExprKind::Call(_, operand) | ExprKind::Prefix(_, operand) => self.expression(operand),
            ExprKind::Chain(first, links) => {
                self.expression(first);
                for link in links {
                    self.expression(&link.right);
                }
            }
            _ => {}
        }
    }

    /// A path from `@` reads nothing new: `@` is null, or something that an enclosing path reached.
    pub(crate) fn path(&mut self, path: &'p Path) {
        if path.from_root {
            self.paths.push(path.steps.iter().map_while(Step::name).collect());
        }
        for step in path.steps.iter().chain(path.branches.iter().flat_map(|branch| &branch.steps)) {
            match step {
                Step::Key(key) => self.key(key),
                Step::Script(script) => self.expression(script),
            }
        }
        for branch in &path.branches {
            match &branch.selector {
                Selector::Wildcard | Selector::Descent => {}
                Selector::Filter(condition) => self.expression(condition),
                Selector::Union(parts) | Selector::Slice(parts) => {
                    for part in parts.iter() {
                        self.key(part);
                    }
                }
            }
        }
    }

    fn entry(&mut self, entry: &'p Entry) {
        let (Entry::Single(key, _) | Entry::Each(key, _)) = entry;
        self.expression(key);
        match entry {
            Entry::Single(_, value) => self.expression(value),
            Entry::Each(_, path) => self.path(path),
        }
    }

    fn key(&mut self, key: &'p Expr) {
        self.keys.extend(key.as_literal_text());
        self.expression(key);
    }
}

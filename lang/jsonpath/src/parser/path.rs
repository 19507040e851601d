//! The grammar of paths.

use stile_lang::SourceDiagnostic;

use super::{Parsed, Parser};
use crate::ast::{Branch, Expr, Path, Selector, Step};

impl Path {
    fn push_step(&mut self, step: Step) {
        self.branches.last_mut().map_or(&mut self.steps, |branch| &mut branch.steps).push(step);
    }

    fn push_fan(&mut self, selector: Selector) {
        self.branches.push(Branch { selector, steps: Vec::new() });
    }
}

impl Parser<'_> {
    pub(super) fn at_path(&self) -> bool {
        self.at('$') || self.at('@')
    }

    pub(super) fn path(&mut self) -> Parsed<Path> {
        let mut path = Path { from_root: self.at('$'), steps: Vec::new(), branches: Vec::new() };
        self.check_current();
        self.take();
        let outer = std::mem::replace(&mut self.has_current, true);
        while self.segment(&mut path)? {}
        self.has_current = outer;
        Ok(path)
    }

    /// Adds the next segment to `path`, and says whether there was one.
    fn segment(&mut self, path: &mut Path) -> Parsed<bool> {
        let dotted = self.eat('.');
        let descends = dotted && self.eat('.');
        if descends {
            path.push_fan(Selector::Descent);
        }
        let may_open = descends || !dotted;
        if may_open && self.at('[') {
            self.brackets(path, descends)?;
        } else if may_open && self.at('(') {
            path.push_step(Step::Script(self.enclosed(')')?));
        } else if !dotted {
            return Ok(false);
        } else if self.eat('*') {
            path.push_fan(Selector::Wildcard);
        } else {
            path.push_step(Step::Key(self.field()?));
        }
        Ok(true)
    }

    fn brackets(&mut self, path: &mut Path, descends: bool) -> Parsed<()> {
        let start = self.take().span;
        let selector = self.selector()?;
        self.expect(']')?;
        let span = self.since(start);
        self.check_fan(&selector);
        self.check_indexes(&selector);
        match selector {
            Selector::Slice(_) if descends => {
                return Err(SourceDiagnostic::at(span, "a slice cannot follow `..`"));
            }
            Selector::Slice(parts) if parts.len() > 3 => {
                return Err(SourceDiagnostic::at(
                    span,
                    "a slice has at most three parts: `[start:end:step]`",
                ));
            }
            // After `..` even a lone key is a union, and so is captured.
            Selector::Union(mut keys) if keys.len() == 1 && !descends => {
                path.push_step(Step::Key(keys.remove(0)))
            }
            selector => path.push_fan(selector),
        }
        Ok(())
    }

    /// What stands between brackets. As in KubeMod, a `*` in place of any part makes it all a wildcard.
    fn selector(&mut self) -> Parsed<Selector> {
        if self.at('?') {
            while self.eat('?') {}
            return if self.eat('*') {
                Ok(Selector::Wildcard)
            } else {
                self.expression().map(Selector::Filter)
            };
        }
        let mut parts = Vec::new();
        let mut separator = None;
        while !(separator == Some(':') && self.at(']')) {
            if self.eat('*') {
                return Ok(Selector::Wildcard);
            }
            parts.push(if self.at(':') {
                Expr::literal(if parts.len() == 1 { i32::MAX } else { 0 }, self.token.span)
            } else {
                self.expression()?
            });
            separator = separator.or_else(|| [',', ':'].into_iter().find(|mark| self.at(*mark)));
            if !separator.is_some_and(|mark| self.eat(mark)) {
                break;
            }
        }
        Ok(if separator == Some(':') { Selector::Slice(parts) } else { Selector::Union(parts) })
    }
}

//! What the text binds each name to. These scopes match those of the resolver, one for one.

use std::rc::Rc;

use crate::syntax::ast::{Clause, Expr, Pattern, Struct};

/// The innermost scope, which leads to those around it. The default lies outside the program.
#[derive(Clone, Default)]
pub(super) struct Scope<'p>(Option<Rc<(Names<'p>, Scope<'p>)>>);

#[derive(Clone, Copy)]
pub(super) enum Names<'p> {
    Struct(&'p Struct),
    /// A `let` clause, with its value.
    Let(&'p Expr),
    /// A `for` clause, with its source.
    For(&'p Expr),
    /// An alias, of whose value the text tells nothing.
    Alias,
}

impl<'p> Scope<'p> {
    pub(super) fn with(&self, names: Names<'p>) -> Self {
        Self(Some(Rc::new((names, self.clone()))))
    }

    /// The scope of what follows a clause.
    pub(super) fn after(&self, clause: &'p Clause) -> Self {
        match clause {
            Clause::For { source, .. } => self.with(Names::For(source)),
            Clause::Let(_, value) => self.with(Names::Let(value)),
            Clause::If(_) => self.clone(),
        }
    }

    /// The scope of a pattern's value.
    pub(super) fn within(&self, pattern: &Pattern) -> Self {
        if pattern.key.is_some() { self.with(Names::Alias) } else { self.clone() }
    }

    /// The scope that lies this many further out.
    pub(super) fn up(&self, count: usize) -> Self {
        (0..count).fold(self.clone(), |scope, _| scope.0.as_ref().map(|it| it.1.clone()).unwrap_or_default())
    }

    pub(super) fn names(&self) -> Option<Names<'p>> {
        self.0.as_ref().map(|it| it.0)
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.up(1).0.is_none()
    }
}

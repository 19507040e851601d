//! Finds the selections from inputs, also through `for`, `let` and fields that only stand for a part of one.

use stile_lang::Span;

use super::scopes::{Names, Scope};
use super::{Outcome, Read, Reader, Selector};
use crate::syntax::ast::{
    Clause, Comprehension, Declaration, Element, Expr, FieldName, Kind, Reference, Step, StepKind, Struct,
    Target,
};
use crate::syntax::defines::{Defines, declares};

impl<'p> Reader<'_, 'p> {
    /// Notes every reference and selection in an expression.
    pub(super) fn visit(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Outcome {
        let _depth = self.budget.descend()?;
        match &expr.kind {
            Kind::Reference(Reference { target: Target::Field(name), .. }) => {
                self.references.entry(&name.text).or_default().insert(expr.span.start);
            }
            Kind::Path(base, steps) => {
                let read = self.origin(expr, scope)?;
                self.reads.extend(read);
                self.visit(base, scope)?;
                for step in steps {
                    match &step.kind {
                        StepKind::Field(_) => {}
                        StepKind::Index(index) => self.visit(index, scope)?,
                        StepKind::Slice(low, high) => {
                            self.visit_all(low.iter().chain(high).map(Box::as_ref), scope)?;
                        }
                    }
                }
            }
            Kind::Struct(literal) => self.visit_struct(literal, &scope.with(Names::Struct(literal)))?,
            Kind::List(list) => {
                for element in &list.elements {
                    match element {
                        Element::Value(value) => self.visit(value, scope)?,
                        Element::Comprehension(inner) => self.visit_comprehension(inner, scope)?,
                    }
                }
                self.visit_all(&list.rest, scope)?;
            }
            Kind::Call(callee, arguments) => {
                self.visit_all([&**callee].into_iter().chain(arguments), scope)?
            }
            Kind::Chain(first, rest) => {
                self.visit_all([&**first].into_iter().chain(rest.iter().map(|(_, it)| it)), scope)?;
            }
            Kind::Unary(_, operand) | Kind::Bound(_, operand) | Kind::IsBottom(operand, _) => {
                self.visit(operand, scope)?;
            }
            Kind::And(parts) | Kind::Interpolation { parts, .. } => self.visit_all(parts, scope)?,
            Kind::Or(terms) => self.visit_all(terms.iter().map(|term| &term.value), scope)?,
            Kind::Alias(_, value) => self.visit(value, &scope.with(Names::Alias))?,
            _ => {}
        }
        Ok(())
    }

    fn visit_all(&mut self, all: impl IntoIterator<Item = &'p Expr>, scope: &Scope<'p>) -> Outcome {
        all.into_iter().try_for_each(|expr| self.visit(expr, scope))
    }

    fn visit_struct(&mut self, literal: &'p Struct, scope: &Scope<'p>) -> Outcome {
        self.visit_all(literal.lets.iter().map(|binding| &binding.value), scope)?;
        literal.declarations.iter().try_for_each(|declaration| match declaration {
            Declaration::Field(field) => self.visit(&field.value, scope),
            Declaration::Dynamic(field) => self.visit_all([&field.label, &field.value], scope),
            Declaration::Pattern(pattern) => {
                self.visit(&pattern.filter, scope)?;
                self.visit(&pattern.value, &scope.within(pattern))
            }
            Declaration::Embed(value) => self.visit(value, scope),
            Declaration::Comprehension(inner) => self.visit_comprehension(inner, scope),
        })
    }

    fn visit_comprehension(&mut self, comprehension: &'p Comprehension, scope: &Scope<'p>) -> Outcome {
        // Each clause nests the next, so the limit of depth also bounds the chain of scopes.
        let (mut scope, mut depths) = (scope.clone(), Vec::new());
        for clause in &comprehension.clauses {
            let (Clause::For { source: expr, .. } | Clause::If(expr) | Clause::Let(_, expr)) = clause;
            self.visit(expr, &scope)?;
            depths.push(self.budget.descend()?);
            scope = scope.after(clause);
        }
        self.visit(&comprehension.body, &scope)
    }

    /// The part of an input that an expression stands for, if the text tells.
    pub(super) fn origin(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Outcome<Option<Read<'p>>> {
        let _depth = self.budget.descend()?;
        self.budget.step()?;
        match &expr.kind {
            Kind::Reference(reference) => self.origin_of_name(reference, expr.span, &scope.up(reference.up)),
            Kind::Path(base, steps) => {
                let Some(mut read) = self.origin(base, scope)? else { return Ok(None) };
                read.steps.extend(steps.iter().filter_map(|step| self.selector(step, expr.span)));
                self.budget.allocate(size_of_val(read.steps.as_slice()))?;
                Ok(Some(read))
            }
            Kind::Call(callee, arguments) => match (&callee.kind, arguments.as_slice()) {
                (Kind::Function(function), [argument]) if function.converts() => {
                    let mut read = self.origin(argument, scope)?;
                    read.iter_mut()
                        .for_each(|it| it.steps.push((Selector::Call(function.full_name()), callee.span)));
                    Ok(read)
                }
                _ => Ok(None),
            },
            // This is how a program reads what may be absent: `*object.spec.volumes | []`.
            Kind::Or(terms) => match terms.as_slice() {
                [only, other] | [other, only] if is_empty(&other.value) => self.origin(&only.value, scope),
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    fn origin_of_name(
        &mut self,
        reference: &'p Reference,
        span: Span,
        home: &Scope<'p>,
    ) -> Outcome<Option<Read<'p>>> {
        let (value, scope) = match (home.names(), &reference.target) {
            (_, Target::Field(name)) if home.is_top_level() && self.inputs.contains(&&*name.text) => {
                return Ok(Some(Read { input: &name.text, steps: Vec::new() }));
            }
            (Some(Names::Struct(literal)), Target::Field(name)) if name.hidden || home.is_top_level() => {
                (self.sole_value(literal, name)?, home.clone())
            }
            (Some(Names::Struct(literal)), Target::Let(index)) => {
                (literal.lets.get(*index).map(|binding| &binding.value), home.clone())
            }
            (Some(Names::Let(value) | Names::For(value)), Target::Value) => (Some(value), home.up(1)),
            _ => return Ok(None),
        };
        let Some(value) = value else { return Ok(None) };
        let mut read = self.following(value, |it| it.origin(value, &scope))?.flatten();
        if let (Some(read), Some(Names::For(_))) = (&mut read, home.names()) {
            read.steps.push((Selector::Any, span));
        }
        Ok(read)
    }

    /// The value of a field that a struct declares just once.
    fn sole_value(&self, literal: &'p Struct, name: &FieldName) -> Outcome<Option<&'p Expr>> {
        let mut visited = 0;
        let is_named =
            |it: &&Declaration| declares(it, [name.label()].into_iter(), &mut visited) == Defines::Named;
        let named: Vec<_> = literal.declarations.iter().filter(is_named).collect();
        self.budget.scan(visited * size_of::<usize>())?;
        Ok(if let [Declaration::Field(field)] = *named { Some(&field.value) } else { None })
    }

    /// Does some work on the target of a reference, unless the reference lies within that.
    pub(super) fn following<T>(
        &mut self,
        target: &'p Expr,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        if self.trail.iter().any(|passed| std::ptr::eq(*passed, target)) {
            return Ok(None);
        }
        self.trail.push(target);
        let outcome = work(self);
        self.trail.pop();
        outcome.map(Some)
    }

    /// What a step of the path at `whole` selects. A slice stays in its list.
    fn selector(&self, step: &'p Step, whole: Span) -> Option<(Selector<'p>, Span)> {
        Some(match &step.kind {
            StepKind::Field(FieldName { text, .. }) => {
                let before = self.source.get(..step.end).and_then(|before| before.strip_suffix(&**text));
                (Selector::Field(text), Span::new(before.map_or(whole.start, str::len), step.end))
            }
            StepKind::Index(Expr { kind: Kind::String(text), span }) => (Selector::Index(text), *span),
            StepKind::Index(index) => (Selector::Any, index.span),
            StepKind::Slice(..) => return None,
        })
    }
}

fn is_empty(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::List(list) => list.elements.is_empty(),
        Kind::Struct(literal) => literal.declarations.is_empty(),
        _ => false,
    }
}

//! Gathers what is said of a value: by each of its terms, in every branch, and through references.

use serde_json::Value as Json;
use stile_lang::Span;

use super::scopes::{Names, Scope};
use super::{Declared, Key, Outcome, Part, Reader, Sort, Written};
use crate::syntax::ast::{
    Clause, Comparison, Comprehension, Declaration, Element, Expr, Kind, Label, List, Presence, Reference,
    Step, StepKind, Struct, Target, Unary,
};

impl<'p> Reader<'_, 'p> {
    pub(super) fn parts(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Outcome<Vec<Part<'p>>> {
        let _depth = self.budget.descend()?;
        self.budget.step()?;
        self.budget.allocate(size_of::<Part<'_>>())?;
        if let Some(read) = self.origin(expr, scope)? {
            return Ok(vec![Part::Read(read, expr.span)]);
        }
        let (written, sort) = match &expr.kind {
            Kind::Struct(literal) => return self.of_struct(literal, expr.span, scope),
            Kind::List(list) => return self.of_list(list, expr.span, scope),
            Kind::Reference(reference) => return self.of_name(reference, &scope.up(reference.up)),
            Kind::Path(base, steps) => return self.of_path(base, steps, scope),
            Kind::Alias(_, value) => return self.parts(value, &scope.with(Names::Alias)),
            Kind::Constant(_, value) => return self.parts(value, &Scope::default().with(Names::Alias)),
            Kind::And(terms) => return Ok(self.of_each(terms, scope)?.into_iter().flatten().collect()),
            Kind::Or(terms) => return self.of_each(terms.iter().map(|term| &term.value), scope).map(either),
            Kind::Bottom => return Ok(Vec::new()),
            Kind::Null => (Written::Constant(Json::Null), Sort::Any),
            Kind::Bool(flag) => (Written::Constant((*flag).into()), Sort::Bool),
            Kind::Int(small) => (Written::Constant((*small).into()), Sort::Number),
            Kind::String(text) => {
                self.budget.allocate(text.len())?;
                (Written::Constant((**text).into()), Sort::Text)
            }
            Kind::Decimal(number) => {
                (Written::Concrete, if number.is_int { Sort::Number } else { Sort::Float })
            }
            Kind::Unary(Unary::Minus | Unary::Plus, _) => (Written::Concrete, Sort::Number),
            Kind::Bytes(_) | Kind::Interpolation { .. } => (Written::Concrete, Sort::Text),
            Kind::Type(kinds) => (Written::Type, (*kinds).into()),
            Kind::Bound(comparison, _) if comparison.takes_regex() => (Written::Test, Sort::Text),
            Kind::Bound(comparison, limit) => {
                let is_range = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                let sort = match self.parts(limit, scope)?.as_slice() {
                    [Part::Value(_, Sort::Float, _)] => Sort::Number,
                    [Part::Value(_, sort, _)] => *sort,
                    _ => Sort::Any,
                };
                (if is_range { Written::Range } else { Written::Test }, sort)
            }
            Kind::Function(function) => (Written::Test, function.subject().into()),
            Kind::Call(callee, arguments) => match (&callee.kind, arguments.as_slice()) {
                (Kind::Function(function), _) if function.validates_with(arguments.len()) => {
                    (Written::Test, function.subject().into())
                }
                (Kind::Function(function), [value]) if function.is_builtin("close") => {
                    return self.parts(value, scope);
                }
                (Kind::Function(function), _) if function.is_builtin("error") => return Ok(Vec::new()),
                _ => return Ok(vec![Part::Computed]),
            },
            _ => return Ok(vec![Part::Computed]),
        };
        Ok(vec![Part::Value(written, sort, expr.span)])
    }

    fn of_each(
        &mut self,
        all: impl IntoIterator<Item = &'p Expr>,
        scope: &Scope<'p>,
    ) -> Outcome<Vec<Vec<Part<'p>>>> {
        all.into_iter().map(|expr| self.parts(expr, scope)).collect()
    }

    fn of_struct(&mut self, literal: &'p Struct, span: Span, outer: &Scope<'p>) -> Outcome<Vec<Part<'p>>> {
        let scope = &outer.with(Names::Struct(literal));
        // What is embedded may be of any type, and then so is the whole.
        let mut parts =
            Vec::from_iter((!literal.embeds).then_some(Part::Value(Written::Concrete, Sort::Struct, span)));
        for declaration in &literal.declarations {
            let (key, span, presence, value) = match declaration {
                Declaration::Embed(value) => {
                    parts.extend(self.parts(value, scope)?);
                    continue;
                }
                Declaration::Comprehension(inner) => {
                    let mut body = self.parts(&inner.body, &body_scope(inner, scope))?;
                    self.budget.steps(body.len() * inner.clauses.len())?;
                    for part in &mut body {
                        let Part::Field(field) = part else { continue };
                        field.is_circular |= inner.clauses.iter().any(|clause| {
                            let (Clause::For { source: expr, .. } | Clause::If(expr) | Clause::Let(_, expr)) =
                                clause;
                            self.refers_to(expr, &field.key)
                        });
                    }
                    parts.append(&mut body);
                    continue;
                }
                Declaration::Field(field) => {
                    let key = if field.name.hidden { Key::Hidden } else { Key::Name };
                    (key(&field.name.text), field.span, field.presence, self.parts(&field.value, scope)?)
                }
                Declaration::Dynamic(field) => {
                    (Key::Computed, field.label.span, field.presence, self.parts(&field.value, scope)?)
                }
                Declaration::Pattern(pattern) => {
                    let names = listed(&self.parts(&pattern.filter, scope)?).unwrap_or_default();
                    let value = self.parts(&pattern.value, &scope.within(pattern))?;
                    (Key::Pattern(names), pattern.filter.span, Presence::Optional, value)
                }
            };
            let is_circular =
                matches!(declaration, Declaration::Field(field) if self.refers_to(&field.value, &key));
            parts.push(Part::Field(Declared { key, span, presence, value, is_circular }));
        }
        Ok(parts)
    }

    /// Whether an expression has a reference to a field with this label.
    fn refers_to(&self, Expr { span, .. }: &Expr, key: &Key<'_>) -> bool {
        let starts = if let Key::Name(name) = key { self.references.get(*name) } else { None };
        starts.and_then(|it| it.range(span.start..).next()).is_some_and(|start| *start < span.end)
    }

    fn of_list(&mut self, list: &'p List, span: Span, scope: &Scope<'p>) -> Outcome<Vec<Part<'p>>> {
        let items = list.elements.iter().map(|element| match element {
            Element::Value(value) => self.parts(value, scope),
            Element::Comprehension(inner) => self.parts(&inner.body, &body_scope(inner, scope)),
        });
        let items = items.collect::<Outcome<_>>()?;
        let rest = self.of_each(&list.rest, scope)?.pop().unwrap_or_default();
        let is_generated = list.elements.iter().any(|it| matches!(it, Element::Comprehension(_)));
        Ok(vec![Part::Value(Written::Concrete, Sort::List, span), Part::Items { items, rest, is_generated }])
    }

    fn of_name(&mut self, reference: &'p Reference, home: &Scope<'p>) -> Outcome<Vec<Part<'p>>> {
        let mut values = Vec::new();
        match (home.names(), &reference.target) {
            (Some(Names::Struct(literal)), Target::Field(name)) => {
                self.find_values(literal, name.label(), home, &mut values)?;
            }
            (Some(Names::Struct(literal)), Target::Let(index)) => {
                values.extend(literal.lets.get(*index).map(|binding| (&binding.value, home.clone())));
            }
            (Some(Names::Let(value)), Target::Value) => values.push((value, home.up(1))),
            _ => {}
        }
        // Any struct but the top level may be unified with another, which then adds to its fields.
        let is_whole = home.is_top_level() || !matches!(reference.target, Target::Field(_));
        let mut parts = Vec::from_iter((values.is_empty() || !is_whole).then_some(Part::Computed));
        for (value, scope) in values {
            parts
                .extend(self.following(value, |it| it.parts(value, &scope))?.unwrap_or(vec![Part::Computed]));
        }
        Ok(named(parts))
    }

    /// Adds the value of each declaration of a field, with its scope, whatever condition it is under.
    fn find_values(
        &self,
        literal: &'p Struct,
        label: Label<'_>,
        scope: &Scope<'p>,
        values: &mut Vec<(&'p Expr, Scope<'p>)>,
    ) -> Outcome {
        self.budget.scan(literal.declarations.len() * size_of::<usize>())?;
        for declaration in &literal.declarations {
            let (inner, scope) = match declaration {
                Declaration::Field(field) if field.name.label() == label => {
                    values.push((&field.value, scope.clone()));
                    continue;
                }
                Declaration::Embed(value) => (value, scope.clone()),
                Declaration::Comprehension(inner) => (&inner.body, body_scope(inner, scope)),
                _ => continue,
            };
            self.budget.step()?;
            if let Kind::Struct(inner) = &inner.kind {
                self.find_values(inner, label, &scope.with(Names::Struct(inner)), values)?;
            }
        }
        Ok(())
    }

    fn of_path(&mut self, base: &'p Expr, steps: &'p [Step], scope: &Scope<'p>) -> Outcome<Vec<Part<'p>>> {
        let mut parts = self.parts(base, scope)?;
        // This is how CUE spells a switch: `[if a {x}, y][0]`.
        if let (Kind::List(list), [Step { kind: StepKind::Index(_), .. }]) = (&base.kind, steps)
            && matches!(list.elements.first(), Some(Element::Comprehension(_)))
            && let Some(Part::Items { items, .. }) = parts.pop()
        {
            return Ok(either(items));
        }
        for step in steps {
            let Some(label) = step.label() else { return Ok(vec![Part::Computed]) };
            self.budget.steps(parts.len())?;
            parts =
                select(parts, &if label.hidden { Key::Hidden(label.text) } else { Key::Name(label.text) });
        }
        Ok(named(parts))
    }
}

/// The same parts, as a reference leads to them.
fn named(mut parts: Vec<Part<'_>>) -> Vec<Part<'_>> {
    for part in &mut parts {
        if let Part::Either { is_named, .. } = part {
            *is_named = true;
        }
    }
    parts
}

fn body_scope<'p>(comprehension: &'p Comprehension, scope: &Scope<'p>) -> Scope<'p> {
    comprehension.clauses.iter().fold(scope.clone(), |scope, clause| scope.after(clause))
}

/// A choice among the alternatives that are not bottom.
fn either(mut alternatives: Vec<Vec<Part<'_>>>) -> Vec<Part<'_>> {
    alternatives.retain(|parts| !parts.is_empty());
    if alternatives.len() > 1 {
        vec![Part::Either { alternatives, is_named: false }]
    } else {
        alternatives.pop().unwrap_or_default()
    }
}

/// What some parts say of one field.
fn select<'p>(parts: Vec<Part<'p>>, key: &Key<'_>) -> Vec<Part<'p>> {
    let of_part = |part| match part {
        Part::Field(field) if field.key == *key => field.value,
        Part::Field(Declared { key: Key::Name(_) | Key::Hidden(_), .. }) | Part::Value(..) => Vec::new(),
        _ => vec![Part::Computed],
    };
    let selected: Vec<_> = parts.into_iter().flat_map(of_part).collect();
    if selected.is_empty() { vec![Part::Computed] } else { selected }
}

/// The strings that a pattern's filter lists, if it is only such a list.
fn listed(filter: &[Part<'_>]) -> Option<Vec<String>> {
    match filter {
        [Part::Value(Written::Constant(Json::String(name)), ..)] => Some(vec![name.clone()]),
        [Part::Either { alternatives: all, .. }] => {
            all.iter().map(|it| listed(it)).collect::<Option<Vec<_>>>().map(|it| it.concat())
        }
        _ => None,
    }
}

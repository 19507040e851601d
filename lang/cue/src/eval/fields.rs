//! Merges struct literals: their fields, patterns and `let`s.

use std::ptr;

use stile_lang::Span;

use super::Evaluator;
use super::chain::Chain;
use super::closedness::Role;
use super::error::{Outcome, Severity, recover};
use super::node::{Body, Conjunct, Context, Flag, Name, Names, Node, Scope, Site, Source};
use super::schedule::Work;
use super::solve::{Shape, reset};
use super::value::Value;
use crate::kinds::Kinds;
use crate::syntax::ast::{Declaration, Expr, Kind, Label, Pattern, Presence, Struct};

/// A struct with at least this many fields has an index.
const WIDE: usize = 24;

/// One struct that was merged into a body. Closedness and the order of fields are read off these.
pub(crate) struct Literal<'a> {
    /// The struct's syntax and its place in the source. `None` for data.
    pub syntax: Option<(&'a Struct, Span)>,
    pub context: Context<'a>,
    /// Whether the struct allows any field.
    pub open: bool,
    /// The labels of the struct's dynamic fields or, for data, of all its fields.
    pub computed: Chain<'a, (Label<'a>, Option<&'a Expr>)>,
}

/// A pattern constraint.
pub(crate) struct PatternConstraint<'a> {
    pattern: &'a Pattern,
    site: Site<'a>,
    /// What a label must unify with.
    pub labels: Value<'a>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn insert_struct(
        &self,
        body: &'a Body<'a>,
        syntax: &'a Struct,
        span: Span,
        outer: &'a Scope<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let context = if syntax.embeds { self.enclose(context, Role::Host, body) } else { context };
        let scope = self.struct_scope(body, syntax, outer, context)?;
        let literal =
            Literal { syntax: Some((syntax, span)), context, open: syntax.open, computed: Chain::default() };
        let literal = body.literals.push(self, literal);
        let (mut has_data, mut embeds_value) = (false, false);
        for declaration in &syntax.declarations {
            self.step()?;
            match declaration {
                Declaration::Field(field) => {
                    has_data |= !field.name.hidden && field.presence != Presence::Optional;
                    let conjunct = context.inherited().with(Source::Expr(&field.value, scope));
                    self.add_field(body, field.name.label(), field.presence, conjunct)?;
                }
                Declaration::Dynamic(field) => {
                    has_data |= field.presence != Presence::Optional;
                    self.defer(body, Work::Field(declaration, field, literal, scope), context);
                }
                Declaration::Pattern(pattern) => {
                    self.add_filter(body, pattern, Site { scope, node: body.node, context })?
                }
                Declaration::Embed(value) => {
                    embeds_value = true;
                    self.insert(
                        body,
                        self.enclose(context, Role::Embedded, body).with(Source::Expr(value, scope)),
                    )?;
                }
                Declaration::Comprehension(comprehension) => {
                    self.reserve_fields(body, &comprehension.body)?;
                    self.defer(body, Work::Comprehension(comprehension, scope), context);
                }
            }
        }
        // Hidden fields that a comprehension adds leave its host free to be something else.
        let only_hides = context.is_yielded_in(body)
            && !syntax.declarations.is_empty()
            && syntax.declarations.iter().all(|declaration| matches!(declaration, Declaration::Field(_)));
        if has_data || !(syntax.embeds || only_hides) {
            self.ground(body, Value::Record(&[]), context, Some(span))?;
        } else {
            body.set(if embeds_value { Flag::Embeds } else { Flag::StructByDefault });
        }
        Ok(())
    }

    fn struct_scope(
        &self,
        body: &'a Body<'a>,
        syntax: &'a Struct,
        outer: &'a Scope<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, &'a Scope<'a>> {
        self.budget.steps(syntax.lets.len())?;
        let new_let = |_| self.alloc(Node::new(Some(body.node), Name::Anonymous));
        let lets: &[&Node<'_>] = self.arena.bump.alloc_slice_fill_with(syntax.lets.len(), new_let);
        let scope = self.alloc(Scope { parent: Some(outer), names: Names::Struct(body, lets) });
        for (node, binding) in lets.iter().zip(&syntax.lets) {
            // CUE lets a template call itself through a `let`, until the depth limit ends it.
            node.conjuncts.push(
                self,
                Context { cyclic: false, ..context.detached() }.with(Source::Expr(&binding.value, scope)),
            );
        }
        Ok(scope)
    }

    /// Keeps the places of the fields that a comprehension spells out, since `for` shows their order.
    pub(super) fn reserve_fields(&self, body: &'a Body<'a>, yielded: &'a Expr) -> Outcome<'a, ()> {
        let Kind::Struct(syntax) = &yielded.kind else { return Ok(()) };
        for declaration in &syntax.declarations {
            self.step()?;
            let Declaration::Field(field) = declaration else { continue };
            let node = self.field_or_new(body, field.name.label())?;
            if matches!(field.value.kind, Kind::Struct(_)) && !node.observed.get() {
                node.conjuncts.push(self, Context::default().with(Source::Places(&field.value)));
            }
        }
        Ok(())
    }

    pub(super) fn insert_members(
        &self,
        body: &'a Body<'a>,
        members: impl Iterator<Item = (&'a str, Source<'a>)>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let literal = body
            .literals
            .push(self, Literal { syntax: None, context, open: false, computed: Chain::default() });
        for (key, source) in members {
            literal.computed.push(self, (Label::regular(key), None));
            self.add_field(body, Label::regular(key), Presence::Regular, context.inherited().with(source))?;
        }
        Ok(())
    }

    /// The field's node, whatever its presence.
    pub(super) fn field(&self, body: &'a Body<'a>, label: Label<'a>) -> Option<&'a Node<'a>> {
        if body.fields.len() < WIDE {
            return body.fields.iter().copied().find(|field| field.label() == Some(label));
        }
        self.field_index.borrow().get(&(ptr::from_ref(body).addr(), label)).copied()
    }

    fn field_or_new(&self, body: &'a Body<'a>, label: Label<'a>) -> Outcome<'a, &'a Node<'a>> {
        self.budget.scan(label.text.len())?;
        let field = self.field(body, label).map_or_else(|| self.new_field(body, label), Ok)?;
        body.arrivals.note(self, field);
        Ok(field)
    }

    fn new_field(&self, body: &'a Body<'a>, label: Label<'a>) -> Outcome<'a, &'a Node<'a>> {
        let field = self.alloc(Node { owner: Some(body), ..Node::new(Some(body.node), Name::Field(label)) });
        field.presence.set(Presence::Absent);
        body.fields.push(self, field);
        body.arrivals.count_new();
        let index = |field: &'a Node<'a>| {
            let key = field.label().map(|label| (ptr::from_ref(body).addr(), label));
            self.field_index.borrow_mut().extend(key.map(|key| (key, field)));
            self.budget.allocate(2 * size_of_val(&(key, field)))
        };
        match body.fields.len() {
            ..WIDE => {}
            WIDE => body.fields.iter().copied().try_for_each(index)?,
            _ => index(field)?,
        }
        Ok(field)
    }

    pub(super) fn add_field(
        &self,
        body: &'a Body<'a>,
        label: Label<'a>,
        presence: Presence,
        conjunct: Conjunct<'a>,
    ) -> Outcome<'a, ()> {
        let field = self.field_or_new(body, label)?;
        if presence < field.presence.get() {
            field.presence.set(presence);
            self.budget.scan(body.missed.len() * size_of::<Label<'_>>())?;
            if (body.is(Flag::Listed) && !label.hidden) || body.missed.iter().any(|missed| *missed == label) {
                body.set(Flag::Changed);
            }
        }
        self.add_conjunct(body, field, conjunct)
    }

    pub(super) fn add_conjunct(
        &self,
        body: &'a Body<'a>,
        member: &'a Node<'a>,
        conjunct: Conjunct<'a>,
    ) -> Outcome<'a, ()> {
        member.conjuncts.push(self, conjunct);
        reopen(body, member);
        self.step()
    }

    fn add_filter(&self, body: &'a Body<'a>, pattern: &'a Pattern, site: Site<'a>) -> Outcome<'a, ()> {
        let labels = match pattern.filter.kind {
            Kind::Type(kinds) => Value::Type(kinds),
            _ => Value::Node(self.anonymous(&site, [Source::Expr(&pattern.filter, site.scope)])),
        };
        body.filters.push(self, PatternConstraint { pattern, site, labels });
        if body.progress.get() > 0 || body.running.get() > 0 {
            self.budget.scan(body.fields.len() * size_of::<usize>())?;
            for field in body.fields.iter() {
                reopen(body, field);
            }
        }
        Ok(())
    }

    /// Gives a member the patterns that match it. This comes before any reading of its conjuncts.
    pub(super) fn apply_filters(&self, node: &'a Node<'a>) -> Outcome<'a, ()> {
        let first_look = !node.observed.replace(true);
        let Some(owner) = node.owner else { return Ok(()) };
        if let Some(unknown) =
            owner.fault.get().filter(|fault| first_look && fault.severity == Severity::Unknown)
        {
            let doubted = |label| self.doubt(owner, label, &[]).is_err();
            if owner.is(Flag::AwaitsInput) || node.label().is_none_or(doubted) {
                node.conjuncts.push(self, Context::default().with(Source::Value(Value::Bottom(unknown))));
            }
        }
        let Some(label) = node.label().filter(|label| !label.hidden) else { return Ok(()) };
        let done = node.filtered.replace(owner.filters.len());
        for filter in owner.filters.iter().take(owner.filters.len()).skip(done) {
            let conjunct = match self.admits(filter, label) {
                Ok(false) => continue,
                Ok(true) => self.pattern_value(filter, label.text.into()),
                Err(fault) => filter.context().inherited().with(Source::Value(Value::Bottom(fault))),
            };
            node.conjuncts.push(self, conjunct);
        }
        Ok(())
    }

    /// What a pattern says of the field that has this label.
    pub(super) fn pattern_value(&self, filter: &PatternConstraint<'a>, label: Value<'a>) -> Conjunct<'a> {
        let Site { scope, context, .. } = filter.site;
        let scope = if filter.pattern.key.is_some() {
            self.variables(Some(scope), label, Value::Null)
        } else {
            scope
        };
        context.inherited().with(Source::Expr(&filter.pattern.value, scope))
    }

    /// Evaluates the body's pattern constraints. A pattern that cannot be computed is a fault even if no field meets
    /// it.
    pub(super) fn check_filters(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        for filter in body.filters.iter() {
            self.step()?;
            let computed = self.shape(filter.labels).and_then(|shape| match shape {
                Shape::Body(labels) => self.sound(labels).map(drop),
                _ => Ok(()),
            });
            if let Some(fault) = computed.err().filter(|fault| fault.severity != Severity::Cycle) {
                body.fail(fault);
            }
        }
        Ok(())
    }

    pub(super) fn admits(&self, filter: &PatternConstraint<'a>, label: Label<'a>) -> Outcome<'a, bool> {
        self.step()?;
        self.accepts_label(filter.labels, label.text.into())
    }

    fn accepts_label(&self, labels: Value<'a>, label: Value<'a>) -> Outcome<'a, bool> {
        let _depth = self.descend()?;
        let body = match self.shape(labels)? {
            Shape::Plain(Value::Type(kinds)) => return Ok(kinds.meets(Kinds::STRING)),
            Shape::Plain(value) => return self.same_scalar(value, label),
            Shape::Choice(choice) => {
                let mut options =
                    choice.options.iter().map(|option| self.accepts_label(Value::Node(option), label));
                return options.find(|accepted| !matches!(accepted, Ok(false))).unwrap_or(Ok(false));
            }
            Shape::Body(body) => self.sound(body)?,
        };
        if let Some(scalar) = body.scalar() {
            return self.same_scalar(scalar, label);
        }
        for (check, _) in body.checks.iter() {
            if recover(self.apply_check(check, label))?.is_none() {
                return Ok(false);
            }
        }
        Ok(body.kinds.get().meets(Kinds::STRING))
    }
}

impl<'a> PatternConstraint<'a> {
    pub(super) fn context(&self) -> Context<'a> {
        self.site.context
    }
}

/// Takes back what was concluded about a member that has now been given more.
fn reopen<'a>(body: &'a Body<'a>, member: &'a Node<'a>) {
    if member.observed.get() {
        reset(member);
        body.set(Flag::Changed);
    }
}

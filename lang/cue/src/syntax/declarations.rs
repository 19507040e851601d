//! Parses structs, their fields, lists and comprehensions.

use stile_lang::{SourceDiagnostic, Span};

use super::ast::{
    Clause, Comprehension, Declaration, DynamicField, Element, Expr, Field, FieldName, Kind, Let, List, Name,
    Pattern, Presence, Struct,
};
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};
use crate::kinds::Kinds;

/// An expression that becomes a label if a colon follows it.
struct Head<'s> {
    alias: Option<Name>,
    /// The expression's first token, if that is a word or a symbol.
    first: &'s str,
    expr: Expr,
}

impl<'s> Parser<'s> {
    /// Whether the tokens from `ahead` on end a label.
    pub(super) fn is_label(&self, ahead: usize) -> bool {
        matches!((self.text(ahead), self.text(ahead + 1)), (":" | "::" | "?", _) | ("!", ":"))
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.text(0) == keyword && !self.is_label(1)
    }

    fn at_comprehension(&self) -> bool {
        self.at_keyword("for") || self.at_keyword("if")
    }

    /// Parses everything up to a closing brace or the end.
    pub(super) fn declarations(&mut self) -> Parsed<Box<Struct>> {
        let mut body = Box::<Struct>::default();
        let at_end = |parser: &Self| matches!(parser.peek(0), TokenKind::End | TokenKind::Symbol("}"));
        while !at_end(self) {
            self.declaration(&mut body)?;
            if !self.eat_separator() && !at_end(self) {
                return Err(self.unexpected("a comma or a new line"));
            }
        }
        Ok(body)
    }

    fn declaration(&mut self, body: &mut Struct) -> Parsed<()> {
        if matches!(self.peek(0), TokenKind::Attribute(_)) {
            self.take();
        } else if self.eat("...") {
            body.open = true;
        } else if self.at_comprehension() {
            body.embeds = true;
            body.declarations.push(Declaration::Comprehension(self.comprehension()?));
        } else if self.text(0) == "let" && matches!(self.peek(1), TokenKind::Word(_)) {
            let (name, value) = self.binding()?;
            body.lets.push(Let { name, value, names_field: false });
        } else {
            let head = self.head()?;
            if self.is_label(0) {
                return self.field(head, body);
            }
            if let Some(Name { text, span }) = head.alias {
                return Err(SourceDiagnostic::at(span, format!("write `let {text} = ...` or `{text}: ...`")));
            }
            body.embeds = true;
            body.declarations.push(Declaration::Embed(head.expr));
        }
        Ok(())
    }

    fn binding(&mut self) -> Parsed<(Name, Expr)> {
        self.expect("let")?;
        let name = self.name()?;
        self.expect("=")?;
        Ok((name, self.expression()?))
    }

    fn head(&mut self) -> Parsed<Head<'s>> {
        let alias = if self.text(1) == "=" { self.name().ok() } else { None };
        if alias.is_some() {
            self.take();
        }
        Ok(Head { alias, first: self.text(0), expr: self.expression()? })
    }

    /// Parses the rest of a field whose label has been read.
    fn field(&mut self, label: Head<'s>, body: &mut Struct) -> Parsed<()> {
        let presence = if self.eat("?") {
            Presence::Optional
        } else if self.eat("!") {
            Presence::Required
        } else {
            Presence::Regular
        };
        if !(label.first.trim_start_matches('_').starts_with('#') && self.eat("::")) {
            self.expect(":")?;
        }
        let head = self.head()?;
        let value = if self.is_label(0) {
            let (start, mut inner) = (head.expr.span, Box::<Struct>::default());
            self.deepen()?;
            self.field(head, &mut inner)?;
            self.depth -= 1;
            self.spanning(start, Kind::Struct(inner))
        } else {
            aliased(head.alias, head.expr)
        };
        let mut tags = Vec::new();
        while let TokenKind::Attribute(text) = *self.peek(0) {
            let arguments = text.strip_prefix("tag(").and_then(|rest| rest.split([',', ')']).next());
            tags.extend(arguments.map(|tag| tag.trim().into()));
            self.take();
        }
        declare(label, presence, value, tags, body)
    }

    fn comprehension(&mut self) -> Parsed<Comprehension> {
        let (depth, mut clauses) = (self.depth, Vec::new());
        while self.text(0) != "{" {
            self.deepen()?;
            clauses.push(self.clause()?);
            self.eat_separator();
        }
        let body = self.operand()?;
        self.depth = depth;
        Ok(Comprehension { clauses, body })
    }

    fn clause(&mut self) -> Parsed<Clause> {
        if self.eat("if") {
            return Ok(Clause::If(self.expression()?));
        }
        if self.eat("for") {
            let first = self.name()?;
            let (key, value) = if self.eat(",") { (Some(first), self.name()?) } else { (None, first) };
            self.expect("in")?;
            return Ok(Clause::For { key, value, source: self.expression()? });
        }
        if self.text(0) != "let" {
            return Err(self.unexpected("`{`, `for`, `if` or `let`"));
        }
        self.binding().map(|(name, value)| Clause::Let(name, value))
    }

    /// Parses the elements of a list, and its closing bracket.
    pub(super) fn list(&mut self) -> Parsed<Box<List>> {
        let mut list = Box::<List>::default();
        while self.text(0) != "]" {
            if self.eat("...") {
                let bare = matches!(self.peek(0), TokenKind::Newline | TokenKind::Symbol("]" | ","));
                let top = self.spanning(self.previous, Kind::Type(Kinds::ANY));
                list.rest = Some(if bare { top } else { self.expression()? });
                self.eat_separator();
                break;
            }
            if self.at_comprehension() {
                let Comprehension { clauses, body } = self.comprehension()?;
                list.elements.push(Element::Comprehension(Comprehension { clauses, body: unwrapped(body) }));
                self.eat_separator();
                continue;
            }
            let head = self.head()?;
            list.elements.push(Element::Value(aliased(head.alias, head.expr)));
            if self.text(0) == "for" {
                return Err(SourceDiagnostic::at(self.span(), "the clause comes first: [for x in y {x}]"));
            }
            self.end_of_item("]")?;
        }
        self.expect("]")?;
        Ok(list)
    }

    /// Takes the comma after an element or an argument. The last one may do without.
    pub(super) fn end_of_item(&mut self, closing: &str) -> Parsed<()> {
        if matches!(self.peek(0), TokenKind::Newline) && self.text(1) == closing {
            self.take();
        }
        if self.eat(",") || self.text(0) == closing {
            return Ok(());
        }
        Err(self.unexpected(&format!("a comma or `{closing}`")))
    }
}

fn aliased(alias: Option<Name>, value: Expr) -> Expr {
    match alias {
        Some(name) => Expr { span: value.span, kind: Kind::Alias(name, Box::new(value)) },
        None => value,
    }
}

/// Turns `{x}` into `x`, which is the same value and cheaper.
fn unwrapped(mut body: Expr) -> Expr {
    if let Kind::Struct(literal) = &mut body.kind
        && literal.lets.is_empty()
        && !literal.open
        && matches!(literal.declarations.as_slice(), [Declaration::Embed(_)])
        && let Some(Declaration::Embed(value)) = literal.declarations.pop()
    {
        return value;
    }
    body
}

fn declare(
    head: Head<'_>,
    presence: Presence,
    value: Expr,
    tags: Vec<Box<str>>,
    body: &mut Struct,
) -> Parsed<()> {
    let Head { alias, first, expr: label } = head;
    let span = label.span;
    let (name, quoted) = match label.kind {
        _ if first == "(" || matches!(label.kind, Kind::Interpolation { bytes: false, .. }) => {
            body.lets.extend(alias.map(|name| Let { name, value: label.clone(), names_field: true }));
            body.declarations.push(Declaration::Dynamic(DynamicField { label, presence, value }));
            return Ok(());
        }
        Kind::List(list) if presence == Presence::Regular => {
            body.declarations.push(Declaration::Pattern(pattern(*list, span, aliased(alias, value))?));
            return Ok(());
        }
        Kind::String(text) => (FieldName { text, hidden: false }, true),
        Kind::Name(text) if &*text == "_" || text.starts_with("__") => {
            return Err(SourceDiagnostic::at(
                span,
                format!("`{text}` is reserved; as a label it needs quotes"),
            ));
        }
        Kind::Name(_) | Kind::Null | Kind::Bool(_) => (FieldName::identifier(first), false),
        _ => {
            return Err(SourceDiagnostic::at(
                span,
                "this is not a label; one with `-`, `.` or `/` needs quotes",
            ));
        }
    };
    body.declarations.push(Declaration::Field(Field { name, span, quoted, alias, presence, value, tags }));
    Ok(())
}

fn pattern(mut list: List, span: Span, value: Expr) -> Parsed<Pattern> {
    match (list.elements.pop(), list.elements.is_empty() && list.rest.is_none()) {
        (Some(Element::Value(Expr { kind: Kind::Alias(key, filter), .. })), true) => {
            Ok(Pattern { filter: *filter, key: Some(key), value })
        }
        (Some(Element::Value(filter)), true) => Ok(Pattern { filter, key: None, value }),
        _ => Err(SourceDiagnostic::at(span, "a pattern holds exactly one expression")),
    }
}

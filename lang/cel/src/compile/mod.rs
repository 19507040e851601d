//! Lowers the parser's tree to our own, and refuses each name that is not declared.

mod calls;
mod parse;
mod spans;
mod tokens;

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue};
use serde_json::Value as Json;
use stile_lang::text::shortened;
use stile_lang::{Budget, SourceDiagnostic, Span, nearest, tally};

use crate::Declarations;
use crate::ast::{Element, Key, Kind, Node, Step};
use crate::error::MAX_QUOTED;
use crate::library::TYPES;
use parse::Parsed;
use spans::Spans;

type Result<T> = std::result::Result<T, SourceDiagnostic>;

/// A longer name would make comparing types, and each error that names one, slow.
const MAX_TYPE_NAME: usize = 1024;
const JSON_PATCH_FIELDS: [&str; 4] = ["op", "path", "from", "value"];

pub(crate) fn compile(source: &str, declarations: &Declarations<'_>) -> Result<Node> {
    let Parsed { tree, offsets, text } = parse::parse(source)?;
    let spans = Spans { source: &text, offsets: &offsets };
    Lowering { declarations, spans, locals: Vec::new(), regexes: Budget::default() }.node(&tree)
}

struct Lowering<'l> {
    declarations: &'l Declarations<'l>,
    spans: Spans<'l>,
    /// The variables of the macros around the node, the innermost last.
    locals: Vec<&'l str>,
    /// What compiling the literal regexes may take.
    regexes: Budget,
}

impl<'l> Lowering<'l> {
    fn node(&mut self, parsed: &'l IdedExpr) -> Result<Node> {
        tally::add(2 * size_of::<Node>());
        let token = self.spans.token(parsed.id);
        match &parsed.expr {
            Expr::Literal(literal) => Ok(self.literal(literal, token)),
            Expr::Ident(name) => Ok(Node { kind: self.name(name, token)?, span: token }),
            Expr::Select(select) => match self.type_named_by(parsed) {
                Some(named) => Ok(named),
                None => self.field(&select.operand, &select.field, token, false),
            },
            Expr::Call(call) => self.call(call, token),
            Expr::List(list) => self.list(list, token),
            Expr::Map(map) => self.map(None, &map.entries, token),
            Expr::Struct(literal) => self.map(Some(&literal.type_name), &literal.entries, token),
            Expr::Comprehension(_) | Expr::Unspecified => Err(SourceDiagnostic::at(token, "syntax error")),
        }
    }

    fn literal(&self, literal: &LiteralValue, token: Span) -> Node {
        let is_negative = match literal {
            LiteralValue::Int(number) => number.inner().is_negative(),
            LiteralValue::Double(number) => number.inner().is_sign_negative(),
            _ => false,
        };
        let span = if is_negative { self.spans.word_before(token, "-").to(token) } else { token };
        Node { kind: literal_kind(literal), span }
    }

    /// A name with a leading dot is never the variable of a macro.
    fn name(&self, written: &str, span: Span) -> Result<Kind> {
        let name = written.trim_start_matches('.');
        if let Some(position) = self.locals.iter().rev().position(|local| *local == written) {
            return Ok(Kind::Local(position));
        }
        if self.declarations.globals.contains(&name) {
            return Ok(Kind::Global(name.to_owned()));
        }
        if let Some(name) = TYPES.into_iter().find(|known| *known == name) {
            return Ok(Kind::Type(name));
        }
        if name == "variables" && self.declarations.variables.is_some() {
            return Err(SourceDiagnostic::at(
                span,
                "a variable must be read by its name, as in variables.NAME",
            ));
        }
        let variables = self.declarations.variables.map(|_| "variables");
        let known = self.declarations.globals.iter().chain(&self.locals).copied().chain(variables);
        Err(self.unknown("variable", name, known, span))
    }

    fn unknown<'k>(
        &self,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
        span: Span,
    ) -> SourceDiagnostic {
        let message = match self.declarations.refused.iter().find(|(refused, _)| *refused == name) {
            Some((_, reason)) => format!("`{name}` cannot be used: {reason}"),
            None => match nearest(name, known) {
                Some(meant) => format!("unknown {what} `{name}`; did you mean `{meant}`?"),
                None => format!("unknown {what} `{}`", shortened(name, MAX_QUOTED)),
            },
        };
        SourceDiagnostic::at(span, message)
    }

    /// The type that a name with dots stands for, such as `net.IP`.
    fn type_named_by(&self, parsed: &IdedExpr) -> Option<Node> {
        let (name, root) = dotted_name(parsed)?;
        let name = TYPES.into_iter().find(|known| *known == name)?;
        let start = self.spans.token(root.id).start;
        Some(Node { kind: Kind::Type(name), span: Span::new(start, start + name.len()) })
    }

    /// The position of the variable that `operand.name` reads, if `operand` is `variables`.
    fn variable(&self, operand: &IdedExpr, name: &str, span: Span) -> Result<Option<usize>> {
        let is_meant = matches!(&operand.expr, Expr::Ident(it) if it == "variables")
            && !self.locals.contains(&"variables");
        let Some(names) = self.declarations.variables.filter(|_| is_meant) else { return Ok(None) };
        let position = names.iter().position(|known| *known == name);
        position.map(Some).ok_or_else(|| {
            let mut error = self.unknown("variable", name, names.iter().copied(), span);
            if !error.message.ends_with('?') {
                error.message.push_str("; a variable can read only those that are listed before it");
            }
            error
        })
    }

    fn field(&mut self, operand: &'l IdedExpr, name: &str, dot: Span, is_optional: bool) -> Result<Node> {
        let span = self.spans.word_after(dot, name);
        let step = Step { key: Key::Name(name.to_owned()), is_optional, span };
        let Some(position) = self.variable(operand, name, span)? else {
            let operand = self.node(operand)?;
            return Ok(self.extended(operand, step));
        };
        let whole = self.spans.token(operand.id).to(span);
        let value = Node { kind: Kind::Variable(position), span: whole };
        if !is_optional {
            return Ok(value);
        }
        // A variable is always there, so `variables.?x` is `{'x': variables.x}.?x`.
        let key = Node { kind: Kind::Json(Json::from(name).into()), span };
        let holder = Kind::Map(None, vec![(key, Element { value, is_optional: false })]);
        Ok(self.extended(Node { kind: holder, span: whole }, step))
    }

    fn index(
        &mut self,
        operand: &'l IdedExpr,
        index: &'l IdedExpr,
        bracket: Span,
        is_optional: bool,
    ) -> Result<Node> {
        let (operand, index) = (self.node(operand)?, self.node(index)?);
        let span = self.spans.closed(bracket, Some(index.span), ']');
        let key = index.as_str().map(str::to_owned).map_or(Key::Index(index), Key::Name);
        Ok(self.extended(operand, Step { key, is_optional, span }))
    }

    fn extended(&self, operand: Node, step: Step) -> Node {
        tally::add(2 * size_of::<Step>());
        let span = self.spans.bracketed(operand.span, 0).to(step.span);
        let kind = match operand.kind {
            Kind::Path(root, mut steps) => {
                steps.push(step);
                Kind::Path(root, steps)
            }
            _ => Kind::Path(operand.into(), vec![step]),
        };
        Node { kind, span }
    }

    fn list(&mut self, list: &'l ListExpr, bracket: Span) -> Result<Node> {
        let element = |(position, item)| {
            Ok(Element {
                value: self.node(item)?,
                is_optional: list.optional_indices.binary_search(&position).is_ok(),
            })
        };
        let items: Vec<_> = list.elements.iter().enumerate().map(element).collect::<Result<_>>()?;
        let span = self.spans.closed(bracket, items.last().map(|item| item.value.span), ']');
        let constant: Option<Json> = items.iter().map(constant).collect();
        Ok(Node { kind: constant.map_or(Kind::List(items), |json| Kind::Json(json.into())), span })
    }

    fn map(&mut self, type_name: Option<&str>, entries: &'l [IdedEntryExpr], brace: Span) -> Result<Node> {
        let start = type_name.map_or(brace, |name| self.spans.word_before(brace, name));
        let type_name =
            type_name.map(|name| self.struct_type(name.trim_start_matches('.'), start)).transpose()?;
        let mut members = Vec::new();
        for entry in entries {
            let (key, value, is_optional) = match &entry.expr {
                EntryExpr::MapEntry(it) => (self.node(&it.key)?, &it.value, it.optional),
                EntryExpr::StructField(it) => {
                    let span = self.spans.word_before(self.spans.token(entry.id), &it.field);
                    if type_name == Some("JSONPatch") && !JSON_PATCH_FIELDS.contains(&it.field.as_str()) {
                        return Err(self.unknown("field", &it.field, JSON_PATCH_FIELDS, span));
                    }
                    (Node { kind: Kind::Json(Json::from(&*it.field).into()), span }, &it.value, it.optional)
                }
            };
            members.push((key, Element { value: self.node(value)?, is_optional }));
        }
        let span = start.to(self.spans.closed(brace, members.last().map(|(_, it)| it.value.span), '}'));
        let member = |(key, value): &(Node, Element)| Some((key.as_str()?.to_owned(), constant(value)?));
        let kind = match type_name.is_none().then(|| members.iter().map(member).collect()).flatten() {
            Some(constant) => Kind::Json(Json::Object(constant).into()),
            None => Kind::Map(type_name.map(str::to_owned), members),
        };
        Ok(Node { kind, span })
    }

    fn struct_type<'n>(&self, name: &'n str, span: Span) -> Result<&'n str> {
        match (
            name == "JSONPatch" || (name.split('.').next() == Some("Object") && name.len() <= MAX_TYPE_NAME),
            self.declarations.has_patch_types,
        ) {
            (true, true) => Ok(name),
            (true, false) => {
                Err(SourceDiagnostic::at(span, format!("only a mutation has the type `{name}`")))
            }
            (false, _) => Err(self.unknown("type", name, ["Object", "JSONPatch"], span)),
        }
    }
}

fn literal_kind(literal: &LiteralValue) -> Kind {
    let json = match literal {
        LiteralValue::Null => Json::Null,
        LiteralValue::Boolean(truth) => (*truth.inner()).into(),
        LiteralValue::Int(number) => (*number.inner()).into(),
        LiteralValue::String(text) => text.inner().into(),
        LiteralValue::UInt(number) => return Kind::Uint(*number.inner()),
        LiteralValue::Double(number) => return Kind::Double(*number.inner()),
        LiteralValue::Bytes(bytes) => return Kind::Bytes(bytes.inner().to_vec()),
    };
    Kind::Json(json.into())
}

/// An element that is the same at every evaluation, so that it need not be built each time.
fn constant(element: &Element) -> Option<Json> {
    match &element.value.kind {
        Kind::Json(literal) if !element.is_optional => Some((**literal).clone()),
        _ => None,
    }
}

/// The text of a name such as `a.b.c`, with the node of its first part.
fn dotted_name(parsed: &IdedExpr) -> Option<(String, &IdedExpr)> {
    match &parsed.expr {
        Expr::Ident(name) => Some((name.trim_start_matches('.').to_owned(), parsed)),
        Expr::Select(select) => {
            dotted_name(&select.operand).map(|(start, root)| (start + "." + &select.field, root))
        }
        _ => None,
    }
}

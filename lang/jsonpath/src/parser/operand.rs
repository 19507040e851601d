//! The grammar of operands: literals, names, calls and prefixes.

use serde_json::Value as Json;
use stile_lang::SourceDiagnostic;
use stile_lang::go_number::parse_float;

use super::{Parsed, Parser};
use crate::ast::{Entry, Expr, ExprKind, FUNCTIONS, Function, Prefix};
use crate::lexer::TokenKind;
use crate::{number, quoting};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let (start, is_enclosed) = (self.token.span, self.at('('));
        let kind = match self.token.kind {
            TokenKind::Number | TokenKind::Quoted => self.literal(),
            TokenKind::Name => self.named(),
            TokenKind::Symbol('$' | '@') => self.path().map(|path| ExprKind::Path(Box::new(path))),
            TokenKind::Symbol('!') => self.prefixed(Prefix::Not),
            TokenKind::Symbol('-') => self.prefixed(Prefix::Negate),
            TokenKind::Symbol('~') => self.prefixed(Prefix::Complement),
            TokenKind::Symbol('(') => self.enclosed(')').map(|inner| inner.kind),
            TokenKind::Symbol('[') => self.list(),
            TokenKind::Symbol('{') => self.collection('}', Self::entry).map(ExprKind::Map),
            TokenKind::Symbol('#') => self.placeholder(),
            TokenKind::Symbol(_) | TokenKind::End => Err(self.unexpected("a value")),
        }?;
        let operand = Expr { kind, span: self.since(start) };
        if !is_enclosed {
            self.check_application(&operand);
        }
        Ok(operand)
    }

    /// Parses an opening mark, an expression, and `close`.
    pub(super) fn enclosed(&mut self, close: char) -> Parsed<Expr> {
        self.take();
        let inner = self.expression()?;
        self.expect(close)?;
        Ok(inner)
    }

    /// A name after a dot, as the key that it stands for.
    pub(super) fn field(&mut self) -> Parsed<Expr> {
        if self.token.kind != TokenKind::Name {
            return Err(self.unexpected("a name after the dot"));
        }
        let name = self.take();
        Ok(Expr::literal(name.text, name.span))
    }

    fn literal(&mut self) -> Parsed<ExprKind> {
        let token = self.take();
        let value = if token.kind == TokenKind::Quoted {
            quoting::unquote(token.text).map(Json::String)
        } else {
            parse_float(token.text)
                .and_then(number::to_json)
                .ok_or("this is not a decimal number, or is too large")
        };
        Ok(ExprKind::Literal(Box::new(value.map_err(|message| SourceDiagnostic::at(token.span, message))?)))
    }

    fn prefixed(&mut self, operator: Prefix) -> Parsed<ExprKind> {
        self.take();
        Ok(ExprKind::Prefix(operator, Box::new(self.nested(Self::operand)?)))
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let name = self.take();
        if let Ok(flag) = name.text.parse::<bool>() {
            return Ok(Expr::literal(flag, name.span).kind);
        }
        if let Some((name, function)) = FUNCTIONS.into_iter().find(|(known, _)| *known == name.text) {
            return self.call(name, function);
        }
        let mut keys = vec![Expr::literal(name.text, name.span)];
        loop {
            if self.eat('.') {
                keys.push(self.field()?);
            } else if self.at('[') {
                keys.push(self.enclosed(']')?);
            } else if self.at('(') {
                let callee = self.since(name.span);
                self.arguments()?;
                return Ok(self.unknown_function(callee).kind);
            } else {
                return Ok(ExprKind::Name(keys));
            }
        }
    }

    fn call(&mut self, name: &str, function: Function) -> Parsed<ExprKind> {
        let start = self.previous.span;
        Ok(match <[Expr; 1]>::try_from(self.arguments()?) {
            Ok([argument]) => ExprKind::Call(function, Box::new(argument)),
            Err(all) => {
                self.invalid(self.since(start), format!("`{name}` takes one argument, not {}", all.len()))
                    .kind
            }
        })
    }

    /// A function's name with no parentheses after it is a call with no arguments.
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        if self.eat('(') && !self.eat(')') {
            arguments.push(self.expression()?);
            while self.eat(',') {
                arguments.push(self.expression()?);
            }
            self.expect(')')?;
        }
        Ok(arguments)
    }

    /// The parts of a list or a map. Commas between them may be missing or repeated.
    fn collection<T>(&mut self, close: char, part: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.take();
        let mut parts = Vec::new();
        while !self.eat(close) {
            if self.token.kind == TokenKind::End {
                return Err(self.unexpected(&format!("`{close}`")));
            }
            if !self.eat(',') {
                parts.push(part(self)?);
            }
        }
        Ok(parts)
    }

    fn list(&mut self) -> Parsed<ExprKind> {
        let items = self.collection(']', Self::expression)?;
        if items.iter().any(|item| item.as_literal().is_none()) {
            return Ok(ExprKind::List(items));
        }
        // Built once, so that `x in ["a", "b"]` allocates nothing.
        Ok(ExprKind::Literal(Box::new(items.iter().filter_map(Expr::as_literal).cloned().collect())))
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let outer = self.key_has_placeholder.replace(false);
        let key = self.expression()?;
        let has_placeholder = std::mem::replace(&mut self.key_has_placeholder, outer) == Some(true);
        // KubeMod takes any one token in place of the colon.
        if !self.eat(':') {
            let fault = self.unexpected("`:`");
            if self.at('}') || self.take().kind == TokenKind::End {
                return Err(fault);
            }
            self.warn(fault);
        }
        if !has_placeholder {
            Ok(Entry::Single(key, self.expression()?))
        } else if self.at_path() {
            Ok(Entry::Each(key, self.path()?))
        } else {
            Err(self.unexpected("a path, as the key has a `#`"))
        }
    }

    fn placeholder(&mut self) -> Parsed<ExprKind> {
        let mark = self.take();
        if self.key_has_placeholder.replace(true).is_none() {
            return Err(SourceDiagnostic::at(
                mark.span,
                "in a select, `#` may stand only in the key of a map",
            ));
        }
        if self.token.kind != TokenKind::Number {
            return Ok(ExprKind::Placeholder(None));
        }
        let position = self.token.text.parse().map_err(|_| self.unexpected("a whole number after `#`"))?;
        self.take();
        Ok(ExprKind::Placeholder(Some(position)))
    }
}

//! Parses operators and operands.

use stile_lang::{SourceDiagnostic, Span};

use super::ast::{Alternative, Binary, Comparison, Division, Expr, FieldName, Kind, Step, StepKind, Unary};
use super::lexer::{Quoted, TokenKind};
use super::parser::{Parsed, Parser};
use crate::number::Decimal;

/// The precedence of `||`, the loosest operator after `|` and `&`.
const LOOSEST: u8 = 1;

fn comparison(symbol: &str) -> Option<Comparison> {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Matches, NotEqual, NotMatches};
    let all = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Matches, NotMatches];
    all.into_iter().find(|comparison| comparison.symbol() == symbol)
}

fn operator(text: &str) -> Option<(Binary, u8)> {
    Some(match text {
        "||" => (Binary::Or, LOOSEST),
        "&&" => (Binary::And, 2),
        "+" => (Binary::Add, 4),
        "-" => (Binary::Subtract, 4),
        "*" => (Binary::Multiply, 5),
        "/" => (Binary::Divide, 5),
        "div" => (Binary::Integer(Division::Div), 5),
        "mod" => (Binary::Integer(Division::Mod), 5),
        "quo" => (Binary::Integer(Division::Quo), 5),
        "rem" => (Binary::Integer(Division::Rem), 5),
        _ => (Binary::Compare(comparison(text)?), 3),
    })
}

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let (start, depth) = (self.span(), self.depth);
        self.deepen()?;
        let mut alternatives = Vec::new();
        loop {
            let marked = self.eat("*");
            let value = self.conjunction()?;
            if alternatives.is_empty() && self.text(0) != "|" {
                self.depth = depth;
                let misplaced =
                    || SourceDiagnostic::at(start, "`*` marks a default, so it needs alternatives: *a | b");
                return if marked { Err(misplaced()) } else { Ok(value) };
            }
            alternatives.push(Alternative { marked, value });
            if !self.eat("|") {
                self.depth = depth;
                return Ok(self.spanning(start, Kind::Or(alternatives)));
            }
        }
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let first = self.binary(LOOSEST)?;
        if self.text(0) != "&" {
            return Ok(first);
        }
        let mut terms = vec![first];
        while self.eat("&") {
            terms.push(self.binary(LOOSEST)?);
        }
        Ok(self.spanning(start, Kind::And(terms)))
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        let (start, depth) = (self.span(), self.depth);
        let mut left = self.unary()?;
        while let Some((_, level)) = operator(self.text(0)).filter(|(_, level)| *level >= loosest) {
            self.deepen()?;
            let mut rest = Vec::new();
            while let Some((operator, _)) = operator(self.text(0)).filter(|(_, next)| *next == level) {
                self.take();
                rest.push((operator, self.binary(level + 1)?));
            }
            left = self.spanning(start, chain(left, rest));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let (start, symbol) = (self.span(), self.text(0));
        let bound = comparison(symbol);
        if bound.is_none() && !matches!(symbol, "+" | "-" | "!") {
            return self.postfix();
        }
        self.take();
        self.deepen()?;
        let operand = Box::new(self.unary()?);
        let kind = match (bound, symbol) {
            (Some(comparison), _) => Kind::Bound(comparison, operand),
            (None, "+") => Kind::Unary(Unary::Plus, operand),
            (None, "-") => Kind::Unary(Unary::Minus, operand),
            (None, _) => Kind::Unary(Unary::Not, operand),
        };
        Ok(self.spanning(start, kind))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut base = self.operand()?;
        loop {
            let mut steps = Vec::new();
            while let Some(kind) = self.step()? {
                steps.push(Step { end: self.previous.end, kind });
            }
            if !steps.is_empty() {
                base = self.spanning(start, Kind::Path(Box::new(base), steps));
            }
            if !self.eat("(") {
                return Ok(base);
            }
            self.deepen()?;
            let arguments = self.arguments()?;
            base = self.spanning(start, Kind::Call(Box::new(base), arguments));
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            self.end_of_item(")")?;
        }
        Ok(arguments)
    }

    fn step(&mut self) -> Parsed<Option<StepKind>> {
        if self.eat(".") {
            return self.selector().map(|name| Some(StepKind::Field(name)));
        }
        if !self.eat("[") {
            return Ok(None);
        }
        let low = if self.text(0) == ":" { None } else { Some(self.expression()?) };
        let step = match (low, self.eat(":")) {
            (Some(index), false) => StepKind::Index(index),
            (low, _) => {
                let high = if self.text(0) == "]" { None } else { Some(Box::new(self.expression()?)) };
                StepKind::Slice(low.map(Box::new), high)
            }
        };
        self.eat_separator();
        self.expect("]")?;
        Ok(Some(step))
    }

    fn selector(&mut self) -> Parsed<FieldName> {
        if !matches!(self.peek(0), TokenKind::Quoted(_)) {
            return self.name().map(|name| FieldName::identifier(&name.text));
        }
        match self.operand()? {
            Expr { kind: Kind::String(text), .. } => Ok(FieldName { text, hidden: false }),
            Expr { span, .. } => Err(SourceDiagnostic::at(span, "a computed label is selected with [...]")),
        }
    }

    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            inner.kind
        } else if self.eat("{") {
            let body = self.declarations()?;
            self.expect("}")?;
            Kind::Struct(body)
        } else if self.eat("[") {
            Kind::List(self.list()?)
        } else {
            self.literal()?
        };
        Ok(self.spanning(start, kind))
    }

    fn literal(&mut self) -> Parsed<Kind> {
        if self.eat("_|_") {
            return Ok(Kind::Bottom);
        }
        if !matches!(self.peek(0), TokenKind::Word(_) | TokenKind::Number(_) | TokenKind::Quoted(_)) {
            return Err(self.unexpected("a value"));
        }
        Ok(match self.take() {
            TokenKind::Word("true") => Kind::Bool(true),
            TokenKind::Word("false") => Kind::Bool(false),
            TokenKind::Word(name) if name != "null" => Kind::Name(name.into()),
            TokenKind::Number(text) => {
                let number =
                    Decimal::literal(text).map_err(|why| SourceDiagnostic::at(self.previous, why))?;
                number.small().map_or_else(|| Kind::Decimal(Box::new(number)), Kind::Int)
            }
            TokenKind::Quoted(quoted) => self.quoted(*quoted, self.previous)?,
            _ => Kind::Null,
        })
    }

    fn quoted(&mut self, quoted: Quoted<'s>, span: Span) -> Parsed<Kind> {
        let bytes = quoted.quotes.bytes;
        let texts = quoted.quotes.decode(&quoted.texts).map_err(|why| SourceDiagnostic::at(span, why))?;
        let mut interpolations = quoted.interpolations.into_iter();
        let mut parts = Vec::new();
        for text in texts {
            let kind = if bytes {
                Kind::Bytes(text.into())
            } else {
                Kind::String(String::from_utf8_lossy(&text).into())
            };
            if quoted.texts.len() == 1 {
                return Ok(kind);
            }
            parts.push(Expr { span, kind });
            if let Some(tokens) = interpolations.next() {
                let mut inner = Parser::new(tokens, self.depth + 1);
                parts.push(inner.expression()?);
                inner.finish()?;
            }
        }
        Ok(Kind::Interpolation { bytes, parts })
    }
}

/// Joins operands of one precedence. A comparison with `_|_` is a form of its own.
fn chain(mut left: Expr, mut rest: Vec<(Binary, Expr)>) -> Kind {
    if let Some((Binary::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)), right)) =
        rest.first()
        && (matches!(left.kind, Kind::Bottom) || matches!(right.kind, Kind::Bottom))
    {
        let (wanted, span) = (*comparison == Comparison::Equal, left.span.to(right.span));
        let (_, right) = rest.remove(0);
        let operand = if matches!(right.kind, Kind::Bottom) { left } else { right };
        left = Expr { span, kind: Kind::IsBottom(Box::new(operand), wanted) };
    }
    if rest.is_empty() { left.kind } else { Kind::Chain(Box::new(left), rest) }
}

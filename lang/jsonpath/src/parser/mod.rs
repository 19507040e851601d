//! The parser's state, and the grammar of operators.

mod advice;
mod defects;
mod operand;
mod path;

use serde_json::Value as Json;
use stile_lang::{Budget, LimitError, SourceDiagnostic, Span, go_regex};

use crate::ast::{Expr, ExprKind, Infix, Link, Path};
use crate::eval::Scope;
use crate::lexer::{self, Token, TokenKind};

/// How deeply a program may nest. The parser, the evaluator and the analyses all recurse on the tree.
const MAX_DEPTH: usize = 100;
/// About what the tree comes to, with the room that its lists have to spare.
const BYTES_PER_TOKEN: usize = 128;

type Parsed<T> = Result<T, SourceDiagnostic>;

/// What is wrong with a program that parses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics {
    pub(crate) defects: Vec<SourceDiagnostic>,
    pub(crate) warnings: Vec<SourceDiagnostic>,
}

/// Parses a whole program.
pub(crate) fn parse_expression(source: &str) -> Parsed<(Expr, Diagnostics)> {
    let mut parser = Parser::new(source)?;
    let tree = parser.expression()?;
    if parser.token.kind != TokenKind::End {
        return Err(parser.unexpected("an operator or the end"));
    }
    Ok((tree, parser.diagnostics))
}

/// Parses a program that must be one path.
pub(crate) fn parse_path(source: &str) -> Parsed<(Path, Diagnostics)> {
    let mut parser = Parser::new(source)?;
    if !parser.at_path() {
        return Err(parser.unexpected("a path, such as `$.spec.containers[*]`"));
    }
    let path = parser.path()?;
    if parser.token.kind != TokenKind::End {
        return Err(parser.unexpected("the end, as a patch's select is one bare path"));
    }
    Ok((path, parser.diagnostics))
}

struct Parser<'s> {
    source: &'s str,
    /// The next token, not yet taken.
    token: Token<'s>,
    /// The last token that was taken.
    previous: Token<'s>,
    depth: usize,
    /// Whether the map key that is being parsed has used a placeholder so far. `None` outside a key.
    key_has_placeholder: Option<bool>,
    /// Whether this is inside a path's brackets or parentheses, where `@` has a value.
    has_current: bool,
    /// Bounds the work of compiling all the constant patterns of one program.
    pattern_budget: Budget,
    diagnostics: Diagnostics,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str) -> Parsed<Self> {
        let text = source.strip_prefix('\u{feff}').unwrap_or(source);
        let token = lexer::token_at(source, source.len() - text.len());
        if token.kind == TokenKind::End {
            return Err(SourceDiagnostic::new("the select is empty"));
        }
        Ok(Self {
            source,
            token,
            previous: Token { kind: TokenKind::End, ..token },
            depth: 0,
            key_has_placeholder: None,
            has_current: false,
            pattern_budget: Budget::default(),
            diagnostics: Diagnostics::default(),
        })
    }

    fn take(&mut self) -> Token<'s> {
        stile_lang::tally::add(BYTES_PER_TOKEN);
        self.previous = self.token;
        self.token = lexer::token_at(self.source, self.token.span.end);
        self.previous
    }

    fn at(&self, symbol: char) -> bool {
        self.token.kind == TokenKind::Symbol(symbol)
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = self.at(symbol);
        if found {
            self.take();
        }
        found
    }

    fn expect(&mut self, symbol: char) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    /// The span from `start` to the end of the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(SourceDiagnostic::at(
                self.token.span,
                format!("the select nests more than {MAX_DEPTH} deep"),
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let condition = parser.chain(0)?;
            if parser.operator().text == "?" { parser.choice(condition) } else { Ok(condition) }
        })
    }

    fn choice(&mut self, condition: Expr) -> Parsed<Expr> {
        self.take();
        let then = self.expression()?;
        let otherwise = if self.token.kind == TokenKind::End {
            Expr::literal(Json::Null, self.token.span)
        } else {
            self.expect(':')?;
            self.expression()?
        };
        let span = self.since(condition.span);
        Ok(Expr { kind: ExprKind::Choice(Box::new([condition, then, otherwise])), span })
    }

    /// Parses an operand, and all that follows it through operators of at least `loosest` precedence.
    fn chain(&mut self, loosest: u8) -> Parsed<Expr> {
        let first = self.operand()?;
        let mut links = Vec::new();
        while let Some((operator, precedence)) = self.infix()?.filter(|(_, found)| *found >= loosest) {
            self.token = self.operator();
            self.check_split_key();
            let span = self.take().span;
            let right = self.nested(|parser| parser.chain(precedence + 1))?;
            self.check_types(links.is_empty().then_some(&first), operator, &right);
            self.check_operands(links.is_empty().then_some(&first), operator, &right);
            links.push(self.link(operator, span, right)?);
        }
        if links.is_empty() {
            return Ok(first);
        }
        Ok(Expr { span: self.since(first.span), kind: ExprKind::Chain(Box::new(first), links) })
    }

    /// The next token, joined with the operator characters that touch it if it is one itself.
    fn operator(&self) -> Token<'s> {
        if !matches!(self.token.kind, TokenKind::Symbol(symbol) if lexer::continues_operator(symbol)) {
            return self.token;
        }
        let start = self.token.span.start;
        let rest = self.source.get(start..).unwrap_or_default();
        let text = rest.split(|next| !lexer::continues_operator(next)).next().unwrap_or_default();
        Token { text, span: Span::new(start, start + text.len()), ..self.token }
    }

    fn infix(&self) -> Parsed<Option<(Infix, u8)>> {
        let token = self.operator();
        match Infix::spelt(token.text) {
            None if token.span != self.token.span => Err(self.unknown_operator(token)),
            known => Ok(known),
        }
    }

    fn link(&mut self, operator: Infix, span: Span, right: Expr) -> Parsed<Link> {
        let mut link = Link { operator, span, right, pattern: None };
        if !matches!(operator, Infix::Matches | Infix::NotMatches) || !is_constant(&link.right) {
            return Ok(link);
        }
        let budget = &self.pattern_budget;
        let compiled = Scope::new(&Json::Null, budget)
            .text(&link.right)
            .map_err(SourceDiagnostic::from)
            .and_then(|pattern| go_regex::compile_metered(&pattern, budget));
        match compiled {
            Ok(pattern) => link.pattern = Some(pattern),
            Err(error) if budget.breach() == Some(LimitError::Pattern) => {
                return Err(error.or_at(link.right.span));
            }
            Err(_) if budget.breach().is_some() => {
                return Err(SourceDiagnostic::at(
                    link.right.span,
                    "the select's regular expressions are too large in all",
                ));
            }
            Err(error) => link.right = self.invalid(link.right.span, error.message),
        }
        Ok(link)
    }
}

/// Whether an expression is a literal or a sum of literals, which is the way to spread a long pattern over several
/// lines.
fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Chain(first, links) => {
            is_constant(first)
                && links.iter().all(|link| link.operator == Infix::Add && is_constant(&link.right))
        }
        _ => expr.as_literal().is_some(),
    }
}

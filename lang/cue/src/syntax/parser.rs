//! The parser's cursor, and the head of a file.

use std::collections::VecDeque;

use stile_lang::{SourceDiagnostic, Span};

use super::ast::{Expr, File, Import, Kind, Name};
use super::lexer::{self, MAX_NESTING, Token, TokenKind};

/// About what the tree comes to, with the room that its lists have to spare.
const BYTES_PER_TOKEN: usize = 160;

pub(super) type Parsed<T> = Result<T, SourceDiagnostic>;

pub(crate) fn parse_file(source: &str) -> Parsed<File> {
    let mut parser = Parser::new(lexer::tokens(source)?, 0);
    let imports = parser.preamble()?;
    let root = parser.declarations()?;
    parser.finish()?;
    Ok(File { imports, root: Expr { span: Span::new(0, 0), kind: Kind::Struct(root) } })
}

/// Parses the built-in definition of a name, as if all of it were written at `span`.
pub(super) fn parse_definition(source: &str, span: Span) -> Parsed<Expr> {
    let mut tokens = lexer::tokens(source)?;
    for token in &mut tokens {
        token.span = span;
    }
    Parser::new(tokens, 0).expression()
}

pub(super) struct Parser<'s> {
    tokens: VecDeque<Token<'s>>,
    /// The last token taken.
    pub previous: Span,
    pub depth: usize,
}

impl<'s> Parser<'s> {
    pub(super) fn new(tokens: Vec<Token<'s>>, depth: usize) -> Self {
        Self { tokens: tokens.into(), previous: Span::default(), depth }
    }

    pub(super) fn peek(&self, ahead: usize) -> &TokenKind<'s> {
        self.tokens.get(ahead).map_or(&TokenKind::End, |token| &token.kind)
    }

    pub(super) fn span(&self) -> Span {
        self.tokens.front().map_or(self.previous, |token| token.span)
    }

    pub(super) fn take(&mut self) -> TokenKind<'s> {
        stile_lang::tally::add(BYTES_PER_TOKEN);
        self.previous = self.span();
        self.tokens.pop_front().map_or(TokenKind::End, |token| token.kind)
    }

    /// The word or symbol so many tokens ahead, or nothing.
    pub(super) fn text(&self, ahead: usize) -> &'s str {
        match self.peek(ahead) {
            TokenKind::Word(text) | TokenKind::Symbol(text) => text,
            _ => "",
        }
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.text(0) == text;
        if found {
            self.take();
        }
        found
    }

    /// Takes a comma, or a line end that stands for one.
    pub(super) fn eat_separator(&mut self) -> bool {
        let found = matches!(self.peek(0), TokenKind::Newline | TokenKind::Symbol(","));
        if found {
            self.take();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub(super) fn unexpected(&self, wanted: &str) -> SourceDiagnostic {
        let found = match self.peek(0) {
            TokenKind::Word(text) | TokenKind::Symbol(text) | TokenKind::Number(text) => format!("`{text}`"),
            TokenKind::Quoted(_) => "a string".into(),
            TokenKind::Attribute(_) => "an attribute".into(),
            TokenKind::Newline => "the end of the line".into(),
            TokenKind::End => "the end".into(),
        };
        SourceDiagnostic::at(self.span(), format!("expected {wanted}, found {found}"))
    }

    pub(super) fn finish(&mut self) -> Parsed<()> {
        self.eat_separator();
        if matches!(self.peek(0), TokenKind::End) { Ok(()) } else { Err(self.unexpected("nothing more")) }
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        let TokenKind::Word(text) = *self.peek(0) else { return Err(self.unexpected("a name")) };
        self.take();
        Ok(Name { text: text.into(), span: self.previous })
    }

    /// Goes one level deeper. The caller puts `depth` back.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(lexer::too_deep(self.span())) } else { Ok(()) }
    }

    /// An expression of this kind, from `start` to the last token taken.
    pub(super) fn spanning(&self, start: Span, kind: Kind) -> Expr {
        Expr { span: start.to(self.previous), kind }
    }

    fn preamble(&mut self) -> Parsed<Vec<Import>> {
        while let TokenKind::Attribute(text) = self.peek(0) {
            if text.starts_with("experiment(") {
                return Err(SourceDiagnostic::at(self.span(), "Stile does not run CUE's experiments"));
            }
            self.take();
            self.eat_separator();
        }
        if self.text(0) == "package" && matches!(self.peek(1), TokenKind::Word(_)) {
            self.take();
            self.take();
            self.eat_separator();
        }
        let mut imports = Vec::new();
        while self.text(0) == "import" && !self.is_label(1) {
            self.take();
            if self.eat("(") {
                while !self.eat(")") {
                    imports.push(self.import()?);
                    self.eat_separator();
                }
            } else {
                imports.push(self.import()?);
            }
            self.eat_separator();
        }
        Ok(imports)
    }

    fn import(&mut self) -> Parsed<Import> {
        let alias = self.name().ok();
        let missing = self.unexpected("a package's path in quotes");
        let Expr { span, kind: Kind::String(path) } = self.operand()? else { return Err(missing) };
        let last = path.rsplit(['/', ':']).next().unwrap_or_default();
        let text = alias.map_or_else(|| last.into(), |alias| alias.text);
        let path = path.split(':').next().unwrap_or_default().into();
        Ok(Import { name: Name { text, span }, path })
    }
}

//! Splits source text into tokens, adding the commas that line ends stand for.

use stile_lang::{SourceDiagnostic, Span};

use super::quoted::Quotes;

/// How deeply a program may nest. It keeps every walk of the tree within a small stack.
pub(super) const MAX_NESTING: usize = 100;

pub(super) fn too_deep(span: Span) -> SourceDiagnostic {
    SourceDiagnostic::at(
        span,
        format!("the depth limit was exceeded: a program may nest {MAX_NESTING} levels"),
    )
}

#[derive(Debug)]
pub(super) struct Token<'s> {
    pub span: Span,
    pub kind: TokenKind<'s>,
}

#[derive(Debug)]
pub(super) enum TokenKind<'s> {
    Word(&'s str),
    Symbol(&'static str),
    Number(&'s str),
    Quoted(Box<Quoted<'s>>),
    /// The text after `@`.
    Attribute(&'s str),
    /// A line end that counts as a comma.
    Newline,
    End,
}

/// A string or bytes literal: the text up to the first interpolation, then each with the text after it.
#[derive(Debug)]
pub(super) struct Quoted<'s> {
    pub quotes: Quotes,
    pub texts: Vec<&'s str>,
    pub interpolations: Vec<Vec<Token<'s>>>,
}

/// The symbols, with longer ones before shorter ones.
const SYMBOLS: [&str; 32] = [
    "_|_", "...", "&&", "||", "==", "!=", "<=", ">=", "=~", "!~", "::", "+", "-", "*", "/", "&", "|", "<",
    ">", "=", "!", "(", ")", "[", "]", "{", "}", ",", ".", ":", "?", ";",
];

pub(super) fn tokens(source: &str) -> Result<Vec<Token<'_>>, SourceDiagnostic> {
    let at = if source.starts_with('\u{feff}') { 3 } else { 0 };
    Lexer { source, at }.run(0)
}

struct Lexer<'s> {
    source: &'s str,
    at: usize,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'s str {
        self.source.get(start..self.at).unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) {
        self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
    }

    fn error(&self, start: usize, message: impl Into<String>) -> SourceDiagnostic {
        SourceDiagnostic::at(Span::new(start, self.at), message)
    }

    /// Reads to the end of the source or, `depth` interpolations down, to the closing parenthesis.
    fn run(&mut self, depth: usize) -> Result<Vec<Token<'s>>, SourceDiagnostic> {
        let mut tokens: Vec<Token<'s>> = Vec::new();
        let mut parentheses = 0_usize;
        loop {
            let newline = self.blanks();
            if let (Some(at), Some(last)) = (newline, tokens.last())
                && ends_value(&last.kind)
                && !self.rest().starts_with([',', ':'])
            {
                tokens.push(Token { span: Span::new(at, at), kind: TokenKind::Newline });
            }
            let start = self.at;
            let closes = depth > 0 && parentheses == 0 && self.eat(")");
            if !closes && depth > 0 && self.rest().is_empty() {
                return Err(self.error(start, "an interpolation is not closed"));
            }
            let kind = if closes || self.rest().is_empty() { TokenKind::End } else { self.token(depth)? };
            match kind {
                TokenKind::Symbol("(") => parentheses += 1,
                TokenKind::Symbol(")") => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            let last = matches!(kind, TokenKind::End);
            tokens.push(Token { span: Span::new(start, self.at), kind });
            if last {
                return Ok(tokens);
            }
        }
    }

    /// Skips spaces and comments, and tells where the first line among them ends.
    fn blanks(&mut self) -> Option<usize> {
        let mut newline = None;
        loop {
            self.skip(|c| matches!(c, ' ' | '\t' | '\r'));
            if self.eat("//") {
                self.skip(|c| c != '\n');
            } else if self.eat("\n") {
                newline.get_or_insert(self.at - 1);
            } else {
                return newline;
            }
        }
    }

    fn token(&mut self, depth: usize) -> Result<TokenKind<'s>, SourceDiagnostic> {
        let (start, rest) = (self.at, self.rest());
        if let Some(quotes) = Quotes::opening(rest) {
            return self.quoted(quotes, depth);
        }
        if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(self.number());
        }
        if self.eat("/*") {
            return Err(self.error(start, "CUE has no /* */ comments; use //"));
        }
        if self.eat(":=") {
            return Err(self.error(start, "CUE has no :=; write `name: value` or `let name = value`"));
        }
        if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| self.eat(symbol)) {
            return Ok(TokenKind::Symbol(symbol));
        }
        if self.eat("@") {
            return self.attribute();
        }
        let _ = self.eat("_#") || self.eat("#");
        if self.at == start || !self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            self.skip(is_word_character);
        }
        if self.at > start {
            return Ok(TokenKind::Word(self.since(start)));
        }
        let character = rest.chars().next().unwrap_or_default();
        Err(SourceDiagnostic::at(Span::new(start, start + 1), format!("unexpected character {character:?}")))
    }

    fn number(&mut self) -> TokenKind<'s> {
        let start = self.at;
        let part = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.skip(part);
        if !self.rest().starts_with("..") && self.eat(".") {
            self.skip(part);
        }
        let so_far = self.since(start);
        if so_far.ends_with(['e', 'E']) && !so_far.contains(['x', 'X']) && (self.eat("+") || self.eat("-")) {
            self.skip(part);
        }
        TokenKind::Number(self.since(start))
    }

    fn attribute(&mut self) -> Result<TokenKind<'s>, SourceDiagnostic> {
        let start = self.at;
        self.skip(is_word_character);
        if !self.eat("(") {
            return Err(self.error(start, "an attribute is written @name(...)"));
        }
        let (mut open, mut quote) = (1_usize, None);
        let mut characters = self.rest().chars();
        while open > 0 {
            match (characters.next(), quote) {
                (None, _) => return Err(self.error(start, "an attribute is not closed")),
                (Some('\\'), Some(_)) => drop(characters.next()),
                (found, Some(_)) if found == quote => quote = None,
                (found @ Some('"' | '\''), None) => quote = found,
                (Some('('), None) => open += 1,
                (Some(')'), None) => open -= 1,
                _ => {}
            }
        }
        self.at = self.source.len() - characters.as_str().len();
        Ok(TokenKind::Attribute(self.since(start)))
    }

    fn quoted(&mut self, quotes: Quotes, depth: usize) -> Result<TokenKind<'s>, SourceDiagnostic> {
        let (opening, closing, escape) = (self.at, quotes.closing(), quotes.escape());
        if depth >= MAX_NESTING / 4 {
            return Err(too_deep(Span::new(opening, opening + 1)));
        }
        self.at += closing.len();
        let mut literal = Quoted { quotes, texts: Vec::new(), interpolations: Vec::new() };
        let mut start = self.at;
        loop {
            let text = self.since(start);
            if self.eat(&closing) {
                literal.texts.push(text);
                return Ok(TokenKind::Quoted(Box::new(literal)));
            }
            if self.eat(&escape) && self.eat("(") {
                literal.texts.push(text);
                literal.interpolations.push(self.run(depth + 1)?);
                start = self.at;
                continue;
            }
            match self.rest().chars().next() {
                Some(character) if character != '\n' || quotes.multiline => self.at += character.len_utf8(),
                _ => return Err(self.error(opening, "a string is not closed")),
            }
        }
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn ends_value(kind: &TokenKind<'_>) -> bool {
    match kind {
        TokenKind::Symbol(symbol) => matches!(*symbol, ")" | "]" | "}" | "?" | "..." | "_|_"),
        _ => true,
    }
}

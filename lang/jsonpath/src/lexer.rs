//! Tokens, cut as Go cuts them. Operators stay single characters here, since `*` and `?` mean other
//! things inside a path; the parser joins them where it expects one.

use stile_lang::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Name,
    /// A number, which may be malformed.
    Number,
    /// A string with its quote marks, which may be malformed.
    Quoted,
    Symbol(char),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'s> {
    pub(crate) kind: TokenKind,
    pub(crate) text: &'s str,
    pub(crate) span: Span,
}

/// The first token at or after `offset`.
pub(crate) fn token_at(source: &str, offset: usize) -> Token<'_> {
    let start = skip_blanks(source.get(offset..).unwrap_or_default());
    let mut characters = start.chars();
    let (kind, rest) = match characters.next() {
        None => (TokenKind::End, start),
        Some(first) if starts_name(first) => (TokenKind::Name, start.trim_start_matches(continues_name)),
        Some('0'..='9') => (TokenKind::Number, after_number(start)),
        Some('.') if characters.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
            (TokenKind::Number, after_number(start))
        }
        Some('`') => (TokenKind::Quoted, after(characters.as_str(), "`")),
        Some(mark @ ('"' | '\'')) => (TokenKind::Quoted, after_string(characters.as_str(), mark)),
        Some(symbol) => (TokenKind::Symbol(symbol), characters.as_str()),
    };
    let span = Span::new(source.len() - start.len(), source.len() - rest.len());
    Token { kind, text: start.split_at(span.end - span.start).0, span }
}

pub(crate) fn starts_name(character: char) -> bool {
    character == '_' || character.is_alphabetic()
}

pub(crate) fn continues_name(character: char) -> bool {
    starts_name(character) || character.is_numeric()
}

/// `i` and `n` count, because gval takes its operator characters from all its operators, `in` included.
pub(crate) fn continues_operator(character: char) -> bool {
    "+-*/%<>=!~^&|?in".contains(character)
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n']);
        text = match (text.strip_prefix("//"), text.strip_prefix("/*")) {
            (Some(comment), _) => after(comment, "\n"),
            (_, Some(comment)) => after(comment, "*/"),
            _ => return text,
        };
    }
}

fn after<'s>(text: &'s str, end: &str) -> &'s str {
    text.split_once(end).unwrap_or_default().1
}

fn after_string(text: &str, mark: char) -> &str {
    let mut escaped = false;
    let rest = text.trim_start_matches(|character| {
        let inside = character != '\n' && (escaped || character != mark);
        escaped = !escaped && character == '\\';
        inside
    });
    rest.strip_prefix(mark).unwrap_or(rest)
}

fn after_number(text: &str) -> &str {
    fn digits(text: &str, radix: u32) -> &str {
        text.trim_start_matches(|digit: char| digit == '_' || digit.is_digit(radix))
    }
    let prefixed = |letters: &[char]| text.strip_prefix('0')?.strip_prefix(letters);
    let (rest, radix) = match prefixed(&['x', 'X']) {
        Some(rest) => (rest, 16),
        None => (prefixed(&['o', 'O', 'b', 'B']).unwrap_or(text), 10),
    };
    let rest = digits(rest, radix);
    let rest = rest.strip_prefix('.').map_or(rest, |fraction| digits(fraction, radix));
    match rest.strip_prefix(['e', 'E', 'p', 'P']) {
        Some(exponent) => digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent), 10),
        None => rest,
    }
}

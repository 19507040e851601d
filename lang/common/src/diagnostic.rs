//! Errors that point at a place in a program.

use std::fmt::{self, Write};

use crate::LimitError;

/// A range of bytes in a program's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The span from the start of this one to the end of `other`.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start, end: other.end }
    }

    /// The line and column at which the span starts in `source`.
    pub fn position(self, source: &str) -> Position {
        let (before, _) = split(source, self.start);
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Why a program could not be compiled or evaluated, in its author's vocabulary.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SourceDiagnostic {
    /// The cause on one line, with a suggestion if there is one. The message reaches logs, so it names the types and
    /// paths of the input, never its values.
    pub message: String,
    /// The part of the program at fault, when one part is.
    pub span: Option<Span>,
}

/// How many characters of a long line are shown on each side of the fault.
const CONTEXT: usize = 60;

impl SourceDiagnostic {
    /// An error at `span`.
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(span) }
    }

    /// An error of the program as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None }
    }

    /// Gives the error this place, unless it has one.
    pub fn or_at(mut self, span: Span) -> Self {
        self.span.get_or_insert(span);
        self
    }

    /// The error on one line, as `LINE:COLUMN: MESSAGE`.
    pub fn summary(&self, source: &str) -> String {
        match self.span {
            Some(span) => format!("{}: {}", span.position(source), self.message),
            None => self.message.clone(),
        }
    }

    /// The source line at fault, and under it a line of carets.
    pub fn excerpt(&self, source: &str) -> Option<String> {
        let span = self.span?;
        let (before, after) = split(source, span.start);
        let before: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let after = after.lines().next().unwrap_or_default();
        let skipped = before.len().saturating_sub(CONTEXT);

        let mut line = String::from(if skipped > 0 { "..." } else { "" });
        line.extend(before.iter().skip(skipped));
        let indent = line.chars().count();
        line.extend(after.chars().take(CONTEXT));
        if after.chars().nth(CONTEXT).is_some() {
            line.push_str("...");
        }
        let width = split(after, span.end.saturating_sub(span.start)).0.chars().count().clamp(1, CONTEXT);
        // A tab has no fixed width, so it would put the carets out of line.
        Some(format!("{}\n{}{}", line.replace(char::is_control, " "), " ".repeat(indent), "^".repeat(width)))
    }

    /// The summary, then the excerpt, indented.
    pub fn render(&self, source: &str) -> String {
        let mut text = self.summary(source);
        for line in self.excerpt(source).unwrap_or_default().lines() {
            let _ = write!(text, "\n    {line}");
        }
        text
    }
}

impl From<LimitError> for SourceDiagnostic {
    fn from(error: LimitError) -> Self {
        Self::new(error.to_string())
    }
}

fn split(text: &str, offset: usize) -> (&str, &str) {
    text.split_at(text.floor_char_boundary(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_at_the_characters_of_the_span() {
        let error = SourceDiagnostic::at(Span::new(9, 12), "unknown name");
        assert_eq!(error.render("first\nż\tbad + 1\r\nlast"), "2:3: unknown name\n    ż bad + 1\n      ^^^");
    }

    #[test]
    fn a_span_past_the_end_points_after_the_last_character() {
        assert_eq!(SourceDiagnostic::at(Span::new(9, 9), "cut").render("a +"), "1:4: cut\n    a +\n       ^");
    }

    #[test]
    fn a_long_line_is_trimmed_around_the_fault() {
        let source = format!("{}X{}", "a".repeat(500), "b".repeat(500));
        let excerpt = SourceDiagnostic::at(Span::new(500, 501), "here").excerpt(&source).unwrap();
        assert_eq!(excerpt, format!("...{}X{}...\n{}^", "a".repeat(60), "b".repeat(59), " ".repeat(63)));
    }
}

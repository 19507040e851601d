//! A place in a pattern.

use crate::{SourceDiagnostic, Span};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) rest: &'a str,
    length: usize,
    /// The offset of the last `:]`, so that `[:` need not search in vain again and again.
    last_posix_end: Option<usize>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(pattern: &'a str) -> Self {
        Self { rest: pattern, length: pattern.len(), last_posix_end: pattern.rfind(":]") }
    }

    pub(super) fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    pub(super) fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    pub(super) fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let mut characters = self.rest.chars();
        let character = characters.next().filter(|character| wanted(*character))?;
        self.rest = characters.as_str();
        Some(character)
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Moves past the next `end`, and gives what came before it.
    pub(super) fn take_until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// Takes `[:name:]`, if that comes next.
    pub(super) fn take_posix_name(&mut self) -> Option<&'a str> {
        let closed = self.last_posix_end.is_some_and(|end| end >= self.offset() + 2);
        if closed && self.eat("[:") { self.take_until(":]") } else { None }
    }

    /// An error in the text from `start` up to here. No message quotes the pattern.
    pub(super) fn error(&self, start: usize, message: &str) -> SourceDiagnostic {
        SourceDiagnostic::at(
            Span::new(start, self.offset()),
            format!("invalid regular expression: {message}"),
        )
    }
}

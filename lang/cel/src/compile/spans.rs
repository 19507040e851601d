//! Finds all of a node's text. The parser gives only one token of it, such as an operator or an opening bracket.

use cel::common::ast::SourceInfo;
use stile_lang::Span;

pub(super) struct Spans<'s> {
    pub(super) source: &'s str,
    pub(super) offsets: &'s SourceInfo,
}

impl Spans<'_> {
    pub(super) fn token(&self, id: u64) -> Span {
        let (first, last) = self.offsets.offset_for(id).unwrap_or_default();
        Span::new(first as usize, last as usize + 1)
    }

    /// The span with the round brackets that enclose just it, and that open at `floor` or later.
    pub(super) fn bracketed(&self, mut span: Span, floor: usize) -> Span {
        while let Some(before) = self.before(span.start).trim_end().strip_suffix('(')
            && let Some(after) = self.after(span.end).trim_start().strip_prefix(')')
            && before.len() >= floor
        {
            span = Span::new(before.len(), self.source.len() - after.len());
        }
        span
    }

    /// From an opening bracket to the one that closes it, which follows the last node between them.
    pub(super) fn closed(&self, opening: Span, last: Option<Span>, closing: char) -> Span {
        let end = last.map_or(opening.end, |last| self.bracketed(last, opening.end).end);
        Span::new(opening.start, self.after(end).find(closing).map_or(end, |offset| end + offset + 1))
    }

    pub(super) fn word_before(&self, token: Span, word: &str) -> Span {
        let end = self.before(token.start).trim_end().len();
        Span::new(end.saturating_sub(word.len()), end)
    }

    pub(super) fn word_after(&self, token: Span, word: &str) -> Span {
        let rest = self.after(token.end).trim_start_matches([' ', '?']);
        let (start, backticks) = (self.source.len() - rest.len(), if rest.starts_with('`') { 2 } else { 0 });
        Span::new(start, start + word.len() + backticks)
    }

    fn before(&self, offset: usize) -> &str {
        self.source.get(..offset).unwrap_or_default()
    }

    fn after(&self, offset: usize) -> &str {
        self.source.get(offset..).unwrap_or_default()
    }
}

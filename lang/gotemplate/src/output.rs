//! What a rendering has printed, and which parts of that its actions printed.

use std::ops::Range;

use stile_lang::go_text::characters;
use stile_lang::printed::{Origin, Piece, Printed};

use crate::Outcome;
use crate::text::Buffer;

pub(crate) struct Output<'a> {
    pub(crate) buffer: Buffer<'a>,
    /// What the last action printed, leaving out those that printed nothing.
    last_action: Option<Range<usize>>,
    /// The offsets at which an action printed an empty string, in order.
    empty_strings: Vec<usize>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(buffer: Buffer<'a>) -> Self {
        Self { buffer, last_action: None, empty_strings: Vec::new() }
    }

    /// Notes that an action has printed all that follows `start`.
    pub(crate) fn end_action(&mut self, start: usize) -> Outcome<()> {
        let printed = self.buffer.bytes().get(start..).unwrap_or_default();
        let is_word = printed.first().is_some_and(u8::is_ascii_alphanumeric)
            && printed.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(byte));
        // The fallback of `default "1.10"` is text just as what it stands in for. `null` is asked for by name.
        if is_word && printed != b"null" {
            self.buffer.restart_as(start, Origin::Data)?;
        }
        if start < self.buffer.bytes().len() {
            self.last_action = Some(start..self.buffer.bytes().len());
        }
        Ok(())
    }

    pub(crate) fn note_empty_string(&mut self) {
        if self.empty_strings.last() != Some(&self.buffer.bytes().len()) {
            self.empty_strings.push(self.buffer.bytes().len());
        }
    }

    pub(crate) fn into_printed(self) -> Printed {
        let bytes = self.buffer.bytes();
        let text = |range: Range<usize>| {
            let part = bytes.get(range).unwrap_or_default();
            str::from_utf8(part).map_or_else(|_| characters(part).collect(), str::to_owned)
        };
        let is_blank = |range| bytes.get(range).is_some_and(|part: &[u8]| part.trim_ascii().is_empty());
        if self.last_action.is_none() && !self.empty_strings.is_empty() && is_blank(0..bytes.len()) {
            return Printed::LoneAction(String::new());
        }
        let runs = self.runs();
        if let Some(action) = self.last_action.clone()
            && is_blank(0..action.start)
            && is_blank(action.end..bytes.len())
            && runs.iter().find(|(origin, _)| *origin != Origin::Author).is_some_and(|(origin, range)| {
                *origin == Origin::Data && range.start == action.start && range.end <= action.end
            })
        {
            return Printed::LoneAction(text(action));
        }
        Printed::Pieces(runs.into_iter().map(|(origin, range)| Piece { origin, text: text(range) }).collect())
    }

    fn runs(&self) -> Vec<(Origin, Range<usize>)> {
        let (mut runs, mut start) = (Vec::<(Origin, Range<usize>)>::new(), 0);
        let mut empty_strings =
            self.empty_strings.iter().copied().filter(|at| self.is_a_value(*at)).peekable();
        for &(origin, length) in self.buffer.runs() {
            let end = start + length;
            while let Some(at) = empty_strings.next_if(|at| *at <= end) {
                if origin == Origin::Author && at > start {
                    runs.extend([(origin, start..at), (Origin::Data, at..at)]);
                    start = at;
                }
            }
            match (runs.last_mut(), origin) {
                _ if start == end => {}
                (Some((Origin::Syntax, range)), Origin::Syntax | Origin::Escaped) => range.end = end,
                _ => runs.push((origin, start..end)),
            }
            start = end;
        }
        runs
    }

    /// Whether nothing else could be the value at this place. An empty string anywhere else changes nothing.
    fn is_a_value(&self, at: usize) -> bool {
        let (before, after) = self.buffer.bytes().split_at_checked(at).unwrap_or_default();
        let next = || after.iter().find(|byte| **byte != b' ');
        match before {
            [.., b':' | b'-', b' '] => next().is_none_or(|next| b"\r\n,}".contains(next)),
            [.., b'['] | [.., b',', b' '] => next() == Some(&b','),
            _ => false,
        }
    }
}

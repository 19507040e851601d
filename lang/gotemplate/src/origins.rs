//! Remembers where the strings of one rendering come from.
//!
//! A string is a slice of memory that does not move until the rendering ends, so its address tells its origin,
//! also after a function has cut it or put it in a list. Memory that is not recorded here holds data. A function
//! that knows nothing of origins therefore cannot turn the input into the author's text.

use std::cell::RefCell;
use std::collections::BTreeMap;

use stile_lang::Budget;
use stile_lang::printed::Origin;

use crate::Outcome;

/// The white space that functions such as `indent` and `cat` add. It counts as the author's.
pub(crate) static SPACE: [u8; 1] = *b" ";
pub(crate) static LINE_BREAK: [u8; 1] = *b"\n";

/// An origin, and how many bytes in a row have that origin.
pub(crate) type Run = (Origin, usize);

pub(crate) struct Origins {
    /// The runs, by the address of their first byte. No two overlap.
    runs: RefCell<BTreeMap<usize, Run>>,
}

impl Origins {
    pub(crate) fn new() -> Self {
        let own = [&SPACE, &LINE_BREAK].map(|text| (text.as_ptr().addr(), (Origin::Author, text.len())));
        Self { runs: RefCell::new(own.into()) }
    }

    /// Records the origins of `text`, which must stay where it is until the rendering ends.
    pub(crate) fn record(&self, text: &[u8], runs: &[Run], budget: &Budget) -> Outcome<()> {
        let mut start = text.as_ptr().addr();
        for &(origin, length) in runs {
            if origin != Origin::Data
                && length > 0
                && self.runs.borrow_mut().insert(start, (origin, length)).is_none()
            {
                budget.allocate(2 * size_of::<(usize, Run)>())?;
            }
            start += length;
        }
        Ok(())
    }

    /// The runs that `text` is made of.
    pub(crate) fn of(&self, text: &[u8]) -> impl Iterator<Item = Run> {
        let (mut at, end) = (text.as_ptr().addr(), text.as_ptr_range().end.addr());
        std::iter::from_fn(move || {
            if at == end {
                return None;
            }
            let runs = self.runs.borrow();
            let (origin, until) = match runs.range(..=at).next_back() {
                Some((start, (origin, length))) if start + length > at => (*origin, start + length),
                _ => (Origin::Data, runs.range(at..end).next().map_or(end, |(start, _)| *start)),
            };
            let length = until.min(end) - at;
            at += length;
            Some((origin, length))
        })
    }

    pub(crate) fn is_authors(&self, text: &[u8]) -> bool {
        self.of(text).all(|(origin, _)| origin == Origin::Author)
    }
}

/// The runs of JSON, or of Go's quoted strings.
pub(crate) fn encoded_runs(text: &[u8]) -> impl Iterator<Item = Run> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    text.iter().map(move |byte| {
        let is_quote = *byte == b'"' && !is_escaped;
        is_escaped = is_in_string && *byte == b'\\' && !is_escaped;
        is_in_string ^= is_quote;
        (if is_in_string && !is_quote { Origin::Escaped } else { Origin::Syntax }, 1)
    })
}

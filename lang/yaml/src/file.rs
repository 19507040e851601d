//! A file of documents. Like kubectl, this splits it first and reads each piece alone.

use std::sync::{Arc, Mutex, PoisonError};

use stile_lang::{Budget, Limits};

use crate::mistakes;
use crate::read::{Document, Error, Reader, budget_for, budget_for_file};

/// The documents of a file that a person wrote, one at a time, leaving out the empty ones. An error costs only the
/// document that it is in. Text that kubectl would read in another way is refused.
pub fn each_document(text: &str) -> impl Iterator<Item = Result<Document, Error>> {
    let budget = budget_for_file(text);
    pieces(text).into_iter().flat_map(move |piece| one_by_one(piece.read(&budget)))
}

/// The room for aliases that all the later parts of one file share. With that much for each part, a long file could
/// expand without bound.
#[derive(Clone, Debug, Default)]
pub struct Reserve(Arc<Mutex<Budget>>);

/// The documents of a part of a file that is not its first. Their aliases have the room that `size` bytes add to a
/// file's, and past that what is left of the `reserve`.
pub fn each_later_document(
    text: &str,
    size: usize,
    reserve: &Reserve,
) -> impl Iterator<Item = Result<Document, Error>> {
    let budget = budget_for(size, Limits { steps: 0, bytes: 0, ..Limits::RULE });
    pieces(text).into_iter().flat_map(move |piece| match piece.read(&budget) {
        Err(_) if budget.breach().is_some() => {
            one_by_one(piece.read(&reserve.0.lock().unwrap_or_else(PoisonError::into_inner)))
        }
        read => one_by_one(read),
    })
}

fn one_by_one(read: Result<Vec<Document>, Error>) -> Vec<Result<Document, Error>> {
    match read {
        Ok(documents) => documents.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// Where the last document of a text starts. A file that is cut there reads as it does whole.
pub fn last_document_start(text: &str) -> usize {
    pieces(text).last().map_or(0, |piece| piece.offset)
}

struct Piece<'t> {
    text: &'t str,
    offset: usize,
    lines_before: usize,
}

impl Piece<'_> {
    fn read(&self, budget: &Budget) -> Result<Vec<Document>, Error> {
        let read = mistakes::ensure_plain_line_ends(self.text).and_then(|()| {
            Reader::of_file(self.text, budget)
                .documents()
                .map_err(|error| mistakes::explain(self.text, error))
        });
        let Self { offset, lines_before, .. } = *self;
        let moved =
            |it: Document| Document { line: it.line + lines_before, offset: it.offset + offset, ..it };
        read.map(|documents| documents.into_iter().map(moved).collect()).map_err(|it| Error {
            line: it.line + lines_before,
            offset: it.offset + offset,
            ..it
        })
    }
}

/// Splits a file into documents. Each starts at a `---`, or at the directives that belong to it. No scalar can hold
/// such a line.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut starts, mut offset, mut is_after_directive) = (vec![(0, 0)], 0, false);
    for (lines_before, line) in text.split_inclusive('\n').enumerate() {
        let is_directive = line.starts_with("%YAML") || line.starts_with("%TAG");
        let is_marker =
            line.strip_prefix("---").is_some_and(|rest| rest.starts_with([' ', '\t', '\r', '\n']));
        starts.extend(((is_directive || is_marker) && !is_after_directive).then_some((offset, lines_before)));
        is_after_directive = is_directive || is_after_directive && !is_marker;
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(offset, _)| *offset).chain([text.len()]);
    let piece =
        |(&(offset, lines_before), end)| Some(Piece { text: text.get(offset..end)?, offset, lines_before });
    starts.iter().zip(ends).filter_map(piece).collect()
}

//! A file of documents. Like kubectl, this splits it first and reads each piece alone.

use stile_lang::{Budget, Limits};

use crate::mistakes;
use crate::read::{Document, Error, Reader, budget_for, budget_for_file};

/// The documents of a file that a person wrote, one at a time, leaving out the empty ones. An error costs only the
/// document that it is in. Text that kubectl would read in another way is refused.
pub fn each_document(text: &str) -> impl Iterator<Item = Result<Document, Error>> {
    documents_within(text, budget_for_file(text))
}

/// The documents of a part of a file that is not its first. Their aliases have only the room that `size` bytes add to a
/// file's, or else a file of many parts could expand without bound.
pub fn each_later_document(text: &str, size: usize) -> impl Iterator<Item = Result<Document, Error>> {
    documents_within(text, budget_for(size, Limits { steps: 0, bytes: 0, ..Limits::RULE }))
}

fn documents_within(text: &str, budget: Budget) -> impl Iterator<Item = Result<Document, Error>> {
    pieces(text).into_iter().flat_map(move |piece| match piece.read(&budget) {
        Ok(documents) => documents.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    })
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

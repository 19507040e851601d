//! How much memory a normalized policy takes, with the copies that its compiled form keeps.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// An item of a list is as large as its largest variant, and a list has room to spare.
const BYTES_PER_ITEM: usize = 64;
const BYTES_PER_MEMBER: usize = 8;
const COPIES_OF_TEXT: usize = 2;

/// Estimates the memory of a policy or a waiver from its shape, which is learnt by serializing it to nowhere.
pub(crate) fn of(normalized: &impl Serialize) -> usize {
    let mut bytes = 0;
    let _ = normalized.serialize(&mut Serializer::with_formatter(io::sink(), Scale(&mut bytes)));
    bytes
}

struct Scale<'b>(&'b mut usize);

impl Scale<'_> {
    fn add(&mut self, bytes: usize) -> io::Result<()> {
        *self.0 += bytes;
        Ok(())
    }
}

impl Formatter for Scale<'_> {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, _: &mut W, fragment: &str) -> io::Result<()> {
        self.add(COPIES_OF_TEXT * fragment.len())
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, _: &mut W, _: bool) -> io::Result<()> {
        self.add(BYTES_PER_ITEM)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.add(BYTES_PER_MEMBER)
    }
}

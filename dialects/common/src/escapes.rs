//! Keeps the object's text from changing the shape of a URL.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

/// The characters that could end a segment or a parameter of a URL.
pub const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

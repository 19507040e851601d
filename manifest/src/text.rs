//! From bytes to text, whichever editor or shell wrote them.

use std::io::Read;
use std::path::Path;

use crate::Error;

/// How a path is named in messages.
pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`, without a byte order mark and with plain line ends.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    let bytes = bytes.map_err(|cause| Error::Io { file: display_name(path), cause })?;
    let text = decode(bytes).map_err(|line| Error::Content {
        place: format!("{}:{line}", display_name(path)),
        message: "this is not UTF-8 or UTF-16 text; save the file as UTF-8".to_owned(),
    })?;
    // Files that were joined with `cat` have a mark at the start of each.
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace("\n\u{feff}", "\n"))
}

/// The text, or the line at which it stops being text.
fn decode(bytes: Vec<u8>) -> Result<String, usize> {
    let from_pair = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
                1 + valid.filter(|byte| **byte == b'\n').count()
            });
        }
    };
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    let decoded = char::decode_utf16(pairs.iter().copied().map(from_pair))
        .try_for_each(|character| character.map(|character| text.push(character)));
    if decoded.is_ok() && odd_byte.is_empty() { Ok(text) } else { Err(1 + text.matches('\n').count()) }
}

//! Reads a file as text, whichever editor or shell wrote it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult};

use crate::Error;

/// How a path is named in messages.
pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`. It is UTF-8, unless a byte order mark says that it is UTF-16.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let (mut reader, mut text) = (TextReader::open(path)?, String::new());
    while reader.read_more(&mut text)? {}
    Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text })
}

/// Reads what [`read_text`] does a block at a time, and leaves the line ends as they are.
pub(crate) struct TextReader {
    name: String,
    bytes: BufReader<Box<dyn Read>>,
    decoder: Decoder,
    line: usize,
}

impl TextReader {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let name = display_name(path);
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(path).map_err(|cause| Error::of_file(&name, cause))?)
        };
        Ok(Self { name, bytes: BufReader::new(source), decoder: encoding_rs::UTF_8.new_decoder(), line: 1 })
    }

    /// Adds the next block to `text`, and says whether more may follow. If not, it must not be called again.
    pub(crate) fn read_more(&mut self, text: &mut String) -> Result<bool, Error> {
        let block = self.bytes.fill_buf().map_err(|cause| Error::of_file(&self.name, cause))?;
        let is_last = block.is_empty();
        let room = self.decoder.max_utf8_buffer_length_without_replacement(block.len());
        let mut decoded = String::with_capacity(room.unwrap_or_default());
        let (result, used) = self.decoder.decode_to_string_without_replacement(block, &mut decoded, is_last);
        self.bytes.consume(used);
        self.line += count_lines(&decoded);
        if let DecoderResult::Malformed(..) = result {
            let cause = "this is not UTF-8 or UTF-16 text; save the file as UTF-8";
            return Err(Error::at_line(&self.name, self.line, cause));
        }
        text.push_str(&decoded);
        Ok(!is_last)
    }
}

pub(crate) fn count_lines(text: &str) -> usize {
    text.bytes().filter(|byte| *byte == b'\n').count()
}

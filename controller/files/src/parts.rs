//! Reads files in parts that each hold whole documents, so that no large file is in memory at once.

use std::path::PathBuf;

use stile_yaml::Reserve;

use crate::files::{Found, find_files};
use crate::text::{TextReader, count_lines};
use crate::{Error, File};

/// A part is about this long, unless one document is longer.
pub(crate) const PART_BYTES: usize = 32 << 10;

/// Gives the files that [`read_files`](crate::read_files) does, a large one as several. Each knows its lines.
pub fn read_in_parts(paths: &[PathBuf]) -> impl Iterator<Item = Result<File, Error>> {
    find_files(paths).into_iter().flat_map(|found| {
        let mut parts = found.and_then(Parts::open).map(Some);
        std::iter::from_fn(move || match std::mem::replace(&mut parts, Ok(None)) {
            Ok(open) => Some(open?.split_first().map(|(first, rest)| {
                parts = Ok(rest);
                first
            })),
            Err(error) => Some(Err(error)),
        })
    })
}

/// What is left of one file.
struct Parts {
    found: Found,
    reader: TextReader,
    /// The text that has been read, and is in no part yet.
    text: String,
    lines_before: usize,
    reserve: Reserve,
}

impl Parts {
    fn open(found: Found) -> Result<Self, Error> {
        let reader = TextReader::open(&found.path)?;
        Ok(Self { found, reader, text: String::new(), lines_before: 0, reserve: Reserve::default() })
    }

    /// The next part, and what is left after it.
    fn split_first(mut self) -> Result<(File, Option<Self>), Error> {
        let mut wanted = PART_BYTES;
        while self.reader.read_more(&mut self.text)? {
            if self.text.len() < wanted {
                continue;
            }
            match last_cut(&self.text) {
                // Doubling keeps the search through one long document linear.
                0 => wanted = 2 * self.text.len(),
                cut => return Ok((self.take(cut), Some(self))),
            }
        }
        Ok((self.take(self.text.len()), None))
    }

    fn take(&mut self, length: usize) -> File {
        let rest = self.text.split_off(length);
        let text = std::mem::replace(&mut self.text, rest);
        let part = File::of_part(&self.found.path, self.lines_before, text, self.reserve.clone());
        self.lines_before += count_lines(part.text());
        File { is_from_folder: self.found.is_from_folder, ..part }
    }
}

/// Where the last YAML document or JSON value starts, or zero if no other is known to come before it.
fn last_cut(text: &str) -> usize {
    let yaml = stile_yaml::last_document_start(text);
    if yaml > 0 || !text.starts_with('{') {
        return yaml;
    }
    // Inside a value, a comma would stand between the two braces.
    let mut starts = text.rmatch_indices("\n{").map(|(end, _)| end + 1);
    starts
        .find(|start| text.get(..*start).is_some_and(|before| before.trim_end().ends_with('}')))
        .unwrap_or(0)
}

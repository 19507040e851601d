//! Bytes that are written now and read once later, and that need not fit in memory.

use std::io::{BufReader, Cursor, Read, Seek, Write};

use crate::Error;

const MAX_BYTES_IN_MEMORY: usize = 256 << 10;

/// All but the last bytes are in a temporary file that has no name, so no other user can open it and nothing is left
/// behind. Where there is no folder for one, as in a read-only container, they stay in memory.
#[derive(Default)]
pub struct Scratch {
    file: Option<std::fs::File>,
    last: Vec<u8>,
}

impl Scratch {
    /// Adds bytes at the end.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let was_short = self.last.len() < MAX_BYTES_IN_MEMORY;
        self.last.extend_from_slice(bytes);
        if self.last.len() < MAX_BYTES_IN_MEMORY {
            return Ok(());
        }
        if was_short && self.file.is_none() {
            self.file = tempfile::tempfile().ok();
        }
        if let Some(file) = &mut self.file {
            file.write_all(&self.last).map_err(fault)?;
            self.last.clear();
        }
        Ok(())
    }

    /// Reads all the bytes from the start.
    pub fn into_reader(self) -> Result<Box<dyn Read>, Error> {
        let last = Cursor::new(self.last);
        let Some(mut file) = self.file else { return Ok(Box::new(last)) };
        file.rewind().map_err(fault)?;
        Ok(Box::new(BufReader::with_capacity(64 << 10, file).chain(last)))
    }
}

pub(crate) fn fault(cause: impl std::fmt::Display) -> Error {
    let cause = format!("cannot use a temporary file here: {cause}; TMPDIR names another folder");
    Error::of_file(std::env::temp_dir().display(), cause)
}

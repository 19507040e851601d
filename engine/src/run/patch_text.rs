//! The patch as the API server gets it.

use std::io;

use super::Decision;

/// The limit on a patch, which is several times the largest object that an API server stores.
const MAX_PATCH_BYTES: usize = 8 << 20;

impl Decision<'_> {
    /// The patch as JSON. It fails if that is too large to send.
    pub fn patch_text(&self) -> serde_json::Result<Vec<u8>> {
        let mut text = PatchText(Vec::with_capacity(1024));
        serde_json::to_writer(&mut text, &self.patch).map(|()| text.0)
    }
}

/// Stops at the limit, because escapes can make a patch six times the size that its rules were charged for.
struct PatchText(Vec<u8>);

impl io::Write for PatchText {
    #[inline]
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if self.0.len() + text.len() > MAX_PATCH_BYTES {
            return Err(io::Error::other(format!(
                "the policies' patch is larger than {MAX_PATCH_BYTES} bytes"
            )));
        }
        io::Write::write(&mut self.0, text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

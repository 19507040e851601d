//! Strings of bytes, as Go has them, and a buffer that charges for what it is given.

use stile_lang::Budget;
use stile_lang::go_text::characters;

use crate::Outcome;

pub(crate) struct Buffer<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget,
}

impl<'a> Buffer<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self { bytes: Vec::new(), budget }
    }

    /// An empty buffer on the same budget.
    pub(crate) fn scratch(&self) -> Self {
        Self::new(self.budget)
    }

    pub(crate) fn push(&mut self, text: impl AsRef<[u8]>) -> Outcome<()> {
        let text = text.as_ref();
        self.budget.allocate(text.len())?;
        self.bytes.extend_from_slice(text);
        Ok(())
    }

    pub(crate) fn push_repeated(&mut self, text: &[u8], count: usize) -> Outcome<()> {
        self.budget.allocate(count.saturating_mul(text.len()))?;
        self.bytes.extend(text.repeat(count));
        Ok(())
    }

    /// Writes each item, with `separator` between them.
    pub(crate) fn join<T>(
        &mut self,
        separator: impl AsRef<[u8]>,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Outcome<()>,
    ) -> Outcome<()> {
        for (index, item) in items.into_iter().enumerate() {
            self.budget.step()?;
            if index > 0 {
                self.push(&separator)?;
            }
            write(self, item)?;
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn into_string(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_else(|error| characters(error.as_bytes()).collect())
    }
}

/// Each character with its bytes. A byte that is not UTF-8 stands alone, as `None`.
pub(crate) fn units(bytes: &[u8]) -> impl Iterator<Item = (Option<char>, &[u8])> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().split_inclusive(|_| true).map(|one| (one.chars().next(), one.as_bytes()));
        valid.chain(chunk.invalid().chunks(1).map(|byte| (None, byte)))
    })
}

/// What comes before `rest`, which is the end of `text`. Unlike `strip_suffix`, it does not read `rest`.
pub(crate) fn before<'t>(text: &'t str, rest: &str) -> &'t str {
    text.get(..text.len().saturating_sub(rest.len())).unwrap_or_default()
}

//! Strings of bytes, as Go has them, and a buffer that charges for what it is given.

use stile_lang::Budget;
use stile_lang::go_text::characters;
use stile_lang::printed::Origin;

use crate::Outcome;
use crate::origins::{Origins, Run, encoded_runs};

pub(crate) struct Buffer<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget,
    /// The origins of the rendering's strings. Without those, the buffer keeps no runs.
    origins: Option<&'a Origins>,
    runs: Vec<Run>,
}

impl<'a> Buffer<'a> {
    pub(crate) fn new(budget: &'a Budget, origins: Option<&'a Origins>) -> Self {
        Self { bytes: Vec::new(), budget, origins, runs: Vec::new() }
    }

    /// An empty buffer on the same budget.
    pub(crate) fn scratch(&self) -> Self {
        Self::new(self.budget, None)
    }

    /// Writes text, which keeps its origins.
    pub(crate) fn push(&mut self, text: impl AsRef<[u8]>) -> Outcome<()> {
        self.push_as(text.as_ref(), |origin| origin)
    }

    /// Writes text, with the origins that `change` makes of its own.
    pub(crate) fn push_as(&mut self, text: &[u8], change: impl Fn(Origin) -> Origin) -> Outcome<()> {
        self.budget.allocate(text.len())?;
        self.bytes.extend_from_slice(text);
        let Some(origins) = self.origins else { return Ok(()) };
        origins.of(text).try_for_each(|(origin, length)| self.add_run((change(origin), length)))
    }

    pub(crate) fn push_repeated(&mut self, text: &[u8], count: usize) -> Outcome<()> {
        self.budget.allocate(count.saturating_mul(text.len()))?;
        self.bytes.extend(text.repeat(count));
        let Some(origins) = self.origins else { return Ok(()) };
        self.add_run((
            if origins.is_authors(text) { Origin::Author } else { Origin::Data },
            count * text.len(),
        ))
    }

    /// Writes JSON or quoted strings.
    pub(crate) fn encode(&mut self, write: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let mut encoded = self.scratch();
        write(&mut encoded)?;
        self.bytes.extend_from_slice(&encoded.bytes);
        if self.origins.is_none() {
            return Ok(());
        }
        self.budget.scan(encoded.bytes.len())?;
        encoded_runs(&encoded.bytes).try_for_each(|run| self.add_run(run))
    }

    /// Gives all that was written from `start` on this origin.
    pub(crate) fn restart_as(&mut self, start: usize, origin: Origin) -> Outcome<()> {
        if self.origins.is_none() {
            return Ok(());
        }
        let length = self.bytes.len().saturating_sub(start);
        let mut left = length;
        while left > 0
            && let Some((last, size)) = self.runs.pop()
        {
            self.runs.extend((size > left).then(|| (last, size - left)));
            left = left.saturating_sub(size);
        }
        self.add_run((origin, length))
    }

    fn add_run(&mut self, (origin, length): Run) -> Outcome<()> {
        match self.runs.last_mut() {
            _ if length == 0 => {}
            Some((last, size)) if *last == origin => *size += length,
            _ => {
                self.budget.step()?;
                self.budget.allocate(size_of::<Run>())?;
                self.runs.push((origin, length));
            }
        }
        Ok(())
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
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
                self.push(separator.as_ref())?;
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

//! Text that is paid for as it is written.

use stile_lang::Budget;

use crate::{Result, Text, Value};

/// How many bytes one step gets through where they are decoded, escaped or parsed one at a time.
const BYTES_PER_STEP: usize = 8;

/// Pays for a pass that looks at each of so many bytes alone, which is slower than a search.
pub(super) fn charge_reading(bytes: usize, budget: &Budget) -> Result<()> {
    Ok(budget.steps(1 + bytes / BYTES_PER_STEP)?)
}

/// A string that is being put together.
pub(super) struct Buffer<'b> {
    text: String,
    pub(super) budget: &'b Budget,
}

impl<'b> Buffer<'b> {
    pub(super) fn new(budget: &'b Budget) -> Self {
        Self { text: String::new(), budget }
    }

    pub(super) fn push(&mut self, piece: &str) -> Result<()> {
        self.budget.scan(piece.len())?;
        self.budget.allocate(piece.len())?;
        self.text.push_str(piece);
        Ok(())
    }

    /// Writes `text` with each character replaced for which `escape` gives something.
    pub(super) fn push_escaped(&mut self, text: &str, escape: impl Fn(char) -> Option<String>) -> Result<()> {
        charge_reading(text.len(), self.budget)?;
        let mut start = 0;
        for (at, character) in text.char_indices() {
            if let Some(escaped) = escape(character) {
                self.push(text.get(start..at).unwrap_or_default())?;
                self.push(&escaped)?;
                start = at + character.len_utf8();
            }
        }
        self.push(text.get(start..).unwrap_or_default())
    }

    /// Writes two hexadecimal digits for each byte.
    pub(super) fn push_hexadecimal(&mut self, bytes: &[u8]) -> Result<()> {
        charge_reading(2 * bytes.len(), self.budget)?;
        self.budget.allocate(2 * bytes.len())?;
        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        self.text.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
        Ok(())
    }

    /// Has `write` write, and puts the ASCII letters that it adds in upper case.
    pub(super) fn in_upper_case(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.text.len();
        write(self)?;
        self.text.get_mut(start..).into_iter().for_each(str::make_ascii_uppercase);
        Ok(())
    }

    pub(super) fn into_string(self) -> String {
        self.text
    }

    pub(super) fn finish<'a>(self) -> Result<Value<'a>> {
        self.budget.allocate(size_of::<Value<'_>>())?;
        Ok(Value::String(Text::Shared(self.text.into())))
    }
}

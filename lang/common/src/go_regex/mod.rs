//! Regular expressions in Go's dialect (RE2), run by the `regex` crate.
//!
//! A pattern is parsed as Go 1.18 parses it and written out again in a form that can mean only one
//! thing, so [`Regex::as_str`] is not the author's text. Groups keep their numbers. A group keeps its
//! name too, unless the name starts with a digit or is already taken, which `regex` would refuse.

mod allowance;
mod atom;
mod cursor;
mod replacement;
#[cfg(test)]
mod tests;
mod translate;

use regex::{Regex, RegexBuilder};

use crate::{Budget, Diagnostic, LimitError, Span};
pub use allowance::with_allowance;
pub use replacement::expand;
use translate::{MAX_GROUP_DEPTH, Translation, translate};

const MAX_COMPILED_BYTES: usize = 8 << 20;
const TOO_LARGE: &str = "the regular expression is too large";

/// Compiling costs a fixed amount, and more for each unit of [`Translation::effort`].
const STEPS_PER_PATTERN: usize = 400;
const STEPS_PER_UNIT: usize = 20;
const BYTES_PER_PATTERN: usize = 4096;
const BYTES_PER_UNIT: usize = 128;

/// A `Regex` does not tell its size, which bounds the time of a search. So the translation ends in a
/// comment that holds it, where [`charge_match`] finds it at once.
const SIZE_NOTE: (&str, &str) = ("(?x:#", "\n)");

/// Compiles a pattern when a policy loads. An error's span is a place in `pattern`.
pub fn compile(pattern: &str) -> Result<Regex, Diagnostic> {
    build(pattern, translate(pattern)?)
}

/// Compiles a pattern that was built at run time, charging for the work before it is done.
///
/// Errors never quote the pattern, and have no span, since the pattern is not part of any program.
pub fn compile_metered(pattern: &str, budget: &Budget) -> Result<Regex, Diagnostic> {
    let unplaced = |error: Diagnostic| Diagnostic::new(error.message);
    budget.steps(pattern.len())?;
    let translation = translate(pattern).map_err(unplaced)?;
    budget.steps(STEPS_PER_PATTERN + translation.effort * STEPS_PER_UNIT)?;
    budget.allocate(compiled_bytes(&translation))?;
    build(pattern, translation).map_err(unplaced)
}

/// Charges for one search of `text`, which at worst tries every state of the pattern on every byte.
pub fn charge_match(regex: &Regex, text: &str, budget: &Budget) -> Result<(), LimitError> {
    let source = regex.as_str();
    let noted = source.strip_suffix(SIZE_NOTE.1).and_then(|rest| rest.rsplit_once('#')?.1.parse().ok());
    let states: usize = noted.unwrap_or(source.len());
    budget.scan(text.len().saturating_mul(states.max(1)))
}

/// A pattern that matches exactly `text`, spelt as Go's `regexp.QuoteMeta` spells it.
pub fn quote_meta(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    for character in text.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            quoted.push('\\');
        }
        quoted.push(character);
    }
    quoted
}

fn compiled_bytes(translation: &Translation) -> usize {
    BYTES_PER_PATTERN + translation.effort * BYTES_PER_UNIT
}

fn build(pattern: &str, translation: Translation) -> Result<Regex, Diagnostic> {
    allowance::spend(compiled_bytes(&translation))?;
    let Translation { text, states, .. } = translation;
    RegexBuilder::new(&format!("{text}{}{states}{}", SIZE_NOTE.0, SIZE_NOTE.1))
        .size_limit(MAX_COMPILED_BYTES)
        // One group is up to four levels: a repeat of a group of alternatives of sequences.
        .nest_limit(MAX_GROUP_DEPTH as u32 * 4 + 16)
        .build()
        // The syntax is known to be good, so only a limit can have been hit.
        .map_err(|_| Diagnostic::at(Span::new(0, pattern.len()), TOO_LARGE))
}

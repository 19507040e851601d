//! Regular expressions in Go's dialect (RE2), run by the `regex` crate.
//!
//! A pattern is parsed as Go 1.18 parses it and written out again in a form that can mean only one
//! thing, so [`Pattern::as_str`] is not the author's text. Groups keep their numbers. A group keeps its
//! name too, unless the name starts with a digit or is already taken, which `regex` would refuse.

mod allowance;
mod atom;
mod cursor;
mod replacement;
mod tables;
#[cfg(test)]
mod tests;
mod translate;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use crate::{Budget, Diagnostic, LimitError, Limits, Span};
pub use allowance::with_allowance;
pub use replacement::expand;
use tables::Tables;
use translate::{MAX_GROUP_DEPTH, Refusal, Translation, translate};

const MAX_COMPILED_BYTES: usize = 8 << 20;

/// Compiling costs a fixed amount, and more for each unit of [`Translation::effort`].
const STEPS_PER_PATTERN: usize = 400;
const STEPS_PER_UNIT: usize = 20;
const BYTES_PER_PATTERN: usize = 4096;
const BYTES_PER_UNIT: usize = 128;

/// A compiled pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// With `tables`, this is right for ASCII texts only.
    regex: Regex,
    tables: Option<Arc<Tables>>,
    states: usize,
    effort: usize,
}

impl Pattern {
    /// The pattern in the syntax of the `regex` crate.
    pub fn as_str(&self) -> &str {
        self.tables.as_ref().map_or(self.regex.as_str(), |tables| &tables.whole)
    }

    /// What searches `text`, with one search paid for. At worst that tries every state on every byte.
    pub fn searcher(&self, text: &str, budget: &Budget) -> Result<Cow<'_, Regex>, LimitError> {
        budget.scan(text.len().saturating_mul(self.states.max(1)))?;
        let Some(tables) = self.tables.as_ref().filter(|_| !text.is_ascii()) else {
            return Ok(Cow::Borrowed(&self.regex));
        };
        budget.steps(text.len() / 4)?;
        let others: BTreeSet<char> = text.chars().filter(|character| !character.is_ascii()).collect();
        budget.steps(others.len().saturating_mul(tables.count()))?;
        let fitted = tables.fitted(&others);
        let ranges = self.states.saturating_mul(fitted.ranges);
        charge_compiling(ranges.saturating_mul(atom::WIDE_EFFORT).saturating_add(self.effort), budget)?;
        regex(&fitted.text).map(Cow::Owned).ok_or_else(|| budget.exceed(LimitError::Pattern))
    }

    /// Whether it finds a match in `text`.
    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, LimitError> {
        Ok(self.searcher(text, budget)?.is_match(text))
    }

    /// Whether it finds a match in a text that no rule's budget pays for, such as a namespace's name.
    pub fn is_match_unmetered(&self, text: &str) -> bool {
        let unlimited = Budget::new(Limits { steps: u64::MAX, bytes: u64::MAX, ..Limits::RULE });
        self.is_match(text, &unlimited) == Ok(true)
    }
}

/// Compiles a pattern when a policy loads. An error's span is a place in `pattern`.
pub fn compile(pattern: &str) -> Result<Pattern, Diagnostic> {
    let built = translate(pattern).and_then(|translation| build(pattern, translation));
    built.map_err(|(Refusal::Invalid(error) | Refusal::TooLarge(error))| error)
}

/// Compiles a pattern that was built at run time, charging for the work before it is done. A pattern that is
/// too large breaches the budget, so that no language can take it for one that does not match.
///
/// Errors never quote the pattern, and have no span, since the pattern is not part of any program.
pub fn compile_metered(pattern: &str, budget: &Budget) -> Result<Pattern, Diagnostic> {
    let unplaced = |refusal| match refusal {
        Refusal::Invalid(error) => Diagnostic::new(error.message),
        Refusal::TooLarge(error) => {
            budget.exceed(LimitError::Pattern);
            Diagnostic::new(error.message)
        }
    };
    budget.steps(pattern.len())?;
    let translation = translate(pattern).map_err(unplaced)?;
    charge_compiling(translation.effort, budget)?;
    build(pattern, translation).map_err(unplaced)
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

fn compiled_bytes(effort: usize) -> usize {
    effort.saturating_mul(BYTES_PER_UNIT).saturating_add(BYTES_PER_PATTERN)
}

fn charge_compiling(effort: usize, budget: &Budget) -> Result<(), LimitError> {
    budget.steps(effort.saturating_mul(STEPS_PER_UNIT).saturating_add(STEPS_PER_PATTERN))?;
    budget.allocate(compiled_bytes(effort))
}

fn too_large(pattern: &str) -> Refusal {
    Refusal::TooLarge(Diagnostic::at(Span::new(0, pattern.len()), LimitError::Pattern.to_string()))
}

fn build(pattern: &str, translation: Translation) -> Result<Pattern, Refusal> {
    let Translation { text, classes, states, effort } = translation;
    allowance::spend(compiled_bytes(effort)).map_err(Refusal::TooLarge)?;
    let built = if classes.is_empty() {
        regex(&text).map(|regex| (regex, None))
    } else {
        Tables::new(text, &classes)
            .and_then(|tables| Some((regex(&tables.fitted(&BTreeSet::new()).text)?, Some(Arc::new(tables)))))
    };
    let (regex, tables) = built.ok_or_else(|| too_large(pattern))?;
    Ok(Pattern { regex, tables, states, effort })
}

/// The syntax of a translation is known to be good, so only a limit can refuse it.
fn regex(translation: &str) -> Option<Regex> {
    RegexBuilder::new(translation)
        .size_limit(MAX_COMPILED_BYTES)
        // One group is up to four levels: a repeat of a group of alternatives of sequences.
        .nest_limit(MAX_GROUP_DEPTH as u32 * 4 + 16)
        .build()
        .ok()
}

/// The only texts that a pattern such as `^Pod$`, `^(Pod|Job)$` or `^Pod$|^Job$` matches. None for any other form.
pub fn whole_words(pattern: &str) -> Option<Vec<&str>> {
    let inside = pattern.strip_prefix('^')?.strip_suffix('$')?;
    let words: Vec<_> = match inside.strip_prefix("(?:").or(inside.strip_prefix('(')) {
        Some(group) => group.strip_suffix(')')?.split('|').collect(),
        None => inside.split("$|^").collect(),
    };
    let is_literal = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '/');
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(is_literal);
    words.iter().all(is_word).then_some(words)
}

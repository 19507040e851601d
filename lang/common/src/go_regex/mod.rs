//! Regular expressions in Go's dialect (RE2), run by the engines of the `regex` crate.
//!
//! A pattern is parsed as Go 1.18 parses it and written out again in a form that can mean only one
//! thing. Groups keep their numbers. A group keeps its name too, unless the name starts with a digit
//! or is already taken, which `regex` would refuse.

mod allowance;
mod alphabet;
mod atom;
mod caches;
mod cursor;
mod example;
mod replacement;
mod search;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::Arc;

use regex_automata::meta::Regex;

use crate::{Budget, LimitError, Limits, SourceDiagnostic, Span, tally};
pub use allowance::with_allowance;
use alphabet::Alphabet;
use caches::Automaton;
pub use replacement::expand;
pub use search::{Captures, Match, Search};
use translate::{MAX_GROUP_DEPTH, Refusal, Translation, translate};

const MAX_COMPILED_BYTES: usize = 8 << 20;

/// Compiling costs a fixed amount, and more for each unit of [`Translation::effort`].
const STEPS_PER_PATTERN: usize = 400;
const STEPS_PER_UNIT: usize = 20;
const BYTES_PER_PATTERN: usize = 4096;
const BYTES_PER_UNIT: usize = 128;

/// What a compiled pattern takes beyond what it reports.
const UNREPORTED_BYTES: usize = 4096;
/// At worst a search notes both ends of each group in each state, twice over. A group adds states of its own.
const BYTES_PER_STATE_AND_GROUP: usize = 128;
/// The memory that a search may spend on the ends of groups without being charged for it.
const FREE_BYTES_PER_SEARCH: usize = 8 << 20;

/// A compiled pattern. A clone shares it.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    translation: Box<str>,
    /// The compiled form. If there is an `alphabet`, the automaton runs on texts that are respelt with that alphabet.
    automaton: Automaton,
    alphabet: Option<Alphabet>,
    states: usize,
}

impl Pattern {
    /// The pattern in the syntax of the `regex` crate, which is not the author's text.
    pub fn as_str(&self) -> &str {
        &self.0.translation
    }

    /// Pays for one search of `text`. At worst a search tries every state on every byte.
    pub fn search<'t>(&self, text: &'t str, budget: &Budget) -> Result<Search<'t>, LimitError> {
        let Compiled { automaton, alphabet, states, .. } = &*self.0;
        budget.scan(text.len().saturating_mul(*states.max(&1)))?;
        let groups = automaton.regex.captures_len() - 1;
        let notes = states.saturating_mul(groups).saturating_mul(BYTES_PER_STATE_AND_GROUP);
        budget.allocate(notes.saturating_sub(FREE_BYTES_PER_SEARCH))?;
        let alphabet = alphabet.as_ref().filter(|_| !text.is_ascii());
        let respelt = alphabet.map(|alphabet| budget.steps(text.len() / 4).map(|()| alphabet.respell(text)));
        Ok(Search { pattern: self.clone(), text, respelt: respelt.transpose()? })
    }

    /// Whether the pattern finds a match in `text`.
    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, LimitError> {
        Ok(self.search(text, budget)?.is_match())
    }

    /// Whether the pattern finds a match in a text that no rule's budget pays for, such as a namespace's name.
    pub fn is_match_unmetered(&self, text: &str) -> bool {
        let unlimited = Budget::new(Limits { steps: u64::MAX, bytes: u64::MAX, ..Limits::RULE });
        self.is_match(text, &unlimited) == Ok(true)
    }
}

/// Compiles a pattern when a policy loads. An error's span is a place in `pattern`.
pub fn compile(pattern: &str) -> Result<Pattern, SourceDiagnostic> {
    let built = translate(pattern).and_then(|translation| build(pattern, translation));
    built.map_err(|(Refusal::Invalid(error) | Refusal::TooLarge(error))| error)
}

/// Compiles a pattern that was built at run time, charging for the work before it is done. A pattern that is
/// too large breaches the budget, so that no language can take it for one that does not match.
///
/// Errors never quote the pattern, and have no span, since the pattern is not part of any program.
pub fn compile_metered(pattern: &str, budget: &Budget) -> Result<Pattern, SourceDiagnostic> {
    let unplaced = |refusal| match refusal {
        Refusal::Invalid(error) => SourceDiagnostic::new(error.message),
        Refusal::TooLarge(error) => {
            budget.exceed(LimitError::Pattern);
            SourceDiagnostic::new(error.message)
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
    Refusal::TooLarge(SourceDiagnostic::at(Span::new(0, pattern.len()), LimitError::Pattern.to_string()))
}

fn build(pattern: &str, translation: Translation) -> Result<Pattern, Refusal> {
    allowance::spend(compiled_bytes(translation.effort)).map_err(Refusal::TooLarge)?;
    let compiled = assemble(&translation);
    let bytes = compiled.as_ref().map_or(MAX_COMPILED_BYTES, |Compiled { automaton, alphabet, .. }| {
        automaton.regex.memory_usage() + alphabet.as_ref().map_or(0, Alphabet::bytes)
    });
    // The effort stands for work that leaves little behind, such as ignoring case in a wide class.
    tally::add(UNREPORTED_BYTES + bytes + bytes / 4 + translation.text.len() + translation.effort);
    compiled.map(|compiled| Pattern(compiled.into())).ok_or_else(|| too_large(pattern))
}

/// The syntax of a translation is known to be good, so only a limit can refuse it.
fn assemble(Translation { text, has_tables, states, .. }: &Translation) -> Option<Compiled> {
    // One group is up to four levels: a repeat of a group of alternatives of sequences.
    let mut parser = regex_syntax::ParserBuilder::new().nest_limit(MAX_GROUP_DEPTH as u32 * 4 + 16).build();
    let tree = parser.parse(text).ok()?;
    let (alphabet, tree) = if *has_tables {
        Alphabet::of(&tree).map(|(alphabet, tree)| (Some(alphabet), tree))?
    } else {
        (None, tree)
    };
    // The pool of caches is never used.
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES)).pool_capacity(1);
    let regex = Regex::builder().configure(config).build_from_hir(&tree).ok()?;
    Some(Compiled {
        translation: text.as_str().into(),
        automaton: Automaton::new(regex),
        alphabet,
        states: *states,
    })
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

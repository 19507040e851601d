//! Keeps text from the request literal inside a pattern, which has no escape of its own.
//!
//! When such text is pasted, each sign in it is *masked*: it is replaced by a noncharacter of Unicode and a letter.
//! What parses a pattern then sees only the author's signs, and unmasks a text before it compares it.

use std::borrow::Cow;

use serde_json::Value;
use stile_lang::wildcard::has_wildcard;
use stile_lang::{Budget, LimitError};

const MASK: char = '\u{fdd0}';

/// Each sign with the letter that follows [`MASK`] in its place. Each of [`Signs`] is a start of this list.
const SIGNS: [(char, char); 12] = [
    (MASK, 'm'),
    ('*', 's'),
    ('?', 'q'),
    ('|', 'o'),
    ('&', 'a'),
    ('!', 'n'),
    ('<', 'l'),
    ('>', 'g'),
    ('=', 'e'),
    ('-', 'd'),
    ('"', 't'),
    ('\\', 'b'),
];

/// A mask that stands for no character. At the ends of a text, it keeps spaces from being trimmed.
const EDGE: &str = "\u{fdd0}_";

/// Which signs mean something where a text is pasted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signs {
    /// No sign means anything. Only [`MASK`] itself is masked, so that unmasking gives the text back.
    None,
    /// `*` and `?`.
    Wildcards,
    /// The wildcards, the operators of a pattern and the dash of a range.
    Operators,
    /// The operators, and what ends a string in a list that is written as JSON.
    OperatorsAndQuotes,
}

impl Signs {
    fn letter(self, character: char) -> Option<char> {
        let count = match self {
            Self::None => 1,
            Self::Wildcards => 3,
            Self::Operators => 10,
            Self::OperatorsAndQuotes => SIGNS.len(),
        };
        SIGNS.iter().take(count).find(|(sign, _)| *sign == character).map(|(_, letter)| *letter)
    }

    fn needs_edges(self, text: &str) -> bool {
        matches!(self, Self::Operators | Self::OperatorsAndQuotes) && text.trim().len() < text.len()
    }

    pub(crate) fn are_in(self, text: &str) -> bool {
        self.needs_edges(text) || text.chars().any(|character| self.letter(character).is_some())
    }

    pub(crate) fn are_in_value(self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.are_in(text),
            Value::Array(items) => items.iter().any(|item| self.are_in_value(item)),
            Value::Object(members) => {
                members.iter().any(|(key, member)| self.in_keys().are_in(key) || self.are_in_value(member))
            }
            _ => false,
        }
    }

    pub(crate) fn mask(self, text: &str) -> String {
        let edge = if self.needs_edges(text) { EDGE } else { "" };
        let mut masked = edge.to_owned();
        for character in text.chars() {
            match self.letter(character) {
                Some(letter) => masked.extend([MASK, letter]),
                None => masked.push(character),
            }
        }
        masked + edge
    }

    /// The signs that count in a key, where only wildcards mean anything.
    pub(crate) fn in_keys(self) -> Self {
        if self == Self::None { self } else { Self::Wildcards }
    }

    pub(crate) fn mask_value(self, value: &Value) -> Value {
        map_texts(value, &|key| self.in_keys().mask(key), &|text| self.mask(text))
    }
}

/// The text as it was before any of it was masked.
pub(crate) fn unmask(text: &str) -> Cow<'_, str> {
    unmask_with(text, |sign| sign)
}

pub(crate) fn unmask_value(value: &Value) -> Value {
    let plain = |text: &str| unmask(text).into_owned();
    map_texts(value, &plain, &plain)
}

fn unmask_with(text: &str, write: fn(char) -> char) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once(MASK) else { return text.into() };
    let mut plain = first.to_owned();
    for piece in rest.split(MASK) {
        let mut characters = piece.chars();
        let letter = characters.next();
        plain.extend(SIGNS.iter().find(|(_, own)| Some(*own) == letter).map(|(sign, _)| write(*sign)));
        plain.push_str(characters.as_str());
    }
    plain.into()
}

fn map_texts(value: &Value, key: &dyn Fn(&str) -> String, text: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(own) => text(own).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, key, text)).collect(),
        Value::Object(members) => {
            members.iter().map(|(own, member)| (key(own), map_texts(member, key, text))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Whether `text` fits `pattern`, in which a masked wildcard stands only for itself.
pub(crate) fn is_like(pattern: &str, text: &str, budget: &Budget) -> Result<bool, LimitError> {
    if !pattern.contains(MASK) {
        return stile_engine::model::matches_glob(pattern, text, budget);
    }
    budget.scan(pattern.len() + text.len())?;
    if !has_wildcard(pattern) {
        return budget.step().map(|()| unmask(pattern) == text);
    }
    // On both sides, a literal wildcard becomes a noncharacter, which is no wildcard.
    let tame = |character| match character {
        '*' => '\u{fdd1}',
        '?' => '\u{fdd2}',
        other => other,
    };
    stile_engine::model::matches_glob(
        &unmask_with(pattern, tame),
        &text.chars().map(tame).collect::<String>(),
        budget,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masked_text_has_no_sign_and_comes_back_whole() {
        for text in ["", " a ", "*?|&!<>=-\"\\", "\u{fdd0}s", "\u{fdd0}", "é*"] {
            let masked = Signs::OperatorsAndQuotes.mask(text);
            assert!(!masked.contains(|sign| "*?|&!<>=-\"\\".contains(sign)), "{text}");
            assert_eq!(unmask(masked.trim()), text);
        }
    }

    #[test]
    fn only_the_wildcards_around_a_masked_text_match_more_than_themselves() {
        let pattern = format!("{}-*", Signs::Wildcards.mask("a*"));
        let fits = |text| is_like(&pattern, text, &Budget::default()).unwrap();
        assert!(fits("a*-web") && fits("a*-?") && !fits("ab-web"));
    }
}

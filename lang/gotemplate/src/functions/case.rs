//! Letter case. Each character maps to one character, as in Go, so `ß` stays as it is.

use std::iter::{self, Peekable};

use stile_lang::go_text::{category, lower, title, upper};

use super::Param::Text;
use super::call::{Call, Function, fixed};
use crate::Outcome;
use crate::text;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("upper", &[Text], |c| map(c, |_, this| upper(this))),
    fixed("lower", &[Text], |c| map(c, |_, this| lower(this))),
    fixed("title", &[Text], |c| map(c, |before, this| if parts_words(before) { title(this) } else { this })),
    fixed("untitle", &[Text], |c| {
        map(c, |before, this| if before.is_whitespace() { lower(this) } else { this })
    }),
    fixed("swapcase", &[Text], |c| {
        map(c, |before, this| match category(this) {
            "Lu" | "Lt" => lower(this),
            "Ll" if before.is_whitespace() => title(this),
            "Ll" => upper(this),
            _ => this,
        })
    }),
    fixed("camelcase", &[Text], |c| c.text(camel(subject(c)?))),
    fixed("snakecase", &[Text], |c| c.text(connected(subject(c)?, '_'))),
    fixed("kebabcase", &[Text], |c| c.text(connected(subject(c)?, '-'))),
];

/// The text to convert, with a charge of its own. Looking up each character costs more than the plain pass that every
/// call is charged for.
fn subject<'a>(c: &Call<'a, '_>) -> Outcome<&'a str> {
    c.budget.steps(c.bytes_at(0).len() / 4)?;
    c.str_at(0)
}

/// Changes each character, given the one before it. A space stands before the first.
fn map<'a>(c: &Call<'a, '_>, change: fn(char, char) -> char) -> Outcome<Value<'a>> {
    let changed =
        subject(c)?.chars().scan(' ', |before, this| Some(change(std::mem::replace(before, this), this)));
    c.text(changed.collect::<String>())
}

fn parts_words(character: char) -> bool {
    character.is_whitespace()
        || character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_'
}

fn is_connector(character: char) -> bool {
    character == '-' || character == '_' || character.is_whitespace()
}

/// Converts to camel case, which drops the one connector before each word but the first.
fn camel(text: &str) -> String {
    let body = text.trim_start_matches(is_connector);
    let mut out = text::before(text, body).to_owned();
    if body.is_empty() {
        // Sprig repeats the last character of a text that is all connectors.
        out.extend(text.chars().last());
    }
    let mut rest = body.chars();
    out.extend(rest.next().map(upper));
    for character in rest {
        if out.ends_with(is_connector) && !is_connector(character) {
            out.pop();
            out.push(upper(character));
        } else {
            out.push(lower(character));
        }
    }
    out
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    Letter,
    Number,
    Other,
}

fn class(character: char) -> Class {
    let ideograph =
        matches!(character, '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}');
    match category(character).as_bytes() {
        _ if is_connector(character) => Class::Connector,
        [b'P', _] => Class::Punctuation,
        b"Lu" => Class::Capital,
        [b'L', _] if !ideograph => Class::Letter,
        [b'N', _] => Class::Number,
        _ => Class::Other,
    }
}

/// Splits text into runs of one class, except that the last capital before a small letter starts a word with it.
fn words(mut text: &str) -> impl Iterator<Item = (Class, &str)> {
    iter::from_fn(move || {
        let first = text.chars().next()?;
        let kind = class(first);
        let continues = |next: char| match kind {
            Class::Punctuation => category(next).starts_with('P'),
            _ => class(next) == kind,
        };
        let mut after = text.trim_start_matches(continues);
        if kind == Class::Capital && after.starts_with(|next| class(next) == Class::Letter) {
            after = match text::before(text, after).char_indices().last()? {
                (0, _) => after.trim_start_matches(|next| class(next) == Class::Letter),
                (last, _) => text.get(last..)?,
            };
        }
        Some((kind, text::before(std::mem::replace(&mut text, after), after)))
    })
}

/// Converts to small letters, with `connector` between words. A number stays with the word before it, unless small
/// letters follow it: `HTTP2` is `http2`, and `HTTP2xx` is `http_2xx`.
fn connected(text: &str, connector: char) -> String {
    let mut out = String::with_capacity(text.len());
    let mut words = words(text).peekable();
    let mut previous = Class::Connector;
    let joins = |kind| !matches!(kind, Class::Connector | Class::Punctuation);
    while let Some((kind, word)) = words.next() {
        let leads = kind == Class::Number && (!joins(previous) || next_is(&mut words, Class::Letter));
        let parted = match kind {
            Class::Number => leads && joins(previous),
            // Sprig doubles a connector that follows a number which starts a word.
            Class::Connector => previous == Class::Number,
            _ => joins(kind) && joins(previous),
        };
        out.extend(parted.then_some(connector));
        out.extend(word.chars().map(|one| match kind {
            Class::Connector => connector,
            Class::Capital => lower(one),
            _ => one,
        }));
        while let Some((_, word)) =
            words.next_if(|(kind, _)| leads && matches!(kind, Class::Letter | Class::Number))
        {
            out.push_str(word);
        }
        let opened_word = kind == Class::Number && leads && !parted;
        previous = if kind == Class::Number && !opened_word { Class::Letter } else { kind };
    }
    out
}

fn next_is<'t>(words: &mut Peekable<impl Iterator<Item = (Class, &'t str)>>, wanted: Class) -> bool {
    words.peek().is_some_and(|(kind, _)| *kind == wanted)
}

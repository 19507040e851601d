//! The structure of a pattern: groups, flags, alternatives and repeats.
//!
//! Flags are applied to each atom as it is written out, so the output depends on none.

use std::collections::HashSet;
use std::fmt::Write;

use super::atom::{self, Set};
use super::cursor::Cursor;
use super::too_large;
use crate::{LimitError, SourceDiagnostic, Span};

/// The `regex` crate compiles by recursion, which must fit in a small stack.
pub(super) const MAX_GROUP_DEPTH: usize = 50;
const MAX_REPEAT: usize = 1000;
const MAX_EFFORT: usize = 90_000;
const MAX_PATTERN_BYTES: usize = 64 << 10;

/// Why a pattern is not compiled.
pub(super) enum Refusal {
    /// Go refuses the pattern too.
    Invalid(SourceDiagnostic),
    /// The pattern is past a limit of Stile's.
    TooLarge(SourceDiagnostic),
}

impl From<SourceDiagnostic> for Refusal {
    fn from(error: SourceDiagnostic) -> Self {
        Self::Invalid(error)
    }
}

/// A pattern in the syntax of the `regex` crate.
pub(super) struct Translation {
    pub(super) text: String,
    /// Whether the pattern has a Unicode category or script.
    pub(super) has_tables: bool,
    /// How many places in the pattern a search can be at, with repeats written out.
    pub(super) states: usize,
    /// The work of compiling the pattern, in units of one literal character.
    pub(super) effort: usize,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

#[derive(Clone, Copy, Default)]
struct Size {
    states: usize,
    effort: usize,
    /// The largest product of nested repeat counts.
    copies: usize,
}

/// What a repeat would apply to.
struct Operand {
    /// The offset at which the operand starts in the translation.
    start: usize,
    size: Size,
    repeated: bool,
}

/// An open group, or the pattern as a whole.
#[derive(Default)]
struct Group {
    source_start: usize,
    output_start: usize,
    flags: Flags,
    /// The size of everything before the group's `last` operand.
    size: Size,
    last: Option<Operand>,
}

impl Group {
    fn settle(&mut self) {
        if let Some(Operand { size, .. }) = self.last.take() {
            self.size.states = self.size.states.saturating_add(size.states);
            self.size.effort = self.size.effort.saturating_add(size.effort);
            self.size.copies = self.size.copies.max(size.copies);
        }
    }
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    output: String,
    group: Group,
    enclosing: Vec<Group>,
    names: HashSet<&'a str>,
    /// Work that is done once, however often its class is repeated.
    class_effort: usize,
    has_tables: bool,
}

pub(super) fn translate(pattern: &str) -> Result<Translation, Refusal> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(too_large(pattern));
    }
    let mut translator = Translator {
        cursor: Cursor::new(pattern),
        output: String::new(),
        group: Group::default(),
        enclosing: Vec::new(),
        names: HashSet::new(),
        class_effort: 0,
        has_tables: false,
    };
    let mut after_repeat = false;
    while !translator.cursor.rest.is_empty() {
        after_repeat = translator.repeat(after_repeat)?;
        if !after_repeat {
            translator.item()?;
        }
    }
    let Translator { cursor, output, mut group, enclosing, class_effort, has_tables, .. } = translator;
    if !enclosing.is_empty() {
        return Err(cursor.error(group.source_start, "this `(` is never closed").into());
    }
    group.settle();
    let effort = group.size.effort.saturating_add(class_effort);
    if effort > MAX_EFFORT {
        return Err(too_large(pattern));
    }
    Ok(Translation { text: output, has_tables, states: group.size.states, effort })
}

impl Translator<'_> {
    fn item(&mut self) -> Result<(), Refusal> {
        if let Some(set) = atom::escaped_class(&mut self.cursor)? {
            self.push_set(&set);
            return Ok(());
        }
        let start = self.cursor.offset();
        let flags = self.group.flags;
        match self.cursor.next() {
            Some('(') => self.open(start)?,
            Some(')') => self.close(start)?,
            Some('|') => {
                self.push("|", 1);
                self.group.settle();
            }
            Some('^') => self.push(if flags.multi_line { "(?m:^)" } else { "^" }, 1),
            Some('$') => self.push(if flags.multi_line { "(?m:$)" } else { "$" }, 1),
            Some('.') => self.push(if flags.dot_matches_newline { "(?s:.)" } else { "." }, atom::WIDE_EFFORT),
            Some('[') => {
                let set = atom::bracketed(&mut self.cursor, start)?;
                self.push_set(&set);
            }
            Some('\\') => self.escape(start)?,
            Some(character) => self.push_character(character.into()),
            None => {}
        }
        Ok(())
    }

    fn escape(&mut self, start: usize) -> Result<(), SourceDiagnostic> {
        match self.cursor.next_if(|letter| "AzbBQ".contains(letter)) {
            Some('A') => self.push("^", 1),
            Some('z') => self.push("$", 1),
            Some('b') => self.push(r"(?-u:\b)", 1),
            Some('B') => self.push(r"(?-u:\B)", 1),
            Some(_) => {
                let quoted =
                    self.cursor.take_until(r"\E").unwrap_or_else(|| self.cursor.take_while(|_| true));
                for character in quoted.chars() {
                    self.push_character(character.into());
                }
            }
            None => {
                let code = atom::escaped_character(&mut self.cursor, start)?;
                self.push_character(code);
            }
        }
        Ok(())
    }

    fn push_character(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(character) if !self.group.flags.ignore_case => self.push(&atom::literal(character), 1),
            _ => self.push_set(&Set::of(code)),
        }
    }

    fn push_set(&mut self, set: &Set) {
        self.class_effort += set.effort;
        let (text, effort) = if self.group.flags.ignore_case {
            self.class_effort += set.folding_effort();
            (format!("(?i:{})", set.text()), set.effort + 1)
        } else {
            (set.text(), set.effort)
        };
        self.has_tables |= set.has_table;
        // A copy of a table costs no more than one of any other wide class: see `alphabet`.
        self.push(&text, if set.has_table { atom::WIDE_EFFORT } else { effort });
    }

    fn push(&mut self, text: &str, effort: usize) {
        self.group.settle();
        let size = Size { states: 1, effort, copies: 1 };
        self.group.last = Some(Operand { start: self.output.len(), size, repeated: false });
        self.output.push_str(text);
    }

    fn open(&mut self, start: usize) -> Result<(), Refusal> {
        let mut flags = self.group.flags;
        let opening = if !self.cursor.eat("?") {
            "(".into()
        } else if ["=", "!", "<=", "<!"].iter().any(|mark| self.cursor.eat(mark)) {
            return Err(self.cursor.error(start, "look-ahead and look-behind are not supported").into());
        } else if self.cursor.eat("P=") {
            return Err(self.cursor.error(start, "back-references are not supported").into());
        } else if self.cursor.eat("P<") || self.cursor.eat("<") {
            self.named_opening(start)?
        } else {
            flags = self.flags(start)?;
            if self.cursor.eat(")") {
                self.group.flags = flags;
                return Ok(());
            }
            self.cursor.eat(":");
            "(?:".into()
        };
        if self.enclosing.len() == MAX_GROUP_DEPTH {
            let message = format!("{}: groups nest more than {MAX_GROUP_DEPTH} deep", LimitError::Pattern);
            return Err(Refusal::TooLarge(SourceDiagnostic::at(
                Span::new(start, self.cursor.offset()),
                message,
            )));
        }
        self.group.settle();
        let size = Size { states: 1, effort: 2, copies: 1 };
        let inner = Group { source_start: start, output_start: self.output.len(), flags, size, last: None };
        self.enclosing.push(std::mem::replace(&mut self.group, inner));
        self.output.push_str(&opening);
        Ok(())
    }

    fn named_opening(&mut self, start: usize) -> Result<String, SourceDiagnostic> {
        let name = self.cursor.take_while(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if name.is_empty() || !self.cursor.eat(">") {
            return Err(self.cursor.error(start, "a group's name is letters, digits and `_`, then `>`"));
        }
        let usable = !name.starts_with(|first: char| first.is_ascii_digit()) && self.names.insert(name);
        Ok(if usable { format!("(?P<{name}>") } else { "(".into() })
    }

    /// Reads flags up to, but not including, the `:` or `)` after them.
    fn flags(&mut self, start: usize) -> Result<Flags, SourceDiagnostic> {
        let is_flag = |letter| "imsU".contains(letter);
        let set = self.cursor.take_while(is_flag);
        let cleared = self.cursor.eat("-").then(|| self.cursor.take_while(is_flag));
        if cleared == Some("") || !self.cursor.rest.starts_with([':', ')']) {
            self.cursor.next();
            return Err(self.cursor.error(start, "unknown kind of group; the flags are i, m, s and U"));
        }
        let state =
            |letter, old| (old || set.contains(letter)) && !cleared.unwrap_or_default().contains(letter);
        let old = self.group.flags;
        Ok(Flags {
            ignore_case: state('i', old.ignore_case),
            multi_line: state('m', old.multi_line),
            dot_matches_newline: state('s', old.dot_matches_newline),
            lazy: state('U', old.lazy),
        })
    }

    fn close(&mut self, start: usize) -> Result<(), SourceDiagnostic> {
        let outer =
            self.enclosing.pop().ok_or_else(|| self.cursor.error(start, "this `)` closes nothing"))?;
        let mut inner = std::mem::replace(&mut self.group, outer);
        inner.settle();
        self.group.last = Some(Operand { start: inner.output_start, size: inner.size, repeated: false });
        self.output.push(')');
        Ok(())
    }

    /// Translates a repeat if one comes next, and says whether one did.
    fn repeat(&mut self, after_repeat: bool) -> Result<bool, SourceDiagnostic> {
        let start = self.cursor.offset();
        let mut cursor = self.cursor;
        let Some((min, max)) = repeat_bounds(&mut cursor) else { return Ok(false) };
        let lazy = cursor.eat("?") != self.group.flags.lazy;
        self.cursor = cursor;
        if after_repeat {
            return Err(cursor.error(start, "a repeat of a repeat needs parentheses"));
        }
        let operand = self.group.last.as_mut().ok_or_else(|| cursor.error(start, "nothing to repeat"))?;
        if max.is_some_and(|max| max < min) {
            return Err(cursor.error(start, "the repeat's minimum is above its maximum"));
        }
        let count = max.unwrap_or(min.max(1));
        let Size { states, effort, copies } = operand.size;
        operand.size = Size {
            states: states.saturating_mul(count.max(1)),
            effort: effort.saturating_add(1).saturating_mul(count.max(1)),
            copies: copies.max(1).saturating_mul(count),
        };
        if operand.size.copies > MAX_REPEAT {
            let message = format!("a repeat count, times the counts inside it, may be at most {MAX_REPEAT}");
            return Err(cursor.error(start, &message));
        }
        // Something empty, such as `(?i)`, stands between this repeat and the last.
        if std::mem::replace(&mut operand.repeated, true) {
            self.output.insert_str(operand.start, "(?:");
            self.output.push(')');
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        let _ = write!(self.output, "{{{min},{max}}}{}", if lazy { "?" } else { "" });
        Ok(true)
    }
}

/// A `{` that starts no well-formed count is an ordinary character, and gives `None`.
fn repeat_bounds(cursor: &mut Cursor<'_>) -> Option<(usize, Option<usize>)> {
    match cursor.next()? {
        '*' => Some((0, None)),
        '+' => Some((1, None)),
        '?' => Some((0, Some(1))),
        '{' => {
            let min = repeat_count(cursor)?;
            if cursor.eat(",}") {
                return Some((min, None));
            }
            let max = if cursor.eat(",") { repeat_count(cursor)? } else { min };
            cursor.eat("}").then_some((min, Some(max)))
        }
        _ => None,
    }
}

fn repeat_count(cursor: &mut Cursor<'_>) -> Option<usize> {
    let digits = cursor.take_while(|digit| digit.is_ascii_digit());
    let well_formed = digits == "0" || digits.starts_with(|first| first != '0');
    well_formed.then(|| digits.parse().unwrap_or(usize::MAX))
}

//! The parts of a pattern that match one character: literals, escapes and classes.

use super::cursor::Cursor;
use crate::SourceDiagnostic;

const EVERYTHING: &str = r"\x00-\x{10FFFF}";
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const CATEGORIES: &str =
    "Cc Cf Co L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
/// The scripts whose full names have four letters. Any other name of that length is an ISO code, which Go does not
/// know.
const SHORT_SCRIPTS: &str = "Ahom Cham Lisu Miao Thai";

/// The effort, in units of one literal character, of a class that reaches beyond ASCII and of a Unicode table.
pub(super) const WIDE_EFFORT: usize = 8;
const TABLE_EFFORT: usize = 400;
/// Ignoring case walks through a class, and gets past this many characters in one unit of effort.
const FOLDED_PER_UNIT: usize = 200;
const ALL_CHARACTERS: usize = 0x11_0000;
/// No Unicode table that has cased letters is larger.
const TABLE_CHARACTERS: usize = 150_000;

/// A set of characters, as the inside of a bracketed class.
#[derive(Default)]
pub(super) struct Set {
    items: String,
    negated: bool,
    pub(super) effort: usize,
    /// An upper bound on how many characters the set's items hold.
    width: usize,
    /// Whether the set has a Unicode category or script.
    pub(super) has_table: bool,
}

impl Set {
    pub(super) fn of(code: u32) -> Self {
        let mut set = Self::default();
        set.add_range(code, code);
        set
    }

    pub(super) fn text(&self) -> String {
        format!("[{}{}]", if self.negated { "^" } else { "" }, self.items)
    }

    pub(super) fn folding_effort(&self) -> usize {
        self.width / FOLDED_PER_UNIT
    }

    fn add_range(&mut self, low: u32, high: u32) {
        self.effort += if high > 0x7f && low != high { WIDE_EFFORT } else { 1 };
        self.width += (high - low) as usize;
        // Go lets a pattern name surrogates, though no text holds one.
        let low = char::from_u32(low).unwrap_or('\u{e000}');
        let high = char::from_u32(high).unwrap_or('\u{d7ff}');
        if low > high {
            self.items.push_str(NOTHING);
            return;
        }
        self.items.push_str(&literal(low));
        if low != high {
            self.items.push('-');
            self.items.push_str(&literal(high));
        }
    }

    fn add_class(&mut self, items: &str, negated: bool, effort: usize, width: usize) {
        self.items.extend([if negated { "[^" } else { "[" }, items, "]"]);
        self.effort += effort + if negated { WIDE_EFFORT } else { 0 };
        self.width += width + if negated { ALL_CHARACTERS } else { width };
    }
}

/// Spells a character in a way that is safe inside and outside a class.
pub(super) fn literal(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        character.to_string()
    } else {
        format!(r"\x{{{:X}}}", u32::from(character))
    }
}

/// Reads a class whose `[`, at `start`, has been taken.
pub(super) fn bracketed(cursor: &mut Cursor<'_>, start: usize) -> Result<Set, SourceDiagnostic> {
    let negated = cursor.eat("^");
    let mut set = Set { negated, effort: if negated { WIDE_EFFORT } else { 0 }, ..Set::default() };
    // A `]` that comes first is an ordinary character.
    while set.items.is_empty() || !cursor.eat("]") {
        let item = cursor.offset();
        if let Some(name) = cursor.take_posix_name() {
            let bare = name.strip_prefix('^').unwrap_or(name);
            if !listed(POSIX_CLASSES, bare) {
                return Err(cursor.error(item, "unknown POSIX class"));
            }
            set.add_class(&format!("[:{bare}:]"), bare != name, 4, 0);
        } else if let Some(class) = escaped_class(cursor)? {
            set.add_class(&class.items, class.negated, class.effort, class.width);
            set.has_table |= class.has_table;
        } else {
            let low = class_character(cursor, start)?;
            let is_range = !cursor.rest.starts_with("-]") && cursor.eat("-");
            let high = if is_range { class_character(cursor, start)? } else { low };
            if high < low {
                return Err(cursor.error(item, "this range runs backwards"));
            }
            set.add_range(low, high);
        }
    }
    Ok(set)
}

fn class_character(cursor: &mut Cursor<'_>, class_start: usize) -> Result<u32, SourceDiagnostic> {
    let start = cursor.offset();
    match cursor.next() {
        Some('\\') => escaped_character(cursor, start),
        Some(character) => Ok(character.into()),
        None => Err(cursor.error(class_start, "this `[` is never closed")),
    }
}

/// Reads `\d`, `\pL` or the like, if one comes next.
pub(super) fn escaped_class(cursor: &mut Cursor<'_>) -> Result<Option<Set>, SourceDiagnostic> {
    let start = cursor.offset();
    let mut ahead = *cursor;
    let letter = if ahead.eat("\\") { ahead.next_if(|letter| "dDsSwWpP".contains(letter)) } else { None };
    let Some(letter) = letter else { return Ok(None) };
    *cursor = ahead;
    let negated = letter.is_ascii_uppercase();
    let items = match letter.to_ascii_lowercase() {
        'd' => "0-9",
        's' => r"\t\n\f\r\x20",
        'w' => "0-9A-Za-z_",
        _ => return unicode_class(cursor, start, negated).map(Some),
    };
    let effort = if negated { WIDE_EFFORT } else { 4 };
    Ok(Some(Set { items: items.into(), negated, effort, ..Set::default() }))
}

fn unicode_class(cursor: &mut Cursor<'_>, start: usize, negated: bool) -> Result<Set, SourceDiagnostic> {
    let name = if cursor.eat("{") {
        cursor.take_until("}").map(String::from)
    } else {
        cursor.next().map(String::from)
    };
    let name = name.unwrap_or_default();
    let bare = name.strip_prefix('^').unwrap_or(&name);
    let (items, width) = match bare {
        "Any" => (EVERYTHING.into(), ALL_CHARACTERS),
        // Go leaves unassigned characters out of this category.
        "C" => (r"\p{Cc}\p{Cf}\p{Co}".into(), TABLE_CHARACTERS),
        "Cs" => (NOTHING.into(), ALL_CHARACTERS),
        _ if listed(CATEGORIES, bare) => (format!(r"\p{{gc={bare}}}"), TABLE_CHARACTERS),
        _ if is_script(bare) => (format!(r"\p{{sc={bare}}}"), TABLE_CHARACTERS),
        _ => return Err(cursor.error(start, "unknown Unicode category or script")),
    };
    Ok(Set { items, negated: negated != (bare != name), effort: TABLE_EFFORT, width, has_table: true })
}

fn is_script(name: &str) -> bool {
    let capitalized = |word: &str| {
        word.strip_prefix(|first: char| first.is_ascii_uppercase())
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    (name == "SignWriting" || name.split('_').all(capitalized))
        && (name.len() != 4 || listed(SHORT_SCRIPTS, name))
        && regex_syntax::parse(&format!(r"\p{{sc={name}}}")).is_ok()
}

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// Reads an escape that stands for one character. Its backslash, at `start`, has been taken.
pub(super) fn escaped_character(cursor: &mut Cursor<'_>, start: usize) -> Result<u32, SourceDiagnostic> {
    let is_octal = |digit: char| digit.is_digit(8);
    let Some(letter) = cursor.next() else {
        return Err(cursor.error(start, "it ends in a backslash"));
    };
    Ok(match letter {
        '0'..='7' if letter == '0' || cursor.rest.starts_with(is_octal) => {
            let digits = [Some(letter), cursor.next_if(is_octal), cursor.next_if(is_octal)];
            digits.into_iter().filter_map(|digit| digit?.to_digit(8)).fold(0, |code, digit| code * 8 + digit)
        }
        '1'..='9' | 'k' | 'g' => return Err(cursor.error(start, "back-references are not supported")),
        'x' => hexadecimal(cursor).ok_or_else(|| cursor.error(start, "malformed hexadecimal escape"))?,
        'a' => 0x07,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => letter.into(),
        _ => return Err(cursor.error(start, "unknown escape")),
    })
}

fn hexadecimal(cursor: &mut Cursor<'_>) -> Option<u32> {
    if !cursor.eat("{") {
        return Some(cursor.next()?.to_digit(16)? * 16 + cursor.next()?.to_digit(16)?);
    }
    let code = u32::from_str_radix(cursor.take_while(|digit| digit.is_ascii_hexdigit()), 16).ok()?;
    (cursor.eat("}") && code <= char::MAX.into()).then_some(code)
}

//! Characters as Go sees them: their classes and cases, and their escapes in a quoted string.

use std::str::Chars;

use unicode_general_category::get_general_category;

/// The letters of the escapes for the bytes 7 to 13.
const LETTERS: &str = "abtnvfr";

/// The characters, with U+FFFD for each byte that is not UTF-8. Rust would give one for several.
pub fn characters(bytes: &[u8]) -> impl Iterator<Item = char> {
    let replaced = |_| char::REPLACEMENT_CHARACTER;
    bytes
        .utf8_chunks()
        .flat_map(move |chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(replaced)))
}

/// The abbreviation of a character's Unicode category, such as `Lu`.
pub fn category(character: char) -> &'static str {
    get_general_category(character).abbreviation()
}

/// Whether a character is a letter, a mark, a number, punctuation, a symbol or the ASCII space.
pub fn is_printable(character: char) -> bool {
    character == ' ' || !category(character).starts_with(['C', 'Z'])
}

/// The upper-case form of a character. Go maps one character to one, so `ß` stays.
pub fn upper(character: char) -> char {
    let shifted = |by| char::from_u32(u32::from(character) + by);
    let mut full = character.to_uppercase();
    match character {
        // With an iota below, these have a capital of one character as well as one of two.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ if full.len() == 1 => full.next(),
        _ => None,
    }
    .unwrap_or(character)
}

/// The lower-case form of a character.
pub fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// The title-case form of a character, which starts a word.
pub fn title(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but no word starts with one.
        '\u{10d0}'..='\u{10ff}' => character,
        _ => upper(character),
    }
}

/// How `strconv.Quote` writes a character between two of `mark`. None if it stands for itself.
pub fn escape(character: char, mark: char, is_shown: impl Fn(char) -> bool) -> Option<String> {
    Some(match u32::from(character) {
        _ if character == mark || character == '\\' => format!("\\{character}"),
        _ if is_shown(character) => return None,
        code @ 7..=13 => format!("\\{}", LETTERS.chars().nth(code as usize - 7)?),
        code @ ..0x20 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    })
}

/// What one character or one escape of a literal stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A single byte, which need not be valid UTF-8.
    Byte(u8),
    /// A character, which takes as many bytes as UTF-8 needs.
    Character(char),
}

impl Unit {
    /// Reads the character or escape that starts with `first`, in a literal between two of `mark`. None if Go has no
    /// such escape.
    pub fn read(first: char, rest: &mut Chars<'_>, mark: char) -> Option<Self> {
        if first != '\\' {
            return Some(Self::Character(first));
        }
        let kind = rest.next()?;
        let mut digits = |start: u32, count: usize, radix: u32| {
            (0..count).try_fold(start, |sum, _| Some(sum * radix + rest.next()?.to_digit(radix)?))
        };
        Some(match kind {
            'x' => Self::Byte(digits(0, 2, 16)?.try_into().ok()?),
            '0'..='7' => Self::Byte(digits(kind.to_digit(8)?, 2, 8)?.try_into().ok()?),
            'u' => Self::Character(char::from_u32(digits(0, 4, 16)?)?),
            'U' => Self::Character(char::from_u32(digits(0, 8, 16)?)?),
            _ if kind == mark || kind == '\\' => Self::Character(kind),
            _ => Self::Byte(7 + LETTERS.find(kind)? as u8),
        })
    }

    /// Appends the unit's bytes to `out`.
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Byte(byte) => out.push(byte),
            Self::Character(character) => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_maps_to_one_character() {
        assert_eq!("aßᾳǆა".chars().map(upper).collect::<String>(), "AßᾼǄᲐ");
        assert_eq!("aßᾳǆა".chars().map(title).collect::<String>(), "Aßᾼǅა");
        assert_eq!(characters(b"a\xe2\x82").collect::<String>(), "a\u{fffd}\u{fffd}");
    }

    #[test]
    fn what_is_escaped_reads_back() {
        let escapes = [r#"\""#, r"\\", r"\a", r"\r", r"\x00", r"\u00ad", r"\U000e0001"];
        for (character, written) in "\"\\\x07\r\0\u{ad}\u{e0001}".chars().zip(escapes) {
            assert_eq!(escape(character, '"', is_printable).unwrap(), written);
            let mut bytes = Vec::new();
            Unit::read('\\', &mut written.strip_prefix('\\').unwrap().chars(), '"')
                .unwrap()
                .write(&mut bytes);
            assert_eq!(bytes, character.to_string().as_bytes());
        }
        assert_eq!(['é', '\''].map(|character| escape(character, '"', is_printable)), [None, None]);
    }
}

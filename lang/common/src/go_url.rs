//! Percent escapes as Go's `net/url` writes and reads them. Each set holds the characters that one part of a URL escapes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

/// Every character that could end a segment or a parameter of a URL.
pub const RESERVED: &AsciiSet = &except(NON_ALPHANUMERIC, b"-_.~");
/// What is escaped in a host.
pub const HOST: &AsciiSet = &except(RESERVED, b"!$&'()*+,;=:[]<>\"");
/// What is escaped in a user's name or password.
pub const USER: &AsciiSet = &except(RESERVED, b"$&+,;=");
/// What is escaped in a whole path.
pub const PATH: &AsciiSet = &except(RESERVED, b"$&+,/:;=@");
/// What is escaped in one segment of a path.
pub const PATH_SEGMENT: &AsciiSet = &except(RESERVED, b"$&+=:@");
/// What is escaped in a fragment.
pub const FRAGMENT: &AsciiSet = &except(RESERVED, b"$&+,/:;=?@!()*");

const fn except(set: &AsciiSet, kept: &[u8]) -> AsciiSet {
    match kept {
        [] => set.union(AsciiSet::EMPTY),
        [first, rest @ ..] => except(&set.remove(*first), rest),
    }
}

/// The pieces of `text` as a key or value of a query, where a space becomes `+`.
pub fn escape_query(text: &[u8]) -> impl Iterator<Item = &str> {
    percent_encode(text, RESERVED).map(|piece| if piece == "%20" { "+" } else { piece })
}

/// Decodes each `%XX`. It gives `None` if a `%` starts no such escape, or one of a byte that `may_escape` refuses.
pub fn unescape(text: &str, may_escape: impl Fn(u8) -> bool) -> Option<Vec<u8>> {
    let is_valid = |(at, _)| {
        let decoded = text.get(at..at + 3).map(percent_decode_str);
        decoded.is_some_and(|mut bytes| bytes.next().is_some_and(&may_escape) && bytes.next().is_none())
    };
    text.match_indices('%').all(is_valid).then(|| percent_decode_str(text).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_keeps_its_own_characters() {
        assert_eq!(escape_query("a b+%20/ż~".as_bytes()).collect::<String>(), "a+b%2B%2520%2F%C5%BC~");
        let escaped = [PATH, PATH_SEGMENT].map(|set| percent_encode(b"a /:?", set).to_string());
        assert_eq!(escaped, ["a%20/:%3F", "a%20%2F:%3F"]);
    }

    #[test]
    fn a_bad_escape_is_refused() {
        assert_eq!(unescape("a%2f%25%FF+", |_| true).unwrap(), b"a/%\xff+");
        for bad in ["%", "%2", "%+2", "%zz", "%%20", "%ż", "%2ż"] {
            assert_eq!(unescape(bad, |_| true), None, "{bad}");
        }
        assert_eq!(unescape("%41", |byte| !byte.is_ascii()), None);
    }
}

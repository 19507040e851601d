//! URLs and their escapes as Go's `net/url` has them, which is not as browsers do: nothing is normalised.
//! Each set holds the characters that one part of a URL escapes.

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

/// Why a text is no URL. It never quotes that text.
pub type UrlError = &'static str;

/// The parts of a URL. A part that it lacks is empty.
#[derive(Debug)]
pub struct Url<'t> {
    /// The scheme, in the case in which it is written.
    pub scheme: &'t str,
    /// The user's name and password, as they are written.
    pub user: &'t str,
    /// The host with its port, decoded.
    pub host: Vec<u8>,
    /// The path, decoded.
    pub path: Vec<u8>,
    /// The path, as it is written.
    pub written_path: &'t str,
    /// What follows the scheme if no `/` does, as in `mailto:a@b`.
    pub opaque: &'t str,
    /// The query, as it is written.
    pub query: &'t str,
    /// The fragment, decoded.
    pub fragment: Vec<u8>,
}

impl<'t> Url<'t> {
    /// Go's `url.Parse`, which takes a relative URL too.
    pub fn parse(text: &'t str) -> Result<Self, UrlError> {
        let (rest, fragment) = cut(text, '#');
        let url = Self::read(rest, false)?;
        Ok(Self { fragment: decode(fragment, |_| true)?, ..url })
    }

    /// Go's `url.ParseRequestURI`, which takes an absolute URL or path, and in which a `#` starts nothing.
    pub fn parse_request(text: &'t str) -> Result<Self, UrlError> {
        Self::read(text, true)
    }

    fn read(text: &'t str, is_request: bool) -> Result<Self, UrlError> {
        if text.contains(|one: char| one.is_ascii_control()) {
            return Err("the URL has a control character");
        }
        let is_scheme = |name: &str| {
            name.starts_with(|one: char| one.is_ascii_alphabetic())
                && name.chars().all(|one| one.is_ascii_alphanumeric() || "+-.".contains(one))
        };
        let (scheme, rest) = text.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", text));
        let (rest, query) = cut(rest, '?');
        let (authority, written_path, opaque) = match rest.strip_prefix("//") {
            Some(rest) if !scheme.is_empty() || !is_request && !rest.starts_with('/') => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (authority, path, "")
            }
            _ if rest.starts_with('/') || text == "*" => ("", rest, ""),
            _ if !scheme.is_empty() => ("", "", rest),
            _ if is_request => return Err("the URL starts with neither a scheme nor a `/`"),
            _ if cut(rest, '/').0.contains(':') => {
                return Err("the URL has a `:` in its first part, but no scheme");
            }
            _ => ("", rest, ""),
        };
        let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let host = read_host(host)?;
        read_user(user)?;
        let path = decode(written_path, |_| true)?;
        Ok(Self { scheme, user, host, path, written_path, opaque, query, fragment: Vec::new() })
    }
}

/// The name of a host without the brackets of an IPv6 address, and the digits of its port.
pub fn name_and_port(host: &[u8]) -> (&[u8], &[u8]) {
    let digits = host.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (name, port) = match host.split_at(host.len() - digits) {
        ([name @ .., b':'], port) => (name, port),
        _ => (host, &[][..]),
    };
    (name.strip_prefix(b"[").and_then(|address| address.strip_suffix(b"]")).unwrap_or(name), port)
}

/// A user's name, and then the password if there is one, decoded.
pub fn read_user(user: &str) -> Result<Vec<Vec<u8>>, UrlError> {
    if !user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~:!$&'()*+,;=%@".contains(&byte)) {
        return Err("the URL has a character that a user's name or password cannot hold");
    }
    user.splitn(2, ':').map(|part| decode(part, |_| true)).collect()
}

fn read_host(host: &str) -> Result<Vec<u8>, UrlError> {
    let port = if host.starts_with('[') {
        host.rsplit_once(']')
            .and_then(|(_, after)| after.strip_prefix(':').or(after.is_empty().then_some("")))
    } else {
        Some(host.rsplit_once(':').map_or("", |(_, port)| port))
    };
    if !port.is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err("the URL has a bad port, or a `[` with no `]`");
    } else if !host.bytes().all(|byte| !byte.is_ascii() || byte == b'%' || is_plain_in_host(byte)) {
        return Err("the URL has a character that a host cannot hold");
    }
    // The zone of an IPv6 address may escape other bytes than a name may.
    let (name, zone) =
        host.split_at(host.find("%25").filter(|_| host.starts_with('[')).unwrap_or(host.len()));
    let name = decode(name, |byte| !byte.is_ascii() || byte == b'%')?;
    Ok([name, decode(zone, |byte| b"% ".contains(&byte) || is_plain_in_host(byte))?].concat())
}

fn is_plain_in_host(byte: u8) -> bool {
    percent_encode(&[byte], HOST).next().is_some_and(|piece| piece.len() == 1)
}

fn decode(text: &str, may_escape: fn(u8) -> bool) -> Result<Vec<u8>, UrlError> {
    unescape(text, may_escape).ok_or("the URL has a bad `%` escape")
}

fn cut(text: &str, mark: char) -> (&str, &str) {
    text.split_once(mark).unwrap_or((text, ""))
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

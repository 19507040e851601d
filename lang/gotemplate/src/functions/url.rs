//! URLs as Go 1.18 reads and writes them, which is not as browsers do: nothing is normalised.

use percent_encoding::{AsciiSet, percent_encode};
use stile_lang::go_url::{self, FRAGMENT, HOST, PATH, USER};

use super::Param::{Dict, Text};
use super::call::{Call, Function, fault, fixed};
use crate::Outcome;
use crate::text::Buffer;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] =
    &[fixed("urlParse", &[Text], parse), fixed("urlJoin", &[Dict], join)];

fn is_plain_in_host(byte: u8) -> bool {
    percent_encode(&[byte], HOST).next().is_some_and(|piece| piece.len() == 1)
}

/// Each piece is copied, so that no escaped text counts as the template author's own.
#[expect(clippy::unnecessary_to_owned, reason = "a text is known by its address")]
fn escape(out: &mut Buffer<'_>, text: &[u8], escaped: &'static AsciiSet) -> Outcome<()> {
    percent_encode(text, escaped).try_for_each(|piece| out.push(piece.to_owned()))
}

#[expect(clippy::unnecessary_to_owned, reason = "a text is known by its address")]
pub(super) fn escape_query(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    go_url::escape_query(text).try_for_each(|piece| out.push(piece.to_owned()))
}

fn unescape(text: &str, may_escape: fn(u8) -> bool) -> Outcome<Vec<u8>> {
    go_url::unescape(text, may_escape).map_or_else(|| fault("the URL has a bad `%` escape"), Ok)
}

fn cut(text: &str, mark: char) -> (&str, &str) {
    text.split_once(mark).unwrap_or((text, ""))
}

fn parse<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let (rest, fragment) = cut(c.str_at(0)?, '#');
    if rest.contains(|one: char| one.is_ascii_control()) {
        return fault("the URL has a control character");
    }
    let is_scheme = |name: &str| {
        name.starts_with(|one: char| one.is_ascii_alphabetic())
            && name.chars().all(|one| one.is_ascii_alphanumeric() || "+-.".contains(one))
    };
    let (scheme, rest) = rest.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", rest));
    let (rest, query) = cut(rest, '?');
    let (authority, path, opaque) = match rest.strip_prefix("//") {
        Some(rest) if !scheme.is_empty() || !rest.starts_with('/') => {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            (authority, path, "")
        }
        _ if !scheme.is_empty() && !rest.starts_with('/') => ("", "", rest),
        _ if cut(rest, '/').0.contains(':') => {
            return fault("the URL has a `:` in its first part, but no scheme");
        }
        _ => ("", rest, ""),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let host = c.keep_bytes(&read_host(host)?)?;
    let parts = [
        ("scheme", c.text(scheme.to_ascii_lowercase())?),
        ("userinfo", c.write(|out| write_user(out, user))?),
        ("host", Value::Text(host)),
        ("hostname", Value::Text(without_port(host))),
        ("path", c.text(unescape(path, |_| true)?)?),
        ("opaque", Value::str(opaque)),
        ("query", Value::str(query)),
        ("fragment", c.text(unescape(fragment, |_| true)?)?),
    ];
    c.dict(parts.map(|(name, part)| Ok((name.as_bytes(), part))))
}

fn read_host(host: &str) -> Outcome<Vec<u8>> {
    let port = if host.starts_with('[') {
        host.rsplit_once(']')
            .and_then(|(_, after)| after.strip_prefix(':').or(after.is_empty().then_some("")))
    } else {
        Some(host.rsplit_once(':').map_or("", |(_, port)| port))
    };
    if !port.is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit())) {
        return fault("the URL has a bad port, or a `[` with no `]`");
    } else if !host.bytes().all(|byte| !byte.is_ascii() || byte == b'%' || is_plain_in_host(byte)) {
        return fault("the URL has a character that a host cannot hold");
    }
    // The zone of an IPv6 address may escape other bytes than a name may.
    let (name, zone) =
        host.split_at(host.find("%25").filter(|_| host.starts_with('[')).unwrap_or(host.len()));
    let name = unescape(name, |byte| !byte.is_ascii() || byte == b'%')?;
    Ok([name, unescape(zone, |byte| b"% ".contains(&byte) || is_plain_in_host(byte))?].concat())
}

fn without_port(host: &[u8]) -> &[u8] {
    let digits = host.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let name = host.get(..host.len() - digits).and_then(|name| name.strip_suffix(b":")).unwrap_or(host);
    name.strip_prefix(b"[").and_then(|address| address.strip_suffix(b"]")).unwrap_or(name)
}

fn write_user(out: &mut Buffer<'_>, user: &str) -> Outcome<()> {
    if !user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~:!$&'()*+,;=%@".contains(&byte)) {
        return fault("the URL has a character that a user's name or password cannot hold");
    }
    out.join(":", user.splitn(2, ':'), |out, part| escape(out, &unescape(part, |_| true)?, USER))
}

fn join<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let part = |name: &str| match c.get(c.dict_at(0), name.as_bytes()) {
        None => Ok(&[][..]),
        Some(Value::Text(text)) => Ok(c.budget.scan(text.len()).map(|()| text)?),
        Some(other) => fault(format!("`{name}` must be a string, not {}", other.describe())),
    };
    let (scheme, host, path, opaque) = (part("scheme")?, part("host")?, part("path")?, part("opaque")?);
    let (query, fragment) = (part("query")?, part("fragment")?);
    let user = c.write_bytes(|out| write_user(out, c.lossy(part("userinfo")?)?))?;
    let mark = |part: &[u8], mark: &'static str| if part.is_empty() { "" } else { mark };
    c.write(|out| {
        out.push([scheme, mark(scheme, ":").as_bytes(), opaque].concat())?;
        if opaque.is_empty() {
            let has_authority =
                !host.is_empty() || !user.is_empty() || !scheme.is_empty() && !path.is_empty();
            out.push(if has_authority { "//" } else { "" })?;
            out.push([user, mark(user, "@").as_bytes()].concat())?;
            escape(out, host, HOST)?;
            let looks_like_scheme = path.iter().find(|byte| b":/".contains(byte)) == Some(&b':');
            out.push(match path {
                [] | [b'/', ..] => "",
                _ if out.bytes().is_empty() && looks_like_scheme => "./",
                _ => mark(host, "/"),
            })?;
            if path == b"*" { out.push("*") } else { escape(out, path, PATH) }?;
        }
        out.push([mark(query, "?").as_bytes(), query, mark(fragment, "#").as_bytes()].concat())?;
        escape(out, fragment, FRAGMENT)
    })
}

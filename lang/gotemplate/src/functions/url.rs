//! URLs as Go 1.18 reads and writes them, which is not as browsers do: nothing is normalised.

use percent_encoding::{AsciiSet, percent_encode};
use stile_lang::go_url::{self, FRAGMENT, HOST, PATH, USER, Url};

use super::Param::{Dict, Text};
use super::call::{Call, Function, fault, fixed};
use crate::Outcome;
use crate::text::Buffer;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] =
    &[fixed("urlParse", &[Text], parse), fixed("urlJoin", &[Dict], join)];

/// Each piece is copied, so that no escaped text counts as the template author's own.
#[expect(clippy::unnecessary_to_owned, reason = "a text is known by its address")]
fn escape(out: &mut Buffer<'_>, text: &[u8], escaped: &'static AsciiSet) -> Outcome<()> {
    percent_encode(text, escaped).try_for_each(|piece| out.push(piece.to_owned()))
}

#[expect(clippy::unnecessary_to_owned, reason = "a text is known by its address")]
pub(super) fn escape_query(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    go_url::escape_query(text).try_for_each(|piece| out.push(piece.to_owned()))
}

fn parse<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let url = Url::parse(c.str_at(0)?).or_else(fault)?;
    let host = c.keep_bytes(&url.host)?;
    let parts = [
        ("scheme", c.text(url.scheme.to_ascii_lowercase())?),
        ("userinfo", c.write(|out| write_user(out, url.user))?),
        ("host", Value::Text(host)),
        ("hostname", Value::Text(go_url::name_and_port(host).0)),
        ("path", c.text(url.path)?),
        ("opaque", Value::str(url.opaque)),
        ("query", Value::str(url.query)),
        ("fragment", c.text(url.fragment)?),
    ];
    c.dict(parts.map(|(name, part)| Ok((name.as_bytes(), part))))
}

fn write_user(out: &mut Buffer<'_>, user: &str) -> Outcome<()> {
    out.join(":", go_url::read_user(user).or_else(fault)?, |out, part| escape(out, &part, USER))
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

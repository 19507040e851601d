//! The functions of `net` on URLs. They follow Go, which is laxer than RFC 3986 and stricter than browsers.

use percent_encoding::percent_encode;
use stile_lang::go_url;

use super::Call;
use super::net::Address;
use crate::eval::error::Outcome;

pub(super) fn escape<'a>(c: &Call<'_, 'a>, in_query: bool) -> Outcome<'a> {
    c.expanding(c.bytes(0).len(), 3)?;
    let out: String = if in_query {
        go_url::escape_query(c.bytes(0)).collect()
    } else {
        percent_encode(c.bytes(0), go_url::PATH_SEGMENT).collect()
    };
    c.string(&out)
}

pub(super) fn unescape<'a>(c: &Call<'_, 'a>, in_query: bool) -> Outcome<'a> {
    c.expanding(c.bytes(0).len(), 2)?;
    let bytes = if in_query { decode(&c.str(0).replace('+', " ")) } else { decode(c.str(0)) };
    let text = String::from_utf8(bytes.ok_or_else(|| c.unfit(c.value(0), "rightly escaped"))?);
    c.string(&text.map_err(|_| c.error("the result is not UTF-8"))?)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    go_url::unescape(text, |_| true)
}

pub(super) fn check<'a>(c: &Call<'_, 'a>, must_be_absolute: bool) -> Outcome<'a> {
    c.expanding(c.bytes(0).len(), 1)?;
    match has_scheme(c.str(0)) {
        None => Err(c.unfit(c.value(0), "a URL")),
        Some(false) if must_be_absolute => Err(c.unfit(c.value(0), "an absolute URL")),
        Some(_) => Ok(true.into()),
    }
}

/// Whether a URL has a scheme. `None` if the text is not a URL.
fn has_scheme(url: &str) -> Option<bool> {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    decode(fragment).filter(|_| !url.contains(|c: char| c.is_ascii_control()))?;
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let after_scheme = url.split_once(':').filter(|(name, _)| is_scheme(name)).map(|(_, rest)| rest);
    let (absolute, rest) = (after_scheme.is_some(), after_scheme.unwrap_or(url).split('?').next()?);
    if absolute && !rest.starts_with('/') {
        return Some(true);
    }
    let path = match rest.strip_prefix("//").filter(|after| absolute || !after.starts_with('/')) {
        Some(after) => {
            let (authority, path) = after.split_once('/').unwrap_or((after, ""));
            is_authority(authority).then_some(path)?
        }
        None => Some(rest).filter(|rest| !rest.split('/').take(1).any(|first| first.contains(':')))?,
    };
    decode(path).map(|_| absolute)
}

fn is_authority(authority: &str) -> bool {
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let is_made_of = |text: &str, extra: &str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%".contains(c) || extra.contains(c))
    };
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    let is_host = if let Some(bracketed) = host.strip_prefix('[') {
        bracketed.rsplit_once(']').is_some_and(|(ip, port)| {
            let ip = decode(ip).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
            Address::parse(&ip).is_some_and(|address| address.ip.is_ipv6())
                && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port))
        })
    } else {
        // Only `%` itself and what is not ASCII may be escaped in a host.
        let may_escape = |byte: u8| byte == b'%' || !byte.is_ascii();
        is_made_of(&host.replace(|c: char| !c.is_ascii(), ""), "]<>\"")
            && go_url::unescape(host, may_escape).is_some()
            && host.rsplit_once(':').is_none_or(|(_, port)| is_port(port))
    };
    is_host && is_made_of(user, "@") && decode(user).is_some()
}

//! Kubernetes' `url`.

use std::any::Any;
use std::net::Ipv6Addr;

use indexmap::IndexMap;
use percent_encoding::percent_encode;
use stile_lang::go_url::{self, UrlError};
use stile_lang::{Budget, go_text};

use super::arguments::{one_string, opaque};
use crate::function::Context;
use crate::{Error, Function, ListBuilder, MapBuilder, Opaque, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("url", (1, 1), url),
    Function::global("isURL", (1, 1), |a, c| Ok(url_fault(one_string(a)?, c.budget)?.is_none().into())),
    Function::method("getScheme", (0, 0), |a, c| part(a, c, |url| url.scheme.as_bytes())),
    Function::method("getHost", (0, 0), |a, c| part(a, c, |url| &url.host)),
    Function::method("getHostname", (0, 0), |a, c| part(a, c, |url| go_url::name_and_port(&url.host).0)),
    Function::method("getPort", (0, 0), |a, c| part(a, c, |url| go_url::name_and_port(&url.host).1)),
    Function::method("getEscapedPath", (0, 0), |a, c| part(a, c, |url| url.escaped_path.as_bytes())),
    Function::method("getQuery", (0, 0), query),
];

#[derive(Debug, PartialEq)]
struct Url {
    scheme: String,
    /// All that follows the scheme, as it is written.
    rest: String,
    host: Vec<u8>,
    escaped_path: String,
    query: String,
}

impl Opaque for Url {
    fn type_name(&self) -> &'static str {
        "kubernetes.URL"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn steps_to_compare(&self) -> usize {
        (self.scheme.len() + self.rest.len()) / 16
    }

    fn text(&self) -> Option<String> {
        Some(format!("{}{}", self.scheme, self.rest))
    }
}

/// Why a text is neither an absolute URL nor an absolute path, if it is not.
pub(super) fn url_fault(text: &str, budget: &Budget) -> Result<Option<UrlError>> {
    budget.steps(1 + text.len())?;
    Ok(go_url::Url::parse_request(text).and_then(with_a_sound_address).err())
}

/// Newer versions of Go take nothing but an IPv6 address in brackets.
fn with_a_sound_address(url: go_url::Url<'_>) -> std::result::Result<go_url::Url<'_>, UrlError> {
    let name = String::from_utf8_lossy(go_url::name_and_port(&url.host).0);
    let is_an_address = || name.split('%').next().is_some_and(|address| address.parse::<Ipv6Addr>().is_ok());
    if url.host.contains(&b'[') && !is_an_address() {
        return Err("the URL has something other than an IPv6 address in brackets");
    }
    Ok(url)
}

fn url<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let text = one_string(arguments)?;
    if let Some(fault) = url_fault(text, context.budget)? {
        return Err(Error::failed(fault));
    }
    let parts = go_url::Url::parse(text).and_then(with_a_sound_address).map_err(Error::failed)?;
    let needs_no_escape = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~/!$&'()*+,;=:@[]%".contains(&byte);
    let url = Url {
        scheme: parts.scheme.to_ascii_lowercase(),
        rest: text.split_at(parts.scheme.len()).1.to_owned(),
        escaped_path: match parts.written_path.bytes().all(needs_no_escape) {
            true => parts.written_path.to_owned(),
            false => percent_encode(&parts.path, go_url::PATH).collect(),
        },
        query: parts.query.to_owned(),
        host: parts.host,
    };
    Value::opaque(url, 4 * text.len(), context.budget)
}

fn decoded<'a>(bytes: &[u8], budget: &Budget) -> Result<Value<'a>> {
    Value::string(&go_text::characters(bytes).collect::<String>(), budget)
}

fn part<'a>(
    arguments: &[Value<'a>],
    context: &Context<'a, '_>,
    pick: fn(&Url) -> &[u8],
) -> Result<Value<'a>> {
    let url: &Url = opaque(arguments, 0)?;
    context.budget.steps((url.scheme.len() + url.rest.len()) / 4)?;
    decoded(pick(url), context.budget)
}

/// As in Go, a parameter with a `;` or a bad escape is left out.
fn query<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (url, budget) = (opaque::<Url>(arguments, 0)?, context.budget);
    budget.steps(url.query.len())?;
    let unescape = |text: &str| go_url::unescape(&text.replace('+', " "), |_| true);
    let mut parameters = IndexMap::<_, ListBuilder<'a>>::new();
    for parameter in url.query.split('&').filter(|it| !it.is_empty() && !it.contains(';')) {
        let (key, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        if let Some((key, value)) = unescape(key).zip(unescape(value)) {
            budget.allocate(8 * size_of::<Value<'_>>())?;
            parameters.entry(key).or_default().push(decoded(&value, budget)?, budget)?;
        }
    }
    let mut map = MapBuilder::default();
    for (key, values) in parameters {
        map.insert(decoded(&key, budget)?, values.finish(), budget)?;
    }
    Ok(map.finish(None))
}

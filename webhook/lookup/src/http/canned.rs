//! Fixed replies that stand in for every HTTP service.

use std::sync::Mutex;

use http::header::{HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use stile_engine::model::{Found, HttpCall, LookupError};
use url::Url;

use super::reply::Reply;
use crate::hosts::{host_of, http_url};
use crate::{UrlRefusal, lock};

/// The answer to every call of one URL.
#[derive(Clone, Debug)]
pub struct CannedReply {
    method: Option<Method>,
    url: Url,
    status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl CannedReply {
    /// A canned reply, which answers every method if `method` is `None`. The error says which argument HTTP does not
    /// allow.
    pub fn new(
        method: Option<&str>,
        url: &str,
        status: u16,
        headers: &[(&str, &str)],
        body: String,
    ) -> Result<Self, String> {
        let method = method.map(|name| {
            Method::try_from(name.to_uppercase().as_str()).map_err(|_| format!("`{name}` is no HTTP method"))
        });
        let mut fields = HeaderMap::new();
        for (name, value) in headers {
            let field = HeaderName::try_from(*name).ok().zip(HeaderValue::try_from(*value).ok());
            field
                .and_then(|(name, value)| fields.try_append(name, value).ok())
                .ok_or_else(|| format!("the header `{name}` cannot be sent"))?;
        }
        Ok(Self {
            method: method.transpose()?,
            url: comparable(url).map_err(|_| format!("`{url}` is not an http or https URL"))?,
            status: StatusCode::from_u16(status).map_err(|_| format!("{status} is no HTTP status"))?,
            headers: fields,
            body: body.into_bytes(),
        })
    }
}

/// The URL, spelt so that the order and the escapes of its parameters make no difference.
fn comparable(url: &str) -> Result<Url, UrlRefusal> {
    let mut url = http_url(url).ok_or(UrlRefusal::Malformed)?;
    let mut parameters: Vec<_> = url.query_pairs().into_owned().collect();
    parameters.sort();
    url.set_query(None);
    if !parameters.is_empty() {
        url.query_pairs_mut().extend_pairs(parameters);
    }
    Ok(url)
}

pub(crate) struct Canned {
    replies: Vec<CannedReply>,
    unanswered: Mutex<Vec<String>>,
}

impl Canned {
    pub(crate) fn new(replies: Vec<CannedReply>) -> Self {
        Self { replies, unanswered: Mutex::default() }
    }

    pub(crate) fn unanswered(&self) -> Vec<String> {
        lock(&self.unanswered).clone()
    }

    pub(crate) fn call(&self, call: &HttpCall) -> Found {
        let url = comparable(&call.url.0).map_err(|refusal| LookupError(refusal.to_string()))?;
        let is_for_it = |reply: &&CannedReply| {
            reply.url == url && reply.method.as_ref().is_none_or(|method| *method == call.method.as_str())
        };
        let Some(CannedReply { status, headers, body, .. }) = self.replies.iter().find(is_for_it) else {
            let (mut unanswered, line) = (lock(&self.unanswered), format!("{} {}", call.method, call.url.0));
            if !unanswered.contains(&line) {
                unanswered.push(line);
            }
            return Err(LookupError("no reply is given for this call".to_owned()));
        };
        let (host, status, headers, body) = (host_of(&url), *status, headers.clone(), body.clone());
        Reply { host, status, headers, trailers: HeaderMap::new(), body }.answer_to(call)
    }
}

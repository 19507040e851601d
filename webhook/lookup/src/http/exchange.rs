//! One request, and the redirects that follow it.

use std::error::Error;

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use percent_encoding::percent_decode_str;
use stile_cluster::net::{self, Pool};
use stile_engine::model::{Hidden, HttpCall, Login, LookupError, Tenancy};
use url::{Position, Url};

use super::{Clients, Reply};
use crate::Gate;
use crate::hosts::host_of;

const USER_AGENT: &str = concat!("stile/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 10;
/// The headers that the HTTP client sets itself. From a policy they could name another site, or split the request in
/// two.
const OWN_HEADERS: [HeaderName; 4] =
    [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::CONNECTION];
/// The headers that are known to hold no credential. Any other header may be a credential, such as `X-Api-Key`.
const HARMLESS_HEADERS: [HeaderName; 2] = [header::ACCEPT, header::CONTENT_TYPE];

pub(super) struct Exchange<'a> {
    pub(super) clients: &'a Clients,
    pub(super) gate: &'a Gate,
    pub(super) tenancy: &'a Tenancy,
    pub(super) call: &'a HttpCall,
    pub(super) max_reply_bytes: usize,
}

/// Why a call has no result.
#[derive(Clone, Debug)]
pub(crate) enum CallError {
    /// The host cannot be reached, or is out of order.
    Outage(String),
    /// The call may not be made, or what it gives is of no use. Trying again would not help.
    Rejected(String),
}

impl From<CallError> for LookupError {
    fn from((CallError::Outage(cause) | CallError::Rejected(cause)): CallError) -> Self {
        Self(cause)
    }
}

impl From<String> for CallError {
    fn from(cause: String) -> Self {
        Self::Rejected(cause)
    }
}

struct Outgoing {
    method: Method,
    url: Url,
    headers: HeaderMap,
    body: Option<String>,
    identity: Option<(Hidden, Hidden)>,
}

impl Exchange<'_> {
    pub(super) async fn send_call(&self, url: &Url, token: Option<&str>) -> Result<Reply, CallError> {
        let HttpCall { method, headers: given, body, client_identity, .. } = self.call;
        let mut headers = HeaderMap::new();
        for (name, Hidden(value)) in given {
            let name = HeaderName::try_from(name).map_err(|_| unsendable("the name of a header"))?;
            if !OWN_HEADERS.contains(&name) {
                headers.try_insert(name, sensitive(value)?).map_err(|_| unsendable("that many headers"))?;
            }
        }
        if let Some(token) = token {
            headers
                .try_insert(header::AUTHORIZATION, sensitive(&format!("Bearer {token}"))?)
                .map_err(|_| unsendable("that many headers"))?;
        }
        let method = Method::try_from(method.as_str()).ok().filter(|method| method != Method::CONNECT);
        let body = body.as_ref().map(|body| body.0.clone());
        let method = method.ok_or_else(|| unsendable("that method"))?;
        self.send(Outgoing { method, url: url.clone(), headers, body, identity: client_identity.clone() })
            .await
    }

    pub(super) async fn send_login(&self, url: &Url, login: &Login) -> Result<Reply, CallError> {
        let credentials = basic(format!("{}:{}", login.username.0, login.password.0).as_bytes())?;
        let headers = HeaderMap::from_iter([(header::AUTHORIZATION, credentials)]);
        self.send(Outgoing {
            method: Method::POST,
            url: url.clone(),
            headers,
            body: Some(String::new()),
            identity: None,
        })
        .await
    }

    async fn send(&self, mut outgoing: Outgoing) -> Result<Reply, CallError> {
        let mut client = self.client(&outgoing).await?;
        let timeout = self.call.timeout;
        let deadline = tokio::time::Instant::now() + timeout;
        for _ in 0..=MAX_REDIRECTS {
            let host = host_of(&outgoing.url);
            let reply =
                tokio::time::timeout_at(deadline, hop(&client, &outgoing, &host, self.max_reply_bytes)).await;
            let reply = reply
                .map_err(|_| CallError::Outage(format!("{host} did not answer within {timeout:?}")))??;
            let Some(location) = reply.location() else { return Ok(reply) };

            let next = location.to_str().ok().and_then(|location| outgoing.url.join(location).ok());
            let next = self.gate.permit_url(self.tenancy, next.as_ref().map_or("", Url::as_str));
            let next =
                next.map_err(|refusal| CallError::Rejected(format!("{host} redirected, but {refusal}")))?;
            if !matches!(reply.status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT) {
                (outgoing.method, outgoing.body) = (Method::GET, None);
            }
            if next.origin() != outgoing.url.origin() {
                if outgoing.body.as_ref().is_some_and(|body| !body.is_empty()) {
                    return Err(CallError::Rejected(format!(
                        "{host} redirected to another origin, which is never sent a body"
                    )));
                }
                let kept = HARMLESS_HEADERS.map(|name| Some((name.clone(), outgoing.headers.remove(name)?)));
                (outgoing.headers, outgoing.identity) = (kept.into_iter().flatten().collect(), None);
                client = self.client(&outgoing).await?;
            }
            outgoing.url = next;
        }
        Err(CallError::Rejected(format!("there were more than {MAX_REDIRECTS} redirects")))
    }

    async fn client(&self, outgoing: &Outgoing) -> Result<Pool, CallError> {
        let client = self.clients.get((self.call.options.ca_bundle.clone(), outgoing.identity.clone())).await;
        client.map_err(|LookupError(cause)| CallError::Rejected(cause))
    }
}

impl Outgoing {
    fn request(&self) -> Result<http::Request<net::Body>, CallError> {
        let Self { method, url, headers, body, .. } = self;
        let mut request = http::Request::new(net::Body::from(body.clone().unwrap_or_default()));
        let target = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
        *request.uri_mut() = target.parse().map_err(|_| unsendable("that URL"))?;
        *request.method_mut() = method.clone();
        *request.headers_mut() = headers.clone();
        let mut defaults = vec![
            (header::USER_AGENT, HeaderValue::from_static(USER_AGENT)),
            (header::ACCEPT, HeaderValue::from_static("*/*")),
        ];
        // The client leaves it out, and some servers refuse such a request without it.
        if body.as_ref().is_none_or(String::is_empty)
            && matches!(*method, Method::POST | Method::PUT | Method::PATCH)
        {
            defaults.push((header::CONTENT_LENGTH, HeaderValue::from(0)));
        }
        if !url.username().is_empty() || url.password().is_some() {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            defaults.push((header::AUTHORIZATION, basic(&Vec::from_iter(percent_decode_str(&pair)))?));
        }
        for (name, value) in defaults.into_iter().filter(|(name, _)| !headers.contains_key(name)) {
            request.headers_mut().try_insert(name, value).map_err(|_| unsendable("that many headers"))?;
        }
        Ok(request)
    }
}

async fn hop(client: &Pool, outgoing: &Outgoing, host: &str, max_bytes: usize) -> Result<Reply, CallError> {
    let failed = |error: &(dyn Error + 'static)| {
        if error.is::<LengthLimitError>() {
            return CallError::Rejected(format!("the reply of {host} is larger than {max_bytes} bytes"));
        }
        let cause = net::root_cause(error);
        let message = format!("the call to {host} failed: {cause}");
        if cause.is::<net::Untrusted>() { CallError::Rejected(message) } else { CallError::Outage(message) }
    };
    let mut sent = client.request(outgoing.request()?).await;
    // A server may close an idle connection just as a request goes out on it.
    if outgoing.method.is_safe() && sent.as_ref().is_err_and(|error| !error.is_connect()) {
        sent = client.request(outgoing.request()?).await;
    }
    let (head, body) = sent.map_err(|error| failed(&error))?.into_parts();
    let body = Limited::new(body, max_bytes).collect().await.map_err(|error| failed(&*error))?;
    let trailers = body.trailers().cloned().unwrap_or_default();
    Ok(Reply {
        host: host.to_owned(),
        status: head.status,
        headers: head.headers,
        trailers,
        body: body.to_bytes().into(),
    })
}

fn basic(user_and_password: &[u8]) -> Result<HeaderValue, CallError> {
    sensitive(&format!("Basic {}", openssl::base64::encode_block(user_and_password)))
}

fn sensitive(text: &str) -> Result<HeaderValue, CallError> {
    let mut value =
        HeaderValue::try_from(text).map_err(|_| unsendable("a header or a token with a line break in it"))?;
    value.set_sensitive(true);
    Ok(value)
}

fn unsendable(what: &str) -> CallError {
    CallError::Rejected(format!("{what} cannot be sent"))
}

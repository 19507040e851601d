//! Pulls from one repository, as OCI's distribution specification says.

mod pull_secrets;

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use http::header::WWW_AUTHENTICATE;
use http::{Method, StatusCode};
use serde_json::Value;
use stile_engine::model::{Hidden, HttpCall};
use stile_images::{Challenge, Descriptor, Digest, Manifest, document, next_page};
use stile_lang::image::Repository;

use super::Inquiry;
use super::login::Login;
use super::signatures::MAX_SIGNATURES;
use crate::hosts::{host_of, http_url};
use crate::http::{CallError, Reply};
use crate::lock;

/// The most bytes of a manifest, an index or a config.
pub(super) const MAX_DOCUMENT_BYTES: usize = 4 << 20;

const MAX_PAGES_OF_REFERRERS: usize = 20;

const MANIFEST: Outgoing = Outgoing {
    method: Method::GET,
    accept: "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, \
             application/vnd.docker.distribution.manifest.list.v2+json, \
             application/vnd.docker.distribution.manifest.v2+json",
    max_bytes: MAX_DOCUMENT_BYTES,
};
const MANIFEST_HEAD: Outgoing =
    Outgoing { method: Method::HEAD, accept: MANIFEST.accept, max_bytes: MANIFEST.max_bytes };

/// A request, apart from its URL and its login.
pub(super) struct Outgoing {
    pub(super) method: Method,
    pub(super) accept: &'static str,
    /// The most bytes of the reply's body.
    pub(super) max_bytes: usize,
}

pub(super) struct Client<'i> {
    inquiry: Inquiry<'i>,
    repository: Repository,
    login: Arc<Mutex<Login>>,
}

impl<'i> Client<'i> {
    pub(super) fn new(inquiry: Inquiry<'i>, repository: Repository) -> Self {
        Self { inquiry, login: inquiry.login(&repository), repository }
    }

    /// The digest that a tag has now. Docker Hub counts a GET as a pull, and a HEAD as none.
    pub(super) async fn resolve(&self, tag: &str) -> Result<Digest, CallError> {
        let path = format!("manifests/{tag}");
        let head = successful(self.request(&path, &MANIFEST_HEAD).await?)?;
        match header(&head, "docker-content-digest").and_then(|text| Digest::try_from(text.to_owned()).ok()) {
            Some(digest) => Ok(digest),
            None => Ok(Digest::of(&successful(self.request(&path, &MANIFEST).await?)?.body)),
        }
    }

    /// The manifest or the index that has this digest.
    pub(super) async fn manifest(&self, digest: &Digest) -> Result<Value, CallError> {
        Ok(document(&self.content("manifests", digest, &MANIFEST).await?, "the manifest")?)
    }

    /// The manifest or the index under a tag, if there is one.
    pub(super) async fn tagged(&self, tag: &str) -> Result<Option<Manifest>, CallError> {
        let reply = self.request(&format!("manifests/{tag}"), &MANIFEST).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(Manifest::read(&document(&successful(reply)?.body, "the manifest")?)?))
    }

    /// The wanted manifests among those that refer to a digest. A registry that has no API for that lists them under a tag.
    pub(super) async fn referrers(
        &self,
        digest: &Digest,
        is_wanted: fn(&Descriptor) -> bool,
    ) -> Result<Vec<Descriptor>, CallError> {
        let (mut referrers, mut query) = (Vec::new(), String::new());
        for _ in 0..MAX_PAGES_OF_REFERRERS {
            let reply = successful(
                self.request(format!("referrers/{digest}?{query}").trim_end_matches('?'), &MANIFEST).await?,
            );
            let (page, next) = match reply {
                Err(CallError::Rejected(_)) if query.is_empty() => {
                    (self.tagged(&digest.as_tag()).await?.unwrap_or_default(), None)
                }
                reply => {
                    let reply = reply?;
                    let page = Manifest::read(&document(&reply.body, "the list of referrers")?)?;
                    (page, header(&reply, "link").and_then(next_page).map(str::to_owned))
                }
            };
            referrers.extend(page.manifests.into_iter().flatten().filter(is_wanted));
            match next {
                _ if referrers.len() > MAX_SIGNATURES => break,
                Some(next) => query = next,
                None => return Ok(referrers),
            }
        }
        Err(format!("it has more than {MAX_SIGNATURES} referrers, or {MAX_PAGES_OF_REFERRERS} pages of them")
            .into())
    }

    pub(super) async fn blob(&self, digest: &Digest, max_bytes: usize) -> Result<Vec<u8>, CallError> {
        self.content("blobs", digest, &Outgoing { method: Method::GET, accept: "*/*", max_bytes }).await
    }

    async fn content(
        &self,
        folder: &str,
        digest: &Digest,
        outgoing: &Outgoing,
    ) -> Result<Vec<u8>, CallError> {
        let Reply { host, body, .. } =
            successful(self.request(&format!("{folder}/{digest}"), outgoing).await?)?;
        if !digest.is_of(&body) {
            return Err(format!("what {host} serves as {digest} has another digest").into());
        }
        Ok(body)
    }

    /// Asks for a path under the repository, and logs in if the registry demands that.
    async fn request(&self, path: &str, outgoing: &Outgoing) -> Result<Reply, CallError> {
        let mut login = lock(&self.login).clone();
        let reply = match self.send(path, outgoing, &login).await {
            Err(CallError::Outage(over_https)) if !login.is_plain_http && self.allows_http() => {
                login.is_plain_http = true;
                match self.send(path, outgoing, &login).await {
                    // A server that speaks TLS answers plain HTTP so, and then the first error is the one to mend.
                    Ok(Reply { status: StatusCode::BAD_REQUEST, .. }) => {
                        return Err(CallError::Outage(over_https));
                    }
                    Err(CallError::Outage(over_http)) if over_http != over_https => {
                        return Err(CallError::Outage(format!("{over_https}; without TLS, {over_http}")));
                    }
                    reply => reply?,
                }
            }
            reply => reply?,
        };
        lock(&self.login).is_plain_http = login.is_plain_http;
        match self.challenge(&reply, &login) {
            Some(challenge) => Ok(self.log_in(&challenge, path, outgoing, login).await?.unwrap_or(reply)),
            None => Ok(reply),
        }
    }

    /// The registry's own demand for a login. A host that it has redirected to cannot ask for its password.
    fn challenge(&self, reply: &Reply, login: &Login) -> Option<Challenge> {
        if reply.status != StatusCode::UNAUTHORIZED || reply.host != host_of(&http_url(&self.url("", login))?)
        {
            return None;
        }
        reply
            .headers
            .get_all(WWW_AUTHENTICATE)
            .iter()
            .find_map(|value| Challenge::parse(value.to_str().ok()?))
    }

    /// Whether plain HTTP may be tried. On loopback nobody else can listen in, as container runtimes also hold.
    fn allows_http(&self) -> bool {
        let url = http_url(&self.url("", &Login::default()));
        let host = url.as_ref().and_then(|url| url.host_str()).unwrap_or_default().trim_matches(['[', ']']);
        self.inquiry.query.access.allows_http
            || host == "localhost"
            || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }

    async fn send(&self, path: &str, outgoing: &Outgoing, login: &Login) -> Result<Reply, CallError> {
        self.inquiry.send(self.url(path, login), outgoing, login.authorization.clone()).await
    }

    fn url(&self, path: &str, login: &Login) -> String {
        let scheme = if login.is_plain_http { "http" } else { "https" };
        format!("{scheme}://{}/v2/{}/{path}", self.repository.api_host(), self.repository.path)
    }
}

impl Inquiry<'_> {
    /// Makes one call through the gate, which also judges each redirect. No redirect takes the login to another origin.
    pub(super) async fn send(
        self,
        url: String,
        outgoing: &Outgoing,
        authorization: Option<Hidden>,
    ) -> Result<Reply, CallError> {
        let login = authorization.map(|Hidden(value)| ("authorization".to_owned(), value));
        let headers = login.into_iter().chain([("accept".to_owned(), outgoing.accept.to_owned())]);
        let call = HttpCall {
            method: outgoing.method.to_string(),
            ..HttpCall::for_json(url, headers, None, None, &self.query.http)
        };
        self.resolver.http.send(&self.resolver.gate, self.tenancy, &call, outgoing.max_bytes).await
    }
}

fn header<'r>(reply: &'r Reply, name: &str) -> Option<&'r str> {
    reply.headers.get(name)?.to_str().ok()
}

fn successful(reply: Reply) -> Result<Reply, CallError> {
    if reply.status.is_success() { Ok(reply) } else { Err(failure(&reply)) }
}

/// What a status other than success means.
pub(super) fn failure(Reply { host, status, .. }: &Reply) -> CallError {
    let cause = format!("{host} answered {status}");
    match *status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            CallError::Rejected(format!("{cause}; the policy needs a pull secret that can read the image"))
        }
        StatusCode::NOT_FOUND => CallError::Rejected(format!("{cause}; the image may not exist")),
        StatusCode::TOO_MANY_REQUESTS => CallError::Outage(cause),
        _ if status.is_server_error() => CallError::Outage(cause),
        _ => CallError::Rejected(cause),
    }
}

//! Which proxy a URL goes through, and a tunnel through it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::LazyLock;

use futures::FutureExt;
use http::Uri;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tower::{ServiceExt, service_fn};

use super::{BoxError, Stream, Tls, dial, host, is_https, port, resolve, root_cause};

/// An HTTP, HTTPS or SOCKS5 proxy, with its credentials.
#[derive(Clone)]
pub struct Proxy(Intercept);

impl Proxy {
    /// The proxy that `HTTPS_PROXY` or `HTTP_PROXY` names for `url`, unless `NO_PROXY` exempts it. As in Go, there is
    /// none for this machine.
    pub fn from_environment(url: &Uri) -> Result<Option<&'static Self>, &'static str> {
        ENVIRONMENT.proxy_for(url).map(|named| named.proxy.as_ref().map_err(|error| *error)).transpose()
    }

    /// A URL with no scheme names an HTTP proxy. The error does not quote `url`, which may hold a password.
    pub(crate) fn new(url: &str) -> Result<Self, &'static str> {
        // As in Go, the last `@` ends the password.
        let url = url.replacen('@', "%40", url.matches('@').count().saturating_sub(1));
        let proxy = Matcher::builder().all(url).build().intercept(&Uri::from_static("https://any"));
        let proxy = proxy.filter(|proxy| !matches!(proxy.uri().scheme_str(), Some("socks4" | "socks4a")));
        proxy.map(Self).ok_or("the proxy is not an http, https or socks5 URL")
    }

    /// A connection to the host of `target`, whose name the proxy resolves. `tls` is for an HTTPS proxy itself.
    pub async fn tunnel(&self, target: &Uri, tls: &Tls) -> Result<Stream, BoxError> {
        let mut opened = self.open(target.clone(), tls, self.0.raw_auth()).await;
        // The library offers a SOCKS proxy one way to log in, and a proxy that needs none may refuse a password.
        if opened.is_err() && self.0.raw_auth().is_some() {
            opened = self.open(target.clone(), tls, None).await.or(opened);
        }
        opened.map_err(|error| {
            let proxy = self.0.uri().authority().map_or("", |authority| authority.as_str());
            format!("the proxy {proxy} gave no connection: {}", root_cause(&*error)).into()
        })
    }

    async fn open(
        &self,
        target: Uri,
        tls: &Tls,
        socks_login: Option<(&str, &str)>,
    ) -> Result<Stream, BoxError> {
        let url = self.0.uri();
        let mut stream = Some(tls.secure(dial(resolve(url).await?).await?, url, None).await?);
        let opened = service_fn(move |_| {
            std::future::ready(stream.take().ok_or_else(|| std::io::Error::other("used")))
        });
        if matches!(url.scheme_str(), Some("http" | "https")) {
            let mut tunnel = Tunnel::new(url.clone(), opened);
            if let Some(credentials) = self.0.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            return Ok(tunnel.oneshot(target).boxed().await?);
        }
        let mut tunnel = SocksV5::new(url.clone(), opened);
        if let Some((user, password)) = socks_login {
            tunnel = tunnel.with_auth(user.to_owned(), password.to_owned());
        }
        Ok(tunnel.oneshot(target).boxed().await?)
    }
}

/// The URL of the proxy that [`Proxy::from_environment`] gives.
pub(crate) fn proxy_url_in_environment(url: &Uri) -> Option<String> {
    ENVIRONMENT.proxy_for(url).map(|named| named.url.clone())
}

/// As in Go, the variables are read once, when they are first needed.
static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let variable = |name: &str| {
        let spellings = [name.to_owned(), name.to_lowercase()];
        spellings.into_iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    };
    let named = |name| variable(name).map(|url| NamedProxy { proxy: Proxy::new(&url), url });
    let no_proxy = NoProxy::new(&variable("NO_PROXY").unwrap_or_default());
    Environment { https: named("HTTPS_PROXY"), http: named("HTTP_PROXY"), no_proxy }
});

struct Environment {
    https: Option<NamedProxy>,
    http: Option<NamedProxy>,
    no_proxy: NoProxy,
}

struct NamedProxy {
    url: String,
    proxy: Result<Proxy, &'static str>,
}

impl Environment {
    fn proxy_for(&self, url: &Uri) -> Option<&NamedProxy> {
        let named = if is_https(url) { &self.https } else { &self.http };
        named.as_ref().filter(|_| !self.no_proxy.exempts(url))
    }
}

/// The hosts that are reached without a proxy.
struct NoProxy {
    exempts_all: bool,
    /// The entries that name each port. Those under None name no port, and so hold for all.
    by_port: BTreeMap<Option<u16>, Matcher>,
}

impl NoProxy {
    /// The matcher knows names, suffixes and networks, but neither Go's ports nor its `*.` before a suffix.
    fn new(variable: &str) -> Self {
        let entries = variable.split(',').map(str::trim);
        let mut hosts = BTreeMap::<_, Vec<_>>::new();
        for entry in entries.clone() {
            let split = entry.rsplit_once(':').filter(|_| entry.parse::<IpAddr>().is_err());
            let with_port = split.and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
            let (host, port) = with_port.unwrap_or((entry, None));
            hosts.entry(port).or_default().push(host.trim_start_matches('*').trim_matches(['[', ']']));
        }
        let matcher = |hosts: Vec<&str>| Matcher::builder().all("any").no(hosts.join(",")).build();
        Self {
            exempts_all: entries.clone().any(|entry| entry == "*"),
            by_port: hosts.into_iter().map(|(port, hosts)| (port, matcher(hosts))).collect(),
        }
    }

    fn exempts(&self, url: &Uri) -> bool {
        let is_loopback = host(url).parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback());
        let mut matchers = [None, Some(port(url))].into_iter().filter_map(|port| self.by_port.get(&port));
        is_loopback
            || host(url) == "localhost"
            || self.exempts_all
            || matchers.any(|matcher| matcher.intercept(url).is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_the_forms_that_go_does() {
        for (no_proxy, url, want) in [
            ("", "https://api.example", false),
            ("", "https://localhost:6443", true),
            ("", "https://127.0.0.2", true),
            ("", "https://[::1]:6443", true),
            ("*", "https://192.0.2.1", true),
            ("other.example, API.example", "https://sub.api.example", true),
            ("api.example", "https://myapi.example", false),
            (".svc", "http://a.b.svc:8080", true),
            ("*.svc", "http://a.b.svc", true),
            ("api.example:443", "https://api.example", true),
            ("api.example:443", "https://api.example:8443", false),
            ("192.0.2.0/24", "https://192.0.2.1", true),
            ("192.0.2.0/24", "https://198.51.100.1", false),
            ("2001:db8::/32", "https://[2001:db8::1]", true),
            ("2001:db8::443", "https://[2001:db8::443]", true),
            ("[2001:db8::1]:443", "https://[2001:db8::1]", true),
        ] {
            assert_eq!(NoProxy::new(no_proxy).exempts(&url.parse().unwrap()), want, "{no_proxy} and {url}");
        }
    }
}

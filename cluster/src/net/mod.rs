//! Outgoing connections: TCP, proxies and TLS. The client of the API server and HTTP look-ups are both made of these.

mod proxy;
mod tls;

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use http::Uri;
use http::uri::Scheme;
use http_body_util::Full;
use hyper::body::Bytes;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
pub use tower::BoxError;
use tower::util::BoxCloneSyncService;
use tower::{ServiceExt, service_fn};

pub use proxy::Proxy;
pub(crate) use proxy::proxy_url_in_environment;
pub use tls::{Tls, Untrusted};

/// A new connection has this long for DNS, TCP, a proxy and TLS together.
const CONNECT_TIME: Duration = Duration::from_secs(15);
/// TCP alone has this long, which the addresses of a name share.
const DIAL_TIME: Duration = Duration::from_secs(10);
/// The kernel probes a quiet connection this often, which also keeps it known to a NAT or a balancer.
const PROBE_INTERVAL: Duration = Duration::from_secs(10);
/// The kernel ends a connection whose peer has acknowledged nothing for this long.
const SILENCE_TIME: Duration = Duration::from_secs(30);
const IDLE_TIME: Duration = Duration::from_secs(90);
const MAX_IDLE_CONNECTIONS_PER_HOST: usize = 32;

/// What HTTP can be spoken over.
pub trait Io: hyper::rt::Read + hyper::rt::Write + Send + Unpin {}

impl<T: hyper::rt::Read + hyper::rt::Write + Send + Unpin> Io for T {}

/// A connection, with whatever layers it has so far.
pub type Stream = Box<dyn Io>;

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

/// Opens a connection for a URL.
pub type Connector = BoxCloneSyncService<Uri, Stream, BoxError>;

/// The body of a request.
pub type Body = Full<Bytes>;

/// An HTTP/1.1 client that keeps its connections. Clones share them.
pub type Pool = Client<Connector, Body>;

/// Gives `open` a time limit.
pub fn connector<F>(open: impl Fn(Uri) -> F + Clone + Send + Sync + 'static) -> Connector
where
    F: Future<Output = Result<Stream, BoxError>> + Send + 'static,
{
    Connector::new(service_fn(move |url| {
        let opening = open(url);
        async {
            let opened = tokio::time::timeout(CONNECT_TIME, opening).await;
            opened.map_err(|_| format!("it did not answer a new connection within {CONNECT_TIME:?}"))?
        }
    }))
}

/// A pool with no connections yet.
pub fn pool(connector: Connector) -> Pool {
    Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIME)
        .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS_PER_HOST)
        .build(connector)
}

/// The host of a URL. An IPv6 address is without its brackets, as DNS and certificates need it.
pub fn host(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_https(url: &Uri) -> bool {
    url.scheme() == Some(&Scheme::HTTPS)
}

fn port(url: &Uri) -> u16 {
    url.port_u16().unwrap_or(match url.scheme_str() {
        Some("https") => 443,
        Some("socks5" | "socks5h") => 1080,
        _ => 80,
    })
}

/// The addresses that a URL leads to.
pub async fn resolve(url: &Uri) -> std::io::Result<Vec<SocketAddr>> {
    Ok(tokio::net::lookup_host((host(url), port(url))).await?.collect())
}

/// Connects to the first of these that answers, trying both families side by side.
pub async fn dial(addresses: Vec<SocketAddr>) -> Result<Stream, BoxError> {
    let given = service_fn(move |_| std::future::ready(std::io::Result::Ok(addresses.clone().into_iter())));
    let mut tcp = HttpConnector::new_with_resolver(given);
    tcp.set_connect_timeout(Some(DIAL_TIME));
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(PROBE_INTERVAL));
    tcp.set_keepalive_interval(Some(PROBE_INTERVAL));
    #[cfg(target_os = "linux")]
    tcp.set_tcp_user_timeout(Some(SILENCE_TIME));
    #[cfg(not(target_os = "linux"))]
    tcp.set_keepalive_retries(Some(SILENCE_TIME.div_duration_f32(PROBE_INTERVAL) as u32));
    // A name with no port has it take the addresses as they are.
    Ok(Box::new(tcp.oneshot(Uri::from_static("http://given")).await?))
}

/// The innermost error. The errors around it only say in which layer.
pub fn root_cause<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error)
}

//! The way to a listed host, straight or through a proxy. Neither lets a name lead where it may not.

use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;
use std::time::Duration;

use http::Uri;
use http::uri::Scheme;
use openssl::error::ErrorStack;
use openssl::ssl::{SslConnector, SslMethod};
use stile_cluster::net::{self, BoxError, Proxy, Stream, Tls};

use crate::hosts::name_may_resolve_to;

const FORBIDDEN: &str = "its name leads to a loopback, link-local or metadata address";
/// How long to wait for DNS when there is a proxy. Where only the proxy can resolve outside names, DNS may never answer
/// for them.
const TIME_FOR_DNS_BESIDE_A_PROXY: Duration = Duration::from_millis(250);

/// A policy's own authorities and certificate are for its service, so an HTTPS proxy gets neither.
static PROXY_TLS: LazyLock<Result<Tls, ErrorStack>> =
    LazyLock::new(|| Tls::new(SslConnector::builder(SslMethod::tls_client())?));

/// A connection to the host of `url`, with no TLS yet.
pub(super) async fn open(url: &Uri) -> Result<Stream, BoxError> {
    let Some(proxy) = Proxy::from_environment(url)? else { return net::dial(allowed(url).await?).await };
    let target = if url.scheme() == Some(&Scheme::HTTPS) {
        // The proxy may resolve the name otherwise, but nothing is sent until the service has shown a certificate for
        // it.
        match tokio::time::timeout(TIME_FOR_DNS_BESIDE_A_PROXY, net::resolve(url)).await {
            Ok(Ok(found)) if !found.iter().all(|address| may_lead_to(url, address)) => {
                return Err(FORBIDDEN.into());
            }
            _ => url.clone(),
        }
    } else {
        // Nothing would prove where plain HTTP ends, so the proxy is given an address that was checked.
        format!("http://{}", allowed(url).await?.first().ok_or(FORBIDDEN)?).parse()?
    };
    proxy.tunnel(&target, PROXY_TLS.as_ref().map_err(Clone::clone)?).await
}

/// The addresses of the URL's host that may be called. Stile connects to these very addresses, so a second answer from
/// DNS cannot differ.
async fn allowed(url: &Uri) -> Result<Vec<SocketAddr>, BoxError> {
    let mut addresses = net::resolve(url).await?;
    addresses.retain(|address| may_lead_to(url, address));
    if addresses.is_empty() { Err(FORBIDDEN.into()) } else { Ok(addresses) }
}

/// Whether the URL may lead to `address`. An address that the administrator has listed as itself is allowed.
fn may_lead_to(url: &Uri, address: &SocketAddr) -> bool {
    let host = net::host(url);
    host.parse::<IpAddr>().is_ok() || name_may_resolve_to(host, address.ip())
}

//! The pooled client, and one more for each distinct set of certificates, which a client cannot vary.

use std::net::SocketAddr;
use std::sync::Arc;

use openssl::pkey::PKey;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Certificate, Client, Identity, redirect};
use stile_api::normalized::Hidden;
use stile_engine::LookupError;

use crate::hosts::name_may_resolve_to;

const MAX_CLIENTS: u64 = 64;
const MAX_IDLE_CONNECTIONS_PER_HOST: usize = 32;

/// The authorities to trust, and the client certificate with its key.
type Tls = (Option<String>, Option<(Hidden, Hidden)>);

pub(super) struct Clients(moka::sync::Cache<Tls, Client>);

impl Default for Clients {
    fn default() -> Self {
        Self(moka::sync::Cache::new(MAX_CLIENTS))
    }
}

impl Clients {
    pub(super) async fn get(&self, tls: Tls) -> Result<Client, LookupError> {
        if let Some(client) = self.0.get(&tls) {
            return Ok(client);
        }
        // Reading the system's authorities takes tens of milliseconds.
        let clients = self.0.clone();
        let built = tokio::task::spawn_blocking(move || clients.try_get_with_by_ref(&tls, || build(&tls)));
        built.await.map_err(crate::stopping)?.map_err(|error| LookupError(error.to_string()))
    }
}

fn build((ca_bundle, identity): &Tls) -> Result<Client, &'static str> {
    // Redirects are followed by hand, and a proxy is never used: either would get around the gate.
    let mut builder = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .dns_resolver(Arc::new(CheckedDns))
        .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS_PER_HOST)
        .user_agent(concat!("stile/", env!("CARGO_PKG_VERSION")));
    if let Some(bundle) = ca_bundle {
        let authorities = Certificate::from_pem_bundle(bundle.as_bytes()).ok().filter(|all| !all.is_empty());
        builder = builder.tls_certs_only(authorities.ok_or("the CA bundle holds no PEM certificate")?);
    }
    if let Some((Hidden(certificate), Hidden(key))) = identity {
        let key = PKey::private_key_from_pem_passphrase(key.as_bytes(), b"")
            .and_then(|key| key.private_key_to_pem_pkcs8());
        let identity = key.ok().and_then(|key| Identity::from_pkcs8_pem(certificate.as_bytes(), &key).ok());
        builder = builder.identity(identity.ok_or("the client certificate or its key is not PEM")?);
    }
    builder.build().map_err(|_| "TLS cannot be set up with these certificates")
}

/// Checks the very addresses that are then connected to, so a second answer from DNS cannot differ.
struct CheckedDns;

impl Resolve for CheckedDns {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let name = name.as_str();
            let found = tokio::net::lookup_host((name, 0)).await?;
            let allowed: Vec<SocketAddr> =
                found.filter(|address| name_may_resolve_to(name, address.ip())).collect();
            if allowed.is_empty() {
                return Err("its name leads to a loopback, link-local or metadata address".into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

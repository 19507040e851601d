//! The pooled client, and one more for each distinct set of certificates, which a client cannot vary.

use openssl::error::ErrorStack;
use openssl::pkey::PKey;
use openssl::ssl::{SslConnector, SslConnectorBuilder, SslMethod};
use openssl::x509::X509;
use openssl::x509::store::X509StoreBuilder;
use stile_cluster::net::{self, Pool, Tls};
use stile_engine::model::{Hidden, LookupError};

use super::route;

const MAX_CLIENTS: u64 = 64;

/// The authorities to trust, and the client certificate with its key.
type Certificates = (Option<String>, Option<(Hidden, Hidden)>);

pub(super) struct Clients(moka::sync::Cache<Certificates, Pool>);

impl Default for Clients {
    fn default() -> Self {
        Self(moka::sync::Cache::new(MAX_CLIENTS))
    }
}

impl Clients {
    pub(super) async fn get(&self, certificates: Certificates) -> Result<Pool, LookupError> {
        if let Some(client) = self.0.get(&certificates) {
            return Ok(client);
        }
        // Reading the system's authorities takes tens of milliseconds.
        let clients = self.0.clone();
        let built = tokio::task::spawn_blocking(move || {
            clients.try_get_with_by_ref(&certificates, || build(&certificates))
        });
        built.await.map_err(crate::stopping)?.map_err(|error| LookupError(error.to_string()))
    }
}

fn build((ca_bundle, identity): &Certificates) -> Result<Pool, &'static str> {
    let unusable = |_| "TLS cannot be set up with these certificates";
    let chain = |pem: &str| X509::stack_from_pem(pem.as_bytes()).ok().filter(|all| !all.is_empty());
    let mut builder = SslConnector::builder(SslMethod::tls_client()).map_err(unusable)?;
    if let Some(bundle) = ca_bundle {
        let authorities = chain(bundle).ok_or("the CA bundle holds no PEM certificate")?;
        trust_only(&mut builder, authorities).map_err(unusable)?;
    }
    if let Some((Hidden(certificate), Hidden(key))) = identity {
        // With no passphrase given, OpenSSL would ask for one on the terminal.
        let key = PKey::private_key_from_pem_passphrase(key.as_bytes(), b"").ok();
        let (chain, key) =
            chain(certificate).zip(key).ok_or("the client certificate or its key is not PEM")?;
        let mut chain = chain.into_iter();
        if let Some(leaf) = chain.next() {
            builder.set_certificate(&leaf).map_err(unusable)?;
        }
        for issuer in chain {
            builder.add_extra_chain_cert(issuer).map_err(unusable)?;
        }
        builder.set_private_key(&key).map_err(unusable)?;
    }
    let tls = Tls::new(builder).map_err(unusable)?;
    Ok(net::pool(net::connector(move |url| {
        let tls = tls.clone();
        async move { tls.secure(route::open(&url).await?, &url, None).await }
    })))
}

fn trust_only(builder: &mut SslConnectorBuilder, authorities: Vec<X509>) -> Result<(), ErrorStack> {
    let mut store = X509StoreBuilder::new()?;
    for authority in authorities {
        store.add_cert(authority)?;
    }
    builder.set_cert_store(store.build());
    Ok(())
}

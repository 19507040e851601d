//! The server's certificate, which can be replaced while it runs.

use std::str::FromStr;
use std::sync::Arc;

use arc_swap::ArcSwap;
use openssl::error::ErrorStack;
use openssl::pkey::PKey;
use openssl::ssl::{
    SniError, SslAcceptor, SslAcceptorBuilder, SslContext, SslMethod, SslVerifyMode, SslVersion,
};
use openssl::x509::X509;
use openssl::x509::verify::X509VerifyFlags;

/// The oldest version of TLS that a client may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TlsVersion(SslVersion);

impl FromStr for TlsVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "1.2" => Ok(Self(SslVersion::TLS1_2)),
            "1.3" => Ok(Self(SslVersion::TLS1_3)),
            _ => Err("must be 1.2 or 1.3"),
        }
    }
}

/// Why a certificate cannot be served.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    /// The certificate cannot be read.
    #[error("tls.crt holds no PEM certificate")]
    Certificate,
    /// The private key cannot be read.
    #[error("tls.key holds no unencrypted PEM private key")]
    Key,
    /// The key does not belong to the certificate.
    #[error("tls.key is not the key of tls.crt")]
    Mismatch,
    /// The authorities of clients are unreadable.
    #[error("--client-ca-file holds no PEM certificate")]
    ClientAuthorities,
    /// OpenSSL refused something else.
    #[error(transparent)]
    OpenSsl(#[from] ErrorStack),
}

/// The certificate that new connections get. Clones share the certificate.
#[derive(Clone)]
pub struct Identity {
    current: Arc<ArcSwap<SslContext>>,
    requirements: ClientRequirements,
}

/// What a client must do.
#[derive(Clone)]
struct ClientRequirements {
    min_version: TlsVersion,
    /// The authorities of clients. If there are any, a client must show a certificate that one of them signed.
    authorities: Vec<X509>,
}

impl Identity {
    /// Reads a certificate chain and its key, and the authorities of clients if clients need certificates. All are in
    /// PEM.
    pub fn new(
        chain: &[u8],
        key: &[u8],
        min_version: TlsVersion,
        client_authorities: Option<&str>,
    ) -> Result<Self, TlsError> {
        let parse = |pem: &str| X509::stack_from_pem(pem.as_bytes()).ok().filter(|all| !all.is_empty());
        let authorities =
            client_authorities.map(|pem| parse(pem).ok_or(TlsError::ClientAuthorities)).transpose()?;
        let requirements = ClientRequirements { min_version, authorities: authorities.unwrap_or_default() };
        Ok(Self { current: Arc::new(ArcSwap::from_pointee(requirements.context(chain, key)?)), requirements })
    }

    /// Serves another certificate from now on. After an error the old certificate stays.
    pub fn replace(&self, chain: &[u8], key: &[u8]) -> Result<(), TlsError> {
        self.current.store(Arc::new(self.requirements.context(chain, key)?));
        Ok(())
    }

    pub(crate) fn acceptor(&self) -> Result<SslAcceptorBuilder, ErrorStack> {
        let mut builder = self.requirements.builder()?;
        // Otherwise the header and the body of each record take a call to the system of their own.
        builder.set_read_ahead(true);
        let current = self.current.clone();
        // OpenSSL calls this on every handshake, whether or not the client names a server.
        builder.set_servername_callback(move |connection, _| {
            connection.set_ssl_context(&current.load()).map_err(|_| SniError::ALERT_FATAL)
        });
        Ok(builder)
    }
}

impl ClientRequirements {
    fn builder(&self) -> Result<SslAcceptorBuilder, ErrorStack> {
        let mut builder = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls_server())?;
        builder.set_min_proto_version(Some(self.min_version.0))?;
        if !self.authorities.is_empty() {
            for authority in &self.authorities {
                builder.cert_store_mut().add_cert(authority.clone())?;
            }
            // As in Go, each authority is trusted by itself, whether or not it is a root.
            builder.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
            builder.set_verify(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT);
            // Without one, OpenSSL fails every resumed session of a verified client.
            builder.set_session_id_context(b"stile")?;
        }
        Ok(builder)
    }

    fn context(&self, chain: &[u8], key: &[u8]) -> Result<SslContext, TlsError> {
        let mut chain = X509::stack_from_pem(chain).unwrap_or_default().into_iter();
        let leaf = chain.next().ok_or(TlsError::Certificate)?;
        // With no passphrase given, OpenSSL would ask for one on the terminal.
        let key = PKey::private_key_from_pem_passphrase(key, b"").map_err(|_| TlsError::Key)?;
        if !leaf.public_key()?.public_eq(&key) {
            return Err(TlsError::Mismatch);
        }
        let mut builder = self.builder()?;
        builder.set_certificate(&leaf)?;
        builder.set_private_key(&key)?;
        for issuer in chain {
            builder.add_extra_chain_cert(issuer)?;
        }
        Ok(builder.build().into_context())
    }
}

//! The client's side of TLS.

use std::pin::Pin;

use http::Uri;
use hyper_openssl::SslStream;
use openssl::error::ErrorStack;
use openssl::ssl::{SslConnector, SslConnectorBuilder, SslVersion};
use openssl::x509::X509VerifyResult;
use openssl::x509::verify::X509VerifyFlags;

use super::{BoxError, Stream, host, is_https};

/// Whom to trust, and which certificate to show.
#[derive(Clone)]
pub struct Tls(SslConnector);

/// Why a server's certificate is not to be trusted.
#[derive(Debug, thiserror::Error)]
#[error("certificate verify failed: {0}")]
pub struct Untrusted(X509VerifyResult);

impl Tls {
    /// As in Go, each authority of `builder` is trusted by itself, whether or not it is a root.
    pub fn new(mut builder: SslConnectorBuilder) -> Result<Self, ErrorStack> {
        builder.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
        builder.set_min_proto_version(Some(SslVersion::TLS1_2))?;
        Ok(Self(builder.build()))
    }

    /// Adds TLS if `url` is https. The certificate must be for `name`, or else for the URL's host.
    pub async fn secure(&self, stream: Stream, url: &Uri, name: Option<&str>) -> Result<Stream, BoxError> {
        if !is_https(url) {
            return Ok(stream);
        }
        // A name may end in a dot, which no certificate has.
        let name = name.unwrap_or(host(url)).trim_end_matches('.');
        // OpenSSL would take an empty name for leave to check none.
        if name.is_empty() || name.contains('\0') {
            return Err("there is no name to check the certificate for".into());
        }
        let mut stream = SslStream::new(self.0.configure()?.into_ssl(name)?, stream)?;
        let Err(error) = Pin::new(&mut stream).connect().await else { return Ok(Box::new(stream)) };
        Err(match stream.ssl().verify_result() {
            X509VerifyResult::OK => format!("the TLS handshake failed: {error}").into(),
            fault => Untrusted(fault).into(),
        })
    }
}

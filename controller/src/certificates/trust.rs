//! Which certificates the API server would accept.

use openssl::error::ErrorStack;
use openssl::stack::Stack;
use openssl::x509::store::X509StoreBuilder;
use openssl::x509::verify::X509VerifyFlags;
use openssl::x509::{X509, X509StoreContext};
use stile_engine::model::Stage;

use super::KeyPair;
use super::issue::is_signed_by;
use crate::registration::{Configuration, RegistrationError};

/// The certificates of a `caBundle`.
#[derive(Clone, Default)]
pub(super) struct Authorities(pub(super) Vec<X509>);

impl Authorities {
    /// A damaged text has none.
    pub(super) fn from_pem(pem: &[u8]) -> Self {
        Self(X509::stack_from_pem(pem).unwrap_or_default())
    }

    pub(super) fn to_pem(&self) -> Result<Vec<u8>, ErrorStack> {
        Ok(self.0.iter().map(|authority| authority.to_pem()).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Joins two sets of certificates, with no repeats. A damaged copy may still parse, and gives way to the sound one.
    pub(super) fn with(mut self, others: Self) -> Self {
        for other in others.0 {
            let key = |authority: &X509| authority.public_key().and_then(|key| key.public_key_to_der()).ok();
            if is_signed_by(&other, &other) {
                self.0.retain(|own| key(own) != key(&other) || is_signed_by(own, own));
            }
            if !self.0.contains(&other) {
                self.0.push(other);
            }
        }
        self
    }

    /// The certificates that vouch for a chain now. As in Go, that may be an intermediate, or the serving certificate itself.
    pub(super) fn behind(&self, serving: &KeyPair) -> Self {
        let chain = Self::from_pem(&serving.certificate).0;
        Self(
            self.0.iter().filter(|authority| verifies(authority, &chain).unwrap_or(false)).cloned().collect(),
        )
    }

    pub(super) fn trust(&self, serving: &KeyPair) -> bool {
        !self.behind(serving).0.is_empty()
    }
}

fn verifies(authority: &X509, chain: &[X509]) -> Result<bool, ErrorStack> {
    let Some((leaf, issuers)) = chain.split_first() else { return Ok(false) };
    let (mut store, mut untrusted) = (X509StoreBuilder::new()?, Stack::new()?);
    store.add_cert(authority.clone())?;
    store.set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
    issuers.iter().try_for_each(|issuer| untrusted.push(issuer.clone()))?;
    X509StoreContext::new()?.init(&store.build(), leaf, &untrusted, |context| context.verify_cert())
}

/// What each webhook configuration tells the API server to trust. One that names no authority is left out.
#[derive(Default)]
pub(super) struct Published(Vec<Authorities>);

impl Published {
    pub(super) async fn read(client: &kube::Client) -> Result<Self, RegistrationError> {
        let mut published = Vec::new();
        for stage in Stage::ALL {
            let configuration = match Configuration::read(client, stage).await {
                Err(RegistrationError::Missing(_)) => continue,
                read => read?,
            };
            let bundles = configuration.own_entries().filter_map(|entry| {
                openssl::base64::decode_block(entry.pointer("/clientConfig/caBundle")?.as_str()?).ok()
            });
            published.extend(bundles.map(|pem| Authorities::from_pem(&pem)).find(|it| !it.0.is_empty()));
        }
        Ok(Self(published))
    }

    /// Whether serving this would fail no call.
    pub(super) fn trusts(&self, serving: &KeyPair) -> bool {
        self.0.iter().all(|authorities| authorities.trust(serving))
    }

    pub(super) fn authorities(self) -> Authorities {
        self.0.into_iter().fold(Authorities::default(), Authorities::with)
    }
}

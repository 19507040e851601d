//! Answers a registry's demand for a login, with a pull secret or anonymously.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Method;
use serde_json::Value;
use stile_engine::model::{Hidden, HttpOptions, LookupError, RegistryAccess, Tenancy};
use stile_images::{Challenge, document, login_for};
use stile_lang::image::Repository;

use super::Inquiry;
use super::client::{Outgoing, failure};
use crate::hosts::http_url;
use crate::http::CallError;
use crate::resolver::credential;

const MAX_LOGINS: u64 = 512;
/// A login that the registry stops taking sooner is replaced then.
const TIME_FOR_A_LOGIN: Duration = Duration::from_secs(300);
const MAX_TOKEN_REPLY_BYTES: usize = 64 << 10;

/// What has been learnt of how to call one repository.
#[derive(Clone, Default)]
pub(super) struct Login {
    pub(super) is_plain_http: bool,
    /// The value of the header `Authorization`.
    pub(super) authorization: Option<Hidden>,
}

type Key = (Tenancy, Repository, RegistryAccess, HttpOptions);

pub(super) struct Logins(moka::sync::Cache<Key, Arc<Mutex<Login>>>);

impl Logins {
    pub(super) fn new() -> Self {
        Self(moka::sync::Cache::builder().max_capacity(MAX_LOGINS).time_to_live(TIME_FOR_A_LOGIN).build())
    }
}

impl Inquiry<'_> {
    /// The login for a repository, which the look-ups with the same tenancy and pull secrets share.
    pub(super) fn login(self, repository: &Repository) -> Arc<Mutex<Login>> {
        let (access, http) = (self.query.access.clone(), self.query.http.clone());
        self.registries
            .logins
            .0
            .get_with((self.tenancy.clone(), repository.clone(), access, http), Arc::default)
    }

    /// The `Authorization` that meets a challenge. None if that takes a password, and no pull secret has one.
    pub(super) async fn authorization(
        self,
        challenge: Challenge,
        repository: &Repository,
        is_plain_http: bool,
    ) -> Result<Option<Hidden>, CallError> {
        let encode =
            |Hidden(pair): Hidden| format!("Basic {}", openssl::base64::encode_block(pair.as_bytes()));
        let basic = self.password(repository).await?.map(encode).map(Hidden);
        let Challenge::Bearer { realm, service } = challenge else { return Ok(basic) };

        let url = http_url(&realm).filter(|url| is_plain_http || url.scheme() == "https");
        let mut url =
            url.ok_or_else(|| format!("{} names no token service with HTTPS", repository.registry))?;
        url.query_pairs_mut()
            .extend_pairs(service.map(|service| ("service", service)))
            .append_pair("scope", &format!("repository:{}:pull", repository.path));
        let outgoing =
            Outgoing { method: Method::GET, accept: "application/json", max_bytes: MAX_TOKEN_REPLY_BYTES };
        let reply = self.send(url.into(), &outgoing, basic).await?;
        if !reply.status.is_success() {
            return Err(failure(&reply));
        }
        let granted = document(&reply.body, &format!("the reply of {}", reply.host))?;
        let token = |key| granted.get(key).and_then(Value::as_str).filter(|token| !token.is_empty());
        let token = token("token").or(token("access_token"));
        let token = token.ok_or_else(|| format!("{} answered with no `token`", reply.host))?;
        Ok(Some(Hidden(format!("Bearer {token}"))))
    }

    /// The name and the password in the first pull secret that has an entry for the repository.
    async fn password(self, repository: &Repository) -> Result<Option<Hidden>, CallError> {
        let secrets = self.query.access.pull_secrets.iter().chain(&self.query.http.credentials_secret);
        for (namespace, name) in secrets {
            let secret = self.secret(namespace, name).await?;
            let Some(Hidden(config)) =
                credential(&secret, ".dockerconfigjson").or_else(|| credential(&secret, ".dockercfg"))
            else {
                continue;
            };
            let unusable = |cause| format!("the pull secret {namespace}/{name} cannot be used: {cause}");
            if let Some(login) = login_for(&config, repository).map_err(unusable)? {
                return Ok(Some(login));
            }
        }
        Ok(None)
    }

    /// A Secret of the policy. No image is to blame if that cannot be read.
    pub(super) async fn secret(self, namespace: &str, name: &str) -> Result<Arc<Value>, CallError> {
        let secret = self.resolver.secret(self.tenancy, namespace, name).await;
        secret.map_err(|LookupError(cause)| CallError::Outage(cause))
    }
}

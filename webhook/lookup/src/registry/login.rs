//! Answers a registry's demand for a login, with a pull secret or anonymously.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::{Method, StatusCode};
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
    /// When each password last got no reply.
    pub(super) stalls: HashMap<Option<Hidden>, Instant>,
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

    /// The `Authorization` that meets a challenge. None if that takes a password, and none is given.
    pub(super) async fn authorization(
        self,
        challenge: &Challenge,
        password: Option<Hidden>,
        repository: &Repository,
        is_plain_http: bool,
    ) -> Result<Option<Hidden>, CallError> {
        let encode =
            |Hidden(pair): Hidden| format!("Basic {}", openssl::base64::encode_block(pair.as_bytes()));
        let basic = password.map(encode).map(Hidden);
        let Challenge::Bearer { realm, service } = challenge else { return Ok(basic) };

        let url = http_url(realm).filter(|url| is_plain_http || url.scheme() == "https");
        let mut url =
            url.ok_or_else(|| format!("{} names no token service with HTTPS", repository.registry))?;
        url.query_pairs_mut()
            .extend_pairs(service.as_ref().map(|service| ("service", service)))
            .append_pair("scope", &format!("repository:{}:pull", repository.path));
        let outgoing =
            Outgoing { method: Method::GET, accept: "application/json", max_bytes: MAX_TOKEN_REPLY_BYTES };
        let reply = self.send(url.into(), &outgoing, basic).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Err(format!("the token service {} answered {}", reply.host, reply.status).into());
        }
        if !reply.status.is_success() {
            return Err(failure(&reply));
        }
        let granted = document(&reply.body, &format!("the reply of {}", reply.host))?;
        let token = |key| granted.get(key).and_then(Value::as_str).filter(|token| !token.is_empty());
        let token = token("token").or(token("access_token"));
        let token = token.ok_or_else(|| format!("{} answered with no `token`", reply.host))?;
        Ok(Some(Hidden(format!("Bearer {token}"))))
    }

    /// The namespace and the name of each pull secret.
    pub(super) fn pull_secrets(&self) -> impl Iterator<Item = &(String, String)> {
        self.query.access.pull_secrets.iter().chain(&self.query.http.credentials_secret)
    }

    /// The passwords to try for a repository, in order, and the first error in reading a Secret. With no password, the
    /// list has one None, which stands for an anonymous login.
    pub(super) async fn passwords(self, repository: &Repository) -> (Vec<Option<Hidden>>, Option<CallError>) {
        let (mut passwords, mut unreadable) = (Vec::new(), None);
        for (namespace, name) in self.pull_secrets() {
            match self.password(namespace, name, repository).await {
                Ok(password) => passwords.extend(password.map(Some)),
                Err(error) => unreadable = unreadable.or(Some(error)),
            }
        }
        if passwords.is_empty() {
            passwords.push(None);
        }
        (passwords, unreadable)
    }

    async fn password(
        self,
        namespace: &str,
        name: &str,
        repository: &Repository,
    ) -> Result<Option<Hidden>, CallError> {
        // No image is to blame if a Secret of the policy cannot be read.
        let secret = self.resolver.secret(self.tenancy, namespace, name).await;
        let secret = secret.map_err(|LookupError(cause)| CallError::Outage(cause))?;
        let config = credential(&secret, ".dockerconfigjson").or_else(|| credential(&secret, ".dockercfg"));
        let Some(Hidden(config)) = config else { return Ok(None) };
        let unusable = |cause| format!("the pull secret {namespace}/{name} cannot be used: {cause}");
        Ok(login_for(&config, repository).map_err(unusable)?)
    }
}

//! Calls to HTTP services. Whatever may be a credential is [`Hidden`], so that printing a policy is safe.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::Reuse;

/// What is printed in place of anything that may be a credential.
pub const NOT_SHOWN: &str = "(not shown)";

/// A value that is never printed.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Hidden<T = String>(pub T);

impl<T> fmt::Debug for Hidden<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NOT_SHOWN)
    }
}

impl<T> Serialize for Hidden<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(NOT_SHOWN)
    }
}

/// Where a bearer token comes from. The first field that gives a token counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BearerAuth {
    /// A fixed token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_token: Option<Hidden>,
    /// A service that hands out tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<Login>,
    /// The token to send if there is no login, or if the login fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spare_token: Option<Hidden>,
}

/// An empty POST with Basic authentication, whose reply holds `token` and perhaps `expireAt`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Login {
    /// The URL that the login is sent to.
    #[serde(serialize_with = "serialize_url")]
    pub url: String,
    /// The user name.
    pub username: Hidden,
    /// The password.
    pub password: Hidden,
    /// How long a token lasts if the reply does not say.
    #[serde(serialize_with = "duration")]
    pub lifetime: Duration,
}

/// What holds for all the calls of one policy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HttpOptions {
    /// The time for one call, redirects included, if not the default of its kind of step.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_duration")]
    pub timeout: Option<Duration>,
    /// How long a successful reply is used again.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "optional_duration")]
    pub cache_for: Option<Duration>,
    /// The only authorities to trust, in PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_bundle: Option<String>,
    /// The namespace and name of a Secret whose `token`, `username` and `password` go into each [`BearerAuth`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credentials_secret: Option<(String, String)>,
    /// The trusted root of Sigstore for the signatures of images, in JSON, if not the built-in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted_root: Option<String>,
    /// Whether an earlier reply will do, for the call of a [`GlobalEntry`](super::GlobalEntry).
    #[serde(skip)]
    pub reuse: Reuse,
}

/// A URL without what stands before its host and in its query, where it may carry credentials.
pub(crate) fn without_credentials(url: &str) -> String {
    let (address, query) = url.split_once(['?', '#']).map_or((url, ""), |(address, _)| (address, "?..."));
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    format!("{scheme}://{host}{path}{query}")
}

/// Serializes a URL without its credentials, for `#[serde(serialize_with)]`.
pub fn serialize_url<S: Serializer>(url: &impl ToString, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&without_credentials(&url.to_string()))
}

fn duration<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{duration:?}"))
}

fn optional_duration<S: Serializer>(value: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    duration(&value.unwrap_or_default(), serializer)
}

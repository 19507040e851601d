//! Calls to HTTP services. Errors name the host and the cause, and never quote a URL, a header or a body.

mod canned;
mod clients;
mod exchange;
mod reply;
mod route;
mod tokens;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use http::StatusCode;
use serde_json::Value;
use stile_engine::model::{BearerAuth, Found, Hidden, HttpCall, Login, LookupError, Tenancy};

use crate::{Gate, weight};
use clients::Clients;
use exchange::Exchange;
use tokens::Tokens;

pub(crate) use canned::Canned;
pub use canned::CannedReply;
pub(crate) use exchange::CallError;
pub(crate) use reply::Reply;

/// The reply cache's bound, in bytes of memory.
const CACHE_BYTES: u64 = 32 << 20;
const MAX_REPLY_BYTES: usize = 1 << 20;

/// The key of a cached reply. It includes whose policy called, since a reply may have come through a host that not
/// every policy may call.
type Key = (Tenancy, HttpCall);

/// Frees a reply when its time is over. Most are never asked for again, and would stay until the cache was full.
struct Lifetime;

impl moka::Expiry<Key, Arc<Value>> for Lifetime {
    fn expire_after_create(&self, (_, call): &Key, _: &Arc<Value>, _: Instant) -> Option<Duration> {
        call.options.cache_for
    }

    fn expire_after_update(
        &self,
        key: &Key,
        reply: &Arc<Value>,
        now: Instant,
        _: Option<Duration>,
    ) -> Option<Duration> {
        self.expire_after_create(key, reply, now)
    }
}

pub(crate) struct Http {
    clients: Clients,
    tokens: Tokens,
    replies: moka::sync::Cache<Key, Arc<Value>>,
}

impl Default for Http {
    fn default() -> Self {
        let weigh = |(_, call): &Key, document: &Arc<Value>| {
            weight(document, call.url.0.len() + call.body.as_ref().map_or(0, |body| body.0.len()))
        };
        let replies =
            moka::sync::Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh).expire_after(Lifetime);
        Self { clients: Clients::default(), tokens: Tokens::default(), replies: replies.build() }
    }
}

impl Http {
    pub(crate) async fn call(&self, gate: &Gate, tenancy: &Tenancy, call: &HttpCall) -> Found {
        // Before anything else, so that no token is fetched for a call that may not be made.
        let url =
            gate.permit_url(tenancy, &call.url.0).map_err(|refusal| LookupError(refusal.to_string()))?;
        let key = call.options.cache_for.map(|_| (tenancy.clone(), call.clone()));
        if let Some(document) = key.as_ref().and_then(|key| self.replies.get(key)) {
            return Ok(Some(document));
        }
        let exchange =
            Exchange { clients: &self.clients, gate, tenancy, call, max_reply_bytes: MAX_REPLY_BYTES };
        let reply = match &call.auth {
            Some(auth) => self.with_token(&exchange, &url, auth).await?,
            None => exchange.send_call(&url, None).await?,
        };
        let document = reply.answer_to(call)?;
        // A 404 is not kept, so that what was added a moment ago is found.
        if let (Some(key), Some(document)) = (key, &document) {
            self.replies.insert(key, document.clone());
        }
        Ok(document)
    }

    /// Makes a call as it is, with no token and no cache, and gives the reply whatever its status.
    pub(crate) async fn send(
        &self,
        gate: &Gate,
        tenancy: &Tenancy,
        call: &HttpCall,
        max_reply_bytes: usize,
    ) -> Result<Reply, CallError> {
        let url = gate.permit_url(tenancy, &call.url.0).map_err(|refusal| refusal.to_string())?;
        Exchange { clients: &self.clients, gate, tenancy, call, max_reply_bytes }.send_call(&url, None).await
    }

    async fn with_token(
        &self,
        exchange: &Exchange<'_>,
        url: &url::Url,
        auth: &BearerAuth,
    ) -> Result<Reply, LookupError> {
        let send = async |Hidden(token): &Hidden| Ok(exchange.send_call(url, Some(token)).await?);
        let login = match auth {
            BearerAuth { static_token: Some(token), .. }
            | BearerAuth { login: None, spare_token: Some(token), .. } => {
                return send(token).await;
            }
            BearerAuth { login: Some(login), .. } => login,
            _ => return Err(LookupError("`auth` gives no token to send".to_owned())),
        };
        let token = match (self.token(exchange, login, None).await, &auth.spare_token) {
            (Err(error), Some(spare)) => {
                tracing::warn!(%error, "sending the policy's stored token instead");
                return send(spare).await;
            }
            (token, _) => token?,
        };
        match send(&token).await? {
            // Once only: a service that refuses a new token will refuse the next one too.
            reply if reply.status == StatusCode::UNAUTHORIZED => {
                send(&self.token(exchange, login, Some(&token)).await?).await
            }
            reply => Ok(reply),
        }
    }

    async fn token(
        &self,
        exchange: &Exchange<'_>,
        login: &Login,
        refused: Option<&Hidden>,
    ) -> Result<Hidden, LookupError> {
        let in_context = |cause: &dyn std::fmt::Display| LookupError(format!("cannot get a token: {cause}"));
        let url =
            exchange.gate.permit_url(exchange.tenancy, &login.url).map_err(|refusal| in_context(&refusal))?;
        let fetch =
            async { grant(&exchange.send_login(&url, login).await?, login.lifetime, SystemTime::now()) };
        self.tokens.get(exchange.tenancy, login, refused, fetch).await.map_err(|error| in_context(&error))
    }
}

/// The token in a login's reply, and how long it lasts from `now`.
fn grant(
    reply: &Reply,
    default_lifetime: Duration,
    now: SystemTime,
) -> Result<(Hidden, Duration), LookupError> {
    if !reply.status.is_success() {
        return Err(reply.fault(""));
    }
    let body = reply.object()?;
    // As Go reads JSON into a struct: a name may be in any case, and the last one that is not null counts.
    let field = |name: &str| {
        let mut members = body.iter().rev().filter(|(_, value)| !value.is_null());
        members.find(|(key, _)| key.to_lowercase() == name.to_lowercase()).map(|(_, value)| value)
    };
    let token = field("token").and_then(Value::as_str).filter(|token| !token.is_empty());
    let token = Hidden(token.ok_or_else(|| reply.fault(" with no `token`"))?.to_owned());
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default();
    let expiry = field("expireAt").and_then(Value::as_u64).filter(|milliseconds| *milliseconds > 0);
    Ok((
        token,
        expiry
            .map_or(default_lifetime, |milliseconds| Duration::from_millis(milliseconds).saturating_sub(now)),
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_token_lasts_until_the_millisecond_that_its_reply_names() {
        let now = UNIX_EPOCH + Duration::from_secs(1_000);
        for (expiry, seconds) in [(json!(1_005_000), 5), (json!(1), 0), (json!(0), 60), (Value::Null, 60)] {
            let reply = Reply {
                host: String::new(),
                status: StatusCode::OK,
                headers: Default::default(),
                trailers: Default::default(),
                body: json!({"token": "a", "expireAt": expiry}).to_string().into(),
            };
            let (_, lifetime) = grant(&reply, Duration::from_secs(60), now).unwrap();
            assert_eq!(lifetime, Duration::from_secs(seconds), "{expiry}");
        }
    }
}

//! Fetched tokens. They live only in memory, and are shared by all that log in alike.

use std::sync::Arc;
use std::time::Duration;

use stile_engine::model::{Hidden, Login, LookupError, Tenancy};
use tokio::sync::Mutex;
use tokio::time::Instant;

const MAX_LOGINS: u64 = 1024;
/// A token is replaced when this share of its life is over.
const REFRESH_AT: f64 = 0.8;

/// The key of a token: whether the platform logs in or a tenant, since each may be sent on to other hosts; then the URL
/// and both credentials.
type Key = (bool, String, Hidden, Hidden);

pub(super) struct Tokens(moka::sync::Cache<Key, Arc<Slot>>);

#[derive(Default)]
struct Slot {
    token: std::sync::Mutex<Option<Token>>,
    /// The lock that is held while a token is fetched. The lock keeps the last failure, and when that came.
    fetching: Mutex<Option<(Instant, LookupError)>>,
}

#[derive(Clone)]
struct Token {
    text: Hidden,
    fetched: Instant,
    lifetime: Duration,
}

impl Default for Tokens {
    fn default() -> Self {
        Self(moka::sync::Cache::new(MAX_LOGINS))
    }
}

impl Tokens {
    /// A token other than one that was just `refused`. `fetch` is awaited only if this caller must get one.
    pub(super) async fn get(
        &self,
        tenancy: &Tenancy,
        login: &Login,
        refused: Option<&Hidden>,
        fetch: impl Future<Output = Result<(Hidden, Duration), LookupError>>,
    ) -> Result<Hidden, LookupError> {
        let asked = Instant::now();
        let key =
            (*tenancy == Tenancy::Cluster, login.url.clone(), login.username.clone(), login.password.clone());
        let slot = self.0.get_with(key, Arc::default);
        let usable = |share_of_life: f64| {
            let token = crate::lock(&slot.token).clone()?;
            let is_young =
                token.fetched.elapsed().as_secs_f64() < token.lifetime.as_secs_f64() * share_of_life;
            (token.fetched > asked || is_young && refused != Some(&token.text)).then_some(token.text)
        };
        if let Some(token) = usable(REFRESH_AT) {
            return Ok(token);
        }
        let mut last_failure = match (slot.fetching.try_lock(), usable(1.0)) {
            (Ok(turn), _) => turn,
            // Only one request waits for an early refresh.
            (Err(_), Some(token)) => return Ok(token),
            (Err(_), None) => slot.fetching.lock().await,
        };
        if let Some(token) = usable(REFRESH_AT) {
            return Ok(token);
        }
        // Those who waited behind a fetch that failed do not each try again in turn.
        let error = match last_failure.clone().filter(|(at, _)| *at > asked) {
            Some((_, error)) => error,
            None => match fetch.await {
                Ok((text, lifetime)) => {
                    *crate::lock(&slot.token) =
                        Some(Token { text: text.clone(), fetched: Instant::now(), lifetime });
                    return Ok(text);
                }
                Err(error) => last_failure.insert((Instant::now(), error)).1.clone(),
            },
        };
        usable(1.0).ok_or(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for a token after a wait. A login would give `granted`, for 100 s, and fails if that is empty.
    async fn after(seconds: u64, tokens: &Tokens, granted: &str) -> Option<String> {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        let (hidden, lifetime) = (Hidden::default, Duration::from_secs(100));
        let login = Login { url: String::new(), username: hidden(), password: hidden(), lifetime };
        let fetch = async {
            if granted.is_empty() {
                return Err(LookupError("the login is down".to_owned()));
            }
            Ok((Hidden(granted.to_owned()), lifetime))
        };
        Some(tokens.get(&Tenancy::Cluster, &login, None, fetch).await.ok()?.0)
    }

    #[tokio::test(start_paused = true)]
    async fn a_token_is_replaced_before_it_expires_and_used_to_its_end_if_that_fails() {
        let tokens = Tokens::default();
        assert_eq!(after(0, &tokens, "first").await.as_deref(), Some("first"));
        assert_eq!(after(79, &tokens, "second").await.as_deref(), Some("first"));
        assert_eq!(after(2, &tokens, "second").await.as_deref(), Some("second"));
        assert_eq!(after(99, &tokens, "").await.as_deref(), Some("second"));
        assert_eq!(after(2, &tokens, "").await, None);
    }
}

//! Finds the pull secret that a repository takes.

use std::time::{Duration, Instant};

use http::StatusCode;
use stile_engine::model::Hidden;
use stile_images::{Challenge, Digest};

use super::{Client, MANIFEST_HEAD, Outgoing, successful};
use crate::http::{CallError, Reply};
use crate::lock;
use crate::registry::login::Login;

/// How long a login that got no reply goes last. That is as long as a webhook has by default.
const TIME_AFTER_A_STALL: Duration = Duration::from_secs(10);

impl Client<'_> {
    /// Settles on the first pull secret that can read an image, if there is a choice. Otherwise a signature that is
    /// missing could not be told from one that is hidden, and every pull secret would be tried for it.
    pub(in crate::registry) async fn choose_login(&self, digest: &Digest) -> Result<(), CallError> {
        if self.inquiry.pull_secrets().count() > 1 && lock(&self.login).authorization.is_none() {
            successful(self.request(&format!("manifests/{digest}"), &MANIFEST_HEAD).await?)?;
        }
        Ok(())
    }

    /// Asks again with each pull secret in turn, as a kubelet does, since one may be stale or for another project. With
    /// none, it asks anonymously. It gives no reply if the challenge takes a password and there is none.
    pub(super) async fn log_in(
        &self,
        challenge: &Challenge,
        path: &str,
        outgoing: &Outgoing,
        mut login: Login,
    ) -> Result<Option<Reply>, CallError> {
        let (passwords, unreadable) = self.inquiry.passwords(&self.repository).await;
        let has_one = passwords.len() == 1;
        let (stalled, others): (Vec<_>, Vec<_>) = passwords.into_iter().partition(|it| self.has_stalled(it));
        let (mut refusal, mut not_found, mut failed) = (Ok(None), None, None);
        for password in others.into_iter().chain(stalled) {
            // To wait for it at each thing that is missing would use up the request's time.
            if not_found.is_some() && self.has_stalled(&password) {
                break;
            }
            let outcome = self.send_with(password.clone(), challenge, path, outgoing, &mut login).await;
            match outcome.as_ref().map(|reply| reply.as_ref().map(|it| it.status)) {
                Ok(None) => {}
                Ok(Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) | Err(CallError::Rejected(_)) => {
                    refusal = outcome;
                }
                Ok(Some(status)) if status.is_success() || has_one && status == StatusCode::NOT_FOUND => {
                    *lock(&self.login) = login;
                    return outcome;
                }
                // Some registries answer so for a repository that the login may not read, so that login is not kept.
                Ok(Some(StatusCode::NOT_FOUND)) => not_found = Some(outcome),
                Ok(Some(_)) => failed = failed.or(Some(outcome)),
                Err(CallError::Outage(_)) => {
                    lock(&self.login).stalls.insert(password, Instant::now());
                    failed = failed.or(Some(outcome));
                }
            }
        }
        // That something is missing outranks an outage of another login, which a policy may pass over.
        not_found.or(failed).or(unreadable.map(Err)).unwrap_or(refusal)
    }

    fn has_stalled(&self, password: &Option<Hidden>) -> bool {
        lock(&self.login).stalls.get(password).is_some_and(|since| since.elapsed() < TIME_AFTER_A_STALL)
    }

    /// Meets a challenge with one password, and asks again. It gives no reply if that takes a password and there is none.
    async fn send_with(
        &self,
        password: Option<Hidden>,
        challenge: &Challenge,
        path: &str,
        outgoing: &Outgoing,
        login: &mut Login,
    ) -> Result<Option<Reply>, CallError> {
        login.authorization =
            self.inquiry.authorization(challenge, password, &self.repository, login.is_plain_http).await?;
        if login.authorization.is_none() {
            return Ok(None);
        }
        self.send(path, outgoing, login).await.map(Some)
    }
}

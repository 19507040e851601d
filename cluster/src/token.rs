//! The bearer token of a kubeconfig or a service account, without the line end that `echo` and editors leave on it.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use http::HeaderValue;
use kube::config::AuthInfo;
use secrecy::ExposeSecret;
use tower::BoxError;

/// How long a token is sent before its file is read again.
const REREAD_AFTER: Duration = Duration::from_secs(1);

pub(crate) struct Token {
    file: Option<String>,
    last_read: Mutex<(HeaderValue, Instant)>,
}

impl Token {
    /// Leaves every other way to log in to kube. As in kubectl, a file that can be read wins over a token beside it.
    pub(crate) fn take_from(user: &mut AuthInfo) -> Result<Option<Self>, BoxError> {
        let file = user.token_file.take().filter(|path| !path.is_empty());
        let inline = user.token.take().filter(|token| !token.expose_secret().is_empty());
        let header = match (file.as_deref().map(read), inline) {
            (Some(Ok(header)), _) => header,
            (_, Some(token)) => bearer(token.expose_secret()).ok_or("the token is not one line of text")?,
            (Some(Err(error)), None) => return Err(error),
            (None, None) => return Ok(None),
        };
        user.exec = None;
        Ok(Some(Self { file, last_read: Mutex::new((header, Instant::now())) }))
    }

    /// The last good token stays while its file is missing or empty, as it may be during a rotation.
    pub(crate) fn header(&self) -> HeaderValue {
        let (header, read_at) = &mut *self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = self.file.as_ref().filter(|_| read_at.elapsed() > REREAD_AFTER) {
            *read_at = Instant::now();
            if let Ok(current) = read(file) {
                *header = current;
            }
        }
        header.clone()
    }
}

fn read(file: &str) -> Result<HeaderValue, BoxError> {
    let text =
        std::fs::read_to_string(file).map_err(|error| format!("cannot read the token in {file}: {error}"))?;
    Ok(bearer(&text).ok_or_else(|| format!("{file} does not hold a token on one line"))?)
}

fn bearer(text: &str) -> Option<HeaderValue> {
    let token = Some(text.trim_start_matches('\u{feff}').trim()).filter(|token| !token.is_empty())?;
    let mut header = HeaderValue::try_from(format!("Bearer {token}")).ok()?;
    header.set_sensitive(true);
    Some(header)
}

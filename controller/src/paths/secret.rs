//! The segment of a path that only the API server is told.

use std::fmt::Write;

use openssl::error::ErrorStack;
use serde_json::Value;

/// It lets a secret be recognised in any text. A Service's path takes only segments that are DNS names.
const MARK: &str = "/secret-";
const RANDOM_BYTES: usize = 16;
const DIGITS: usize = 2 * RANDOM_BYTES;

/// A segment with its leading slash, as in `/secret-0123...`. It has no `Debug`, to keep it out of the log.
#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    pub(super) fn random() -> Result<Self, ErrorStack> {
        let mut bytes = [0; RANDOM_BYTES];
        openssl::rand::rand_bytes(&mut bytes)?;
        let mut segment = MARK.to_owned();
        for byte in bytes {
            let _ = write!(segment, "{byte:02x}");
        }
        Ok(Self(segment))
    }

    /// The secret that a text starts with, and the rest.
    pub(super) fn at_start_of(text: &str) -> Option<(Self, &str)> {
        let rest = after_digits(text.strip_prefix(MARK)?)?;
        Some((Self(text.strip_suffix(rest)?.to_owned()), rest))
    }

    /// The secret in the address of a webhook entry. None if the entry has a plain path.
    pub(super) fn of_entry(entry: &Value) -> Option<Self> {
        let address = entry.pointer("/clientConfig/url").or(entry.pointer("/clientConfig/service/path"))?;
        let address = address.as_str()?;
        Some(Self::at_start_of(address.get(address.rfind(MARK)?..)?)?.0)
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

/// Takes the same time wherever two secrets differ. All have one length.
impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        openssl::memcmp::eq(self.0.as_bytes(), other.0.as_bytes())
    }
}

/// The text without any secret. The API server quotes the URL of a call that failed, also to Stile itself.
pub(crate) fn hide_secrets(text: &str) -> String {
    let mut parts = text.split(MARK);
    let mut hidden = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        hidden.extend(after_digits(part).map_or([MARK, part], |rest| ["/(hidden)", rest]));
    }
    hidden
}

fn after_digits(text: &str) -> Option<&str> {
    let (digits, rest) = text.split_at_checked(DIGITS)?;
    digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(rest)
}

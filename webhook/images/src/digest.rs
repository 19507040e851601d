//! The digests by which a registry names content.

use std::fmt;

use openssl::sha::{sha256, sha384, sha512};
use serde::Deserialize;
use stile_lang::image::{ImageError, is_digest};

/// A valid digest, which is therefore safe in a URL and in a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    /// The SHA-256 digest of some content.
    pub fn of(content: &[u8]) -> Self {
        Self(format!("sha256:{}", hexadecimal(&sha256(content))))
    }

    /// The algorithm, and the hash in hexadecimal.
    pub fn parts(&self) -> (&str, &str) {
        self.0.split_once(':').unwrap_or_default()
    }

    /// The digest as the tags that are derived from it spell it.
    pub fn as_tag(&self) -> String {
        self.0.replace(':', "-")
    }

    /// Whether this is the digest of `content`.
    pub fn is_of(&self, content: &[u8]) -> bool {
        let (algorithm, hash) = self.parts();
        hash == match algorithm {
            "sha384" => hexadecimal(&sha384(content)),
            "sha512" => hexadecimal(&sha512(content)),
            _ => hexadecimal(&sha256(content)),
        }
    }
}

impl TryFrom<String> for Digest {
    type Error = ImageError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if is_digest(&text) { Ok(Self(text)) } else { Err(ImageError::Digest) }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

//! Reads what registries serve, and verifies signatures. Whoever writes a Pod chooses the registry, so none of it is
//! trusted. This crate must open no socket.
//!
//! Internal to Stile: this API changes without notice.

mod challenge;
mod digest;
mod manifest;
mod pull_secret;
mod signatures;

pub use challenge::Challenge;
pub use digest::Digest;
pub use manifest::{Descriptor, Manifest, next_page};
pub use pull_secret::login_for;
pub use signatures::{Certified, NOT_BY_THE_KEY, Signatory, Signed, Verification, accept};

use serde_json::Value;
use stile_engine::model::{MAX_JSON_VALUES, parse_json};

/// Parses a document of a registry, within the limits on JSON. `what` names it for the error, which quotes none of it.
pub fn document(bytes: &[u8], what: &str) -> Result<Value, String> {
    match parse_json(bytes, MAX_JSON_VALUES) {
        Ok(value) if value.is_object() => Ok(value),
        Err(error) if error.is_data() => Err(format!("{what} cannot be read: {error}")),
        _ => Err(format!("{what} is not a JSON object")),
    }
}

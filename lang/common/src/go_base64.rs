//! Base64 as Go writes and reads it.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const ENGINE: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// The bytes in the standard alphabet, with padding.
pub fn encode(bytes: &[u8]) -> String {
    ENGINE.encode(bytes)
}

/// Go insists on padding, but passes over line breaks and the bits that the last character has to spare.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    ENGINE.decode(text.replace(['\r', '\n'], "")).ok()
}

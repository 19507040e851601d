//! What Kyverno's two families of kinds share about images: where an object has them, how a policy logs in to
//! registries, what it asks them, and whose signatures it wants.

mod access;
mod attestors;
mod places;
mod quorum;
mod registries;

pub use access::{note_access, note_registry, registry_access};
pub use attestors::{check_attestor, check_hash, each_key, given, key_signer, note_attestor, strong_hash};
pub use places::{PlacedImage, can_get_digests, fits_any, images_at, images_of_the_pod, without_digests};
pub use quorum::{Quorum, each_attestor};
pub use registries::Registries;

//! What Kyverno's two families of kinds share about images: how a policy logs in to registries, and what it asks them.

mod access;
mod registries;

pub use access::{note_access, registry_access};
pub use registries::Registries;

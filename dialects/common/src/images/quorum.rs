//! Counts the attestors who have signed.

use std::collections::HashSet;

use serde_json::Value;

/// The attestors who have signed. One signer counts once, though the same key may be in a policy and in a Secret, and
/// one subject may fit several wildcards.
#[derive(Default)]
pub struct Quorum<'f> {
    attestors: usize,
    signers: HashSet<&'f Value>,
}

impl<'f> Quorum<'f> {
    /// Adds an attestor, with the [signers](stile_engine::model::Proven::signers) whose signatures it accepts.
    pub fn add(&mut self, signers: impl IntoIterator<Item = &'f Value>) {
        self.attestors += 1;
        self.signers.extend(signers);
    }

    /// How many attestors were added.
    pub fn attestors(&self) -> usize {
        self.attestors
    }

    /// How many of them count.
    pub fn count(&self) -> usize {
        self.attestors.min(self.signers.len())
    }

    /// Whether attestors have had to share a signer.
    pub fn has_overlap(&self) -> bool {
        self.count() < self.attestors
    }

    /// The signers of them all.
    pub fn into_signers(self) -> Vec<&'f Value> {
        self.signers.into_iter().collect()
    }
}

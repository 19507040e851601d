//! Tries attestors, and counts those who have signed.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::Value;
use stile_engine::step::{Stop, each_gathering};

/// Runs `ask` for each attestor until it breaks, and gives the outages that it has met. After the first outage the rest
/// are asked about together. A registry that hangs would otherwise use up the time that other images need.
pub fn each_attestor<Item>(
    attestors: impl IntoIterator<Item = Item>,
    mut ask: impl FnMut(Item) -> Result<ControlFlow<()>, Stop>,
) -> Result<Vec<Stop>, Stop> {
    let (mut attestors, mut outages) = (attestors.into_iter(), Vec::new());
    while outages.is_empty()
        && let Some(attestor) = attestors.next()
    {
        match ask(attestor) {
            Ok(Continue(())) => {}
            Ok(Break(())) => return Ok(outages),
            Err(outage @ Stop::Unanswered(_)) => outages.push(outage),
            Err(stop) => return Err(stop),
        }
    }
    _ = each_gathering(attestors, |attestor| match ask(attestor) {
        Err(outage @ Stop::Unanswered(_)) => {
            outages.push(outage);
            Ok(Continue(()))
        }
        flow => flow,
    })?;
    Ok(outages)
}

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

//! Kyverno's GlobalContextEntry, which ClusterPolicies and policies in CEL both read.
//!
//! An entry is only a name for a look-up. The rule that reads it makes that look-up as its own, and evaluates the
//! projection on the answer. So the gate, the budgets and the redaction of Secrets hold as for any other.

mod read;
mod render;

use stile_api::kinds::PolicyKind;

use crate::{KindInfo, SpecSchema};

pub use read::read;
pub use render::render;

static SCHEMA: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../../crds/globalcontextentries.kyverno.io.yaml"));

/// How an entry is read.
pub const KIND: KindInfo = KindInfo::new(PolicyKind::GLOBAL_CONTEXT_ENTRY, &SCHEMA);

//! `kyverno.io`: Policy, ClusterPolicy, PolicyException and GlobalContextEntry.

mod background;
mod cleanup;
mod context;
mod exceptions;
mod global_context;
mod images;
mod matching;
mod pod_security;
mod policies;
mod rules;

pub use background::*;
pub use cleanup::*;
pub use context::*;
pub use exceptions::*;
pub use global_context::*;
pub use images::*;
pub use matching::*;
pub use pod_security::*;
pub use policies::*;
pub use rules::*;

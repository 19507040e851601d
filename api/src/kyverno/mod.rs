//! `kyverno.io`: Policy, ClusterPolicy and PolicyException.

mod context;
mod exceptions;
mod matching;
mod policies;
mod rules;

pub use context::*;
pub use exceptions::*;
pub use matching::*;
pub use policies::*;
pub use rules::*;

//! Policies and waivers: the normalized form that every dialect is rendered to, the compiled form, and the index
//! that finds the policies for a request. They know their steps only through the traits of [`crate::step`].

mod compiled;
mod compiled_rule;
mod coverage;
mod normalized;
mod pod_change;
mod rule;
mod semantics;
mod set;

mod versions;
mod waiver;
mod weight;

pub use compiled::*;
pub(crate) use compiled_rule::*;
pub use normalized::*;
pub(crate) use pod_change::*;
pub use rule::*;
pub use semantics::*;
pub use set::*;

pub use waiver::*;

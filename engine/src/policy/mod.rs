//! Policies and waivers: the normalized form that every dialect is rendered to, the compiled form, and the index
//! that finds the policies for a request. They know their steps only through the traits of [`crate::step`].

mod background;
mod compiled;
mod compiled_rule;
mod coverage;
mod matching;
mod normalized;
mod pod_change;
mod rule;
mod semantics;
mod set;
mod versions;
mod waiver;
mod weight;

pub use background::{BackgroundRule, Changes, Cleanup, Generation, ObjectKind, Place, Task};
pub use compiled::CompiledPolicy;
pub use matching::Match;
pub use normalized::{Namespaces, OnError, Order, Policy, Rating, Scope};
pub use rule::{Action, Placeholder, Rule};
pub use semantics::{DenialStyle, Listing, SelectAt, Semantics};
pub use set::PolicySet;
pub use waiver::{CompiledWaiver, Waived, WaivedControllers, Waiver};

pub(crate) use compiled_rule::CompiledRule;
pub(crate) use pod_change::on_the_pod;
pub(crate) use waiver::Waivers;

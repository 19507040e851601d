//! What a dialect implements: the steps of its rules, and the predicates in its conditions.
//!
//! An interrupter renders a policy to [`NormalizedStep`]s, which are data. Each compiles to a [`Step`], which is
//! synchronous and sees one request through a [`StepContext`]. Predicates have the same two forms.

mod background;
mod call;
mod compiler;
mod condition;
mod context;
mod gathering;
mod lookup_cache;
mod notes;
mod outcome;
mod parsed_request;
mod synthetic_refs;
mod traits;
mod view;

pub use background::Intents;
pub use call::{Call, CallState};
pub use compiler::{Compiled, Compiler};
pub use condition::{Attribute, CompiledCondition, Condition};
pub use context::{StepContext, Tolerance};
pub use gathering::each_gathering;
pub use notes::Notes;
pub use outcome::{Outcome, Stop};
pub use traits::{NormalizedPredicate, NormalizedStep, Predicate, Properties, Step};
pub use view::View;

pub(crate) use condition::unknown_namespace;
pub(crate) use lookup_cache::{LookupCache, MAX_LOOKUPS_PER_STEP};
pub(crate) use notes::Noted;
pub(crate) use parsed_request::ParsedRequest;
pub(crate) use synthetic_refs::attach;

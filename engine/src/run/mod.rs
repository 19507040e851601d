//! Decides a call. Only this layer is async, since only it makes look-ups and yields its thread.
//!
//! [`decide`] finds the policies for a request. `Run`, in `order.rs`, goes through them and their rules, and adds
//! their results up to a [`Decision`]. `Session` holds the object, and runs one rule on it.

mod budgets;
mod context;
mod decide;
mod decision;
mod housekeeping;
mod lookups;
mod old_faults;
mod order;
mod overwrites;
mod patch_text;
mod pods;
pub mod redaction;
mod review;
mod second_call;
mod session;
mod trace;

pub use context::Context;
pub use decide::{Admission, admit, admit_with, decide, decide_for_modes};
pub use decision::{Applied, Decision, Effect, RuleError, Withheld};
pub use overwrites::{Overwrite, overwrites};
pub use pods::PodSubresource;

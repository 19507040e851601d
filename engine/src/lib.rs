//! Compiles normalized rules, indexes them, and decides requests. It must not know any dialect, policy language,
//! socket, file or clock: the caller hands in a [`run::Context`], and awaits the result on its own runtime.
//!
//! Each layer imports only from those above it:
//!
//! | Layer | What it holds |
//! |---|---|
//! | [`model`] | Data: the request, the names of policies, diagnostics, look-ups and trace records |
//! | [`object`] | The object under review, its journal of changes, and what Kubernetes accepts in it |
//! | [`step`] | The traits that a dialect implements, what a step can see and do, and conditions |
//! | [`policy`] | Policies and their rules, normalized and compiled, and the index of them |
//! | [`run`] | Order, look-ups, budgets, modes and the decision. Start at [`run::decide()`] |
//!
//! Internal to Stile: this API changes without notice.

pub mod model;
pub mod object;
pub mod policy;
pub mod run;
pub mod step;

//! The CUE language: compile a program once, then evaluate it on borrowed JSON under a budget. It must
//! not know Kubernetes, nor what a policy does with a result.
//!
//! `syntax` parses a file and resolves its names, `eval` evaluates it, and `stdlib` holds the functions.
//! `outline` tells lints what the text says.
//! The reference is `cue export` 0.16.1; `docs/cue.md` lists the differences.
//!
//! Internal to Stile: this API changes without notice.

mod eval;
mod kinds;
mod number;
pub mod outline;
mod program;
mod stdlib;
mod syntax;

pub use eval::Arena;
pub use eval::constants::{Constants, Constraint, Known, KnownList, KnownStruct};
pub use eval::schema::{
    Binding, Cause, Evaluation, Form, Inspection, List, Segment, Struct, Term, Violation,
};
pub use program::{Options, Output, Program};
pub use syntax::ast::Presence;

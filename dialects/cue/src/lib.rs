//! Stile's own dialect: a PolicyTemplate whose `cue` is a schema for objects of its `kinds`. It must do no I/O.
//!
//! `template` compiles the program once, and renders each instance to at most two rules. Their steps are in `mutation`,
//! which writes `set` and `defaults` through `overlay`, and in `check`, which tests `require` and `deny`. Both run on
//! the `subjects` of a request, with its `inputs`. `lints` finds what is wrong before there is a request.
//!
//! Internal to Stile: this API changes without notice.

mod check;
mod inputs;
mod instance;
mod kinds;
mod kubernetes;
mod lints;
mod mutation;
mod omitted;
mod overlay;
mod payload;
mod subjects;
mod template;
mod wording;

pub use instance::Instance;
pub use lints::conflicts;
pub use template::{Template, outline};

/// The output that fills in what is absent.
const DEFAULTS: &str = "defaults";
/// The output that overwrites.
const SET: &str = "set";
/// The output that the object is unified with.
const REQUIRE: &str = "require";
/// The output that lists further reasons to refuse the object.
const DENY: &str = "deny";
/// The output that narrows each instance, as its `spec.match` does.
const MATCH: &str = "match";

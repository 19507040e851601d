//! Renders handlebars templates, whose output is YAML, to data. It must not know the cluster.
//!
//! Internal to Stile: this API changes without notice.

mod authored;
mod builtin;
mod library;

pub use authored::{Draft, Escape, Fill, Part, Sketch, Template};
pub use builtin::{Builtin, Error};
pub use library::LIBRARY;

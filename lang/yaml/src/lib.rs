//! YAML 1.1 as kubectl reads it, to and from JSON values. It must not know what the documents mean.
//!
//! Policy files, resource files and the `value` of a ModRule all go through this one reader. It takes
//! its events from granit-parser and resolves scalars, keys and merges itself, because those
//! are where YAML libraries disagree with Kubernetes: `yEs`, `010` as a key, `1_0.5`, `123e4567`.
//!
//! Internal to Stile: this API changes without notice.

mod file;
mod layout;
mod mistakes;
mod printed;
mod read;
mod scalar;
mod write;

pub use file::{Reserve, each_document, each_later_document, last_document_start};
pub use layout::{Entry, Node, Outline, Shape};
pub use printed::{Places, Takes, printed_value};
pub use read::{Document, Error, documents, first_value, first_value_with};
pub use write::to_string;

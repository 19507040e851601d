//! What several of Stile's policy languages and its engine need: the budget, errors that point into a
//! program, Go's regex dialect, text and formats, and the notations for quantities, versions, images, names,
//! certificates and wildcards. It must not know any one language, nor Kubernetes' objects.
//!
//! Internal to Stile: this API changes without notice.

mod budget;
mod diagnostic;
mod footprint;
pub mod go_base64;
pub mod go_format;
pub mod go_json;
pub mod go_number;
pub mod go_path;
pub mod go_regex;
pub mod go_text;
pub mod go_time;
pub mod go_url;
pub mod image;
mod json_cost;
mod json_depth;
pub mod names;
pub mod printed;
pub mod quantity;
pub mod semver;
mod shape;
mod suggest;
pub mod tally;
pub mod text;
mod wanted;
pub mod wildcard;
pub mod x509;

pub use budget::{Budget, Depth, LimitError, Limits};
pub use diagnostic::{Position, SourceDiagnostic, Span};
pub use footprint::footprint;
pub use json_cost::{charge_json, charge_parsing};
pub use json_depth::{MAX_JSON_DEPTH, json_height};
pub use shape::Shape;
pub use suggest::{is_slip_for, nearest};
pub use wanted::Wanted;

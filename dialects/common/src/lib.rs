//! What the dialects share: the [`Interrupter`] trait, Stile's annotations, the check against a CRD's schema, and the
//! lints that do not depend on a language. It must not know any one dialect, and must do no I/O.
//!
//! Internal to Stile: this API changes without notice.

mod escapes;
mod findings;
mod header;
mod interrupter;
mod kind_info;
pub mod lints;
mod places;
pub mod schema;
mod selection;
mod settings;

pub use escapes::*;
pub use findings::*;
pub use header::*;
pub use interrupter::*;
pub use kind_info::*;
pub use places::*;
pub use selection::*;
pub use settings::*;

//! The object under review: its journal of changes, and what Kubernetes accepts in it. Nothing here knows of rules.

mod admitted;
pub mod guards;
mod images;
mod last_applied;
pub mod patch;

pub use admitted::*;
pub use images::*;
pub use last_applied::*;

//! The object under review: its journal of changes, and what Kubernetes accepts in it. Nothing here knows of rules.

mod admitted;
pub mod guards;
mod images;
mod last_applied;
pub mod patch;
mod secrets;
pub mod synchronized;

pub use admitted::is_to_managed_fields;
pub use images::{CONTAINER_LISTS, images_of, pod_spec_pointer};
pub use last_applied::LAST_APPLIED;
pub use secrets::encode_string_data;

pub(crate) use admitted::AdmittedObject;
pub(crate) use last_applied::{LastApplied, Replay};

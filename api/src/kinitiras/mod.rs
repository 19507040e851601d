//! `policy.kcloudlabs.io/v1alpha1`: OverridePolicy, ClusterOverridePolicy and ClusterValidatePolicy.

mod overriders;
mod policies;
mod selector;
mod validators;
mod values;

pub use overriders::*;
pub use policies::*;
pub use selector::*;
pub use validators::*;
pub use values::*;

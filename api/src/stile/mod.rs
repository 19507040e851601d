//! `stile.dev/v1alpha1`: templates, their instances, and waivers.

mod templates;
mod waivers;

pub use templates::*;
pub use waivers::*;

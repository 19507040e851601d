//! How Stile talks to an API server.
//!
//! Internal to Stile: this API changes without notice.

mod calls;
mod client;
pub mod discovery;
pub mod list;
pub mod net;
pub mod policies;
mod token;
pub mod watch;

pub use calls::with_call_timeout;
pub use client::{client, config, kubeconfig_in_environment};

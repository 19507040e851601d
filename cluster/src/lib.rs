//! How Stile talks to an API server.
//!
//! Internal to Stile: this API changes without notice.

mod client;

pub use client::client;

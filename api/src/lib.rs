//! Stile's custom resources as Rust types.

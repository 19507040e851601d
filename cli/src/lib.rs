//! The stile command.

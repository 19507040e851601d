//! What the caller supplies beside the request.

use std::time::SystemTime;

use crate::model::{Detail, Lookups, YieldSignal};

/// What the caller supplies beside the request.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Answers the look-ups of the policies.
    pub lookups: &'a dyn Lookups,
    /// The time that policies and waivers see.
    pub now: SystemTime,
    /// The signal that is told when the evaluation stops being cheap. None if the caller does not mind.
    pub yield_signal: Option<&'a YieldSignal>,
    /// How much of a trace to record.
    pub detail: Detail,
}

//! Adds up the memory that a policy keeps, while it is being compiled. Each language builds its own part, deep in its
//! parser, and none knows of the others, so the sum is kept beside them, for the thread.
//!
//! The figures are estimates that depend only on the policy, so every replica comes to the same sum. Outside
//! [`within`], as during a request, nothing is counted.

use std::cell::Cell;

use crate::{Budget, Limits};

/// Work at load counts as memory, so that the one limit bounds the time too.
const BYTES_PER_STEP: u64 = 4;
/// Filling this many bytes takes about as long as one step.
const FILLED_PER_STEP: u64 = 16;

#[derive(Clone, Copy)]
struct Tally {
    bytes: usize,
    limit: usize,
}

thread_local! {
    static TALLY: Cell<Option<Tally>> = const { Cell::new(None) };
}

/// Runs `compile`, and gives its result with the memory that it added. If that sum is past `limit`, the work may have
/// been cut short, and the result is not to be used. A nested call has a sum of its own.
pub fn within<T>(limit: usize, compile: impl FnOnce() -> T) -> (T, usize) {
    struct Outer(Option<Tally>);
    impl Drop for Outer {
        fn drop(&mut self) {
            TALLY.set(self.0);
        }
    }
    let _outer = Outer(TALLY.replace(Some(Tally { bytes: 0, limit })));
    (compile(), TALLY.get().map_or(0, |tally| tally.bytes))
}

/// Counts memory that is kept.
pub fn add(bytes: usize) {
    TALLY.set(TALLY.get().map(|tally| Tally { bytes: tally.bytes.saturating_add(bytes), ..tally }));
}

/// Whether the sum is past the limit, so that nothing more need be built.
pub fn is_spent() -> bool {
    TALLY.get().is_some_and(|tally| tally.bytes > tally.limit)
}

/// Runs an evaluation under the limits of a rule, and counts its work.
pub fn evaluating<T>(evaluate: impl FnOnce(&Budget) -> T) -> T {
    let budget = Budget::default();
    let (result, left) = (evaluate(&budget), budget.remaining());
    let steps = (Limits::RULE.steps - left.steps).max((Limits::RULE.bytes - left.bytes) / FILLED_PER_STEP);
    // One that breaches a limit may have been on its way to all of it.
    add((budget.breach().map_or(steps, |_| Limits::RULE.steps) * BYTES_PER_STEP) as usize);
    result
}

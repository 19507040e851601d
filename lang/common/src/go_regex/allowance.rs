//! A limit on all the patterns of one policy. Each language compiles its own, deep in its parser, and none knows
//! of the others, so the count is kept beside them, for the thread.

use std::cell::Cell;

use crate::SourceDiagnostic;

const MAX_MIB: usize = 32;

thread_local! {
    static BYTES_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Gives the patterns that `load` compiles one allowance together. A call inside it gets one of its own.
pub fn with_allowance<T>(load: impl FnOnce() -> T) -> T {
    struct Outer(Option<usize>);
    impl Drop for Outer {
        fn drop(&mut self) {
            BYTES_LEFT.set(self.0);
        }
    }
    let _outer = Outer(BYTES_LEFT.replace(Some(MAX_MIB << 20)));
    load()
}

pub(super) fn spend(bytes: usize) -> Result<(), SourceDiagnostic> {
    let Some(left) = BYTES_LEFT.get() else { return Ok(()) };
    let too_much = || {
        SourceDiagnostic::new(format!(
            "the regular expressions of one policy may take {MAX_MIB} MiB together"
        ))
    };
    BYTES_LEFT.set(Some(left.checked_sub(bytes).ok_or_else(too_much)?));
    Ok(())
}

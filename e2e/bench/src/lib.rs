//! What `stile-bench`, the criterion benchmarks and their tests share. `docs/performance.md` gives the method.
//!
//! Internal to Stile: this API changes without notice.

pub mod case;
pub mod history;
pub mod in_process;
pub mod json;
pub mod load;
pub mod policies;
pub mod realistic;
pub mod report;
pub mod trend;

// In-process figures stand for the `stile` binary only while this is its allocator.
use mimalloc::MiMalloc as Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

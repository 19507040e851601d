//! Runs policies over the objects that a cluster or some files already hold. It must not know any
//! dialect, flag or terminal.
//!
//! ```text
//! plan -> pages -> filter -> judge -> secrecy -> observer
//!                                            \-> store
//! ```
//!
//! Each object is handed on and then forgotten, so only the [`Summary`] grows, by policy and namespace.
//!
//! Internal to Stile: this API changes without notice.

mod api;
mod background;
mod cores;
mod diff;
mod file_objects;
mod filter;
mod findings;
mod judge;
pub mod page;
mod plan;
mod report;
mod secrecy;
mod store;
mod summary;
mod text;
mod walk;

use stile_engine::policy::PolicySet;
use stile_lookup::Resolver;

pub use cores::on_every_core;
pub use diff::unified_diff;
pub use file_objects::FileObjects;
pub use filter::Filter;
pub use findings::{Finding, Outcome, Pass, Scanned, Subject, Write};
pub use report::policy_report;
pub use store::StoreLimits;
pub use summary::{Counts, Stored, Summary};
pub use text::{visible, visible_json};

/// What to run, and on what.
pub struct Scan<'a> {
    /// Loaded in audit mode, so that none stops another.
    pub policies: &'a PolicySet,
    /// Answers the look-ups of the policies.
    pub resolver: &'a Resolver,
    /// Which objects to judge.
    pub filter: Filter,
    /// Whether to fill in [`Scanned::diff`].
    pub wants_diffs: bool,
    /// Whether to fill in [`Finding::fields`].
    pub wants_fields: bool,
    /// Whether findings are to have their properties for a report.
    pub wants_properties: bool,
}

/// Is told how a scan goes.
pub trait Observer {
    /// Reports how many objects of a kind are done, out of a total if that is known.
    fn progress(&mut self, kind: &str, done: u64, total: Option<u64>);

    /// An object has findings. An error ends the scan.
    fn found(&mut self, scanned: &Scanned) -> Result<(), ObserverError>;

    /// An object has no findings, and has passed some rule or has a waiver for it. An error ends the scan.
    fn passed(&mut self, scanned: &Scanned) -> Result<(), ObserverError>;
}

/// Why an [`Observer`] cannot go on.
pub type ObserverError = Box<dyn std::error::Error + Send + Sync>;

/// Why a scan has no result. One that is only incomplete has [`Summary::gaps`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The API server refused, or could not be reached.
    #[error("cannot {step}: {cause}")]
    Cluster {
        /// The step that failed.
        step: String,
        /// What came of it.
        cause: String,
    },
    /// A filter names what is not there, so an empty result would look like a clean one.
    #[error("{0}")]
    NothingToScan(String),
    /// The objects of files could not be read back.
    #[error(transparent)]
    Files(#[from] stile_files::Error),
    /// The system refused a thread.
    #[error("cannot run a thread: {0}")]
    Threads(#[from] std::io::Error),
    /// The observer returned this error.
    #[error(transparent)]
    Observer(ObserverError),
}

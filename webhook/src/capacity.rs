//! How the process's limit on open files is shared out, so that nothing can take the last ones.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The most connections at once. Each may hold some 300 KiB that no pool counts. Further connections wait in the
/// system's queue.
const MAX_CONNECTIONS: usize = 768;
const MAX_PROBE_CONNECTIONS: usize = 128;
const MAX_CALLS: usize = 2048;
/// A lower limit on open files than this leaves no room to share out.
const MIN_OPEN_FILES: usize = 256;

/// How much there may be of each thing that takes a file descriptor. A sixth of them is left for watches, the
/// controller's writes and idle connections to services.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// The threads that serve connections. Each takes about four descriptors.
    pub(crate) workers: usize,
    pub(crate) connections: usize,
    pub(crate) probe_connections: usize,
    /// How many calls requests may have under way to the API server. They may have as many again to other services.
    pub(crate) calls: usize,
}

impl Capacity {
    /// Raises the soft limit on open files to the hard one, and shares out what it then is.
    pub fn claim() -> Self {
        let maximum = getrlimit(Resource::Nofile).maximum;
        // Where it may not be raised, the shares are smaller.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        let limit = getrlimit(Resource::Nofile).current.and_then(|limit| usize::try_from(limit).ok());
        let files = limit.unwrap_or(usize::MAX).max(MIN_OPEN_FILES);
        Self {
            workers: std::thread::available_parallelism().map_or(1, usize::from).min(files / 80),
            connections: MAX_CONNECTIONS.min(files / 2),
            probe_connections: MAX_PROBE_CONNECTIONS.min(files / 32),
            calls: MAX_CALLS.min(files / 8),
        }
    }
}

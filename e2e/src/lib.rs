//! A real control plane on loopback, and Stile beside it, for the demo, the benchmark and the end-to-end tests.
//! Everything lives in a temporary folder and names its own kubeconfig, so no other cluster is touched.
//!
//! Internal to Stile: this API changes without notice.

mod control_plane;
mod kubectl;
mod link;
mod paths;
mod process;
mod registry;
mod schema;
mod service;
mod stile;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use control_plane::ControlPlane;
pub use kubectl::{Kubectl, Output};
pub use link::Link;
pub use paths::{REVIEW, called_path, review_status, secret_in, trusting_client};
pub use process::{Process, free_port, local_command, tool, tools_folder};
pub use registry::Registry;
pub use schema::{SCHEMA_TABLE_PATH, schema_table};
pub use service::{CANARY, Service};
pub use stile::{RELEASE_BINARY, Stile, previous_release, stile_binary, use_stile_binary};

/// Generous, since a test machine may be building something else at the same time.
const PATIENCE: Duration = Duration::from_secs(90);

/// The root of the repository.
pub fn repository() -> PathBuf {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_crate.parent().unwrap_or(this_crate).to_owned()
}

/// Tries until `attempt` gives a value. An error from it ends the wait at once.
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> anyhow::Result<Option<T>>) -> anyhow::Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = attempt()? {
            return Ok(value);
        }
        anyhow::ensure!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

//! `make merge-keys`.

use stile_e2e::{ControlPlane, MERGE_KEYS_PATH, merge_keys, repository};

fn main() -> anyhow::Result<()> {
    let control_plane = ControlPlane::start()?;
    Ok(std::fs::write(repository().join(MERGE_KEYS_PATH), merge_keys(control_plane.kubectl())?)?)
}

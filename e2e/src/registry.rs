//! A real registry on loopback.

use std::process::Command;

use anyhow::ensure;
use tempfile::TempDir;

use crate::{Process, tool};

/// Crane's registry, which stops when this is dropped. It has no login and no API for referrers.
pub struct Registry {
    /// The address of the registry, as `IP:PORT`.
    pub host: String,
    folder: TempDir,
    _process: Process,
}

impl Registry {
    /// Starts an empty registry.
    pub fn start() -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let (log, serve) =
            (folder.path().join("registry.log"), ["registry", "serve", "--address", "127.0.0.1:0"]);
        let mut process = Process::start(tool("crane")?.args(serve), log.clone())?;
        let port = || {
            let text = std::fs::read_to_string(&log).ok()?;
            Some(text.split_once("serving on port ")?.1.split_once('\n')?.0.to_owned())
        };
        process.wait_until("the registry to listen", || port().is_some())?;
        Ok(Self { host: format!("127.0.0.1:{}", port().unwrap_or_default()), folder, _process: process })
    }

    /// Pushes an image that is unlike any other as `REPOSITORY:TAG`, and gives its digest. `changes` are flags of
    /// `crane mutate`.
    pub fn push(&self, name: &str, changes: &str) -> anyhow::Result<String> {
        let image = format!("{}/{name}", self.host);
        // Two blocks of zeros are an empty archive.
        std::fs::write(self.folder.path().join("layer.tar"), [0; 1024])?;
        self.crane(&format!("append --oci-empty-base --new_layer layer.tar --new_tag {image}"))?;
        let pushed = self.crane(&format!("mutate {image} --label name={name} {changes}"))?;
        Ok(pushed.rsplit('@').next().unwrap_or_default().to_owned())
    }

    /// Runs crane, and gives what it prints.
    pub fn crane(&self, arguments: &str) -> anyhow::Result<String> {
        self.run(tool("crane")?.args(arguments.split_whitespace()))
    }

    /// Runs a tool in the registry's folder, where it finds none of the user's logins.
    fn run(&self, command: &mut Command) -> anyhow::Result<String> {
        let folder = self.folder.path();
        let output = command.current_dir(folder).env("HOME", folder).env("DOCKER_CONFIG", folder).output()?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}

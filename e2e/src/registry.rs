//! A real registry on loopback, and the real cosign to sign its images.

use std::process::Command;

use anyhow::ensure;
use serde_json::Value;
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

    /// Makes a pair of keys, and gives the public one in PEM.
    pub fn generate_key(&self, name: &str) -> anyhow::Result<String> {
        self.run(tool("cosign2")?.args(["generate-key-pair", "--output-key-prefix", name]))?;
        Ok(std::fs::read_to_string(self.folder.path().join(format!("{name}.pub")))?)
    }

    /// Makes a private key in PEM one of cosign's, and gives the public one in PEM.
    pub fn import_key(&self, name: &str, pem: &[u8]) -> anyhow::Result<String> {
        std::fs::write(self.folder.path().join("import.pem"), pem)?;
        self.run(tool("cosign2")?.args([
            "import-key-pair",
            "--key",
            "import.pem",
            "--output-key-prefix",
            name,
        ]))?;
        Ok(std::fs::read_to_string(self.folder.path().join(format!("{name}.pub")))?)
    }

    /// Signs `REPOSITORY:TAG` with cosign 2 or 3, and with more of its flags.
    pub fn sign(&self, version: u8, key: &str, name: &str, flags: &str) -> anyhow::Result<()> {
        self.cosign(version, &format!("sign --key {key}.key {flags} {}/{name}", self.host))
    }

    /// Attests a predicate of some type about `REPOSITORY:TAG`, with cosign 2 or 3.
    pub fn attest(
        &self,
        version: u8,
        key: &str,
        name: &str,
        of_type: &str,
        predicate: &Value,
    ) -> anyhow::Result<()> {
        std::fs::write(self.folder.path().join("predicate.json"), predicate.to_string())?;
        let flags = format!("--key {key}.key --type {of_type} --predicate predicate.json");
        self.cosign(version, &format!("attest {flags} {}/{name}", self.host))
    }

    /// Runs cosign with no transparency log, nor any other service of Sigstore.
    fn cosign(&self, version: u8, arguments: &str) -> anyhow::Result<()> {
        let mut command = tool(&format!("cosign{version}"))?;
        command.args(arguments.split_whitespace()).args(["--yes", "--tlog-upload=false"]);
        self.run(command.args((version > 2).then_some("--use-signing-config=false"))).map(drop)
    }

    /// Runs a tool in the registry's folder, where it finds none of the user's logins.
    fn run(&self, command: &mut Command) -> anyhow::Result<String> {
        let (folder, dead_end) = (self.folder.path(), format!("http://{}", self.host));
        // The registry is no proxy, so nothing can reach past loopback, for which Go uses none.
        command
            .env("HTTPS_PROXY", &dead_end)
            .env("HTTP_PROXY", &dead_end)
            .env("NO_PROXY", "")
            .env("no_proxy", "");
        command.env("COSIGN_PASSWORD", "");
        let output = command.current_dir(folder).env("HOME", folder).env("DOCKER_CONFIG", folder).output()?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}

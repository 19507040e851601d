//! `stile serve` as a child process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::blocking::Client;
use tempfile::TempDir;

use crate::process::{Process, free_port, local_command};
use crate::{ControlPlane, repository};

/// The environment variable that names a release build, for the tests to run in place of the debug build.
pub const RELEASE_BINARY: &str = "STILE_RELEASE_BINARY";

static CHOSEN_BINARY: OnceLock<PathBuf> = OnceLock::new();

/// Has every later [`Stile`] run this binary.
pub fn use_stile_binary(path: PathBuf) -> anyhow::Result<()> {
    CHOSEN_BINARY.set(path).ok().context("a stile binary has already been chosen")
}

/// The binary that was chosen or named, or else the one that was built beside the running program.
pub fn stile_binary() -> anyhow::Result<PathBuf> {
    let named = || std::env::var_os(RELEASE_BINARY).map(|path| repository().join(path));
    if let Some(chosen) = CHOSEN_BINARY.get().cloned().or_else(named) {
        return Ok(chosen);
    }
    let own = std::env::current_exe()?;
    let beside = own.ancestors().skip(1).take(2).map(|folder| folder.join("stile"));
    beside
        .into_iter()
        .find(|path| path.is_file())
        .context("the stile binary is missing: `make build` builds it")
}

/// The checkout of the previous release, with its binary `stile`.
pub fn previous_release() -> anyhow::Result<PathBuf> {
    let out = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    let folder = repository().join(out).join("previous");
    ensure!(folder.join("stile").exists(), "the previous release is missing: `make previous` builds it");
    Ok(folder)
}

/// A running `stile serve`, which is killed when this is dropped.
pub struct Stile {
    process: Process,
    binary: PathBuf,
    arguments: Vec<OsString>,
    /// The base of its HTTPS routes.
    pub url: String,
    probes: Probes,
    _folder: TempDir,
}

#[derive(Clone)]
struct Probes {
    url: String,
    client: Client,
}

impl Probes {
    fn get(&self, path: &str) -> anyhow::Result<(u16, String)> {
        let response = self.client.get(format!("{}{path}", self.url)).send()?;
        Ok((response.status().as_u16(), response.text()?))
    }
}

impl Stile {
    /// Starts one that serves a control plane. It may not be ready yet.
    pub fn in_cluster(control_plane: &ControlPlane, flags: &[&str]) -> anyhow::Result<Self> {
        Self::with_kubeconfig(control_plane.stile_kubeconfig(), None, flags)
    }

    /// Starts one of several replicas that the API server reaches through `url`.
    pub fn replica(
        binary: &Path,
        control_plane: &ControlPlane,
        url: &str,
        flags: &[&str],
    ) -> anyhow::Result<Self> {
        Self::start(
            binary.to_owned(),
            free_port()?,
            cluster_arguments(control_plane.stile_kubeconfig(), url),
            flags,
        )
    }

    /// Starts one with another kubeconfig. The API server reaches it through `url`, or else directly.
    pub fn with_kubeconfig(kubeconfig: PathBuf, url: Option<&str>, flags: &[&str]) -> anyhow::Result<Self> {
        let port = free_port()?;
        let own = format!("https://127.0.0.1:{port}");
        Self::start(stile_binary()?, port, cluster_arguments(kubeconfig, url.unwrap_or(&own)), flags)
    }

    /// Starts one that serves policies from files. It may not be ready yet.
    pub fn on_files(policies: &Path, flags: &[&str]) -> anyhow::Result<Self> {
        Self::start(stile_binary()?, free_port()?, vec!["--policies".into(), policies.into()], flags)
    }

    /// Serves policies from files, once a shell has run `commands`, such as `ulimit`, in their folder.
    pub fn on_files_after(commands: &str, policies: &Path, flags: &[&str]) -> anyhow::Result<Self> {
        let (script, binary) = (policies.join("stile.sh"), stile_binary()?);
        let text =
            format!("#!/bin/sh -e\ncd \"${{0%/*}}\"\n{commands}\nexec '{}' \"$@\"\n", binary.display());
        // A file that this process has open for writing while another thread forks cannot be run.
        let mut write = local_command(Path::new("sh"));
        write.args(["-c", r#"printf %s "$1" >"$0" && chmod +x "$0""#]).arg(&script).arg(text);
        ensure!(write.status()?.success(), "cannot write {}", script.display());
        Self::start(script, free_port()?, vec!["--policies".into(), policies.into()], flags)
    }

    fn start(
        binary: PathBuf,
        port: u16,
        mut arguments: Vec<OsString>,
        flags: &[&str],
    ) -> anyhow::Result<Self> {
        let metrics_address = format!("127.0.0.1:{}", free_port()?);
        let addresses =
            [format!("--secure-port={port}"), format!("--metrics-bind-address={metrics_address}")];
        arguments
            .extend(addresses.map(OsString::from).into_iter().chain(["--bind-address=127.0.0.1".into()]));
        let folder = tempfile::Builder::new().prefix("stile-").tempdir()?;
        Ok(Self {
            process: spawn(&binary, &arguments, flags, folder.path().join("stile.log"))?,
            binary,
            arguments,
            url: format!("https://127.0.0.1:{port}"),
            probes: Probes {
                url: format!("http://{metrics_address}"),
                client: Client::builder().no_proxy().build()?,
            },
            _folder: folder,
        })
    }

    /// The id of the process.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Stops it with SIGTERM, and says how it ended.
    pub fn stop(&mut self) -> anyhow::Result<ExitStatus> {
        self.process.terminate()
    }

    /// Ends it with SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// The most memory that it has had resident, on Linux.
    pub fn peak_bytes(&self) -> anyhow::Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Ok(peak.context("the process has ended")?.parse::<u64>()? << 10)
    }

    /// Freezes it for a time, as a node that is short of CPU does.
    pub fn pause(&self, time: Duration) -> anyhow::Result<()> {
        self.process.signal("STOP")?;
        std::thread::sleep(time);
        self.process.signal("CONT")
    }

    /// Starts it again after [`Self::stop`] or [`Self::kill`], on the same ports, with other flags and a new log.
    pub fn start_again(&mut self, flags: &[&str]) -> anyhow::Result<()> {
        self.process = spawn(&self.binary, &self.arguments, flags, self.process.log_path().to_owned())?;
        Ok(())
    }

    /// Waits until a route of the plain listener, such as `/readyz`, answers 200.
    pub fn wait_for(&mut self, path: &str) -> anyhow::Result<()> {
        let probes = &self.probes;
        self.process.wait_until(&format!("Stile answers {path}"), || {
            probes.get(path).is_ok_and(|(status, _)| status == 200)
        })
    }

    /// The status of a route of the plain listener.
    pub fn probe(&self, path: &str) -> anyhow::Result<u16> {
        Ok(self.probes.get(path)?.0)
    }

    /// The value of one series, such as `stile_policies{policy_kind="ModRule",state="valid"}`, or 0.
    pub fn metric(&self, series: &str) -> anyhow::Result<f64> {
        let text = self.metrics()?;
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        Ok(value.map(str::parse).transpose()?.unwrap_or_default())
    }

    /// The text of `/metrics`.
    pub fn metrics(&self) -> anyhow::Result<String> {
        let (status, text) = self.probes.get("/metrics")?;
        ensure!(status == 200, "/metrics answered {status}");
        Ok(text)
    }

    /// All that it has logged.
    pub fn log(&self) -> String {
        self.process.log()
    }

    /// Where it logs to.
    pub fn log_path(&self) -> &Path {
        self.process.log_path()
    }
}

fn cluster_arguments(kubeconfig: PathBuf, url: &str) -> Vec<OsString> {
    vec!["--kubeconfig".into(), kubeconfig.into(), "--webhook-url".into(), url.into()]
}

fn spawn(binary: &Path, arguments: &[OsString], flags: &[&str], log: PathBuf) -> anyhow::Result<Process> {
    Process::start(local_command(binary).arg("serve").args(arguments).args(flags), log)
}

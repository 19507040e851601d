//! Child processes that end with their owner.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, bail, ensure};

use crate::{repository, wait_for};

/// A child that is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Starts it, with all its output in `log`.
    pub fn start(command: &mut Command, log: PathBuf) -> anyhow::Result<Self> {
        let file = std::fs::File::create(&log)?;
        let child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn();
        Ok(Self {
            child: child.with_context(|| format!("cannot start {}", command.get_program().display()))?,
            log,
        })
    }

    /// The id of the process.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    pub(crate) fn log_path(&self) -> &Path {
        &self.log
    }

    /// Waits for something that this process should bring about, and shows its log if it does not.
    pub fn wait_until(&mut self, what: &str, mut is_done: impl FnMut() -> bool) -> anyhow::Result<()> {
        let waited = wait_for(what, || match self.child.try_wait()? {
            Some(status) => bail!("it ended with {status}, before {what}"),
            None => Ok(is_done().then_some(())),
        });
        waited.with_context(|| {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let last = lines.rchunks(20).next().unwrap_or_default();
            format!("{} ends:\n{}", self.log.display(), last.join("\n"))
        })
    }

    pub(crate) fn signal(&self, name: &str) -> anyhow::Result<()> {
        let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status()?;
        ensure!(sent.success(), "cannot signal the process");
        Ok(())
    }

    pub(crate) fn terminate(&mut self) -> anyhow::Result<ExitStatus> {
        self.signal("TERM")?;
        wait_for("the process to end", || Ok(self.child.try_wait()?))
    }

    pub(crate) fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A program that talks only to loopback, whatever proxy or cluster the user's shell names.
pub fn local_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "KUBECONFIG"] {
        command.env_remove(variable).env_remove(variable.to_lowercase());
    }
    command
}

/// Where hack/tools.sh puts the tools, for the version of Kubernetes that `make KUBERNETES=...` chose.
pub fn tools_folder() -> PathBuf {
    let version = std::env::var("STILE_KUBERNETES").ok().filter(|version| !version.is_empty());
    repository().join(version.map_or(".tools/bin".to_owned(), |version| format!(".tools/bin-{version}")))
}

/// Gives a command that runs one of the pinned tools.
pub fn tool(name: &str) -> anyhow::Result<Command> {
    let path = tools_folder().join(name);
    ensure!(
        path.exists(),
        "{} is missing: hack/tools.sh installs it, as in `make control-plane`",
        path.display()
    );
    Ok(local_command(&path))
}

/// A port of loopback that nothing listens on. It is below the range that the system hands to outgoing
/// connections, one of which might otherwise take it before its server has started.
pub fn free_port() -> anyhow::Result<u16> {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    const RANGE: u32 = 12_000;
    let next = || {
        20_000 + (std::process::id().wrapping_mul(97) % RANGE + TAKEN.fetch_add(1, Ordering::Relaxed)) % RANGE
    };
    let mut ports = (0..RANGE).map(|_| next() as u16);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).context("there is no free port")
}

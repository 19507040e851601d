//! The pinned kubectl, with one kubeconfig.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::process::{local_command, tool};

/// The pinned kubectl, with one kubeconfig.
#[derive(Clone)]
pub struct Kubectl {
    kubeconfig: PathBuf,
    namespace: String,
}

/// What a command did.
#[derive(Debug)]
pub struct Output {
    /// Whether it exited with 0.
    pub succeeded: bool,
    /// The results that the command printed.
    pub stdout: String,
    /// The warnings and errors that the command printed.
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            succeeded: output.status.success(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Kubectl {
    /// The kubeconfig must be JSON, with one context.
    pub fn new(kubeconfig: PathBuf) -> Self {
        Self { kubeconfig, namespace: "default".to_owned() }
    }

    /// Gives a kubectl with another namespace for objects that name none.
    pub fn in_namespace(&self, namespace: &str) -> anyhow::Result<Self> {
        // The flag would refuse objects that name another namespace, and a context's default does not.
        let mut config: Value = serde_json::from_slice(&std::fs::read(&self.kubeconfig)?)?;
        *config.pointer_mut("/contexts/0/context/namespace").context("the kubeconfig has no context")? =
            namespace.into();
        let kubeconfig = self.kubeconfig.with_extension(format!("{namespace}.json"));
        std::fs::write(&kubeconfig, config.to_string())?;
        Ok(Self { kubeconfig, namespace: namespace.to_owned() })
    }

    /// The path of the kubeconfig that every command uses.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Runs it in the repository with these arguments, which are split at spaces, and this standard input.
    pub fn attempt(&self, arguments: &str, input: &str) -> anyhow::Result<Output> {
        let mut command = self.aimed(tool("kubectl")?);
        command.args(arguments.split(' '));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // From another thread, or a long input and a long output would wait for each other.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            Ok(child.wait_with_output()?.into())
        })
    }

    /// Runs a command that must succeed. Gives its stdout.
    pub fn run(&self, arguments: &str, input: &str) -> anyhow::Result<String> {
        let output = self.attempt(arguments, input)?;
        ensure!(output.succeeded, "kubectl {arguments} failed: {}", output.stderr);
        Ok(output.stdout)
    }

    /// Runs the pinned Helm against the same cluster. The arguments are split at spaces.
    pub fn helm(&self, arguments: &str) -> anyhow::Result<Output> {
        Ok(self.aimed(tool("helm")?).args(arguments.split(' ')).output()?.into())
    }

    /// Runs a target of the Makefile against the same cluster.
    pub fn make(&self, arguments: &[&str]) -> anyhow::Result<Output> {
        let mut make = self.aimed(local_command(Path::new("make")));
        Ok(make.env_remove("MAKEFLAGS").env_remove("STILE_NAMESPACE").args(arguments).output()?.into())
    }

    fn aimed(&self, mut command: Command) -> Command {
        command.current_dir(crate::repository()).env("KUBECONFIG", &self.kubeconfig).env("KUBERC", "off");
        command.env("KUBECACHEDIR", self.kubeconfig.with_file_name("kubectl-cache"));
        command
    }
}

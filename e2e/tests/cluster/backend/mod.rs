//! The two places where the suite runs Stile.

mod kind;
mod local;

use std::net::IpAddr;

use stile_e2e::Kubectl;

pub(crate) use kind::{VALUES, deploy, image};

/// Stile and the cluster that it serves. It logs JSON.
pub(crate) trait Backend: Send {
    /// kubectl, as the administrator.
    fn admin(&self) -> &Kubectl;
    /// Who Stile is to the API server.
    fn user(&self) -> &str;
    fn replicas(&self) -> usize;
    /// An address of this machine that Stile can reach.
    fn host(&self) -> IpAddr;
    /// Stops every replica with SIGTERM. It is an error if one does not exit with 0.
    fn stop(&mut self) -> anyhow::Result<()>;
    /// Starts it after [`Self::stop`], with more flags and a new log. It may not be ready yet.
    fn start_again(&mut self, flags: &[&str]) -> anyhow::Result<()>;
    /// Waits until a route of the plain listener answers 200 on every replica.
    fn wait_for(&mut self, path: &str) -> anyhow::Result<()>;
    /// Waits until the API server can call it.
    fn wait_until_ready(&mut self) -> anyhow::Result<()>;
    /// The status that every replica gives for a route of the plain listener.
    fn probe(&self, path: &str) -> anyhow::Result<u16>;
    /// The text of every replica's `/metrics`.
    fn metrics(&self) -> anyhow::Result<String>;
    /// All that the replicas have logged, in order of time.
    fn log(&self) -> String;

    /// One series, or 0. A counter is summed over the replicas, and a gauge is the least of theirs.
    fn metric(&self, series: &str) -> anyhow::Result<f64> {
        let text = self.metrics()?;
        let values = text.lines().filter_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        let values = values.map(str::parse).collect::<Result<Vec<f64>, _>>()?.into_iter();
        let combined =
            if series.contains("_total") { values.reduce(|a, b| a + b) } else { values.reduce(f64::min) };
        Ok(combined.unwrap_or_default())
    }
}

/// Whether `make e2e-kind` started the suite.
pub(crate) fn is_kind() -> bool {
    std::env::var_os(kind::KUBECONFIG).is_some()
}

/// A Stile that has no policies, and may not be ready yet.
pub(crate) fn start() -> anyhow::Result<Box<dyn Backend>> {
    Ok(if is_kind() { Box::new(kind::Kind::install()?) } else { Box::new(local::Local::start()?) })
}

//! One process beside a control plane on loopback, which calls it by URL.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::ensure;
use stile_e2e::{ControlPlane, Kubectl, Stile};

use super::Backend;

const JSON: &str = "--log-format=json";

pub(super) struct Local {
    stile: Stile,
    control_plane: ControlPlane,
}

impl Local {
    pub(super) fn start() -> anyhow::Result<Self> {
        let control_plane = ControlPlane::start()?;
        Ok(Self { stile: Stile::in_cluster(&control_plane, &[JSON])?, control_plane })
    }
}

impl Backend for Local {
    fn admin(&self) -> &Kubectl {
        self.control_plane.kubectl()
    }

    fn user(&self) -> &str {
        "stile"
    }

    fn replicas(&self) -> usize {
        1
    }

    fn host(&self) -> IpAddr {
        Ipv4Addr::LOCALHOST.into()
    }

    fn stop(&mut self) -> anyhow::Result<()> {
        let status = self.stile.stop()?;
        ensure!(status.success(), "Stile ended with {status}");
        Ok(())
    }

    fn start_again(&mut self, flags: &[&str]) -> anyhow::Result<()> {
        self.stile.start_again(&[&[JSON], flags].concat())
    }

    fn wait_for(&mut self, path: &str) -> anyhow::Result<()> {
        self.stile.wait_for(path)
    }

    fn wait_until_ready(&mut self) -> anyhow::Result<()> {
        self.wait_for("/readyz")
    }

    fn probe(&self, path: &str) -> anyhow::Result<u16> {
        self.stile.probe(path)
    }

    fn metrics(&self) -> anyhow::Result<String> {
        self.stile.metrics()
    }

    fn log(&self) -> String {
        self.stile.log()
    }
}

//! What can go wrong. Each fault is over when [`Run::inject`] returns, but for the harm that it has done.

use std::thread::sleep;
use std::time::Duration;

use super::Run;
use super::traffic::ABUSER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    KillOne,
    KillAll,
    RollingRestart,
    Pause,
    RestartApiServer,
    CutConnections,
    SilenceConnections,
    Partition,
    RotateCertificates,
    DamageAuthority,
    RotatePath,
    EditPolicies,
    AbusiveTenant,
}

impl Fault {
    /// Under these faults no write of a well-behaved tenant may fail.
    pub(super) const HARMLESS: [Self; 6] = [
        Self::RollingRestart,
        Self::RotateCertificates,
        Self::DamageAuthority,
        Self::RotatePath,
        Self::EditPolicies,
        Self::AbusiveTenant,
    ];
    pub(super) const HARMFUL: [Self; 7] = [
        Self::KillOne,
        Self::KillAll,
        Self::Pause,
        Self::RestartApiServer,
        Self::CutConnections,
        Self::SilenceConnections,
        Self::Partition,
    ];
}

impl Run {
    pub(super) fn inject(&mut self, fault: Fault) {
        let one = self.random.usize(..self.links.len());
        let seconds = Duration::from_secs(self.random.u64(2..=self.longest_fault_seconds));
        match fault {
            Fault::KillOne => self.kill(&[one], seconds),
            Fault::KillAll => self.kill(&[0, 1], seconds / 2),
            Fault::RollingRestart => self.restart_one_by_one(),
            Fault::Pause => self.fleet.replicas[one].pause(seconds).unwrap(),
            Fault::RestartApiServer => self.fleet.control_plane.restart_api_server().unwrap(),
            Fault::CutConnections => {
                for link in self.links.iter().chain([&self.fleet.balancer.link]) {
                    link.cut();
                }
            }
            Fault::SilenceConnections => {
                for link in self.links.iter().chain([&self.fleet.balancer.link]) {
                    link.silence();
                }
            }
            Fault::Partition => {
                self.links[one].go_down();
                sleep(seconds);
                self.links[one].come_up();
            }
            Fault::RotateCertificates => self.patch_secret(r#"{"data":{"ca.key":null}}"#),
            Fault::DamageAuthority => self.patch_secret(r#"{"stringData":{"ca.crt":"damaged"}}"#),
            Fault::RotatePath => {
                let annotation = format!("stile.dev/rotate-path={}", self.random.u64(..));
                self.insist(
                    &format!("annotate --overwrite validatingwebhookconfiguration stile {annotation}"),
                    "",
                );
            }
            Fault::EditPolicies => {
                for _ in 0..5 {
                    self.edit_policies();
                }
            }
            Fault::AbusiveTenant => self.abuse(seconds),
        }
    }

    /// They come back on the same addresses, as containers do.
    fn kill(&mut self, replicas: &[usize], time: Duration) {
        self.note_memory();
        for replica in replicas {
            self.fleet.replicas[*replica].kill();
        }
        sleep(time);
        for replica in replicas {
            self.start_again(*replica);
        }
    }

    fn restart_one_by_one(&mut self) {
        self.note_memory();
        for replica in 0..self.links.len() {
            assert!(self.fleet.replicas[replica].stop().unwrap().success());
            self.start_again(replica);
            self.fleet.replicas[replica].wait_for("/readyz").unwrap();
            self.fleet.balancer.add(&self.fleet.replicas[replica]);
        }
    }

    fn start_again(&mut self, replica: usize) {
        let flags: Vec<_> = self.fleet.flags.iter().map(String::as_str).collect();
        self.fleet.replicas[replica].start_again(&flags).unwrap();
        self.fleet.replicas[replica].wait_for("/healthz").unwrap();
    }

    fn patch_secret(&self, patch: &str) {
        self.insist(&format!("patch secret stile-tls -n stile-system --type merge --patch {patch}"), "");
    }

    /// Costly patterns, a status that cannot be written, and a flood of writes to a rule that runs to its budget.
    fn abuse(&mut self, time: Duration) {
        let round = self.random.u32(..);
        let costly = |number| {
            let criteria = (0..5).map(|last| {
                format!(r"{{select: $.data.text, matchRegex: '^[\pL\pN_-]{{1,63}}{round}{number}{last}$'}}")
            });
            format!(
                "---\n{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{name: costly-{number}, namespace: {ABUSER}}},
                  spec: {{type: Reject, match: [{{select: $.kind, matchValue: ConfigMap}}, {}]}}}}\n",
                criteria.collect::<Vec<_>>().join(", ")
            )
        };
        // Whether these are admitted is the tenant's own affair.
        let policies: String = (0..60).map(costly).collect();
        self.fleet.control_plane.kubectl().attempt("apply --server-side -f -", &policies).unwrap();
        let _flood = self.traffic.flood(&mut self.random);
        sleep(time);
    }
}

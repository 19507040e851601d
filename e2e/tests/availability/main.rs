//! Several replicas behind one address, as behind a Service, while things go wrong around them.

#![cfg(test)]

mod api;
mod background;
mod balancer;
mod chaos;
mod connections;
mod damage;
mod flood;
mod rotation;
mod stale;
mod upgrade;
mod writer;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use balancer::Balancer;
use serde_json::Value;
use stile_e2e::{ControlPlane, Link, Stile, called_path, review_status, stile_binary, wait_for};
use writer::Writer;

/// This policy fails closed, and appends, so an object shows whether it ran once, twice or not at all.
const POLICY: &str = "---
{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: mark}, spec: {
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}],
  overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/finalizers/-, value: example.com/marked}]}}]}}";

struct Fleet {
    replicas: Vec<Stile>,
    balancer: Balancer,
    control_plane: ControlPlane,
    /// What the next replica runs.
    binary: PathBuf,
    flags: Vec<String>,
    _turn: MutexGuard<'static, ()>,
}

/// One control plane runs at a time.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

impl Fleet {
    fn start(flags: &[&str]) -> Self {
        let turn = take_turn();
        let mut fleet = Self::empty(ControlPlane::start().unwrap(), Balancer::start(), flags, turn);
        fleet.add_replicas(2);
        fleet.enforce(POLICY);
        fleet
    }

    fn empty(
        control_plane: ControlPlane,
        balancer: Balancer,
        flags: &[&str],
        turn: MutexGuard<'static, ()>,
    ) -> Self {
        let flags = ["--shutdown-delay=3s"].iter().chain(flags).map(|flag| flag.to_string()).collect();
        Self {
            replicas: Vec::new(),
            balancer,
            control_plane,
            binary: stile_binary().unwrap(),
            flags,
            _turn: turn,
        }
    }

    /// Starts them all at once.
    fn add_replicas(&mut self, count: usize) {
        let flags: Vec<_> = self.flags.iter().map(String::as_str).collect();
        let start =
            |_| Stile::replica(&self.binary, &self.control_plane, &self.balancer.url, &flags).unwrap();
        for mut replica in (0..count).map(start).collect::<Vec<_>>() {
            replica.wait_for("/readyz").unwrap();
            self.balancer.add(&replica);
            self.replicas.push(replica);
        }
    }

    /// Starts a replica that reaches the API server through `link`, and waits until it is ready.
    fn replica_behind(&self, link: &Link) -> Stile {
        let kubeconfig = self.control_plane.kubeconfig_through(link).unwrap();
        let flags: Vec<_> = self.flags.iter().map(String::as_str).collect();
        let mut replica = Stile::with_kubeconfig(kubeconfig, Some(&self.balancer.url), &flags).unwrap();
        replica.wait_for("/readyz").unwrap();
        replica
    }

    fn enforce(&self, policy: &str) {
        self.control_plane.kubectl().run("apply -f -", policy).unwrap();
        self.control_plane.kubectl().run("wait --for condition=Ready --timeout 60s -f -", policy).unwrap();
        // `Ready` speaks for the leader alone.
        let agree = || self.metric("stile_policy_set_hash").windows(2).all(|pair| pair[0] == pair[1]);
        wait_for("the replicas to agree", || Ok(agree().then_some(()))).unwrap();
    }

    fn run(&self, arguments: &str) {
        self.control_plane.kubectl().run(arguments, "").unwrap();
    }

    fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.control_plane.kubectl().run(&format!("get {what} -o json"), "").unwrap())
            .unwrap()
    }

    fn metric(&self, series: &str) -> Vec<f64> {
        self.replicas.iter().map(|replica| replica.metric(series).unwrap()).collect()
    }

    fn leader(&self) -> usize {
        wait_for("a leader", || Ok(self.metric("stile_leader").iter().position(|leads| *leads == 1.0)))
            .unwrap()
    }

    /// The path of the first mutating entry.
    fn path(&self) -> String {
        called_path(&self.get("mutatingwebhookconfiguration stile")["webhooks"][0])
    }

    /// What each replica answers to a review that comes straight to it.
    fn statuses(&self, path: &str) -> Vec<u16> {
        self.replicas
            .iter()
            .map(|replica| review_status(&format!("{}{path}", replica.url)).unwrap())
            .collect()
    }

    /// The path, once the rotations that follow a start or a failure are over.
    fn settled_path(&self) -> String {
        let (mut path, mut changed) = (self.path(), Instant::now());
        let settled = wait_for("the path to settle", || {
            std::thread::sleep(Duration::from_millis(500));
            if std::mem::replace(&mut path, self.path()) != path {
                changed = Instant::now();
            }
            // A replica holds a request for a new path back for up to five seconds.
            Ok((changed.elapsed() > Duration::from_secs(6)).then(|| path.clone()))
        });
        settled.unwrap()
    }

    fn authorities(&self) -> Value {
        self.get("mutatingwebhookconfiguration stile")["webhooks"][0]["clientConfig"]["caBundle"].take()
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        for replica in self.replicas.iter().filter(|_| std::thread::panicking()) {
            let log = replica.log();
            eprintln!(
                "{}:\n{}",
                replica.url,
                log.lines().filter(|line| !line.contains("rule applied")).collect::<Vec<_>>().join("\n")
            );
        }
    }
}

#[test]
fn steady_writes_are_all_mutated_through_restarts_and_a_rotation() {
    let mut fleet = Fleet::start(&["--certificate-validity=90s"]);
    let writer = Writer::start(&fleet.control_plane);
    let first_authority = fleet.authorities();
    let serving = r#"stile_certificate_expiry_timestamp_seconds{certificate="serving"}"#;
    let first_expiry = fleet.metric(serving);
    assert_eq!(first_expiry[0], first_expiry[1], "replicas that start together share one certificate");

    writer.wait_for_more(200);
    for _ in 0..2 {
        fleet.add_replicas(1);
        assert!(fleet.replicas.remove(0).stop().unwrap().success());
        writer.wait_for_more(200);
    }

    // Taking the key away brings the rotation forward.
    let remove_key = r#"patch secret stile-tls -n stile-system --type json --patch [{"op":"remove","path":"/data/ca.key"}]"#;
    fleet.control_plane.kubectl().run(remove_key, "").unwrap();
    let has_rotated = || {
        std::thread::sleep(Duration::from_secs(1));
        let authorities = fleet.authorities();
        let pem = openssl::base64::decode_block(authorities.as_str().unwrap()).unwrap();
        authorities != first_authority && openssl::x509::X509::stack_from_pem(&pem).unwrap().len() == 1
    };
    wait_for("the rotation", || Ok(has_rotated().then_some(()))).unwrap();
    assert!(fleet.metric(serving).iter().all(|expiry| *expiry > first_expiry[0]));
    writer.wait_for_more(200);
    assert_eq!(writer.refusals(), Vec::<String>::new());

    fleet.control_plane.restart_api_server().unwrap();
    writer.wait_for_more(200);
    fleet.enforce(&POLICY.replace("name: mark", "name: later").replace("ConfigMap", "Secret"));
    writer.finish(2000);
}

#[test]
fn another_replica_takes_over_from_a_leader_that_is_killed() {
    let mut fleet = Fleet::start(&[]);
    let writer = Writer::start(&fleet.control_plane);
    writer.wait_for_more(100);
    let leader = fleet.leader();
    assert_eq!(fleet.metric("stile_leader").iter().sum::<f64>(), 1.0);
    drop(fleet.replicas.remove(leader));

    fleet.enforce(&POLICY.replace("name: mark", "name: later").replace("ConfigMap", "Secret"));
    assert_eq!((fleet.metric("stile_leader"), fleet.metric("stile_registered")), (vec![1.0], vec![1.0]));
    writer.wait_for_more(100);
    writer.finish(200);

    // With every replica dead, a new one starts unaided.
    fleet.replicas.clear();
    fleet.add_replicas(1);
    fleet.enforce(&POLICY.replace("name: mark", "name: last").replace("ConfigMap", "Service"));
}

#[test]
fn an_idle_stile_writes_nothing_but_its_leases() {
    let fleet = Fleet::start(&[]);
    fleet.settled_path();
    let writes = || {
        let metrics = fleet.control_plane.kubectl().run("get --raw /metrics", "").unwrap();
        let is_write = |line: &&str| {
            ["POST", "PUT", "PATCH", "APPLY", "DELETE"]
                .iter()
                .any(|verb| line.contains(&format!("verb=\"{verb}\"")))
        };
        let is_stiles = |line: &&str| {
            ["webhookconfigurations", "policies\"", "modrules", "\"secrets\"", "\"pods\""]
                .iter()
                .any(|part| line.contains(part))
        };
        metrics
            .lines()
            .filter(|line| line.starts_with("apiserver_request_total"))
            .filter(is_write)
            .filter(is_stiles)
            .collect::<String>()
    };
    let (lease, contact) = (
        "lease stile -n stile-system",
        r#"stile_watch_last_contact_timestamp_seconds{policy_kind="ModRule"}"#,
    );
    let (before, lease_before, contact_before) = (writes(), fleet.get(lease), fleet.metric(contact));
    assert!(before.contains("mutatingwebhookconfigurations"), "{before}");

    // Long enough for the Secret to be read again, and for the quiet watches to be probed.
    wait_for("a probe", || {
        Ok(fleet.metric(contact).iter().zip(&contact_before).all(|(now, then)| now > then).then_some(()))
    })
    .unwrap();
    assert_eq!(writes(), before);
    let lease = fleet.get(lease);
    assert_eq!(lease["spec"]["holderIdentity"], lease_before["spec"]["holderIdentity"]);
    assert_ne!(lease["spec"]["renewTime"], lease_before["spec"]["renewTime"]);
}

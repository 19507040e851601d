//! Two replicas under steady writes and a seeded mix of faults. `make chaos` sets the variables for a long run.
//!
//! The run goes in rounds: a few faults, and then a wait until Stile has shown that it is whole again. The seed fixes
//! the faults and the objects, though not how they fall together in time.

mod faults;
mod generated;
mod traffic;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stile_e2e::{ControlPlane, Link, REVIEW, trusting_client, wait_for};

use crate::api::Api;
use crate::balancer::Balancer;
use crate::{Fleet, take_turn};
use faults::Fault;
use generated::Generated;
use traffic::{ABUSER, TENANTS, Traffic};

const MAX_RECOVERY: Duration = Duration::from_secs(60);
/// This many right writes in a row from each tenant have gone to both replicas.
const STREAK: usize = 20;

struct Run {
    // The writers stop before the servers do.
    traffic: Traffic,
    generated: Generated,
    fleet: Fleet,
    /// The relays from each replica to the API server.
    links: [Link; 2],
    random: fastrand::Rng,
    longest_fault_seconds: u64,
    rounds: usize,
    edition: u64,
    peak_bytes: u64,
    /// How often a trigger, the source or a generated object has been changed.
    changes: usize,
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[test]
fn no_write_is_admitted_unchecked_and_every_fault_is_survived() {
    let (seed, goal) = (setting("CHAOS_SEED").unwrap_or(1), setting("CHAOS_WRITES"));
    println!("The seed is {seed}.");
    let (started, mut run) = (Instant::now(), Run::start(seed, if goal.is_some() { 20 } else { 5 }));
    let mut recoveries = BTreeMap::<Fault, Vec<Duration>>::new();
    let mut longest_repair = Duration::ZERO;
    while recoveries.is_empty() || (run.traffic.tally().admitted as u64) < goal.unwrap_or(1000) {
        for faults in run.deal(goal.is_some()) {
            let recovery = run.play(&faults);
            let admitted = run.traffic.tally().admitted;
            println!("{faults:?}: whole again after {recovery:.1?}, with {admitted} writes admitted");
            assert!(recovery <= MAX_RECOVERY, "that took too long");
            let recovered = Instant::now();
            run.generated.check();
            longest_repair = longest_repair.max(recovered.elapsed());
            for fault in faults {
                recoveries.entry(fault).or_default().push(recovery);
            }
        }
    }

    run.note_memory();
    let tally = run.traffic.finish();
    assert!(tally.refused > 0, "no forbidden object reached the check");
    assert!(run.changes > 0, "no trigger was changed");
    println!("\n| Fault | Times | Longest recovery |\n|---|---|---|");
    for (fault, times) in recoveries {
        println!("| {fault:?} | {} | {:.1?} |", times.len(), times.iter().max().unwrap());
    }
    println!(
        "\nIn {:.0?}: {} writes admitted, none of them wrongly; {} forbidden ones refused; {} failed during faults. \
         A replica took at most {} MiB.",
        started.elapsed(),
        tally.admitted,
        tally.refused,
        tally.failed,
        run.peak_bytes >> 20
    );
    println!(
        "Through {} changes, the generated objects were the wanted ones at most {longest_repair:.1?} after a recovery.",
        run.changes
    );
}

impl Run {
    fn start(seed: u64, longest_fault_seconds: u64) -> Self {
        let turn = take_turn();
        let control_plane = ControlPlane::start().unwrap();
        let links = [(); 2].map(|()| Link::to(control_plane.address()).unwrap());
        // A rotation then takes two minutes, and so goes on through the faults that follow.
        let mut fleet = Fleet::empty(control_plane, Balancer::start(), &["--certificate-validity=10m"], turn);
        for link in &links {
            let replica = fleet.replica_behind(link);
            fleet.balancer.add(&replica);
            fleet.replicas.push(replica);
        }

        let kubectl = fleet.control_plane.kubectl();
        kubectl.run("apply -f -", &settings(0)).unwrap();
        for tenant in TENANTS.iter().chain([&ABUSER]) {
            kubectl.run(&format!("create namespace {tenant}"), "").unwrap();
            fleet.enforce(&tenants_policy(tenant, "ConfigMap"));
        }
        fleet.enforce(&policies(0));
        let generated = Generated::start(&fleet, seed);
        kubectl.run("apply -f -", include_str!("abuse.yaml")).unwrap();

        let mut random = fastrand::Rng::with_seed(seed);
        let traffic = Traffic::start(&Api::new(&fleet.control_plane), &mut random);
        let mut run = Self {
            traffic,
            generated,
            fleet,
            links,
            random,
            longest_fault_seconds,
            rounds: 0,
            edition: 0,
            peak_bytes: 0,
            changes: 0,
        };
        run.recover();
        run
    }

    /// Rounds in which every fault comes up. The harmless ones have one to themselves, since no write may fail there.
    fn deal(&mut self, is_long: bool) -> Vec<Vec<Fault>> {
        let mut harmless = Fault::HARMLESS.to_vec();
        let mut mixed = Fault::HARMFUL.to_vec();
        mixed.extend(harmless.iter().filter(|_| is_long));
        self.random.shuffle(&mut harmless);
        self.random.shuffle(&mut mixed);
        let mut rounds = vec![harmless];
        while !mixed.is_empty() {
            let size = if is_long { self.random.usize(1..=3) } else { 4 };
            rounds.push(mixed.split_off(mixed.len().saturating_sub(size)));
        }
        rounds
    }

    /// Gives the time from the end of the last fault until Stile is whole.
    fn play(&mut self, faults: &[Fault]) -> Duration {
        let failed_before = self.traffic.tally().failed;
        let changes = self.generated.start_changes();
        for fault in faults {
            self.inject(*fault);
        }
        let ended = Instant::now();
        self.changes += changes.finish();
        self.recover();
        let tally = self.traffic.tally();
        if faults.iter().all(|fault| Fault::HARMLESS.contains(fault)) {
            assert_eq!(tally.failed - failed_before, 0, "under {faults:?}: {}", tally.last_failure);
        }
        ended.elapsed()
    }

    /// Waits until an edit of a policy and of a ConfigMap is in force on both replicas, the leader has registered a
    /// kind and written a status, and every tenant's writes pass.
    fn recover(&mut self) {
        self.edit_policies();
        let edition = self.edition;
        self.rounds += 1;
        let kind = ["Secret", "ServiceAccount"][self.rounds % 2];
        let probe = tenants_policy("default", kind);
        self.insist("apply -f -", &probe);
        let plural = format!("\"{}s\"", kind.to_lowercase());
        self.wait_until("a new kind is registered", || {
            self.insist("get mutatingwebhookconfiguration stile -o json", "").contains(&plural)
        });
        self.insist("wait --for condition=Ready --timeout 5s -f -", &probe);
        self.wait_until("the replicas agree, and one leads", || {
            let hashes = self.fleet.metric("stile_policy_set_hash");
            hashes[0] == hashes[1] && self.fleet.metric("stile_leader").iter().sum::<f64>() == 1.0
        });
        for replica in 0..self.links.len() {
            self.wait_until("each replica has the new edition", || self.edition_on(replica) == Some(edition));
        }
        self.traffic.tally().streaks.clear();
        self.wait_until("every tenant's writes pass", || {
            let tally = self.traffic.tally();
            TENANTS.iter().all(|tenant| tally.streaks.get(tenant) >= Some(&STREAK))
        });
        self.traffic.tally().floor = edition;
    }

    /// What one replica does to an object, whichever the balancer would choose.
    fn edition_on(&self, replica: usize) -> Option<u64> {
        let mut review: Value = serde_json::from_str(REVIEW).unwrap();
        let object = &mut review["request"]["object"];
        object["metadata"]["labels"] = json!({"chaos": "covered"});
        object["data"] = json!({"text": "text"});
        let mut object = object.clone();
        let url = format!("{}{}", self.fleet.replicas[replica].url, self.fleet.path());
        let reply: Value = trusting_client().unwrap().post(url).json(&review).send().ok()?.json().ok()?;
        let patch = openssl::base64::decode_block(reply["response"]["patch"].as_str()?).unwrap();
        json_patch::patch(&mut object, &serde_json::from_slice::<json_patch::Patch>(&patch).unwrap())
            .unwrap();
        traffic::edition_of(&object)
    }

    fn edit_policies(&mut self) {
        self.edition += 1;
        self.insist("apply -f -", &format!("{}\n---\n{}", settings(self.edition), policies(self.edition)));
    }

    /// Runs kubectl until it succeeds, as a GitOps tool would.
    fn insist(&self, arguments: &str, input: &str) -> String {
        let mut last = Ok(String::new());
        let waited = wait_for(arguments, || {
            last = self.fleet.control_plane.kubectl().run(arguments, input);
            Ok(last.is_ok().then_some(()))
        });
        last.and_then(|output| waited.map(|()| output)).unwrap()
    }

    fn wait_until(&self, what: &str, is_so: impl Fn() -> bool) {
        let waited = wait_for(what, || {
            std::thread::sleep(Duration::from_millis(100));
            Ok(is_so().then_some(()))
        });
        waited.unwrap_or_else(|error| {
            panic!("{error}; the last failure: {}", self.traffic.tally().last_failure)
        });
    }

    fn note_memory(&mut self) {
        let peaks = self.fleet.replicas.iter().map(|replica| replica.peak_bytes().unwrap());
        self.peak_bytes = peaks.fold(self.peak_bytes, u64::max);
    }
}

fn policies(edition: u64) -> String {
    include_str!("policies.yaml").replace("EDITION", &edition.to_string())
}

fn settings(edition: u64) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}, data: {{edition: '{edition}'}}}}"
    )
}

fn tenants_policy(namespace: &str, kind: &str) -> String {
    format!(
        "---\n{{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: OverridePolicy, metadata: {{name: tenant, namespace: {namespace}}}, spec: {{
          resourceSelectors: [{{apiVersion: v1, kind: {kind}, labelSelector: {{matchLabels: {{chaos: covered}}}}}}],
          overrideRules: [{{overriders: {{plaintext: [{{op: add, path: /data/tenant, value: {namespace}}}]}}}}]}}}}"
    )
}

//! Writes from several namespaces, each of which is held to what the policies say.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::api::Api;

pub(super) const TENANTS: [&str; 3] = ["shop", "bank", "lab"];
pub(super) const ABUSER: &str = "abuser";

const WRITERS_PER_TENANT: usize = 2;
const ABUSIVE_WRITERS: usize = 40;
const WRITES_PER_OBJECT: usize = 8;
const LARGE_BYTES: usize = 100 << 10;
/// While writes fail at once, they would otherwise take all of the CPU.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);
/// Bounds the traffic of a run that hangs.
const MAX_OBJECTS_PER_WRITER: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) admitted: usize,
    /// Forbidden objects that the check refused.
    pub(super) refused: usize,
    /// How many writes of well-behaved tenants failed for another reason, and the last such reason.
    pub(super) failed: usize,
    pub(super) last_failure: String,
    pub(super) wrong: Vec<String>,
    /// No write that starts from now on may show an earlier edition of the policy or of the setting.
    pub(super) floor: u64,
    /// For each tenant, how many writes have been admitted since one failed.
    pub(super) streaks: BTreeMap<&'static str, usize>,
}

/// Writers that stop when this is dropped.
pub(super) struct Traffic {
    api: Api,
    tally: Arc<Mutex<Tally>>,
    is_over: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

struct Writer {
    api: Api,
    namespace: &'static str,
    tally: Arc<Mutex<Tally>>,
    random: fastrand::Rng,
}

impl Traffic {
    pub(super) fn start(api: &Api, random: &mut fastrand::Rng) -> Self {
        Self::with(api, Arc::default(), &TENANTS.repeat(WRITERS_PER_TENANT), random)
    }

    /// Many writes at once to the abusive tenant's slow rule. Those that are admitted are judged like any other.
    pub(super) fn flood(&self, random: &mut fastrand::Rng) -> Self {
        Self::with(&self.api, self.tally.clone(), &[ABUSER; ABUSIVE_WRITERS], random)
    }

    fn with(
        api: &Api,
        tally: Arc<Mutex<Tally>>,
        namespaces: &[&'static str],
        random: &mut fastrand::Rng,
    ) -> Self {
        let is_over = Arc::new(AtomicBool::new(false));
        let start = |namespace: &&'static str| {
            let mut writer =
                Writer { api: api.clone(), namespace, tally: tally.clone(), random: random.fork() };
            let is_over = is_over.clone();
            std::thread::spawn(move || {
                for _ in (0..MAX_OBJECTS_PER_WRITER).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                    writer.use_an_object();
                }
            })
        };
        let threads = namespaces.iter().map(start).collect();
        Self { api: api.clone(), tally, is_over, threads }
    }

    /// Panics as soon as a write has been admitted as it should not be.
    pub(super) fn tally(&self) -> MutexGuard<'_, Tally> {
        let wrong = self.tally.lock().unwrap().wrong.first().cloned();
        assert_eq!(wrong, None, "a write was admitted unchecked or unpatched");
        self.tally.lock().unwrap()
    }

    /// Stops, and judges what is stored. An object stays after a failed write, which may have been admitted although
    /// its reply was lost.
    pub(super) fn finish(mut self) -> Tally {
        self.stop();
        let stored = self.api.call(Method::GET, "/api/v1/configmaps?labelSelector=chaos", None).unwrap();
        let wrong = stored["items"].as_array().unwrap().iter().filter_map(|object| fault_of(object, 0));
        self.tally.lock().unwrap().wrong.extend(wrong);
        std::mem::take(&mut self.tally())
    }

    fn stop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            assert!(thread.join().is_ok() || std::thread::panicking(), "a writer panicked");
        }
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Writer {
    /// Creates it, replaces it a few times, and deletes it.
    fn use_an_object(&mut self) {
        let name = format!("chaos-{:016x}", self.random.u64(..));
        let collection = format!("/api/v1/namespaces/{}/configmaps", self.namespace);
        let own = format!("{collection}/{name}");
        let mut exists = false;
        for _ in 0..WRITES_PER_OBJECT {
            let (object, floor) = (self.object(&name), self.tally.lock().unwrap().floor);
            let (method, path) = if exists { (Method::PUT, &own) } else { (Method::POST, &collection) };
            let answer = self.api.call(method, path, Some(&object));
            exists |= answer.is_ok();
            if !self.count(&object, answer, floor) {
                return std::thread::sleep(PAUSE_AFTER_FAILURE);
            }
        }
        // One that cannot be deleted is judged again at the end.
        let _ = self.api.call(Method::DELETE, &own, None);
    }

    fn object(&mut self, name: &str) -> Value {
        let mut data = json!({"text": "text", "serial": self.random.u64(..).to_string()});
        if self.random.usize(..10) == 0 {
            data["forbidden"] = "yes".into();
        }
        if self.random.usize(..if self.namespace == ABUSER { 2 } else { 50 }) == 0 {
            data["padding"] = "x".repeat(LARGE_BYTES).into();
        }
        if self.namespace == ABUSER && self.random.usize(..4) > 0 {
            data["items"] = (0..3000).map(|item| format!("{item},")).collect::<String>().into();
        }
        json!({"metadata": {"name": name, "labels": {"chaos": "covered"}}, "data": data})
    }

    /// Whether the write got the policies' answer.
    fn count(&self, sent: &Value, answer: Result<Value, String>, floor: u64) -> bool {
        let mut tally = self.tally.lock().unwrap();
        match answer {
            Ok(object) => {
                tally.admitted += 1;
                tally.wrong.extend(fault_of(&object, floor));
                *tally.streaks.entry(self.namespace).or_default() += 1;
            }
            Err(cause) if sent["data"]["forbidden"] == "yes" && cause.contains("this one is forbidden") => {
                tally.refused += 1;
            }
            Err(_) if self.namespace == ABUSER => return false,
            Err(cause) => {
                tally.failed += 1;
                tally.last_failure = cause;
                tally.streaks.remove(self.namespace);
                return false;
            }
        }
        true
    }
}

/// The earlier of the policy's and the setting's.
pub(super) fn edition_of(object: &Value) -> Option<u64> {
    let [policy, setting] = ["edition", "setting"].map(|key| object["data"][key].as_str()?.parse().ok());
    policy.min(setting)
}

fn fault_of(object: &Value, floor: u64) -> Option<String> {
    let (data, namespace) = (&object["data"], &object["metadata"]["namespace"]);
    let fault = if data.get("forbidden").is_some() {
        "it is forbidden"
    } else if data["text"] != "marked text" {
        "it does not have its prefix once"
    } else if data["tenant"] != *namespace {
        "it lacks its own tenant's mark"
    } else if edition_of(object) < Some(floor) {
        "its edition is missing, or older than one that was in force"
    } else {
        return None;
    };
    let shown = ["text", "tenant", "edition", "setting"].map(|key| format!("{key}={}", data[key]));
    Some(format!("{namespace}/{}: {fault} ({})", object["metadata"]["name"], shown.join(", ")))
}

#[test]
fn each_way_of_being_wrong_is_noticed() {
    let right = json!({"metadata": {"namespace": "shop"},
        "data": {"text": "marked text", "tenant": "shop", "edition": "3", "setting": "4"}});
    assert_eq!(fault_of(&right, 3), None);
    let changes = [
        ("forbidden", json!("yes")),
        ("text", json!("text")),
        ("text", json!("marked marked text")),
        ("tenant", json!("bank")),
        ("edition", json!("2")),
        ("setting", json!(null)),
    ];
    for (key, value) in changes {
        let mut wrong = right.clone();
        wrong["data"][key] = value;
        assert!(fault_of(&wrong, 3).is_some(), "{wrong}");
    }
}

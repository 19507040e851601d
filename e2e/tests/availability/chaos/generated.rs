//! Synchronized objects, whose triggers and source change during the faults. Each trigger wants a ConfigMap with its
//! own value, and a copy of one Secret.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use stile_e2e::wait_for;

use crate::Fleet;
use crate::api::Api;

const SET_UP: &str = "---
{apiVersion: v1, kind: Namespace, metadata: {name: generated}}
---
{apiVersion: v1, kind: Secret, metadata: {name: source}, stringData: {value: first}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
  metadata: {name: generated, labels: {stile.dev/aggregate-to-background: 'true'}},
  rules: [{apiGroups: [''], resources: [serviceaccounts], verbs: [get, list, watch]},
    {apiGroups: [''], resources: [configmaps, secrets], verbs: [get, list, watch, create, update, delete]}]}";

const NAMESPACE: &str = "/api/v1/namespaces/generated";
const SOURCE: &str = "/api/v1/namespaces/default/secrets/source";
const RESOURCES: [&str; 2] = ["configmaps", "secrets"];
/// There are this many triggers that always match, and as many that come and go.
const TRIGGERS: usize = 8;
const LASTING: &str = "lasting-";
const PASSING: &str = "passing-";
const PAUSE: Duration = Duration::from_millis(250);
/// Some faults take no time, and do their harm afterwards.
const CHANGES_AFTER_THE_FAULTS: usize = 6;

/// One field of each object, by `RESOURCE/NAME`.
type Fields = BTreeMap<String, Value>;

pub(super) struct Generated {
    api: Api,
    random: fastrand::Rng,
    /// The uids that the objects of the lasting triggers had at the start.
    uids: Fields,
}

/// A thread that makes changes.
pub(super) struct Changes {
    /// Dropping it tells the thread that the faults are over.
    faults: mpsc::Sender<()>,
    thread: JoinHandle<usize>,
}

struct Changer {
    api: Api,
    random: fastrand::Rng,
}

impl Generated {
    pub(super) fn start(fleet: &Fleet, seed: u64) -> Self {
        let kubectl = fleet.control_plane.kubectl();
        kubectl.run("apply -f -", SET_UP).unwrap();
        wait_for("the rights", || Ok(kubectl.run("auth can-i delete secrets --as stile", "").ok())).unwrap();
        fleet.enforce(include_str!("generated.yaml"));

        let (api, mut random) = (Api::new(&fleet.control_plane), fastrand::Rng::with_seed(seed));
        let mut changer = Changer { api: api.clone(), random: random.fork() };
        for number in 0..TRIGGERS {
            for prefix in [LASTING, PASSING] {
                changer.write_trigger(&format!("{prefix}{number}"), "yes").unwrap();
            }
        }
        let mut generated = Self { api, random, uids: Fields::new() };
        generated.wait_until_wanted();
        generated.uids = generated.lasting_uids();
        assert_eq!(generated.uids.len(), TRIGGERS * RESOURCES.len());
        generated
    }

    pub(super) fn start_changes(&mut self) -> Changes {
        let mut changer = Changer { api: self.api.clone(), random: self.random.fork() };
        let (faults, end_of_faults) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut made = 0;
            while end_of_faults.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                made += usize::from(changer.change().is_ok());
            }
            made + (0..CHANGES_AFTER_THE_FAULTS).filter(|_| changer.change().is_ok()).count()
        });
        Changes { faults, thread }
    }

    /// Waits until the objects are exactly the wanted ones, and checks that none was lost and made anew.
    pub(super) fn check(&self) {
        self.wait_until_wanted();
        assert_eq!(self.lasting_uids(), self.uids, "an object that stayed wanted was deleted");
    }

    fn wait_until_wanted(&self) {
        let waited = wait_for("the wanted objects", || {
            std::thread::sleep(Duration::from_millis(100));
            Ok((self.stored("/data") == self.wanted()).then_some(()))
        });
        waited.unwrap_or_else(|error| {
            panic!("{error}\nstored: {}\nwanted: {}", json!(self.stored("/data")), json!(self.wanted()))
        });
    }

    /// The `data` of each wanted object. It is worked out from the cluster, since a change that failed may be stored.
    fn wanted(&self) -> Fields {
        let source = self.api.call(Method::GET, SOURCE, None).unwrap();
        let mut wanted = Fields::new();
        for (name, trigger) in self.list("serviceaccounts?labelSelector=wanted=yes") {
            let value = &trigger["metadata"]["labels"]["value"];
            wanted.insert(format!("configmaps/{name}"), json!({"value": value}));
            wanted.insert(format!("secrets/{name}"), source["data"].clone());
        }
        wanted
    }

    fn lasting_uids(&self) -> Fields {
        let mut uids = self.stored("/metadata/uid");
        uids.retain(|name, _| name.contains(LASTING));
        uids
    }

    /// Nothing else is in the namespace, so an object counts even if it has lost its labels.
    fn stored(&self, pointer: &str) -> Fields {
        let mut stored = Fields::new();
        for resource in RESOURCES {
            for (name, object) in self.list(resource) {
                stored.insert(format!("{resource}/{name}"), json!(object.pointer(pointer)));
            }
        }
        stored
    }

    fn list(&self, query: &str) -> Vec<(String, Value)> {
        let list = self.api.call(Method::GET, &format!("{NAMESPACE}/{query}"), None).unwrap();
        let named = |item: &Value| (item["metadata"]["name"].as_str().unwrap().to_owned(), item.clone());
        list["items"].as_array().unwrap().iter().map(named).collect()
    }
}

impl Changes {
    /// Gives the number of changes that the API server has confirmed.
    pub(super) fn finish(self) -> usize {
        drop(self.faults);
        self.thread.join().unwrap()
    }
}

impl Changer {
    fn change(&mut self) -> Result<Value, String> {
        let number = self.random.usize(..TRIGGERS);
        let (lasting, passing) = (format!("{LASTING}{number}"), format!("{PASSING}{number}"));
        let resource = self.random.choice(RESOURCES).unwrap();
        // The source changes seldom, since that has every trigger looked at, which would hide a change that was missed.
        match self.random.usize(..24) {
            0 => self.set_data(SOURCE),
            1..4 => self.set_data(&format!("{NAMESPACE}/{resource}/{lasting}")),
            4..7 => self.delete(resource, &passing),
            7..11 => self.write_trigger(&lasting, "yes"),
            11..14 => self.delete("serviceaccounts", &passing),
            14..17 => self.write_trigger(&passing, "no"),
            _ => self.write_trigger(&passing, "yes"),
        }
    }

    /// Replaces a trigger, or else creates it.
    fn write_trigger(&mut self, name: &str, wanted: &str) -> Result<Value, String> {
        let labels = json!({"wanted": wanted, "value": self.new_value()});
        let trigger = json!({"metadata": {"name": name, "labels": labels}});
        let collection = format!("{NAMESPACE}/serviceaccounts");
        let replaced = self.api.call(Method::PUT, &format!("{collection}/{name}"), Some(&trigger));
        replaced.or_else(|_| self.api.call(Method::POST, &collection, Some(&trigger)))
    }

    fn set_data(&mut self, path: &str) -> Result<Value, String> {
        let mut object = self.api.call(Method::GET, path, None)?;
        object["data"]["value"] = self.new_value().into();
        self.api.call(Method::PUT, path, Some(&object))
    }

    fn delete(&self, resource: &str, name: &str) -> Result<Value, String> {
        self.api.call(Method::DELETE, &format!("{NAMESPACE}/{resource}/{name}"), None)
    }

    /// Eight letters fit a label, and are also the base64 that a Secret needs.
    fn new_value(&mut self) -> String {
        (0..8).map(|_| self.random.lowercase()).collect()
    }
}

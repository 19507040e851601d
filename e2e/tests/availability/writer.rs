//! Creates ConfigMaps at a steady rate, and keeps count of what became of them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use stile_e2e::{ControlPlane, wait_for};

use crate::api::Api;

const THREADS: usize = 3;
const PAUSE: Duration = Duration::from_millis(50);
/// Bounds the traffic of a test that hangs.
const MAX_WRITES_PER_THREAD: usize = 10_000;

/// A thread that writes objects steadily, until this is dropped.
pub(crate) struct Writer(Arc<Mutex<Tally>>);

#[derive(Default)]
struct Tally {
    right: usize,
    wrong: Vec<Value>,
    refusals: Vec<String>,
}

impl Writer {
    /// Each object must come back with exactly one finalizer more.
    pub(crate) fn start(control_plane: &ControlPlane) -> Self {
        Self::with(control_plane, json!({}), |object| {
            object["metadata"]["finalizers"] == json!(["example.com/own", "example.com/marked"])
        })
    }

    /// The objects have these labels, and each that is admitted must be right.
    pub(crate) fn with(control_plane: &ControlPlane, labels: Value, is_right: fn(&Value) -> bool) -> Self {
        let api = Api::new(control_plane);
        let object = json!({"metadata": {"generateName": "steady-", "labels": labels, "finalizers": ["example.com/own"]}});

        let writer = Self(Arc::default());
        for _ in 0..THREADS {
            let (tally, api, object) = (Arc::downgrade(&writer.0), api.clone(), object.clone());
            std::thread::spawn(move || {
                for tally in std::iter::from_fn(|| tally.upgrade()).take(MAX_WRITES_PER_THREAD) {
                    let answer =
                        api.call(Method::POST, "/api/v1/namespaces/default/configmaps", Some(&object));
                    tally.lock().unwrap().count(answer, is_right);
                    std::thread::sleep(PAUSE);
                }
            });
        }
        writer
    }

    pub(crate) fn admitted(&self) -> usize {
        let tally = self.0.lock().unwrap();
        assert_eq!(tally.wrong, Vec::<Value>::new(), "these were admitted as they should not be");
        tally.right
    }

    pub(crate) fn wait_for_more(&self, count: usize) {
        let goal = self.admitted() + count;
        let waited = wait_for("more writes", || Ok((self.admitted() >= goal).then_some(())));
        waited.unwrap_or_else(|error| panic!("{error}; the last refusal: {:?}", self.refusals().last()));
    }

    pub(crate) fn refusals(&self) -> Vec<String> {
        self.0.lock().unwrap().refusals.clone()
    }

    /// Goes on until at least this many have been admitted.
    pub(crate) fn finish(self, total: usize) {
        while self.admitted() < total {
            self.wait_for_more(50);
        }
    }
}

impl Tally {
    fn count(&mut self, answer: Result<Value, String>, is_right: fn(&Value) -> bool) {
        match answer {
            Ok(object) if is_right(&object) => self.right += 1,
            Ok(object) => self.wrong.push(object),
            Err(cause) => self.refusals.push(cause),
        }
    }
}

//! What must hold for any policies and any object, tried on generated ones.
//!
//! Each run tries the same cases. `PROPTEST_CASES` gives more, and `PROPTEST_RNG_SEED` others.

#![cfg(test)]

mod agreement;
mod cue_templates;
mod failures;
mod objects;
mod patches;
mod policies;
mod selection;
mod tenants;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_dialect::Settings;
use stile_engine::model::{Detail, Request};
use stile_engine::policy::PolicySet;
use stile_engine::run::{Admission, Context, admit};
use stile_interrupter::{load_all, policy_set};
use stile_lookup::{Fixtures, Gate, Objects, Resolver};

/// The namespace of every generated tenant.
const HOME: &str = "shop";

/// How often the cases have come to each situation that a property is about.
#[derive(Default)]
struct Tally(RefCell<BTreeMap<&'static str, usize>>);

impl Tally {
    fn note(&self, situation: &'static str, has_occurred: bool) {
        *self.0.borrow_mut().entry(situation).or_default() += usize::from(has_occurred);
    }
}

/// Tries a property on one in `thinning` of the configured cases. It fails too if any situation that it notes came
/// about fewer than `at_least` times, since it would then hold for want of trying.
fn check<S: Strategy>(cases: S, thinning: u32, at_least: usize, property: impl Fn(S::Value, &Tally)) {
    let given = Config::default();
    let rng_seed = if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    let config = Config { cases: given.cases / thinning, rng_seed, failure_persistence: None, ..given };
    let tally = Tally::default();
    let outcome = TestRunner::new(config).run(&cases, |case| {
        property(case, &tally);
        Ok(())
    });
    if let Err(failure) = outcome {
        // The message of the smallest case has its policies as JSON, which is easier to read than its `Debug`.
        panic!("{}", failure.to_string().split("minimal failing input").next().unwrap());
    }
    let counts = tally.0.into_inner();
    println!("{counts:#?}");
    assert!(!counts.is_empty() && counts.values().all(|count| *count >= at_least), "too rare: {counts:#?}");
}

fn load(policies: &[Value]) -> PolicySet {
    let kind_of = |policy: &Value| {
        let group = split_api_version(policy["apiVersion"].as_str().unwrap()).0;
        PolicyKind::find(group, policy["kind"].as_str().unwrap()).unwrap()
    };
    let objects: Vec<_> = policies.iter().map(|policy| (kind_of(policy), policy)).collect();
    let loaded = load_all(&objects, &Settings::default()).into_iter();
    policy_set(&loaded.map(|each| each.unwrap_or_else(|invalid| panic!("{invalid}"))).collect::<Vec<_>>())
}

/// Mutates and validates the `request` of a review, in a cluster that holds these objects.
fn decide<'s>(set: &'s PolicySet, request: &Value, cluster: &[Value], detail: Detail) -> Admission<'s> {
    let resolver = Resolver::new(Gate::default(), Objects::Fixtures(Fixtures::new(cluster.to_vec(), HOME)));
    let text = request.to_string();
    let request = serde_json::from_str::<Request<'_>>(&text).unwrap().checked().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async {
        let lookups = resolver.within(Duration::from_secs(600));
        let context = Context { lookups: &lookups, now: SystemTime::UNIX_EPOCH, yield_signal: None, detail };
        admit(set, &request, context).await.unwrap_or_else(|error| panic!("{error}\n{text}"))
    })
}

/// Applies a patch by RFC 6902, as the API server would.
fn patched(object: &Value, patch: &[json_patch::PatchOperation]) -> Value {
    let mut object = object.clone();
    json_patch::patch(&mut object, patch).unwrap();
    object
}

/// A case, for the message of a failure. `stile apply` reads both parts.
fn show(policies: &[Value], request: &Value) -> String {
    format!("\npolicies: {}\nreview: {}\n", Value::from(policies), objects::review(request))
}

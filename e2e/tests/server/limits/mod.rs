//! The table of docs/limits.md: what each refusal says, what it costs, and that the next request is served.

mod clients;
mod dialler;
mod fairness;
mod largest;
mod log;
mod policies;
mod reviews;
mod rules;
mod unanswered;

use std::time::{Duration, Instant};

use stile_e2e::RELEASE_BINARY;

use super::*;
use dialler::*;

const MAX_PEAK_MIB: u64 = 512;
/// The time from a request to its refusal, for a release build on a quiet machine.
const RELEASE_TIME: Duration = Duration::from_secs(2);
/// A debug build is some twenty times slower, and on a busy machine only its CPU time says anything.
const DEBUG_CPU_TIME: Duration = Duration::from_secs(40);

/// One request that is past a limit.
struct Excess {
    policies: String,
    route: &'static str,
    review: String,
    /// Part of the status and the reply's text.
    refusal: &'static str,
}

impl Excess {
    fn mutating(policies: impl ToString, review: impl ToString, refusal: &'static str) -> Self {
        Self { policies: policies.to_string(), route: "/mutate", review: review.to_string(), refusal }
    }
}

fn assert_refused(table: impl IntoIterator<Item = (&'static str, Excess)>) {
    for (name, Excess { policies, route, review, refusal }) in table {
        let server = Server::limited(&policies, &[]);
        let (status, text) = server.within_limits(name, || server.post(route, &review));
        assert!(format!("{status} {text}").contains(refusal), "{name}: {status} {text:.2000}");
        assert!(text.len() < 128 << 10, "{name}: the reply has {} bytes", text.len());
        assert!(server.stile.log().len() < 128 << 10, "{name}: the log is swamped");
    }
}

fn is_release() -> bool {
    std::env::var_os(RELEASE_BINARY).is_some()
}

impl Server {
    /// Starts a server with one more policy, for [`Self::assert_well`].
    fn limited(policies: &str, flags: &[&str]) -> Self {
        let flags = [flags, &["--allow-http-host=127.0.0.1"]].concat();
        Self::start(&format!("{}---\n{policies}", labelling("next", "Service", "x")), &flags)
    }

    /// Holds `request` to the time and the memory that the manual promises.
    fn within_limits<T>(&self, name: &str, request: impl FnOnce() -> T) -> T {
        let (started, cpu_before) = (Instant::now(), self.cpu_time());
        let answer = request();
        let (time, cpu) = (started.elapsed(), self.cpu_time() - cpu_before);
        println!("{name}: {time:.2?}, {cpu:.2?} of CPU, peak {} MiB", self.peak_mib());
        let is_in_time = if is_release() { time < RELEASE_TIME } else { cpu < DEBUG_CPU_TIME };
        assert!(is_in_time, "{name}: took {time:?}, and {cpu:?} of CPU");
        self.assert_well(name);
        answer
    }

    fn assert_well(&self, name: &str) {
        assert!(self.peak_mib() < MAX_PEAK_MIB, "{name}: took {} MiB", self.peak_mib());
        let next = review("Service", json!({"kind": "Service", "metadata": {"labels": {}}}));
        assert_eq!(
            self.patch(next),
            json!([{"op": "add", "path": "/metadata/labels/a", "value": "x"}]),
            "{name}"
        );
    }

    fn count(&self, stage: &str, result: &str) -> f64 {
        let series = format!(r#"stile_admission_requests_total{{stage="{stage}",result="{result}"}}"#);
        self.stile.metric(&series).unwrap()
    }

    fn peak_mib(&self) -> u64 {
        self.stile.peak_bytes().unwrap() >> 20
    }

    fn cpu_time(&self) -> Duration {
        let stat = self.proc_file("stat");
        let ticks = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
        Duration::from_millis(ticks.map(|ticks| 10 * ticks.parse::<u64>().unwrap()).sum())
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.stile.pid())).unwrap()
    }
}

/// The review of a ConfigMap with one more member, `a`, which is given as text since it may be huge or deep.
fn holding(member: &str) -> String {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "a": "@"});
    review("ConfigMap", object).to_string().replace(r#""@""#, member)
}

fn list(item: &str, count: usize) -> String {
    format!("[{}{item}]", format!("{item},").repeat(count - 1))
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn documents(policies: impl IntoIterator<Item = Value>) -> String {
    policies.into_iter().map(|policy| format!("---\n{policy}\n")).collect()
}

/// A tenant's ModRule for ConfigMaps that also meet `criteria`.
fn mod_rule(name: &str, criteria: &[Value], patch: Value) -> Value {
    let criteria = [&[json!({"select": "$.kind", "matchValue": "ConfigMap"})], criteria].concat();
    json!({
        "apiVersion": "api.kubemod.io/v1beta1",
        "kind": "ModRule",
        "metadata": {"name": name},
        "spec": {"type": "Patch", "match": criteria, "patch": patch},
    })
}

/// Gives a ModRule that adds what a Go template renders.
fn rendering(name: &str, template: &str) -> Value {
    mod_rule(name, &[], json!([{"op": "add", "path": format!("/{name}"), "value": template}]))
}

/// Turns a ModRule into one of the platform's.
fn cluster_wide(mut rule: Value) -> Value {
    rule["metadata"]["namespace"] = json!("kubemod-system");
    rule["spec"]["targetNamespaceRegex"] = json!(".*");
    rule
}

fn failing_open(mut policy: Value) -> Value {
    policy["metadata"]["annotations"]["stile.dev/failure-policy"] = json!("Ignore");
    policy
}

/// A ClusterOverridePolicy for ConfigMaps, with a rule for each of these.
fn overriding(overriders: impl IntoIterator<Item = Value>) -> Value {
    let rules: Vec<_> = overriders.into_iter().map(|each| json!({"overriders": each})).collect();
    json!({
        "apiVersion": "policy.kcloudlabs.io/v1alpha1",
        "kind": "ClusterOverridePolicy",
        "metadata": {"name": "a", "annotations": {"stile.dev/http-timeout": "20s"}},
        "spec": {"resourceSelectors": [{"apiVersion": "v1", "kind": "ConfigMap"}], "overrideRules": rules},
    })
}

/// Gives a policy that calls each of these URLs.
fn calling(urls: impl IntoIterator<Item = String>) -> Value {
    overriding(urls.into_iter().map(|url| {
        let reference = json!({"from": "http", "path": "body.value", "http": {"url": url}});
        json!({"template": {"type": "labels", "path": "got", "valueRef": reference}})
    }))
}

/// A Kyverno ClusterPolicy for ConfigMaps, whose one rule has this `mutate` or `validate`.
fn kyverno(name: &str, action: &str, body: Value) -> Value {
    let rule =
        json!({"name": "a", "match": {"any": [{"resources": {"kinds": ["ConfigMap"]}}]}, action: body});
    json!({
        "apiVersion": "kyverno.io/v1",
        "kind": "ClusterPolicy",
        "metadata": {"name": name},
        "spec": {"validationFailureAction": "Enforce", "background": false, "rules": [rule]},
    })
}

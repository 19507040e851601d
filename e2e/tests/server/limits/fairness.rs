//! One namespace takes all that it can, and the others are served. Nothing gets past a policy that fails open.

use std::io::Write;
use std::net::TcpStream;

use openssl::ssl::SslStream;
use stile_e2e::{RELEASE_BINARY, Service, wait_for};

use super::*;

const WRITERS: usize = 220;

/// The review of a ConfigMap of about that size.
fn writing(namespace: &str, bytes: usize) -> String {
    holding(&json!("a".repeat(bytes)).to_string()).replace("default", namespace)
}

/// A tenant's rule that goes round a loop so many hundred times.
fn looping(namespace: &str, hundreds: usize) -> Value {
    let template =
        format!("{{{{ range until {hundreds} }}}}{{{{ range until 100 }}}}{{{{ end }}}}{{{{ end }}}}x");
    let mut rule = failing_open(rendering("own", &template));
    rule["metadata"]["namespace"] = json!(namespace);
    rule
}

fn platforms() -> Value {
    failing_open(cluster_wide(rendering("platform", "x")))
}

fn adds(response: &Value, path: &str) -> bool {
    patch_of(response).as_array().is_some_and(|patch| patch.iter().any(|step| step["path"] == path))
}

/// Connects them all first, so that they write at the same time.
fn flood(dialler: &Dialler, requests: impl Iterator<Item = String>) -> Vec<SslStream<TcpStream>> {
    let connected = Vec::from_iter(requests.map(|request| (dialler.used(), request)));
    connected
        .into_iter()
        .map(|(mut stream, request)| stream.write_all(request.as_bytes()).map(|()| stream).unwrap())
        .collect()
}

#[test]
fn a_flood_of_slow_rules_holds_up_no_other_namespace_and_gets_nothing_past_the_platform() {
    let mut policies = vec![platforms(), looping("noisy-too", 99_999), looping("slow", 2_000)];
    // A release build gets through a flood of one such rule in time, and so has nothing to throttle.
    let noisy_rules = if std::env::var_os(RELEASE_BINARY).is_some() { 8 } else { 1 };
    for number in 0..noisy_rules {
        let mut rule = looping("noisy", 99_999);
        rule["metadata"]["name"] = json!(format!("own-{number}"));
        policies.push(rule);
    }
    let server = Server::limited(&documents(policies), &[]);
    let dialler = Dialler::new(&server);
    let sizes = [1, 100 << 10].into_iter().cycle().take(WRITERS);
    let mut noise = flood(&dialler, sizes.map(|size| posting("10s", &writing("noisy", size), 0)));

    let ask = |route: &str, review: String| server.ask(&format!("{route}?timeout=10s"), review);
    let slow = ask("/mutate", writing("slow", 1));
    assert!(adds(&slow, "/platform") && adds(&slow, "/own"), "{slow}");
    for namespace in ["quiet", "noisy"] {
        let mut policy = review("ModRule", looping(namespace, 1));
        policy["request"]["kind"]["group"] = json!("api.kubemod.io");
        policy["request"]["namespace"] = json!(namespace);
        assert_eq!(ask("/validate", policy.to_string())["allowed"], true, "{namespace}");
    }
    // Two namespaces can take both threads for the longest steps, which a large object does not need.
    noise.extend(flood(&dialler, (0..4).map(|_| posting("5s", &writing("noisy-too", 1), 0))));
    for _ in 0..8 {
        assert!(adds(&ask("/mutate", writing("quiet", 100 << 10)), "/platform"));
    }
    assert!(server.count("mutate", "patched") < 40.0, "the others have waited for the flood");

    let answers = Vec::from_iter(noise.into_iter().map(response));
    assert!(answers.iter().all(|answer| is_throttled(answer) || adds(answer, "/platform")));
    let throttled = answers.iter().filter(|answer| is_throttled(answer)).count();
    assert!(throttled > WRITERS / 2, "only {throttled} of {WRITERS} were throttled");
    assert_eq!(
        [server.count("mutate", "throttled"), server.count("mutate", "unanswered")],
        [throttled as f64, 0.0]
    );
}

#[test]
fn a_flood_of_rules_that_are_just_quick_enough_takes_turns_with_other_namespaces() {
    let server = Server::limited(&documents([platforms(), looping("noisy", 70)]), &[]);
    let namespaces = std::iter::repeat_n("noisy", WRITERS).chain(["quiet"]);
    let calls = flood(&Dialler::new(&server), namespaces.map(|name| posting("30s", &writing(name, 1), 0)));
    assert!(calls.into_iter().all(|call| adds(&response(call), "/platform")));
    let log = server.stile.log();
    let mut answered =
        log.lines().filter(|line| line.contains("kubemod-system/platform") && line.contains("rule applied"));
    let place = answered.position(|line| line.contains("quiet")).unwrap();
    assert!(place < WRITERS * 2 / 3, "it was answered after {place} others");
}

#[test]
fn a_tenants_look_ups_cannot_use_up_the_time_of_the_platforms() {
    let service = Service::start(None).unwrap();
    let mut tenants = failing_open(calling([format!("{}/slow?tenant", service.url)]));
    (tenants["kind"], tenants["metadata"]["namespace"]) = (json!("OverridePolicy"), json!("noisy"));
    let context =
        json!([{"name": "reply", "apiCall": {"service": {"url": format!("{}/slow", service.url)}}}]);
    let mut platforms =
        failing_open(kyverno("a", "mutate", json!({"patchStrategicMerge": {"b": "{{ reply }}"}})));
    platforms["spec"]["rules"][0]["context"] = context;
    let server = Server::limited(&documents([tenants, platforms]), &["--allow-tenant-http-host=127.0.0.1"]);
    let [own, others] = ["noisy", "quiet"]
        .map(|name| Dialler::new(&server).tls(&posting("5s", &writing(name, 1), 0)))
        .map(response);
    assert!(is_throttled(&own), "{own}");
    // Here the service alone is at fault, which is what failing open is for.
    assert_eq!(others["allowed"], true, "{others}");
}

#[test]
fn calls_that_wait_on_a_service_leave_descriptors_and_connections_to_the_rest() {
    let service = Service::start(None).unwrap();
    let policy = calling([format!("{}/{{{{metadata.namespace}}}}", service.url)]).to_string();
    let start = |limit: &str| {
        Server::start_with(&policy, |folder| {
            Stile::on_files_after(limit, folder, &["--allow-http-host=127.0.0.1"])
        })
    };
    let limits = start("ulimit -Sn 1024").proc_file("limits");
    let files =
        Vec::from_iter(limits.lines().find(|line| line.contains("open files")).unwrap().split_whitespace());
    assert_eq!(files[3], files[4], "the soft limit is raised to the hard one");

    let server = start("ulimit -n 1024");
    let dialler = Dialler::new(&server);
    let slow = || posting("30s", &writing("slow", 1), 0);
    let mut waiting = flood(&dialler, (0..300).map(|_| slow()));
    waiting.extend((300..508).map(|_| dialler.tls(&slow())));
    let is_held_to_half = || server.count("mutate", "throttled") >= f64::from(508 - 256);
    wait_for("the rest to be turned away", || Ok(is_held_to_half().then_some(()))).unwrap();
    assert_eq!(server.stile.probe("/healthz").unwrap(), 200);
    let others = [(); 40].map(|()| dialler.tls(&posting("30s", &writing("quiet", 1), 0)));
    assert!(others.into_iter().all(|call| response(call).to_string().contains("applied")));
    drop(waiting);
}

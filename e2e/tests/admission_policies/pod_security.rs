//! `validate.podSecurity` finds the same controls violated as the API server's own Pod Security admission, on Pods
//! that are generated from a seed. `POD_SECURITY_SEED=N` gives others.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use stile_e2e::{local_command, stile_binary, wait_for};

use crate::api_server::ApiServer;
use crate::case::documents;

/// Each version at which a control changed, and the one before it.
const STANDARDS: [(&str, &[&str]); 2] = [
    ("baseline", &["v1.26", "v1.27", "v1.28", "v1.29", "v1.30", "v1.31", "v1.32", "v1.33", "latest"]),
    ("restricted", &["v1.21", "v1.22", "v1.23", "v1.24", "v1.25", "latest"]),
];
const MIXED_PODS: usize = 60;

/// Each control, with how the API server's words for a violation of it start.
const CONTROLS: [(&str, &[&str]); 16] = [
    ("HostProcess", &["hostProcess"]),
    ("Host Namespaces", &["host namespaces"]),
    ("Privileged Containers", &["privileged"]),
    ("Capabilities", &["non-default capabilities", "unrestricted capabilities"]),
    ("HostPath Volumes", &["hostPath volumes"]),
    ("Host Ports", &["hostPort"]),
    ("Host Probes / Lifecycle Hooks", &["probe or lifecycle host"]),
    ("AppArmor", &["forbidden AppArmor profile", "forbidden AppArmor profiles"]),
    ("SELinux", &["seLinuxOptions"]),
    ("/proc Mount Type", &["procMount"]),
    ("Seccomp", &["seccompProfile"]),
    ("Sysctls", &["forbidden sysctls"]),
    ("Volume Types", &["restricted volume types"]),
    ("Privilege Escalation", &["allowPrivilegeEscalation != false"]),
    ("Running as Non-root", &["runAsNonRoot != true"]),
    ("Running as Non-root user", &["runAsUser=0"]),
];

/// JSON merge patches on the sound Pod, on its spec, and on some or all of its containers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    metadata: Option<Value>,
    spec: Option<Value>,
    container: Option<Value>,
    all: Option<Value>,
}

impl Change {
    fn make(&self, pod: &mut Value, random: &mut fastrand::Rng) {
        let containers = ["/spec/initContainers/0", "/spec/containers/0", "/spec/containers/1"];
        let one = containers[random.usize(..containers.len())];
        let patches = [("/metadata", &self.metadata), ("/spec", &self.spec), (one, &self.container)];
        for (place, patch) in patches.into_iter().chain(containers.map(|place| (place, &self.all))) {
            if let Some(patch) = patch {
                json_patch::merge(pod.pointer_mut(place).unwrap(), patch);
            }
        }
    }
}

/// A Pod for each change, and some with several, as the API server completes them.
fn generate(server: &ApiServer, seed: u64) -> Vec<Value> {
    let [sound, changes] = <[Value; 2]>::try_from(documents("pod_security.yaml")).unwrap();
    let changes = Vec::<Change>::deserialize(&changes["changes"]).unwrap();
    let (mut random, mut pods) = (fastrand::Rng::with_seed(seed), Vec::new());
    for change in &changes {
        let mut pod = sound.clone();
        change.make(&mut pod, &mut random);
        let reply = server.dry_run("CREATE", &pod);
        assert_eq!(reply.refusal, None, "{pod}");
        pods.push(reply.body);
    }
    // Some changes do not go together, and the API server refuses such a Pod at any level.
    let mixed = (0..10 * MIXED_PODS).filter_map(|_| {
        let mut pod = sound.clone();
        for _ in 0..random.usize(2..7) {
            changes[random.usize(..changes.len())].make(&mut pod, &mut random);
        }
        Some(server.dry_run("CREATE", &pod)).filter(|reply| reply.refusal.is_none()).map(|reply| reply.body)
    });
    pods.extend(mixed.take(MIXED_PODS));
    assert_eq!(pods.len(), changes.len() + MIXED_PODS);
    for (number, pod) in pods.iter_mut().enumerate() {
        pod["metadata"]["name"] = format!("pod-{number}").into();
    }
    pods
}

/// Stile's denial of each Pod, which is empty if it is admitted.
fn denials(pods: &[Value], level: &str, version: &str) -> Vec<String> {
    let validate = json!({"failureAction": "Enforce", "podSecurity": {"level": level, "version": version}});
    let rule = json!({"name": "r", "match": {"resources": {"kinds": ["Pod"]}}, "validate": validate});
    let policy = json!({
        "apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"}, "spec": {"rules": [rule]},
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("policy"), policy.to_string()).unwrap();
    std::fs::write(folder.path().join("pods"), json!(pods).to_string()).unwrap();
    let mut apply = local_command(&stile_binary().unwrap());
    let output =
        apply.current_dir(&folder).args(["apply", "pods", "-p", "policy", "-o", "report"]).output().unwrap();
    let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let denials =
        Vec::from_iter(reports.map(|it| it.unwrap()["message"].as_str().unwrap_or_default().to_owned()));
    assert_eq!(denials.len(), pods.len(), "{}", String::from_utf8_lossy(&output.stderr));
    denials
}

#[test]
fn pod_security_agrees_with_the_api_server() {
    let seed = std::env::var("POD_SECURITY_SEED").map_or(1, |seed| seed.parse().unwrap());
    let server = ApiServer::start();
    let namespace = |name: &str, labels: Value| {
        let object =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}});
        wait_for("a Namespace to be stored", || Ok(server.create(&object).ok())).unwrap();
    };
    namespace("open", json!({}));
    let mut pods = generate(&server, seed);
    let (mut seen, mut admitted) = (BTreeSet::new(), 0);
    for (level, version) in
        STANDARDS.iter().flat_map(|(level, list)| list.iter().map(move |it| (*level, *it)))
    {
        let name = format!("{level}-{}", version.replace('.', "-"));
        let label = "pod-security.kubernetes.io/enforce";
        namespace(&name, json!({label: level, format!("{label}-version"): version}));
        pods.iter_mut().for_each(|pod| pod["metadata"]["namespace"] = name.clone().into());
        for (pod, denial) in pods.iter().zip(denials(&pods, level, version)) {
            let refusal = server.dry_run("CREATE", pod).refusal.unwrap_or_default();
            let is_refused =
                |words: &&str| [": ", "), "].iter().any(|it| refusal.contains(&format!("{it}{words} (")));
            let real = CONTROLS.iter().filter(|(_, words)| words.iter().any(is_refused));
            // At restricted, the API server reports a hostPath only as a type of volume.
            let own = CONTROLS.iter().filter(|(control, _)| {
                denial.contains(&format!("({control})"))
                    && (level, *control) != ("restricted", "HostPath Volumes")
            });
            let (real, own) = (Vec::from_iter(real.map(|it| it.0)), Vec::from_iter(own.map(|it| it.0)));
            assert!(
                real == own && refusal.is_empty() == denial.is_empty(),
                "seed {seed}, {name}: {}\nthe API server: {refusal}\nStile: {denial}",
                pod["spec"]
            );
            admitted += usize::from(refusal.is_empty());
            seen.extend(real);
        }
    }
    assert_eq!(seen.len(), CONTROLS.len(), "only these were violated: {seen:?}");
    assert!(admitted > pods.len(), "only {admitted} Pods were admitted");
}

//! Every way in which Stile connects or listens: addresses, authorities, proxies, tokens, time-outs and retries.

mod api_server;
mod listeners;
mod look_ups;
mod peers;
mod pki;
mod waits;

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};
use stile_e2e::{local_command, stile_binary};

use peers::{Peer, Proxy, reply};
use pki::{Issued, Pki};

/// An address that is not loopback, and its name, in [`in_own_network`].
const OUTSIDE: (&str, &str) = ("192.0.2.1", "service.test");

/// Runs the present test again with a network and a table of hosts of its own, where it has the rights of root.
fn in_own_network(test: impl FnOnce()) {
    const MARK: &str = "STILE_TEST_HAS_OWN_NETWORK";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--net", "--mount"]);
        command
    };
    if !unshare().args(["ip", "link", "set", "lo", "up"]).output().is_ok_and(|run| run.status.success()) {
        // Unlike `eprintln`, this is shown for a test that passes.
        let notice = "needs `ip` and `unshare --map-root-user --net`, which this machine does not allow";
        return writeln!(std::io::stderr(), "SKIPPED: {name} {notice}").unwrap();
    }
    let (folder, (address, host)) = (tempfile::tempdir().unwrap(), OUTSIDE);
    let hosts = format!("127.0.0.1 localhost inward.test\n{address} {host}\n");
    std::fs::write(folder.path().join("hosts"), hosts).unwrap();
    std::fs::write(folder.path().join("nsswitch.conf"), "hosts: files\n").unwrap();
    let script = format!(
        "ip link set lo up && ip address add {address} dev lo && mount --bind hosts /etc/hosts &&
         mount --bind nsswitch.conf /etc/nsswitch.conf && exec \"$0\" --exact {name}"
    );
    let mut again = unshare();
    again.args(["sh", "-c", &script]).arg(std::env::current_exe().unwrap());
    let run = again.env(MARK, "1").current_dir(&folder).output().unwrap();
    let printed = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success() && printed.contains("1 passed"), "{printed}");
}

/// A Kyverno policy that labels ConfigMaps with the `value` that a call gives, or else with `spare`, if there is one.
fn calling(name: &str, mut call: Value, spare: Option<&str>) -> Value {
    call["jmesPath"] = json!("value");
    spare.inspect(|spare| call["default"] = json!(spare));
    let rule = json!({
        "name": "a",
        "match": {"resources": {"kinds": ["ConfigMap"]}},
        "context": [{"name": "got", "apiCall": call}],
        "mutate": {"patchStrategicMerge": {"metadata": {"labels": {name: "{{ got }}"}}}},
    });
    let spec = json!({"background": false, "rules": [rule]});
    json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": name}, "spec": spec})
}

fn kubeconfig(cluster: Value, user: Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": cluster}],
        "users": [{"name": "a", "user": user}],
    })
}

/// One run of `stile`, in a folder that has a ConfigMap in `object.json`.
struct Run {
    command: Command,
    folder: tempfile::TempDir,
}

impl Run {
    fn new(arguments: &str) -> Self {
        let (mut command, folder) = (local_command(&stile_binary().unwrap()), tempfile::tempdir().unwrap());
        command.args(arguments.split(' ')).env_remove("NO_PROXY").env_remove("no_proxy").current_dir(&folder);
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}});
        Self { command, folder }.file("object.json", object)
    }

    fn apply(policies: &[Value]) -> Self {
        let policies: String = policies.iter().map(Value::to_string).collect();
        Self::new("apply -p policies.json object.json -o json").file("policies.json", policies)
    }

    fn file(self, name: &str, text: impl ToString) -> Self {
        std::fs::write(self.folder.path().join(name), text.to_string()).unwrap();
        self
    }

    fn flag(mut self, name: &str, value: &str) -> Self {
        self.command.args([name, value]);
        self
    }

    fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    fn against(self, cluster: Value, user: Value) -> Self {
        self.file("kubeconfig", kubeconfig(cluster, user)).flag("--kubeconfig", "kubeconfig")
    }

    fn outcome(mut self) -> Result<String, String> {
        let run = self.command.output().unwrap();
        let [out, error] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if run.status.success() { Ok(out) } else { Err(out + &error) }
    }

    #[track_caller]
    fn labels(self) -> Value {
        serde_json::from_str::<Value>(&self.outcome().unwrap()).unwrap()["metadata"]["labels"].take()
    }

    #[track_caller]
    fn assert_answered(self) {
        assert_eq!(self.labels(), json!({"a": "answer"}));
    }

    #[track_caller]
    fn assert_fails(self, cause: &str) {
        let printed = self.outcome().unwrap_err();
        assert!(printed.contains(cause) && !printed.contains(stile_e2e::CANARY), "{printed}");
    }
}

//! Which cluster a command turns to, and when it turns to none.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;

use super::*;

const POLICY: &str = "{apiVersion: stile.dev/v1alpha1, kind: ClusterTemplatePolicy, metadata: {name: a}, spec: {template: no-latest-tag}}";
const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

/// A home folder with a policy, an object and a folder `deploy`.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for folder in [".kube", "deploy"] {
            std::fs::create_dir(home.0.path().join(folder)).unwrap();
        }
        home.write("policy.yaml", POLICY);
        home.write("deploy/a", CONFIG_MAP);
        home
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Writes a kubeconfig with the contexts `first`, which is current, and `second`. A server's URL ends in the names
    /// of its file and its context.
    fn write_kubeconfig(&self, name: &str, port: u16) {
        let contexts = ["first", "second"];
        let server = |it| json!({"server": format!("http://127.0.0.1:{port}/{name}/{it}")});
        let config = json!({
            "current-context": "first",
            "clusters": contexts.map(|it| json!({"name": it, "cluster": server(it)})),
            "contexts": contexts.map(|it| json!({"name": it, "context": {"cluster": it}})),
        });
        self.write(name, &config.to_string());
    }

    fn run(&self, arguments: &str, kubeconfig: Option<&str>) -> Run {
        let mut command = command_in(self.0.path(), arguments);
        let output = command.envs(kubeconfig.map(|it| ("KUBECONFIG", it))).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// The port of a server that hangs up on every call, so that an error names the URL that was called.
fn hanging_up() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    port
}

#[test]
fn the_cluster_is_found_in_the_order_of_kubectl() {
    let (home, port) = (Home::new(), hanging_up());
    for command in ["explain deploy/web", "explain deploy/a", "lint", "scan"] {
        home.run(command, None).assert_could_not_run("there is no $KUBECONFIG or ~/.kube/config");
    }
    home.run("lint --context a", None).assert_could_not_run("no kubeconfig to take the context `a` from");
    for name in [".kube/config", "variable", "flag"] {
        home.write_kubeconfig(name, port);
    }
    in_parallel(&["explain deploy/web", "explain deploy/a", "lint", "scan", "templates"], |command| {
        for (flags, variable, want) in [
            ("", None, "/.kube/config/first:"),
            ("", Some(""), "/.kube/config/first:"),
            ("--context second", None, "/.kube/config/second:"),
            ("", Some("missing:variable:flag"), "/variable/first:"),
            ("--kubeconfig flag", Some("variable"), "/flag/first:"),
            ("--kubeconfig flag --context second", Some("variable"), "/flag/second:"),
            ("--context secnod", None, "it has no context `secnod`; did you mean `second`?"),
        ] {
            let run = home.run(&format!("{command} {flags}"), variable);
            assert!(run.stderr.contains(want), "{command} {flags}: {run:?}");
            assert_eq!(run.stderr.contains("using the context first"), flags.is_empty(), "{run:?}");
            // The built-in templates are listed even if the cluster is down, unless a flag asked for it.
            let goes_on = *command == "templates" && flags.is_empty();
            assert_eq!(
                (run.status, run.stdout.contains("no-latest-tag")),
                (if goes_on { 0 } else { 2 }, goes_on)
            );
        }
    });
}

#[test]
fn a_command_that_writes_does_not_default_to_the_file_at_home() {
    let home = Home::new();
    home.write_kubeconfig(".kube/config", hanging_up());
    for command in
        ["scan --store-reports", "serve --bind-address 127.0.0.1 --secure-port 0 --metrics-bind-address 0"]
    {
        home.run(command, None).assert_could_not_run("does not default to ~/.kube/config");
    }
    home.run("scan --store-reports --context second", None).assert_could_not_run("/.kube/config/second:");
}

#[test]
fn a_command_that_is_given_files_contacts_no_cluster() {
    let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    home.write_kubeconfig(".kube/config", listener.local_addr().unwrap().port());
    for (command, status) in [
        ("explain deploy/a -p policy.yaml", 0),
        ("apply deploy/a -p policy.yaml", 0),
        ("scan deploy/a -p policy.yaml", 0),
        ("lint policy.yaml", 0),
        ("lint -p policy.yaml", 0),
        ("templates -p policy.yaml", 0),
        ("templates no-latest-tag", 0),
        ("templates no-latest-tag --source", 0),
        ("apply deploy/a", 2),
        ("explain deploy/a --cluster deploy/a", 2),
        // These paths are mistyped.
        ("explain deploy/b -p policy.yaml", 2),
        ("explain manifests/a.yaml -p policy.yaml", 2),
        ("explain manifests -p policy.yaml", 2),
        ("explain a.yaml b -p policy.yaml", 2),
    ] {
        let run = home.run(command, Some(".kube/config"));
        assert!(run.status == status && !run.stderr.contains("using the context"), "{command}: {run:?}");
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

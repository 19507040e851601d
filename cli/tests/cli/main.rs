//! The `stile` binary, run as a user would run it.

#![cfg(test)]

mod annotations;
mod apply;
mod background;
mod cases;
mod conflicts;
mod coverage;
mod cue_lints;
mod eval;
mod explain;
mod files;
mod filters;
mod growth;
mod images;
mod kubeconfig;
mod kyverno_suites;
mod large_files;
mod library;
mod lint;
mod look_ups;
mod manual;
mod render;
mod scan;
mod scan_secrets;
mod schema;
mod secrets;
mod suites;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs `stile` in a new folder that holds these files and a link to the examples.
fn stile(arguments: &str, files: &[(&str, &str)], stdin: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples"),
        folder.path().join("examples"),
    )
    .unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    run_in(folder.path(), arguments, stdin.as_bytes())
}

/// Calls `check` on every row, on all cores. The rows of a table are slow only for the processes that they start.
fn in_parallel<T: Sync>(rows: &[T], check: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(row) = rows.get(next.fetch_add(1, Ordering::Relaxed)) {
                    check(row);
                }
            });
        }
    });
}

/// Runs `check` on every row, and fails with all that it objects to.
fn each<T: Sync>(rows: &[T], check: impl Fn(&T) -> Option<String> + Sync) {
    let failures = std::sync::Mutex::new(Vec::new());
    in_parallel(rows, |row| {
        let failure = check(row);
        failures.lock().unwrap().extend(failure);
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn command_in(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stile"));
    command.current_dir(folder).env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST");
    // The developer's own ~/.kube/config must not be found.
    command.env("HOME", folder);
    command
        .args(arguments.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run_in(folder: &Path, arguments: &str, stdin: &[u8]) -> Run {
    let mut child = command_in(folder, arguments).spawn().unwrap();
    // It may refuse its arguments and end before it reads anything.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    #[track_caller]
    fn assert_could_not_run(&self, cause: &str) {
        assert!(
            self.status == 2 && self.stdout.is_empty() && self.stderr.contains(cause),
            "want `{cause}` in {self:#?}"
        );
    }
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let help = stile("--help", &[], "").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 10, "{help}");
    let scripts = ["bash", "zsh", "fish"].map(|shell| stile(&format!("completions {shell}"), &[], "").stdout);
    for command in commands {
        let help = stile(&format!("{command} --help"), &[], "").stdout;
        let (_, examples) = help.split_once("Example").unwrap_or_else(|| panic!("{help}"));
        assert!(examples.contains(&format!("stile {command}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}

#[test]
fn serve_names_what_it_lacks() {
    let quiet = "--bind-address 127.0.0.1 --secure-port 0 --metrics-bind-address 0";
    for (flags, cause) in [
        ("", "give it --kubeconfig, or --policies"),
        ("--kubeconfig nowhere", "cannot use the kubeconfig nowhere"),
        ("--webhook-url http://127.0.0.1:1", "must be https://HOST:PORT"),
        ("--cluster examples", "it needs --policies"),
        ("-p examples/resources", "no policies found"),
        ("-p examples/policies --cert-dir nowhere", "cannot read nowhere/tls.crt"),
    ] {
        stile(&format!("serve {quiet} {flags}"), &[], "").assert_could_not_run(cause);
    }
}

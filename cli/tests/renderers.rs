//! Stile behind the real kustomize and Helm, and in the step of the GitHub action, as docs/gitops.md has it.
#![cfg(test)]

use std::path::Path;
use std::process::Command;

use stile_e2e::{repository, tool};
use tempfile::TempDir;

const PAGE: &str = include_str!("../../docs/gitops.md");
const PATCHED: &str = "revisionHistoryLimit: 3";
const DENIAL: &str = "externalIPs are not allowed";

/// A folder with a link to the examples' policies, and the examples' resources of these names in `subfolder`.
fn project(subfolder: &str, resources: &[&str]) -> TempDir {
    let (folder, examples) = (tempfile::tempdir().unwrap(), repository().join("examples"));
    std::os::unix::fs::symlink(examples.join("policies"), folder.path().join("policies")).unwrap();
    let target = folder.path().join(subfolder);
    std::fs::create_dir_all(&target).unwrap();
    for name in resources {
        std::fs::copy(examples.join("resources").join(name), target.join(name)).unwrap();
    }
    folder
}

/// Gives the exit status, standard output and standard error.
fn run(mut command: Command, folder: &TempDir) -> (i32, String, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_stile")).parent().unwrap();
    command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    for variable in ["HELM_DATA_HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "KUBECONFIG"] {
        command.env(variable, folder.path().join(variable));
    }
    let output = command.env_remove("HELM_PLUGINS").current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// Runs the command of the page that starts with these words, with the tool of this name.
fn run_shown(name: &str, start: &str, folder: &TempDir) -> (i32, String, String) {
    let page = PAGE.replace("\\\n", "");
    let line = page.lines().map(str::trim).find(|line| line.starts_with(start)).unwrap();
    let mut command = tool(name).unwrap();
    command.args(line.split_whitespace().skip(1));
    run(command, folder)
}

#[test]
fn kustomize_runs_the_function() {
    let shown =
        |file: &str| PAGE.split("```yaml\n").find(|it| it.starts_with(&format!("# {file}\n"))).unwrap();
    let shown = |file| shown(file).split("```").next().unwrap();
    let folder = project("", &["deployment.yaml", "service.yaml"]);
    let build = |kustomization: &str| {
        std::fs::write(folder.path().join("kustomization.yaml"), kustomization).unwrap();
        run_shown("kustomize", "kustomize build", &folder)
    };
    std::fs::write(folder.path().join("stile.yaml"), shown("stile.yaml")).unwrap();

    let (status, built, errors) = build(shown("kustomization.yaml"));
    assert!(status == 0 && built.contains(PATCHED) && built.contains("namespace: shop"), "{built}{errors}");
    assert!(!built.contains("config.k"), "{built}");

    let (status, built, errors) = build(&shown("kustomization.yaml").replace("deployment", "service"));
    assert!(status != 0 && built.is_empty() && errors.contains(DENIAL), "{built}{errors}");

    let rule = "{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: homeless},
        spec: {type: Reject, match: [{select: $.kind, matchValue: Deployment}]}}";
    std::fs::remove_file(folder.path().join("policies")).unwrap();
    std::fs::write(folder.path().join("policies"), rule).unwrap();
    let (status, _, errors) = build(shown("kustomization.yaml"));
    assert!(status != 0 && errors.contains("shop/homeless"), "{errors}");
}

#[test]
fn helm_runs_the_post_renderer() {
    for (helm, start) in [
        ("helm3", "helm template web chart -n shop --post-renderer stile --post-renderer-args post-render"),
        ("helm", "helm template web chart -n shop --post-renderer stile --post-renderer-args --policies"),
    ] {
        for (resources, is_denied) in
            [(&["deployment.yaml"][..], false), (&["deployment.yaml", "service.yaml"], true)]
        {
            let folder = project("chart/templates", resources);
            std::fs::write(
                folder.path().join("chart/Chart.yaml"),
                "{apiVersion: v2, name: web, version: 1.0.0}",
            )
            .unwrap();
            if helm == "helm" {
                std::os::unix::fs::symlink(repository().join("config"), folder.path().join("config"))
                    .unwrap();
                let (status, _, errors) = run_shown(helm, "helm plugin install", &folder);
                assert_eq!(status, 0, "{errors}");
            }
            let (status, rendered, errors) = run_shown(helm, start, &folder);
            if is_denied {
                assert!(
                    status != 0 && rendered.is_empty() && errors.contains(DENIAL),
                    "{helm}: {rendered}{errors}"
                );
            } else {
                assert!(status == 0 && rendered.contains(PATCHED), "{helm}: {rendered}{errors}");
                assert!(rendered.contains("# Source: web/templates/deployment.yaml"), "{helm}: {rendered}");
                std::fs::remove_file(folder.path().join("policies")).unwrap();
                let (status, rendered, errors) = run_shown(helm, start, &folder);
                assert!(
                    status != 0 && rendered.is_empty() && errors.contains("policies: No such file"),
                    "{helm}: {rendered}{errors}"
                );
            }
        }
    }
}

#[test]
fn the_step_of_the_action_runs_every_check_and_keeps_the_gravest_status() {
    let folder = project("manifests", &["deployment.yaml", "service.yaml"]);
    let step = |inputs: &[(&str, &str)]| {
        let mut command = Command::new(repository().join("hack/action.sh"));
        command
            .envs(["POLICIES", "TESTS", "MANIFESTS", "NAMESPACE"].map(|name| (name, "")))
            .envs(inputs.to_vec());
        run(command, &folder)
    };
    let suite = repository().join("examples/tests/policies.yaml");
    let (status, log, _) = step(&[("POLICIES", "policies"), ("TESTS", suite.to_str().unwrap())]);
    assert!(status == 0 && log.contains(" passed, 0 failed"), "{log}");

    let annotation = "::error file=manifests/service.yaml,line=1,";
    let (status, log, _) = step(&[("POLICIES", "policies"), ("MANIFESTS", "manifests")]);
    assert!(status == 1 && log.contains(annotation), "{log}");

    let (status, log, errors) =
        step(&[("POLICIES", "policies"), ("TESTS", "nowhere"), ("MANIFESTS", "manifests")]);
    let (commands, quoted) = log.split_once("::stop-commands::").unwrap();
    assert!(
        status == 2 && commands.contains(annotation) && quoted.contains("nowhere") && errors.is_empty(),
        "{log}"
    );
    assert_eq!(step(&[]).0, 2);
}

//! Holds the crates, and the layers of the engine, to the directions that docs/architecture.md gives.
#![cfg(test)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The layers of the engine. Each may import only from those before it.
const LAYERS: [&str; 5] = ["model", "object", "step", "policy", "run"];

/// The crates that mean sockets, threads or TLS.
const RUNTIME: [&str; 3] = ["tokio", "openssl", "kube-client"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The crates that the one in a folder is built from, with only the features that it asks for itself.
fn dependencies(folder: impl AsRef<Path>) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=normal", "--prefix=none"])
        .current_dir(root().join(folder))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().skip(1).filter_map(|line| Some(line.split(' ').next()?.to_owned())).collect()
}

fn of_stile(crates: BTreeSet<String>) -> Vec<String> {
    crates.into_iter().filter(|name| name.starts_with("stile-")).collect()
}

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(path).into_iter().flat_map(files_under).collect() } else { vec![path] }
}

#[test]
fn the_engine_depends_on_no_language_and_no_dialect() {
    assert_eq!(of_stile(dependencies("engine")), ["stile-api", "stile-lang"]);
}

#[test]
fn nothing_below_the_controller_has_a_runtime_or_a_client() {
    let fixed = ["api", "engine", "templates", "controller/interrupter", "controller/files"];
    for folder in fixed.map(PathBuf::from).into_iter().chain(entries("lang")).chain(entries("dialects")) {
        let crates = dependencies(&folder);
        let found: Vec<_> = RUNTIME.iter().filter(|name| crates.contains(**name)).collect();
        assert!(found.is_empty(), "{} depends on {found:?}", folder.display());
    }
    let above = dependencies("controller");
    assert!(RUNTIME.iter().all(|name| above.contains(*name)), "one of {RUNTIME:?} has another name now");
}

#[test]
fn a_language_knows_nothing_of_kubernetes() {
    for folder in entries("lang") {
        assert!(!dependencies(&folder).contains("k8s-openapi"), "{}", folder.display());
    }
}

#[test]
fn only_the_list_of_dialects_names_one() {
    let folders = entries("dialects").into_iter().filter(|folder| !folder.ends_with("common"));
    let name = |folder: PathBuf| {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        manifest.split('"').nth(1).unwrap().replace('-', "_")
    };
    let names: Vec<_> = folders.map(name).collect();
    let sources = ["api", "cli", "client", "cluster", "controller", "dialects", "engine", "webhook"];
    let files = sources.into_iter().flat_map(entries).flat_map(files_under);
    let naming = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).filter(|file| {
        let text = std::fs::read_to_string(file).unwrap();
        names.iter().any(|name| text.contains(name))
    });
    // A ClusterPolicy has CEL in some of its fields.
    let only_embeds_cel = |file: &PathBuf| {
        let text =
            std::fs::read_to_string(file).unwrap().replace(concat!("stile_cel", "_policy::embedded"), "");
        file.starts_with(root().join("dialects/kyverno")) && !names.iter().any(|name| text.contains(name))
    };
    let naming = naming.filter(|file| !only_embeds_cel(file));
    assert_eq!(naming.collect::<Vec<_>>(), [root().join("controller/interrupter/src/dialects.rs")]);
}

#[test]
fn each_layer_of_the_engine_imports_only_from_those_before_it() {
    let modules = entries("engine/src")
        .into_iter()
        .filter(|path| !path.ends_with("lib.rs") && !files_under(path.clone()).is_empty());
    let modules: BTreeSet<_> = modules.map(|path| path.file_name().unwrap().to_owned()).collect();
    assert_eq!(modules, LAYERS.into_iter().map(Into::into).collect());

    for (position, layer) in LAYERS.into_iter().enumerate() {
        let (allowed, top) = (&LAYERS[..=position], Path::new(layer).join("mod.rs"));
        for file in entries(Path::new("engine/src").join(layer)).into_iter().flat_map(files_under) {
            let text = std::fs::read_to_string(&file).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let mut paths = line.split("crate::").skip(1);
                let is_upward = paths.any(|path| !allowed.iter().any(|layer| path.starts_with(layer)));
                let climbs_out =
                    line.contains("super::super") || file.ends_with(&top) && line.contains("super::");
                assert!(!is_upward && !climbs_out, "{}: {line}", file.display());
            }
        }
    }
}

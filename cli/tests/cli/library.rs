//! The built-in templates: that none is forgotten anywhere, and that each can be used as it is shown.

use std::path::Path;

use serde_json::Value;
use stile_templates::LIBRARY;

use crate::stile;

fn names() -> Vec<&'static str> {
    LIBRARY.iter().map(|(name, _)| *name).collect()
}

fn names_in(folder: &str) -> Vec<String> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap();
    let mut names: Vec<_> =
        files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

fn read(yaml: &str) -> Value {
    stile_yaml::documents(yaml).unwrap().pop().unwrap().value
}

#[test]
fn the_list_is_sorted_and_has_every_file() {
    assert_eq!(names(), names_in("templates/library"));
    for (name, manifest) in LIBRARY {
        assert_eq!(read(manifest)["metadata"]["name"], *name);
    }
}

#[test]
fn the_command_and_the_manual_list_each() {
    let listing = stile("templates", &[], "").stdout;
    let listed: Vec<_> = listing.lines().map(|line| line.split_once("  ").unwrap().0).collect();
    assert_eq!(listed, names());
    for name in names() {
        assert!(include_str!("../../../docs/library.md").contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn each_has_a_suite_that_passes() {
    assert_eq!(names(), names_in("examples/tests/library"));
    for name in names() {
        let path = format!("examples/tests/library/{name}.yaml");
        let suite = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(&path));
        assert_eq!(read(&suite.unwrap())["policies"][0]["spec"]["template"], name);
        let run = stile(&format!("test {path}"), &[], "");
        assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn the_printed_instance_loads_with_no_warning_for_the_platform_and_for_a_tenant() {
    for (name, manifest) in LIBRARY {
        let described = stile(&format!("templates {name}"), &[], "").stdout;
        let (_, instance) = described.split_once("\nExample\n").unwrap();
        assert!(!instance.contains('<'), "a required parameter has no example:\n{instance}");
        let tenants = instance.replace("ClusterTemplatePolicy", "TemplatePolicy");
        for policy in [instance, &tenants, manifest] {
            let run = stile("lint --strict policy.yaml", &[("policy.yaml", policy)], "");
            assert_eq!(run.status, 0, "{name}: {}{}", run.stdout, run.stderr);
        }
    }
}

#[test]
fn parameters_are_described_and_the_shared_ones_are_alike() {
    let parameters = |manifest: &str| read(manifest)["spec"]["parameters"]["properties"].take();
    let first = parameters(LIBRARY[0].1);
    for (name, manifest) in LIBRARY {
        let own = parameters(manifest);
        for shared in ["namespaces", "excludeNamespaces", "namespaceSelector"] {
            assert!(own[shared].is_object() && own[shared] == first[shared], "{name}: {shared}");
        }
        for (parameter, schema) in own.as_object().unwrap() {
            assert!(schema["description"].is_string(), "{name}: {parameter}");
        }
    }
}

//! The built-in templates: that none is forgotten anywhere, and that each can be used as it is shown. And `stile templates new`.

use std::path::Path;

use serde_json::Value;
use stile_templates::LIBRARY;

use crate::{run_in, stile};

/// The templates whose instances choose namespaces only by `spec.match`.
const MATCH_ONLY: [&str; 7] = [
    "allowed-storage-classes",
    "pod-security",
    "read-only-root",
    "replica-limits",
    "required-probes",
    "signed-images",
    "unique-ingress-host",
];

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
            let run = stile(
                "lint --strict --allow-http-host ghcr.io --allow-tenant-http-host ghcr.io policy.yaml",
                &[("policy.yaml", policy)],
                "",
            );
            // A tenant may not read the Ingresses of other namespaces.
            let is_refused = *name == "unique-ingress-host" && policy == tenants;
            assert_eq!(run.status, i32::from(is_refused), "{name}: {}{}", run.stdout, run.stderr);
        }
    }
}

#[test]
fn parameters_are_described_and_the_shared_ones_are_alike() {
    let parameters = |manifest: &str| read(manifest)["spec"]["parameters"]["properties"].clone();
    let first = parameters(LIBRARY[0].1);
    for (name, manifest) in LIBRARY {
        let own = parameters(manifest);
        for shared in ["namespaces", "excludeNamespaces", "namespaceSelector"] {
            let wanted = if MATCH_ONLY.contains(name) { &Value::Null } else { &first[shared] };
            assert!(first[shared].is_object() && own[shared] == *wanted, "{name}: {shared}");
        }
        for (parameter, schema) in own.as_object().into_iter().flatten() {
            assert!(schema["description"].is_string(), "{name}: {parameter}");
        }
    }
}

#[test]
fn a_source_is_printed_as_it_is_and_works_under_another_name() {
    let source = stile("templates read-only-root --source", &[], "").stdout;
    assert_eq!(source, include_str!("../../../templates/library/read-only-root.yaml"));
    let suite = include_str!("../../../examples/tests/library/read-only-root.yaml")
        .replace("policies:\n", "policies:\n  - own.yaml\n");
    let [source, suite] = [source, suite].map(|text| text.replace("read-only-root", "own"));
    let run = stile("test suite.yaml", &[("own.yaml", &source), ("suite.yaml", &suite)], "");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_new_template_lints_clean_passes_its_suite_and_is_described() {
    // YAML reads the last two as a boolean and a number, unless they are quoted.
    for name in ["house-rules", "no", "1.5"] {
        let folder = tempfile::tempdir().unwrap();
        let run = |arguments: String| {
            let run = run_in(folder.path(), &arguments, b"");
            assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{arguments}: {}", run.stdout);
            run.stdout
        };
        let printed = run(format!("templates new {name}"));
        assert!(
            printed.contains(&format!("kubectl wait --for condition=Ready -f {name}/policies\n")),
            "{printed}"
        );
        // kubectl reads all that is in that folder, at any depth.
        let manifests = std::fs::read_dir(folder.path().join(name).join("policies")).unwrap();
        let mut manifests: Vec<_> = manifests.map(|it| it.unwrap().file_name()).collect();
        manifests.sort();
        assert_eq!(manifests, ["template.yaml", "templatepolicy.yaml"]);
        assert!(run(format!("lint --strict {name}")).contains("2 policies"));
        assert!(run(format!("test {name}")).contains("3 passed, 0 failed"));
        assert!(run(format!("templates {name} -p {name}")).contains("registries (list of string, required)"));
    }
}

#[test]
fn a_new_template_overwrites_nothing_and_needs_a_good_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mine")).unwrap();
    std::fs::write(folder.path().join("mine/template.yaml"), "kept").unwrap();
    for (name, cause) in [
        ("mine", "cannot create the folder mine: File exists"),
        ("House_Rules", "cannot name a template"),
        ("mine/../up", "cannot name a template"),
        ("non-root", "stile templates non-root --source"),
    ] {
        let run = run_in(folder.path(), &format!("templates new {name}"), b"");
        assert!(run.status == 2 && run.stderr.contains(cause), "{name}: {}", run.stderr);
    }
    let count = |path: &str| std::fs::read_dir(folder.path().join(path)).unwrap().count();
    assert_eq!((count("."), count("mine")), (1, 1));
    assert_eq!(std::fs::read_to_string(folder.path().join("mine/template.yaml")).unwrap(), "kept");
}

//! Files as people save them.

#![cfg(test)]

use std::path::Path;

use serde_json::{Value, json};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Value>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let manifests =
        stile_files::read_objects(&[folder.path().join(name)]).map_err(|error| error.to_string())?;
    Ok(manifests.into_iter().map(|manifest| manifest.value).collect())
}

const YAML: &str = "apiVersion: v1\nkind: ConfigMap\ndata:\n  text: |\n    żółw\n    🐢\n";

fn config_map() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"text": "żółw\n🐢\n"}})
}

#[test]
fn every_encoding_and_wrapping_gives_the_same_object() {
    let utf16 =
        |text: &str, to_bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    let from_windows = format!("\u{feff}{}", YAML.replace('\n', "\r\n"));
    let typed_list =
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"data": config_map()["data"]}]});
    for bytes in [
        from_windows.clone().into_bytes(),
        utf16(&from_windows, u16::to_le_bytes),
        utf16(&from_windows, u16::to_be_bytes),
        format!("---\n# nothing\n---\n\u{feff}{YAML}---\n").into_bytes(),
        config_map().to_string().into_bytes(),
        json!([config_map()]).to_string().into_bytes(),
        json!({"apiVersion": "v1", "kind": "List", "items": [config_map()]}).to_string().into_bytes(),
        typed_list.to_string().into_bytes(),
        "{apiVersion: v1, kind: ConfigMap, data: {text: \"żółw\\n🐢\\n\"}}".into(),
    ] {
        assert_eq!(read("a.yaml", &bytes), Ok(vec![config_map()]), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn faults_name_the_file_and_the_line() {
    for (name, bytes, want) in [
        ("a.yaml", &b"a: 1\nb: caf\xe9\n"[..], "a.yaml:2: this is not UTF-8"),
        ("a.yaml", b"a\0:\0 \x001\0", "a.yaml:1:1: this is not UTF-8"),
        ("a.yaml", b"a:\n\tb: 1\n", "a.yaml:2:"),
        ("a.yaml", b"# values\n\nreplicas: 3\n", "a.yaml:3: this is not a Kubernetes object"),
        (
            "a.jsonl",
            b"{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}\n\n{}\n",
            "a.jsonl:3: this is not a Kubernetes",
        ),
        ("a.json", b"{\n\"a\": [1,\n", "a.json:2:9: EOF while parsing a value"),
    ] {
        let error = read(name, bytes).unwrap_err();
        assert!(error.contains(want), "{error}");
    }
}

#[test]
fn a_folder_is_read_once_and_in_order_without_its_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    write("b/one.YML", "{apiVersion: v1, kind: B}");
    write("..data/a.yaml", "{apiVersion: v1, kind: A}");
    write("values.yaml", "replicas: 3");
    write("README.md", "\t: not YAML");
    std::os::unix::fs::symlink("..data/a.yaml", folder.path().join("a.yaml")).unwrap();
    std::os::unix::fs::symlink(Path::new(".."), folder.path().join("b/loop")).unwrap();

    let manifests = stile_files::read_objects(&[folder.path().into(), folder.path().join("b")]).unwrap();
    assert_eq!(manifests.iter().map(|manifest| manifest.kind()).collect::<Vec<_>>(), ["A", "B"]);
}

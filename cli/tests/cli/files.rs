//! Files as people save them, through every command that reads files.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Run, command_in, in_parallel, run_in};

const POLICIES: &str = "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: greet
spec:
  rules:
  - name: greet
    match:
      resources:
        kinds: [ConfigMap]
    context:
    - name: words
      configMap: {name: words, namespace: default}
    mutate:
      patchStrategicMerge:
        data:
          greeting: '{{ words.data.hello }} żółw 🐢'
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: sign
spec:
  rules:
  - name: sign
    match:
      resources:
        kinds: [ConfigMap]
    mutate:
      patchStrategicMerge:
        data:
          signature: |
            Zoë
";

const OBJECTS: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: words
data:
  hello: こんにちは
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: letter
data:
  text: |
    Grüße
";

const SUITE: &str = "\
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata: {name: suite}
policies: [POLICIES]
cluster: [OBJECTS]
cases:
- name: greets
  resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect:
    values: {/data/greeting: こんにちは żółw 🐢, /data/signature: \"Zoë\\n\"}
";

/// The commands that read policies, with a part of what each prints for the clean files.
const READ_POLICIES: [(&str, &str); 8] = [
    ("apply OBJECTS -p POLICIES --cluster OBJECTS", "greeting: こんにちは żółw 🐢"),
    ("explain OBJECTS -p POLICIES --cluster OBJECTS", "+  greeting: こんにちは żółw 🐢"),
    ("scan OBJECTS -p POLICIES --cluster OBJECTS -o json", "+  greeting: こんにちは żółw 🐢"),
    ("test suite.yaml", "1 passed, 0 failed"),
    ("render POLICIES", "żółw 🐢"),
    ("lint POLICIES", "2 policies: 0 errors"),
    ("templates no-latest-tag -p POLICIES", "Parameters"),
    ("serve -p POLICIES --cluster OBJECTS", "policies=2"),
];

/// One command for each way to give objects.
const READ_OBJECTS: [&str; 7] = [
    "apply OBJECTS -p clean/p.yaml",
    "apply clean/o.yaml -p clean/p.yaml --cluster OBJECTS",
    "apply clean/o.yaml -p clean/p.yaml --old OBJECTS",
    "explain OBJECTS -p clean/p.yaml",
    "scan OBJECTS -p clean/p.yaml",
    "serve -p clean/p.yaml --cluster OBJECTS",
    "test suite.yaml",
];

/// A folder with policies and objects at two paths, a suite that names both, and clean files beside them.
struct Saved {
    folder: tempfile::TempDir,
    policies: String,
    objects: String,
}

impl Saved {
    fn new(policies: &str, objects: &str) -> Self {
        let saved =
            Self { folder: tempfile::tempdir().unwrap(), policies: policies.into(), objects: objects.into() };
        saved
            .write("clean/p.yaml", POLICIES)
            .write("clean/o.yaml", OBJECTS)
            .write("suite.yaml", saved.fill(SUITE));
        saved
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    fn fill(&self, text: &str) -> String {
        text.replace("POLICIES", &self.policies).replace("OBJECTS", &self.objects)
    }

    fn run(&self, command: &str, stdin: &[u8]) -> Run {
        if command.starts_with("serve") {
            serve(self.folder.path(), &self.fill(command), stdin)
        } else {
            run_in(self.folder.path(), &self.fill(command), stdin)
        }
    }
}

/// Runs the server until it ends or is ready. What it says of being ready stands for its output.
fn serve(folder: &Path, command: &str, stdin: &[u8]) -> Run {
    let flags = "--bind-address 127.0.0.1 --secure-port 0 --metrics-bind-address 0";
    let mut child = command_in(folder, &format!("{command} {flags}")).stdout(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let (mut stdout, mut stderr) = (String::new(), String::new());
    for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
        match line.split_once("ready: ") {
            Some((_, ready)) => {
                stdout = ready.to_owned();
                child.kill().unwrap();
            }
            None if line.contains(" INFO ") => {}
            None => stderr += &(line + "\n"),
        }
    }
    Run { status: child.wait().unwrap().code().unwrap_or(0), stdout, stderr }
}

fn values(text: &str) -> Vec<Value> {
    stile_yaml::documents(text).unwrap().into_iter().map(|document| document.value).collect()
}

fn list(text: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": values(text)})
}

fn from_powershell(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(to_bytes).collect()
}

/// The second document takes its type from the first, and its name from a merge that overrides another.
fn with_anchors(text: &str) -> String {
    let [first, second] = <[Value; 2]>::try_from(values(text)).unwrap();
    let name = &second["metadata"]["name"];
    let second = second
        .to_string()
        .replace(&format!("{{\"name\":{name}}}"), &format!("{{name: x, <<: {{name: {name}}}}}"));
    let (api_version, kind) = (&first["apiVersion"], &first["kind"]);
    let own_type = format!("\"apiVersion\":{api_version},\"kind\":{kind}");
    let items = [first.to_string(), second].map(|item| item.replace(&own_type, "<<: *type"));
    format!("type: &type {{{own_type}}}\napiVersion: v1\nkind: List\nitems:\n- {}\n", items.join("\n- "))
}

/// Writes the objects as `kubectl get -o yaml` prints them.
fn as_stored(text: &str) -> String {
    let mut list = list(text);
    list["metadata"] = json!({"resourceVersion": ""});
    for item in list["items"].as_array_mut().unwrap() {
        let applied = format!("{item}\n");
        item["status"] = json!({"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded"}]});
        let stored = json!({
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": applied},
            "creationTimestamp": "2030-01-02T03:04:05Z",
            "generation": 2,
            "managedFields": [{"fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {".": {}}}, "manager": "kubectl"}],
            "resourceVersion": "123",
            "uid": "0c6d1a1e-1111-2222-3333-444444444444",
        });
        item["metadata"].as_object_mut().unwrap().extend(stored.as_object().unwrap().clone());
    }
    list.sort_all_objects();
    stile_yaml::to_string(&list)
}

type Save = fn(&str) -> Vec<u8>;

/// The ways to save a file, each with the extension that it gets.
const FORMS: [(&str, &str, Save); 14] = [
    ("a byte order mark", "YAML", |text| format!("\u{feff}{text}").into()),
    ("files with such marks, joined", "yaml", |text| {
        format!("\u{feff}{}", text.replace("---\n", "---\n\u{feff}")).into()
    }),
    ("CRLF", "yml", |text| text.replace('\n', "\r\n").into()),
    ("UTF-16LE", "yaml", |text| from_powershell(text, u16::to_le_bytes)),
    ("UTF-16BE", "yaml", |text| from_powershell(text, u16::to_be_bytes)),
    ("no last line end", "yaml", |text| text.trim_end().into()),
    ("comments", "yaml", |text| {
        format!("# é\n{}# end", text.replace("---", "--- # next").replace("data:\n", "data: # a\n#b\n"))
            .into()
    }),
    ("empty documents", "yaml", |text| {
        format!("---\n---\n{}---\n", text.replace("---", "---\n# none\n---\nnull\n---")).into()
    }),
    ("anchors and merge keys", "yaml", |text| with_anchors(text).into()),
    ("a List", "yaml", |text| stile_yaml::to_string(&list(text)).into()),
    ("a List in JSON, with tabs", "json", |text| format!("{:#}", list(text)).replace("  ", "\t").into()),
    ("JSON in UTF-16", "JSON", |text| {
        from_powershell(&format!("{:#}", json!(values(text))), u16::to_le_bytes)
    }),
    ("JSON Lines", "jsonl", |text| {
        values(text).iter().flat_map(|value| format!("{value}\n").into_bytes()).collect()
    }),
    ("JSON between markers", "yaml", |text| {
        values(text).iter().flat_map(|value| format!("{value}\n---\n").into_bytes()).collect()
    }),
];

/// What a folder may hold beside policies or objects.
const OTHER_FILES: [(&str, &str); 5] = [
    ("README.md", "\t```"),
    ("values.yaml", "replicas: 3"),
    ("Chart.yaml", "apiVersion: v2\nname: shop"),
    ("package.json", "{\"name\": \"shop\"}"),
    (".draft.yaml", "kind: ["),
];

#[test]
fn every_form_gives_the_same_result_in_every_command() {
    let clean = Saved::new("clean/p.yaml", "clean/o.yaml");
    let wanted = READ_POLICIES.map(|(command, part)| {
        let run = clean.run(command, b"");
        assert!(run.status == 0 && run.stderr.is_empty() && run.stdout.contains(part), "{command}: {run:#?}");
        (command, run)
    });
    in_parallel(&FORMS, |(form, extension, save)| {
        let saved = Saved::new("p", "o");
        saved
            .write(&format!("p/a/b.{extension}"), save(POLICIES))
            .write(&format!("o/b.{extension}"), save(OBJECTS));
        for (name, text) in OTHER_FILES {
            saved.write(&format!("p/{name}"), text).write(&format!("o/{name}"), text);
        }
        for (command, wanted) in &wanted {
            assert_eq!(&saved.run(command, b""), wanted, "{form}: {command}");
        }
        for (command, text) in [("apply - -p p --cluster o", OBJECTS), ("apply o -p - --cluster o", POLICIES)]
        {
            assert_eq!(saved.run(command, &save(text)), wanted[0].1, "{form}: {command}");
        }
    });
}

#[test]
fn suites_programs_and_their_inputs_may_be_saved_in_those_forms_too() {
    for (form, extension, save) in &FORMS[..8] {
        let saved = Saved::new("clean/p.yaml", "clean/o.yaml");
        saved.write(&format!("other.{extension}"), save(&saved.fill(SUITE)));
        assert!(
            saved.run(&format!("test other.{extension}"), b"").stdout.ends_with("1 passed, 0 failed\n"),
            "{form}"
        );
        saved.write("input", save("data:\n  text: |\n    Grüße\n"));
        assert_eq!(saved.run("eval jmespath -f - -i input", b"data.text").stdout, "\"Grüße\\n\"\n", "{form}");
    }
    for (form, _, save) in &FORMS[..5] {
        let run = run_in(Path::new("."), "eval gotemplate -f -", &save("é\n{{ 1 }}\n"));
        assert_eq!(run.stdout, "\"é\\n1\\n\"\n", "{form}");
    }
}

#[test]
fn what_kubectl_gets_from_a_cluster_gives_the_same_result() {
    let saved = Saved::new("p.yaml", "o.yaml");
    saved.write("p.yaml", as_stored(POLICIES)).write("o.yaml", as_stored(OBJECTS));
    for (command, part) in READ_POLICIES {
        let run = saved.run(command, b"");
        assert!(run.status == 0 && run.stderr.is_empty() && run.stdout.contains(part), "{command}: {run:#?}");
    }
    assert_eq!(saved.run("render p.yaml", b""), saved.run("render clean/p.yaml", b""));
    let mut admitted = values(&saved.run("apply o.yaml -p p.yaml --cluster o.yaml", b"").stdout);
    for object in &mut admitted {
        object["data"].as_object_mut().unwrap().retain(|key, _| key != "greeting" && key != "signature");
    }
    assert_eq!(json!(admitted), values(&as_stored(OBJECTS))[0]["items"]);
}

#[test]
fn other_kinds_may_lie_among_policies_and_a_file_may_be_named_twice() {
    let others = [
        ("v1", "PodTemplate"),
        ("rbac.authorization.k8s.io/v1", "ClusterRole"),
        ("kustomize.config.k8s.io/v1beta1", "Kustomization"),
        ("audit.k8s.io/v1", "Policy"),
        ("nvidia.com/v1", "ClusterPolicy"),
        ("kmm.sigs.x-k8s.io/v1beta1", "Module"),
        ("velero.io/v1", "Backup"),
        ("tilt.dev/v1alpha1", "Cmd"),
        ("serving.knative.dev/v1", "Service"),
        ("autoscaling/v1", "Scale"),
    ];
    let others =
        others.map(|(version, kind)| format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: a}}\n"));
    let saved = Saved::new("clean", "clean/others.yaml");
    saved.write("clean/others.yaml", others.join("---\n"));
    assert_eq!(saved.run("render clean ./clean/p.yaml", b""), saved.run("render clean/p.yaml", b""));
    assert_eq!(saved.run("apply OBJECTS -p POLICIES", b"").stderr, "");
}

/// `place` is the file and the line, which `lint` shows apart from the cause.
#[track_caller]
fn assert_names(run: &Run, command: &str, place: &str, cause: &str) {
    // A suite's paths start at its folder.
    let stderr = run.stderr.replace(" ./", " ");
    let is_named = if command.starts_with("lint") && run.status == 1 {
        run.stdout.contains(&format!("--> {place}:")) && run.stdout.contains(cause)
    } else {
        stderr.lines().any(|line| line.contains(&format!(" {place}:")) && line.contains(cause))
    };
    assert!(is_named, "{command}: want {place} and `{cause}` in {run:#?}");
}

#[test]
fn a_mistake_in_policies_stops_every_command_with_its_file_and_line() {
    let second = |old: &str, new: &str| {
        let (first, second) = POLICIES.split_once("---").unwrap();
        format!("{first}---{}", second.replacen(old, new, 1))
    };
    let twice = second("sign", "greet");
    let mistakes = [
        (
            second("ClusterPolicy", "ClusterPolcy"),
            "p/a.yaml:20",
            "did you mean ClusterPolicy of kyverno.io/v1?",
        ),
        (
            second("ClusterPolicy", "clusterpolicy"),
            "p/a.yaml:20",
            "did you mean ClusterPolicy of kyverno.io/v1?",
        ),
        (second("kyverno.io", "kyvrno.io"), "p/a.yaml:19", "did you mean ClusterPolicy of kyverno.io/v1?"),
        (second("apiVersion", "apiversion"), "p/a.yaml:19", "did you mean ClusterPolicy of kyverno.io/v1?"),
        (second("/v1", "/v11"), "p/a.yaml:19", "is invalid"),
        (second("  name: sign", "\tname: sign"), "p/a.yaml:22", "a tab cannot indent YAML"),
        (stile_yaml::to_string(&list(&twice)), "p/a.yaml:24", "is already defined at p/a.yaml:4"),
        (twice, "p/a.yaml:19", "is already defined at p/a.yaml:1"),
        (OBJECTS.to_owned(), "p", "no policies found"),
        (String::new(), "p", "no policies found"),
    ];
    in_parallel(&mistakes, |(text, place, cause)| {
        let saved = Saved::new("p", "clean/o.yaml");
        saved.write("p/a.yaml", text);
        for (command, _) in READ_POLICIES {
            let run = saved.run(command, b"");
            // Lint points into a policy: at the name of a second one, and at the field that is invalid.
            let (place, cause) = match (command.starts_with("lint"), *place, *cause) {
                (true, "p/a.yaml:24", _) => ("p/a.yaml:27", *cause),
                (true, _, "is already defined at p/a.yaml:1") => ("p/a.yaml:22", *cause),
                (true, _, "is invalid") => (*place, "apiVersion: "),
                _ => (*place, *cause),
            };
            assert_names(&run, command, place, cause);
            assert_eq!(
                run.status,
                if command.starts_with("lint") && place != "p" { 1 } else { 2 },
                "{command}"
            );
        }
    });
}

#[test]
fn a_kyverno_suite_refuses_a_near_miss_and_a_namesake() {
    let suite =
        "policies: [p.yaml]\nresources: [clean/o.yaml]\nresults: [{policy: sign, rule: sign, result: pass}]";
    for (text, place, cause) in [
        (POLICIES.replacen("ClusterPolicy", "ClusterPolcy", 1), "p.yaml:2", "did you mean ClusterPolicy"),
        (POLICIES.replacen("greet", "sign", 1), "p.yaml:19", "is already defined at p.yaml:1"),
    ] {
        let saved = Saved::new("p.yaml", "clean/o.yaml");
        let run =
            saved.write("p.yaml", text).write("kyverno-test.yaml", suite).run("test kyverno-test.yaml", b"");
        assert_names(&run, "test", place, cause);
    }
}

#[test]
fn a_near_miss_in_objects_is_a_warning_with_its_file_and_line() {
    let of_type =
        |api_version: &str, kind: &str| format!("{OBJECTS}---\napiVersion: {api_version}\nkind: {kind}\n");
    let saved = Saved::new("clean/p.yaml", "o.yaml");
    saved.write("o.yaml", of_type("apps/v1", "Deploymnet"));
    for command in READ_OBJECTS {
        let run = saved.run(command, b"");
        assert_names(&run, command, "o.yaml:17", "did you mean Deployment?");
        assert_eq!(run.stderr.starts_with("error"), command.starts_with("test"), "{command}: {run:#?}");
    }
    for (api_version, kind, line, cause) in [
        ("v1", "pod", 17, "did you mean Pod?"),
        ("v1", "Ｐｏｄ", 17, "has a character other than A to Z"),
        ("v1", "Deployment", 16, "did you mean Deployment of the API group apps?"),
        ("app/v1", "Deployment", 16, "did you mean Deployment of the API group apps?"),
        ("apps/v1", "Service", 16, "did you mean Service of v1?"),
        ("core/v1", "Service", 16, "did you mean Service of v1?"),
        ("networking.k8.io/v1", "Ingress", 16, "did you mean Ingress of the API group networking.k8s.io?"),
        ("apps/1", "Deployment", 16, "does not end in a version"),
    ] {
        let run = saved.run("apply - -p POLICIES", of_type(api_version, kind).as_bytes());
        assert_names(&run, kind, &format!("<stdin>:{line}"), cause);
    }
}

#[test]
fn a_mistake_in_objects_stops_every_command_with_its_file_and_line() {
    let saved = Saved::new("clean/p.yaml", "o.yaml");
    saved.write("o.yaml", OBJECTS.replace("  name: letter", "\tname: letter"));
    for command in READ_OBJECTS.into_iter().chain(["eval jmespath -f - -i OBJECTS"]) {
        let run = saved.run(command, b"@");
        assert_names(&run, command, "o.yaml:11:1", "a tab cannot indent YAML");
        assert_eq!(run.status, 2, "{command}");
    }
}

#[test]
fn a_message_names_the_cause() {
    let with = |old: &str, new: &str| OBJECTS.replacen(old, new, 1).into_bytes();
    let one_line = values(OBJECTS).remove(0);
    let mistakes: [(Vec<u8>, &str, &str); 15] = [
        (with("  hello", "  \thello"), "6:3", "a tab cannot indent YAML"),
        (with("apiVersion: ", "apiVersion:\u{a0}"), "1:12", "a no-break space"),
        (with("kind: ", "kind:\u{a0}"), "2:6", "a no-break space"),
        (with("name: ", "name:\u{a0}"), "4:8", "a no-break space"),
        (with("  hello", "\u{a0}\u{a0}hello"), "6:1", "a no-break space"),
        (format!("```yaml\n{OBJECTS}```\n").into(), "1:1", "the fence of a Markdown code block"),
        (format!("{OBJECTS}```\n").into(), "15:1", "the fence of a Markdown code block"),
        (with("data:\n  hello", "<<<<<<< HEAD\ndata:\n  hello"), "5:1", "a merge conflict"),
        (with("data:\n  hello", "{{- if .Values.on }}\ndata:\n  hello"), "5:1", "looks like a template"),
        (with("ü", "\u{2028}"), "14:7", "kubectl takes the character U+2028 for the end of a line"),
        (b"kind: Pod\nname: caf\xe9\n".into(), "2", "save the file as UTF-8"),
        (with("kind: ConfigMap\n", ""), "1", "it needs both `apiVersion` and `kind`"),
        (b"kind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n- {kind: Pod}\n".into(), "4", "it needs both"),
        (format!("{one_line}\n{one_line}\n{{\"kind\": }}\n").into(), "3:10", "expected value"),
        (b"# nothing\n".into(), "", "there are no objects"),
    ];
    let saved = Saved::new("clean/p.yaml", "-");
    for (bytes, place, cause) in mistakes {
        let run = saved.run("apply OBJECTS -p POLICIES", &bytes);
        assert_names(&run, "apply", format!("<stdin>:{place}").trim_end_matches(':'), cause);
        run.assert_could_not_run(cause);
    }
}

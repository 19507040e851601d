//! What `stile lint` says of a CUE template, and of one instance of it.

use serde_json::{Value, json};

use super::*;

const PARAMETERS: &str = "{type: object, properties: {
    registry: {type: string}, count: {type: integer}, least: {type: integer}, labels: {type: object},
    sidecar: {type: object, properties: {image: {type: string}}},
    ports: {type: array, items: {type: object, properties: {number: {type: integer}}}}}}";

/// A template whose program has every input, and imports what it uses.
pub(super) fn template(name: &str, kinds: &str, program: &str) -> String {
    let imports = [("k8s.", "stile.dev/k8s"), ("list.", "list"), ("strings.", "strings")];
    let imports =
        imports.iter().filter(|(it, _)| program.contains(it)).map(|(_, it)| format!("import {it:?}\n"));
    let inputs = "parameters: _, object: _, oldObject: _, request: _, namespaceObject: _, owner: _";
    let program = format!("{}{inputs}\n{program}", imports.collect::<String>()).replace('\n', "\n    ");
    format!(
        "apiVersion: stile.dev/v1alpha1\nkind: PolicyTemplate\nmetadata: {{name: {name}}}\n\
         spec:\n  parameters: {PARAMETERS}\n  kinds: [{kinds}]\n  cue: |\n    {program}\n---\n"
    )
}

/// A ClusterTemplatePolicy with this name and spec, after a merge patch.
pub(super) fn instance(name: &str, spec: Value, changes: &Value) -> String {
    let mut instance = json!({
        "apiVersion": "stile.dev/v1alpha1", "kind": "ClusterTemplatePolicy", "metadata": {"name": name}, "spec": spec,
    });
    json_patch::merge(&mut instance, changes);
    format!("{instance}\n---\n")
}

pub(super) fn problems(text: &str) -> Vec<Value> {
    // Many programs here take `replicas` as a handy number. tests/warnings/checks.yaml has that warning.
    super::lint::problems("p.yaml --ignore scale-bypass", &[("p.yaml", text)])
}

/// Each program must have just one problem, at its `‸`, with this code and these words.
fn assert_each_has(code: &str, rows: &[(&str, &str, &str)]) {
    each(rows, |(kinds, program, words)| {
        let marked = template("t", kinds, program);
        let before = marked.split('‸').next().unwrap();
        let place = json!([
            code,
            before.split('\n').count(),
            before.rsplit('\n').next().unwrap().chars().count() + 1
        ]);
        let found = problems(&marked.replace('‸', ""));
        let is_right = matches!(&found[..], [only] if json!([only["code"], only["line"], only["column"]]) == place
            && only["message"].as_str().unwrap().contains(words));
        (!is_right).then(|| format!("{program}\nwant {place} {words}\nhave {}", json!(found)))
    });
}

#[test]
fn a_misspelt_path_is_an_error_wherever_it_is_written() {
    let containers = "spec.containers[*] has no field `imag`; did you mean `image`?";
    assert_each_has(
        "invalid",
        &[
            (
                "Deployment",
                "require: spec: ‸replcas?: <=3",
                "spec has no field `replcas`; did you mean `replicas`?",
            ),
            (
                "Deployment",
                "defaults: spec: ‸\"replcas\": 3",
                "If your cluster has it, write `(\"replcas\")`",
            ),
            ("Deployment/scale", "require: spec: ‸replica?: <=3", "did you mean `replicas`?"),
            (
                "Deployment",
                "set: spec: ‸containers: [...{tty: true}]",
                "did you mean `template.spec.containers`?",
            ),
            ("Pod", "require: spec: ‸runAsNonRoot!: true", "did you mean `securityContext.runAsNonRoot`?"),
            ("example.com/Widget", "set: metadata: ‸lables: a: \"b\"", "did you mean `labels`?"),
            ("Pod", "if object.kind == \"Pod\" {set: spec: {for k in [1] {‸hostPid: true}}}", "`hostPID`"),
            ("Pod", "set: spec: containers: [{name: \"a\", ‸imag: \"b\"}]", containers),
            ("Pod", "set: spec: containers: [for n in [\"a\"] {name: n, ‸imag: \"b\"}]", containers),
            ("Pod", "require: spec: [k8s.Containers]: [...{‸imag!: _}]", containers),
            ("Pod", "require: spec: [‸\"containers\" | \"initContainer\"]: [...]", "`initContainers`"),
            (
                "Pod",
                "#C: {‸imag!: _, ...}\nrequire: spec: {containers: [...#C], initContainers?: [...#C]}",
                containers,
            ),
            (
                "Pod",
                "_a: b: ‸imag!: _\nlet C = _a.b\nrequire: spec: containers: [...close(C) | error(\"no\")]",
                containers,
            ),
            ("Pod", "require: spec: containers: [...{name!: _} | {‸imag!: _}]", containers),
            ("Pod", "set: spec: [if parameters.count != _|_ {‸hostPid: true}, {}][0]", "`hostPID`"),
            (
                "Deployment",
                "deny: [if object.spec.‸replcas > 3 {\"no\"}]",
                "object.spec has no field `replcas`",
            ),
            ("Pod", "deny: [for c in oldObject.spec.containers {c.‸imag}]", containers),
            ("Pod", "deny: [for c in k8s.AllContainers(object) {c.‸imag}]", containers),
            ("Pod", "_all: *object.spec.containers | []\ndeny: [_all[0].‸imag]", containers),
            ("Pod", "let s = object.spec\ndeny: [s.containers.‸name]", "is a list, and has no field `name`"),
            ("Pod", "deny: [namespaceObject.metadata.‸label.a]", "did you mean `labels`?"),
            ("Pod", "deny: [owner.metadata.‸nmae]", "did you mean `name`?"),
            (
                "Pod",
                "deny: [parameters.‸registy]",
                "parameters has no field `registy`; did you mean `registry`?",
            ),
            ("Pod", "deny: [if parameters[‸\"other-one\"] != _|_ {\"no\"}]", "add it to spec.parameters"),
            ("Pod", "deny: [parameters.sidecar.‸imag]", "parameters.sidecar has no field `imag`"),
            ("Pod", "deny: [for p in parameters.ports {\"\\(p.‸numbr)\"}]", "did you mean `number`?"),
            ("Pod", "deny: [request.userInfo.‸userName]", "did you mean `username`?"),
            ("Pod", "require: spec: ‸template: spec: hostPID?: false", "write the Pod's own path"),
            ("Pod", "deny: [object.spec.‸jobTemplate.spec.a]", "write the Pod's own path"),
            ("Pod", "set: spec: containers: [...{resources: limits: ‸memroy: 1}]", "did you mean `memory`?"),
            ("Pod", "deny: [object.spec.containers[0].resources.requests.‸CPU]", "did you mean `cpu`?"),
            (
                "Pod",
                "deny: []\nmatch: ‸namespace: [\"a\"]",
                "match has no field `namespace`; did you mean `namespaces`?",
            ),
            ("Pod", "deny: []\nmatch: objectSelector: ‸matchLabel: a: \"b\"", "did you mean `matchLabels`?"),
            (
                "Pod",
                "deny: []\nmatch: objectSelector: ‸app: \"b\"",
                "match.objectSelector has no field `app`",
            ),
            ("Pod", "deny: []\n‸requires: spec: hostPID?: false", "did you mean `require`?"),
            ("Pod", "deny: []\nif true {‸default: spec: hostPID: false}", "did you mean `defaults`?"),
        ],
    );
}

#[test]
fn a_value_that_its_field_cannot_take_is_an_error() {
    assert_each_has(
        "invalid",
        &[
            (
                "Deployment",
                "defaults: spec: replicas: ‸\"3\"",
                "spec.replicas takes a whole number, not a string",
            ),
            ("Deployment", "defaults: spec: replicas: *parameters.count | ‸\"3\"", "not a string"),
            ("Deployment", "require: spec: replicas?: ‸\"1\" | \"2\"", "not a string"),
            ("Deployment", "require: spec: replicas?: ‸=~\"1\"", "not a string"),
            ("Deployment", "set: spec: replicas: ‸1.5", "not a number with a decimal point"),
            (
                "Pod",
                "set: metadata: labels: \"a.io/b\": ‸1",
                "labels[\"a.io/b\"] takes a string, not a number; put it in quotes",
            ),
            ("Pod", "deny: ‸\"x\"", "deny takes a list, not a string; put it in `[]`"),
            ("Pod", "if object.kind == \"\" {deny: ‸parameters.registry}", "deny takes a list"),
            ("Pod", "deny: [if object.kind == \"\" {‸true}]", "deny[*] takes a string"),
            ("Pod", "deny: []\nmatch: namespaces: ‸\"a\"", "match.namespaces takes a list"),
            ("Pod", "deny: []\nmatch: excludeNamespaces: [\"a-*\", ‸\"Prod\"]", "`Prod` fits no namespace"),
            (
                "Pod",
                "deny: []\nmatch: objectSelector: matchExpressions: [{key: \"a\", operator: ‸\"exists\"}]",
                "must be one of In,",
            ),
            (
                "Pod",
                "set: spec: containers: [...{I=image: string, if I !~ \"^m/\" {‸image: \"m/\" + I}}]",
                "`set` both reads spec.containers[*].image by its type and writes it",
            ),
            ("Pod", "set: spec: {hostname: string, if hostname == \"a\" {‸hostname: \"b\"}}", "both reads"),
            ("Pod", "set: metadata: labels: [string]: ‸true", "not a boolean"),
            ("Pod", "set: metadata: labels: a: ‸parameters.count", "takes a string, not a number"),
            ("Pod", "require: spec: ‸containers: image!: _", "for each item, write `[...{}]`"),
            ("Pod", "set: spec: overhead: memory: ‸\"512MB\"", "takes a quantity"),
            ("Pod", "defaults: spec: containers: [‸{tty: true}]", "needs a value for its key, `name`"),
            ("Pod", "set: spec: containers: [...{ports: [‸{name: \"a\"}]}]", "its key, `containerPort`"),
            (
                "Deployment",
                "defaults: spec: replicas: int & ‸>=2",
                "`defaults` has no value to write to spec.replicas",
            ),
            (
                "Pod",
                "set: spec: containers: [...{image: ‸strings.HasPrefix(\"a\")}]",
                "`set` has no value to write",
            ),
        ],
    );
}

#[test]
fn what_is_unlikely_to_be_meant_gets_a_warning() {
    assert_each_has(
        "doubtful",
        &[
            (
                "Pod",
                "require: spec: securityContext: ‸runAsNonRoot: true",
                "write `runAsNonRoot!:` if it must be there, or else `runAsNonRoot?:`",
            ),
            (
                "Pod",
                "require: spec: ‸hostUsers: true | error(\"no\")",
                "an object without spec.hostUsers passes",
            ),
            ("Pod", "require: metadata: labels: ‸\"a/b\": parameters.registry", "write `\"a/b\"!:`"),
            (
                "Pod",
                "require: spec: ‸quantumEntanglement?: false",
                "spec has no field `quantumEntanglement` in Pod",
            ),
            ("Pod", "require: spec: ‸hostUsers: false", "an object without spec.hostUsers passes"),
            ("ServiceAccount", "require: ‸automountServiceAccountToken: false", "passes"),
            (
                "Pod",
                "require: spec: containers: [...{securityContext: ‸allowPrivilegeEscalation: false}]",
                "passes",
            ),
            ("Pod", "require: spec: securityContext: ‸runAsGroup: 0", "passes"),
            ("PersistentVolumeClaim", "require: spec: ‸storageClassName: \"\"", "passes"),
            ("example.com/Widget", "require: spec: ‸public: false", "passes"),
            ("example.com/Widget", "require: spec: ‸size: parameters.count", "passes"),
            (
                "Pod",
                "require: metadata: labels: ‸team: or([parameters.registry])",
                "whenever this comes to one value",
            ),
            (
                "Pod",
                "require: metadata: labels: ‸team: *parameters.registry | \"a\"",
                "whenever this comes to one value",
            ),
            (
                "Pod",
                "require: metadata: ‸labels: parameters.labels",
                "without these members of metadata.labels passes",
            ),
            ("Pod", "require: metadata: labels: {for k, v in parameters.labels {‸(k): v}}", "write `(k)!:`"),
            ("Pod", "require: spec: ‸containers: [{image: =~\"^a\"}]", "are matched by position"),
            ("Pod", "require: spec: ‸containers: [{name: \"log\"}, ...]", "are matched by position"),
            ("Pod", "require: spec: overhead?: cpu?: ‸<=\"2\"", "is a quantity"),
        ],
    );
    assert_each_has(
        "no-effect",
        &[
            ("Pod", "deny: []\n‸spec: hostPID: false", "nothing reads `spec`"),
            ("Secret", "require: ‸stringData?: pw?: _|_", "merged it into `data`"),
            ("Secret", "deny: [if object.‸stringData != _|_ {\"no\"}]", "merged it into `data`"),
            (
                "Pod",
                "defaults: spec: [k8s.Containers]: [...{‸imagePullPolicy: \"Always\"}]",
                "this default never applies",
            ),
            ("Pod", "defaults: spec: containers: [...{livenessProbe?: ‸periodSeconds: 5}]", "never applies"),
            ("Deployment", "defaults: spec: ‸replicas: 2", "the API server fills in spec.replicas first"),
            (
                "CronJob",
                "defaults: spec: jobTemplate: spec: template: spec: ‸dnsPolicy: \"None\"",
                "never applies",
            ),
        ],
    );
}

#[test]
fn sound_programs_have_no_problem() {
    let rows = [
        ("Pod, Deployment", "require: spec: {replicas?: <=3, hostPID?: false}"),
        ("Pod, example.com/Widget", "set: spec: replcas: \"3\""),
        ("'*'", "set: {data: a: 1, metadata: labels: a: \"b\"}"),
        ("Deployment", "set: spec: (\"replcas\"): object.spec[\"replica\"]"),
        (
            "Pod",
            "require: spec: {hostPID: false, priority: 0, hostname: \"\", subdomain: string, nodeName?: \"a\"}",
        ),
        ("Pod", "require: spec: {hostUsers!: bool, hostUsers: true, priority?: int | string}"),
        ("Pod", "defaults: spec: containers: [...{name: string, workingDir: \"/\\(name)\", tty?: _}]"),
        (
            "Pod",
            "#C: {name: =~\"^a\", image: !=\"\"}\nset: spec: containers: [#C & {name: \"a\", image: \"b\"}]",
        ),
        ("Pod", "#F: {in: >0, out: in}\nset: spec: priority: (#F & {in: 1}).out"),
        ("Pod", "set: spec: containers: [parameters.labels & {tty: true}]"),
        (
            "Pod",
            "set: spec: {containers: [{name: \"a\"}], if object.kind == \"\" {containers: [{tty: true}]}}",
        ),
        ("Pod", "set: {metadata: labels: a: null, spec: overhead: {cpu: 0.5, memory: \"1Gi\"}}"),
        ("Pod", "set: spec: {tolerations: [{key: \"a\"}], containers: [...{ports: [{containerPort: 80}]}]}"),
        ("Pod", "requires: \"a\"\ndeny: [requires, parameters.labels.any.thing]"),
        ("Pod", "parameters: own: *\"a\" | string\ndeny: [parameters.own]"),
        (
            "Pod",
            "deny: [for c in k8s.AllContainers(object) {c.targetContainerName}, request.userInfo.extra.a[0]]",
        ),
        ("example.com/Widget", "#T: {name!: string, children?: [...#T], next?: #T}\nrequire: spec: #T"),
        ("Pod", "_cpu: *parameters.registry | \"\"\nif _cpu != \"\" {set: spec: overhead: cpu: _cpu}"),
        (
            "Pod",
            "require: spec: {dnsPolicy: \"Default\", containers: [...{securityContext: privileged: false}]}",
        ),
        (
            "Pod",
            "require: metadata: labels: {a!: or([\"a\"]), b: \"a\" | \"b\", for k in [\"c\"] {(k)!: \"c\"}}",
        ),
        ("Pod", "require: spec: containers: [for c in object.spec.containers {workingDir?: c.name}]"),
        ("Pod", "require: spec: containers: list.MatchN(>0, {name: \"log\", ...})"),
        ("Pod", "defaults: spec: containers: [{name: \"a\", image: \"b\", imagePullPolicy: \"Never\"}]"),
        (
            "Pod",
            "defaults: spec: containers: [...{imagePullPolicy: string, livenessProbe: {periodSeconds: 5, grpc: port: 1}}]",
        ),
        ("Pod", "set: spec: overhead: {\"a.io/gpu\": 1, \"hugepages-2Mi\": 1, \"ephemeral-storage\": 1}"),
        ("Pod", "set: spec: containers: [...{name: string, tty: bool, if name == \"a\" {tty: true}}]"),
        ("Secret", "set: stringData: a: \"b\""),
        (
            "Pod",
            "deny: [if object.kind == \"\" {if true {\"a\"}}]\nmatch: {namespaces: [\"*\"], objectSelector: matchLabels: a: \"b\"}",
        ),
        // Each of these fails only for want of an object.
        (
            "Pod",
            "require: spec: {priority?: int, if priority == _|_ {hostname!: string}, activeDeadlineSeconds?: >priority}",
        ),
        ("Pod", "require: spec: containers: ([...{name!: _}] & list.MinItems(1)) | error(\"no\")"),
        ("Pod", "require: spec: {volumes?: [...{hostPath?: _|_}], hostname?: error(\"no\")}"),
        (
            "Pod",
            "if parameters.count != _|_ {set: spec: priority: parameters.count}\nset: spec: hostname: *parameters.registry | \"a\"",
        ),
        ("Pod", "if object.kind == \"\" {set: spec: priority: parameters.count}"),
    ];
    let spec = json!({"template": "t", "parameters": {"labels": {"any": {"thing": "a"}}}});
    each(&rows, |(kinds, program)| {
        let found = problems(&(template("t", kinds, program) + &instance("i", spec.clone(), &json!({}))));
        (!found.is_empty()).then(|| format!("{program}\n{}", json!(found)))
    });
}

#[test]
fn an_instance_is_invalid_if_every_object_would_fail() {
    let (bad_regex, crossed) = (json!({"registry": "("}), json!({"least": 5, "count": 3}));
    let missing = "the field `count` is missing";
    let rows = [
        (
            "set: spec: priority: parameters.count",
            json!({}),
            "invalid",
            "spec.cue: 2:22: set.spec.priority: the field `count`",
        ),
        ("parameters: least?: <5\ndeny: []", crossed.clone(), "invalid", "5 does not satisfy <5"),
        (
            "parameters: {least: _, count: _, if least > count {error(\"swap them\")}}\ndeny: []",
            crossed.clone(),
            "invalid",
            "swap them",
        ),
        ("if parameters.count > 1 {deny: [\"no\"]}", json!({}), "invalid", missing),
        ("deny: [if object.spec.priority > parameters.count {\"no\"}]", json!({}), "invalid", missing),
        ("require: spec: priority?: <parameters.count | error(\"no\")", json!({}), "invalid", missing),
        (
            "defaults: spec: [k8s.Containers]: [...{workingDir: \"/\\(parameters.count)\"}]",
            json!({}),
            "invalid",
            missing,
        ),
        (
            "require: spec: containers: [...{image: =~parameters.registry | error(\"no\")}]",
            bad_regex.clone(),
            "invalid",
            "spec.cue: 2:",
        ),
        (
            "require: spec: overhead?: cpu?: k8s.AtMost(parameters.registry)",
            bad_regex,
            "invalid",
            "is not a quantity",
        ),
        (
            "require: spec: priority!: >=parameters.least & <=parameters.count",
            crossed.clone(),
            "invalid",
            "conflicting bounds >=5 and <=3",
        ),
        (
            "require: spec: overhead: cpu!: k8s.AtLeast(parameters.least) & k8s.AtMost(parameters.count)",
            crossed.clone(),
            "invalid",
            "no value satisfies",
        ),
        (
            "require: spec: priority?: >=parameters.least & <=parameters.count",
            crossed,
            "doubtful",
            "no object that has this can pass",
        ),
    ];
    each(&rows, |(program, parameters, code, words)| {
        let instance = instance("i", json!({"template": "t", "parameters": parameters}), &json!({}));
        let found = problems(&(template("t", "Pod", program) + &instance));
        let is_right = matches!(&found[..], [only] if only["code"] == *code
            && only["policy"] == "ClusterTemplatePolicy i"
            && only["message"].as_str().unwrap().contains(words));
        (!is_right).then(|| format!("{program}\nwant {code} {words}\nhave {}", json!(found)))
    });
}

#[test]
fn a_stored_template_runs_although_the_schema_lacks_a_name() {
    let policies = template("t", "Pod", "set: spec: hostname: \"a\"\nrequire: spec: hostUser?: false")
        + &instance("i", json!({"template": "t"}), &json!({}));
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    let run = stile("apply pod.yaml -p p.yaml", &[("p.yaml", &policies), ("pod.yaml", pod)], "");
    assert!(
        run.status == 0 && run.stdout.contains("hostname: a") && run.stderr.contains("`hostUsers`"),
        "{run:#?}"
    );
}

#[test]
fn a_program_whose_references_multiply_is_not_followed_to_their_end() {
    let levels: String = (0..40).map(|it| format!("_a{it}: {{a?: _a{0}, b?: _a{0}}}\n", it + 1)).collect();
    let patterns = format!("require: spec: {}int", r#"["a" | "b" | "c"]: "#.repeat(40));
    for program in [format!("{levels}_a40: int\nrequire: spec: _a0"), patterns] {
        let found = problems(&template("t", "example.com/Widget", &program));
        assert!(json!(found).to_string().contains("its paths were not all checked"), "{found:#?}");
    }
}

#[test]
fn a_schema_of_any_depth_fits_the_stack_of_a_thread() {
    let levels: String = (0..400).map(|it| format!("_a{it}: {{a?: _a{}}}\n", it + 1)).collect();
    let text = template("t", "example.com/Widget", &format!("{levels}_a400: int\nrequire: spec: _a0"))
        + &instance("i", json!({"template": "t"}), &json!({}));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.yaml"), text).unwrap();
    let mut shell = Command::new("sh");
    shell.current_dir(&folder).args([
        "-c",
        "ulimit -s 2048 && exec \"$0\" lint p.yaml",
        env!("CARGO_BIN_EXE_stile"),
    ]);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

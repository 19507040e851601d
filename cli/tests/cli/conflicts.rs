//! The conflicts that `stile lint` finds between instances of CUE templates.

use serde_json::{Value, json};

use super::cue_lints::{instance, problems, template};
use super::*;

/// The kinds and the program of a template, and a merge patch on its instance.
type Policy<'a> = (&'a str, &'a str, &'a Value);

fn manifests(name: &str, (kinds, program, changes): Policy<'_>) -> String {
    template(name, kinds, program) + &instance(name, json!({"template": name}), changes)
}

fn conflicts(text: &str) -> Vec<String> {
    let found = problems(text);
    assert!(found.iter().all(|it| it["severity"] == "warning"), "{text}\n{found:#?}");
    let conflicts = found.iter().filter(|it| it["code"] == "conflict");
    conflicts.map(|it| it["message"].as_str().unwrap().replace("ClusterTemplatePolicy ", "")).collect()
}

/// The two must have one conflict at this path, in either order. With no path they must have none.
fn check(a: Policy<'_>, b: Policy<'_>, path: &str) -> Option<String> {
    let [a, b] = [manifests("a", a), manifests("b", b)];
    let found = [conflicts(&format!("{a}{b}")), conflicts(&format!("{b}{a}"))];
    let is_right = |found: &Vec<String>| match &found[..] {
        [] => path.is_empty(),
        [only] => !path.is_empty() && only.contains(&format!(" {path}")),
        _ => false,
    };
    let programs = || [&a, &b].map(|it| it.split("owner: _\n").last().unwrap().replace("---\n", "")).concat();
    (!found.iter().all(is_right)).then(|| format!("{}want `{path}`, have {found:#?}", programs()))
}

fn check_pods(rows: &[(&str, &str, &str)]) {
    let spelt = |program: &str| program.replace("EACH{", "spec: containers: [...{").replace("}END", "}]");
    each(rows, |(a, b, path)| check(("Pod", &spelt(a), &json!({})), ("Pod", &spelt(b), &json!({})), path));
}

#[test]
fn two_requires_that_cannot_both_hold() {
    let (team, image, cpu) = ("metadata.labels.team", "spec.containers[*].image", "spec.overhead.cpu");
    check_pods(&[
        ("require: spec: hostPID!: true", "require: spec: hostPID?: false", "spec.hostPID"),
        ("require: spec: hostPID?: true", "require: spec: hostPID?: false", ""),
        ("require: spec: dnsPolicy?: \"None\"", "require: spec: dnsPolicy?: \"Default\"", "spec.dnsPolicy"),
        ("require: spec: priority: >5", "require: spec: priority?: <=5", "spec.priority"),
        ("require: spec: priority: >=5", "require: spec: priority?: <=5", ""),
        ("require: spec: hostname!: _", "require: spec: hostname?: _|_", "spec.hostname"),
        ("require: spec: hostPID: false", "require: spec: hostPID?: _|_", ""),
        ("require: spec: os: name!: _", "require: spec: os?: error(\"no\")", "spec.os"),
        ("require: spec: os?: name!: \"a\"", "require: spec: os?: name!: \"b\"", ""),
        (
            "require: metadata: labels: team!: \"a\" | \"b\"",
            "require: metadata: labels: team!: \"c\" | \"d\"",
            team,
        ),
        (
            "require: metadata: labels: team!: \"a\" | \"b\"",
            "require: metadata: labels: team!: \"b\" | \"c\"",
            "",
        ),
        (
            "require: metadata: labels: team!: \"A\" | \"B\"",
            "require: metadata: labels: [string]: =~\"^[a-z]\"",
            team,
        ),
        (
            "require: metadata: labels: team!: \"A\"",
            "require: metadata: labels: [=~\"^x\"]: =~\"^[a-z]\"",
            "",
        ),
        ("require: metadata: labels: team!: _", "require: metadata: labels: close({app?: _})", team),
        ("require: metadata: labels: team!: _", "require: metadata: labels: close({[=~\"^t\"]: _})", ""),
        ("require: metadata: labels: {a!: \"1\"} | {b!: \"1\"}", "require: metadata: labels: a!: \"2\"", ""),
        ("require: metadata: labels: {a?: \"1\"} | {a?: \"2\"}", "require: metadata: labels: a!: \"2\"", ""),
        (
            "require: metadata: labels: {a!: \"1\"} | {b!: \"1\"}",
            "require: metadata: labels: [_]: \"2\"",
            "metadata.labels",
        ),
        (
            "require: EACH{image: strings.HasPrefix(\"a/\")}END",
            "require: EACH{image: strings.HasPrefix(\"b/\") | error(\"no\")}END",
            image,
        ),
        (
            "require: EACH{image: strings.HasPrefix(\"a/\")}END",
            "require: EACH{image: strings.HasPrefix(\"a/b\")}END",
            "",
        ),
        ("require: EACH{image: =~\"a\"}END", "require: EACH{image: =~\"b\"}END", ""),
        (
            "require: spec: [k8s.Containers]: [...{image: =~\"a\"}]",
            "require: spec: [k8s.Containers]: [...{image: !~\"a\"}]",
            image,
        ),
        (
            "require: EACH{image: k8s.ImageFrom([\"a.io\", \"b.io/x\"])}END",
            "require: EACH{image: k8s.ImageFrom([\"b.io/y\"])}END",
            image,
        ),
        (
            "require: EACH{image: k8s.ImageFrom([\"a.io\", \"b.io\"])}END",
            "require: EACH{image: k8s.ImageFrom([\"b.io/y\"])}END",
            "",
        ),
        (
            "require: spec: overhead: cpu!: k8s.AtLeast(2)",
            "require: spec: overhead: cpu?: k8s.AtMost(\"1500m\")",
            cpu,
        ),
        (
            "require: spec: overhead: cpu!: k8s.AtLeast(2)",
            "require: spec: overhead: cpu?: k8s.AtMost(\"2000m\")",
            "",
        ),
        (
            "require: spec: containers: list.MaxItems(1)",
            "require: spec: containers: list.MinItems(2)",
            "spec.containers",
        ),
    ]);
}

#[test]
fn two_writes_whose_order_would_decide() {
    let env = |output: &str, item: &str| format!("{output}: EACH{{env: [{{{item}}}]}}END");
    let (a, b, other) = (r#"name: "A", value: "1""#, r#"name: "A", value: "2""#, r#"name: "B", value: "2""#);
    let from = r#"name: "A", valueFrom: fieldRef: fieldPath: "x""#;
    check_pods(&[
        ("set: spec: hostname: \"a\"", "set: spec: hostname: \"b\"", "spec.hostname"),
        ("set: spec: hostname: \"a\"", "set: spec: hostname: \"a\"", ""),
        ("set: spec: hostname: \"a\"", "defaults: spec: hostname: \"b\"", ""),
        (
            "defaults: spec: hostname: *parameters.registry | \"a\"",
            "defaults: spec: hostname: \"b\"",
            "spec.hostname",
        ),
        ("defaults: spec: hostname?: \"a\"", "defaults: spec: hostname: \"b\"", ""),
        ("set: spec: overhead: cpu: 1", "set: spec: overhead: cpu: \"1000m\"", ""),
        ("set: spec: os: null", "defaults: spec: os: name: \"linux\"", "spec.os"),
        ("set: spec: hostname: null", "set: spec: hostname?: \"a\"", ""),
        (
            "set: metadata: labels: [=~\"^a\"]: \"1\"",
            "set: metadata: labels: app: \"2\"",
            "metadata.labels.app",
        ),
        (
            "set: metadata: labels: [=~\"^a\"]: \"1\"",
            "set: metadata: labels: [string]: \"2\"",
            "metadata.labels[*]",
        ),
        ("set: metadata: labels: [=~\"^a\"]: \"1\"", "set: metadata: labels: [=~\"^b\"]: \"2\"", ""),
        (
            "set: spec: [k8s.Containers]: [...{tty: true}]",
            "set: spec: [k8s.Containers]: [...{tty: false}]",
            "spec.containers[*].tty",
        ),
        (
            "set: EACH{tty: true}END",
            "set: spec: containers: [{name: \"log\", tty: false}]",
            "spec.containers[log].tty",
        ),
        (
            "set: spec: containers: [{name: \"log\", tty: false}, ...{tty: true}]",
            "set: spec: containers: [{name: \"log\", tty: false}]",
            "",
        ),
        (&env("defaults", a), &env("defaults", b), "spec.containers[*].env[A].value"),
        (&env("defaults", a), &env("defaults", other), ""),
        (&env("set", a), &env("set", from), "spec.containers[*].env[A]"),
        ("set: EACH{args: [\"a\"]}END", "set: EACH{args: [\"b\"]}END", "spec.containers[*].args"),
        ("set: EACH{args: [\"a\", ...]}END", "set: EACH{args: [\"b\", ...]}END", ""),
        (
            "defaults: EACH{args: [\"a\"]}END",
            "defaults: EACH{args: [\"b\", ...]}END",
            "spec.containers[*].args",
        ),
        (
            "defaults: spec: tolerations: [{key: \"a\"}, ...]",
            "defaults: spec: tolerations: [...{value: \"b\"}]",
            "spec.tolerations",
        ),
        (
            "defaults: spec: tolerations: [{key: \"a\"}, ...]",
            "defaults: spec: tolerations: [...{key: \"b\"}]",
            "",
        ),
        (
            "set: spec: tolerations: [{key: \"a\"}]",
            "set: spec: tolerations: [...{key: \"b\"}]",
            "spec.tolerations",
        ),
        ("defaults: metadata: finalizers: [\"a.io/a\"]", "defaults: metadata: finalizers: [\"a.io/b\"]", ""),
        (
            "defaults: EACH{resources: limits: cpu: 1}END",
            "defaults: EACH{resources: requests: cpu: 2}END",
            "spec.containers[*].resources",
        ),
        (
            "defaults: EACH{resources: limits: cpu: 2}END",
            "defaults: EACH{resources: requests: cpu: 1}END",
            "",
        ),
    ]);
}

#[test]
fn a_write_that_a_require_would_refuse() {
    let memory = "require: spec: [k8s.Containers]: [...{resources?: limits?: memory?: k8s.AtMost(\"1Gi\")}]";
    let sidecar = "defaults: spec: containers: [{name: \"log\", image: \"b/log\"}]";
    let drop = "require: EACH{securityContext: capabilities: drop!: list.Contains(\"ALL\")}END";
    check_pods(&[
        ("defaults: spec: priority: 9", "require: spec: priority?: <9", "spec.priority"),
        ("defaults: spec: priority: 8", "require: spec: priority?: <9", ""),
        ("defaults: spec: priority?: 9", "require: spec: priority?: <9", ""),
        ("set: spec: priority?: 9", "require: spec: priority?: 1 | 2", "spec.priority"),
        ("set: spec: priority: null", "require: spec: priority!: _", "spec.priority"),
        ("set: spec: priority: null", "require: spec: priority?: <9", ""),
        (
            "defaults: EACH{resources: limits: memory: \"2Gi\"}END",
            memory,
            "spec.containers[*].resources.limits.memory",
        ),
        ("defaults: EACH{resources: limits: memory: \"1024Mi\"}END", memory, ""),
        ("set: spec: overhead: cpu: \"1000m\"", "require: spec: overhead?: cpu?: \"1\"", ""),
        (sidecar, "require: EACH{image: =~\"^a/\" | error(\"no\")}END", "spec.containers[log].image"),
        (sidecar, "require: spec: containers: [{image: =~\"^a/\"}, ...]", ""),
        (
            "set: spec: volumes: [{name: \"v\", emptyDir: {}}]",
            "require: spec: volumes?: [...{emptyDir?: _|_}]",
            "spec.volumes[v].emptyDir",
        ),
        (
            "set: metadata: labels: a: \"b\"",
            "#L: {app?: string}\nrequire: metadata: labels: #L",
            "metadata.labels.a",
        ),
        (
            "set: EACH{securityContext: capabilities: drop: [\"KILL\"]}END",
            drop,
            "spec.containers[*].securityContext.capabilities.drop",
        ),
        ("set: EACH{securityContext: capabilities: drop: [\"KILL\", ...]}END", drop, ""),
    ]);
}

#[test]
fn what_depends_on_the_object_counts_only_if_a_plain_one_shows_it() {
    let (set, always) = ("set: spec: hostname: \"b\"", "if object.spec.hostPID {require: spec: os!: _}");
    let of_pods = |program: &str| format!("if object.kind == \"Pod\" {{{program}}}");
    let sidecar = "defaults: spec: containers: [{name: \"log\", image: \"b/log\"}]";
    let for_each =
        |test: &str| format!("deny: [for c in object.spec.containers if {test} {{\"not \\(c.name)\"}}]");
    let host_path = "set: spec: volumes: [{name: \"v\", hostPath: path: \"/\"}]";
    check_pods(&[
        ("if object.spec.hostPID {set: spec: hostname: \"a\"}", set, ""),
        ("set: spec: hostname: *object.metadata.name | \"a\"", set, ""),
        ("set: spec: {subdomain?: _, if subdomain == _|_ {hostname: \"a\"}}", set, ""),
        ("set: spec: S={subdomain?: _, hostname: *S.subdomain | \"a\"}", set, ""),
        (
            "set: spec: {hostname: *\"a\" | string, if object.spec.hostPID {hostname: \"b\"}}",
            set,
            "spec.hostname",
        ),
        ("require: spec: hostname?: \"a\" | object.metadata.name", set, "spec.hostname"),
        ("if request.operation == \"CREATE\" {require: spec: hostname?: \"a\"}", set, "spec.hostname"),
        (&format!("{always}\nrequire: spec: hostname?: \"a\" | \"c\""), set, "spec.hostname"),
        ("set: spec: {hostname: \"a\", subdomain: object.metadata.name}", set, "spec.hostname"),
        (&of_pods("set: spec: hostname: \"a\""), set, "spec.hostname"),
        (&of_pods("defaults: spec: hostname: \"a\""), set, ""),
        ("if object.spec.hostname == _|_ {set: spec: hostname: \"a\"}", set, ""),
        (&of_pods("set: spec: overhead: cpu: 1"), "set: spec: overhead: cpu: \"1000m\"", ""),
        (&of_pods("set: EACH{args: [\"a\"]}END"), "set: EACH{args: [\"b\"]}END", "spec.containers[*].args"),
        (&of_pods("set: EACH{args: [\"a\", ...]}END"), "set: EACH{args: [\"b\", ...]}END", ""),
        (&of_pods("require: spec: volumes?: [...{hostPath?: _|_}]"), host_path, "spec.volumes[v].hostPath"),
        (
            "deny: [for v in *object.spec.volumes | [] if v.hostPath != _|_ {\"no\"}]",
            host_path,
            "spec.volumes[v].hostPath",
        ),
        (&for_each("c.image =~ \"^b/\""), sidecar, "spec.containers[log].image"),
        // Another policy, or the object's author, may give what is only missing.
        (&for_each("c.resources.limits == _|_"), sidecar, ""),
        (&of_pods("require: EACH{tty!: true}END"), sidecar, ""),
        (&of_pods("require: EACH{args!: list.Contains(\"a\")}END"), "set: EACH{args: [\"b\", ...]}END", ""),
        (&of_pods("set: spec: priority: 1, require: spec: priority?: 1"), "defaults: spec: priority: 2", ""),
        // What is made up, or would have to be looked up, decides nothing.
        ("set: spec: hostname: object.metadata.name", "require: spec: hostname?: =~\"^web\"", ""),
        ("if namespaceObject.metadata.labels.a == _|_ {set: spec: hostname: \"a\"}", set, ""),
        ("if owner == _|_ {set: spec: hostname: \"a\"}", set, ""),
        ("if request.userInfo.username != \"a\" {require: spec: hostname?: \"a\"}", set, ""),
        (&for_each("c.imagePullPolicy != _|_"), "defaults: EACH{imagePullPolicy: \"Never\"}END", ""),
    ]);
}

#[test]
fn a_trial_is_made_with_an_object_that_both_policies_reach() {
    let (none, set) = (&json!({}), "set: spec: hostname: \"b\"");
    let in_prod = json!({"spec": {"match": {"namespaces": ["prod"]}}});
    let labelled = json!({"spec": {"match": {"objectSelector": {"matchLabels": {"env": "prod"}}}}});
    let deny = |test: &str| format!("deny: [if {test} if object.spec.hostname != _|_ {{\"no\"}}]");
    let rows = [
        ("object.metadata.namespace != \"prod\"", &in_prod, ""),
        ("object.metadata.namespace == \"prod\"", &in_prod, "spec.hostname"),
        ("object.metadata.labels.env == _|_", &labelled, ""),
        ("object.metadata.labels.env == \"prod\"", &labelled, "spec.hostname"),
    ];
    each(&rows, |(test, scope, path)| check(("Pod", &deny(test), none), ("Pod", set, scope), path));

    let in_template = "deny: [if object.spec.template.spec.hostname != _|_ {\"no\"}]";
    assert_eq!(
        check(("Deployment", in_template, none), ("Pod", set, none), "spec.template.spec.hostname"),
        None
    );
    let (small, large) = ("deny: [if (*object.spec.size | 0) > 3 {\"no\"}]", "defaults: spec: size: 4");
    assert_eq!(check(("a.io/Widget", small, none), ("Widget", large, none), "spec.size"), None);
}

#[test]
fn the_built_in_templates_conflict_as_any_other() {
    let built_in = |template: &str, name: &str, parameters: Value| {
        instance(name, json!({"template": template, "parameters": parameters}), &json!({}))
    };
    let own = |kinds, program| manifests("a", (kinds, program, &json!({})));
    let limit =
        |name, amount: &str| built_in("default-resources", name, json!({"limits": {"memory": amount}}));
    let maximum = built_in("maximum-resources", "b", json!({"maximum": {"memory": "1Gi"}}));
    let place = |name, pool: &str| {
        let parameters =
            json!({"nodeSelector": {"pool": pool}, "tolerations": [{"key": name, "operator": "Exists"}]});
        built_in("node-placement", name, parameters)
    };
    let sidecar = own("Pod", "defaults: spec: containers: [{name: \"log\", image: \"log:1\"}]");
    let registries = |only: &str| built_in("allowed-registries", "b", json!({"registries": [only]}));
    let read_only = built_in("read-only-root", "b", json!({}));
    let memory = "spec.containers[*].resources.limits.memory";
    let rows = [
        (
            limit("a", "8Gi") + &maximum,
            &*format!(
                "a defaults {memory} to \"8Gi\", but b refuses that: container example has a limit of 8Gi for memory, and the maximum is 1Gi"
            ),
        ),
        (limit("a", "1Gi") + &maximum, ""),
        (
            limit("b", "8Gi") + &limit("a", "1Gi"),
            &*format!("a defaults {memory} to \"1Gi\", but b defaults it to \"8Gi\""),
        ),
        (limit("b", "1024Mi") + &limit("a", "1Gi"), ""),
        (
            place("b", "x") + &place("a", "y"),
            "a defaults spec.nodeSelector.pool to \"y\", but b defaults it to \"x\"",
        ),
        (place("b", "x") + &place("a", "x"), ""),
        (
            sidecar.clone() + &registries("ghcr.io"),
            "a defaults spec.containers[log].image to \"log:1\", but b refuses",
        ),
        (sidecar.clone() + &registries("docker.io"), ""),
        (sidecar.clone() + &read_only, ""),
        (sidecar.clone() + &maximum, ""),
        (sidecar + &built_in("non-root", "b", json!({})), ""),
        (
            own("Pod", "set: spec: containers: [...{securityContext: readOnlyRootFilesystem: false}]")
                + &read_only,
            "a sets spec.containers[*].securityContext.readOnlyRootFilesystem to false, but b refuses",
        ),
        (
            own("PersistentVolumeClaim", "defaults: spec: storageClassName: \"c\"")
                + &built_in("allowed-storage-classes", "b", json!({"storageClasses": ["a"]})),
            "a defaults spec.storageClassName to \"c\", but b refuses",
        ),
    ];
    each(&rows, |(text, start)| {
        let found = conflicts(text);
        let is_right =
            found.len() == usize::from(!start.is_empty()) && found.iter().all(|it| it.starts_with(start));
        (!is_right).then(|| format!("{text}want `{start}`, have {found:#?}"))
    });

    // The platform's checks are tried with the defaults of each of many namespaces, within the limit.
    let checks = ["no-host-access", "no-latest-tag", "no-privileged", "non-root", "read-only-root"];
    let mut text = checks.map(|name| built_in(name, name, json!({}))).concat() + &maximum;
    for team in 0..400 {
        let parameters =
            json!({"limits": {"memory": if team < 399 { "1Gi" } else { "2Gi" }}, "requests": {"cpu": 1}});
        let spec = json!({"template": "default-resources", "parameters": parameters, "match": {"namespaces": [format!("n{team}")]}});
        text += &instance(&format!("t{team}"), spec, &json!({}));
    }
    let found = conflicts(&text);
    assert!(matches!(&found[..], [only] if only.starts_with("t399 defaults")), "{found:#?}");
}

#[test]
fn only_policies_that_can_meet_on_an_object_conflict() {
    let (a, b) = ("set: metadata: labels: x: \"a\"", "set: metadata: labels: x: \"b\"");
    let none = &json!({});
    let kinds = [
        ("Pod", "Deployment", false),
        ("Service", "'*'", true),
        ("a.io/Widget", "Widget", true),
        ("a.io/Widget", "b.io/Widget", false),
        ("Scale", "Deployment/scale", true),
        ("Deployment", "Deployment/scale", false),
    ];
    each(&kinds, |(x, y, meet)| {
        check((x, a, none), (y, b, none), if *meet { "metadata.labels.x" } else { "" })
    });
    let in_template = b.replace("set:", "set: spec: jobTemplate: spec: template:");
    assert_eq!(
        check(
            ("Pod", a, none),
            ("CronJob", &in_template, none),
            "spec.jobTemplate.spec.template.metadata.labels.x"
        ),
        None
    );

    let matching = |it: Value| json!({"spec": {"match": it}});
    let names = |name: &str| matching(json!({"namespaces": [name]}));
    let tenant = |name: &str| json!({"kind": "TemplatePolicy", "metadata": {"namespace": name}});
    let labels = |key: &str, value: &str| matching(json!({key: {"matchLabels": {"env": value}}}));
    let by_name = json!({"matchLabels": {"kubernetes.io/metadata.name": "b"}});
    let scopes = [
        (names("a"), names("b"), false),
        (names("a-1"), names("a-*"), true),
        (names("a-*"), names("b-*"), false),
        (names("a-*"), names("*-b"), true),
        (names("a-1*"), matching(json!({"excludeNamespaces": ["a-*"]})), false),
        (names("a*"), matching(json!({"excludeNamespaces": ["a-*"]})), true),
        (names("a"), matching(json!({"namespaceSelector": by_name})), false),
        (names("kube-system"), json!({}), false),
        (names("kube-system"), names("kube-system"), true),
        (tenant("a"), tenant("b"), false),
        (tenant("a"), names("b"), false),
        (tenant("a"), json!({}), true),
        (labels("objectSelector", "a"), labels("objectSelector", "b"), false),
        (labels("namespaceSelector", "a"), labels("namespaceSelector", "b"), false),
        (labels("objectSelector", "a"), labels("namespaceSelector", "b"), true),
    ];
    each(&scopes, |(x, y, meet)| {
        check(("Pod", a, x), ("Pod", b, y), if *meet { "metadata.labels.x" } else { "" })
    });
    let narrowed = format!("{a}\nmatch: namespaces: [\"a\"]");
    assert_eq!(check(("Pod", &narrowed, none), ("Pod", b, &names("b")), ""), None);

    let later = json!({"metadata": {"annotations": {"stile.dev/tier": "1"}}});
    assert_eq!(check(("Pod", a, none), ("Pod", b, &later), "metadata.labels.x"), None);
    let [a, b] = [a, b].map(|it| it.replace("set:", "defaults:"));
    assert_eq!(check(("Pod", &a, none), ("Pod", &b, &later), ""), None);
}

#[test]
fn a_conflict_is_a_warning_that_names_both_policies_and_the_path() {
    let none = &json!({});
    let text = manifests("a", ("Pod, Deployment", "require: metadata: labels: x?: =~\"^a\"", none))
        + &manifests(
            "b",
            (
                "Pod, Deployment",
                "defaults: metadata: labels: x: \"b\"\nrequire: spec: priority?: <1\nset: spec: priority: 1",
                none,
            ),
        );
    assert_eq!(
        conflicts(&text),
        [
            "b sets spec.priority to 1, but also requires it to be <1",
            "b defaults metadata.labels.x to \"b\", but a requires it to be =~\"^a\"",
        ]
    );
    for (flags, status, is_shown) in
        [("", 0, true), ("--strict", 1, true), ("--strict --ignore conflict", 0, false)]
    {
        let run = stile(&format!("lint p.yaml {flags}"), &[("p.yaml", &text)], "");
        assert_eq!(
            (run.status, run.stdout.contains("warning[conflict]: spec.template: ")),
            (status, is_shown),
            "{run:#?}"
        );
    }
}

#[test]
fn many_instances_are_all_compared_and_one_gets_few_warnings() {
    let fleet = |count: usize, labels: &dyn Fn(usize) -> Value| {
        let instances = (0..count).map(|it| {
            instance(
                &format!("i{it}"),
                json!({"template": "t", "parameters": {"labels": labels(it)}}),
                &json!({}),
            )
        });
        conflicts(
            &(template("t", "Pod", "set: metadata: labels: parameters.labels")
                + &instances.collect::<String>()),
        )
    };
    // Comparing every pair of these would spend the budget before the last.
    let found = fleet(3000, &|it| json!({format!("k{}", it % 2999): format!("v{it}")}));
    assert_eq!(found, ["i2999 sets metadata.labels.k0 to \"v2999\", but i0 sets it to \"v0\""]);

    let found = fleet(30, &|it| json!({"k": format!("v{it}")}));
    let of_the_last: Vec<_> = found.iter().filter(|it| it.starts_with("i29 ")).collect();
    assert_eq!((of_the_last.len(), of_the_last[20].as_str()), (21, "i29 has more than 20 conflicts"));
}

#[test]
fn a_search_that_is_cut_short_says_so() {
    let names: Vec<_> = (0..2000).map(|it| format!("v{it}")).collect();
    let spec = json!({"template": "t", "parameters": {"labels": {"allowed": names}}});
    let instances: String = (0..40).map(|it| instance(&format!("i{it}"), spec.clone(), &json!({}))).collect();
    let found = conflicts(
        &(template("t", "Pod", "require: spec: hostname?: or(parameters.labels.allowed)") + &instances),
    );
    assert_eq!(found[0], "i0 may have further conflicts: the search ran into its limit");
    assert!(
        found.len() < 20 && found.last().unwrap().contains(" and the policies after it may have"),
        "{found:#?}"
    );
}

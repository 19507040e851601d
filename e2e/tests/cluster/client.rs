//! The layer for `kube::Client`, against an API server that calls no webhook.

use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams};
use kube::client::ClientBuilder;
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use stile_client::OverrideLayer;
use tokio::runtime::Runtime;

use crate::world::*;

crate::tests![
    the_layer_follows_stored_policies_with_no_webhook_registered,
    a_policy_that_was_never_valid_fails_what_it_selects,
    a_new_status_loads_no_policy_again,
    only_whole_objects_are_changed,
    waived_and_unenforced_policies_change_nothing,
    a_policy_calls_only_the_hosts_that_the_layer_allows,
    a_rule_that_fails_stops_the_write_unless_it_fails_open,
    an_update_of_a_pod_leaves_out_what_cannot_change,
    a_layer_that_cannot_have_its_policies_says_why,
];

/// An operator's two clients.
pub(crate) struct Operator {
    pub(crate) runtime: Runtime,
    config: kube::Config,
}

impl Operator {
    pub(crate) fn new(world: &World) -> Self {
        let runtime = Runtime::new().unwrap();
        let file = Kubeconfig::read_from(world.kubectl.kubeconfig()).unwrap();
        let config =
            runtime.block_on(kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()));
        Self { config: config.unwrap(), runtime }
    }

    pub(crate) fn reader(&self) -> kube::Client {
        let _inside = self.runtime.enter();
        self.config.clone().try_into().unwrap()
    }

    fn given(&self, policies: &str) -> OverrideLayer {
        self.runtime.block_on(OverrideLayer::from_yaml(self.reader(), policies)).unwrap()
    }

    fn watching(&self) -> OverrideLayer {
        self.runtime.block_on(OverrideLayer::watch(self.reader())).unwrap()
    }

    fn api(&self, layer: &OverrideLayer, kind: &str) -> Api<DynamicObject> {
        let _inside = self.runtime.enter();
        let client = ClientBuilder::try_from(self.config.clone()).unwrap().with_layer(layer).build();
        Api::default_namespaced_with(client, &ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", kind)))
    }

    fn call(&self, call: impl Future<Output = kube::Result<DynamicObject>>) -> Value {
        json!(self.runtime.block_on(call).unwrap())
    }
}

const REAL: &PostParams = &PostParams { dry_run: false, field_manager: None };
const DRY: &PostParams = &PostParams { dry_run: true, field_manager: None };

fn object(text: &str) -> DynamicObject {
    serde_json::from_value(stile_yaml::documents(text).unwrap().remove(0).value).unwrap()
}

fn overriding(kind: &str, name: &str, rules: &str) -> String {
    let spec = format!("resourceSelectors: [{{apiVersion: v1, kind: {kind}}}], overrideRules: [{rules}]");
    kinitiras("OverridePolicy", name, &spec)
}

fn setting(operation: &str, path: &str, value: &str) -> String {
    format!(
        "{{targetOperations: [{operation}], overriders: {{plaintext: [{{op: add, path: {path}, value: {value}}}]}}}}"
    )
}

/// Only a policy that has no namespace can be stored while Stile is stopped.
fn store(world: &World, text: &str) {
    world.kubectl.run("apply -f -", &yaml(&text.replace("OverridePolicy", "ClusterOverridePolicy"))).unwrap();
}

const INVALID_RULE: &str = "{overriders: {cue: 'patches: ['}}";

fn waiver(policy: &str, namespace: &str, year: &str) -> String {
    let policies = format!("[{{kind: OverridePolicy, name: {policy}}}]");
    let spec = format!(
        "{{policies: {policies}, namespaces: [{namespace}], reason: test, expires: '{year}-01-01T00:00:00Z'}}"
    );
    format!(
        "{{apiVersion: stile.dev/v1alpha1, kind: PolicyWaiver, metadata: {{name: {policy}}}, spec: {spec}}}\n---\n"
    )
}

fn waived_and_unenforced_policies_change_nothing(world: &mut World) {
    let labelling = |name: &str| {
        overriding("ConfigMap", name, &setting("CREATE", &format!("/metadata/labels/{name}"), "x"))
    };
    let in_mode = |mode: &str| {
        labelling(mode).replace(
            &format!("name: {mode}"),
            &format!("name: {mode}, annotations: {{stile.dev/mode: {mode}}}"),
        )
    };
    let waivers =
        waiver("waived", &world.namespace(), "2999") + &waiver("expired", &world.namespace(), "2000");
    let policies = [
        in_mode("enforce"),
        in_mode("warn"),
        in_mode("audit"),
        labelling("waived"),
        labelling("expired"),
        waivers,
    ];
    let operator = Operator::new(world);
    let api = operator.api(&operator.given(&policies.concat()), "ConfigMap");
    let stored = operator.call(api.create(REAL, &object(&config_map("name: a"))));
    assert_eq!(stored["metadata"]["labels"], json!({"enforce": "x", "expired": "x"}));
}

fn a_policy_calls_only_the_hosts_that_the_layer_allows(world: &mut World) {
    let service = stile_e2e::Service::start(None).unwrap();
    let reference = format!("{{from: http, path: /body/value, http: {{url: '{}/a'}}}}", service.url);
    let rule =
        format!("{{overriders: {{template: {{type: annotations, path: got, valueRef: {reference}}}}}}}");
    let operator = Operator::new(world);
    let layer = operator
        .given(&overriding("ConfigMap", "a", &rule).replace("OverridePolicy", "ClusterOverridePolicy"));
    let create = |layer: &OverrideLayer| {
        operator
            .runtime
            .block_on(operator.api(layer, "ConfigMap").create(DRY, &object(&config_map("name: a"))))
    };
    assert_has(&create(&layer).unwrap_err().to_string(), "the host is not allowed");
    assert_eq!(service.requests("/").len(), 0);
    let allowed = create(&layer.allowing_http_host(&service.host).unwrap()).unwrap();
    assert_eq!(json!(allowed.metadata.annotations), json!({"got": "/a"}));
}

fn the_layer_follows_stored_policies_with_no_webhook_registered(world: &mut World) {
    // With Stile stopped, nothing registers it for the policies that follow.
    world.stile.stop().unwrap();
    let painting =
        |colour| overriding("ConfigMap", "paint", &setting("CREATE", "/metadata/labels/colour", colour));
    store(world, &painting("red"));
    world.wait_for_entries(&["policies.stile.dev"]);
    assert_eq!(world.create(&config_map("name: plain"))["metadata"]["labels"], Value::Null);

    let operator = Operator::new(world);
    let api = operator.api(&operator.watching(), "ConfigMap");
    operator.call(api.create(REAL, &object(&config_map("name: layered"))));
    assert_eq!(world.get("configmap layered")["metadata"]["labels"], json!({"colour": "red"}));

    let labels =
        || operator.call(api.create(DRY, &object(&config_map("name: dry"))))["metadata"]["labels"].take();
    store(world, &painting("blue"));
    world.eventually("the edit to count", || labels() == json!({"colour": "blue"}));

    // Events of one kind come in order, so once the second policy counts, the invalid edit has been seen.
    store(world, &overriding("ConfigMap", "paint", INVALID_RULE));
    store(world, &overriding("ConfigMap", "size", &setting("CREATE", "/metadata/labels/size", "big")));
    world.eventually("a new policy to count", || labels()["size"] == "big");
    assert_eq!(labels()["colour"], "blue");

    store(world, &waiver("paint", &world.namespace(), "2999"));
    world.eventually("a waiver to count", || labels() == json!({"size": "big"}));
    world.run("delete policywaiver paint");
    world.eventually("the waiver to go", || labels()["colour"] == "blue");

    world.run("delete clusteroverridepolicy paint");
    world.eventually("the deletion to count", || labels() == json!({"size": "big"}));
    assert_has(&world.refusal("get configmap dry", ""), "NotFound");
    world.start_stile(&[]);
}

fn a_policy_that_was_never_valid_fails_what_it_selects(world: &mut World) {
    world.stile.stop().unwrap();
    let invalid = |annotations: &str| {
        let metadata = format!("name: broken, annotations: {{{annotations}}}");
        overriding("ConfigMap", "broken", INVALID_RULE).replace("name: broken", &metadata)
    };
    store(world, &invalid(""));
    store(world, &overriding("ConfigMap", "sound", &setting("CREATE", "/metadata/labels/a", "b")));
    let operator = Operator::new(world);
    let layer = operator.watching();
    let create = |kind: &str| {
        let text = config_map("name: a").replace("ConfigMap", kind);
        operator.runtime.block_on(operator.api(&layer, kind).create(DRY, &object(&text)))
    };
    let Err(kube::Error::Api(status)) = create("ConfigMap") else {
        panic!("the write should have been refused")
    };
    assert_eq!(status.code, 403);
    assert_has(&status.message, "ClusterOverridePolicy broken");
    assert_has(&status.message, "the policy is invalid, so fix or delete it");
    create("Secret").unwrap();

    let is_overridden = || create("ConfigMap").is_ok_and(|it| json!(it.metadata.labels) == json!({"a": "b"}));
    for lenient in ["stile.dev/failure-policy: Ignore", "stile.dev/mode: warn"] {
        store(world, &invalid(lenient));
        world.eventually(lenient, is_overridden);
        store(world, &invalid(""));
        world.eventually("the policy to refuse again", || create("ConfigMap").is_err());
    }
    store(world, &waiver("broken", &world.namespace(), "2999"));
    world.eventually("a waiver to count", is_overridden);
    world.run("delete clusteroverridepolicy broken sound");
    world.start_stile(&[]);
}

fn a_new_status_loads_no_policy_again(world: &mut World) {
    world.stile.stop().unwrap();
    store(world, &overriding("Secret", "broken", INVALID_RULE));
    // The layer runs on this thread alone, so that all that it logs comes to this file.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (operator, log) =
        (Operator { runtime, ..Operator::new(world) }, tempfile::NamedTempFile::new().unwrap());
    let subscriber = tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).finish();
    let _logging = tracing::subscriber::set_default(subscriber);
    let api = operator.api(&operator.watching(), "ConfigMap");
    for generation in 1..=3 {
        let status = json!({"status": {"observedGeneration": generation}});
        world.run(&format!(
            "patch clusteroverridepolicy broken --subresource status --type merge -p {status}"
        ));
    }

    // Events of one kind come in order, so once this policy counts, the new statuses have been seen.
    store(world, &overriding("ConfigMap", "sound", &setting("CREATE", "/metadata/labels/a", "b")));
    world.eventually("a new policy to count", || {
        operator.call(api.create(DRY, &object(&config_map("name: a"))))["metadata"]["labels"]["a"] == "b"
    });
    let log = std::fs::read_to_string(log.path()).unwrap();
    assert_eq!(log.matches("policy is invalid").count(), 1, "{log}");
    world.run("delete clusteroverridepolicy broken sound");
    world.start_stile(&[]);
}

fn only_whole_objects_are_changed(world: &mut World) {
    let operator = Operator::new(world);
    let copy_old = "{targetOperations: [UPDATE], overriders: {template: {type: labels, path: was, valueRef: {from: old, path: /metadata/labels/step}}}}";
    let layer = operator.given(&overriding(
        "Service",
        "a",
        &format!("{}, {copy_old}", setting("CREATE", "/metadata/labels/created", "x")),
    ));
    let api = operator.api(&layer, "Service");
    let service = |name: &str, step: &str| {
        let spec = "{type: ExternalName, externalName: example.com}";
        object(&format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}, labels: {{step: {step}}}}}, spec: {spec}}}"
        ))
    };
    let labels = |mut stored: Value| stored["metadata"]["labels"].take();
    assert_eq!(
        labels(operator.call(api.create(REAL, &service("a", "one")))),
        json!({"step": "one", "created": "x"})
    );
    // So it is for an item of a list.
    let untyped = DynamicObject { types: None, ..service("a", "two") };
    assert_eq!(labels(operator.call(api.replace("a", REAL, &untyped))), json!({"step": "two", "was": "one"}));

    let step = |step: &str| json!({"metadata": {"labels": {"step": step}}});
    let replace =
        serde_json::from_value(json!([{"op": "replace", "path": "/metadata/labels/step", "value": "json"}]));
    let params = PatchParams::apply("operator");
    for (patch, expected) in [
        (Patch::Json(replace.unwrap()), "json"),
        (Patch::Merge(step("merge")), "merge"),
        (Patch::Strategic(step("strategic")), "strategic"),
    ] {
        assert_eq!(
            labels(operator.call(api.patch("a", &params, &patch))),
            json!({"step": expected, "was": "one"})
        );
    }
    let stored = operator.runtime.block_on(api.get("a")).unwrap();
    assert_eq!(labels(operator.call(api.replace_status("a", REAL, &stored)))["was"], "one");

    let apply = |api: &Api<_>, step| {
        labels(operator.call(api.patch("b", &params, &Patch::Apply(service("b", step)))))
    };
    assert_eq!(apply(&api, "one"), json!({"step": "one"}));
    let applying = operator.api(&layer.including_apply(), "Service");
    for step in ["two", "three"] {
        assert_eq!(apply(&applying, step), json!({"step": step, "created": "x"}));
    }
}

fn a_rule_that_fails_stops_the_write_unless_it_fails_open(world: &mut World) {
    let operator = Operator::new(world);
    let broken = overriding("ConfigMap", "broken", &setting("CREATE", "/no/parent", "x"));
    let create = |policies: &str| {
        operator.runtime.block_on(
            operator
                .api(&operator.given(policies), "ConfigMap")
                .create(REAL, &object(&config_map("name: a"))),
        )
    };
    let Err(kube::Error::Api(status)) = create(&broken) else { panic!("the write should have been refused") };
    assert_eq!(status.code, 403);
    assert_has(
        &status.message,
        &format!("OverridePolicy {}/broken could not be evaluated", world.namespace()),
    );
    assert_has(&world.refusal("get configmap a", ""), "NotFound");

    let lenient =
        broken.replace("name: broken", "name: broken, annotations: {stile.dev/failure-policy: Ignore}");
    let sound = overriding("ConfigMap", "sound", &setting("CREATE", "/metadata/labels/a", "b"));
    assert_eq!(json!(create(&(lenient + &sound)).unwrap().metadata.labels), json!({"a": "b"}));
}

fn an_update_of_a_pod_leaves_out_what_cannot_change(world: &mut World) {
    let operator = Operator::new(world);
    let rules = [setting("UPDATE", "/spec/hostname", "new"), setting("UPDATE", "/metadata/labels/a", "b")];
    let api = operator.api(&operator.given(&overriding("Pod", "a", &rules.join(", "))), "Pod");
    // No scheduler takes it up, so nothing else writes to it.
    let stored = world.create(&pod("name: a").replace("spec: {", "spec: {schedulerName: none, "));
    let updated = operator.call(api.replace("a", REAL, &serde_json::from_value(stored).unwrap()));
    assert_eq!(
        (&updated["spec"]["hostname"], &updated["metadata"]["labels"]["a"]),
        (&Value::Null, &json!("b"))
    );
}

fn a_layer_that_cannot_have_its_policies_says_why(world: &mut World) {
    let mut operator = Operator::new(world);
    let sound = overriding("Pod", "a", &setting("CREATE", "/metadata/labels/a", "b"));
    for (text, cause) in [
        (String::new(), "holds no policies"),
        ("a: [".to_owned(), "policies:1:4: "),
        (labelling("a", "Pod", "a", "b"), "`ModRule` of `api.kubemod.io/v1beta1` is none of "),
        (overriding("Pod", "a", "{overrides: {}}"), "did you mean `overriders`?"),
        (sound.repeat(2), "is defined twice"),
    ] {
        let made = operator.runtime.block_on(OverrideLayer::from_yaml(operator.reader(), &text));
        assert_has(&made.unwrap_err().to_string(), cause);
    }
    operator.config.auth_info.impersonate = Some("nobody".to_owned());
    let made = operator.runtime.block_on(OverrideLayer::watch(operator.reader()));
    assert_has(&made.unwrap_err().to_string(), "is forbidden");
}

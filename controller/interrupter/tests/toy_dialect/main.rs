//! A dialect that Stile has never heard of gets all that the others have, from its interrupter and a place in the list.
#![cfg(test)]

mod dialect;

use std::sync::Arc;
use std::time::SystemTime;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::Settings;
use stile_engine::model::{
    ClusterCall, Detail, Found, HttpCall, ImageQuery, LookupError, Lookups, ObjectQuery, Request, Requester,
    Tenancy,
};
use stile_engine::run::{Context, admit};
use stile_interrupter::{Dialects, Invalid, Loaded, Loader, Templates, policy_set};

use dialect::{LABEL_POLICY, Toy};

const DIALECTS: Dialects = Dialects(&[Dialects::ALL.0[0], &Toy]);

fn load_with(templates: &Templates, kind: PolicyKind, object: &str) -> Result<Loaded, Invalid> {
    let object = stile_yaml::documents(object).unwrap().remove(0).value;
    Loader { dialects: DIALECTS, settings: &Settings::default(), templates }.load(kind, &object)
}

fn load(kind: PolicyKind, object: &str) -> Result<Loaded, Invalid> {
    load_with(&Templates::default(), kind, object)
}

/// The labels with which an object of this kind is admitted, or its denial, and the warnings.
fn create(kind: &str, loaded: &[Loaded]) -> (Result<Value, String>, Vec<String>) {
    let request = json!({
        "uid": "1", "kind": {"version": "v1", "kind": kind}, "name": "web", "namespace": "shop", "operation": "CREATE",
        "object": {"apiVersion": "v1", "kind": kind, "metadata": {"name": "web", "namespace": "shop"}},
    });
    let (text, set) = (request.to_string(), policy_set(loaded));
    let request: Request<'_> = serde_json::from_str(&text).unwrap();
    let context = Context {
        lookups: &EmptyCluster,
        now: SystemTime::now(),
        yield_signal: None,
        detail: Detail::Verdict,
    };
    let admission = futures::executor::block_on(admit(&set, &request, context)).unwrap();
    let labels = admission.object["metadata"]["labels"].clone();
    (admission.decision.denial.map_or(Ok(labels), Err), admission.decision.warnings)
}

const REQUIRE_TEAM: &str = "{metadata: {name: team}, spec: {kind: Pod, label: team}}";

#[test]
fn its_policies_patch_and_deny_the_kinds_that_they_name() {
    let required = [load(LABEL_POLICY, REQUIRE_TEAM).unwrap()];
    assert_eq!(
        create("Pod", &required).0,
        Err("denied by LabelPolicy team: the label team is missing".into())
    );
    assert_eq!(create("Service", &required).0, Ok(Value::Null));

    let defaulted = load(LABEL_POLICY, "{metadata: {name: a}, spec: {kind: Pod, label: a/b, default: c}}");
    assert_eq!(create("Pod", &[defaulted.unwrap()]).0, Ok(json!({"a/b": "c"})));
}

#[test]
fn they_run_after_those_of_an_earlier_dialect_unless_their_tier_is_lower() {
    let mod_rule = "{metadata: {name: z, namespace: shop}, spec: {type: Patch, match: [{select: '$.metadata.labels.team', negate: true}],
        patch: [{op: add, path: /metadata/labels/team, value: first}]}}";
    for (tier, winner) in [(0, "first"), (-1, "toy")] {
        let toy = format!(
            "{{metadata: {{name: a, annotations: {{stile.dev/tier: '{tier}'}}}}, spec: {{kind: Pod, label: team, default: toy}}}}"
        );
        let both = [load(LABEL_POLICY, &toy).unwrap(), load(PolicyKind::MOD_RULE, mod_rule).unwrap()];
        assert_eq!(create("Pod", &both).0, Ok(json!({"team": winner})));
    }
}

#[test]
fn they_have_modes_and_waivers() {
    let warning =
        "{metadata: {name: team, annotations: {stile.dev/mode: warn}}, spec: {kind: Pod, label: team}}";
    let (verdict, warnings) = create("Pod", &[load(LABEL_POLICY, warning).unwrap()]);
    assert_eq!(verdict, Ok(Value::Null));
    assert_eq!(warnings, ["LabelPolicy team would deny this: the label team is missing"]);

    let waiver = "{metadata: {name: w}, spec: {reason: r, namespaces: [shop], policies: [{kind: LabelPolicy, name: team}]}}";
    let both = [load(LABEL_POLICY, REQUIRE_TEAM).unwrap(), load(PolicyKind::POLICY_WAIVER, waiver).unwrap()];
    assert_eq!(create("Pod", &both).0, Ok(Value::Null));
}

#[test]
fn an_invalid_one_is_explained_and_has_a_placeholder() {
    let invalid = load(LABEL_POLICY, "{metadata: {name: team}, spec: {kind: Pod, lable: team}}").unwrap_err();
    assert_eq!(invalid.summary(), "spec.lable: unknown field; did you mean `label`?");
    let placeholder = [invalid.placeholder(&Settings::default())];
    assert!(create("Pod", &placeholder).0.unwrap_err().contains("the policy is invalid"));
    assert_eq!(create("Service", &placeholder).0, Ok(Value::Null));
}

#[test]
fn a_template_can_give_one() {
    let template = "{metadata: {name: t}, spec: {parameters: {type: object, properties: {key: {type: string}}},
        template: \"apiVersion: toy.example/v1\\nkind: LabelPolicy\\nspec:\\n  kind: Pod\\n  label: {{key}}\\n\"}}";
    let mut templates = Templates::default();
    templates.insert(&load(PolicyKind::POLICY_TEMPLATE, template).unwrap());
    let instance = "{metadata: {name: i}, spec: {template: t, parameters: {key: owner}}}";
    let instance = load_with(&templates, PolicyKind::CLUSTER_TEMPLATE_POLICY, instance).unwrap();
    let denial = "denied by ClusterTemplatePolicy i: the label owner is missing";
    assert_eq!(create("Pod", &[instance]).0, Err(denial.into()));
}

#[test]
fn a_kind_that_is_not_listed_is_refused() {
    let invalid = load(PolicyKind::CLUSTER_POLICY, "{metadata: {name: a}, spec: {rules: []}}").unwrap_err();
    assert_eq!(invalid.summary(), "kind: no interrupter reads a ClusterPolicy");
}

struct EmptyCluster;

impl Lookups for EmptyCluster {
    fn object<'a>(&'a self, _: &'a Tenancy, _: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        async { Ok(None) }.boxed()
    }

    fn cluster<'a>(&'a self, _: &'a Tenancy, _: &'a ClusterCall) -> BoxFuture<'a, Found> {
        async { Ok(None) }.boxed()
    }

    fn roles<'a>(
        &'a self,
        _: &'a Tenancy,
        _: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        async { Ok(Arc::default()) }.boxed()
    }

    fn http<'a>(&'a self, _: &'a Tenancy, _: &'a HttpCall) -> BoxFuture<'a, Found> {
        async { Ok(None) }.boxed()
    }

    fn image<'a>(&'a self, _: &'a Tenancy, _: &'a ImageQuery) -> BoxFuture<'a, Found> {
        async { Ok(None) }.boxed()
    }
}

//! A tenant gains nothing through a policy.

use serde_json::{Value, json};

use crate::gitops::template;
use crate::registration::WIDGETS;
use crate::world::*;

crate::tests![
    a_policy_needs_the_right_to_write_each_kind_that_it_covers,
    a_policy_needs_the_right_to_read_each_kind_that_it_looks_up,
    a_policy_in_cel_needs_the_same_rights_and_asks_only_about_its_namespace,
    an_instance_of_a_cue_template_needs_the_rights_that_its_program_uses,
    changing_what_others_grant_needs_the_right_to_grant_it,
    a_mod_rule_of_the_cluster_needs_its_rights_cluster_wide,
    only_a_change_to_the_rules_needs_rights_or_a_running_stile,
    a_wildcard_takes_rights_on_every_kind_and_spares_what_bounds_its_author,
    an_instance_goes_ahead_of_its_template_only_if_its_author_has_every_right,
    a_tenant_sees_only_the_name_and_labels_of_a_node,
    a_review_that_fails_refuses_the_policy: Only::Local("Helm owns Stile's role"),
];

const POLICIES: &str = "{apiGroups: [kyverno.io, policies.kyverno.io, api.kubemod.io, policy.kcloudlabs.io, stile.dev], resources: ['*'], verbs: ['*']}";
const PAINT: &str = "mutate: {patchStrategicMerge: {metadata: {labels: {painted: red}}}}";
const NO_COPIES: &str = "pod-policies.kyverno.io/autogen-controllers: none";

/// A user who may write policies in a namespace. Their rights come by way of a group.
pub(crate) struct Tenant {
    name: String,
    namespace: String,
}

impl Tenant {
    pub(crate) fn new(world: &World) -> Self {
        Self::in_namespace(world, &world.namespace())
    }

    fn in_namespace(world: &World, namespace: &str) -> Self {
        let tenant = Self { name: format!("tenant-{}", world.namespace()), namespace: namespace.to_owned() };
        tenant.grant(world, POLICIES, "create policies.kyverno.io");
        tenant
    }

    pub(crate) fn command(&self, arguments: &str) -> String {
        format!("{arguments} --as alice --as-group {} -n {}", self.name, self.namespace)
    }

    /// Grants the rules of a role, and waits until `right` shows them.
    pub(crate) fn grant(&self, world: &World, rules: &str, right: &str) {
        let role = world.create(&format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{generateName: tenant-}}, rules: [{rules}]}}"
        ));
        self.bind(world, role["metadata"]["name"].as_str().unwrap(), right);
    }

    fn bind(&self, world: &World, role: &str, right: &str) {
        let Self { name, namespace } = self;
        world.run(&format!(
            "create rolebinding {name}-{role} --clusterrole {role} --group {name} -n {namespace}"
        ));
        self.wait_for(world, right);
    }

    fn wait_for(&self, world: &World, right: &str) {
        world
            .eventually(right, || world.attempt(&self.command(&format!("auth can-i {right}")), "").succeeded);
    }

    #[track_caller]
    fn may_create(&self, world: &World, policy: &str) {
        world.kubectl.run(&self.command("create --dry-run=server -f -"), &yaml(policy)).unwrap();
    }

    #[track_caller]
    fn lacks(&self, world: &World, policy: &str, right: &str) {
        assert_has(&world.refusal(&self.command("create -f -"), policy), &format!("\n  {right}"));
    }
}

fn policy(kinds: &str, body: &str) -> String {
    kyverno("Policy", "p", &format!("{{name: r, match: {{resources: {{kinds: [{kinds}]}}}}, {body}}}"))
}

fn annotated(policy: &str, annotation: &str) -> String {
    policy.replacen("metadata: {", &format!("metadata: {{annotations: {{{annotation}}}, "), 1)
}

/// An OverridePolicy that copies a value into a label of what the selectors match.
fn copying(selectors: &str, source: &str) -> String {
    let rules = format!("[{{overriders: {{template: {{type: labels, path: painted, {source}}}}}}}]");
    kinitiras("OverridePolicy", "p", &format!("resourceSelectors: [{selectors}], overrideRules: {rules}"))
}

fn kindless_override() -> String {
    copying("", "value: {string: red}")
}

fn kindless_mod_rule() -> String {
    let patch = "[{op: add, path: /metadata/labels/painted, value: red}]";
    mod_rule("name: p", &format!("type: Patch, match: [{{select: $.metadata.name}}], patch: {patch}"))
}

fn a_policy_needs_the_right_to_write_each_kind_that_it_covers(world: &mut World) {
    let tenant = Tenant::new(world);
    let here = format!("in the namespace {}", world.namespace());
    let quotas = format!("create resourcequotas {here}");
    let guard = "template: deletion-protection, parameters: {kinds: [LimitRange]}";
    for (policy, right) in [
        (policy("ResourceQuota", PAINT), quotas.as_str()),
        (policy("ResourceQuota", PAINT).replace("kyverno.io/v1", "kyverno.io/v2beta1"), &quotas),
        (annotated(&policy("ResourceQuota", PAINT), "stile.dev/mode: audit"), &quotas),
        (labelling("p", "ResourceQuota", "a", "b"), &quotas),
        (copying("{apiVersion: v1, kind: ResourceQuota}", "value: {string: a}"), &quotas),
        (own("TemplatePolicy", "name: p", guard), "delete limitranges"),
        (
            policy("RoleBinding", "validate: {deny: {}}"),
            "update rolebindings of the API group rbac.authorization.k8s.io",
        ),
        (policy("Pod/exec", "validate: {deny: {}}"), "create pods/exec"),
        (policy("Deployment/scale", "validate: {deny: {}}"), "update deployments/scale"),
        (policy("'*'", PAINT), "update * of the API group *"),
        (policy("'G*'", PAINT), "update * of the API group *"),
        (policy("'apps/*/*'", PAINT), "update deployments of the API group apps"),
        (kindless_override(), "update * of the API group *"),
        (policy("Secret", "validate: {deny: {}}"), "get secrets"),
        (policy("Secret", &PAINT.replace("red", "'{{ request.oldObject.data.a }}'")), "get secrets"),
        (kindless_mod_rule(), "update secrets"),
        (policy("Gizmo", PAINT), "create gizmos of the API group *"),
        (policy("later.example/v1/Gizmo", PAINT), "create gizmos of the API group later.example"),
        (policy("'later.example/*/*'", PAINT), "create * of the API group later.example"),
        (
            policy("Secret", "validate: {deny: {}}").replace("background: false", "admission: false"),
            "list secrets",
        ),
    ] {
        tenant.lacks(world, &policy, right);
    }

    // Each operation has its own verb, and the copies of a rule count.
    let pods = annotated(&policy("Pod", PAINT), NO_COPIES);
    tenant.grant(world, "{apiGroups: [''], resources: [pods], verbs: [create]}", "create pods");
    tenant.lacks(world, &pods, &format!("update pods {here}, for the rule r"));
    tenant.may_create(world, &pods.replace("kinds:", "operations: [CREATE], kinds:"));
    tenant.grant(world, "{apiGroups: [''], resources: [pods], verbs: [update]}", "update pods");
    tenant.may_create(world, &pods);
    let copied = format!("create daemonsets of the API group apps {here}, for the rule autogen-r");
    tenant.lacks(world, &policy("Pod", PAINT), &copied);

    // Beside another engine the check holds too, even for a policy that Stile cannot run.
    world.restart(&["--coexist", "--namespace-selector=stile=on"]);
    tenant.lacks(world, &policy("ResourceQuota", PAINT), &quotas);
    tenant.lacks(world, &policy("ResourceQuota", "validate: {message: '{{ [ }}', deny: {}}"), &quotas);
}

fn a_policy_needs_the_right_to_read_each_kind_that_it_looks_up(world: &mut World) {
    let tenant = Tenant::new(world);
    tenant.grant(
        world,
        "{apiGroups: [''], resources: [services], verbs: [create, update]}",
        "create services",
    );
    let context = |entry: &str| policy("Service", &format!("context: [{{name: c, {entry}}}], {PAINT}"));
    let calling = |rest: &str| {
        context(&format!("apiCall: {{urlPath: '/api/v1/namespaces/{{{{request.namespace}}}}/{rest}'}}"))
    };
    let referring = |source: &str| {
        copying("{apiVersion: v1, kind: Service}", &format!("valueRef: {{path: a, {source}}}"))
    };
    let in_a_loop = "mutate: {foreach: [{list: '`[1]`', context: [{name: c, configMap: {name: a}}], patchStrategicMerge: {metadata: {labels: {a: b}}}}]}";
    let by_role = policy("Service", PAINT).replace("match: {", "match: {clusterRoles: [admin], ");
    let cases = [
        (context("configMap: {name: a}"), "get configmaps"),
        (policy("Service", in_a_loop), "get configmaps"),
        (calling("pods"), "list pods"),
        (calling("pods/{{request.name}}"), "get pods"),
        (referring("from: k8s, k8s: {apiVersion: v1, kind: Pod, name: a}"), "get pods"),
        (
            referring("from: k8s, k8s: {apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {a: b}}}"),
            "list pods",
        ),
        (
            labelling("p", "Service", "a", "{{ .Target.syntheticRefs.namespace.metadata.uid }}"),
            "get namespaces",
        ),
        (annotated(&policy("Service", PAINT), "stile.dev/http-credentials-secret: a"), "get secrets"),
        (by_role, "list rolebindings"),
        (context("variable: {jmesPath: request.roles}"), "list rolebindings"),
    ];
    let of_any_kind = [
        (calling("{{request.name}}"), "list * of the API group *"),
        (context("apiCall: {urlPath: '{{request.name}}'}"), "get * of the API group *"),
        (referring("from: owner"), "get * of the API group *"),
    ];
    for (policy, right) in &cases {
        tenant.lacks(world, policy, right);
    }
    tenant.bind(world, "admin", "list rolebindings");
    for (policy, _) in &cases {
        tenant.may_create(world, policy);
    }
    for (policy, right) in &of_any_kind {
        tenant.lacks(world, policy, right);
    }
    tenant.grant(world, "{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}", "list podtemplates");
    for (policy, _) in &of_any_kind {
        tenant.may_create(world, policy);
    }
}

fn an_instance_of_a_cue_template_needs_the_rights_that_its_program_uses(world: &mut World) {
    let tenant = Tenant::new(world);
    let in_cue = |name: &str, kinds: &str, cue: &str| {
        own("PolicyTemplate", &format!("name: {name}"), &format!("kinds: [{kinds}], cue: {}", json!(cue)))
    };
    world.enforce(&(in_cue("plain", "ConfigMap", "deny: []") + &in_cue("pods", "Pod", "deny: []")));
    world.enforce(&in_cue("owned", "ConfigMap", "owner: _\ndeny: [if owner == _|_ {\"no\"}]"));
    let instance = |template: &str| own("TemplatePolicy", "name: mine", &format!("template: {template}"));
    tenant.lacks(world, &instance("plain"), "create configmaps");
    let rules = "{apiGroups: [''], resources: [configmaps, pods], verbs: [create, update]}";
    tenant.grant(world, rules, "update configmaps");
    tenant.may_create(world, &instance("plain"));
    tenant.lacks(world, &instance("pods"), "create deployments of the API group apps");
    tenant.lacks(world, &instance("owned"), "get *");
}

fn changing_what_others_grant_needs_the_right_to_grant_it(world: &mut World) {
    let tenant = Tenant::new(world);
    tenant.bind(world, "admin", "create rolebindings");
    let promote = "mutate: {patchStrategicMerge: {roleRef: {name: cluster-admin}}}";
    tenant.lacks(world, &policy("RoleBinding", promote), "bind clusterroles");
    tenant.lacks(world, &policy("Role", PAINT), "escalate roles");
    // It could add a rule to the next policy that an administrator writes.
    tenant.lacks(world, &policy("kyverno.io/v1/Policy", PAINT), "* * of the API group *");
    tenant.may_create(world, &policy("RoleBinding, Role, kyverno.io/v1/Policy", "validate: {deny: {}}"));
}

fn a_mod_rule_of_the_cluster_needs_its_rights_cluster_wide(world: &mut World) {
    let tenant = Tenant::in_namespace(world, "kubemod-system");
    tenant.bind(world, "cluster-admin", "create resourcequotas");
    let paint = labelling("p", "ConfigMap", "a", "b").replace("type:", "targetNamespaceRegex: '.*', type:");
    tenant.lacks(world, &paint, "create configmaps cluster-wide");
    tenant.lacks(world, &policy("ModRule", PAINT), "* * of the API group * cluster-wide");
    tenant.may_create(world, &policy("ConfigMap", PAINT));

    world.run(&format!("create clusterrolebinding {0} --clusterrole edit --group {0}", tenant.name));
    tenant.wait_for(world, "create configmaps --all-namespaces");
    tenant.may_create(world, &paint);
    tenant.lacks(
        world,
        &labelling("p", "Pod", "a", "{{ .Target.syntheticRefs.node.spec.podCIDR }}"),
        "get nodes cluster-wide",
    );
    tenant.lacks(world, &labelling("p", "Node", "a", "b"), "update nodes cluster-wide");
}

fn only_a_change_to_the_rules_needs_rights_or_a_running_stile(world: &mut World) {
    let tenant = Tenant::new(world);
    let stored = annotated(&policy("ConfigMap", PAINT), "stile.dev/tier: '1'");
    world.enforce(&stored.replacen("name: p", "name: p, finalizers: [example.com/a]", 1));
    let changes = [
        r#"patch pol p --type merge --patch {"spec":{"applyRules":"One"}}"#,
        "annotate pol p stile.dev/mode=warn",
        "annotate pol p stile.dev/tier=2 --overwrite",
        "annotate pol p stile.dev/tier-",
        "annotate pol p pod-policies.kyverno.io/autogen-controllers=all",
    ];
    for change in changes {
        assert_has(&world.refusal(&tenant.command(change), ""), "update configmaps");
    }
    world.run(&tenant.command("label pol p a=b"));
    let sly = r#"{"spec":{"applyRules":"One"},"metadata":{"annotations":{"stile.dev/mode":"warn"}}}"#;
    world.run(&tenant.command(&format!("patch pol p --subresource status --type merge --patch {sly}")));
    let after = world.get("pol p");
    assert_ne!(after["spec"]["applyRules"], "One");
    assert_eq!(after["metadata"]["annotations"]["stile.dev/mode"], Value::Null);
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["painted"], "red");

    world.stile.stop().unwrap();
    let instance = own("TemplatePolicy", "name: p", "template: no-privileged");
    for policy in [stored.replace("name: p", "name: q"), kindless_mod_rule(), kindless_override(), instance] {
        assert_has(&world.refusal("create -f -", &policy), "failed calling webhook");
    }
    for change in changes {
        assert_has(&world.refusal(change, ""), "failed calling webhook");
    }
    world.dry_run(&stored.replace("kind: Policy", "kind: ClusterPolicy"));
    for passing in [
        "annotate pol p note=a",
        "delete pol p --wait=false",
        r#"patch pol p --type merge --patch {"metadata":{"finalizers":null}}"#,
    ] {
        world.run(&tenant.command(passing));
    }
    assert_eq!(world.get("pol")["items"], json!([]));
    world.start_stile(&[]);
}

fn a_wildcard_takes_rights_on_every_kind_and_spares_what_bounds_its_author(world: &mut World) {
    let tenant = Tenant::new(world);
    tenant.bind(world, "edit", "create deployments");
    for template in ["no-privileged", "non-root"] {
        tenant.may_create(world, &own("TemplatePolicy", "name: p", &format!("template: {template}")));
    }
    let wildcards = [policy("'*'", PAINT), kindless_override(), kindless_mod_rule()];
    tenant.may_create(world, &kindless_mod_rule());
    tenant.lacks(world, &wildcards[0], "create * of the API group *");
    let rules = "{apiGroups: ['*'], resources: ['*'], verbs: [create, update, delete, get]}";
    tenant.grant(world, rules, "create podtemplates");
    world.create(WIDGETS);
    world.wait_for_crds();
    tenant.may_create(world, &policy("'*'", "validate: {deny: {}}"));
    world.kubectl.run(&tenant.command("create -f -"), &yaml(&wildcards.concat())).unwrap();
    world.run("wait --for condition=Ready --timeout 60s pol/p op/p modrule/p");
    let registered = json!(world.entries()).to_string();
    for resource in ["roles", "rolebindings", "resourcequotas", "limitranges"] {
        assert!(!registered.contains(&format!("\"{resource}\"")), "{registered}");
    }

    // The platform's policy has Stile called for these all the same.
    let seen = "mutate: {patchStrategicMerge: {metadata: {labels: {seen: here}}}}";
    let namespace = world.namespace();
    let everything =
        format!("{{name: r, match: {{resources: {{kinds: ['*'], namespaces: [{namespace}]}}}}, {seen}}}");
    world.enforce(&kyverno("ClusterPolicy", "all", &everything));
    let labels = |command: &str| {
        world.json(&format!("create {command} --dry-run=server"), "")["metadata"]["labels"].take()
    };
    world.eventually("every replica to have the policies", || {
        labels("configmap a") == json!({"seen": "here", "painted": "red"})
    });
    for command in [
        "role a --verb get --resource pods",
        "rolebinding a --clusterrole view --user a",
        "quota a --hard pods=1",
    ] {
        assert_eq!(labels(command), json!({"seen": "here"}), "{command}");
    }
    let range = world.dry_run("{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: []}}");
    assert_eq!(range["metadata"]["labels"], json!({"seen": "here"}));
    world.eventually("a custom kind to be reached", || {
        let widget = world.dry_run("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}");
        widget["metadata"]["labels"] == json!({"seen": "here", "painted": "red"})
    });
    world.run("delete crd widgets.example.com");
}

fn an_instance_goes_ahead_of_its_template_only_if_its_author_has_every_right(world: &mut World) {
    let tenant = Tenant::new(world);
    tenant.bind(world, "edit", "create deployments");
    let instance =
        |key: &str| own("TemplatePolicy", "name: p", &format!("template: banned, parameters: {{{key}: a}}"));
    let refusal = |world: &World, key| world.refusal(&tenant.command("apply -f -"), &instance(key));
    assert_has(&refusal(world, "name"), "the rights that this needs depend on it");
    world.enforce(&template("ConfigMap", "name"));
    world.kubectl.run(&tenant.command("apply -f -"), &yaml(&instance("name"))).unwrap();
    assert_has(&refusal(world, "word"), "the rights that this needs depend on it");
    // Once the template is there, the rights that it takes are asked for.
    world.enforce(&template("ResourceQuota", "word"));
    assert_has(&refusal(world, "word"), "\n  create resourcequotas");

    tenant.bind(world, "cluster-admin", "create resourcequotas");
    let output = world.attempt(&tenant.command("apply -f -"), &yaml(&instance("later")));
    assert!(output.succeeded && output.stderr.contains("until it fits its template"), "{output:?}");
}

fn a_tenant_sees_only_the_name_and_labels_of_a_node(world: &mut World) {
    let name = world.namespace();
    let node = world.create(&format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{zone: east}}, annotations: {{a: private}}}}, spec: {{providerID: private}}}}"
    ));
    let showing = |metadata: &str, key: &str, more: &str| {
        let patch = format!(
            "[{{op: add, path: /metadata/annotations/{key}, value: '{{{{ toJson .Target.syntheticRefs.node | quote }}}}'}}]"
        );
        mod_rule(
            metadata,
            &format!("type: Patch, {more} match: [{{select: $.kind, matchValue: Pod}}], patch: {patch}"),
        )
    };
    let platform =
        showing("name: p, namespace: kubemod-system", "platform", &format!("targetNamespaceRegex: {name},"));
    let owner = copying("{apiVersion: v1, kind: Pod}", "valueRef: {from: owner, path: spec.providerID}");
    world.enforce(&(platform + &showing("name: p", "tenant", "") + &owner));
    let owned = format!(
        "ownerReferences: [{{apiVersion: v1, kind: Node, name: {name}, uid: {}}}]",
        node["metadata"]["uid"]
    );
    let pod =
        world.dry_run(&pod(&format!("name: a, {owned}, annotations: {{ref.kubemod.io/nodename: {name}}}")));
    let seen_by = |key: &str| {
        serde_json::from_str::<Value>(pod["metadata"]["annotations"][key].as_str().unwrap()).unwrap()
    };
    assert_eq!(seen_by("platform")["spec"]["providerID"], "private");
    let metadata = json!({"name": name, "labels": {"zone": "east"}});
    assert_eq!(seen_by("tenant"), json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata}));
    assert_eq!(pod["metadata"]["labels"]["painted"], Value::Null);
    world.run(&format!("delete node {name}"));
}

fn a_review_that_fails_refuses_the_policy(world: &mut World) {
    let set_rules = |rules: &Value| {
        world.run(&format!("patch clusterrole stile --type merge --patch {}", json!({"rules": rules})))
    };
    let may_review = || world.attempt("auth can-i create subjectaccessreviews --as stile", "").succeeded;
    let rules = world.get("clusterrole stile")["rules"].take();
    let others =
        rules.as_array().unwrap().iter().filter(|rule| rule["apiGroups"][0] != "authorization.k8s.io");
    set_rules(&others.cloned().collect());
    world.eventually("the right to go", || !may_review());
    assert_has(&world.refusal("create -f -", &policy("ConfigMap", PAINT)), "an access review failed");
    set_rules(&rules);
    world.eventually("the right to come back", may_review);
}

fn a_policy_in_cel_needs_the_same_rights_and_asks_only_about_its_namespace(world: &mut World) {
    let (tenant, own) = (Tenant::new(world), world.namespace());
    let policy = |expression: &str| {
        let spec = format!("validations: [{{expression: \"{expression}\"}}]");
        cel("NamespacedValidatingPolicy", "a", "CREATE", "configmaps", &spec)
    };
    let may_list = |namespace: &str| {
        policy(&format!(
            "authorizer.group('').resource('pods').namespace('{namespace}').check('list').allowed()"
        ))
    };
    tenant.lacks(world, &policy("true"), "create configmaps");
    tenant.grant(world, "{apiGroups: [''], resources: [configmaps], verbs: [create]}", "create configmaps");
    tenant.may_create(world, &policy("true"));
    tenant.lacks(world, &policy("resource.Get('v1', 'services', 'a') != null"), "get services");
    tenant.lacks(world, &may_list(&own), "create localsubjectaccessreviews");

    world.enforce(&may_list(&own));
    world.dry_run(&config_map("name: a"));
    world.refusal(&tenant.command("create configmap a"), "");
    world.enforce(&may_list("default"));
    assert_has(&world.refusal("create configmap a", ""), "may read only its own namespace");

    world.run("create secret generic key --from-literal a=b");
    world.run("delete nvpol a");
    world.run("create configmap limits --from-literal name=good");
    world.enforce(&policy("object.metadata.name == resource.Get('v1', 'configmaps', 'limits').data.name"));
    world.dry_run(&config_map("name: good"));
    assert_has(&world.refusal("create configmap a", ""), "failed expression");
    for (expression, cause) in [
        ("resource.Get('v1', 'secrets', 'key') != null", "--allow-tenant-secrets"),
        ("http.Get('http://127.0.0.1:1/') != null", "--allow-tenant-http-host"),
    ] {
        world.enforce(&policy(expression));
        assert_has(&world.refusal("create configmap a", ""), cause);
    }
}

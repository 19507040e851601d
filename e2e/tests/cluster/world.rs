//! What the tests share, and their vocabulary.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use stile_e2e::{Kubectl, Output, wait_for};

use crate::backend::{self, Backend};

const POLICY_KINDS: &str = "modrules,op,cop,cvp,cpol,pol,polex,gctxentry,ctpol,tpol,policywaivers,policytemplates,\
    ccleanpol,cleanpol,dpol,ndpol,gpol,ngpol,vpol,nvpol,mpol,nmpol,ivpol,nivpol,policyexceptions.policies.kyverno.io";

/// Where alone a test can run, and why.
#[derive(Clone, Copy)]
pub(crate) enum Only {
    Local(&'static str),
    Kind(&'static str),
    /// A minor version of Kubernetes, and what the older ones lack.
    Since(u32, &'static str),
}

pub(crate) struct World {
    pub(crate) stile: Box<dyn Backend>,
    pub(crate) kubectl: Kubectl,
    has_other_flags: bool,
}

impl World {
    pub(crate) fn start() -> Self {
        let stile = backend::start().unwrap();
        Self { kubectl: stile.admin().clone(), stile, has_other_flags: false }
    }

    pub(crate) fn begin_test(&mut self) {
        self.stile.wait_until_ready().unwrap();
        let namespace = self.new_namespace();
        self.kubectl = self.stile.admin().in_namespace(&namespace).unwrap();
        self.wait_for_entries(&["policies.stile.dev"]);
    }

    pub(crate) fn end_test(&mut self) {
        self.run(&format!("delete {POLICY_KINDS} --all --all-namespaces --wait=false"));
        if self.has_other_flags {
            self.restart(&[]);
        }
    }

    pub(crate) fn namespace(&self) -> String {
        self.kubectl.namespace().to_owned()
    }

    pub(crate) fn new_namespace(&mut self) -> String {
        // On kind, the namespaces of a world outlive it.
        static COUNT: AtomicUsize = AtomicUsize::new(1);
        let name = format!("test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        self.run(&format!("create namespace {name}"));
        self.eventually("a service account", || {
            self.attempt(&format!("get serviceaccount default -n {name}"), "").succeeded
        });
        name
    }

    /// Restarts Stile with these flags, for the rest of the test.
    pub(crate) fn restart(&mut self, flags: &[&str]) {
        self.stile.stop().unwrap();
        self.start_stile(flags);
        self.stile.wait_until_ready().unwrap();
    }

    pub(crate) fn start_stile(&mut self, flags: &[&str]) {
        self.has_other_flags = !flags.is_empty();
        self.stile.start_again(flags).unwrap();
    }

    pub(crate) fn attempt(&self, arguments: &str, input: &str) -> Output {
        self.kubectl.attempt(arguments, input).unwrap()
    }

    pub(crate) fn run(&self, arguments: &str) -> String {
        self.kubectl.run(arguments, "").unwrap()
    }

    /// The object that a command prints.
    pub(crate) fn json(&self, arguments: &str, input: &str) -> Value {
        serde_json::from_str(&self.kubectl.run(&format!("{arguments} -o json"), &yaml(input)).unwrap())
            .unwrap()
    }

    pub(crate) fn get(&self, what: &str) -> Value {
        self.json(&format!("get {what}"), "")
    }

    pub(crate) fn create(&self, object: &str) -> Value {
        self.json("create -f -", object)
    }

    /// What would be stored.
    pub(crate) fn dry_run(&self, object: &str) -> Value {
        self.json("create --dry-run=server -f -", object)
    }

    /// The error of a command that must fail.
    pub(crate) fn refusal(&self, arguments: &str, input: &str) -> String {
        let output = self.attempt(arguments, &yaml(input));
        assert!(!output.succeeded, "kubectl {arguments} should have failed: {}", output.stdout);
        output.stderr
    }

    /// Applies policies, and waits as a user would until they are in force. Gives kubectl's warnings.
    pub(crate) fn enforce(&self, policies: &str) -> String {
        let policies = yaml(policies);
        let output = self.attempt("apply -f -", &policies);
        assert!(output.succeeded, "{}", output.stderr);
        self.kubectl.run("wait --for condition=Ready --timeout 60s -f -", &policies).unwrap();
        output.stderr
    }

    /// Stores policies behind the back of the entry that validates them.
    pub(crate) fn smuggle(&self, policies: &str) {
        // Helm knows its own by the metadata.
        let stored = self.get("validatingwebhookconfiguration stile");
        self.run("delete validatingwebhookconfiguration stile");
        self.eventually("the policy to get in", || self.attempt("apply -f -", &yaml(policies)).succeeded);
        self.create(
        &json!({"apiVersion": stored["apiVersion"], "kind": stored["kind"], "metadata": stored["metadata"]})
            .to_string(),
    );
    }

    /// The Ready condition of a policy, once it is for the latest generation and has this reason.
    pub(crate) fn wait_for_reason(&self, policy: &str, reason: &str) -> Value {
        let found = wait_for(&format!("{policy} to be {reason}"), || {
            let policy = self.get(policy);
            let ready = policy["status"]["conditions"][0].clone();
            Ok((ready["reason"] == reason && ready["observedGeneration"] == policy["metadata"]["generation"])
                .then_some(ready))
        });
        found.unwrap()
    }

    /// The message of a policy's condition `Warnings`, once it has that for its latest generation.
    pub(crate) fn wait_for_warnings(&self, policy: &str) -> String {
        let found = wait_for(&format!("{policy} to have warnings"), || {
            let policy = self.get(policy);
            let condition = &policy["status"]["conditions"][1];
            let is_due = condition["type"] == "Warnings"
                && condition["observedGeneration"] == policy["metadata"]["generation"];
            Ok(is_due.then(|| condition["message"].as_str().unwrap().to_owned()))
        });
        found.unwrap()
    }

    /// Waits until a policy is Ready, and has no other condition.
    pub(crate) fn wait_for_no_warnings(&self, policy: &str) {
        self.eventually(&format!("{policy} to have no warnings"), || {
            self.run(&format!("get {policy} -o jsonpath={{.status.conditions[*].status}}")) == "True"
        });
    }

    /// The entries of both webhook configurations, apart from the mutating one that is there whatever the policies.
    pub(crate) fn entries(&self) -> Vec<Value> {
        let list = self.get("mutatingwebhookconfigurations,validatingwebhookconfigurations");
        let configurations = list["items"].as_array().unwrap().iter();
        configurations
            .flat_map(|configuration| configuration["webhooks"].as_array().cloned().unwrap_or_default())
            .filter(|entry| entry["name"] != "generation.stile.dev")
            .collect()
    }

    /// Waits for just these entries, apart from the one for namespaced policies, which comes with `policies.stile.dev`.
    pub(crate) fn wait_for_entries(&self, names: &[&str]) {
        self.eventually(&format!("the entries {names:?}"), || {
            let entries = self.entries();
            entries
                .iter()
                .map(|entry| &entry["name"])
                .filter(|name| *name != "policies-namespaced.stile.dev")
                .eq(names)
        });
    }

    /// kubectl gives up on a CRD that has no conditions yet, so it is asked again.
    pub(crate) fn wait_for_crds(&self) {
        self.eventually("the CRDs", || {
            self.attempt("wait --for condition=Established crds --all", "").succeeded
        });
    }

    pub(crate) fn eventually(&self, what: &str, mut holds: impl FnMut() -> bool) {
        wait_for(what, || Ok(holds().then_some(()))).unwrap();
    }

    /// Stile's log lines that have this message.
    pub(crate) fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.stile.log();
        log.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| line["message"] == message)
            .collect()
    }

    /// Runs a target of the Makefile against this cluster.
    pub(crate) fn make(&self, arguments: &[&str]) -> Output {
        self.kubectl.make(arguments).unwrap()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.stile.log();
            eprintln!(
                "Stile's log ends:\n{}",
                log.lines().collect::<Vec<_>>().rchunks(12).next().unwrap_or_default().join("\n")
            );
        }
    }
}

/// kubectl reads a text that starts with a brace as JSON.
pub(crate) fn yaml(text: &str) -> String {
    format!("---\n{text}")
}

pub(crate) fn mod_rule(metadata: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{{metadata}}}, spec: {{{spec}}}}}\n---\n"
    )
}

/// A ModRule that sets a label on every object of a kind.
pub(crate) fn labelling(name: &str, kind: &str, label: &str, value: &str) -> String {
    let patch = format!("[{{op: add, path: /metadata/labels/{label}, value: '{value}'}}]");
    mod_rule(
        &format!("name: {name}"),
        &format!("type: Patch, match: [{{select: $.kind, matchValue: {kind}}}], patch: {patch}"),
    )
}

pub(crate) fn kinitiras(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n---\n"
    )
}

/// Writes an object of one of Stile's own kinds.
pub(crate) fn own(kind: &str, metadata: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: stile.dev/v1alpha1, kind: {kind}, metadata: {{{metadata}}}, spec: {{{spec}}}}}\n---\n"
    )
}

/// Writes a Kyverno policy whose failures are enforced, and which may read the user.
pub(crate) fn kyverno(kind: &str, name: &str, rules: &str) -> String {
    let spec = format!("background: false, validationFailureAction: Enforce, rules: [{rules}]");
    format!(
        "{{apiVersion: kyverno.io/v1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n---\n"
    )
}

/// Writes a policy of `policies.kyverno.io` with one resource rule for a resource of the core group.
pub(crate) fn cel(kind: &str, name: &str, operation: &str, resource: &str, spec: &str) -> String {
    let rule =
        format!("{{apiGroups: [''], apiVersions: [v1], operations: [{operation}], resources: [{resource}]}}");
    let spec = format!("matchConstraints: {{resourceRules: [{rule}]}}, {spec}");
    format!(
        "{{apiVersion: policies.kyverno.io/v1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n---\n"
    )
}

/// Writes the mutations of a MutatingPolicy that sets the labels which an expression gives.
pub(crate) fn cel_labels(labels: &str) -> String {
    let patch = format!("{{expression: \"Object{{metadata: Object.metadata{{labels: {labels}}}}}\"}}");
    format!("mutations: [{{patchType: ApplyConfiguration, applyConfiguration: {patch}}}]")
}

pub(crate) fn config_map(metadata: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{{metadata}}}}}\n")
}

pub(crate) fn pod(metadata: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{{metadata}}}, spec: {{containers: [{{name: app, image: app}}]}}}}\n"
    )
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

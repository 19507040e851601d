//! Runs the YAML files in `tests/cases`, of this crate and of each dialect, through `stile apply`. Each document there is
//! one [`Case`]. `CASES=kyverno/tests/cases/loops` runs only the files whose path has that text.

use std::path::PathBuf;
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// Each policy gets its `apiVersion`, and a name by its position, unless it has them.
    #[serde(default)]
    policies: Vec<Value>,
    /// Stands for one more: an enforced ClusterPolicy with these rules, which by default have names and match Pods.
    #[serde(default)]
    rules: Vec<Value>,
    /// Stands for a MutatingPolicy for Pods in its place. Each item has an expression under `apply` or under `patch`.
    #[serde(default)]
    mutations: Vec<Value>,
    /// Stands for a GeneratingPolicy for Pods in its place, with these expressions.
    #[serde(default)]
    generate: Vec<String>,
    /// More of that policy's spec.
    #[serde(default)]
    spec: Map<String, Value>,
    /// Stands for one more: a JSON merge patch on the spec of a ClusterCleanupPolicy for all Pods.
    cleanup: Option<Value>,
    /// The same, for a DeletingPolicy.
    deleting: Option<Value>,
    /// Stands for two more: a PolicyTemplate `t` with this text, and a ClusterTemplatePolicy `i` of it.
    template: Option<String>,
    /// The same, for a template with this program. Its instance has no parameters by default.
    cue: Option<String>,
    /// The kinds of that program, by default Pod.
    kinds: Option<Vec<String>>,
    /// The schema of that template. By default it takes any parameters.
    schema: Option<Value>,
    /// The parameters of the instance. Without them there is no instance.
    parameters: Option<Value>,
    /// A JSON merge patch on the instance.
    #[serde(default)]
    instance: Map<String, Value>,
    /// A JSON merge patch on [`pod`].
    #[serde(default)]
    resource: Map<String, Value>,
    /// A JSON merge patch on [`pod`].
    old: Option<Map<String, Value>>,
    #[serde(default)]
    cluster: Vec<Value>,
    #[serde(default)]
    flags: String,
    /// What the admitted object has at these JSON pointers. Null stands for nothing.
    has: Option<Map<String, Value>>,
    /// The whole patch.
    patch: Option<Value>,
    /// All the objects that rules would create, in order.
    generated: Option<Vec<Value>>,
    /// All the stored objects that rules would change, as they would then be.
    targets: Option<Vec<Value>>,
    /// Whether a policy would delete anything.
    deleted: Option<bool>,
    /// Part of an error of a rule. A case with `generated`, `targets` or `deleted` must otherwise have none.
    errs: Option<String>,
    /// Part of a failure that is only recorded. Without it there must be none.
    audits: Option<String>,
    /// Part of the denial.
    denied: Option<String>,
    /// Part of the reason why the policies do not load.
    invalid: Option<String>,
    /// Part of a warning, at load or for the request. Without it there must be none.
    warns: Option<String>,
    /// The codes of the warnings at load that the case is not about. Each must come.
    #[serde(default)]
    codes: Vec<String>,
}

fn pod(changes: &Map<String, Value>) -> Value {
    let containers = json!([{"name": "app", "image": "app:1"}, {"name": "proxy", "image": "proxy:2"}]);
    let metadata = json!({"name": "web", "labels": {"app": "web"}});
    let mut pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers}});
    json_patch::merge(&mut pod, &changes.clone().into());
    pod
}

impl Case {
    fn cluster_policy(&self) -> Option<Value> {
        let rules = self.rules.iter().enumerate().map(|(position, rule)| {
            let mut whole =
                json!({"name": format!("r{position}"), "match": {"resources": {"kinds": ["Pod"]}}});
            whole.as_object_mut().unwrap().extend(rule.as_object().unwrap().clone());
            whole
        });
        let mut spec = json!({"validationFailureAction": "Enforce", "rules": rules.collect::<Value>()});
        json_patch::merge(&mut spec, &self.spec.clone().into());
        (!self.rules.is_empty()).then(|| json!({"kind": "ClusterPolicy", "spec": spec}))
    }

    fn mutating_policy(&self) -> Option<Value> {
        let mutations = self.mutations.iter().map(|it| match it.get("apply") {
            Some(text) => {
                json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": text}})
            }
            None => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": it["patch"]}}),
        });
        let operations = if self.old.is_some() { json!(["CREATE", "UPDATE"]) } else { json!(["CREATE"]) };
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": operations});
        let mut spec =
            json!({"matchConstraints": {"resourceRules": [rule]}, "mutations": mutations.collect::<Value>()});
        json_patch::merge(&mut spec, &self.spec.clone().into());
        (!self.mutations.is_empty()).then(|| json!({"kind": "MutatingPolicy", "spec": spec}))
    }

    fn generating_policy(&self) -> Option<Value> {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
        let generate: Value = self.generate.iter().map(|text| json!({"expression": text})).collect();
        let mut spec = json!({"matchConstraints": {"resourceRules": [rule]}, "generate": generate});
        json_patch::merge(&mut spec, &self.spec.clone().into());
        (!self.generate.is_empty()).then(|| json!({"kind": "GeneratingPolicy", "spec": spec}))
    }

    fn scheduled_policy(&self) -> Option<Value> {
        let pods = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]});
        let (kind, mut spec) = match self.cleanup {
            Some(_) => {
                ("ClusterCleanupPolicy", json!({"match": {"any": [{"resources": {"kinds": ["Pod"]}}]}}))
            }
            None => ("DeletingPolicy", json!({"matchConstraints": {"resourceRules": [pods]}})),
        };
        spec["schedule"] = "@daily".into();
        json_patch::merge(&mut spec, self.cleanup.as_ref().or(self.deleting.as_ref())?);
        Some(json!({"kind": kind, "spec": spec}))
    }

    fn template_and_instance(&self) -> Vec<Value> {
        let schema = self.schema.clone().unwrap_or(json!({"type": "object"}));
        let kinds = self.kinds.clone().unwrap_or(vec!["Pod".into()]);
        let spec = match (&self.template, &self.cue) {
            (Some(text), _) => Some(json!({"parameters": schema, "template": text})),
            (None, cue) => cue.as_ref().map(|cue| json!({"parameters": schema, "kinds": kinds, "cue": cue})),
        };
        let template =
            spec.map(|spec| json!({"kind": "PolicyTemplate", "metadata": {"name": "t"}, "spec": spec}));
        let parameters = self.parameters.clone().or(self.cue.as_ref().map(|_| json!({})));
        let instance = parameters.map(|parameters| {
            let spec = json!({"template": "t", "parameters": parameters});
            let mut instance =
                json!({"kind": "ClusterTemplatePolicy", "metadata": {"name": "i"}, "spec": spec});
            json_patch::merge(&mut instance, &self.instance.clone().into());
            instance
        });
        // An instance may come before its template.
        instance.into_iter().chain(template).collect()
    }

    fn run(&self) -> Result<(), String> {
        let written = self
            .cluster_policy()
            .or(self.mutating_policy())
            .or(self.generating_policy())
            .or(self.scheduled_policy());
        let implied: Vec<_> = written.into_iter().chain(self.template_and_instance()).collect();
        let policies = self.policies.iter().chain(&implied).enumerate().map(|(position, policy)| {
            let api_version = match policy["kind"].as_str().unwrap() {
                "ModRule" => "api.kubemod.io/v1beta1",
                "ClusterPolicy" | "Policy" => "kyverno.io/v1",
                "PolicyException" | "CleanupPolicy" | "ClusterCleanupPolicy" => "kyverno.io/v2",
                "DeletingPolicy" => "policies.kyverno.io/v1",
                kind if kind.contains("Template") || kind == "PolicyWaiver" => "stile.dev/v1alpha1",
                kind if kind.contains("AdmissionPolicy") => match kind.starts_with("Mutating") {
                    true => "admissionregistration.k8s.io/v1beta1",
                    false => "admissionregistration.k8s.io/v1",
                },
                kind if kind.ends_with("atingPolicy") => "policies.kyverno.io/v1",
                _ => "policy.kcloudlabs.io/v1alpha1",
            };
            let mut whole = policy.clone();
            whole["apiVersion"] = policy.get("apiVersion").cloned().unwrap_or(api_version.into());
            whole["metadata"]["name"] =
                policy["metadata"].get("name").cloned().unwrap_or(format!("p{position}").into());
            whole
        });
        let texts = [
            policies.collect(),
            pod(&self.resource),
            json!(self.cluster),
            pod(&self.old.clone().unwrap_or_default()),
        ]
        .map(|value| value.to_string());
        let files: Vec<_> = ["policies", "resource", "cluster", "old"]
            .into_iter()
            .zip(texts.iter().map(String::as_str))
            .collect();
        let old = if self.old.is_some() { "--old old" } else { "" };
        let run = stile(
            &format!("apply resource -p policies --cluster cluster -o report {old} {}", self.flags),
            &files,
            "",
        );
        let check = |holds: bool, what: &str| {
            if holds { Ok(()) } else { Err(format!("want {what}\n{}{}", run.stdout, run.stderr)) }
        };

        if let Some(reason) = &self.invalid {
            return check(run.status == 2 && run.stderr.contains(reason), reason);
        }
        check(run.status == i32::from(self.denied.is_some()), "another exit status")?;
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let codes: Vec<_> = self.codes.iter().map(|code| format!(" [{code}]")).collect();
        codes.iter().try_for_each(|code| check(run.stderr.contains(code), code))?;
        // The lines under a warning, which show the place in a program, are indented.
        let stderr = run.stderr.replace("\n ", " ");
        let at_load: String =
            stderr.lines().filter(|warning| !codes.iter().any(|code| warning.contains(code))).collect();
        let warnings = report["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .fold(at_load, |all, warning| all + warning.as_str().unwrap());
        check(
            self.warns.as_ref().map_or(warnings.is_empty(), |part| warnings.contains(part)),
            "other warnings",
        )?;
        let audits = &report["audits"];
        check(
            self.audits.as_ref().map_or(*audits == json!([]), |part| audits.to_string().contains(part)),
            "other audits",
        )?;
        if let Some(denial) = &self.denied {
            return check(report["message"].as_str().unwrap().contains(denial), denial);
        }
        let written = [("generated", &self.generated), ("targets", &self.targets)];
        let is_background = written.iter().any(|(_, objects)| objects.is_some()) || self.deleted.is_some();
        check(
            (report["deleted"] != json!([])) == self.deleted.unwrap_or_default(),
            "another answer to whether it is deleted",
        )?;
        for (key, objects) in written {
            check(report[key] == json!(objects.clone().unwrap_or_default()), &format!("other {key}"))?;
        }
        let errors = &report["errors"];
        let has_none = !is_background || *errors == json!([]);
        check(self.errs.as_ref().map_or(has_none, |part| errors.to_string().contains(part)), "other errors")?;
        check(self.has.is_some() || self.patch.is_some() || is_background, "the case to expect something")?;
        check(self.patch.as_ref().is_none_or(|patch| *patch == report["patch"]), "another patch")?;
        self.has.iter().flatten().try_for_each(|(pointer, value)| {
            check(
                report["object"].pointer(pointer).unwrap_or(&Value::Null) == value,
                &format!("{value} at {pointer}"),
            )
        })
    }
}

#[test]
fn every_case_holds() {
    let own = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let dialects = std::fs::read_dir(own.join("../dialects")).unwrap().map(|entry| entry.unwrap().path());
    let folders = dialects.chain([own]).map(|each| each.join("tests/cases")).filter(|each| each.exists());
    let files = stile_files::read_files(&folders.collect::<Vec<_>>()).unwrap();
    let wanted = std::env::var("CASES").unwrap_or_default();
    let manifests = files.iter().flat_map(|file| file.manifests().unwrap());
    let manifests: Vec<_> = manifests.filter(|it| it.place.to_string().contains(&wanted)).collect();
    assert!(!manifests.is_empty(), "no file of cases has `{wanted}` in its path");
    let failures = Mutex::new(Vec::new());
    in_parallel(&manifests, |manifest| {
        let case: Case = serde_json::from_value(manifest.value.clone())
            .unwrap_or_else(|error| panic!("{}: {error}", manifest.place));
        if let Err(failure) = case.run() {
            failures.lock().unwrap().push(format!("{}: {}: {failure}", manifest.place, case.name));
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

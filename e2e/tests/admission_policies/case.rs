//! One policy, one request, and what the API server makes of them.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use stile_api::kinds::{plural_of, split_api_version};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Admitted,
    Changed,
    Warned,
    /// A validation fails, and the messages are compared.
    Denied,
    /// An error denies the request. Stile has its own words for errors.
    Failed,
    /// The policy or its binding is refused.
    Invalid,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) is: Verdict,
    /// The kind of the object, among those in `objects.yaml`. By default it is a Pod.
    of: Option<String>,
    /// A JSON merge patch on that object.
    #[serde(default)]
    object: Map<String, Value>,
    /// A JSON merge patch that gives the stored object. It makes the request an UPDATE.
    old: Option<Map<String, Value>>,
    #[serde(default)]
    deletes: bool,
    /// Stands for one validation with this expression.
    check: Option<String>,
    /// Stands for one validation that fails, with the values of these expressions as its message.
    prints: Option<Vec<String>>,
    /// Stands for one ApplyConfiguration.
    apply: Option<String>,
    /// Stands for one JSONPatch.
    patch: Option<String>,
    /// A JSON merge patch on the policy's spec, which by default matches every CREATE and UPDATE of the kind.
    #[serde(default)]
    spec: Map<String, Value>,
    /// A JSON merge patch on the binding's spec.
    #[serde(default)]
    binding: Map<String, Value>,
    /// The same as `spec`, for a second policy that comes later by name.
    then: Option<Map<String, Value>>,
    /// The name of the object and of the policy. The binding selects only the object, by a label with this value.
    #[serde(skip)]
    id: String,
    #[serde(skip)]
    is_mutating: bool,
    #[serde(skip)]
    pub(crate) is_last: bool,
}

pub(crate) fn documents(file: &str) -> Vec<Value> {
    let path = format!("{}/tests/admission_policies/{file}", env!("CARGO_MANIFEST_DIR"));
    let documents = stile_yaml::documents(&std::fs::read_to_string(path).unwrap()).unwrap();
    documents.into_iter().map(|document| document.value).collect()
}

fn merged(mut value: Value, patch: &Map<String, Value>) -> Value {
    json_patch::merge(&mut value, &patch.clone().into());
    value
}

impl Case {
    pub(crate) fn all() -> Vec<Self> {
        let of_a_file = |file: &'static str| {
            let cases: Vec<Self> =
                serde_json::from_value(documents(&format!("{file}.yaml")).remove(0)).unwrap();
            let count = cases.len();
            (1..).zip(cases).map(move |(number, case)| Self {
                id: format!("{file}-{number}"),
                is_mutating: file == "mutating",
                is_last: number == count,
                ..case
            })
        };
        ["validating", "mutating"].into_iter().flat_map(of_a_file).collect()
    }

    pub(crate) fn operation(&self) -> &'static str {
        match (self.deletes, &self.old) {
            (true, _) => "DELETE",
            (false, Some(_)) => "UPDATE",
            (false, None) => "CREATE",
        }
    }

    fn base(&self) -> Value {
        let kind = self.of.as_deref().unwrap_or("Pod");
        let mut object = documents("objects.yaml").into_iter().find(|object| object["kind"] == kind).unwrap();
        object["metadata"]["name"] = json!(self.id);
        object["metadata"]["labels"]["case"] = json!(self.id);
        object
    }

    pub(crate) fn object(&self) -> Value {
        merged(self.base(), &self.object)
    }

    pub(crate) fn stored(&self) -> Option<Value> {
        self.old.as_ref().map(|old| merged(self.base(), old)).or(self.deletes.then(|| self.object()))
    }

    /// Each policy, followed by its binding.
    pub(crate) fn policies(&self) -> Vec<Value> {
        let object = self.base();
        let (group, version) = split_api_version(object["apiVersion"].as_str().unwrap());
        let rule = json!({
            "apiGroups": [group],
            "apiVersions": [version],
            "resources": [plural_of(object["kind"].as_str().unwrap())],
            "operations": if self.deletes { json!(["DELETE"]) } else { json!(["CREATE", "UPDATE"]) },
        });
        let mut spec = json!({"matchConstraints": {"resourceRules": [rule]}, "failurePolicy": "Fail"});
        let mut binding = json!({"matchResources": {"objectSelector": {"matchLabels": {"case": self.id}}}});
        let (kind, version) = if self.is_mutating {
            spec["reinvocationPolicy"] = "Never".into();
            ("MutatingAdmissionPolicy", "admissionregistration.k8s.io/v1beta1")
        } else {
            binding["validationActions"] = json!(["Deny"]);
            ("ValidatingAdmissionPolicy", "admissionregistration.k8s.io/v1")
        };
        let second = self.then.as_ref().map(|then| (format!("{}-then", self.id), merged(spec.clone(), then)));
        if let Some(expression) = &self.check {
            spec["validations"] = json!([{"expression": expression}]);
        }
        if let Some(values) = &self.prints {
            let message = format!("'{}'.format([{}])", "<%s>".repeat(values.len()), values.join(", "));
            spec["validations"] = json!([{"expression": "false", "messageExpression": message}]);
        }
        if let Some(expression) = &self.apply {
            spec["mutations"] = json!([{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}]);
        }
        if let Some(expression) = &self.patch {
            spec["mutations"] = json!([{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}]);
        }
        let with_binding = |(name, spec): (String, Value)| {
            let mut binding = merged(binding.clone(), &self.binding);
            binding["policyName"] = json!(name);
            [(kind.to_owned(), spec), (format!("{kind}Binding"), binding)].map(
                |(kind, spec)| json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}),
            )
        };
        [(self.id.clone(), merged(spec, &self.spec))]
            .into_iter()
            .chain(second)
            .flat_map(with_binding)
            .collect()
    }
}

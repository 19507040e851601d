//! Answers an access review from the roles and the bindings among some files, as the API server's RBAC would.

use k8s_openapi::api::authorization::v1::{SubjectAccessReviewSpec, SubjectAccessReviewStatus};
use k8s_openapi::api::rbac::v1::PolicyRule;
use serde::Deserialize;
use serde_json::{Value, json};
use stile_engine::model::{LookupError, Requester, member};

use crate::roles::Binding;

/// The group that may do anything, whatever the roles say.
const MASTERS: &str = "system:masters";

/// The review with its `status`. `role` finds the role of a binding. Where the files cannot tell, that is an error, since
/// a policy may let a request through on either answer.
pub(crate) fn review<'f>(
    body: &str,
    bindings: &[Binding],
    role: impl Fn(&Binding) -> Option<&'f Value>,
) -> Result<Value, LookupError> {
    let malformed = |_| LookupError("the access review is malformed".to_owned());
    let mut review: serde_json::Map<_, _> = serde_json::from_str(body).map_err(malformed)?;
    let spec = review.get("spec").unwrap_or(&Value::Null);
    let spec = SubjectAccessReviewSpec::deserialize(spec).map_err(malformed)?;
    let allowed = is_allowed(&spec, bindings, role)?;
    review.insert("status".to_owned(), json!(SubjectAccessReviewStatus { allowed, ..Default::default() }));
    Ok(review.into())
}

fn is_allowed<'f>(
    spec: &SubjectAccessReviewSpec,
    bindings: &[Binding],
    role: impl Fn(&Binding) -> Option<&'f Value>,
) -> Result<bool, LookupError> {
    let user = Requester {
        name: spec.user.clone().unwrap_or_default(),
        groups: spec.groups.clone().unwrap_or_default(),
    };
    if user.groups.iter().any(|group| group == MASTERS) {
        return Ok(true);
    }
    if bindings.is_empty() {
        let cause = "an access review needs a live cluster, or roles and their bindings among the files";
        return Err(LookupError(cause.to_owned()));
    }
    let namespace = spec.resource_attributes.as_ref().and_then(|it| it.namespace.as_ref());
    let mut verdict = Ok(false);
    for binding in bindings.iter().filter(|it| it.binds(&user)) {
        if binding.namespace.as_ref().is_some_and(|own| Some(own) != namespace) {
            continue;
        }
        match role(binding).and_then(rules_of) {
            Some(rules) if rules.iter().any(|rule| allows(rule, spec)) => return Ok(true),
            Some(_) => {}
            None => {
                let cause =
                    format!("an access review needs the rules of the role {} among the files", binding.role);
                verdict = Err(LookupError(cause));
            }
        }
    }
    verdict
}

/// A role's rules. Those of an aggregated one are unknown until a cluster has filled them in.
fn rules_of(role: &Value) -> Option<Vec<PolicyRule>> {
    let rules = Option::<Vec<PolicyRule>>::deserialize(member(role, "rules")).ok()?.unwrap_or_default();
    Some(rules).filter(|rules| !rules.is_empty() || member(role, "aggregationRule").is_null())
}

fn allows(rule: &PolicyRule, spec: &SubjectAccessReviewSpec) -> bool {
    let text = |given: &Option<String>| given.clone().unwrap_or_default();
    let has = |list: &[String], wanted: &str| list.iter().any(|it| it == "*" || it == wanted);
    let PolicyRule { api_groups, non_resource_urls, resource_names, resources, verbs } = rule;
    if let Some(asked) = &spec.resource_attributes {
        let resources = resources.as_deref().unwrap_or_default();
        let (resource, names) = (text(&asked.resource), resource_names.as_deref().unwrap_or_default());
        let has_resource = match text(&asked.subresource).as_str() {
            "" => has(resources, &resource),
            part => has(resources, &format!("{resource}/{part}")) || has(resources, &format!("*/{part}")),
        };
        return has_resource
            && has(verbs, &text(&asked.verb))
            && has(api_groups.as_deref().unwrap_or_default(), &text(&asked.group))
            && (names.is_empty() || names.contains(&text(&asked.name)));
    }
    spec.non_resource_attributes.as_ref().is_some_and(|asked| {
        let path = text(&asked.path);
        let covers =
            |url: &String| url.strip_suffix('*').map_or(*url == path, |start| path.starts_with(start));
        has(verbs, &text(&asked.verb)) && non_resource_urls.iter().flatten().any(covers)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fixtures;

    fn rbac(kind: &str, name: &str, mut object: Value) -> Value {
        object["apiVersion"] = json!("rbac.authorization.k8s.io/v1");
        object["kind"] = json!(kind);
        object["metadata"] = json!({"name": name});
        object
    }

    fn bind(kind: &str, user: &str, role_kind: &str, role: &str) -> Value {
        let subjects = json!([{"kind": "User", "name": user}]);
        rbac(kind, user, json!({"subjects": subjects, "roleRef": {"kind": role_kind, "name": role}}))
    }

    #[test]
    fn a_review_on_files_follows_rbac_or_says_what_is_missing() {
        let rules = json!({"rules": [
            {"apiGroups": [""], "resources": ["pods", "*/scale"], "verbs": ["get"]},
            {"apiGroups": ["apps"], "resources": ["*"], "resourceNames": ["web"], "verbs": ["*"]},
            {"nonResourceURLs": ["/healthz/*"], "verbs": ["get"]},
        ]});
        let fixtures = Fixtures::new(
            vec![
                rbac("ClusterRole", "reader", rules.clone()),
                rbac("Role", "local", rules),
                rbac("ClusterRole", "sum", json!({"aggregationRule": {}})),
                bind("ClusterRoleBinding", "ann", "ClusterRole", "reader"),
                bind("RoleBinding", "bob", "Role", "local"),
                bind("RoleBinding", "cy", "ClusterRole", "edit"),
                bind("RoleBinding", "di", "ClusterRole", "sum"),
            ],
            "shop",
        );
        let ask = |fixtures: &Fixtures, spec: Value| {
            let review = fixtures.review(&json!({"spec": spec}).to_string());
            review.map(|it| it["status"]["allowed"] == true).ok()
        };
        let pods = |namespace: &str| json!({"verb": "get", "resource": "pods", "namespace": namespace});
        let apps =
            |name: &str| json!({"verb": "delete", "group": "apps", "resource": "deployments", "name": name});
        let part = |name: &str| json!({"verb": "get", "resource": "pods", "subresource": name});
        for (user, asked, want) in [
            ("ann", pods("bank"), Some(true)),
            ("ann", json!({"verb": "list", "resource": "pods"}), Some(false)),
            ("ann", part("log"), Some(false)),
            ("ann", part("scale"), Some(true)),
            ("ann", apps("web"), Some(true)),
            ("ann", apps(""), Some(false)),
            ("bob", pods("shop"), Some(true)),
            ("bob", pods("bank"), Some(false)),
            ("bob", pods(""), Some(false)),
            ("cy", pods("shop"), None),
            ("cy", pods("bank"), Some(false)),
            ("di", pods("shop"), None),
            ("eve", pods("shop"), Some(false)),
        ] {
            assert_eq!(
                ask(&fixtures, json!({"user": user, "resourceAttributes": asked})),
                want,
                "{user} {asked}"
            );
        }
        for (user, path, want) in
            [("ann", "/healthz/a", true), ("ann", "/metrics", false), ("bob", "/healthz/a", false)]
        {
            let spec = json!({"user": user, "nonResourceAttributes": {"verb": "get", "path": path}});
            assert_eq!(ask(&fixtures, spec), Some(want), "{user} {path}");
        }
        let none = Fixtures::default();
        assert_eq!(ask(&none, json!({"user": "ann", "resourceAttributes": pods("shop")})), None);
        assert_eq!(ask(&none, json!({"groups": [MASTERS], "resourceAttributes": pods("shop")})), Some(true));
    }
}

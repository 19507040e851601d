//! Kubernetes' `authorizer`. Each method adds to a SubjectAccessReview, and `check` asks it.

use std::any::Any;
use std::rc::Rc;

use serde_json::{Value as Json, json};
use stile_cel::{Error, Function, Opaque, Result, Value};
use stile_engine::model::{ClusterCall, Lookup, is_dns_subdomain, member};
use stile_engine::step::View;
use stile_lang::{Budget, charge_json};

use super::inputs::Inputs;

pub(super) const METHODS: &[Function] = &[
    Function::method_of_host("serviceAccount", (2, 2)),
    Function::method_of_host("path", (1, 1)),
    Function::method_of_host("group", (1, 1)),
    Function::method_of_host("resource", (1, 1)),
    Function::method_of_host("subresource", (1, 1)),
    Function::method_of_host("namespace", (1, 1)),
    Function::method_of_host("name", (1, 1)),
    Function::method_of_host("fieldSelector", (1, 1)),
    Function::method_of_host("labelSelector", (1, 1)),
    Function::method_of_host("check", (1, 1)),
    Function::method_of_host("allowed", (0, 0)),
    Function::method_of_host("reason", (0, 0)),
    Function::method_of_host("errored", (0, 0)),
    Function::method_of_host("error", (0, 0)),
];

const OF_A_RESOURCE: &str = "resourceAttributes";
const OF_A_PATH: &str = "nonResourceAttributes";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Authorizer,
    PathCheck,
    GroupCheck,
    ResourceCheck,
    Decision,
}

#[derive(Debug, PartialEq)]
struct Review {
    stage: Stage,
    /// The spec of the review so far, or for a decision its status.
    content: Json,
    /// `authorizer.requestResource`.
    of_the_request: Option<Rc<Self>>,
}

impl Opaque for Review {
    fn type_name(&self) -> &'static str {
        match self.stage {
            Stage::Authorizer => "kubernetes.authorization.Authorizer",
            Stage::PathCheck => "kubernetes.authorization.PathCheck",
            Stage::GroupCheck => "kubernetes.authorization.GroupCheck",
            Stage::ResourceCheck => "kubernetes.authorization.ResourceCheck",
            Stage::Decision => "kubernetes.authorization.Decision",
        }
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn text(&self) -> Option<String> {
        None
    }

    fn field(&self, name: &str) -> Option<Value<'static>> {
        Some(Value::Opaque(self.of_the_request.clone().filter(|_| name == "requestResource")?))
    }
}

pub(super) fn of_the_requester<'a>(view: &View<'_>) -> Result<Value<'a>> {
    let (request, budget) = (view.call.request, view.call.budget);
    charge_json(view.user_info(), budget)?;
    let (user, resource) = (view.complete_user_info(), member(view.call.request_details(), "resource"));
    let of = |key| member(&user, key);
    let content =
        json!({"user": of("username"), "groups": of("groups"), "uid": of("uid"), "extra": of("extra")});
    let attributes = json!({
        "group": member(resource, "group"),
        "resource": member(resource, "resource"),
        "subresource": request.sub_resource,
        "namespace": request.namespace,
        "name": request.name,
    });
    let check = with(&content, json!({OF_A_RESOURCE: attributes}), budget)?;
    let of_the_request =
        Some(Rc::new(Review { stage: Stage::ResourceCheck, content: check, of_the_request: None }));
    Value::opaque(Review { stage: Stage::Authorizer, content, of_the_request }, 0, budget)
}

/// Runs a method. None if its receiver is not the authorizer, nor made from it.
pub(super) fn call<'a>(
    inputs: &Inputs<'a>,
    name: &str,
    arguments: &[Value<'a>],
) -> Option<Result<Value<'a>>> {
    let (review, rest) = arguments.split_first()?;
    let (review, texts) =
        (review.downcast::<Review>()?, rest.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
    Some(texts.ok_or(Error::Unfit).and_then(|texts| review.call(inputs, name, &texts)))
}

impl Review {
    fn call<'a>(&self, inputs: &Inputs<'a>, name: &str, arguments: &[&str]) -> Result<Value<'a>> {
        let budget = inputs.view.call.budget;
        let adding =
            |part: &str, key: &str, value: Json| with(&self.content, json!({part: {key: value}}), budget);
        let text = |key| member(&self.content, key).as_str().unwrap_or_default();
        let (stage, content) = match (self.stage, name, arguments) {
            (Stage::Authorizer, "serviceAccount", [namespace, name]) => {
                if !(is_dns_subdomain(namespace) && is_dns_subdomain(name)) {
                    return Err(Error::failed("no service account can have that namespace and name"));
                }
                let groups =
                    ["system:serviceaccounts".to_owned(), format!("system:serviceaccounts:{namespace}")];
                (
                    self.stage,
                    json!({"user": format!("system:serviceaccount:{namespace}:{name}"), "groups": groups}),
                )
            }
            (_, "path" | "resource", [given]) if given.trim().is_empty() => {
                return Err(Error::failed(format!("the {name} must not be empty")));
            }
            (Stage::Authorizer, "path", [path]) => (Stage::PathCheck, adding(OF_A_PATH, name, json!(path))?),
            (Stage::Authorizer, "group", [group]) => {
                (Stage::GroupCheck, adding(OF_A_RESOURCE, name, json!(group))?)
            }
            (Stage::GroupCheck, "resource", [given])
            | (Stage::ResourceCheck, "subresource" | "namespace" | "name", [given]) => {
                (Stage::ResourceCheck, adding(OF_A_RESOURCE, name, json!(given))?)
            }
            (Stage::ResourceCheck, "fieldSelector" | "labelSelector", [selector]) => {
                let selector =
                    if selector.is_empty() { Json::Null } else { json!({"rawSelector": selector}) };
                (self.stage, adding(OF_A_RESOURCE, name, selector)?)
            }
            (Stage::PathCheck | Stage::ResourceCheck, "check", [verb]) => {
                let spec = adding(
                    if self.stage == Stage::PathCheck { OF_A_PATH } else { OF_A_RESOURCE },
                    "verb",
                    json!(verb),
                )?;
                let review = ClusterCall::access_review(inputs.view.call.tenancy(), &spec);
                let status = member(inputs.look_up(Lookup::Cluster(review))?, "status");
                (Stage::Decision, with(status, json!({}), budget)?)
            }
            (Stage::Decision, "allowed", []) => return Ok((member(&self.content, "allowed") == true).into()),
            (Stage::Decision, "reason", []) => return Value::string(text("reason"), budget),
            (Stage::Decision, "errored", []) => return Ok((!text("evaluationError").is_empty()).into()),
            (Stage::Decision, "error", []) => return Value::string(text("evaluationError"), budget),
            _ => return Err(Error::Unfit),
        };
        Value::opaque(Self { stage, content, of_the_request: None }, 0, budget)
    }
}

/// A copy of `content` with these members merged in.
fn with(content: &Json, more: Json, budget: &Budget) -> Result<Json> {
    charge_json(content, budget)?;
    charge_json(&more, budget)?;
    let mut content = content.clone();
    json_patch::merge(&mut content, &more);
    Ok(content)
}

//! The variables that every rule has.

use serde_json::{Value as Json, json};
use stile_api::normalized::Operation;
use stile_jmespath::Value;

use crate::Request;
use crate::facts::{Facts, Stop};

pub(super) const ROOTS: [&str; 4] = ["request", "images", "serviceAccountName", "serviceAccountNamespace"];

const REQUEST_MEMBERS: [&str; 16] = [
    "clusterRoles",
    "dryRun",
    "kind",
    "name",
    "namespace",
    "object",
    "oldObject",
    "operation",
    "options",
    "requestKind",
    "requestResource",
    "requestSubResource",
    "resource",
    "roles",
    "subResource",
    "uid",
];

/// As much of one of [`ROOTS`] as `reads` needs. On DELETE, only a variable in braces sees the object that is
/// going as `request.object` and `images`. So a loop over those has nothing to do, and blocks no deletion.
pub(super) fn member<'r>(
    facts: &Facts<'r>,
    name: &str,
    reads: &'r [Vec<String>],
    is_in_braces: bool,
) -> Result<Option<Value<'r>>, Stop> {
    let has_object = is_in_braces || facts.operation() != Operation::Delete;
    let service_account = || {
        let names =
            facts.user_name().and_then(|user| user.strip_prefix("system:serviceaccount:")?.split_once(':'));
        names.unwrap_or_default()
    };
    Ok(match name {
        "request" => Some(request(facts, reads, has_object)?),
        "images" => match facts.setting.images.filter(|_| has_object) {
            Some(Err(cause)) => return Err(Stop::failed(facts.setting.rule, cause)),
            Some(Ok(images)) if !images.is_null() => Some(Value::Json(images)),
            _ => None,
        },
        "serviceAccountNamespace" => Some(service_account().0.into()),
        "serviceAccountName" => Some(service_account().1.into()),
        _ => None,
    })
}

fn request<'r>(facts: &Facts<'r>, reads: &'r [Vec<String>], has_object: bool) -> Result<Value<'r>, Stop> {
    let mut members = Vec::new();
    let mut add = |name: &'r str| {
        if members.iter().any(|(known, _)| *known == name) {
            return Ok(());
        }
        members.extend(request_member(facts, name, has_object)?.map(|value| (name, value)));
        Ok::<_, Stop>(())
    };
    for chain in reads.iter().filter(|chain| chain.first().is_none_or(|root| root == "request")) {
        match chain.get(1) {
            Some(name) => add(name)?,
            None => REQUEST_MEMBERS.into_iter().chain(["userInfo"]).try_for_each(&mut add)?,
        }
    }
    Ok(Value::object(members))
}

fn request_member<'r>(facts: &Facts<'r>, name: &str, has_object: bool) -> Result<Option<Value<'r>>, Stop> {
    let request = facts.setting.request;
    Ok(match name {
        "object" => Some(if has_object { Value::Json(facts.object) } else { Value::Null }),
        "oldObject" if facts.operation() == Operation::Delete => Some(Value::Json(facts.object)),
        "oldObject" => Some(facts.old_object()?.map_or(Value::Null, Value::Json)),
        "operation" => Some(facts.operation().name().into()),
        "namespace" => Some(request.namespace.as_str().into()),
        "userInfo" => Some(Value::Json(facts.user_info())),
        "roles" | "clusterRoles" => facts.roles(name)?.map(Value::Json),
        _ => facts.setting.parsed.details.get_or_init(|| details(request)).get(name).map(Value::Json),
    })
}

/// As the API server sends them, which leaves out what is empty.
fn details(request: &Request<'_>) -> Json {
    let raw = |raw: Option<crate::JsonText<'_>>| raw.and_then(|raw| raw.parse().ok());
    let kind =
        json!({"group": request.kind.group, "version": request.kind.version, "kind": request.kind.kind});
    let resource = request.resource.as_ref();
    let mut details = json!({
        "uid": request.uid,
        "name": request.name,
        "requestKind": raw(request.request_kind).unwrap_or_else(|| kind.clone()),
        "kind": kind,
        "resource": resource.map(|it| json!({"group": it.group, "version": it.version, "resource": it.resource})),
        "requestResource": raw(request.request_resource),
        "subResource": request.sub_resource,
        "requestSubResource": raw(request.request_sub_resource),
        "dryRun": request.dry_run.unwrap_or(false),
        "options": raw(request.options),
    });
    if let Json::Object(members) = &mut details {
        members.retain(|name, member| name == "options" || !member.is_null() && member != "");
    }
    details
}

//! The variables that every rule has.

use stile_engine::model::Operation;
use stile_engine::step::{Stop, View};
use stile_jmespath::Value;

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
    view: &View<'r>,
    name: &str,
    reads: &'r [Vec<String>],
    is_in_braces: bool,
) -> Result<Option<Value<'r>>, Stop> {
    let has_object = is_in_braces || view.operation() != Operation::Delete;
    let service_account = || {
        let names =
            view.user_name().and_then(|user| user.strip_prefix("system:serviceaccount:")?.split_once(':'));
        names.unwrap_or_default()
    };
    Ok(match name {
        "request" => Some(request(view, reads, has_object)?),
        "images" => match view.call.images.filter(|_| has_object) {
            Some(Err(cause)) => return Err(Stop::failed(view.call.field, cause)),
            Some(Ok(images)) if !images.is_null() => Some(Value::Json(images)),
            _ => None,
        },
        "serviceAccountNamespace" => Some(service_account().0.into()),
        "serviceAccountName" => Some(service_account().1.into()),
        _ => None,
    })
}

fn request<'r>(view: &View<'r>, reads: &'r [Vec<String>], has_object: bool) -> Result<Value<'r>, Stop> {
    let mut members = Vec::new();
    let mut add = |name: &'r str| {
        if members.iter().any(|(known, _)| *known == name) {
            return Ok(());
        }
        members.extend(request_member(view, name, has_object)?.map(|value| (name, value)));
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

fn request_member<'r>(view: &View<'r>, name: &str, has_object: bool) -> Result<Option<Value<'r>>, Stop> {
    let request = view.call.request;
    Ok(match name {
        "object" => Some(if has_object { Value::Json(view.object) } else { Value::Null }),
        "oldObject" if view.operation() == Operation::Delete => Some(Value::Json(view.object)),
        "oldObject" => Some(view.old_object()?.map_or(Value::Null, Value::Json)),
        "operation" => Some(view.operation().name().into()),
        "namespace" => Some(request.namespace.as_str().into()),
        "userInfo" => Some(Value::Json(view.user_info())),
        "roles" | "clusterRoles" => view.roles(name)?.map(Value::Json),
        _ => view.call.request_details().get(name).map(Value::Json),
    })
}

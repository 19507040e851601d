//! The parts of a request that stay text until a rule reads them.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use stile_api::kinds::{SUBRESOURCE_PAYLOADS, plural_of};
use stile_api::schema::Kind;

use crate::model::{GroupVersionKind, JsonText, Request, Resource, YieldSignal, hold};

/// The parts of a request that are parsed when first read, once for all rules.
#[derive(Default)]
pub(crate) struct ParsedRequest<'a> {
    yield_signal: Option<&'a YieldSignal>,
    old_object: OnceLock<Result<Option<Arc<Value>>, String>>,
    user_info: OnceLock<Value>,
    details: OnceLock<Value>,
    /// Set once a rule has been shown only the name of the object's Namespace.
    pub(crate) lacks_namespace: OnceLock<()>,
}

impl<'a> ParsedRequest<'a> {
    pub(crate) fn new(yield_signal: Option<&'a YieldSignal>) -> Self {
        Self { yield_signal, ..Self::default() }
    }

    pub(crate) fn old_object(&self, request: &Request<'_>) -> Result<Option<&Arc<Value>>, String> {
        let parsed = self.old_object.get_or_init(|| {
            let Some(text) = request.old_object else { return Ok(None) };
            let old = text.parse().map_err(|error| format!("cannot read the old object: {error}"))?;
            hold(self.yield_signal, &old);
            Ok(Some(Arc::new(old)))
        });
        parsed.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub(super) fn user_info(&self, request: &Request<'_>) -> &Value {
        self.user_info.get_or_init(|| {
            let mut members = match request.user_info.map(JsonText::parse) {
                Some(Ok(Value::Object(members))) => members,
                _ => Default::default(),
            };
            members.retain(|_, member| !member.is_null());
            members.into()
        })
    }

    pub(super) fn details(&self, request: &Request<'_>) -> &Value {
        self.details.get_or_init(|| details(request))
    }
}

/// The smaller members of a request, as the API server sends them, which leaves out what is empty.
fn details(request: &Request<'_>) -> Value {
    let raw = |raw: Option<JsonText<'_>>| raw.and_then(|raw| raw.parse().ok());
    let kind =
        json!({"group": request.kind.group, "version": request.kind.version, "kind": request.kind.kind});
    let resource = request.resource.clone().or_else(|| usual_resource(&request.kind));
    let resource =
        resource.map(|it| json!({"group": it.group, "version": it.version, "resource": it.resource}));
    let mut details = json!({
        "uid": request.uid,
        "name": request.name,
        "requestKind": raw(request.request_kind).unwrap_or_else(|| kind.clone()),
        "kind": kind,
        "resource": resource,
        "requestResource": raw(request.request_resource).or_else(|| resource.clone()),
        "subResource": request.sub_resource,
        "requestSubResource": raw(request.request_sub_resource).unwrap_or_else(|| json!(request.sub_resource)),
        "dryRun": request.dry_run.unwrap_or(false),
        "options": raw(request.options),
    });
    if let Value::Object(members) = &mut details {
        members.retain(|name, member| name == "options" || !member.is_null() && member != "");
    }
    details
}

/// The resource that an object from a file would be written to. For the payload of a subresource that is its parent,
/// and none if it may have several, as a Scale may.
fn usual_resource(GroupVersionKind { group, version, kind }: &GroupVersionKind) -> Option<Resource> {
    let payloads = SUBRESOURCE_PAYLOADS.iter().filter(|it| it.group == group && it.kind == kind);
    let parents: Vec<_> =
        payloads.flat_map(|it| it.resources.iter().map(|path| (it.parent_group, *path))).collect();
    let (group, version, resource) = match *parents {
        [] => (group.as_str(), version.as_str(), plural_of(kind)),
        [(group, path)] => {
            let (plural, _) = path.split_once('/')?;
            let parent = Kind::all().iter().find(|it| it.group == group && it.plural == Some(plural))?;
            (group, parent.version, plural.to_owned())
        }
        _ => return None,
    };
    Some(Resource { group: group.to_owned(), version: version.to_owned(), resource })
}

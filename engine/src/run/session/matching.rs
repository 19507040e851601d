//! Whether the object under review is one that an instance's `spec.match` allows for.
//!
//! What the request itself settles is tested once for a policy. What takes a look-up is tested for each rule, so that
//! a failed look-up is that rule's error, and cannot make one that only audits deny.

use serde_json::Value;
use stile_api::kinds::{SUBRESOURCE_PAYLOADS, is_subresource_payload};

use super::Session;
use crate::model::{
    ClusterCall, Diagnostic, Endpoint, Hidden, LabelTest, Lookup, Mismatch, Operation, Request, Resource,
    is_dns_subdomain, metadata_text,
};
use crate::policy::{CompiledPolicy, Policy};
use crate::step::{Stop, View};

const FIELD: &str = "spec.match";

impl Session<'_> {
    /// Whether the request passes as much of a policy's match as needs no look-up.
    pub(super) fn passes_match(&self, policy: &Policy) -> bool {
        let (wanted, object) = (&policy.scope.match_, self.admitted.root());
        if self.request.object_namespace().is_none() && !wanted.is_everything() {
            let is_namespace = self.request.is_core("Namespace");
            let name = if is_namespace { name_of(self.request, object) } else { String::new() };
            let labels = if is_namespace { object } else { &Value::Null };
            if !(wanted.allows_name(&name) && all_pass(&wanted.namespace_labels, labels)) {
                self.note(|_| {
                    let of_labels = || Mismatch::of_labels(&wanted.namespace_labels, labels);
                    wanted.name_mismatch(&name).or_else(|| Some(of_labels()?.of("the Namespace")))
                });
                return false;
            }
        }
        if wanted.object_labels.is_empty() || is_for_a_parent(self.request) {
            return true;
        }
        // An old object that cannot be read must not be a way around the policy.
        let passes = has_labels(policy, object)
            || self.old_object().map_or(true, |old| old.is_some_and(|old| has_labels(policy, &old)));
        if !passes {
            self.note(|_| {
                Mismatch::of_labels(&wanted.object_labels, object)
                    .or_else(|| Mismatch::of_labels(&policy.scope.object_labels, object))
            });
        }
        passes
    }

    /// Whether the labels that must be looked up pass a policy's match: the Namespace's, and those of the object that
    /// a subresource belongs to.
    pub(super) async fn passes_match_in_the_cluster(
        &mut self,
        policy: &CompiledPolicy,
    ) -> Result<bool, Diagnostic> {
        let namespace_test =
            policy.namespace_test.as_ref().filter(|_| self.request.object_namespace().is_some());
        let labels = &policy.normalized().scope.match_.object_labels;
        let needs_the_parent = !labels.is_empty() && is_for_a_parent(self.request);
        if namespace_test.is_none() && !needs_the_parent {
            return Ok(true);
        }
        let work = self.run_with_lookups(policy.normalized(), FIELD, |admitted, call| {
            let view = View::new(call, admitted.root());
            if let Some(test) = namespace_test
                && !test.holds(&view)?
            {
                view.note(|view| test.mismatch(false, view));
                return Ok(false);
            }
            if !needs_the_parent {
                return Ok(true);
            }
            let parent = parent(&view)?;
            view.note(|_| Some(Mismatch::of_labels(labels, parent)?.of("the parent object")));
            Ok(all_pass(labels, parent))
        });
        work.await
    }

    /// Whether an update gives its object the labels that a policy's match asks for. The stored object was then never
    /// judged, and has no faults that it may keep.
    pub(crate) fn comes_under_match(&self, policy: &Policy) -> bool {
        let wanted = &policy.scope.match_;
        let of_itself =
            if self.request.is_core("Namespace") { wanted.namespace_labels.as_slice() } else { &[] };
        let was_matched = |old: &Value| all_pass(&wanted.object_labels, old) && all_pass(of_itself, old);
        self.request.operation == Operation::Update
            && !(wanted.object_labels.is_empty() && of_itself.is_empty())
            && !is_for_a_parent(self.request)
            && matches!(self.old_object(), Ok(Some(old)) if !was_matched(&old))
    }
}

fn all_pass(tests: &[LabelTest], object: &Value) -> bool {
    tests.iter().all(|test| test.passes(object))
}

/// Whether an object has the labels of the match and those that the administrator asks for. A webhook entry has them
/// in one selector, so one object must have both.
fn has_labels(policy: &Policy, object: &Value) -> bool {
    all_pass(&policy.scope.match_.object_labels, object) && all_pass(&policy.scope.object_labels, object)
}

/// The name of a Namespace. One that is yet to be generated ends in a `*`, which only a wildcard fits.
fn name_of(request: &Request<'_>, namespace: &Value) -> String {
    match metadata_text(namespace, &["generateName"]) {
        Some(prefix) if request.name.is_empty() => {
            let given = metadata_text(namespace, &["name"]).filter(|name| !name.is_empty());
            given.map_or_else(|| format!("{prefix}*"), str::to_owned)
        }
        _ => request.name.clone(),
    }
}

/// Whether the request carries a kind of a subresource's own, such as a Scale, and so not its object's labels.
fn is_for_a_parent(request: &Request<'_>) -> bool {
    match request.resource {
        Some(_) => Endpoint::of(request).own_payload().is_some(),
        None => is_subresource_payload(&request.kind.group, &request.kind.kind),
    }
}

/// The object whose subresource the request is for. It is null if that has gone, so that the API server's own answer
/// reaches the client.
fn parent<'f>(view: &View<'f>) -> Result<&'f Value, Stop> {
    let request = view.call.request;
    // A proxy's name may have a scheme before it, and a port after it.
    let name = request.name.rsplit(':').take(2).last().unwrap_or_default();
    if !is_dns_subdomain(name) {
        return Ok(&Value::Null);
    }
    let find = |group: &str, version: &str, plural: &str| {
        let root = if group.is_empty() { "/api".to_owned() } else { format!("/apis/{group}") };
        let namespace = request.object_namespace().map(|it| format!("/namespaces/{it}")).unwrap_or_default();
        let path = Hidden(format!("{root}/{version}{namespace}/{plural}/{name}"));
        view.answer(Lookup::Cluster(ClusterCall::new(path, None)), FIELD)
    };
    if let Some(Resource { group, version, resource }) = &request.resource {
        return Ok(find(group, version, resource)?.map_or(&Value::Null, |parent| &**parent));
    }
    // An object from a file may be on its way to any place that takes its kind.
    for payload in SUBRESOURCE_PAYLOADS.iter().filter(|payload| payload.kind == request.kind.kind) {
        for (plural, _) in payload.resources.iter().filter_map(|place| place.split_once('/')) {
            if let Some(parent) = find(payload.parent_group, "v1", plural)? {
                return Ok(parent);
            }
        }
    }
    let message = format!(
        "the objectSelector needs the labels of the object {} that this {} is for; give it with --cluster, or `cluster` in a suite",
        request.name, request.kind.kind
    );
    Err(Stop::Unanswered(Diagnostic::new(FIELD, message)))
}

//! An eviction deletes a Pod with no DELETE for a webhook to see. It carries only the Pod's name, so the Pod is looked
//! up, and the checks that keep it from being deleted are run on that.

use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::guards_evictions;
use crate::model::{
    ClusterCall, Diagnostic, GroupVersionKind, Hidden, Lookup, ModeFilter, Operation, Request, Stage,
    Tenancy, is_dns_subdomain, member, metadata_text,
};
use crate::policy::{PolicySet, on_the_pod};
use crate::run::redaction::Redactor;
use crate::run::{Context, Decision, Housekeeping, Run, Session, run_policies};
use crate::step::LookupCache;

/// Adds to the decision on an Eviction what checks of a Pod's DELETE say.
pub(crate) async fn judge_eviction<'s>(
    mut decision: Decision<'s>,
    modes: ModeFilter,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
    redactor: &mut Option<Redactor>,
) -> serde_json::Result<Decision<'s>> {
    let kind = GroupVersionKind { group: String::new(), version: "v1".to_owned(), kind: "Pod".to_owned() };
    let deletion =
        Request { kind, object: None, request_kind: None, ..on_the_pod(request, Operation::Delete) };
    let mut candidates = set.candidates(Stage::Validate, &deletion);
    candidates.retain(|policy| {
        policy.is_in(modes)
            && policy.checks.iter().any(|rule| rule.is_for(&deletion) && guards_evictions(policy, rule))
    });
    let Request { namespace, name, .. } = request;
    if candidates.is_empty() || !is_dns_subdomain(namespace) || !is_dns_subdomain(name) {
        return Ok(decision);
    }

    // It is not cached, since a Pod may be protected just before a drain.
    let path = Hidden(format!("/api/v1/namespaces/{namespace}/pods/{name}"));
    let (lookup, mut cache) = (Lookup::Cluster(ClusterCall::new(path, None)), LookupCache::default());
    context.fetch(&Tenancy::Cluster, vec![lookup.clone()], &mut cache).await;
    let pod = match cache.get(&Tenancy::Cluster, &lookup) {
        Some(Ok(Some(pod))) if metadata_text(pod, &["deletionTimestamp"]).is_none() => to_raw_value(&**pod)?,
        Some(Err(error)) => {
            for policy in candidates {
                let diagnostic =
                    Diagnostic::new("spec", format!("cannot read the Pod to be evicted: {error}"));
                decision.fail(request, policy.normalized(), "spec", diagnostic);
            }
            return Ok(decision);
        }
        _ => return Ok(decision),
    };
    let eviction = request.object.map(|it| it.parse()).transpose()?.unwrap_or_default();
    let options = match member(&eviction, "deleteOptions") {
        Value::Null => to_raw_value(&json!({"apiVersion": "meta.k8s.io/v1", "kind": "DeleteOptions"}))?,
        given => to_raw_value(given)?,
    };
    let deletion =
        Request { old_object: Some((&*pod).into()), options: Some((&*options).into()), ..deletion };
    let mut session = Session::new(&deletion, set, context)?;
    session.cache = cache;
    let mut run = Run::new(session, set);
    (run.decision, run.housekeeping) = (decision, Some(Housekeeping::Eviction));
    run_policies(Stage::Validate, candidates, run, redactor).await
}

//! The rights that background rules take, and which of them Stile lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authorization::v1::{SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use kube::Api;
use kube::api::PostParams;
use stile_api::kinds::split_api_version;
use stile_cluster::discovery::{Discovery, Served};
use stile_engine::model::{Mode, Tenancy};
use stile_engine::policy::{CompiledPolicy, ObjectKind, Task};
use stile_lang::wildcard::matches;

use super::{Obstacle, is_watched, trigger_resources};
use crate::access::{MAX_IN_FLIGHT, MAX_NAMED_RIGHTS, MAX_REVIEWS, Right};

/// The verbs that a resource must have for its objects to be triggers.
pub const WATCHED_VERBS: &[&str] = &["get", "list", "watch"];

/// The kinds that a task writes or copies, each with the verbs that this takes.
pub(crate) fn uses(task: &Task) -> Vec<(&ObjectKind, &'static [&'static str])> {
    let (written, verbs, sources, source_verbs): (_, &[_], &[_], &[_]) = match task {
        Task::Generate(it) if it.synchronizes && it.applies_server_side => (
            &it.kinds,
            &["get", "list", "watch", "create", "update", "patch", "delete"],
            &it.sources,
            WATCHED_VERBS,
        ),
        Task::Generate(it) if it.synchronizes => {
            (&it.kinds, &["get", "list", "watch", "create", "update", "delete"], &it.sources, WATCHED_VERBS)
        }
        Task::Generate(it) => (&it.kinds, &["get", "create"], &it.sources, &["get"]),
        Task::Change(it) => (&it.kinds, &["get", "update"], &[], &[]),
        Task::Delete(_) => return Vec::new(),
    };
    written.iter().map(|kind| (kind, verbs)).chain(sources.iter().map(|kind| (kind, source_verbs))).collect()
}

/// Whether a kind that a rule names is this one of the cluster's.
pub fn names(kind: &ObjectKind, group: &str, name: &str) -> bool {
    let any_group = matches!(kind.api_version.as_str(), "" | "*");
    matches(&kind.kind, name) && (any_group || matches(split_api_version(&kind.api_version).0, group))
}

/// The resource as RBAC names it, with the subresource that a rule writes.
pub(crate) fn resource_of(plural: &str, kind: &ObjectKind) -> String {
    if kind.subresource.is_empty() { plural.to_owned() } else { format!("{plural}/{}", kind.subresource) }
}

/// Why the background rules of these policies cannot act, if they cannot.
pub async fn obstacle(
    client: &kube::Client,
    policies: &[Arc<CompiledPolicy>],
    allows_tenant_writes: bool,
) -> kube::Result<Option<Obstacle>> {
    let policies: Vec<_> = policies.iter().filter(|it| !it.normalized().background.is_empty()).collect();
    if policies.is_empty() {
        return Ok(None);
    }
    if !allows_tenant_writes && policies.iter().any(|it| it.normalized().tenancy != Tenancy::Cluster) {
        let message = "a namespaced policy may create, change or delete other objects only if Stile runs with \
                       --allow-tenant-writes";
        return Ok(Some(Obstacle { reason: "TenantWritesOff", message: message.to_owned() }));
    }
    let discovery = Discovery::read(client, &["get"]).await?;
    let of_tenants = policies.iter().map(|it| it.normalized()).filter(|it| it.tenancy != Tenancy::Cluster);
    let mut used = of_tenants.flat_map(|policy| &policy.background).flat_map(|rule| uses(&rule.task));
    let is_cluster_scoped = |kind: &ObjectKind| {
        let mut named = discovery.served.iter().filter(|it| names(kind, &it.group, &it.kind)).peekable();
        named.peek().is_some() && named.all(|served| !served.is_namespaced)
    };
    if let Some((kind, _)) = used.find(|(kind, _)| is_cluster_scoped(kind)) {
        let message =
            format!("a namespaced policy cannot write or copy a {}, which is cluster-scoped", kind.kind);
        return Ok(Some(Obstacle { reason: "ClusterScopedKind", message }));
    }
    let needed: BTreeSet<_> =
        policies.iter().flat_map(|policy| needed_by_stile(policy, &discovery)).collect();
    let reviews =
        stream::iter(needed.into_iter().take(MAX_REVIEWS)).map(|right| lacked(client.clone(), right));
    let missing: Vec<_> = reviews.buffered(MAX_IN_FLIGHT).try_collect().await?;
    let missing: Vec<_> = missing.iter().flatten().take(MAX_NAMED_RIGHTS).map(Right::to_string).collect();
    Ok((!missing.is_empty()).then(|| Obstacle {
        reason: "MissingRights",
        message: format!(
            "Stile may not {}; grant that in a ClusterRole with the label stile.dev/aggregate-to-background=true",
            missing.join(", ")
        ),
    }))
}

fn needed_by_stile(compiled: &CompiledPolicy, discovery: &Discovery) -> Vec<Right> {
    let (policy, mut rights) = (compiled.normalized(), Vec::new());
    let mut add = |served: &Served, resource: &str, verbs: &[&'static str], is_watched: bool| {
        for verb in verbs {
            let is_read = WATCHED_VERBS.contains(verb);
            // One watch serves every namespace.
            let namespace = match &policy.tenancy {
                Tenancy::Namespace(own) if !(is_read && is_watched) => Some(own.as_str()),
                _ => None,
            };
            if is_read || policy.mode == Mode::Enforce {
                let resource = if is_read { &served.plural } else { resource };
                rights.push(Right::new(verb, &served.group, resource, namespace));
            }
        }
    };
    for (rule, usage) in compiled.background_rules() {
        let is_watched = is_watched(rule, &usage);
        let verbs = match rule.task {
            Task::Delete(_) => &["list", "delete"],
            _ if is_watched => WATCHED_VERBS,
            _ => &["get"],
        };
        for (served, _) in trigger_resources(policy, rule, discovery) {
            add(served, &served.plural, verbs, is_watched);
        }
        for (kind, verbs) in uses(&rule.task) {
            for served in discovery.served.iter().filter(|it| names(kind, &it.group, &it.kind)) {
                add(served, &resource_of(&served.plural, kind), verbs, verbs.contains(&"watch"));
            }
        }
    }
    rights
}

/// Whether Stile has all of these verbs on a resource, in every namespace.
pub async fn may(client: &kube::Client, verbs: &[&'static str], served: &Served) -> kube::Result<bool> {
    for verb in verbs {
        if lacked(client.clone(), Right::new(verb, &served.group, &served.plural, None)).await?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The right, if Stile does not have it.
async fn lacked(client: kube::Client, right: Right) -> kube::Result<Option<Right>> {
    let spec = SelfSubjectAccessReviewSpec {
        resource_attributes: Some(right.attributes()),
        non_resource_attributes: None,
    };
    let review = SelfSubjectAccessReview { spec, ..SelfSubjectAccessReview::default() };
    let answer = Api::all(client).create(&PostParams::default(), &review).await?;
    Ok(Some(right).filter(|_| !answer.status.is_some_and(|status| status.allowed)))
}

//! The changes to existing objects that only some of the supported versions of Kubernetes refuse.

use super::corrections::{has_changed, leave_out};
use crate::model::{Amount, ClusterCall, Hidden, Lookups, Operation, Tenancy};
use crate::object::guards::{Correction, Update};
use crate::run::{Decision, Session};

/// A change to an existing object that Kubernetes allows only from some version on.
struct VersionGate {
    group: &'static str,
    kind: &'static str,
    path: &'static str,
    /// The first minor version that allows the change by default.
    since: u32,
    /// Whether the change to the field is of the sort that older versions refuse.
    is_used: fn(Update<'_>) -> bool,
}

const VERSION_GATES: [VersionGate; 2] = [
    VersionGate {
        group: "apps",
        kind: "StatefulSet",
        path: "/spec/revisionHistoryLimit",
        since: 33,
        is_used: |Update { old, made, .. }| made != old,
    },
    VersionGate {
        group: "",
        kind: "PersistentVolumeClaim",
        path: "/spec/resources/requests/storage",
        since: 32,
        is_used: |Update { old, made, .. }| Amount::from_json(made) < Amount::from_json(old),
    },
];

/// Leaves out the changes that this cluster is too old to accept. It is asked for its version only when a rule has
/// changed one of the fields.
pub(crate) async fn guard_for_older_clusters(session: &mut Session<'_>, decision: &mut Decision<'_>) {
    let request = session.request;
    if request.operation != Operation::Update || !request.sub_resource.is_empty() {
        return;
    }
    for VersionGate { group, kind, path, since, is_used } in VERSION_GATES {
        let is_changed =
            request.kind.group == group && request.kind.kind == kind && has_changed(decision, path);
        if is_changed && minor_version(session.context.lookups).await.is_some_and(|minor| minor < since) {
            let reason =
                format!("before Kubernetes 1.{since}, an existing {kind} does not allow that change");
            leave_out(session, decision, &reason, |update| {
                let field = update.at(path);
                Vec::from_iter(
                    is_used(field).then(|| Correction { path: path.to_owned(), value: field.sent.clone() }),
                )
            });
        }
    }
}

/// The minor version of the API server, or none where there is no cluster to ask.
async fn minor_version(lookups: &dyn Lookups) -> Option<u32> {
    let call = ClusterCall::new(Hidden("/version".to_owned()), None);
    let version = lookups.cluster(&Tenancy::Cluster, &call).await.ok()??;
    // Some platforms write `30+`.
    version.get("minor")?.as_str()?.trim_end_matches('+').parse().ok()
}

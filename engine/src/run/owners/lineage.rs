//! The controllers behind the object under review, and how sure it is that they made it.

use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::{CONTROLLER_MANAGER, WORKLOADS, Workload, plural_of};

use super::additions::{Addition, Made};
use super::templates::has_template_of;
use crate::model::{
    ClusterCall, Found, Hidden, Lookup, LookupError, Operation, Tenancy, is_dns_subdomain, items, member,
};
use crate::policy::CompiledWaiver;
use crate::run::housekeeping::CONTROLLER_PREFIX;
use crate::run::{Housekeeping, Session};

/// Each kind of controller, the kind that it makes, and the service account with which it does that.
const MAKERS: [(&str, &str, &str); 7] = [
    ("CronJob", "Job", "cronjob-controller"),
    ("DaemonSet", "Pod", "daemon-set-controller"),
    ("Deployment", "ReplicaSet", "deployment-controller"),
    ("Job", "Pod", "job-controller"),
    ("ReplicaSet", "Pod", "replicaset-controller"),
    ("ReplicationController", "Pod", "replication-controller"),
    ("StatefulSet", "Pod", "statefulset-controller"),
];

/// What shows that an object was made from the template of a controller.
pub(super) enum Trust {
    /// There are only the references to the owners.
    Nothing,
    /// The object holds what the template does, apart from these additions.
    Content(Vec<Addition>, Origin),
}

/// Where the additions to a Pod may come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Whoever wrote the stored Pod.
    Anybody,
    /// Admission, or a template that the Pod's owner had for a moment.
    EarlierTemplate,
    /// Admission alone, since Kubernetes' controller is creating the Pod from the template that its owner has now.
    Admission,
}

/// An object that one of Kubernetes' controllers may have made.
pub(crate) struct Lineage {
    namespace: String,
    /// The object as it arrived, or the stored one of an update.
    object: Arc<Value>,
    owner: Owner,
    /// Set if the request is an update. It then changes only metadata, and not the owners.
    pub(super) update: Option<Housekeeping>,
}

/// The reference to an object's controller.
struct Owner {
    workload: Workload,
    name: String,
    uid: Value,
    service_account: &'static str,
}

impl Owner {
    fn of(object: &Value, kind: &str) -> Option<Self> {
        let references = items(member(member(object, "metadata"), "ownerReferences"));
        let reference = references.iter().find(|reference| member(reference, "controller") == true)?;
        let (maker, _, service_account) = MAKERS
            .into_iter()
            .find(|(maker, made, _)| *made == kind && member(reference, "kind") == maker)?;
        let workload = WORKLOADS.into_iter().find(|workload| workload.kind == maker)?;
        let name = member(reference, "name").as_str().filter(|name| is_dns_subdomain(name))?.to_owned();
        Some(Self { workload, name, uid: member(reference, "uid").clone(), service_account })
    }

    /// Reads the owner, unless another object has taken its name. It is not cached, since it may just have changed.
    async fn read(&self, namespace: &str, session: &mut Session<'_>) -> Found {
        let Workload { group, kind, .. } = self.workload;
        let root = if group.is_empty() { "/api".to_owned() } else { format!("/apis/{group}") };
        let path = Hidden(format!("{root}/v1/namespaces/{namespace}/{}/{}", plural_of(kind), self.name));
        let lookup = Lookup::Cluster(ClusterCall::new(path, None));
        if session.cache.get(&Tenancy::Cluster, &lookup).is_none() {
            session.context.fetch(&Tenancy::Cluster, vec![lookup.clone()], &mut session.cache).await;
        }
        let found = session.cache.get(&Tenancy::Cluster, &lookup).cloned().unwrap_or(Ok(None))?;
        Ok(found.filter(|owner| *member(member(owner, "metadata"), "uid") == self.uid))
    }

    fn template<'v>(&self, owner: &'v Value) -> &'v Value {
        self.workload.pod_template.iter().fold(owner, |value, key| member(value, key))
    }
}

impl Lineage {
    /// None unless the object names a controller, and the request is one that a waiver of that may cover.
    pub(crate) fn of(session: &Session<'_>) -> Option<Self> {
        let request = session.request;
        let (group, kind) = (request.kind.group.as_str(), request.kind.kind.as_str());
        let namespace = request.object_namespace().filter(|name| is_dns_subdomain(name))?.to_owned();
        let is_made =
            request.is_core("Pod") || WORKLOADS.iter().any(|it| (it.group, it.kind) == (group, kind));
        if !is_made || !request.sub_resource.is_empty() {
            return None;
        }
        let (root, owner) = (session.admitted.root(), Owner::of(session.admitted.root(), kind)?);
        match request.operation {
            Operation::Create if request.is_stored || is_by(session, owner.service_account) => {
                Some(Self { namespace, object: Arc::new(root.clone()), owner, update: None })
            }
            Operation::Update => {
                let update = Some(Housekeeping::of_metadata_alone(session)?);
                Some(Self { namespace, object: session.old_object().ok()??, owner, update })
            }
            _ => None,
        }
    }

    /// Whether a waiver names the object's owner, or anything that could own that. It takes no look-up.
    pub(super) fn may_lead_to(&self, waiver: &CompiledWaiver) -> bool {
        let names = |kind, name| waiver.names_controller(kind, &self.namespace, name);
        let kind = self.owner.workload.kind;
        names(kind, Some(&self.owner.name))
            || MAKERS.iter().any(|(maker, made, _)| *made == kind && names(maker, None))
    }

    /// What shows that a controller which the waiver names has made the object. None if it has no such owner.
    pub(super) async fn trust_in(
        &self,
        waiver: &CompiledWaiver,
        session: &mut Session<'_>,
    ) -> Result<Option<Trust>, LookupError> {
        let is_named =
            |it: &Owner| waiver.names_controller(it.workload.kind, &self.namespace, Some(&it.name));
        let Some(owner) = self.owner.read(&self.namespace, session).await? else { return Ok(None) };
        let template = self.owner.template(&owner);
        if !is_named(&self.owner) {
            let Some(next) = Owner::of(&owner, self.owner.workload.kind).filter(is_named) else {
                return Ok(None);
            };
            let Some(named) = next.read(&self.namespace, session).await? else { return Ok(None) };
            // Anybody who may write a ReplicaSet or a Job can give it any owner, and any template.
            if !has_template_of(template, next.template(&named)) {
                return Ok(Some(Trust::Nothing));
            }
        }
        let (request, spec) = (session.request, member(&self.object, "spec"));
        if !request.is_core("Pod") {
            // A Deployment keeps the ReplicaSets of its earlier templates, which make nothing.
            let is_idle = request.is_stored && member(spec, "replicas") == 0;
            let is_covered = is_idle || has_template_of(member(spec, "template"), template);
            return Ok(Some(if is_covered {
                Trust::Content(Vec::new(), Origin::Anybody)
            } else {
                Trust::Nothing
            }));
        }
        let (owner_kind, is_stored) = (self.owner.workload.kind, request.is_stored);
        let origin = if is_stored {
            Origin::Anybody
        } else if is_named(&self.owner) || is_settled(&owner, owner_kind) {
            Origin::Admission
        } else {
            Origin::EarlierTemplate
        };
        let made = Made { pod: &self.object, owner: &owner, owner_kind, template, is_stored };
        Ok(Some(Trust::Content(made.additions(), origin)))
    }
}

fn is_by(session: &Session<'_>, service_account: &str) -> bool {
    let user = session.request.user_info.and_then(|user| user.parse().ok()).unwrap_or_default();
    let name = member(&user, "username").as_str().unwrap_or_default();
    name == CONTROLLER_MANAGER || name.strip_prefix(CONTROLLER_PREFIX) == Some(service_account)
}

/// Whether the controller can only be acting on the template that a ReplicaSet or a Job has now. Otherwise the template
/// may have been changed for a moment, and changed back.
fn is_settled(owner: &Value, kind: &str) -> bool {
    let generation = member(member(owner, "metadata"), "generation");
    // The containers of a Job cannot change.
    kind == "Job" || generation == 1 || generation == member(member(owner, "status"), "observedGeneration")
}

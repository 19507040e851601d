//! Tells an update of metadata alone that one of Kubernetes' controllers makes, that takes owners away, or that tells a
//! Pod its Node.

use serde_json::Value;

use super::Housekeeping;
use super::deletion::is_by_a_controller;
use super::finalizer_removal::only_removes;
use crate::model::{INJECT_NODE_ANNOTATION, NODE_NAME_ANNOTATION, Operation, member, metadata_text};
use crate::object::guards::{FINALIZERS, METADATA_BOOKKEEPING, agree_but_for, finalizers, keys};
use crate::policy::PolicySet;
use crate::run::Session;

const OWNERS: &str = "ownerReferences";
const MAPS: [&str; 2] = ["annotations", "labels"];

pub(crate) struct MetadataUpdate {
    /// The field of the metadata that the update changes, if a check that names that field is to run.
    pub(super) field: Option<&'static str>,
    /// The labels and annotations that the update changes, each as its map and its key. The name of a Pod's Node is
    /// left out.
    pub(super) entries: Vec<(&'static str, String)>,
}

impl MetadataUpdate {
    /// The housekeeping that an update of metadata alone is, or none for any other update.
    pub(super) fn of(session: &Session<'_>, set: &PolicySet) -> Option<Housekeeping> {
        if !session.request.sub_resource.is_empty() {
            return None;
        }
        let update = if is_by_a_controller(session) {
            Self::within(session, &[FINALIZERS, OWNERS])
        } else {
            Self::removing_owners(session).or_else(|| Self::telling_a_pod_its_node(session, set))
        };
        update.map(Housekeeping::Metadata)
    }

    /// The update, if it changes only labels, annotations and these `fields` of the metadata.
    pub(super) fn within(session: &Session<'_>, fields: &[&str]) -> Option<Self> {
        let (old, new) = (session.old_object().ok()??, session.admitted.root());
        let [before, after] = [&old, new].map(|object| member(object, "metadata"));
        let free = [&METADATA_BOOKKEEPING[..], &MAPS, fields].concat();
        let entries = MAPS.into_iter().flat_map(|map| {
            let (before, after) = (member(before, map), member(after, map));
            keys(before, after)
                .filter(|key| before.get(key) != after.get(key))
                .map(move |key| (map, key.clone()))
        });
        (agree_but_for(&old, new, &["metadata"]) && agree_but_for(before, after, &free)).then(|| Self {
            field: (finalizers(&old) != finalizers(new)).then_some(FINALIZERS),
            entries: entries.collect(),
        })
    }

    /// The update, if it only takes owners away. Anybody may do that, since a cluster may run its controllers under any
    /// name. Adding an owner is not exempt, since it would let a ReplicaSet pass for a Deployment's.
    fn removing_owners(session: &Session<'_>) -> Option<Self> {
        only_removes(session, OWNERS).then_some(Self { field: Some(OWNERS), entries: Vec::new() })
    }

    fn telling_a_pod_its_node(session: &Session<'_>, set: &PolicySet) -> Option<Self> {
        let (request, pod) = (session.request, session.admitted.root());
        let readers = || set.node_readers().filter(|it| it.covers_namespace(request.object_namespace()));
        let node = member(member(pod, "spec"), "nodeName");
        if !request.is_core("Pod") || !(*node == Value::Null || node == "") {
            return None;
        }
        readers().next()?;
        metadata_text(pod, &["annotations", NODE_NAME_ANNOTATION])?;
        let mut update = Self::within(session, &[])?;
        let position =
            update.entries.iter().position(|(map, key)| *map == "annotations" && key == NODE_NAME_ANNOTATION);
        update.entries.remove(position?);
        // The annotation is there for mutations to copy from the Node, and checks see the Pod after those.
        let may_be_mutated = metadata_text(pod, &["annotations", INJECT_NODE_ANNOTATION]) == Some("true")
            && readers().any(|policy| policy.mutates_on(Operation::Update));
        (update.entries.is_empty() || may_be_mutated).then_some(update)
    }
}

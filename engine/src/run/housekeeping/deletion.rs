//! Tells a DELETE that Kubernetes itself makes. It goes by who asks, which the API server vouches for, so nobody
//! else gets around a rule by deleting twice.

use stile_api::kinds::{CONTROLLER_MANAGER, NODES_GROUP};

use super::Housekeeping;
use crate::model::{member, metadata_text, texts};
use crate::object::guards::MIRROR_POD;
use crate::run::Session;

/// Each controller runs as this prefix and its name, unless the controller manager is told to use its own user.
pub(crate) const CONTROLLER_PREFIX: &str = "system:serviceaccount:kube-system:";
/// The controller that removes only Pods that have finished, or whose Node is gone.
const POD_COLLECTOR: &str = "pod-garbage-collector";

/// What sort of DELETE Kubernetes is making, or none if somebody else makes it.
pub(super) fn of(session: &Session<'_>) -> Option<Housekeeping> {
    let (user, object) = (session.request.user_info?.parse().ok()?, session.admitted.root());
    let name = user.get("username").and_then(|name| name.as_str()).unwrap_or_default();
    let is_node = texts(user.get("groups")).any(|group| group == NODES_GROUP);
    let is_controller = is_a_controller(name);
    let is_terminating = metadata_text(object, &["deletionTimestamp"]).is_some();
    let is_dead_pod = session.request.is_core("Pod")
        && (name.strip_prefix(CONTROLLER_PREFIX) == Some(POD_COLLECTOR)
            || is_node && metadata_text(object, &["annotations", MIRROR_POD]).is_some());
    if is_dead_pod || is_terminating && (is_node || is_controller) {
        return Some(Housekeeping::FinalDeletion);
    }
    is_controller.then_some(Housekeeping::ControllerDeletion)
}

pub(crate) fn is_by_a_controller(session: &Session<'_>) -> bool {
    let user = session.request.user_info.and_then(|user| user.parse().ok()).unwrap_or_default();
    member(&user, "username").as_str().is_some_and(is_a_controller)
}

fn is_a_controller(name: &str) -> bool {
    name == CONTROLLER_MANAGER || name.starts_with(CONTROLLER_PREFIX)
}

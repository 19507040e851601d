//! The Pod Security Standards: what a Pod violates, and which of that an exclusion allows.

mod baseline;
mod restricted;
mod violation;

use std::ops::RangeInclusive;

use serde_json::Value;
use stile_api::kyverno::{PodSecurityControl as Control, PodSecurityLevel as Level};
use stile_engine::model::{items, member};
use stile_lang::{Budget, LimitError};

pub(crate) use violation::Violation;
use violation::{Fault, Place, Violations};

/// The minor versions of Kubernetes whose standards are known. Before the first, seccomp was set by annotations.
pub(crate) const VERSIONS: RangeInclusive<u8> = 19..=34;

/// The lists of containers in a Pod's spec.
const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// Every part of a Pod that a control reads.
pub(crate) fn parts_read() -> impl Iterator<Item = [&'static str; 2]> {
    let of_the_pod = ["hostIPC", "hostNetwork", "hostPID", "os", "securityContext", "volumes"];
    let of_the_spec = CONTAINER_LISTS.into_iter().chain(of_the_pod).map(|key| ["spec", key]);
    of_the_spec.chain([["metadata", "annotations"]])
}

/// The containers of a Pod, with the list and the position of each.
pub(crate) fn containers(pod: &Value) -> impl Iterator<Item = (&'static str, usize, &Value)> {
    CONTAINER_LISTS.into_iter().flat_map(move |list| {
        let containers = items(member(member(pod, "spec"), list)).iter().enumerate();
        containers.map(move |(position, container)| (list, position, container))
    })
}

/// All that a Pod, or a pod template, violates of the standard of this minor version.
pub(crate) fn violations<'p>(
    pod: &'p Value,
    (level, version): (Level, u8),
    budget: &Budget,
) -> Result<Vec<Violation<'p>>, LimitError> {
    let mut found = Violations { list: Vec::new(), budget };
    if level < Level::Baseline {
        return Ok(found.list);
    }
    let (root, is_restricted) = (Place::of_pod(pod), level >= Level::Restricted);
    let spec = root.under("spec");
    // A Windows Pod cannot have the fields that these controls require.
    let is_for_linux = version < 25 || spec.under("os").under("name").value != "windows";
    let drops_capabilities = is_restricted && is_for_linux && version >= 22;
    baseline::check_pod(&root, version, &mut found)?;
    if is_restricted {
        restricted::check_pod(&spec, version, &mut found)?;
    }
    for (list, position, _) in containers(pod) {
        let container = spec.container(list, position);
        baseline::check_container(&container, version, &mut found)?;
        if drops_capabilities {
            restricted::check_capabilities(&container, &mut found)?;
        } else {
            baseline::check_capabilities(&container, &mut found)?;
        }
        if is_restricted {
            restricted::check_user(&spec, &container, version, &mut found)?;
        }
        if is_restricted && is_for_linux {
            restricted::check_confinement(&spec, &container, &mut found)?;
        }
    }
    Ok(found.list)
}

/// Whose fields a control is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Pod,
    Containers,
    Both,
}

/// The lowest standard that has a control, and whose fields the control is about.
pub(crate) fn describe(control: Control) -> (Level, Subject) {
    match control {
        Control::HostNamespaces | Control::HostPathVolumes | Control::Sysctls => {
            (Level::Baseline, Subject::Pod)
        }
        Control::Capabilities
        | Control::HostPorts
        | Control::HostProbes
        | Control::PrivilegedContainers
        | Control::ProcMountType => (Level::Baseline, Subject::Containers),
        Control::VolumeTypes => (Level::Restricted, Subject::Pod),
        Control::PrivilegeEscalation => (Level::Restricted, Subject::Containers),
        Control::RunningAsNonRoot | Control::RunningAsNonRootUser => (Level::Restricted, Subject::Both),
        _ => (Level::Baseline, Subject::Both),
    }
}

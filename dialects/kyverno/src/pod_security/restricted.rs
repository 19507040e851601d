//! What the restricted standard adds to the baseline.

use stile_engine::model::items;
use stile_lang::LimitError;

use super::{Control, Fault, Place, Violations};

/// The keys that a volume may have. One with only a name is an `emptyDir`.
const VOLUME_KEYS: [&str; 10] = [
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

pub(super) fn check_pod<'p>(
    spec: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    for volume in spec.under("volumes").items() {
        for (key, source) in volume.value.as_object().into_iter().flatten() {
            found.budget.step()?;
            if !source.is_null() && !VOLUME_KEYS.contains(&key.as_str()) {
                found.add(Control::VolumeTypes, volume.under(key), Fault::IsSet)?;
            }
        }
    }
    forbid_root(&spec.under("securityContext"), version, found)
}

pub(super) fn check_user<'p>(
    spec: &Place<'p>,
    container: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let [of_the_pod, own] = [spec, container].map(|it| it.under("securityContext").under("runAsNonRoot"));
    if own.value.is_null() && of_the_pod.value != true {
        found.add(Control::RunningAsNonRoot, own, Fault::Inherits("be true"))?;
    }
    forbid_root(&container.under("securityContext"), version, found)
}

fn forbid_root<'p>(
    security: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let (non_root, user) = (security.under("runAsNonRoot"), security.under("runAsUser"));
    found.forbid(Control::RunningAsNonRoot, non_root, !non_root.value.is_null() && non_root.value != true)?;
    found.forbid(Control::RunningAsNonRootUser, user, version >= 23 && user.value.as_f64() == Some(0.0))
}

pub(super) fn check_capabilities<'p>(
    container: &Place<'p>,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let capabilities = container.under("securityContext").under("capabilities");
    let drop = capabilities.under("drop");
    let dropped = items(drop.value);
    found.budget.steps(dropped.len())?;
    if !dropped.iter().any(|name| name == "ALL") {
        found.add(Control::Capabilities, drop, Fault::Must("have ALL", dropped.iter().collect()))?;
    }
    found.forbid_items(Control::Capabilities, capabilities.under("add"), &["NET_BIND_SERVICE"])
}

/// Checks that a container cannot gain privileges, and has a seccomp profile. The baseline judges which profile it is.
pub(super) fn check_confinement<'p>(
    spec: &Place<'p>,
    container: &Place<'p>,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let security = container.under("securityContext");
    let escalation = security.under("allowPrivilegeEscalation");
    if escalation.value != false {
        let values = Vec::from_iter((!security.value.is_null()).then_some(escalation.value));
        found.add(Control::PrivilegeEscalation, escalation, Fault::Must("be false", values))?;
    }
    let [of_the_pod, own] = [spec.under("securityContext"), security].map(|it| it.under("seccompProfile"));
    if own.value.is_null() && of_the_pod.value.is_null() {
        found.add(Control::Seccomp, own.under("type"), Fault::Inherits("be RuntimeDefault or Localhost"))?;
    }
    Ok(())
}

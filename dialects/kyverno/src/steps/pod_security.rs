//! The check of `validate.podSecurity`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use stile_api::kinds::WORKLOADS;
use stile_api::kyverno::{PodSecurityControl as Control, PodSecurityExclusion, PodSecurityLevel};
use stile_engine::model::{FieldPath, Input, Usage, member};
use stile_engine::step::{Call, Stop, View};
use stile_lang::{LimitError, charge_json};

use crate::normalized::PodSecurity;
use crate::pattern::LedgerPlace;
use crate::pod_security::{Violation, containers, parts_read, violations};

/// How many violations a message spells out.
const MAX_LISTED: usize = 20;

impl PodSecurity {
    /// Notes what the check reads, wherever the object may have its Pod.
    pub(super) fn note_reads(&self, usage: &mut Usage) {
        let of_any_kind = WORKLOADS.iter().map(|workload| workload.pod_template).chain([&[][..]]);
        for root in self.pod_template.map_or_else(|| of_any_kind.collect(), |keys| vec![keys]) {
            for part in parts_read() {
                usage.add(Input::Object, root.iter().chain(&part));
            }
        }
    }

    /// Why the object fails, unless each of its violations is excluded, or excused by the ledger of `place`.
    pub(super) fn judge(&self, view: &View<'_>, place: LedgerPlace<'_>) -> Result<Option<String>, Stop> {
        let (Call { budget, notes, .. }, root) = (view.call, self.root(view.call)?);
        let pod = root.iter().fold(view.object, |value, key| member(value, key));
        let found = violations(pod, (self.level, self.minor), budget)?;
        if found.is_empty() {
            return Ok(None);
        }
        // Another image is new code, which could use what the old code has. So a Pod's old violations count again.
        let mut images = containers(pod).map(|(.., container)| member(container, "image"));
        let place =
            if root.is_empty() { images.try_fold(place, |it, image| it.with(image, budget))? } else { place };
        let (granted, mut left) = (granted(view.call)?, Vec::new());
        for violation in found {
            if !(violation.is_excluded(&self.exclude, budget)?
                || violation.is_excluded(&granted, budget)?
                || is_old(&violation, place, view.call)?)
            {
                left.push(violation);
            }
        }
        if left.is_empty() {
            return Ok(None);
        }
        let listed = || left.iter().take(MAX_LISTED);
        if let Some(notes) = notes {
            let root = || root.iter().map(|key| (*key).to_owned());
            notes.blame(listed().map(|it| FieldPath::new(view.object, root().chain(it.segments()))));
            notes.describe(self.properties(&left));
        }
        let mut parts = Vec::from_iter(listed().map(|it| format!("({}) {it}", it.control)));
        parts.extend((left.len() > MAX_LISTED).then(|| format!("and {} more", left.len() - MAX_LISTED)));
        let message =
            format!("It violates PodSecurity \"{}:{}\": {}", self.level, self.version, parts.join("; "));
        budget.allocate(message.len())?;
        Ok(Some(message))
    }

    /// What Kyverno's reports say of a failure, for the dashboards that read them.
    fn properties(&self, violations: &[Violation<'_>]) -> Vec<(&'static str, String)> {
        let controls = BTreeMap::from_iter(violations.iter().map(|it| (self.id_of(it.control), it.control)));
        let in_json = controls.iter().map(|(id, control)| json!({"ID": id, "Name": control}));
        vec![
            ("standard", self.level.to_string()),
            ("version", self.version.clone()),
            ("controls", Vec::from_iter(controls.keys().copied()).join(",")),
            ("controlsJSON", Value::from_iter(in_json).to_string()),
        ]
    }

    /// The name of a control's check in Kubernetes.
    fn id_of(&self, control: Control) -> &'static str {
        let is_restricted = self.level == PodSecurityLevel::Restricted;
        match control {
            Control::AppArmor => "appArmorProfile",
            Control::Capabilities if is_restricted => "capabilities_restricted",
            Control::Capabilities => "capabilities_baseline",
            Control::HostNamespaces => "hostNamespaces",
            Control::HostPathVolumes => "hostPathVolumes",
            Control::HostPorts => "hostPorts",
            Control::HostProbes => "hostProbesAndHostLifecycle",
            Control::HostProcess => "windowsHostProcess",
            Control::PrivilegeEscalation => "allowPrivilegeEscalation",
            Control::PrivilegedContainers => "privileged",
            Control::ProcMountType => "procMount",
            Control::RunningAsNonRoot => "runAsNonRoot",
            Control::RunningAsNonRootUser => "runAsUser",
            Control::SeLinux => "seLinuxOptions",
            Control::Seccomp if is_restricted => "seccompProfile_restricted",
            Control::Seccomp => "seccompProfile_baseline",
            Control::Sysctls => "sysctls",
            Control::VolumeTypes => "restrictedVolumes",
            _ => "other",
        }
    }

    /// The keys that lead from the object to its Pod.
    fn root(&self, call: Call<'_>) -> Result<&'static [&'static str], Stop> {
        let kind = &call.request.kind;
        let workload = || WORKLOADS.iter().find(|it| it.group == kind.group && it.kind == kind.kind);
        let root = self.pod_template.or(call.request.is_core("Pod").then_some(&[]));
        root.or_else(|| Some(workload()?.pod_template)).ok_or_else(|| {
            Stop::failed(
                call.field,
                format!("podSecurity is for Pods and their controllers, and not for a {}", kind.kind),
            )
        })
    }
}

/// The exclusions of the PolicyExceptions that apply to the request.
fn granted(call: Call<'_>) -> Result<Vec<PodSecurityExclusion>, Stop> {
    let mut exclusions = Vec::new();
    for grant in call.grants {
        charge_json(grant, call.budget)?;
        exclusions.extend(Vec::deserialize(*grant).map_err(|error| Stop::failed(call.field, error))?);
    }
    Ok(exclusions)
}

/// Tells the ledger of a violation, and says whether it is excused. Each value counts alone, so that an update may
/// take one of two capabilities away.
fn is_old(violation: &Violation<'_>, place: LedgerPlace<'_>, call: Call<'_>) -> Result<bool, LimitError> {
    if !place.has_ledger() {
        return Ok(false);
    }
    let place =
        place.under((violation.control, violation.field())).item(violation.container(), call.budget)?;
    let is_excused = |all: bool, mark: &&Value| Ok(place.with(mark, call.budget)?.is_excused() && all);
    violation.marks().iter().try_fold(true, is_excused)
}

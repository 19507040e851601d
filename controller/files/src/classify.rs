//! Tells policies, and what was meant as one, from the other objects that lie beside them in files.

use serde_json::Value;
use stile_api::kinds::{KYVERNO_SUITE_GROUP, PolicyKind, SUITE_KIND, is_built_in, split_api_version};
use stile_engine::model;
use stile_engine::model::Diagnostic;
use stile_lang::nearest;

use crate::Manifest;

const KYVERNO_GROUP: &str = "kyverno.io";
/// What Kyverno writes about its own work. Nobody expects Stile to run these.
const KYVERNO_RECORDS: [&str; 10] = [
    "AdmissionReport",
    "BackgroundScanReport",
    "ClusterAdmissionReport",
    "ClusterBackgroundScanReport",
    "ClusterEphemeralReport",
    "ClusterReportChangeRequest",
    "EphemeralReport",
    "GenerateRequest",
    "ReportChangeRequest",
    "UpdateRequest",
];
/// Many projects have kinds of these names.
const COMMON_NAMES: [PolicyKind; 11] = [
    PolicyKind::CLEANUP_POLICY,
    PolicyKind::CLUSTER_CLEANUP_POLICY,
    PolicyKind::DELETING_POLICY,
    PolicyKind::GENERATING_POLICY,
    PolicyKind::CEL_POLICY_EXCEPTION,
    PolicyKind::MUTATING_POLICY,
    PolicyKind::VALIDATING_POLICY,
    PolicyKind::CLUSTER_POLICY,
    PolicyKind::POLICY,
    PolicyKind::POLICY_EXCEPTION,
    PolicyKind::POLICY_TEMPLATE,
];

/// What an object among policies is.
#[derive(Debug)]
pub enum Class {
    /// A policy that Stile runs, or one of Kubernetes' own.
    Policy(PolicyKind),
    /// An object whose `kind` or `apiVersion` is probably mistyped.
    NearMiss(Diagnostic),
    /// A policy of another engine that Stile cannot run.
    Unsupported(Diagnostic),
    /// Nothing of the sort.
    Other,
}

/// Goes by its `apiVersion` and `kind` alone.
pub fn classify(manifest: &Manifest) -> Class {
    let (api_version, name) = (manifest.api_version(), manifest.kind());
    let group = split_api_version(api_version).0;
    if let Some(kind) = PolicyKind::find_with_built_in(group, name) {
        return Class::Policy(kind);
    }
    let is_record = is_kyvernos(group) && !is_policy_of_an_original(group, name);
    if name == SUITE_KIND || is_record || is_built_in(group, name) {
        return Class::Other;
    }
    let meant = meant_by_name(group, name);
    if meant.is_none() && is_kyvernos(group) {
        return match name {
            "" => {
                Class::NearMiss(Diagnostic::new("kind", format!("the object of {api_version} has no `kind`")))
            }
            _ => Class::Unsupported(unsupported_kind(api_version, name)),
        };
    }
    let by_group = || PolicyKind::ALL.into_iter().find(|kind| group == kind.group());
    let Some(meant) = meant.or_else(by_group) else { return Class::Other };
    let (right_name, right_version) = (meant.name(), meant.resource().api_version);
    let message = format!(
        "`kind: {name}` with `apiVersion: {api_version}` is not a policy; did you mean {right_name} of {right_version}?"
    );
    Class::NearMiss(Diagnostic::new(if name == right_name { "apiVersion" } else { "kind" }, message))
}

/// The objects that are of Stile's kinds.
pub fn policies_among(objects: &[Value]) -> impl Iterator<Item = (PolicyKind, Value)> {
    objects.iter().filter_map(|object| {
        let group = split_api_version(object.get("apiVersion")?.as_str()?).0;
        Some((PolicyKind::find(group, object.get("kind")?.as_str()?)?, object.clone()))
    })
}

/// Says that Stile does not run this kind of policy.
pub fn unsupported_kind(api_version: &str, kind: &str) -> Diagnostic {
    Diagnostic::new("kind", format!("Stile cannot run a {kind} of {api_version}"))
        .classed(model::Class::Unsupported)
}

fn is_kyvernos(group: &str) -> bool {
    group.strip_suffix(KYVERNO_GROUP).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// Whether KubeMod, kinitiras or Kyverno owns an API group.
pub fn is_group_of_an_original(group: &str) -> bool {
    is_kyvernos(group) || PolicyKind::ALL.iter().any(|kind| !kind.is_own() && kind.group() == group)
}

/// Whether a user may expect Stile to run a kind, so that passing over it would look like success.
pub fn is_policy_of_an_original(group: &str, kind: &str) -> bool {
    is_group_of_an_original(group) && group != KYVERNO_SUITE_GROUP && !KYVERNO_RECORDS.contains(&kind)
}

/// The kind that a name is nearest to, unless the group makes it likelier that it is another project's.
fn meant_by_name(group: &str, name: &str) -> Option<PolicyKind> {
    let near = nearest(name, PolicyKind::ALL.map(PolicyKind::name))?;
    let named = PolicyKind::ALL.into_iter().filter(|kind| kind.name() == near);
    named.min_by_key(|kind| kind.group() != group).filter(|kind| {
        let is_unmistakable = name.eq_ignore_ascii_case(near) && !COMMON_NAMES.contains(kind);
        is_unmistakable || !group.contains('.') || nearest(group, [kind.group()]).is_some()
    })
}

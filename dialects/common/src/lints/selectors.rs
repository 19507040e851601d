//! Selectors that can match nothing. Each dialect asks about its own fields.

use stile_api::kinds::{is_cluster_scoped, split_api_version};
use stile_engine::model::{Code, LabelTest, Tenancy};
use stile_engine::policy::{Namespaces, Policy};
use stile_lang::wildcard::{has_wildcard, matches};

use crate::findings::Findings;
use crate::settings::KUBE_NODE_LEASE;

/// The kinds that policies are usually for, under each API version that a supported cluster serves them in.
const SERVED: [(&str, &str); 16] = [
    (
        "v1",
        "ConfigMap Endpoints LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate",
    ),
    ("v1", "ReplicationController ResourceQuota Secret Service ServiceAccount"),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    ("apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("autoscaling/v1", "HorizontalPodAutoscaler"),
    ("batch/v1", "CronJob Job"),
    ("certificates.k8s.io/v1", "CertificateSigningRequest"),
    ("coordination.k8s.io/v1", "Lease"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    ("networking.k8s.io/v1", "Ingress IngressClass NetworkPolicy"),
    ("node.k8s.io/v1", "RuntimeClass"),
    ("policy/v1", "PodDisruptionBudget"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("scheduling.k8s.io/v1", "PriorityClass"),
    ("storage.k8s.io/v1", "CSIDriver StorageClass VolumeAttachment"),
];

fn served() -> impl Iterator<Item = (&'static str, &'static str)> {
    SERVED.into_iter().flat_map(|(api_version, kinds)| kinds.split(' ').map(move |kind| (api_version, kind)))
}

/// What is wrong with a kind that a selector names, if it is plain that a built-in one is meant. The group and the
/// version are wildcards.
pub fn warning_about_kind(group: &str, version: &str, kind: &str, is_tenants: bool) -> Option<String> {
    // The group of a custom resource has a dot, and may have a kind of any name.
    let is_custom =
        group.contains('.') && !served().any(|(known, _)| matches(group, split_api_version(known).0));
    if is_custom || has_wildcard(kind) {
        return None;
    }
    let mut homes =
        served().filter(|(_, known)| *known == kind).map(|(api_version, _)| api_version).peekable();
    let Some(&home) = homes.peek() else {
        let (_, meant) = served().find(|(_, known)| is_respelling_of(kind, known))?;
        return Some(format!("never matches: there is no built-in kind `{kind}`; did you mean `{meant}`?"));
    };
    let fits = |(own_group, own_version)| matches(group, own_group) && matches(version, own_version);
    if !homes.map(split_api_version).any(fits) {
        return Some(format!("never matches: the apiVersion of {kind} is {home}"));
    }
    (is_tenants && is_cluster_scoped(split_api_version(home).0, kind))
        .then(|| format!("never matches: a {kind} has no namespace, and this policy applies only to its own"))
}

/// Whether a name is a slip for a built-in kind. The test is strict, since custom kinds such as Route and CronTab are
/// only two or three letters from built-in ones.
fn is_respelling_of(written: &str, known: &str) -> bool {
    let (lower, known_lower) = (written.to_lowercase(), known.to_lowercase());
    lower == known_lower
        || lower == stile_api::kinds::plural_of(known)
        || known.len() > 5
            && lower.len().abs_diff(known.len()) <= 1
            && strsim::osa_distance(&lower, &known_lower) == 1
}

/// Why no labels can pass all of these tests, if none can.
pub fn warning_about_labels(tests: &[LabelTest]) -> Option<String> {
    let allows = |key: &str, value: &String| {
        let mut same = tests.iter().filter(|test| test.key == key);
        same.all(|test| test.one_of.as_ref().is_none_or(|values| values.contains(value)) != test.negated)
    };
    let is_impossible = |test: &&LabelTest| match &test.one_of {
        Some(values) => !values.iter().any(|value| allows(&test.key, value)),
        None => tests.iter().any(|other| other.key == test.key && other.negated && other.one_of.is_none()),
    };
    let test = tests.iter().filter(|test| !test.negated).find(is_impossible)?;
    Some(format!("never matches: the requirements on the label `{}` contradict each other", test.key))
}

/// Warns of a policy that covers only namespaces that Stile is not called for.
pub fn warn_of_exempt_namespaces(policy: &Policy, findings: &mut Findings) {
    let Namespaces::Listed(listed) = &policy.scope.namespaces else { return };
    let field = match (&policy.tenancy, &policy.scope.resources) {
        (Tenancy::Namespace(_), _) => "metadata.namespace",
        (Tenancy::Cluster, None) => "spec.rules",
        (Tenancy::Cluster, _) if policy.scope.cluster_objects => return,
        (Tenancy::Cluster, _) => "spec.resourceSelectors",
    };
    let is_exempt = |name: &String| name == KUBE_NODE_LEASE || policy.scope.exempt_namespaces.contains(name);
    if let Some(first) = listed.first().filter(|_| listed.iter().all(is_exempt)) {
        findings.flag(
            Code::NeverMatches,
            field,
            format!("never matches in a cluster: Stile is not called for {first}"),
        );
    }
}

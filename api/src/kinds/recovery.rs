//! The resources that a cluster needs in order to recover.

/// Whether Nodes need writes to a resource in order to join, or Services in order to work. Wildcards reach these, but
/// never make them wait for Stile, which may need them to come back.
pub fn is_needed_to_recover(group: &str, plural: &str) -> bool {
    matches!(
        (group, plural),
        ("", "endpoints")
            | ("apiregistration.k8s.io", "apiservices")
            | ("certificates.k8s.io", "certificatesigningrequests")
            | ("discovery.k8s.io", "endpointslices")
            | ("flowcontrol.apiserver.k8s.io", "flowschemas" | "prioritylevelconfigurations")
            | ("networking.k8s.io", "ipaddresses" | "servicecidrs")
            | ("storage.k8s.io", "csinodes")
    )
}

/// Whether what stands in for an invalid policy leaves an object alone, even though the policy names its kind.
pub fn is_spared_by_placeholders(group: &str, plural: &str, kind: &str, name: &str) -> bool {
    is_needed_to_recover(group, plural)
        || super::is_spared_by_wildcards(group, plural)
        || super::is_policy_or_its_crd(group, kind, name)
}

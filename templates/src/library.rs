//! The PolicyTemplates that are built in. One that has been released keeps its behaviour: a change gets a new name.

macro_rules! library {
    ($($name:literal,)*) => {
        /// The name of each built-in PolicyTemplate, in order, with its manifest from `library/`.
        pub const LIBRARY: &[(&str, &str)] = &[$(($name, include_str!(concat!("../library/", $name, ".yaml")))),*];
    };
}

library![
    "allowed-registries",
    "allowed-storage-classes",
    "default-resources",
    "deletion-protection",
    "maximum-resources",
    "namespace-labels",
    "no-external-ips",
    "no-host-access",
    "no-latest-tag",
    "no-privileged",
    "node-placement",
    "non-root",
    "owner-labels",
    "pod-security",
    "pull-secrets",
    "read-only-root",
    "registry-mirror",
    "replica-limits",
    "required-labels",
    "required-probes",
    "sidecar",
    "signed-images",
    "unique-ingress-host",
];

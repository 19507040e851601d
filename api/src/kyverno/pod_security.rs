//! The Pod Security Standards, as a rule or an exception names them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Holds a Pod, or the pod template of a controller, to a Pod Security Standard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodSecurity {
    /// The standard. The default is restricted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<PodSecurityLevel>,

    /// The Kubernetes version whose standard applies, as in v1.30. The default is latest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,

    /// The violations that are allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<PodSecurityExclusion>,
}

/// A Pod Security Standard. Each has all the controls of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PodSecurityLevel {
    /// It allows everything.
    Privileged,
    /// It prevents the known ways to gain privileges.
    Baseline,
    /// It also requires that Pods are hardened.
    Restricted,
}

impl fmt::Display for PodSecurityLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Allows some violations of one control.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodSecurityExclusion {
    /// The control, as the Pod Security Standards name it.
    pub control_name: PodSecurityControl,

    /// The images of the containers that it is for, with * and ? as wildcards. With none, it is for the Pod's own fields.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,

    /// The only field that it is for, as in spec.containers[*].securityContext.capabilities.add.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub restricted_field: String,

    /// The values that restrictedField may have, with * and ? as wildcards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

/// A control of the Pod Security Standards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum PodSecurityControl {
    /// Windows containers do not run as processes of the Node.
    HostProcess,
    /// The Pod does not share the Node's network, processes or IPC.
    #[serde(rename = "Host Namespaces")]
    HostNamespaces,
    /// No container is privileged.
    #[serde(rename = "Privileged Containers")]
    PrivilegedContainers,
    /// Containers add only harmless capabilities. At restricted, they drop all.
    Capabilities,
    /// No volume is a path of the Node.
    #[serde(rename = "HostPath Volumes")]
    HostPathVolumes,
    /// No container listens on a port of the Node.
    #[serde(rename = "Host Ports")]
    HostPorts,
    /// No probe or hook names a host.
    #[serde(rename = "Host Probes / Lifecycle Hooks")]
    HostProbes,
    /// AppArmor is not turned off.
    AppArmor,
    /// The SELinux type is one for containers, with no user or role.
    #[serde(rename = "SELinux")]
    SeLinux,
    /// No container unmasks /proc.
    #[serde(rename = "/proc Mount Type")]
    ProcMountType,
    /// Seccomp is not turned off. At restricted, a profile is set.
    Seccomp,
    /// The Pod sets only safe sysctls.
    Sysctls,
    /// Volumes are of the types that reach nothing on the Node.
    #[serde(rename = "Volume Types")]
    VolumeTypes,
    /// Containers set allowPrivilegeEscalation to false.
    #[serde(rename = "Privilege Escalation")]
    PrivilegeEscalation,
    /// The Pod or each container sets runAsNonRoot.
    #[serde(rename = "Running as Non-root")]
    RunningAsNonRoot,
    /// No runAsUser is 0.
    #[serde(rename = "Running as Non-root user")]
    RunningAsNonRootUser,
}

impl fmt::Display for PodSecurityControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

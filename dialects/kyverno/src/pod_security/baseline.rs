//! The controls of the baseline standard.

use serde_json::Value;
use stile_lang::LimitError;

use super::{Control, Fault, Place, Violations};

const CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// The safe sysctls, each with the minor version from which it is allowed.
const SYSCTLS: [(&str, u8); 12] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.tcp_wmem", 32),
];

/// The SELinux types for containers, each with the minor version from which it is allowed.
const SELINUX_TYPES: [(&str, u8); 4] =
    [("container_t", 0), ("container_init_t", 0), ("container_kvm_t", 0), ("container_engine_t", 31)];

const APPARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn check_pod<'p>(
    pod: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let spec = pod.under("spec");
    for namespace in ["hostNetwork", "hostPID", "hostIPC"].map(|key| spec.under(key)) {
        found.forbid(Control::HostNamespaces, namespace, is_on(namespace.value))?;
    }
    for host_path in spec.under("volumes").items().map(|volume| volume.under("hostPath")) {
        found.budget.step()?;
        if !host_path.value.is_null() {
            let path = host_path.under("path").value;
            let fault = if path.is_null() { Fault::IsSet } else { Fault::Has(vec![path]) };
            found.add(Control::HostPathVolumes, host_path, fault)?;
        }
    }
    let security = spec.under("securityContext");
    for name in security.under("sysctls").items().map(|sysctl| sysctl.under("name")) {
        found.forbid(Control::Sysctls, name, !is_listed(name.value, &SYSCTLS, version))?;
    }
    for (key, profile) in pod.under("metadata").under("annotations").annotations() {
        let is_local = profile.value.as_str().is_some_and(|it| it.starts_with("localhost/"));
        let is_bad =
            key.starts_with(APPARMOR_PREFIX) && !is_local && profile.is_other_than(&["runtime/default"]);
        found.forbid(Control::AppArmor, profile, is_bad)?;
    }
    check_security_context(&security, version, found)
}

pub(super) fn check_container<'p>(
    container: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let security = container.under("securityContext");
    let (privileged, proc_mount) = (security.under("privileged"), security.under("procMount"));
    found.forbid(Control::PrivilegedContainers, privileged, is_on(privileged.value))?;
    found.forbid(Control::ProcMountType, proc_mount, proc_mount.is_other_than(&["Default"]))?;
    for port in container.under("ports").items().map(|port| port.under("hostPort")) {
        found.forbid(Control::HostPorts, port, !port.value.is_null() && port.value != 0)?;
    }
    if version >= 34 {
        let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|key| container.under(key));
        let hooks = ["postStart", "preStop"].map(|key| container.under("lifecycle").under(key));
        for handler in probes.iter().chain(&hooks).filter(|handler| !handler.value.is_null()) {
            for host in ["httpGet", "tcpSocket"].map(|action| handler.under(action).under("host")) {
                found.forbid(Control::HostProbes, host, host.is_other_than(&[]))?;
            }
        }
    }
    check_security_context(&security, version, found)
}

pub(super) fn check_capabilities<'p>(
    container: &Place<'p>,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let added = container.under("securityContext").under("capabilities").under("add");
    found.forbid_items(Control::Capabilities, added, &CAPABILITIES)
}

/// Checks the fields that a Pod's `securityContext` and a container's both have.
fn check_security_context<'p>(
    security: &Place<'p>,
    version: u8,
    found: &mut Violations<'p, '_>,
) -> Result<(), LimitError> {
    let host_process = security.under("windowsOptions").under("hostProcess");
    found.forbid(Control::HostProcess, host_process, is_on(host_process.value))?;
    for (control, key) in [(Control::AppArmor, "appArmorProfile"), (Control::Seccomp, "seccompProfile")] {
        let profile = security.under(key);
        let type_ = profile.under("type");
        if !profile.value.is_null() && !type_.is_other_than(&[]) {
            found.add(control, type_, Fault::Must("be set", Vec::new()))?;
        }
        found.forbid(control, type_, type_.is_other_than(&["RuntimeDefault", "Localhost"]))?;
    }
    let selinux = security.under("seLinuxOptions");
    for key in ["type", "user", "role"] {
        let field = selinux.under(key);
        let is_for_containers = key == "type" && is_listed(field.value, &SELINUX_TYPES, version);
        found.forbid(Control::SeLinux, field, field.is_other_than(&[]) && !is_for_containers)?;
    }
    Ok(())
}

/// Whether a switch has any value but false.
fn is_on(value: &Value) -> bool {
    !value.is_null() && value != false
}

fn is_listed(value: &Value, allowed: &[(&str, u8)], version: u8) -> bool {
    allowed.iter().any(|(name, since)| value == name && version >= *since)
}

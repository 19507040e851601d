//! The built-in kinds that make Pods from a template.

const TEMPLATE: &[&str] = &["spec", "template"];

/// A built-in kind that makes Pods from a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The API group of the kind. A custom kind of the same name need not have a pod template.
    pub group: &'static str,
    /// The name of the kind.
    pub kind: &'static str,
    /// The keys that lead from the root of an object to its pod template.
    pub pod_template: &'static [&'static str],
}

/// Every built-in workload, in the order of their names.
pub const WORKLOADS: [Workload; 7] = [
    Workload { group: "batch", kind: "CronJob", pod_template: &["spec", "jobTemplate", "spec", "template"] },
    Workload { group: "apps", kind: "DaemonSet", pod_template: TEMPLATE },
    Workload { group: "apps", kind: "Deployment", pod_template: TEMPLATE },
    Workload { group: "batch", kind: "Job", pod_template: TEMPLATE },
    Workload { group: "apps", kind: "ReplicaSet", pod_template: TEMPLATE },
    Workload { group: "", kind: "ReplicationController", pod_template: TEMPLATE },
    Workload { group: "apps", kind: "StatefulSet", pod_template: TEMPLATE },
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{Kind, Schema};

    #[test]
    fn the_keys_lead_to_a_pod_template_in_the_schema() {
        for Workload { group, kind, pod_template } in WORKLOADS {
            let root = Schema::of_kind(group, Kind::find(group, kind).unwrap().version, kind);
            let found = pod_template.iter().fold(root, |schema, key| schema.member(key));
            assert_eq!(found.struct_name(), Some("core.v1.PodTemplateSpec"), "{kind}");
        }
    }
}

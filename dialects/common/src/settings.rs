//! The administrator's choices that bear on how policies are read.

use std::sync::Arc;

use stile_engine::model::{LabelTest, Mode, Tenancy};
use stile_engine::policy::Policy;
use url::Url;

use crate::findings::Findings;

/// The namespace of the cluster's own machinery.
pub const KUBE_SYSTEM: &str = "kube-system";
/// The namespace of the ConfigMap `cluster-info`, which a Node reads when it joins and a controller must keep signing.
pub const KUBE_PUBLIC: &str = "kube-public";

/// The API server's own default for a webhook's `timeoutSeconds`.
pub const DEFAULT_WEBHOOK_TIMEOUT: u8 = 10;

/// The namespace in which Nodes report that they are alive.
pub(crate) const KUBE_NODE_LEASE: &str = "kube-node-lease";

/// The memory that the policies of one namespace may take together: thousands of ordinary policies,
/// and an eighth of the chart's limit.
pub const BYTES_PER_TENANT: usize = 128 << 20;

/// Where KubeMod keeps its cluster-wide rules.
pub const DEFAULT_CLUSTER_MODRULES_NAMESPACE: &str = "kubemod-system";

/// The resources that KubeMod's webhook is registered for.
pub const DEFAULT_MODRULE_RESOURCES: [&str; 21] = [
    "clusterrolebindings",
    "clusterroles",
    "configmaps",
    "cronjobs",
    "daemonsets",
    "deployments",
    "horizontalpodautoscalers",
    "ingresses",
    "jobs",
    "namespaces",
    "nodes",
    "persistentvolumeclaims",
    "persistentvolumes",
    "pods",
    "replicasets",
    "rolebindings",
    "roles",
    "secrets",
    "serviceaccounts",
    "services",
    "statefulsets",
];

/// The namespace that Stile runs in, unless it is told another.
pub const DEFAULT_SYSTEM_NAMESPACE: &str = "stile-system";

/// The administrator's choices that bear on how policies are read.
#[derive(Clone)]
pub struct Settings {
    /// The namespace whose ModRules cover the whole cluster.
    pub cluster_modrules_namespace: String,
    /// The resources to register for a ModRule that does not name its kinds.
    pub modrule_resources: Vec<String>,
    /// The last tier that a tenant's policy may run in.
    pub max_tenant_tier: Option<i16>,
    /// What a stored policy with no valid rules does to the requests that it selects.
    pub invalid_policies: InvalidPolicies,
    /// Stile's own namespace, if the policies are to run as in a cluster. Without one no namespace is exempt.
    pub system_namespace: Option<String>,
    /// The labels that an object needs for any policy to see it.
    pub object_selector: Vec<LabelTest>,
    /// The labels that an object needs for kinitiras's policies to see it.
    pub kinitiras_object_selector: Vec<LabelTest>,
    /// The namespaces whose PolicyExceptions are honoured. `*` is all.
    pub exception_namespaces: Vec<String>,
    /// The mode of every policy, whatever its annotation says.
    pub forced_mode: Option<Mode>,
    /// Whether the policies are to judge stored objects, rather than requests.
    pub is_for_a_scan: bool,
    /// How long the API server waits for the webhook, in seconds.
    pub webhook_timeout: u8,
    /// Asks the gate, so that an author hears of an unlisted host before any request does.
    pub check_host: HostCheck,
}

/// The failure policy of a stored policy that has no valid rules. One that only warns or audits never refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InvalidPolicies {
    /// The policy keeps its own failure policy.
    Follow,
    /// The policy fails open.
    Warn,
    /// The policy fails closed.
    Deny,
}

/// Why a policy of this tenancy may not call this URL, if it may not.
pub type HostCheck = Arc<dyn Fn(&Tenancy, &str) -> Result<(), String> + Send + Sync>;

impl Default for Settings {
    fn default() -> Self {
        Self {
            cluster_modrules_namespace: DEFAULT_CLUSTER_MODRULES_NAMESPACE.to_owned(),
            modrule_resources: DEFAULT_MODRULE_RESOURCES.map(str::to_owned).into(),
            max_tenant_tier: None,
            invalid_policies: InvalidPolicies::Follow,
            system_namespace: None,
            object_selector: Vec::new(),
            kinitiras_object_selector: Vec::new(),
            exception_namespaces: Vec::new(),
            forced_mode: None,
            is_for_a_scan: false,
            webhook_timeout: DEFAULT_WEBHOOK_TIMEOUT,
            check_host: Arc::new(|_, _| Ok(())),
        }
    }
}

impl Settings {
    /// The namespaces that a policy is kept out of, so that it cannot keep a cluster from recovering.
    pub fn exempt_namespaces(&self) -> Vec<String> {
        let all = self.system_namespace.iter().flat_map(|own| [KUBE_SYSTEM, KUBE_NODE_LEASE, own]);
        all.map(str::to_owned).collect()
    }

    /// Checks a URL that a policy calls. A host that is not listed is only a warning: the administrator may list it
    /// later.
    pub fn check_url(&self, tenancy: &Tenancy, url: &str, field: String, findings: &mut Findings) {
        if !Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            findings.error(field, "must be an http or https URL");
        } else if let Err(refusal) = (self.check_host)(tenancy, url) {
            findings.warn(field, format!("every call fails, because {refusal}"));
        }
    }

    /// Refuses a tenant's policy that would run later than the administrator allows.
    pub fn check_tier(&self, policy: &Policy, field: &str, findings: &mut Findings) {
        if let (Tenancy::Namespace(_), Some(last)) = (&policy.tenancy, self.max_tenant_tier)
            && policy.order.tier > last
        {
            findings.error(
                field,
                format!("a tenant's policy must be in tier {last} or lower (--max-tenant-tier)"),
            );
        }
    }
}

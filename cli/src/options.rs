//! The flags that say how policies are read. All commands share them, so that all decide alike.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use stile_dialect::{
    DEFAULT_CLUSTER_MODRULES_NAMESPACE, DEFAULT_MODRULE_RESOURCES, InvalidPolicies, Settings,
};
use stile_engine::model::{LabelTest, is_dns_subdomain};
use stile_files::PolicyFiles;
use stile_lookup::{AllowedHost, Gate};

/// Under a name of its own, or clap would take it for a repeatable flag.
pub(crate) type Selector = Vec<LabelTest>;

#[derive(clap::Args)]
#[command(next_help_heading = "Policies")]
pub(crate) struct PolicyOptions {
    /// The namespace of objects and policies that name none [default: the context's if a cluster is used, otherwise default]
    #[arg(short, long, default_value = "default", hide_default_value = true, value_parser = namespace)]
    pub(crate) namespace: String,

    /// The namespace whose ModRules can apply to other namespaces and to cluster-scoped objects
    #[arg(long, value_name = "NAMESPACE", default_value = DEFAULT_CLUSTER_MODRULES_NAMESPACE, value_parser = namespace)]
    cluster_modrules_namespace: String,

    /// The resources, by plural name or *, that a ModRule covers if it names no kinds [default: KubeMod's 21]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(default_values = DEFAULT_MODRULE_RESOURCES, hide_default_value = true)]
    modrule_resources: Vec<String>,

    /// The highest tier that a namespaced policy may use, so that cluster-wide policies can run after it
    #[arg(long, value_name = "TIER", allow_negative_numbers = true)]
    max_tenant_tier: Option<i16>,

    /// Let namespaced policies read the Secrets of their own namespace
    #[arg(long)]
    allow_tenant_secrets: bool,

    /// Let cluster-wide policies call this host (repeatable)
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_http_host: Vec<AllowedHost>,

    /// Let namespaced policies call this host (repeatable)
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_tenant_http_host: Vec<AllowedHost>,

    /// Honour Kyverno's PolicyExceptions from this namespace, or with * from all (repeatable)
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace_or_all)]
    exception_namespace: Vec<String>,

    /// Run kinitiras's policies only on objects with these labels, such as kinitiras.kcloudlabs.io/webhook=enabled
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector)]
    kinitiras_object_selector: Option<Selector>,

    /// What an invalid stored policy does to the requests that it matches: follow (its own failure policy), warn or deny
    #[arg(long, value_name = "ACTION", default_value = "follow", value_parser = invalid_policies)]
    invalid_policies: InvalidPolicies,
}

impl PolicyOptions {
    pub(crate) fn settings(&self) -> Settings {
        let gate = self.gate();
        Settings {
            cluster_modrules_namespace: self.cluster_modrules_namespace.clone(),
            modrule_resources: self.modrule_resources.clone(),
            max_tenant_tier: self.max_tenant_tier,
            kinitiras_object_selector: self.kinitiras_object_selector.clone().unwrap_or_default(),
            invalid_policies: self.invalid_policies,
            exception_namespaces: self.exception_namespace.clone(),
            check_host: Arc::new(move |tenancy, url| {
                gate.permit_url(tenancy, url).map(drop).map_err(|refusal| refusal.to_string())
            }),
            ..Settings::default()
        }
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate {
            allows_tenant_secrets: self.allow_tenant_secrets,
            cluster_hosts: self.allow_http_host.clone(),
            tenant_hosts: self.allow_tenant_http_host.clone(),
        }
    }

    pub(crate) fn files(&self, paths: &[PathBuf]) -> PolicyFiles {
        PolicyFiles {
            paths: paths.to_vec(),
            default_namespace: self.namespace.clone(),
            is_preview: true,
            is_strict: true,
        }
    }
}

pub(crate) fn namespace(text: &str) -> Result<String, &'static str> {
    let is_valid = is_dns_subdomain(text) && text.len() <= 63 && !text.contains('.');
    is_valid.then(|| text.to_owned()).ok_or("a namespace has up to 63 lower-case letters, digits and dashes")
}

fn invalid_policies(text: &str) -> Result<InvalidPolicies, &'static str> {
    match text {
        "follow" => Ok(InvalidPolicies::Follow),
        "warn" => Ok(InvalidPolicies::Warn),
        "deny" => Ok(InvalidPolicies::Deny),
        _ => Err("must be follow, warn or deny"),
    }
}

fn namespace_or_all(text: &str) -> Result<String, &'static str> {
    if text == "*" { Ok(text.to_owned()) } else { namespace(text) }
}

pub(crate) fn ensure_stdin_is_read_once<'p>(
    paths: impl IntoIterator<Item = &'p PathBuf>,
) -> anyhow::Result<()> {
    let uses = paths.into_iter().filter(|path| path.as_os_str() == "-").count();
    ensure!(uses <= 1, "only one input can be `-`, since standard input can be read only once");
    Ok(())
}

//! The flags that `serve` and `apply` share, so that both decide alike.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use kube::config::{Kubeconfig, KubeconfigError};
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
    /// The namespace of objects and policies in files that name none
    #[arg(short, long, default_value = "default", value_parser = namespace)]
    pub(crate) namespace: String,

    /// The namespace whose ModRules reach the whole cluster
    #[arg(long, value_name = "NAMESPACE", default_value = DEFAULT_CLUSTER_MODRULES_NAMESPACE, value_parser = namespace)]
    cluster_modrules_namespace: String,

    /// The resources, by plural name or *, that a ModRule covers if it names no kinds [default: KubeMod's 21]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(default_values = DEFAULT_MODRULE_RESOURCES, hide_default_value = true)]
    modrule_resources: Vec<String>,

    /// The last tier that a namespaced policy may run in, so that the platform's have the last word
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

    /// What a stored policy with no valid rules does to the requests that it selects: follow its own failure policy,
    /// warn, or deny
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
        PolicyFiles { paths: paths.to_vec(), default_namespace: self.namespace.clone() }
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

async fn config(file: Result<Kubeconfig, KubeconfigError>) -> anyhow::Result<kube::Config> {
    stile_cluster::config(file?).await.map_err(anyhow::Error::from_boxed)
}

/// A client for the cluster of a kubeconfig, once that has answered.
pub(crate) async fn connect_to(path: &Path) -> anyhow::Result<(kube::Client, String)> {
    let config = config(Kubeconfig::read_from(path)).await;
    reach(config.with_context(|| format!("cannot use the kubeconfig {}", path.display()))?).await
}

/// A client, and the URL of its API server. It never falls back to the current context of `~/.kube/config`,
/// since Stile may write to the cluster. `instead` is what the command could be given in place of one.
pub(crate) async fn connect(
    kubeconfig: Option<&Path>,
    instead: &str,
) -> anyhow::Result<(kube::Client, String)> {
    if let Some(path) = kubeconfig {
        return connect_to(path).await;
    }
    let config = match stile_cluster::kubeconfig_in_environment() {
        Some(file) => config(file).await.context("cannot use $KUBECONFIG")?,
        None => kube::Config::incluster()
            .ok()
            .with_context(|| format!("Stile is not in a Pod: give it --kubeconfig, or {instead}"))?,
    };
    reach(config).await
}

async fn reach(config: kube::Config) -> anyhow::Result<(kube::Client, String)> {
    // Without any user and password, since it is shown.
    let url = config.cluster_url.to_string().rsplit('@').next().unwrap_or_default().to_owned();
    let unreachable = |error: kube::Error| match error {
        kube::Error::Service(cause) => anyhow!("cannot reach the API server at {url}: {cause}"),
        error => anyhow!("cannot reach the API server at {url}: {}", stile_controller::explain(&error)),
    };
    let client = stile_cluster::client(config).map_err(unreachable)?;
    match client.apiserver_version().await {
        // A gateway in front of the API server may keep this path to itself.
        Err(kube::Error::Api(status)) if status.is_forbidden() || status.is_not_found() => {}
        answer => drop(answer.map_err(unreachable)?),
    }
    Ok((client, url))
}

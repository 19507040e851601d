//! The flags that `serve` and `apply` share, so that both decide alike.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use kube::config::{KubeConfigOptions, Kubeconfig};
use stile_api::normalized::is_dns_subdomain;
use stile_controller::files::PolicyFiles;
use stile_interrupter::{DEFAULT_CLUSTER_MODRULES_NAMESPACE, Settings};
use stile_lookup::{Fixtures, Gate};

#[derive(clap::Args)]
#[command(next_help_heading = "Policies")]
pub(crate) struct PolicyOptions {
    /// Other objects that rules may look up, such as Namespaces and Nodes: a file or a folder (repeatable)
    #[arg(long, value_name = "FILE", conflicts_with = "kubeconfig")]
    pub(crate) cluster: Vec<PathBuf>,

    /// The namespace of objects and policies in files that name none
    #[arg(short, long, default_value = "default", value_parser = namespace)]
    pub(crate) namespace: String,

    /// The namespace whose ModRules reach the whole cluster
    #[arg(long, value_name = "NAMESPACE", default_value = DEFAULT_CLUSTER_MODRULES_NAMESPACE, value_parser = namespace)]
    cluster_modrules_namespace: String,

    /// The last tier that a namespaced policy may run in, so that the platform's have the last word
    #[arg(long, value_name = "TIER", allow_negative_numbers = true)]
    max_tenant_tier: Option<i16>,

    /// Let namespaced policies read the Secrets of their own namespace
    #[arg(long)]
    allow_tenant_secrets: bool,
}

impl PolicyOptions {
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            cluster_modrules_namespace: self.cluster_modrules_namespace.clone(),
            max_tenant_tier: self.max_tenant_tier,
            ..Settings::default()
        }
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate { allows_tenant_secrets: self.allow_tenant_secrets }
    }

    pub(crate) fn files(&self, paths: &[PathBuf]) -> PolicyFiles {
        PolicyFiles { paths: paths.to_vec(), default_namespace: self.namespace.clone() }
    }

    pub(crate) fn fixtures(&self) -> anyhow::Result<Fixtures> {
        let manifests = stile_manifest::read_objects(&self.cluster)?;
        Ok(Fixtures::new(manifests.iter().map(|manifest| manifest.in_namespace(&self.namespace))))
    }
}

pub(crate) fn namespace(text: &str) -> Result<String, &'static str> {
    let is_valid = is_dns_subdomain(text) && text.len() <= 63 && !text.contains('.');
    is_valid.then(|| text.to_owned()).ok_or("a namespace has up to 63 lower-case letters, digits and dashes")
}

pub(crate) fn ensure_stdin_is_read_once<'p>(
    paths: impl IntoIterator<Item = &'p PathBuf>,
) -> anyhow::Result<()> {
    let uses = paths.into_iter().filter(|path| path.as_os_str() == "-").count();
    ensure!(uses <= 1, "only one input can be `-`, since standard input can be read only once");
    Ok(())
}

pub(crate) async fn read_kubeconfig(path: &Path) -> anyhow::Result<kube::Config> {
    let context = || format!("cannot use the kubeconfig {}", path.display());
    let file = Kubeconfig::read_from(path).with_context(context)?;
    kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await.with_context(context)
}

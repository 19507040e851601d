//! The objects of files, and where rules look other objects up.

use std::path::PathBuf;

use stile_lookup::{Cluster, Fixtures, Objects};
use stile_manifest::Manifest;

use crate::output;

/// Where other objects are looked up, if not in a cluster.
#[derive(clap::Args)]
pub(crate) struct ClusterFiles {
    /// Other objects that rules may look up, such as Namespaces and owners: a file or a folder (repeatable)
    #[arg(long = "cluster", value_name = "FILE", conflicts_with = "kubeconfig")]
    pub(crate) paths: Vec<PathBuf>,
}

impl ClusterFiles {
    /// The objects of the client's cluster, or with none those of the files.
    pub(crate) fn or_cluster(
        &self,
        client: Option<&kube::Client>,
        default_namespace: &str,
    ) -> anyhow::Result<Objects> {
        Ok(match client {
            Some(client) => Objects::Cluster(Cluster::new(client.clone(), tokio::runtime::Handle::current())),
            None => {
                let objects = read(&self.paths)?.into_iter().map(|manifest| manifest.value);
                Objects::Fixtures(Fixtures::new(objects.collect(), default_namespace))
            }
        })
    }
}

pub(crate) fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<Manifest>> {
    let manifests = stile_manifest::read_objects(paths)?;
    manifests.iter().for_each(warn_of_near_miss);
    Ok(manifests)
}

/// It is no error, since a newer Kubernetes may have the kind.
pub(crate) fn warn_of_near_miss(manifest: &Manifest) {
    if let Some(near_miss) = manifest.near_miss() {
        output::note("warning", stile_scan::visible(&near_miss.to_string()));
    }
}

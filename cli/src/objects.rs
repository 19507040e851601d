//! The objects of files, and where rules look other objects up.

use std::path::PathBuf;

use serde_json::Value;
use stile_files::{File, Manifest, objects_of, read_in_parts};
use stile_lookup::{Cluster, Fixtures, Objects};
use stile_scan::on_every_core;

use crate::output;

pub(crate) const NEEDS_FILES: &str =
    "--cluster stands in for a cluster, so it needs files to judge and --policies, and no --context";

/// Where other objects are looked up, if not in a cluster.
#[derive(clap::Args)]
pub(crate) struct ClusterFiles {
    /// Other objects that rules may look up, such as Namespaces and owners: a file or a folder (repeatable)
    #[arg(long = "cluster", value_name = "FILE", conflicts_with = "kubeconfig")]
    pub(crate) paths: Vec<PathBuf>,
}

impl ClusterFiles {
    /// The objects of the files, as a cluster would hold them.
    pub(crate) fn read(&self) -> anyhow::Result<Vec<Value>> {
        Ok(read(&self.paths)?.into_iter().map(Manifest::into_stored).collect())
    }
}

/// The objects of the client's cluster, or with none these.
pub(crate) fn cluster_or(
    client: Option<&kube::Client>,
    objects: Vec<Value>,
    default_namespace: &str,
) -> Objects {
    match client {
        Some(client) => Objects::Cluster(Cluster::new(client.clone(), tokio::runtime::Handle::current())),
        None => Objects::Fixtures(Fixtures::new(objects, default_namespace)),
    }
}

/// A Namespace among the objects that are judged tells the others its labels, unless `--cluster` has it too.
pub(crate) fn as_namespace(manifest: &Manifest) -> Option<Value> {
    ((manifest.api_version(), manifest.kind()) == ("v1", "Namespace")).then(|| manifest.clone().into_stored())
}

/// Gives each object of the files to `take`, in order. They are parsed on every core, and few are in memory at a time.
pub(crate) fn read_each(
    paths: &[PathBuf],
    mut take: impl FnMut(Manifest) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let parse = async |part: Result<File, _>| part.map(|part| Vec::from_iter(objects_of(&[part])));
    on_every_core(read_in_parts(paths), parse, async |manifests: Result<Vec<_>, stile_files::Error>| {
        for manifest in manifests? {
            let manifest = manifest?;
            warn_of_near_miss(&manifest);
            take(manifest)?;
        }
        Ok(())
    })
}

pub(crate) fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<Manifest>> {
    let manifests = stile_files::read_objects(paths)?;
    for manifest in &manifests {
        warn_of_near_miss(manifest);
    }
    Ok(manifests)
}

/// A kind that looks mistyped is no error, since a newer Kubernetes may have it.
pub(crate) fn warn_of_near_miss(manifest: &Manifest) {
    if let Some(near_miss) = manifest.near_miss() {
        output::note("warning", stile_scan::visible(&near_miss.to_string()));
    }
}

//! How a command finds a cluster, which is how kubectl does.

mod server_flags;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use kube::config::{Kubeconfig, KubeconfigError};

use crate::output;
pub(crate) use server_flags::{FlagSet, GivenFlags, ServerFlags};

/// A command must list these before its policy flags, as [`GivenFlags`] explains.
#[derive(clap::Args)]
pub(crate) struct ClusterFlags {
    #[command(flatten)]
    pub(crate) given: GivenFlags,

    /// Use the cluster of this kubeconfig [default, if a cluster is needed: $KUBECONFIG, ~/.kube/config or the Pod's own]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// Use the cluster of this kubeconfig context [default: the current context]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

/// A cluster whose API server has answered.
pub(crate) struct Connection {
    pub(crate) client: kube::Client,
    /// The URL of the API server, without any user and password.
    pub(crate) url: String,
}

/// Whether a command may use the current context of `~/.kube/config` without being told to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// The command only reads, so it may.
    Read,
    /// The command writes, so it must not pick a cluster by accident.
    Write,
}

impl ClusterFlags {
    /// Whether a flag asks for a cluster. Otherwise a command uses one only for what its files do not give it.
    pub(crate) fn names_a_cluster(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    /// Connects to the cluster, if one is configured, and says which it is unless `--context` does.
    pub(crate) async fn find(&self, access: Access) -> anyhow::Result<Option<Connection>> {
        let found = configure(self.kubeconfig.as_deref(), self.context.as_deref(), access).await?;
        let Some((config, context)) = found else { return Ok(None) };
        if let Some(context) = context.filter(|_| !self.names_a_cluster()) {
            output::note("note", stile_scan::visible(&format!("using the context {context}")));
        }
        Connection::open(config).await.map(Some)
    }

    /// Connects to the cluster. `instead` is what the command could be given in place of one.
    pub(crate) async fn connect(&self, access: Access, instead: &str) -> anyhow::Result<Connection> {
        self.find(access).await?.with_context(|| no_cluster(access, instead))
    }
}

/// Connects `stile serve`, which has no `--context`.
pub(crate) async fn connect_to_serve(kubeconfig: Option<&Path>) -> anyhow::Result<Connection> {
    let found = configure(kubeconfig, None, Access::Write).await?;
    let (config, _) = found.with_context(|| no_cluster(Access::Write, "--policies to serve from files"))?;
    Connection::open(config).await
}

fn no_cluster(access: Access, instead: &str) -> String {
    let cause = match access {
        Access::Read => "there is no $KUBECONFIG or ~/.kube/config, and Stile is not in a Pod",
        Access::Write => "this command writes to the cluster, so it does not default to ~/.kube/config",
    };
    format!("{cause}: give it --kubeconfig, or {instead}")
}

/// The client's configuration, with the name of its context unless it is the Pod's own.
async fn configure(
    path: Option<&Path>,
    context: Option<&str>,
    access: Access,
) -> anyhow::Result<Option<(kube::Config, Option<String>)>> {
    let read = |path: &Path| (format!("the kubeconfig {}", path.display()), Kubeconfig::read_from(path));
    let in_environment = || Some(("$KUBECONFIG".to_owned(), stile_cluster::kubeconfig_in_environment()?));
    let at_home = || {
        let home = std::env::home_dir().filter(|_| access == Access::Read || context.is_some())?;
        Some(home.join(".kube/config")).filter(|path| path.exists()).as_deref().map(read)
    };
    match (path.map(read).or_else(in_environment).or_else(at_home), context) {
        (Some((name, file)), _) => {
            in_context(file, context).await.map(Some).with_context(|| format!("cannot use {name}"))
        }
        (None, Some(context)) => bail!("there is no kubeconfig to take the context `{context}` from"),
        (None, None) => Ok(kube::Config::incluster().ok().map(|config| (config, None))),
    }
}

async fn in_context(
    file: Result<Kubeconfig, KubeconfigError>,
    context: Option<&str>,
) -> anyhow::Result<(kube::Config, Option<String>)> {
    let mut file = file?;
    if let Some(context) = context {
        let names: Vec<_> = file.contexts.iter().map(|context| context.name.as_str()).collect();
        if !names.contains(&context) {
            let near = stile_lang::nearest(context, names).map(|near| format!("; did you mean `{near}`?"));
            bail!("it has no context `{context}`{}", near.unwrap_or_default());
        }
        file.current_context = Some(context.to_owned());
    }
    let name = file.current_context.clone();
    Ok((stile_cluster::config(file).await.map_err(anyhow::Error::from_boxed)?, name))
}

impl Connection {
    async fn open(config: kube::Config) -> anyhow::Result<Self> {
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
        Ok(Self { client, url })
    }
}

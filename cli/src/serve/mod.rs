//! `stile serve`: wires the controller to the webhook, in one process.

mod adapters;
mod args;
mod certificate;

use std::net::{SocketAddr, TcpListener};

use anyhow::{Context, bail, ensure};
use futures::FutureExt;
use prometheus_client::registry::Registry;
use stile_controller::{Endpoint, Loader, Registrar};
use stile_lookup::{Cluster, Objects, Resolver};
use stile_webhook::{PodAnnotator, Policies, Probes, Webhook, serve_admission, serve_probes};
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{Outcome, options, output};
pub(crate) use args::Args;
use args::LogFormat;

/// The Service that the API server calls, in the system namespace.
const SERVICE_NAME: &str = "stile";

// Requests run on the server's own threads. These are for watches and look-ups.
#[tokio::main(worker_threads = 2)]
pub(crate) async fn run(args: Args) -> anyhow::Result<Outcome> {
    start_logging(&args);
    let settings = args.settings();
    let mut registry = Registry::with_prefix("stile");
    let policies = Policies::default();
    let loader = Loader {
        settings: settings.clone(),
        policies: policies.clone(),
        metrics: stile_controller::Metrics::new(&mut registry),
    };
    let metrics = stile_webhook::Metrics::new(&mut registry);

    // Both ports are taken before anything is written, so that a clash leaves the cluster as it was.
    let secure_listener = listen(SocketAddr::new(args.bind_address, args.secure_port), "--secure-port")?;
    let plain_listener =
        args.metrics_bind_address.0.map(|address| listen(address, "--metrics-bind-address")).transpose()?;

    let (identity, objects, annotator, follow_policies) = if args.policies.is_empty() {
        ensure!(args.cluster.paths.is_empty(), "--cluster stands in for a cluster, so it needs --policies");
        let client = connect(&args).await?;
        let endpoint = match &args.webhook_url {
            Some(url) => Endpoint::Url(url.to_string()),
            None => {
                Endpoint::Service { namespace: args.system_namespace.clone(), name: SERVICE_NAME.to_owned() }
            }
        };
        let certificate = certificate::obtain(&args, Some((&client, &endpoint))).await?;
        let registrar =
            Registrar::new(client.clone(), endpoint, &args.system_namespace, certificate.ca_bundle);
        if args.webhook_url.is_some() {
            registrar.create_configurations().await?;
        }
        let cluster = Cluster::new(client.clone(), tokio::runtime::Handle::current());
        for (api_version, kind) in args.pre_cache_resources.iter().cloned() {
            cluster.pre_cache(api_version, kind);
        }
        let annotator: Box<dyn PodAnnotator> = Box::new(adapters::Pods(client.clone()));
        (
            certificate.identity,
            Objects::Cluster(cluster),
            Some(annotator),
            stile_controller::run(client, loader, registrar).boxed(),
        )
    } else {
        options::ensure_stdin_is_read_once(args.policies.iter().chain(&args.cluster.paths))?;
        let files = args.options.files(&args.policies);
        let loaded = files.load(&settings)?;
        let identity = certificate::obtain(&args, None).await?.identity;
        (
            identity,
            Objects::Fixtures(args.cluster.read(&args.options)?),
            None,
            files.follow(loaded, loader).boxed(),
        )
    };

    let webhook = Webhook {
        policies: policies.clone(),
        resolver: Resolver::new(args.options.gate(), objects),
        validator: Box::new(adapters::Interrupters(settings)),
        annotator,
        metrics,
        max_review_bytes: args.max_review_bytes,
    };
    let metrics_address =
        plain_listener.as_ref().map(TcpListener::local_addr).transpose()?.map(|address| address.to_string());
    tracing::info!(address = %secure_listener.local_addr()?, metrics_address, version = env!("CARGO_PKG_VERSION"), "listening");
    let server = serve_admission(secure_listener, &identity, webhook)?;
    let handle = server.handle();
    let mut server = tokio::spawn(server);
    if let Some(listener) = plain_listener {
        tokio::spawn(serve_probes(listener, Probes { policies, registry })?);
    }
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        result = &mut server => bail!("the server stopped: {result:?}"),
        // Serving on with policies that no longer follow their source would go unnoticed.
        result = tokio::spawn(follow_policies) => bail!("the controller stopped: {result:?}"),
    }
    tracing::info!("stopping");
    handle.stop(true).await;
    Ok(Outcome::Passed)
}

fn listen(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).with_context(|| format!("cannot listen on {address} ({flag})"))
}

/// Never falls back to the current context of `~/.kube/config`: Stile writes to the cluster that it serves.
async fn connect(args: &Args) -> anyhow::Result<kube::Client> {
    let config = match &args.kubeconfig {
        Some(path) => options::read_kubeconfig(path).await?,
        None if std::env::var_os("KUBECONFIG").is_some_and(|path| !path.is_empty()) => {
            kube::Config::from_kubeconfig(&Default::default()).await.context("cannot use $KUBECONFIG")?
        }
        None => kube::Config::incluster()
            .ok()
            .context("Stile is not in a Pod: give it --kubeconfig, or --policies to serve from files")?,
    };
    let url = config.cluster_url.clone();
    let client = kube::Client::try_from(config)?;
    if let Err(error) = client.apiserver_version().await {
        bail!("cannot reach the API server at {url}: {}", stile_controller::explain(&error));
    }
    Ok(client)
}

fn start_logging(args: &Args) {
    // Libraries may log whole requests and replies at their lower levels.
    let filter = Targets::new().with_default(Level::ERROR).with_target("stile", args.log_level);
    let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let layer = match args.log_format {
        LogFormat::Text => layer.with_ansi(output::takes_colour(&std::io::stderr())).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer.with_filter(filter)).init();
}

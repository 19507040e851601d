//! `stile serve`: wires the controller to the webhook, in one process.

mod adapters;
mod args;
mod listener;
mod source;

use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::process::ExitCode;

use anyhow::{Context, bail};
use prometheus_client::registry::Registry;
use stile_controller::certificates::Bundle;
use stile_controller::originals::Shadowed;
use stile_controller::{Loader, Validator};
use stile_lookup::Resolver;
use stile_webhook::{
    Capacity, Health, Identity, Log, LogWriter, PodAnnotator, Policies, Webhook, serve_admission,
    serve_probes,
};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::output;
pub(crate) use args::Args;
use args::LogFormat;
use listener::listen;
use source::Source;

/// An error goes through the log too, so that it comes last, and so that an unread log cannot hold up the exit.
pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut registry = Registry::with_prefix("stile");
    let _flushed_at_the_end = Log::start(&mut registry).context("cannot start the log")?;
    start_logging(&args);
    let Err(error) = serve(args, registry) else { return Ok(ExitCode::SUCCESS) };
    write_to_log(format!("error: {error:#}\n"));
    Ok(ExitCode::from(2))
}

fn write_to_log(text: String) {
    let _ = LogWriter.write_all(text.as_bytes());
}

// Requests run on the server's own threads. These are for watches and look-ups.
#[tokio::main(worker_threads = 2)]
async fn serve(args: Args, mut registry: Registry) -> anyhow::Result<()> {
    let capacity = Capacity::claim();
    let health = Health::new(Policies::default());
    let controller_metrics = stile_controller::Metrics::new(&mut registry);
    let loader = Loader {
        settings: args.settings(),
        policies: health.policies(),
        metrics: controller_metrics.clone(),
        ledger: Default::default(),
        shadowed: watch::Sender::new((!args.yields_to_originals()).then(Shadowed::new)),
    };
    let (shadowed, ledger) = (loader.shadowed.subscribe(), loader.ledger.clone());

    // Both ports are taken before anything is written, so that a clash leaves the cluster as it was.
    let secure_listener = listen(SocketAddr::new(args.bind_address, args.secure_port), "--secure-port")?;
    let plain_listener =
        args.metrics_bind_address.0.map(|address| listen(address, "--metrics-bind-address")).transpose()?;
    let address = secure_listener.local_addr()?;

    let (stop, stopping) = watch::channel(false);
    let source = if args.policies.is_empty() {
        Source::cluster(&args, loader, address, stopping, &mut registry).await?
    } else {
        // There is no Lease to give up, so the exit must not wait for that.
        drop(stopping);
        Source::files(&args, loader)?
    };
    let identity = serve_certificates(&args, source.bundles, controller_metrics)?;
    let resolver = Resolver::new(args.options.gate(), source.objects);
    resolver.register_metrics(&mut registry);
    let validator = Validator::serving(
        args.settings(),
        source.client.clone(),
        args.presence(),
        args.allow_tenant_writes,
        ledger,
    );
    let webhook = Webhook {
        health: health.clone(),
        resolver,
        validator: Box::new(adapters::Interrupters(validator, shadowed)),
        annotator: source.client.map(|client| Box::new(adapters::Pods(client)) as Box<dyn PodAnnotator>),
        events: source.events.map(|events| Box::new(adapters::QueuedEvents(events)) as _),
        requests: source.requests.map(|requests| Box::new(adapters::BackgroundRequests(requests)) as _),
        paths: source.paths.map(|paths| Box::new(adapters::RegisteredPaths(paths)) as _),
        metrics: stile_webhook::Metrics::new(&mut registry),
        max_review_bytes: args.max_review_bytes,
    };

    let metrics_address =
        plain_listener.as_ref().map(TcpListener::local_addr).transpose()?.map(|address| address.to_string());
    tracing::info!(%address, metrics_address, version = env!("CARGO_PKG_VERSION"), "listening");
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let server = serve_admission(secure_listener, &identity, webhook, capacity)?;
    let handle = server.handle();
    let mut server = tokio::spawn(server);
    if let Some(listener) = plain_listener {
        tokio::spawn(serve_probes(listener, health.clone(), registry, capacity)?);
    }
    let mut follow = tokio::spawn(source.follow);
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        result = &mut server => bail!("the server stopped: {result:?}"),
        // Serving on with policies that no longer follow their source would go unnoticed.
        result = &mut follow => bail!("the controller stopped: {result:?}"),
    }

    // The API server does not retry a broken call, and goes on calling until it learns that this replica is going.
    tracing::info!("stopping");
    health.drain();
    stop.send_replace(true);
    tokio::time::sleep(args.shutdown_delay).await;
    handle.stop(true).await;
    // The controller drops its end when it has given up the Lease.
    stop.closed().await;
    Ok(())
}

/// Serves the present certificate, and each later one as it comes.
fn serve_certificates(
    args: &Args,
    mut bundles: watch::Receiver<Bundle>,
    metrics: stile_controller::Metrics,
) -> anyhow::Result<Identity> {
    let client_authorities = args.client_ca_file.as_deref().map(stile_files::read_text).transpose()?;
    let mut served = bundles.borrow_and_update().clone();
    let identity = Identity::new(
        &served.serving.certificate,
        &served.serving.key,
        args.tls_min_version,
        client_authorities.as_deref(),
    );
    let identity = identity.context("cannot serve TLS")?;
    metrics.serving(&served);
    let replaceable = identity.clone();
    tokio::spawn(async move {
        while bundles.changed().await.is_ok() {
            let bundle = bundles.borrow_and_update().clone();
            if bundle.serving != served.serving {
                if let Err(error) = replaceable.replace(&bundle.serving.certificate, &bundle.serving.key) {
                    tracing::warn!(%error, "still serving the same certificate");
                    continue;
                }
                tracing::info!("serving a new certificate");
            }
            metrics.serving(&bundle);
            served = bundle;
        }
    });
    Ok(identity)
}

fn start_logging(args: &Args) {
    // Libraries may log whole requests and replies at their lower levels.
    let filter = Targets::new().with_default(Level::ERROR).with_target("stile", args.log_level);
    let layer = tracing_subscriber::fmt::layer().with_writer(|| LogWriter).with_target(false);
    let layer = match args.log_format {
        LogFormat::Text => layer.with_ansi(output::takes_colour(&std::io::stderr())).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer.with_filter(filter)).init();
    // A rule that panics fails alone, so its message must not wait for the reader either.
    std::panic::set_hook(Box::new(|panic| write_to_log(format!("a thread {panic}\n"))));
}

//! What differs between serving a cluster and serving files.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::ensure;
use futures::FutureExt;
use futures::future::BoxFuture;
use prometheus_client::registry::Registry;
use stile_background::{Background, Requests};
use stile_controller::certificates::{Bundle, Certificates, Terms};
use stile_controller::{Controller, Endpoint, Events, Loader, Paths, WebhookOptions, reload};
use stile_lookup::{Cluster, Objects, Resolver};
use tokio::sync::watch;

use super::Args;
use crate::cluster::connect_to_serve;
use crate::{objects, options};

/// The Service that the API server calls, in the system namespace.
const SERVICE_NAME: &str = "stile";

pub(super) struct Source {
    pub(super) bundles: watch::Receiver<Bundle>,
    pub(super) objects: Objects,
    pub(super) client: Option<kube::Client>,
    pub(super) paths: Option<Arc<Paths>>,
    pub(super) events: Option<Events>,
    pub(super) requests: Option<Requests>,
    /// Keeps the policies and the certificates up to date. It never ends.
    pub(super) follow: BoxFuture<'static, ()>,
}

impl Source {
    pub(super) fn files(args: &Args, loader: Loader) -> anyhow::Result<Self> {
        options::ensure_stdin_is_read_once(args.policies.iter().chain(&args.cluster.paths))?;
        let files = stile_files::PolicyFiles {
            is_preview: false,
            is_strict: false,
            ..args.options.files(&args.policies)
        };
        let loaded = files.load(&loader.settings)?;
        let certificates =
            args.cert_dir.clone().map_or_else(Certificates::in_memory, Certificates::in_folder)?;
        Ok(Self {
            bundles: certificates.subscribe(),
            objects: objects::cluster_or(None, args.cluster.read()?, &args.options.namespace),
            client: None,
            paths: None,
            events: None,
            requests: None,
            follow: futures::future::join(reload::follow(files, loaded, loader), certificates.follow_alone())
                .map(drop)
                .boxed(),
        })
    }

    pub(super) async fn cluster(
        args: &Args,
        loader: Loader,
        address: SocketAddr,
        stopping: watch::Receiver<bool>,
        registry: &mut Registry,
    ) -> anyhow::Result<Self> {
        ensure!(args.cluster.paths.is_empty(), "--cluster stands in for a cluster, so it needs --policies");
        let client = connect_to_serve(args.kubeconfig.as_deref()).await?.client;
        let namespace = &args.system_namespace;
        let (endpoint, host) = match &args.webhook_url {
            Some(url) => (Endpoint::Url(url.to_string()), stile_cluster::net::host(url).to_owned()),
            None => (
                Endpoint::Service { namespace: namespace.clone(), name: SERVICE_NAME.to_owned() },
                format!("{SERVICE_NAME}.{namespace}.svc"),
            ),
        };
        let terms = Terms { hosts: vec![host], validity: args.certificate_validity };
        let certificates = match args.cert_dir.clone() {
            Some(folder) => Certificates::in_folder(folder)?,
            None => Certificates::in_secret(client.clone(), namespace, terms).await?,
        };
        let bundles = certificates.subscribe();
        let webhooks = WebhookOptions {
            endpoint,
            system_namespace: namespace.clone(),
            namespace_selector: args.namespace_labels(),
            flags: args.given.for_the_record(),
            kinds: args.dialects.policy_kinds(),
            presence: args.presence(),
            exempt_namespaces: loader.settings.exempt_namespaces().into_iter().collect(),
            reinvokes: args.reinvokes(),
            timeout_seconds: args.webhook_timeout,
        };
        let controller = Controller {
            client: client.clone(),
            events: args.writes_events().then(|| Events::new(&loader.metrics, &args.events_namespace)),
            loader,
            certificates,
            webhooks,
            paths: Paths::new(args.path_options(address)),
            link: Default::default(),
            identity: identity(address),
        };
        if args.webhook_url.is_some() {
            controller.create_configurations().await?;
        }
        let cluster = Cluster::new(client.clone(), tokio::runtime::Handle::current());
        for (api_version, kind) in args.pre_cache_resources.iter().cloned() {
            cluster.pre_cache(api_version, kind);
        }
        let (background, requests) = Background::new(
            client.clone(),
            controller.link.clone(),
            Resolver::new(args.options.gate(), Objects::Cluster(cluster.clone())),
            controller.events.clone(),
            args.background_options(),
            registry,
        );
        Ok(Self {
            bundles,
            objects: Objects::Cluster(cluster),
            client: Some(client),
            paths: Some(controller.paths.clone()),
            events: controller.events.clone(),
            requests: Some(requests),
            follow: async move {
                // Evaluating rules must not keep the Lease from being renewed, so they have a task of their own.
                tokio::select! {
                    () = controller.run(stopping) => {}
                    _ = tokio::spawn(background.run()) => {}
                }
            }
            .boxed(),
        })
    }
}

/// No two replicas can share it, and a container that restarts gets its Lease back without waiting.
fn identity(address: SocketAddr) -> String {
    // With hostNetwork the host name is the node's, so the chart gives the Pod's.
    let host = std::env::var("STILE_POD_NAME")
        .or_else(|_| std::fs::read_to_string("/proc/sys/kernel/hostname"))
        .unwrap_or_else(|_| std::process::id().to_string());
    format!("{}_{address}", host.trim())
}

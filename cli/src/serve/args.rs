//! The flags of `stile serve`.

use std::net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use http::Uri;
use stile_controller::{PathOptions, Presence};
use stile_dialect::{DEFAULT_WEBHOOK_TIMEOUT, KUBE_SYSTEM, Settings};
use stile_engine::model::{LabelTest, Mode};
use stile_webhook::TlsVersion;

use crate::cluster::GivenFlags;
use crate::dialects::DialectOptions;
use crate::objects::ClusterFiles;
use crate::options::{PolicyOptions, Selector, namespace};

/// The label of the namespaces that `--coexist` enforces in, unless `--namespace-selector` picks others.
const ENFORCE_LABEL: &str = "stile.dev/enforce";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stile serve --kubeconfig admin.conf --webhook-url https://10.0.0.5:8443\n  stile serve -p policies/ --cert-dir certs/"
)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) given: GivenFlags,

    /// Serve the policies of this file or folder, with no cluster, and reload them on change (repeatable)
    #[arg(short, long, value_name = "POLICIES", conflicts_with_all = ["kubeconfig", "webhook_url"])]
    pub(super) policies: Vec<PathBuf>,

    /// Serve the cluster of this kubeconfig [default: $KUBECONFIG, or the Pod's own cluster]
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,

    /// Have the API server call https://HOST:PORT, and not the Service `stile` of the system namespace
    #[arg(long, value_name = "URL", value_parser = webhook_url)]
    pub(super) webhook_url: Option<Uri>,

    /// The namespace of Stile's Secret and Lease. It must exist, and is exempt from policies
    #[arg(long, value_name = "NAMESPACE", default_value = stile_dialect::DEFAULT_SYSTEM_NAMESPACE, value_parser = namespace)]
    pub(super) system_namespace: String,

    /// The address of the HTTPS listener. `::` is every address of IPv4 and IPv6
    #[arg(long, value_name = "IP", default_value = "::", value_parser = bind_address)]
    pub(super) bind_address: IpAddr,

    /// The port of the HTTPS listener
    #[arg(long, value_name = "PORT", default_value_t = 8443)]
    pub(super) secure_port: u16,

    /// The address of the HTTP listener for metrics and probes, or 0 for none
    #[arg(long, value_name = "[HOST]:PORT", default_value = ":8080", value_parser = metrics_address)]
    pub(super) metrics_bind_address: MetricsAddress,

    /// Serve the tls.crt and tls.key of this folder, and have the API server trust its ca.crt if it has one
    #[arg(long, value_name = "DIR")]
    pub(super) cert_dir: Option<PathBuf>,

    /// How long Stile's own certificates last. They are rotated when a third of that is left
    #[arg(long, value_name = "DURATION", default_value = "8760h", value_parser = certificate_validity)]
    pub(super) certificate_validity: Duration,

    /// How often the secret path in the webhook's URL is rotated. A failed call rotates it sooner
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = path_lifetime)]
    path_lifetime: Duration,

    /// Accept only clients with a certificate signed by a CA in this file
    #[arg(long, value_name = "FILE")]
    pub(super) client_ca_file: Option<PathBuf>,

    /// After SIGTERM, how long to keep serving while not ready, so that the API server can stop calling this Pod
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = stile_dialect::duration)]
    pub(super) shutdown_delay: Duration,

    /// The oldest version of TLS that a client may use: 1.2 or 1.3
    #[arg(long, value_name = "VERSION", default_value = "1.3")]
    pub(super) tls_min_version: TlsVersion,

    /// The size of the largest AdmissionReview that is accepted
    #[arg(long, value_name = "BYTES", default_value_t = 16 << 20)]
    pub(super) max_review_bytes: usize,

    /// The format of the log, which goes to stderr
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub(super) log_format: LogFormat,

    /// The log level: error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub(super) log_level: tracing::Level,

    /// Write no Kubernetes Events
    #[arg(long)]
    no_events: bool,

    /// The namespace of Events on cluster-scoped policies and objects. They name objects of every namespace, so choose
    /// `default`, as Kyverno does, only if no tenant may read there
    #[arg(long, value_name = "NAME", default_value = KUBE_SYSTEM, value_parser = [KUBE_SYSTEM, "default"])]
    pub(super) events_namespace: String,

    /// Let namespaced policies create, change and delete objects of their namespace, as far as their author may
    #[arg(long, conflicts_with = "policies")]
    pub(super) allow_tenant_writes: bool,

    /// Delete objects by their label cleanup.kyverno.io/ttl. Whoever may label an object can then delete it
    #[arg(long, conflicts_with = "policies")]
    allow_ttl_label: bool,

    /// The most objects that background rules may create, change or delete in a second
    #[arg(long, value_name = "COUNT", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
    background_write_rate: u32,

    /// Kinds to cache at start-up, such as ConfigMap/v1,Deployment/apps/v1. Others are cached when a rule first looks them up
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = resource_type, conflicts_with = "policies")]
    pub(super) pre_cache_resources: Vec<(String, String)>,

    /// Enforce nothing, and only count and log what Stile would change or deny. For use beside another engine
    #[arg(long, conflicts_with = "coexist")]
    shadow: bool,

    /// Enforce only in namespaces that match --namespace-selector, or else have the label stile.dev/enforce=true. For use beside another engine
    #[arg(long, conflicts_with = "policies")]
    coexist: bool,

    /// Enforce a dialect even while its own engine has a webhook configuration. By default a new Stile only shadows it then
    #[arg(long, conflicts_with_all = ["policies", "shadow", "coexist"])]
    take_over: bool,

    /// The webhooks' namespaceSelector: policies run only in namespaces with these labels
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, conflicts_with = "policies")]
    namespace_selector: Option<Selector>,

    /// The webhooks' objectSelector: policies run only on objects with these labels. Whoever writes an object controls its labels
    #[arg(long, value_name = "LABELS", value_parser = LabelTest::parse_selector, conflicts_with = "policies")]
    object_selector: Option<Selector>,

    /// The webhooks' reinvocationPolicy: whether Stile is called again after another webhook changes the object
    #[arg(long, value_name = "POLICY", default_value = "Auto", ignore_case = true)]
    reinvocation_policy: Reinvocation,

    /// The webhooks' timeoutSeconds: how long the API server waits for Stile
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_WEBHOOK_TIMEOUT, value_parser = clap::value_parser!(u8).range(1..=30))]
    pub(super) webhook_timeout: u8,

    #[command(flatten)]
    pub(super) cluster: ClusterFiles,

    #[command(flatten)]
    pub(crate) options: PolicyOptions,

    #[command(flatten)]
    pub(crate) dialects: DialectOptions,
}

#[derive(Clone, Copy)]
pub(super) struct MetricsAddress(pub(super) Option<SocketAddr>);

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "PascalCase")]
enum Reinvocation {
    /// IfNeeded for the webhooks whose policies are all safe to run twice, and Never for the others
    Auto,
    IfNeeded,
    Never,
}

impl Args {
    /// Reads the arguments that follow `stile serve`.
    pub(crate) fn parse(arguments: impl IntoIterator<Item = String>) -> Result<Self, clap::Error> {
        #[derive(Parser)]
        #[command(name = "stile serve", no_binary_name = true)]
        struct Serve {
            #[command(flatten)]
            args: Args,
        }
        Ok(Serve::try_parse_from(arguments)?.args)
    }

    pub(super) fn presence(&self) -> Presence {
        match (self.shadow, self.coexist) {
            (true, _) => Presence::Shadow,
            (_, true) => Presence::Coexisting,
            _ => Presence::Alone,
        }
    }

    pub(super) fn background_options(&self) -> stile_background::Options {
        stile_background::Options {
            presence: self.presence(),
            namespace_selector: self.namespace_labels(),
            system_namespace: self.system_namespace.clone(),
            allows_tenant_writes: self.allow_tenant_writes,
            writes_per_second: self.background_write_rate,
            ttl: self.allow_ttl_label.then(|| {
                let settings = self.settings();
                let exempt_namespaces = settings.exempt_namespaces();
                stile_background::TtlOptions { exempt_namespaces, object_selector: settings.object_selector }
            }),
        }
    }

    pub(super) fn writes_events(&self) -> bool {
        !(self.no_events || self.shadow)
    }

    /// Whether the cluster decides which dialects are only shadowed, and not the flags.
    pub(crate) fn yields_to_originals(&self) -> bool {
        self.policies.is_empty() && !(self.shadow || self.coexist || self.take_over)
    }

    pub(crate) fn namespace_labels(&self) -> Selector {
        let opted_in = LabelTest {
            key: ENFORCE_LABEL.to_owned(),
            one_of: Some(vec!["true".to_owned()]),
            negated: false,
        };
        self.namespace_selector.clone().unwrap_or_else(|| Vec::from_iter(self.coexist.then_some(opted_in)))
    }

    /// `address` is where this process listens.
    pub(super) fn path_options(&self, address: SocketAddr) -> PathOptions {
        let url = self.webhook_url.as_ref();
        let called = url.and_then(|url| url.authority()?.as_str().parse::<SocketAddr>().ok());
        let is_own = |called: SocketAddr| {
            called == address
                || called.port() == address.port()
                    && called.ip().is_loopback()
                    && address.ip().is_unspecified()
        };
        PathOptions {
            base: url.map_or("", |url| url.path().trim_end_matches('/')).to_owned(),
            is_called_directly: called.is_some_and(is_own),
            lifetime: self.path_lifetime,
            shutdown_delay: self.shutdown_delay,
        }
    }

    pub(super) fn reinvokes(&self) -> Option<bool> {
        Some(self.reinvocation_policy)
            .filter(|policy| *policy != Reinvocation::Auto)
            .map(|policy| policy == Reinvocation::IfNeeded)
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings {
            forced_mode: self.shadow.then_some(Mode::Audit),
            system_namespace: self.policies.is_empty().then(|| self.system_namespace.clone()),
            object_selector: self.object_selector.clone().unwrap_or_default(),
            webhook_timeout: self.webhook_timeout,
            ..self.options.settings()
        }
    }
}

fn webhook_url(text: &str) -> Result<Uri, &'static str> {
    let is_plain = |url: &Uri| {
        url.scheme_str() == Some("https")
            && url.host().is_some_and(|host| !host.is_empty())
            && url.query().is_none()
            && !text.contains(['@', '#'])
    };
    text.parse().ok().filter(is_plain).ok_or("must be https://HOST:PORT")
}

fn certificate_validity(text: &str) -> Result<Duration, &'static str> {
    let validity = Some(stile_dialect::duration(text)?).filter(|validity| validity.as_secs() >= 60);
    validity.ok_or("must be at least 1m, to leave time for a rotation")
}

fn path_lifetime(text: &str) -> Result<Duration, &'static str> {
    let lifetime = Some(stile_dialect::duration(text)?);
    lifetime.filter(|lifetime| (2..=86_400).contains(&lifetime.as_secs())).ok_or("must be from 2s to 24h")
}

/// The API version and the kind.
fn resource_type(text: &str) -> Result<(String, String), &'static str> {
    let parts =
        text.split_once('/').filter(|(kind, api_version)| !kind.is_empty() && !api_version.is_empty());
    parts
        .map(|(kind, api_version)| (api_version.to_owned(), kind.to_owned()))
        .ok_or("must be KIND/VERSION or KIND/GROUP/VERSION")
}

fn bind_address(text: &str) -> Result<IpAddr, &'static str> {
    let bare = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    bare.parse().map_err(|_| "must be an IPv4 or IPv6 address")
}

fn metrics_address(text: &str) -> Result<MetricsAddress, &'static str> {
    let address = match text.strip_prefix(':') {
        None if text == "0" => return Ok(MetricsAddress(None)),
        None => text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next()),
        Some(port) => port.parse().ok().map(|port| SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), port)),
    };
    address
        .map(Some)
        .map(MetricsAddress)
        .ok_or("must be HOST:PORT, :PORT or 0, with an IPv6 address in brackets")
}

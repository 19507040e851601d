//! The one place where a client is made.

use std::sync::Arc;

use http::Request;
use http::header::AUTHORIZATION;
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use tower::{BoxError, ServiceBuilder};

use crate::calls::{Calls, Renewal};
use crate::net::{self, Proxy, Tls};
use crate::token::Token;

/// The files that `$KUBECONFIG` lists, merged. As in kubectl, one that is missing is skipped, unless all are.
pub fn kubeconfig_in_environment() -> Option<Result<Kubeconfig, KubeconfigError>> {
    let list = std::env::var_os("KUBECONFIG")?;
    let mut paths: Vec<_> =
        std::env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect();
    if paths.iter().any(|path| path.exists()) {
        paths.retain(|path| path.exists());
    }
    paths.iter().map(Kubeconfig::read_from).reduce(|merged, next| merged?.merge(next?))
}

/// The current context of a kubeconfig, with the proxy that kubectl would use.
pub async fn config(mut file: Kubeconfig) -> Result<kube::Config, BoxError> {
    let context = file.contexts.iter().find(|context| Some(&context.name) == file.current_context.as_ref());
    let name = context.and_then(|context| Some(&context.context.as_ref()?.cluster));
    let cluster = file.clusters.iter_mut().find(|cluster| Some(&cluster.name) == name);
    // Given no proxy, kube would read HTTPS_PROXY for any URL, even one on this machine.
    let own =
        cluster.and_then(|cluster| cluster.cluster.as_mut()?.proxy_url.replace("http://unused".to_owned()));
    let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?;
    if config.cluster_url.scheme().is_none() {
        return Err("its server is no URL: it must start with https://".into());
    }
    let proxy =
        own.filter(|url| !url.is_empty()).or_else(|| net::proxy_url_in_environment(&config.cluster_url));
    config.proxy_url = proxy.map(|url| url.parse()).transpose()?;
    Ok(config)
}

/// A client for the API server that `config` names. Every call of it ends in time, but for the body of a watch.
pub fn client(mut config: kube::Config) -> kube::Result<kube::Client> {
    let token = Token::take_from(&mut config.auth_info).map_err(kube::Error::Service)?;
    let can_change = config.auth_info.exec.is_some() || config.auth_info.client_certificate.is_some();
    let renewal = can_change.then(|| config.clone()).map(|own| Arc::new(move || connector(&own)) as Renewal);
    let calls = Calls::new(connector(&config).map_err(kube::Error::Service)?, renewal);
    let shared = Arc::new((token, calls));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .service_fn(move |mut request: Request<Body>| {
            let shared = shared.clone();
            async move {
                let (token, calls) = &*shared;
                request.headers_mut().extend(token.iter().map(|token| (AUTHORIZATION, token.header())));
                calls.send(request).await
            }
        });
    Ok(kube::Client::new(service, config.default_namespace))
}

fn connector(config: &kube::Config) -> Result<net::Connector, BoxError> {
    let mut builder = config.openssl_ssl_connector_builder()?;
    if config.accept_invalid_certs {
        builder.set_verify(openssl::ssl::SslVerifyMode::NONE);
    }
    let proxy = config.proxy_url.as_ref().map(|url| Proxy::new(&url.to_string())).transpose()?;
    // Go takes an IPv6 address here with or without its brackets.
    let server_name = config.tls_server_name.as_deref().filter(|name| !name.is_empty());
    let server_name = server_name.map(|name| name.trim_matches(['[', ']']).to_owned());
    let tls = Tls::new(builder)?;
    Ok(net::connector(move |url| {
        let (tls, proxy, server_name) = (tls.clone(), proxy.clone(), server_name.clone());
        async move {
            let stream = match proxy {
                Some(proxy) => proxy.tunnel(&url, &tls).await?,
                None => net::dial(net::resolve(&url).await?).await?,
            };
            tls.secure(stream, &url, server_name.as_deref()).await
        }
    }))
}

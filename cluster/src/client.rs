//! The one place where a client is made.

use std::sync::Arc;

use http::Request;
use http::header::AUTHORIZATION;
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use tower::{BoxError, ServiceBuilder};

use crate::calls::Calls;
use crate::net::{self, Proxy, Tls};
use crate::token::Token;

/// The current context of a kubeconfig, with the proxy that kubectl would use.
pub async fn config(file: Kubeconfig) -> Result<kube::Config, BoxError> {
    let context = file.contexts.iter().find(|context| Some(&context.name) == file.current_context.as_ref());
    let name = context.and_then(|context| Some(&context.context.as_ref()?.cluster));
    let cluster = file.clusters.iter().find(|cluster| Some(&cluster.name) == name);
    let own = cluster.and_then(|cluster| cluster.cluster.as_ref()?.proxy_url.clone());
    let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?;
    // kube would take HTTPS_PROXY for any URL, even one on this machine.
    let proxy = own.filter(|url| !url.is_empty()).or_else(|| net::proxy_in_environment(&config.cluster_url));
    config.proxy_url = proxy.map(|url| url.parse()).transpose()?;
    Ok(config)
}

/// A client for the API server that `config` names. Every call of it ends in time, but for the body of a watch.
pub fn client(mut config: kube::Config) -> kube::Result<kube::Client> {
    let token = Token::take_from(&mut config.auth_info).map_err(kube::Error::Service)?;
    let calls = Calls::new(connector(&config).map_err(kube::Error::Service)?);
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
    let server_name = config.tls_server_name.clone().filter(|name| !name.is_empty());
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

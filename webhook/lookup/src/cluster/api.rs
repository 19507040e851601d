//! The calls to the API server, and their errors in words that say what to do.

use std::time::Duration;

use futures::{AsyncRead, AsyncReadExt, io};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_api::normalized::{Hidden, is_dns_subdomain};
use stile_cluster::watch::Fault;
use stile_engine::{Found, LookupError, drop_managed_fields, parse_json};
use tokio::sync::Semaphore;

use crate::api_path::{ApiPath, encode};
use crate::{stopping, unknown_kind};

/// No request waits longer for its webhook, so no call is of use after this.
const CALL_TIME: Duration = Duration::from_secs(30);
const PAGE_SIZE: u32 = 500;
const MAX_REPLY_BYTES: usize = 8 << 20;
/// About as many as a list of Pods of that size has.
const MAX_REPLY_VALUES: usize = 600_000;
/// A larger reply waits for one of the permits, since many requests may ask for the same long list at once.
const SMALL_REPLY_BYTES: usize = 256 << 10;
static LARGE_REPLIES: Semaphore = Semaphore::const_new(2);

pub(super) struct Resource {
    client: kube::Client,
    pub(super) names: ApiResource,
    pub(super) is_namespaced: bool,
}

impl Resource {
    pub(super) async fn discover(
        client: kube::Client,
        api_version: String,
        kind: String,
    ) -> Result<Self, LookupError> {
        let (group, version) = split_api_version(&api_version);
        // An owner's apiVersion is whatever the object's author wrote, and it is about to become a URL.
        if !is_dns_subdomain(version) || api_version.contains('/') && !is_dns_subdomain(group) {
            return Err(LookupError("that is not an API version".to_owned()));
        }
        let listed = match group {
            "" => in_time(client.list_core_api_resources(version)).await?,
            _ => in_time(client.list_api_group_resources(&api_version)).await?,
        };
        let resources = match listed {
            Ok(list) => list.resources,
            Err(kube::Error::Api(status)) if status.is_not_found() => Vec::new(),
            Err(error) => {
                return Err(LookupError(format!("cannot discover {api_version}: {}", cause(&error))));
            }
        };
        let found =
            resources.into_iter().find(|resource| resource.kind == kind && !resource.name.contains('/'));
        let found = found.ok_or_else(|| unknown_kind(&api_version, &kind))?;
        let names =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, &kind), &found.name);
        Ok(Self { client, names, is_namespaced: found.namespaced })
    }

    pub(super) fn api(&self, namespace: Option<&str>) -> Api<DynamicObject> {
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), &encode(namespace), &self.names),
            None => Api::all_with(self.client.clone(), &self.names),
        }
    }

    pub(super) async fn get(&self, namespace: Option<&str>, name: &str) -> Found {
        let url = format!("{}/{}", self.api(namespace).resource_url(), encode(name));
        let request =
            http::Request::get(url).body(Vec::new()).map_err(|error| LookupError(error.to_string()))?;
        match in_time(self.client.request_stream(request)).await? {
            Ok(reply) => Ok(Some(in_time(read(reply)).await??.into())),
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
            Err(error) => Err(self.explain("get", &error)),
        }
    }

    /// The first match by namespace and then name, which is not quite the order that lists come in.
    pub(super) async fn search(&self, namespace: Option<&str>, selector: &str) -> Found {
        let api = self.api(namespace);
        let mut page = ListParams::default().labels(selector).limit(PAGE_SIZE);
        let mut first = None;
        loop {
            let list =
                in_time(api.list_metadata(&page)).await?.map_err(|error| self.explain("list", &error))?;
            let names = list.items.into_iter().map(|item| (item.metadata.namespace, item.metadata.name));
            first = names.chain(first).min();
            page.continue_token = list.metadata.continue_.filter(|token| !token.is_empty());
            if page.continue_token.is_none() {
                break;
            }
        }
        match first {
            Some((namespace, Some(name))) => self.get(namespace.as_deref(), &name).await,
            _ => Ok(None),
        }
    }

    pub(super) fn explain(&self, verb: &str, error: &kube::Error) -> LookupError {
        explain(&self.names.group, &self.names.plural, verb, error)
    }
}

/// A call that a policy has written. It is never cached, since it often asks whether something exists yet.
pub(super) async fn call(client: kube::Client, path: ApiPath, body: Option<Hidden>) -> Found {
    let (method, verb) = match (&body, &path.name) {
        (Some(_), _) => (http::Method::POST, "create"),
        (None, Some(_)) => (http::Method::GET, "get"),
        (None, None) => (http::Method::GET, "list"),
    };
    let request =
        http::Request::builder().method(method).uri(path.url()).header("content-type", "application/json");
    let request = request.body(body.unwrap_or_default().0.into_bytes());
    let request = request.map_err(|_| LookupError("the path cannot be sent".to_owned()))?;
    match in_time(client.request_stream(request)).await? {
        Ok(reply) => Ok(Some(in_time(read(reply)).await??.into())),
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        Err(error) => Err(explain(&path.group, &path.plural, verb, &error)),
    }
}

/// An object or a list, without managed fields.
async fn read(reply: impl AsyncRead) -> Result<Value, LookupError> {
    let (mut reply, mut text) = (std::pin::pin!(reply.take(MAX_REPLY_BYTES as u64 + 1)), Vec::new());
    let broken = |error| LookupError(format!("the reply broke off: {error}"));
    // `read_to_end` would clear all of its spare room again for each piece that arrives.
    io::copy((&mut reply).take(SMALL_REPLY_BYTES as u64), &mut text).await.map_err(broken)?;
    if text.len() < SMALL_REPLY_BYTES {
        return parse(&text);
    }
    let permit = LARGE_REPLIES.acquire().await;
    io::copy(reply, &mut text).await.map_err(broken)?;
    if text.len() > MAX_REPLY_BYTES {
        return Err(LookupError(format!(
            "the reply is larger than {MAX_REPLY_BYTES} bytes; narrow it with a selector"
        )));
    }
    let parsing = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        parse(&text)
    });
    parsing.await.map_err(stopping)?
}

fn parse(text: &[u8]) -> Result<Value, LookupError> {
    let mut reply = parse_json(text, MAX_REPLY_VALUES)
        .map_err(|error| LookupError(format!("the reply cannot be read: {error}")))?;
    drop_managed_fields(&mut reply);
    reply.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_managed_fields);
    Ok(reply)
}

pub(super) fn explain_fault(names: &ApiResource, fault: &Fault) -> LookupError {
    match fault {
        Fault::Failed { verb, error } => explain(&names.group, &names.plural, verb, error),
        fault => LookupError(format!("cannot watch {}: {fault}", names.plural)),
    }
}

fn explain(group: &str, plural: &str, verb: &str, error: &kube::Error) -> LookupError {
    LookupError(match error {
        kube::Error::Api(status) if status.is_forbidden() => {
            format!(
                "Stile may not {verb} {plural}: grant it `{verb}` on `{plural}` in the API group \"{group}\""
            )
        }
        error => format!("cannot {verb} {plural}: {}", cause(error)),
    })
}

/// The API server's own message may quote a name, which may have come out of a Secret.
fn cause(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => format!("the API server answered {} {}", status.code, status.reason),
        error => error.to_string(),
    }
}

async fn in_time<T>(call: impl Future<Output = T>) -> Result<T, LookupError> {
    tokio::time::timeout(CALL_TIME, call)
        .await
        .map_err(|_| LookupError("the API server did not answer".to_owned()))
}

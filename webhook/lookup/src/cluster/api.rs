//! The calls to the API server, and their errors in words that say what to do.

use std::time::Duration;

use futures::{AsyncBufRead, AsyncBufReadExt};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::core::PartialObjectMeta;
use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_cluster::discovery;
use stile_cluster::list::Pages;
use stile_cluster::watch::Fault;
use stile_engine::model::{Found, Hidden, Interest, LookupError, is_dns_subdomain};

use super::lanes::{Lane, Place};
use crate::api_path::{ApiPath, encode};
use crate::reply::Reply;
use crate::unknown_kind;

/// No request waits longer for its webhook, so no call is of use after this.
pub(super) const CALL_TIME: Duration = Duration::from_secs(30);
/// Other tasks get the thread after this much of a reply.
const PIECE_BYTES: usize = 64 << 10;

type Metadata = PartialObjectMeta<DynamicObject>;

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
        let served = in_time(discovery::in_version(&client, group, version)).await?;
        let served = served
            .map_err(|error| LookupError(format!("cannot discover {api_version}: {}", cause(&error))))?;
        let found = served.iter().find(|served| served.kind == kind);
        let found = found.ok_or_else(|| unknown_kind(&api_version, &kind))?;
        Ok(Self { client, names: found.resource(version), is_namespaced: found.is_namespaced })
    }

    fn api(&self, namespace: Option<&str>) -> Api<Metadata> {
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
            Ok(body) => {
                let lane = Lane { namespace: namespace.map(str::to_owned), is_tenants: false };
                read_one(body, lane, &Interest::default()).await
            }
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
            Err(error) => Err(self.explain("get", &error)),
        }
    }

    /// The first match by namespace and then name, which is not quite the order that lists come in.
    pub(super) async fn search(&self, namespace: Option<&str>, selector: &str) -> Found {
        let mut pages = Pages::new(self.api(namespace), ListParams::default().labels(selector));
        let mut first = None;
        while let Some(page) =
            in_time(pages.next::<Metadata>()).await?.map_err(|error| self.explain("list", &error))?
        {
            let names = page.items.into_iter().map(|item| (item.metadata.namespace, item.metadata.name));
            first = names.chain(first).min();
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

/// A call that a policy has written, for anything but a list.
pub(super) async fn call(
    client: kube::Client,
    (lane, path, interest): (Lane, ApiPath, Interest),
    body: Option<Hidden>,
) -> Found {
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
        Ok(body) => read_one(body, lane, &interest).await,
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        Err(error) => Err(explain(&path.group, &path.plural, verb, &error)),
    }
}

async fn read_one(body: impl AsyncBufRead, lane: Lane, interest: &Interest) -> Found {
    let mut reply = Reply::new(interest);
    let object = in_time(read(body, &mut reply, &mut Place::new(lane))).await??;
    Ok(Some(reply.finish(object).into()))
}

/// Adds a page to `reply`, and gives it without its items.
pub(super) async fn read(
    body: impl AsyncBufRead,
    reply: &mut Reply<'_>,
    place: &mut Place,
) -> Result<Value, LookupError> {
    let mut body = std::pin::pin!(body);
    loop {
        let piece =
            body.fill_buf().await.map_err(|error| LookupError(format!("the reply broke off: {error}")))?;
        let length = piece.len().min(PIECE_BYTES);
        if length == 0 {
            return reply.end_page();
        }
        reply.push(piece.split_at(length).0)?;
        body.consume_unpin(length);
        place.hold(reply.bytes()).await?;
        if length == PIECE_BYTES {
            tokio::task::yield_now().await;
        }
    }
}

pub(super) fn explain_fault(names: &ApiResource, fault: &Fault) -> LookupError {
    match fault {
        Fault::Failed { verb, error } => explain(&names.group, &names.plural, verb, error),
        fault => LookupError(format!("cannot watch {}: {fault}", names.plural)),
    }
}

pub(super) fn explain(group: &str, plural: &str, verb: &str, error: &kube::Error) -> LookupError {
    LookupError(match error {
        kube::Error::Api(status) if status.is_forbidden() => {
            format!(
                "the user that Stile runs as may not {verb} {plural}: grant it `{verb}` on `{plural}` in the API group \"{group}\""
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

pub(super) async fn in_time<T>(call: impl Future<Output = T>) -> Result<T, LookupError> {
    tokio::time::timeout(CALL_TIME, call)
        .await
        .map_err(|_| LookupError("the API server did not answer".to_owned()))
}

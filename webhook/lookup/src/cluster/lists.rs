//! Lists that policies ask for. They are read page by page, and requests that want the same one share the work.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, WeakShared};
use serde_json::Value;
use stile_engine::model::{Found, Interest, LookupError};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::AbortOnDrop;
use super::api::{explain, in_time, read};
use super::lanes::{Lane, Place};
use crate::api_path::ApiPath;
use crate::in_use::InUse;
use crate::reply::Reply;
use crate::{lock, stopping};

/// A page is trimmed as it arrives, so its size matters only to the API server.
const PAGE_SIZE: &str = "1000";
/// The `Accept` header that asks for metadata alone. An API that has no such form sends whole objects.
const ONLY_METADATA: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
/// How many readings of one list may be under way.
const READINGS: u32 = 2;
/// While one reading is under way, the next waits this long for more requests to join it.
const GATHERING_TIME: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Lists(InUse<(Lane, String, Interest), Queue>);

struct Queue {
    readings: Semaphore,
    /// The reading that has not begun. A request may join no other, or it could miss an object that was made before it.
    next: Mutex<Option<WeakShared<BoxFuture<'static, Found>>>>,
}

impl Lists {
    /// Reads a list, together with the other requests that want it. The reading ends as soon as none of them waits for
    /// it.
    pub(super) fn read(
        &self,
        client: kube::Client,
        runtime: &Handle,
        (lane, path, interest): (Lane, ApiPath, Interest),
        call_timeout: Duration,
    ) -> impl Future<Output = Found> + use<> {
        let new_queue = || Queue { readings: Semaphore::new(READINGS as usize), next: Mutex::default() };
        let queue = self.0.get((lane.clone(), path.url(), interest.clone()), new_queue);
        let mut next = lock(&queue.next);
        if let Some(reading) = next.as_ref().and_then(WeakShared::upgrade) {
            return reading;
        }
        let own = queue.clone();
        let task = runtime.spawn(async move {
            drop(tokio::time::timeout(GATHERING_TIME, own.readings.acquire_many(READINGS)).await);
            let _reading = own.readings.acquire().await;
            lock(&own.next).take();
            let list = List { client, path, interest, place: Place::new(lane) };
            stile_cluster::with_call_timeout(call_timeout, list.read()).await
        });
        let abort = AbortOnDrop(task.abort_handle());
        let reading = async move {
            let _abort = abort;
            task.await.map_err(stopping)?
        };
        let reading = reading.boxed().shared();
        *next = reading.downgrade();
        reading
    }
}

struct List {
    client: kube::Client,
    path: ApiPath,
    interest: Interest,
    place: Place,
}

impl List {
    async fn read(mut self) -> Found {
        // An author's own limit counts, and a limit would change the meaning of a resourceVersion.
        let has_limit = self.path.parameter("limit").is_some_and(|limit| limit != "0");
        let is_paged = !has_limit
            && ["continue", "resourceVersion"].iter().all(|name| self.path.parameter(name).is_none());
        let list = match self.pages(is_paged).await? {
            // The token has expired, or this API takes no limit. One reply cannot expire.
            Err(kube::Error::Api(status)) if is_paged && matches!(status.code, 400 | 410) => {
                self.pages(false).await?
            }
            list => list,
        };
        match list {
            Ok(list) => Ok(Some(Arc::new(list))),
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
            Err(error) => Err(explain(&self.path.group, &self.path.plural, "list", &error)),
        }
    }

    async fn pages(&mut self, is_paged: bool) -> Result<kube::Result<Value>, LookupError> {
        let wanted = &self.interest.wanted;
        // In that form the list and its items have another kind, and the list's own metadata may differ.
        let wants_only_metadata = wanted.has_only(&["items"])
            && wanted.member("items").is_none_or(|items| items.item().has_only(&["metadata"]));
        let accept = if wants_only_metadata { ONLY_METADATA } else { "application/json" };
        let (mut reply, mut token) = (Reply::new(&self.interest), String::new());
        loop {
            let url = match (is_paged, token.as_str()) {
                (false, _) => self.path.url(),
                (true, "") => self.path.url_with(&[("limit", PAGE_SIZE)]),
                (true, token) => self.path.url_with(&[("limit", PAGE_SIZE), ("continue", token)]),
            };
            let request = http::Request::get(url).header("accept", accept).body(Vec::new());
            let request = request.map_err(|_| LookupError("the path cannot be sent".to_owned()))?;
            let page = match in_time(self.client.request_stream(request)).await? {
                Ok(body) => in_time(read(body, &mut reply, &mut self.place)).await??,
                Err(error) => return Ok(Err(error)),
            };
            match page
                .pointer("/metadata/continue")
                .and_then(Value::as_str)
                .filter(|it| is_paged && !it.is_empty())
            {
                None => return Ok(Ok(reply.finish(page))),
                Some(next) if next == token => {
                    return Err(LookupError("the API server sends the same page again".to_owned()));
                }
                Some(next) => token = next.to_owned(),
            }
        }
    }
}

//! Lists that are read a few megabytes at a time.

use kube::api::ListParams;
use kube::core::{ListMeta, Request};
use kube::{Api, Resource};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

const MAX_PAGE_ITEMS: u32 = 500;
const WANTED_PAGE_BYTES: usize = 4 << 20;

/// A list that is read one page at a time. The size of each page follows from the size of the objects before it.
pub struct Pages {
    client: kube::Client,
    collection: Request,
    is_of_metadata: bool,
    resumes_after_expiry: bool,
    /// The parameters of the next page, until the last has been read.
    next: Option<ListParams>,
}

/// One page of a list.
pub struct Page<T> {
    /// The objects of the page.
    pub items: Vec<T>,
    /// The resourceVersion of the list, from which a watch can follow it.
    pub resource_version: String,
    /// How many objects come after these, if the API server says.
    pub remaining: Option<u64>,
}

#[derive(Deserialize)]
struct List<T> {
    items: Option<Vec<T>>,
    #[serde(default)]
    metadata: ListMeta,
}

impl Pages {
    /// Lists the objects of `api`, or only their metadata if `K` is a [`kube::core::PartialObjectMeta`]. A limit in
    /// `params` is the size of the first page.
    pub fn new<K: Resource>(api: Api<K>, params: ListParams) -> Self {
        Self {
            collection: Request::new(api.resource_url()),
            client: api.into_client(),
            is_of_metadata: K::metadata_api(),
            resumes_after_expiry: false,
            next: Some(ListParams { limit: params.limit.or(Some(MAX_PAGE_ITEMS)), ..params }),
        }
    }

    /// Goes on from the same object in the present state when etcd has forgotten the list's snapshot, as it does after
    /// some minutes. No object is missed or seen twice, but no watch can follow such a list.
    #[must_use]
    pub fn resuming_after_expiry(self) -> Self {
        Self { resumes_after_expiry: true, ..self }
    }

    /// Whether the last page has been read, or a page has failed.
    pub fn has_ended(&self) -> bool {
        self.next.is_none()
    }

    /// Reads the next page, unless the list has ended.
    pub async fn next<T: DeserializeOwned>(&mut self) -> kube::Result<Option<Page<T>>> {
        let Some(mut params) = self.next.take() else { return Ok(None) };
        let mut reply = self.send(&params).await;
        if let Err(kube::Error::Api(status)) = &reply
            && status.code == 410
            && self.resumes_after_expiry
            && let Some(token) = status.metadata.as_ref().and_then(token_of)
        {
            params.continue_token = Some(token);
            reply = self.send(&params).await;
        }
        let text = reply?;
        let List { items, metadata } = serde_json::from_str(&text).map_err(kube::Error::SerdeError)?;
        let items: Vec<T> = items.unwrap_or_default();
        let fitting = (WANTED_PAGE_BYTES.saturating_mul(items.len().max(1)) / text.len().max(1)).max(1);
        let limit = u32::try_from(fitting).unwrap_or(u32::MAX).min(MAX_PAGE_ITEMS);
        self.next = token_of(&metadata).map(|token| params.limit(limit).continue_token(&token));
        let remaining = metadata.remaining_item_count.and_then(|count| count.try_into().ok());
        Ok(Some(Page {
            items,
            resource_version: metadata.resource_version.unwrap_or_default(),
            remaining: remaining.or(self.has_ended().then_some(0)),
        }))
    }

    async fn send(&self, params: &ListParams) -> kube::Result<String> {
        let request = if self.is_of_metadata {
            self.collection.list_metadata(params)
        } else {
            self.collection.list(params)
        };
        self.client.request_text(request.map_err(kube::Error::BuildRequest)?).await
    }
}

/// Parses an item of a list, and gives it its type, which those of a built-in kind do not say.
pub fn typed(item: &RawValue, api_version: &str, kind: &str) -> Option<Value> {
    let members: Map<String, Value> = serde_json::from_str(item.get()).ok()?;
    let own_type =
        [("apiVersion", api_version), ("kind", kind)].map(|(key, text)| (key.to_owned(), text.into()));
    Some(Value::Object(own_type.into_iter().chain(members).collect()))
}

fn token_of(metadata: &ListMeta) -> Option<String> {
    metadata.continue_.clone().filter(|token| !token.is_empty())
}

#[cfg(test)]
mod tests {
    use std::convert::identity;
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
    use serde_json::json;

    use super::*;

    /// Reads a list from a server that gives these replies in turn. Gives the outcome and the queries.
    async fn read_all(
        prepare: fn(Pages) -> Pages,
        replies: Vec<(u16, Value)>,
    ) -> (Result<usize, u16>, Vec<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, queries) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            for ((code, body), stream) in replies.into_iter().zip(listener.incoming()) {
                let (mut stream, body) = (stream.unwrap(), body.to_string());
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                sender.send(head[0].split(['?', ' ']).nth(2).unwrap().trim_matches('&').to_owned()).unwrap();
                let length = body.len();
                write!(
                    stream,
                    "HTTP/1.1 {code} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
                )
                .unwrap();
            }
        });
        let client = kube::Client::try_from(kube::Config::new(url.parse().unwrap())).unwrap();
        let pods = ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Pod"));
        let api = Api::<DynamicObject>::all_with(client, &pods);
        let (mut pages, mut items) = (prepare(Pages::new(api, ListParams::default().limit(20))), 0);
        let outcome = loop {
            match pages.next::<Value>().await {
                Ok(Some(page)) => items += page.items.len(),
                Ok(None) => break Ok(items),
                Err(kube::Error::Api(status)) => break Err(status.code),
                Err(error) => panic!("{error}"),
            }
        };
        (outcome, queries.try_iter().collect())
    }

    fn page(item: &str, token: &str) -> (u16, Value) {
        (200, json!({"metadata": {"continue": token}, "items": [item]}))
    }

    fn expired(token: &str) -> (u16, Value) {
        (
            410,
            json!({"code": 410, "reason": "Expired", "message": "too old", "metadata": {"continue": token}}),
        )
    }

    #[tokio::test]
    async fn an_expired_list_goes_on_with_the_token_of_the_refusal_or_fails() {
        let (outcome, queries) =
            read_all(Pages::resuming_after_expiry, vec![page("a", "old"), expired("new"), page("b", "")])
                .await;
        assert_eq!(outcome, Ok(2));
        assert_eq!(queries, ["limit=20", "limit=500&continue=old", "limit=500&continue=new"]);
        assert_eq!(
            read_all(Pages::resuming_after_expiry, vec![page("a", "old"), expired("")]).await.0,
            Err(410)
        );
    }

    #[tokio::test]
    async fn an_expired_list_that_a_watch_may_follow_fails() {
        assert_eq!(
            read_all(identity, vec![page("a", "old"), expired("new"), page("b", "")]).await.0,
            Err(410)
        );
    }

    #[tokio::test]
    async fn large_objects_come_in_short_pages() {
        let (_, queries) =
            read_all(identity, vec![page(&"x".repeat(1_000_000), "next"), page("b", "")]).await;
        assert_eq!(queries, ["limit=20", "limit=4&continue=next"]);
    }
}

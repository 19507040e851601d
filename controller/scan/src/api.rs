//! Calls to the API server, and lists in pages.

use std::time::Duration;

use kube::api::ListParams;
use kube::core::Request;
use serde::Deserialize;
use serde_json::value::RawValue;

/// The API server gives up on a call after a minute.
const TIME_FOR_A_CALL: Duration = Duration::from_secs(70);
/// Small, since the size of the objects is not known yet.
const FIRST_PAGE_ITEMS: u32 = 20;
const MAX_PAGE_ITEMS: u32 = 500;
const WANTED_PAGE_BYTES: usize = 4 << 20;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{}", .0.message)]
    Refused(Box<kube::core::Status>),
    #[error("{0}")]
    Other(String),
}

impl Fault {
    pub(crate) fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            Self::Other(_) => None,
        }
    }

    pub(crate) fn ends_the_scan(self, step: impl Into<String>) -> crate::Error {
        crate::Error::Cluster { step: step.into(), cause: self.to_string() }
    }
}

pub(crate) async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> Result<T, Fault> {
    match tokio::time::timeout(TIME_FOR_A_CALL, call).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(kube::Error::Api(status))) => Err(Fault::Refused(status)),
        Ok(Err(error)) => Err(Fault::Other(stile_controller::explain(&error))),
        Err(_) => Err(Fault::Other("the API server did not answer".to_owned())),
    }
}

pub(crate) async fn send(
    client: &kube::Client,
    request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
) -> Result<String, Fault> {
    in_time(client.request_text(request.map_err(|error| Fault::Other(error.to_string()))?)).await
}

/// The objects of a resource, in one namespace or in all.
pub(crate) fn collection(api_version: &str, plural: &str, namespace: Option<&str>) -> Request {
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let namespace = namespace.map(|name| format!("namespaces/{name}/")).unwrap_or_default();
    Request::new(format!("/{root}/{api_version}/{namespace}{plural}"))
}

/// A list that is read a few megabytes at a time.
pub(crate) struct Pages<'c> {
    client: &'c kube::Client,
    collection: Request,
    /// None after the last page.
    next: Option<ListParams>,
}

pub(crate) struct Page {
    pub(crate) items: Vec<Box<RawValue>>,
    /// How many come after these, if the API server says.
    pub(crate) remaining: Option<u64>,
}

#[derive(Deserialize)]
struct List {
    items: Option<Vec<Box<RawValue>>>,
    #[serde(default)]
    metadata: kube::core::ListMeta,
}

impl<'c> Pages<'c> {
    pub(crate) fn new(client: &'c kube::Client, collection: Request, labels: Option<&str>) -> Self {
        let first = ListParams { label_selector: labels.map(str::to_owned), ..ListParams::default() };
        Self { client, collection, next: Some(first.limit(FIRST_PAGE_ITEMS)) }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Page>, Fault> {
        let Some(mut params) = self.next.take() else { return Ok(None) };
        let mut reply = send(self.client, self.collection.list(&params)).await;
        // etcd forgets a snapshot after some minutes. The refusal then holds a token that goes on from
        // the same object in the present state, so none is missed or seen twice.
        if let Err(Fault::Refused(status)) = &reply
            && status.code == 410
            && let Some(token) = status.metadata.as_ref().and_then(token_of)
        {
            params.continue_token = Some(token);
            reply = send(self.client, self.collection.list(&params)).await;
        }
        let text = reply?;
        // The parser's own words could quote an object.
        let List { items, metadata } =
            serde_json::from_str(&text).map_err(|_| Fault::Other("the reply is not a list".to_owned()))?;
        let items = items.unwrap_or_default();
        let fitting = (WANTED_PAGE_BYTES.saturating_mul(items.len().max(1)) / text.len().max(1)).max(1);
        let limit = u32::try_from(fitting).unwrap_or(u32::MAX).min(MAX_PAGE_ITEMS);
        self.next = token_of(&metadata).map(|token| params.limit(limit).continue_token(&token));
        let remaining = metadata.remaining_item_count.and_then(|count| count.try_into().ok());
        Ok(Some(Page { items, remaining: remaining.or(self.next.is_none().then_some(0)) }))
    }
}

fn token_of(metadata: &kube::core::ListMeta) -> Option<String> {
    metadata.continue_.clone().filter(|token| !token.is_empty())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use serde_json::{Value, json};

    use super::*;

    /// Reads a list from a server that gives these replies in turn. Gives the outcome and the queries.
    async fn read_all(replies: Vec<(u16, Value)>) -> (Result<usize, String>, Vec<String>) {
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
        let (mut pages, mut items) = (Pages::new(&client, collection("v1", "pods", None), None), 0);
        let outcome = loop {
            match pages.next().await {
                Ok(Some(page)) => items += page.items.len(),
                Ok(None) => break Ok(items),
                Err(fault) => break Err(fault.to_string()),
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
        let (outcome, queries) = read_all(vec![page("a", "old"), expired("new"), page("b", "")]).await;
        assert_eq!(outcome, Ok(2));
        assert_eq!(queries, ["limit=20", "limit=500&continue=old", "limit=500&continue=new"]);
        assert_eq!(read_all(vec![page("a", "old"), expired("")]).await.0, Err("too old".to_owned()));
    }

    #[tokio::test]
    async fn large_objects_come_in_short_pages() {
        let (_, queries) = read_all(vec![page(&"x".repeat(1_000_000), "next"), page("b", "")]).await;
        assert_eq!(queries, ["limit=20", "limit=4&continue=next"]);
    }
}

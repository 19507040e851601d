//! Calls to the API server, and why they fail.

use std::time::Duration;

use kube::Api;
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::core::Request;
use serde_json::value::RawValue;
use stile_cluster::list::{Page, Pages};

/// The API server gives up on a call after a minute.
const TIME_FOR_A_CALL: Duration = Duration::from_secs(70);
/// The first page is small, since the size of the objects is not known yet.
const FIRST_PAGE_ITEMS: u32 = 20;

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
        // The parser's own words could quote an object.
        Ok(Err(kube::Error::SerdeError(_))) => Err(Fault::Other("the reply is not a list".to_owned())),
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

/// Begins a list of a resource, in one namespace or in all.
pub(crate) fn list(
    client: &kube::Client,
    resource: &ApiResource,
    namespace: Option<&str>,
    label_selector: Option<String>,
) -> Pages {
    let api: Api<DynamicObject> = match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, resource),
        None => Api::all_with(client.clone(), resource),
    };
    let params = ListParams { label_selector, ..ListParams::default() };
    Pages::new(api, params.limit(FIRST_PAGE_ITEMS)).resuming_after_expiry()
}

/// The items stay text, so that only one at a time is parsed.
pub(crate) async fn next_page(pages: &mut Pages) -> Result<Option<Page<Box<RawValue>>>, Fault> {
    in_time(pages.next()).await
}

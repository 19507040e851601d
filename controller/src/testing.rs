//! A client that needs no socket, for the tests that run on a paused clock.

use std::sync::{Arc, Mutex};

use http::{Method, Request, Response};
use kube::client::Body;
use serde_json::Value;

/// A client whose every call is answered by `answer`, from its method and its body. A refusal is its status code.
pub(crate) fn client(
    answer: impl FnMut(Method, Value) -> Result<Value, u16> + Send + 'static,
) -> kube::Client {
    let answer = Arc::new(Mutex::new(answer));
    let service = tower::service_fn(move |request: Request<Body>| {
        let answer = answer.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap_or_default();
            let (code, reply) = match answer.lock().unwrap()(head.method, body) {
                Ok(object) => (200, object),
                Err(code) => (code, serde_json::json!({"status": "Failure", "code": code})),
            };
            Response::builder().status(code).body(Body::from(reply.to_string().into_bytes()))
        }
    });
    kube::Client::new(service, "default")
}

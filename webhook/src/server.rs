//! The routes, and the settings of the two listeners.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Server;
use actix_web::http::StatusCode;
use actix_web::http::header::{ContentType, RETRY_AFTER};
use actix_web::web::{self, Data, Payload};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use futures::TryFutureExt;
use prometheus_client::registry::Registry;
use stile_engine::{Share, Stage};

use crate::admission::{self, Fault};
use crate::body::Reader;
use crate::slow_lane::SlowLane;
use crate::{Health, Identity, State, Webhook, binding};

/// The API server keeps idle connections for 90 s. If Stile closed one first, a call could race the close.
const KEEP_ALIVE: Duration = Duration::from_secs(120);
/// How long the API server waits when it does not say.
const DEFAULT_TIMEOUT_SECONDS: u64 = 10;
const MAX_TIMEOUT_SECONDS: u64 = 30;

/// Serves `/mutate`, `/validate` and its two parts, `/binding` and `/readyz` over TLS, once the result is awaited.
pub fn serve_admission(
    listener: TcpListener,
    identity: &Identity,
    webhook: Webhook,
) -> std::io::Result<Server> {
    let (health, reader) = (Data::new(webhook.health.clone()), Reader::new(webhook.max_review_bytes));
    let state = Data::new(State { webhook, reader, slow_lane: SlowLane::new()? });
    let app = move || {
        let stage = |stage, share| {
            web::post().to(move |state, request, payload| review((stage, share), state, request, payload))
        };
        App::new()
            .app_data(state.clone())
            .app_data(health.clone())
            .service(web::resource("/mutate").route(stage(Stage::Mutate, Share::All)))
            .service(web::resource("/validate").route(stage(Stage::Validate, Share::All)))
            .service(web::resource("/validate/enforced").route(stage(Stage::Validate, Share::Enforced)))
            .service(web::resource("/validate/tried").route(stage(Stage::Validate, Share::Tried)))
            .service(web::resource("/binding").post(bind))
            .service(web::resource("/readyz").get(ready))
    };
    let server = HttpServer::new(app).keep_alive(KEEP_ALIVE).h1_allow_half_closed(false).disable_signals();
    Ok(server.shutdown_timeout(MAX_TIMEOUT_SECONDS).listen_openssl(listener, identity.acceptor()?)?.run())
}

/// Serves `/metrics`, `/healthz` and `/readyz` over plain HTTP, once the result is awaited.
pub fn serve_probes(listener: TcpListener, health: Health, registry: Registry) -> std::io::Result<Server> {
    let (health, registry) = (Data::new(health), Data::new(registry));
    let app = move || {
        App::new()
            .app_data(health.clone())
            .app_data(registry.clone())
            .service(web::resource("/metrics").get(metrics))
            .service(web::resource("/healthz").get(|| async { "ok\n" }))
            .service(web::resource("/readyz").get(ready))
    };
    Ok(HttpServer::new(app).workers(1).disable_signals().shutdown_timeout(1).listen(listener)?.run())
}

async fn review(
    (stage, share): (Stage, Share),
    state: Data<State>,
    request: HttpRequest,
    payload: Payload,
) -> HttpResponse {
    let time = time_for_look_ups(request.query_string());
    let answer = state
        .reader
        .read(payload)
        .and_then(|body| admission::answer(Arc::clone(&state), (stage, share), body, time))
        .await;
    if answer.is_err() {
        state.webhook.metrics.count(stage, "unanswered");
    }
    respond(answer, &state.webhook.health)
}

async fn bind(state: Data<State>, request: HttpRequest, payload: Payload) -> HttpResponse {
    let answer = match state.reader.read(payload).await {
        Ok(body) => {
            binding::answer(&state.webhook, &body.bytes, time_for_look_ups(request.query_string())).await
        }
        Err(fault) => Err(fault),
    };
    respond(answer, &state.webhook.health)
}

fn respond(answer: Result<Vec<u8>, Fault>, health: &Health) -> HttpResponse {
    let mut response = HttpResponse::build(match answer {
        Ok(_) => StatusCode::OK,
        Err(Fault::Malformed(_)) => StatusCode::BAD_REQUEST,
        Err(Fault::TooLarge(_)) => StatusCode::PAYLOAD_TOO_LARGE,
        Err(Fault::Busy) => StatusCode::TOO_MANY_REQUESTS,
        Err(Fault::NotReady) => StatusCode::SERVICE_UNAVAILABLE,
        Err(Fault::Internal(_)) => StatusCode::INTERNAL_SERVER_ERROR,
    });
    if health.is_draining() {
        response.force_close();
    }
    let fault = match answer {
        Ok(reply) => return response.content_type(ContentType::json()).body(reply),
        Err(fault) => fault,
    };
    match &fault {
        // The parser's message may quote the review, so only its sender sees that.
        Fault::Malformed(_) => tracing::warn!("refused a malformed review"),
        // The API server then tries again, perhaps at another replica, rather than going on without the policies.
        Fault::NotReady | Fault::Busy => _ = response.insert_header((RETRY_AFTER, "1")).force_close(),
        fault => tracing::warn!(%fault, "cannot answer a review"),
    }
    response.content_type(ContentType::plaintext()).body(format!("{fault}\n"))
}

/// The API server says how long it will wait, rounded up to a second. What is left over is for the reply.
fn time_for_look_ups(query: &str) -> Duration {
    let seconds =
        query.split('&').find_map(|pair| pair.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
    let seconds = seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).clamp(1, MAX_TIMEOUT_SECONDS);
    Duration::from_millis(((seconds - 1) * 800).max(400))
}

async fn ready(health: Data<Health>) -> HttpResponse {
    match *health.policies.load() {
        _ if health.is_draining() => HttpResponse::ServiceUnavailable().body("Stile is stopping\n"),
        Some(_) => HttpResponse::Ok().body("ok\n"),
        None => HttpResponse::ServiceUnavailable().body(format!("{}\n", Fault::NotReady)),
    }
}

async fn metrics(registry: Data<Registry>) -> HttpResponse {
    let mut text = String::new();
    match prometheus_client::encoding::text::encode(&mut text, &registry) {
        Ok(()) => HttpResponse::Ok()
            .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
            .body(text),
        Err(error) => HttpResponse::InternalServerError().body(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_ups_end_well_before_the_api_server_gives_up() {
        let milliseconds = |query| time_for_look_ups(query).as_millis();
        assert_eq!(["timeout=10s", "", "timeout=soon"].map(milliseconds), [7200; 3]);
        assert_eq!(
            ["a=b&timeout=3s", "timeout=1s", "timeout=0s", "timeout=999s"].map(milliseconds),
            [1600, 400, 400, 23200]
        );
    }
}

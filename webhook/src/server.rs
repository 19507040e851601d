//! The routes, and the settings of the two listeners.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::body::BoxBody;
use actix_web::dev::{Server, Service};
use actix_web::http::header::{ALLOW, ContentType, RETRY_AFTER};
use actix_web::http::{ConnectionType, Method, StatusCode};
use actix_web::web::{self, Data, Payload};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use futures::TryFutureExt;
use prometheus_client::registry::Registry;

use crate::admission::{self, Fault};
use crate::body::Bodies;
use crate::connections::{self, Census};
use crate::pool::Pool;
use crate::routes::{Pending, Route};
use crate::slow_lane::SlowLane;
use crate::{Health, Identity, State, Webhook, binding};

/// How long the API server waits when it does not say.
const DEFAULT_TIMEOUT_SECONDS: u64 = 10;
const MAX_TIMEOUT_SECONDS: u64 = 30;
/// What all paused evaluations may hold together, and what an ordinary one holds at most.
const PAUSED_BYTES: usize = 128 << 20;
const FREE_PAUSED_BYTES: usize = 128 << 10;

/// Serves the routes for reviews, and `/readyz`, over TLS, once the result is awaited.
pub fn serve_admission(
    listener: TcpListener,
    identity: &Identity,
    webhook: Webhook,
) -> std::io::Result<Server> {
    let (health, bodies) = (Data::new(webhook.health.clone()), Bodies::new(webhook.max_review_bytes));
    let paused = Pool::new("the objects of requests in progress", PAUSED_BYTES, FREE_PAUSED_BYTES);
    let state = Data::new(State { webhook, bodies, paused, slow_lane: SlowLane::new()? });
    let census = Census::default();
    let counted = census.clone();
    let app = move || {
        let census = census.clone();
        App::new()
            .app_data(state.clone())
            .app_data(health.clone())
            .service(web::resource("/readyz").get(ready))
            .default_service(web::to(call))
            .wrap_fn(move |request, service| {
                let is_crowded = census.is_crowded();
                service.call(request).map_ok(move |mut response| {
                    if is_crowded {
                        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
                    }
                    response
                })
            })
    };
    connections::limit_stalled_writes(&listener)?;
    let workers = std::thread::available_parallelism().map_or(1, usize::from);
    let server = HttpServer::new(app)
        .workers(workers)
        .max_connections(connections::MAX_CONNECTIONS.div_ceil(workers))
        .on_connect(move |_, connection| drop(connection.insert(counted.member())))
        .tls_handshake_timeout(connections::HANDSHAKE_TIME)
        .client_request_timeout(connections::HEADER_TIME)
        .keep_alive(connections::IDLE_TIME)
        .h1_allow_half_closed(false)
        .disable_signals();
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
    connections::limit_stalled_writes(&listener)?;
    let server = HttpServer::new(app).workers(1).max_connections(connections::MAX_PROBE_CONNECTIONS);
    Ok(server.disable_signals().shutdown_timeout(1).listen(listener)?.run())
}

async fn call(state: Data<State>, request: HttpRequest, payload: Payload) -> HttpResponse {
    let (webhook, paths) = (&state.webhook, state.webhook.paths.as_deref());
    let path = request.path();
    let Some(route) = Route::parse(paths.map_or(path, |paths| paths.route_of(path))) else {
        return HttpResponse::NotFound().finish();
    };
    let is_served = match paths {
        Some(paths) => paths.serves(path).await,
        None => Some(true),
    };
    match is_served {
        Some(true) if request.method() == Method::POST => {}
        Some(true) => return HttpResponse::MethodNotAllowed().insert_header((ALLOW, "POST")).finish(),
        Some(false) => return HttpResponse::NotFound().finish(),
        None => return respond(Err(Fault::PathUnknown), &webhook.health),
    }

    let (pending, patience) = (Pending::begin(paths), patience(request.query_string()));
    let stage = if let Route::Review(call) = &route { Some(call.stage) } else { None };
    let body = state.bodies.read(&request, payload, patience).await;
    let has_arrived = body.is_ok();
    let answer = async {
        let (body, time) = (body?, time_for_look_ups(patience));
        state.bodies.send(match route {
            Route::Review(call) => admission::answer(Arc::clone(&state), call, body, time).await?,
            Route::Binding => binding::answer(webhook, &body.bytes, time).await?,
        })
    };
    let answer = answer.await;
    match &answer {
        Ok(_) => pending.answered(),
        // The API server sends nothing malformed, and a replica that starts brings a new path in any case.
        Err(Fault::Malformed(_) | Fault::NotReady) if has_arrived => pending.disregard(),
        Err(_) => drop(pending),
    }
    if let (Err(_), Some(stage)) = (&answer, stage) {
        webhook.metrics.count(stage, "unanswered");
    }
    respond(answer, &webhook.health)
}

fn respond(answer: Result<BoxBody, Fault>, health: &Health) -> HttpResponse {
    let mut response = HttpResponse::build(match answer {
        Ok(_) => StatusCode::OK,
        Err(Fault::Malformed(_)) => StatusCode::BAD_REQUEST,
        Err(Fault::TooLarge(_)) => StatusCode::PAYLOAD_TOO_LARGE,
        Err(Fault::Late(_)) => StatusCode::REQUEST_TIMEOUT,
        Err(Fault::Busy(..)) => StatusCode::TOO_MANY_REQUESTS,
        Err(Fault::NotReady | Fault::PathUnknown) => StatusCode::SERVICE_UNAVAILABLE,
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
        Fault::NotReady | Fault::PathUnknown | Fault::Busy(..) => {
            _ = response.insert_header((RETRY_AFTER, "1")).force_close()
        }
        fault => tracing::warn!(%fault, "cannot answer a review"),
    }
    response.content_type(ContentType::plaintext()).body(format!("{fault}\n"))
}

/// The API server says how long it will wait, rounded up to a second.
fn patience(query: &str) -> Duration {
    let seconds =
        query.split('&').find_map(|pair| pair.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
    Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).clamp(1, MAX_TIMEOUT_SECONDS))
}

/// What is left over is for the reply.
fn time_for_look_ups(patience: Duration) -> Duration {
    Duration::from_millis((patience.as_secs().saturating_sub(1) * 800).max(400))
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
        let milliseconds = |query| time_for_look_ups(patience(query)).as_millis();
        assert_eq!(["timeout=10s", "", "timeout=soon"].map(milliseconds), [7200; 3]);
        assert_eq!(
            ["a=b&timeout=3s", "timeout=1s", "timeout=0s", "timeout=999s"].map(milliseconds),
            [1600, 400, 400, 23200]
        );
    }
}

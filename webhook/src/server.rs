//! The two listeners, and their HTTP handlers.

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::body::BoxBody;
use actix_web::dev::{Server, Service};
use actix_web::http::header::{ALLOW, ContentType, RETRY_AFTER};
use actix_web::http::{ConnectionType, Method, StatusCode};
use actix_web::web::{self, Data, Payload};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use futures::TryFutureExt;
use prometheus_client::registry::Registry;

use crate::body::{Bodies, Reply};
use crate::connections::{self, Connections};
use crate::deadlines::{Deadlines, MAX_TIMEOUT_SECONDS};
use crate::error::{CallError, internal};
use crate::executors::Executors;
use crate::fair_queue::FairQueue;
use crate::pending::PendingCall;
use crate::pool::Pool;
use crate::routes::Route;
use crate::{Capacity, Health, Identity, State, Webhook, admission, binding, generation};

/// What all paused evaluations may hold together, and what an ordinary one holds at most.
const PAUSED_BYTES: usize = 192 << 20;
const FREE_PAUSED_BYTES: usize = 128 << 10;

/// Serves the routes for reviews, and `/readyz`, over TLS, once the result is awaited.
pub fn serve_admission(
    listener: TcpListener,
    identity: &Identity,
    webhook: Webhook,
    capacity: Capacity,
) -> std::io::Result<Server> {
    let (health, Capacity { workers, connections, calls, .. }) =
        (Data::new(webhook.health.clone()), capacity);
    let paused = format!("the objects of requests in progress may take {PAUSED_BYTES} bytes");
    let calls_to = |whom| Pool::new(format!("{calls} calls to {whom} may be under way"), calls, 0);
    let state = Data::new(State {
        bodies: Bodies::new(webhook.max_review_bytes),
        connections: Connections::new(connections),
        paused: Pool::new(paused, PAUSED_BYTES, FREE_PAUSED_BYTES),
        cluster_calls: calls_to("the API server"),
        http_calls: calls_to("services"),
        registry_calls: calls_to("registries"),
        executors: Executors::new()?,
        webhook,
    });
    let counting = state.clone();
    let app = move || {
        let state = state.clone();
        App::new()
            .app_data(state.clone())
            .app_data(health.clone())
            .app_data(Data::from(FairQueue::new(1)))
            .service(web::resource("/readyz").get(ready))
            .default_service(web::to(handle_call))
            .wrap_fn(move |request, service| {
                let state = state.clone();
                service.call(request).map_ok(move |mut response| {
                    if state.connections.are_crowded() {
                        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
                    }
                    response
                })
            })
    };
    connections::limit_stalled_writes(&listener)?;
    let server = HttpServer::new(app)
        .workers(workers)
        .max_connections(connections.div_ceil(workers))
        .on_connect(move |_, connection| drop(connection.insert(counting.connections.count_one())))
        .tls_handshake_timeout(connections::HANDSHAKE_TIME)
        .client_request_timeout(connections::HEADER_TIME)
        .keep_alive(connections::IDLE_TIME)
        .h1_allow_half_closed(false)
        .disable_signals();
    Ok(server.shutdown_timeout(MAX_TIMEOUT_SECONDS).listen_openssl(listener, identity.acceptor()?)?.run())
}

/// Serves `/metrics`, `/healthz` and `/readyz` over plain HTTP, once the result is awaited.
pub fn serve_probes(
    listener: TcpListener,
    health: Health,
    registry: Registry,
    capacity: Capacity,
) -> std::io::Result<Server> {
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
    let server = HttpServer::new(app).workers(1).max_connections(capacity.probe_connections);
    Ok(server.disable_signals().shutdown_timeout(1).listen(listener)?.run())
}

/// Handles every call from the API server: finds its route, reads its review, and answers.
async fn handle_call(
    state: Data<State>,
    worker: Data<FairQueue>,
    request: HttpRequest,
    payload: Payload,
) -> HttpResponse {
    let deadlines = Deadlines::from_now(request.query_string());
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
        None => return respond(Err(CallError::PathUnknown), &webhook.health),
    }

    let mut pending = PendingCall::begin(Arc::clone(&state), route.clone(), deadlines);
    let answer = async {
        let body =
            state.bodies.read(&request, payload, &mut pending.head, &state.connections, deadlines).await?;
        // A call that lay unread until its caller gave up arrives together with the end of its connection. The server
        // acts on that only once this has waited, and a reply would count as delivered.
        tokio::task::spawn_local(async {}).await.map_err(internal)?;
        let flow = pending.head.flow();
        match route {
            Route::Review(call) => admission::answer(&state, &worker, call, body, flow, deadlines).await,
            Route::Generation => Reply::new(generation::answer(&body.bytes)?, body.reservation),
            Route::Background { is_for_tenants } => {
                Reply::new(crate::background::answer(webhook, &body.bytes, is_for_tenants)?, body.reservation)
            }
            Route::Binding => {
                Reply::new(binding::answer(&state, &body.bytes, &flow, deadlines).await?, body.reservation)
            }
        }
    };
    let answer = answer.await;
    respond(pending.end(answer), &webhook.health)
}

fn respond(answer: Result<BoxBody, CallError>, health: &Health) -> HttpResponse {
    let mut response = HttpResponse::build(match answer {
        Ok(_) => StatusCode::OK,
        Err(CallError::Malformed(_) | CallError::HungUp) => StatusCode::BAD_REQUEST,
        Err(CallError::TooLarge(_)) => StatusCode::PAYLOAD_TOO_LARGE,
        Err(CallError::Late(_)) => StatusCode::REQUEST_TIMEOUT,
        Err(CallError::Busy(_) | CallError::Overdue) => StatusCode::TOO_MANY_REQUESTS,
        Err(CallError::NotReady | CallError::PathUnknown) => StatusCode::SERVICE_UNAVAILABLE,
        Err(CallError::Internal(_)) => StatusCode::INTERNAL_SERVER_ERROR,
    });
    if health.is_draining() {
        response.force_close();
    }
    let error = match answer {
        Ok(reply) => return response.content_type(ContentType::json()).body(reply),
        Err(error) => error,
    };
    // The API server then tries again, perhaps at another replica, rather than going on without the policies.
    if matches!(error, CallError::NotReady | CallError::PathUnknown | CallError::Busy(_) | CallError::Overdue)
    {
        response.insert_header((RETRY_AFTER, "1")).force_close();
    }
    response.content_type(ContentType::plaintext()).body(format!("{error}\n"))
}

async fn ready(health: Data<Health>) -> HttpResponse {
    match *health.policies.load() {
        _ if health.is_draining() => HttpResponse::ServiceUnavailable().body("Stile is stopping\n"),
        Some(_) => HttpResponse::Ok().body("ok\n"),
        None => HttpResponse::ServiceUnavailable().body(format!("{}\n", CallError::NotReady)),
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

//! An HTTP service on loopback for policies to call. Its routes are the ways in which one can behave.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Query};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use openssl::ssl::SslAcceptorBuilder;
use serde_json::{Value, json};

/// What every token, and every body that is not JSON, holds. It must show up in no message or log.
pub const CANARY: &str = "canary";

/// An HTTP service on loopback, which stops when this is dropped.
///
/// | route | answer |
/// |---|---|
/// | `/login` | a token that lasts an hour, for `user` with the password `canary-password` |
/// | `/private` | 401 unless the bearer token is good |
/// | `/redirect?status=N&to=URL` | a redirect, by default to itself |
/// | `/slow`, `/broken`, `/huge` | none for 20 s; 500 with text; 2 MiB of JSON |
/// | `/status?code=N` | that status, with a JSON object |
/// | `/zeros?thousands=N` | `{"value": "zeros"}`, with a list of that many beside it |
/// | any other | `{"value": "PATH"}` |
pub struct Service {
    /// The address of the service, as `IP:PORT`.
    pub host: String,
    /// The base of its routes.
    pub url: String,
    state: Data<Mutex<State>>,
    handle: ServerHandle,
}

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    expiries: HashMap<String, SystemTime>,
}

impl Service {
    /// Starts one, with TLS if an acceptor is given.
    pub fn start(tls: Option<SslAcceptorBuilder>) -> anyhow::Result<Self> {
        Self::start_on(Ipv4Addr::LOCALHOST.into(), tls)
    }

    /// Starts the service on another address of this machine, for a Stile that runs in a Pod.
    pub fn start_on(address: IpAddr, tls: Option<SslAcceptorBuilder>) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((address, 0))?;
        let host = listener.local_addr()?.to_string();
        let url = format!("{}://{host}", if tls.is_some() { "https" } else { "http" });
        let state = Data::new(Mutex::new(State::default()));
        let shared = state.clone();
        let server =
            HttpServer::new(move || App::new().app_data(shared.clone()).default_service(web::to(answer)));
        let server = server.workers(1).disable_signals();
        let server = match tls {
            Some(acceptor) => server.listen_openssl(listener, acceptor)?.run(),
            None => server.listen(listener)?.run(),
        };
        let handle = server.handle();
        std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Ok(Self { host, url, state, handle })
    }

    /// The `method`, `target`, `headers` and `body` of each request so far whose target starts like this.
    pub fn requests(&self, start: &str) -> Vec<Value> {
        let is_wanted = |request: &&Value| {
            request.get("target").and_then(Value::as_str).is_some_and(|target| target.starts_with(start))
        };
        lock(&self.state).requests.iter().filter(is_wanted).cloned().collect()
    }

    /// Ends every token before its time.
    pub fn revoke_tokens(&self) {
        for expiry in lock(&self.state).expiries.values_mut() {
            *expiry = UNIX_EPOCH;
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // The command is sent at once. The future only waits for it to be carried out.
        drop(self.handle.stop(false));
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn answer(
    request: HttpRequest,
    query: Query<HashMap<String, String>>,
    body: String,
    state: Data<Mutex<State>>,
) -> HttpResponse {
    let header =
        |name: &str| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let headers: Value =
        request.headers().keys().map(|name| (name.as_str(), header(name.as_str()))).collect();
    let target = request.uri().to_string();
    lock(&state).requests.push(
        json!({"method": request.method().as_str(), "target": target, "headers": headers, "body": body}),
    );

    let number =
        |name: &str, default: u16| query.get(name).and_then(|text| text.parse().ok()).unwrap_or(default);
    let credentials = openssl::base64::encode_block(format!("user:{CANARY}-password").as_bytes());
    let is_good =
        |token: &str| lock(&state).expiries.get(token).is_some_and(|expiry| *expiry > SystemTime::now());
    match request.path() {
        "/login"
            if request.method() == "POST" && header("authorization") == format!("Basic {credentials}") =>
        {
            let expiry = SystemTime::now() + Duration::from_secs(3600);
            let mut state = lock(&state);
            let token = format!("{CANARY}-token-{}", state.expiries.len());
            state.expiries.insert(token.clone(), expiry);
            let expire_at = expiry.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
            HttpResponse::Ok().json(json!({"token": token, "expireAt": expire_at}))
        }
        "/private" if header("authorization").strip_prefix("Bearer ").is_some_and(is_good) => {
            HttpResponse::Ok().json(json!({"value": "private"}))
        }
        "/login" | "/private" => HttpResponse::Unauthorized().body(format!("{CANARY}: who are you?")),
        "/redirect" => HttpResponse::build(StatusCode::from_u16(number("status", 302)).unwrap_or_default())
            .insert_header(("location", query.get("to").unwrap_or(&target).as_str()))
            .finish(),
        "/status" => HttpResponse::build(StatusCode::from_u16(number("code", 200)).unwrap_or_default())
            .json(json!({"value": "given", "detail": CANARY})),
        "/slow" => {
            tokio::time::sleep(Duration::from_secs(20)).await;
            HttpResponse::Ok().finish()
        }
        "/broken" => HttpResponse::InternalServerError().body(format!("{CANARY}: stack trace")),
        "/huge" => HttpResponse::Ok().json(json!({"value": CANARY.repeat((2 << 20) / CANARY.len())})),
        "/zeros" => {
            let zeros = "0,".repeat(1000 * usize::from(number("thousands", 1)));
            HttpResponse::Ok().body(format!(r#"{{"value": "zeros", "zeros": [{zeros}0]}}"#))
        }
        path => HttpResponse::Ok().insert_header(("x-served-by", "test")).json(json!({"value": path})),
    }
}

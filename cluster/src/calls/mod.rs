//! How long a call to the API server may take, and when it is sent again.

#[cfg(test)]
mod tests;

use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use http::request::Parts;
use http::{Method, Request, Response, StatusCode, header};
use hyper::body::{Bytes, Frame, Incoming};
use kube::client::Body;
use tokio::time::{Instant, Sleep, sleep, timeout, timeout_at};
use tower::BoxError;

use crate::net::{self, Connector, Pool};

/// The head of a reply may take this long with any retries, and then so may each piece of its body.
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// The head of a page of a list may take this long. The API server itself gives up after a minute.
const PAGE_TIME: Duration = Duration::from_secs(65);
/// A call is repeated at most as often as client-go repeats one.
const MAX_RETRIES: usize = 10;
/// A call that waits this long may be on a dead connection. It is short, so that a look-up has time for another.
const SUSPICION_TIME: Duration = Duration::from_millis(1500);
/// For this long after an answer that was only slow, a read waits as long again before it is repeated. Otherwise
/// an API server that is short of time would get every read twice.
const SLOW_SPELL: Duration = Duration::from_secs(10);
/// A client certificate is fetched anew at most this often.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(5);

tokio::task_local! {
    static CALL_TIMEOUT: Duration;
}

/// Has each call that `calls` makes fail once the API server has kept it waiting for `call_timeout`.
pub fn with_call_timeout<F: Future>(call_timeout: Duration, calls: F) -> impl Future<Output = F::Output> {
    CALL_TIMEOUT.scope(call_timeout, calls)
}

/// Makes a connector with the client certificate of the moment. It may run a program.
pub(crate) type Renewal = Arc<dyn Fn() -> Result<Connector, BoxError> + Send + Sync>;

pub(crate) struct Calls {
    /// There is no renewal if the certificate cannot change.
    renewal: Option<Renewal>,
    state: Mutex<State>,
}

struct State {
    connector: Connector,
    pool: Arc<Pool>,
    last_slow_answer: Option<Instant>,
    last_renewal: Option<Instant>,
}

impl Calls {
    pub(crate) fn new(connector: Connector, renewal: Option<Renewal>) -> Self {
        let pool = Arc::new(net::pool(connector.clone()));
        Self {
            renewal,
            state: Mutex::new(State { connector, pool, last_slow_answer: None, last_renewal: None }),
        }
    }

    pub(crate) async fn send(&self, request: Request<Body>) -> Result<Response<TimedBody>, BoxError> {
        let (head, body) = request.into_parts();
        let call = Call { head, body: body.collect_bytes().await? };
        let call_timeout = CALL_TIMEOUT.try_get().unwrap_or(Duration::MAX);
        let is_watch = matches!(call.parameter("watch"), Some("true" | "1"));
        let is_page = !is_watch && call.parameter("limit").is_some();
        let time = call_timeout.min(if is_page { PAGE_TIME } else { ANSWER_TIME });
        let deadline = Instant::now() + time;
        let reply = timeout_at(deadline, self.with_retries(&call, deadline)).await;
        let reply = reply.map_err(|_| format!("the API server did not answer within {time:.1?}"))?;
        let reply = reply.map_err(|error| net::root_cause(&error).to_string())?;
        // A watch is silent while nothing changes, so whoever reads it must check that it is alive.
        let limit = (!is_watch || !reply.status().is_success()).then_some(call_timeout.min(ANSWER_TIME));
        Ok(reply.map(|body| TimedBody { body, limit, waiting: None }))
    }

    /// A refusal that asks for a wait past the deadline is the answer.
    async fn with_retries(&self, call: &Call, deadline: Instant) -> Outcome {
        for _ in 0..MAX_RETRIES {
            let reply = self.on_a_live_connection(call).await?;
            if reply.status() == StatusCode::UNAUTHORIZED && self.renew().await.is_some() {
                continue;
            }
            let time_left = deadline.saturating_duration_since(Instant::now());
            let Some(wait) = retry_after(&reply).filter(|wait| *wait < time_left) else { return Ok(reply) };
            drop(reply);
            sleep(wait).await;
        }
        self.on_a_live_connection(call).await
    }

    /// HTTP/1.1 cannot tell a dead connection from a slow answer, and connections mostly die together. So at the
    /// first doubt all idle ones are dropped, and a read is also sent on a new one.
    async fn on_a_live_connection(&self, call: &Call) -> Outcome {
        let pool = self.state().pool.clone();
        let mut first = pin!(call.send(&pool));
        let broken = match timeout(SUSPICION_TIME, &mut first).await {
            Ok(Err(error)) if !error.is_connect() => Some(error),
            Ok(outcome) => return outcome,
            Err(_) => None,
        };
        let new_pool = self.replace(&pool);
        match (broken, call.changes_nothing()) {
            (Some(error), false) => return Err(error),
            (Some(_), true) => return call.send(&new_pool).await,
            (None, false) => return first.await,
            (None, true) => {}
        }
        let second = async {
            if self.state().last_slow_answer.is_some_and(|at| at.elapsed() < SLOW_SPELL) {
                sleep(SLOW_SPELL).await;
            }
            call.send(&new_pool).await
        };
        tokio::select! {
            Ok(reply) = first => {
                self.state().last_slow_answer = Some(Instant::now());
                Ok(reply)
            }
            outcome = second => outcome,
        }
    }

    /// A connection keeps the certificate that it was opened with, so all are replaced. None if nothing was renewed.
    async fn renew(&self) -> Option<()> {
        let renewal = self.renewal.clone()?;
        {
            let last = &mut self.state().last_renewal;
            if last.is_some_and(|at| at.elapsed() < RENEWAL_INTERVAL) {
                return None;
            }
            *last = Some(Instant::now());
        }
        let connector = tokio::task::spawn_blocking(move || renewal()).await.ok()?.ok()?;
        let mut state = self.state();
        (state.pool, state.connector) = (Arc::new(net::pool(connector.clone())), connector);
        Some(())
    }

    /// A pool that has none of the connections of `suspect`.
    fn replace(&self, suspect: &Arc<Pool>) -> Arc<Pool> {
        let mut state = self.state();
        if Arc::ptr_eq(&state.pool, suspect) {
            state.pool = Arc::new(net::pool(state.connector.clone()));
        }
        state.pool.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

type Outcome = Result<Response<Incoming>, hyper_util::client::legacy::Error>;

/// A request that can be sent more than once.
struct Call {
    head: Parts,
    body: Bytes,
}

impl Call {
    async fn send(&self, pool: &Pool) -> Outcome {
        pool.request(Request::from_parts(self.head.clone(), self.body.clone().into())).await
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.head.uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// An access review is posted, but only asks.
    fn changes_nothing(&self) -> bool {
        self.head.method == Method::GET || self.head.uri.path().contains("/apis/authorization.k8s.io/")
    }
}

/// The wait that a refusal asks for. A 503 that asks for none most likely comes from an aggregated API that is down,
/// and will be for a while.
fn retry_after(reply: &Response<Incoming>) -> Option<Duration> {
    let is_passing = reply.status() == StatusCode::TOO_MANY_REQUESTS || reply.status().is_server_error();
    let seconds = reply.headers().get(header::RETRY_AFTER).filter(|_| is_passing)?;
    seconds.to_str().ok()?.parse().ok().map(Duration::from_secs)
}

/// A body that fails when its reader has waited too long for the next piece. The whole may take any time.
pub(crate) struct TimedBody {
    body: Incoming,
    limit: Option<Duration>,
    waiting: Option<Pin<Box<Sleep>>>,
}

impl hyper::body::Body for TimedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) {
            self.waiting = None;
            return Poll::Ready(frame.map(|frame| Ok(frame?)));
        }
        let Some(limit) = self.limit else { return Poll::Pending };
        let waited = self.waiting.get_or_insert_with(|| Box::pin(sleep(limit))).as_mut().poll(context);
        waited.map(|()| Some(Err(format!("the API server's reply stalled for {limit:.1?}").into())))
    }
}

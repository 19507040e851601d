//! The look-ups of one call, within its namespace's share of the connections that they need.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use stile_engine::model::{
    ClusterCall, Found, HttpCall, ImageQuery, LookupError, Lookups, ObjectQuery, Requester, Tenancy,
};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::State;
use crate::executors::{Job, Stopwatch};
use crate::pool::Pool;

/// A call that has lost less time than this has lost nothing that is worth a denial.
const MIN_LOST_TIME: Duration = Duration::from_millis(250);

pub(crate) struct CallLookups<'c> {
    state: &'c Arc<State>,
    job: &'c Arc<Job>,
    /// How long the look-ups of the tenant's policies have taken.
    tenants_time: Stopwatch,
    were_cut_short: AtomicBool,
}

impl<'c> CallLookups<'c> {
    pub(crate) fn new(state: &'c Arc<State>, job: &'c Arc<Job>) -> Self {
        Self { state, job, tenants_time: Stopwatch::default(), were_cut_short: AtomicBool::new(false) }
    }

    /// Whether a look-up ran out of time because a queue or the tenant's own look-ups had taken much of the time. A
    /// tenant can bring that about, so it must not count as the kind of failure after which a rule that fails open is
    /// skipped.
    pub(crate) fn were_cut_short(&self) -> bool {
        self.were_cut_short.load(Ordering::Relaxed)
    }

    /// `look_up` begins once `pool` has room for it, and is given the call's time for look-ups.
    async fn make<T: Send + 'static, F: Future<Output = Result<T, LookupError>> + Send>(
        &self,
        pool: &Arc<Pool>,
        tenancy: &Tenancy,
        look_up: impl FnOnce(Arc<State>, Tenancy, Range<Instant>) -> F + Send + 'static,
    ) -> Result<T, LookupError> {
        let (started, deadlines) = (Instant::now(), self.job.deadlines);
        let (state, job, pool, own_tenancy) =
            (self.state.clone(), self.job.clone(), pool.clone(), tenancy.clone());
        let answer = run_as_a_task(Box::pin(async move {
            let room = pool.wait_for(&job.flow, 1, deadlines.waiting).await;
            job.held_up.add_since(started);
            let _room = room.map_err(|full| LookupError(full.to_string()))?;
            look_up(state, own_tenancy, deadlines.start..deadlines.waiting).await
        }));
        let answer = answer.await;

        let mut lost = self.job.held_up.total();
        match tenancy {
            Tenancy::Cluster => lost += self.tenants_time.total(),
            Tenancy::Namespace(_) => self.tenants_time.add_since(started),
        }
        let ran_out = answer.is_err() && started.elapsed() >= (deadlines.waiting - started) / 2;
        if ran_out && lost > MIN_LOST_TIME.max((deadlines.waiting - deadlines.start) / 4) {
            self.were_cut_short.store(true, Ordering::Relaxed);
        }
        answer
    }
}

/// A look-up that has to wait goes on as a task of its own, which ends when this future is dropped. Within its
/// evaluation it would need a turn for each step, and meanwhile run out of time, or hold up others that wait for the
/// same login.
async fn run_as_a_task<T: Send + 'static>(
    mut look_up: BoxFuture<'static, Result<T, LookupError>>,
) -> Result<T, LookupError> {
    if let Some(answer) = (&mut look_up).now_or_never() {
        return answer;
    }
    let answer = JoinSet::from_iter([look_up]).join_next().await.and_then(Result::ok);
    answer.unwrap_or_else(|| Err(LookupError("Stile is stopping".to_owned())))
}

impl Lookups for CallLookups<'_> {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        let query = query.clone();
        Box::pin(self.make(&self.state.cluster_calls, tenancy, |state, tenancy, time| async move {
            state.webhook.resolver.during(time).object(&tenancy, &query).await
        }))
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        let call = call.clone();
        Box::pin(self.make(&self.state.cluster_calls, tenancy, |state, tenancy, time| async move {
            state.webhook.resolver.during(time).cluster(&tenancy, &call).await
        }))
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        let requester = requester.clone();
        Box::pin(self.make(&self.state.cluster_calls, tenancy, |state, tenancy, time| async move {
            state.webhook.resolver.during(time).roles(&tenancy, &requester).await
        }))
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let call = call.clone();
        Box::pin(self.make(&self.state.http_calls, tenancy, |state, tenancy, time| async move {
            state.webhook.resolver.during(time).http(&tenancy, &call).await
        }))
    }

    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found> {
        let query = query.clone();
        Box::pin(self.make(&self.state.registry_calls, tenancy, |state, tenancy, time| async move {
            state.webhook.resolver.during(time).image(&tenancy, &query).await
        }))
    }
}

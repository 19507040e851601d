//! How the look-ups of one request share its time.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_engine::model::{
    ClusterCall, Found, HttpCall, ImageQuery, LookupError, Lookups, ObjectQuery, Requester, Tenancy,
};
use tokio::time::{Instant, timeout};

use crate::Resolver;

/// The time that a look-up is given even when slow services have used up the request's time.
const MIN_TIME_FOR_A_LOOK_UP: Duration = Duration::from_millis(250);

impl Resolver {
    /// The look-ups of one request, which have `time` together. Quick look-ups may go a little past that time.
    pub fn within(&self, time: Duration) -> impl Lookups {
        let now = Instant::now();
        self.during(now..now + time)
    }

    /// The look-ups of one request, whose `time` has begun already. Quick look-ups may go a little past its end.
    pub fn during(&self, time: Range<Instant>) -> impl Lookups {
        RequestLookups { resolver: self, deadline: time.end, grace: (time.end - time.start) / 8 }
    }
}

struct RequestLookups<'r> {
    resolver: &'r Resolver,
    deadline: Instant,
    /// How far past the deadline the platform's calls may go.
    grace: Duration,
}

impl RequestLookups<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// How long one call may wait for an answer. That is never all that is left, so that what hangs leaves time for the
    /// rules that do not need it. One rule may make many calls, so even the platform's minimum has an end.
    fn share(&self, tenancy: &Tenancy) -> Duration {
        let share = self.time_left() * 3 / 4;
        let grace_left = (self.deadline + self.grace).saturating_duration_since(Instant::now());
        if *tenancy == Tenancy::Cluster { share.max(MIN_TIME_FOR_A_LOOK_UP.min(grace_left)) } else { share }
    }

    async fn in_time<T>(
        &self,
        source: &'static str,
        time: Duration,
        look_up: impl Future<Output = Result<T, LookupError>>,
        was_found: fn(&T) -> bool,
    ) -> Result<T, LookupError> {
        let started = Instant::now();
        let late = |_| Err(LookupError("the request's time ran out during this call".to_owned()));
        let answer = timeout(time, look_up).await.unwrap_or_else(late);
        self.resolver.metrics.record(source, answer.as_ref().ok().map(was_found), started.elapsed());
        answer
    }
}

impl Lookups for RequestLookups<'_> {
    fn object<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        let time = self.share(tenancy).max(MIN_TIME_FOR_A_LOOK_UP);
        Box::pin(self.in_time("cluster", time, self.resolver.object(tenancy, query), Option::is_some))
    }

    fn cluster<'a>(&'a self, tenancy: &'a Tenancy, call: &'a ClusterCall) -> BoxFuture<'a, Found> {
        // A long list of the platform's may take all the time, as long as its pages keep coming.
        let share = self.share(tenancy);
        let time = if *tenancy == Tenancy::Cluster { share.max(self.time_left()) } else { share };
        Box::pin(self.in_time("cluster", time, self.resolver.cluster(tenancy, call, share), Option::is_some))
    }

    fn roles<'a>(
        &'a self,
        tenancy: &'a Tenancy,
        requester: &'a Requester,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        let time = self.share(tenancy).max(MIN_TIME_FOR_A_LOOK_UP);
        Box::pin(self.in_time("cluster", time, self.resolver.roles(tenancy, requester), |_| true))
    }

    fn http<'a>(&'a self, tenancy: &'a Tenancy, call: &'a HttpCall) -> BoxFuture<'a, Found> {
        let time = self.share(tenancy);
        Box::pin(self.in_time("http", time, self.resolver.http(tenancy, call), Option::is_some))
    }

    fn image<'a>(&'a self, tenancy: &'a Tenancy, query: &'a ImageQuery) -> BoxFuture<'a, Found> {
        let time = self.share(tenancy);
        Box::pin(self.in_time("registry", time, self.resolver.image(tenancy, query), Option::is_some))
    }
}

//! Makes the look-ups that a step has stopped for.

use futures::future::join_all;

use super::Context;
use crate::model::{Found, Lookup, Tenancy};
use crate::step::LookupCache;

/// How many look-ups of one call may be under way together.
const MAX_IN_FLIGHT: usize = 8;

impl Context<'_> {
    /// Makes the look-ups, and says how many. It stops early after a failure, which most likely ends the rule.
    pub(crate) async fn fetch(
        self,
        tenancy: &Tenancy,
        wanted: Vec<Lookup>,
        cache: &mut LookupCache,
    ) -> usize {
        let (mut wanted, mut count, mut has_failed) = (wanted.into_iter(), 0, false);
        while !has_failed && wanted.len() > 0 {
            let batch: Vec<_> = wanted.by_ref().take(MAX_IN_FLIGHT).collect();
            let replies = join_all(batch.iter().map(|lookup| look_up(self, tenancy, lookup))).await;
            count += batch.len();
            for (lookup, found) in batch.into_iter().zip(replies) {
                has_failed |= !cache.insert(tenancy, lookup, found, self.yield_signal);
            }
        }
        count
    }
}

async fn look_up(context: Context<'_>, tenancy: &Tenancy, lookup: &Lookup) -> Found {
    match lookup {
        Lookup::Object(query) => context.lookups.object(tenancy, query).await,
        Lookup::Cluster(call) => context.lookups.cluster(tenancy, call).await,
        Lookup::Roles(requester) => context.lookups.roles(tenancy, requester).await.map(Some),
        Lookup::Http(call) => context.lookups.http(tenancy, call).await,
        Lookup::Image(query) => context.lookups.image(tenancy, query).await,
    }
}

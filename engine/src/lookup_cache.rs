//! The look-ups of one call. Each is made once, so that every rule sees the same answer.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value;
use stile_api::normalized::Reach;

use crate::{ClusterCall, Context, Found, HttpCall, LookupError, ObjectQuery, Requester, footprint};

/// Each may cost a call to the API server, and another attempt at the step.
pub(crate) const MAX_LOOK_UPS_PER_STEP: usize = 256;
/// For all the answers that the policies of one reach get in one call, as they are held in memory.
const MAX_ANSWER_BYTES: usize = 64 << 20;
/// How many look-ups of one call may be under way together.
const MAX_IN_FLIGHT: usize = 8;

/// Something that a step needs from outside the request.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lookup {
    Object(ObjectQuery),
    Cluster(ClusterCall),
    Roles(Requester),
    Http(Box<HttpCall>),
}

impl Lookup {
    /// Whether it changes nothing, and so may be made before it is certain that the rule comes to it.
    pub(crate) fn is_read_only(&self) -> bool {
        !matches!(self, Self::Http(call) if call.method != "GET")
    }

    /// About how much text hashing it goes through.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Object(_) | Self::Roles(_) => 0,
            Self::Cluster(call) => call.path.0.len() + call.body.as_ref().map_or(0, |body| body.0.len()),
            Self::Http(call) => {
                let texts = call.headers.values().chain(&call.body).chain([&call.url]);
                texts.map(|text| text.0.len()).sum()
            }
        }
    }
}

/// Answers are kept by reach, or a tenant could read what the platform had looked up.
pub(crate) struct LookupCache<'a> {
    context: Context<'a>,
    by_reach: HashMap<Reach, Answers>,
}

#[derive(Default)]
struct Answers {
    found: HashMap<Lookup, Found>,
    bytes: usize,
}

impl<'a> LookupCache<'a> {
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self { context, by_reach: HashMap::new() }
    }

    /// None if it has not been made yet.
    pub(crate) fn get(&self, reach: &Reach, lookup: &Lookup) -> Option<&Found> {
        self.by_reach.get(reach)?.found.get(lookup)
    }

    pub(crate) fn answers(&self) -> impl Iterator<Item = (&Reach, &Lookup, &Found)> {
        self.by_reach
            .iter()
            .flat_map(|(reach, it)| it.found.iter().map(move |(lookup, found)| (reach, lookup, found)))
    }

    /// Makes the look-ups, and says how many. It stops early after a failure, which most likely ends the rule.
    pub(crate) async fn fetch(&mut self, reach: &Reach, wanted: Vec<Lookup>) -> usize {
        let (context, answers) = (self.context, self.by_reach.entry(reach.clone()).or_default());
        let (mut wanted, mut count, mut has_failed) = (wanted.into_iter(), 0, false);
        while !has_failed && wanted.len() > 0 {
            let batch: Vec<_> = wanted.by_ref().take(MAX_IN_FLIGHT).collect();
            let replies = join_all(batch.iter().map(|lookup| look_up(context, reach, lookup))).await;
            count += batch.len();
            for (lookup, found) in batch.into_iter().zip(replies) {
                let found = found.and_then(|answer| {
                    answer.map(|answer| answers.keep(&lookup, answer, context)).transpose()
                });
                has_failed |= found.is_err();
                answers.found.insert(lookup, found);
            }
        }
        count
    }
}

async fn look_up(context: Context<'_>, reach: &Reach, lookup: &Lookup) -> Found {
    match lookup {
        Lookup::Object(query) => context.lookups.object(reach, query).await,
        Lookup::Cluster(call) => context.lookups.cluster(reach, call).await,
        Lookup::Roles(requester) => context.lookups.roles(reach, requester).await.map(Some),
        Lookup::Http(call) => context.lookups.http(reach, call).await,
    }
}

impl Answers {
    fn keep(
        &mut self,
        lookup: &Lookup,
        answer: Arc<Value>,
        context: Context<'_>,
    ) -> Result<Arc<Value>, LookupError> {
        let bytes = footprint(&answer);
        if self.bytes + bytes > MAX_ANSWER_BYTES {
            return Err(LookupError(format!(
                "the look-ups of one call may take {MAX_ANSWER_BYTES} bytes of memory"
            )));
        }
        self.bytes += bytes;
        // One that a cache shares is paid for there. A list is shared only by the requests that waited for it.
        let holders = Arc::strong_count(&answer);
        let is_own = holders == 1 || matches!(lookup, Lookup::Cluster(_));
        context.pace.filter(|_| is_own).inspect(|pace| pace.hold(bytes / holders));
        Ok(answer)
    }
}

//! The look-ups of one call. Each is made once, so that every rule sees the same answer.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use stile_lang::footprint;

use crate::model::{Found, Lookup, LookupError, Tenancy, YieldSignal};

/// The most look-ups of one step. Each may cost a call to the API server, and another attempt at the step.
pub(crate) const MAX_LOOKUPS_PER_STEP: usize = 256;
/// The most memory for all the answers that the policies of one tenancy get in one call.
const MAX_ANSWER_BYTES: usize = 64 << 20;

/// The answers to the look-ups of one call. They are kept by tenancy, or a tenant could read what the platform had
/// looked up.
#[derive(Default)]
pub(crate) struct LookupCache {
    by_tenancy: HashMap<Tenancy, Answers>,
}

#[derive(Default)]
struct Answers {
    found: HashMap<Lookup, Found>,
    bytes: usize,
}

impl LookupCache {
    /// Keeps the result of a look-up, and says whether it is an answer.
    pub(crate) fn insert(
        &mut self,
        tenancy: &Tenancy,
        lookup: Lookup,
        found: Found,
        yield_signal: Option<&YieldSignal>,
    ) -> bool {
        let answers = self.by_tenancy.entry(tenancy.clone()).or_default();
        let found = found
            .and_then(|answer| answer.map(|answer| answers.keep(&lookup, answer, yield_signal)).transpose());
        let is_answer = found.is_ok();
        answers.found.insert(lookup, found);
        is_answer
    }

    /// The result of a look-up, or none if that has not been made yet.
    pub(crate) fn get(&self, tenancy: &Tenancy, lookup: &Lookup) -> Option<&Found> {
        self.by_tenancy.get(tenancy)?.found.get(lookup)
    }

    pub(crate) fn answers(&self) -> impl Iterator<Item = (&Tenancy, &Lookup, &Found)> {
        self.by_tenancy
            .iter()
            .flat_map(|(tenancy, it)| it.found.iter().map(move |(lookup, found)| (tenancy, lookup, found)))
    }
}

impl Answers {
    fn keep(
        &mut self,
        lookup: &Lookup,
        answer: Arc<Value>,
        yield_signal: Option<&YieldSignal>,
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
        if let Some(yield_signal) = yield_signal.filter(|_| is_own) {
            yield_signal.hold(bytes / holders);
        }
        Ok(answer)
    }
}

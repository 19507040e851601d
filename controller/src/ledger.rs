//! What each tenant's policies take of its allowance, for judging the next one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use stile_engine::model::PolicyId;

/// After this long, a policy that was admitted has been loaded, or was never stored.
const TIME_TO_LOAD: Duration = Duration::from_secs(30);

/// The memory of each policy, by its namespace. Clones share it.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<HashMap<String, Account>>>);

#[derive(Default)]
struct Account {
    loaded: HashMap<PolicyId, usize>,
    /// One `kubectl apply` sends policies faster than the watch brings them.
    admitted: HashMap<PolicyId, Admitted>,
}

struct Admitted {
    generation: i64,
    bytes: usize,
    at: Instant,
}

impl Ledger {
    /// Replaces what is known of a tenant's loaded policies.
    pub(crate) fn record(&self, tenant: &str, loaded: HashMap<PolicyId, usize>) {
        let mut accounts = self.accounts();
        if loaded.is_empty() {
            accounts.remove(tenant);
        } else {
            accounts.entry(tenant.to_owned()).or_default().loaded = loaded;
        }
    }

    /// Replaces all that is known, as when files have been loaded.
    pub(crate) fn reset<'p>(&self, loaded: impl Iterator<Item = &'p stile_interrupter::Loaded>) {
        self.accounts().clear();
        for policy in loaded {
            self.add(&policy.id, policy.cost.bytes());
        }
    }

    /// Counts a policy for good.
    pub(crate) fn add(&self, id: &PolicyId, bytes: usize) {
        if let Some(tenant) = &id.namespace {
            self.accounts().entry(tenant.clone()).or_default().loaded.insert(id.clone(), bytes);
        }
    }

    /// Counts a policy that is likely to be stored, until it has had time to load.
    pub(crate) fn admit(&self, tenant: &str, id: &PolicyId, generation: i64, bytes: usize) {
        let mut accounts = self.accounts();
        accounts.retain(|_, account| {
            account.admitted.retain(|_, admitted| admitted.at.elapsed() < TIME_TO_LOAD);
            !account.loaded.is_empty() || !account.admitted.is_empty()
        });
        let admitted = Admitted { generation, bytes, at: Instant::now() };
        accounts.entry(tenant.to_owned()).or_default().admitted.insert(id.clone(), admitted);
    }

    /// What a tenant's policies take, but for one. With the generations of those that are `stored`, no others count.
    pub(crate) fn taken_beside(
        &self,
        tenant: &str,
        own: &PolicyId,
        stored: Option<&HashMap<PolicyId, i64>>,
    ) -> usize {
        let accounts = self.accounts();
        let Some(Account { loaded, admitted }) = accounts.get(tenant) else { return 0 };
        let counts = |id: &PolicyId, generation: i64| {
            id != own
                && stored.is_none_or(|stored| stored.get(id).is_some_and(|stored| *stored >= generation))
        };
        let admitted =
            admitted.iter().filter(|(id, it)| it.at.elapsed() < TIME_TO_LOAD && counts(id, it.generation));
        let admitted: HashMap<_, _> = admitted.map(|(id, it)| (id, it.bytes)).collect();
        let others = loaded.iter().filter(|(id, _)| counts(id, 0) && !admitted.contains_key(id));
        others.map(|(_, bytes)| bytes).chain(admitted.values()).sum()
    }

    fn accounts(&self) -> MutexGuard<'_, HashMap<String, Account>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

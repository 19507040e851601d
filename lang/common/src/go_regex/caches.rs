//! The working memory of searches. One pattern's can grow to megabytes as it meets texts, and each thread needs its
//! own. So they belong to the thread, which keeps a bounded amount however many patterns there are.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use regex_automata::meta::{Cache, Regex};

const BYTES_PER_THREAD: usize = 8 << 20;

#[derive(Default)]
struct Caches {
    by_number: BTreeMap<u64, Box<Cache>>,
    bytes: usize,
}

thread_local! {
    static CACHES: RefCell<Caches> = RefCell::default();
}

/// A compiled pattern that holds no working memory itself.
#[derive(Debug)]
pub(super) struct Automaton {
    pub(super) regex: Regex,
    number: u64,
}

impl Automaton {
    pub(super) fn new(regex: Regex) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { regex, number: COUNT.fetch_add(1, Ordering::Relaxed) }
    }

    pub(super) fn search<T>(&self, search: impl FnOnce(&Regex, &mut Cache) -> T) -> T {
        CACHES.with_borrow_mut(|caches| {
            let mut cache = caches.take(self.number).unwrap_or_else(|| self.regex.create_cache().into());
            let found = search(&self.regex, &mut cache);
            if caches.bytes + weight(&cache) > BYTES_PER_THREAD {
                *caches = Caches::default();
            }
            // Even one that is too large by itself stays for now, since the next match in the same text needs it.
            caches.bytes += weight(&cache);
            caches.by_number.insert(self.number, cache);
            found
        })
    }
}

/// A pattern that a rule has computed is dropped by the thread that used it.
impl Drop for Automaton {
    fn drop(&mut self) {
        let _ = CACHES.try_with(|caches| caches.try_borrow_mut().map(|mut caches| caches.take(self.number)));
    }
}

impl Caches {
    fn take(&mut self, number: u64) -> Option<Box<Cache>> {
        self.by_number.remove(&number).inspect(|cache| self.bytes -= weight(cache))
    }
}

/// What a cache reports leaves out the spare room of its lists.
fn weight(cache: &Cache) -> usize {
    size_of::<Cache>() + 2 * cache.memory_usage()
}

//! The violations of a stored object, which an update may keep but not add to.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};

use serde_json::Value;
use stile_lang::{Budget, LimitError, charge_json};

/// Counts violations by a hash of their place and value. Its keys are random, so no two can be made to collide.
///
/// It is open while the stored object is judged, and notes every violation. Once closed, each note excuses one.
#[derive(Default)]
pub(crate) struct Ledger {
    hasher: RandomState,
    counts: RefCell<HashMap<u64, usize>>,
    is_closed: Cell<bool>,
}

/// A place in an object. Without a ledger, nothing is worked out and nothing is excused.
#[derive(Clone, Copy, Default)]
pub(crate) struct LedgerPlace<'l> {
    ledger: Option<&'l Ledger>,
    hash: u64,
}

impl Ledger {
    pub(crate) fn root(&self) -> LedgerPlace<'_> {
        LedgerPlace { ledger: Some(self), hash: 0 }
    }

    /// Ends the noting, and tells whether there is anything to excuse.
    pub(crate) fn close(&self) -> bool {
        self.is_closed.set(true);
        !self.counts.borrow().is_empty()
    }
}

impl LedgerPlace<'_> {
    pub(crate) fn has_ledger(self) -> bool {
        self.ledger.is_some()
    }

    pub(crate) fn under(self, segment: impl Hash) -> Self {
        Self { hash: self.ledger.map_or(0, |ledger| ledger.hasher.hash_one((self.hash, segment))), ..self }
    }

    /// The place of an item of a list. An item is known by its name and never by its position, which shifts. Those with
    /// no name share one place.
    pub(crate) fn item(self, item: &Value, budget: &Budget) -> Result<Self, LimitError> {
        if !self.has_ledger() {
            return Ok(self);
        }
        self.with(if item.is_object() { item.get("name").unwrap_or(&Value::Null) } else { item }, budget)
    }

    /// The same place, with the value that is at fault there.
    pub(crate) fn with(self, value: &Value, budget: &Budget) -> Result<Self, LimitError> {
        if self.has_ledger() {
            charge_json(value, budget)?;
        }
        Ok(self.under(value))
    }

    /// Reports a violation here, and tells whether the check may go on past it.
    pub(crate) fn is_excused(self) -> bool {
        let Some(ledger) = self.ledger else { return false };
        let mut counts = ledger.counts.borrow_mut();
        let count = counts.entry(self.hash).or_default();
        let next = if ledger.is_closed.get() { count.checked_sub(1) } else { Some(*count + 1) };
        next.map(|next| *count = next).is_some()
    }
}

//! The limits on one evaluation, and the meter that enforces them.

use std::cell::Cell;

/// How much work an evaluation may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Units of work. One step is roughly one node of a program, or of a document, visited.
    pub steps: u64,
    /// Bytes allocated for values, in total. Freed memory is not given back.
    pub bytes: u64,
    /// Levels of nested evaluation.
    pub depth: u32,
}

impl Limits {
    /// The limits of one rule.
    pub const RULE: Self = Self { steps: 2_000_000, bytes: 64 << 20, depth: 256 };
}

/// A limit that an evaluation ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    /// The evaluation took too many steps.
    #[error("the step limit was exceeded")]
    Steps,
    /// The evaluation allocated too much memory.
    #[error("the memory limit was exceeded")]
    Bytes,
    /// The evaluation nested too deeply.
    #[error("the depth limit was exceeded")]
    Depth,
    /// A regular expression that Go would compile, but Stile does not.
    #[error("the regular expression is too large")]
    Pattern,
}

/// Counts the work of one evaluation.
///
/// A breach is sticky: every later charge fails too, and [`Budget::breach`] reports it. Languages
/// that swallow errors (a filter, a disjunction) therefore cannot turn a breach into a result.
#[derive(Debug)]
pub struct Budget {
    steps: Cell<u64>,
    bytes: Cell<u64>,
    depth: Cell<u32>,
    breach: Cell<Option<LimitError>>,
}

/// How many bytes a scan (a comparison, a search, a hash) gets through in one step.
const BYTES_PER_STEP: u64 = 64;

impl Budget {
    /// A budget with nothing spent.
    pub fn new(limits: Limits) -> Self {
        Self {
            steps: Cell::new(limits.steps),
            bytes: Cell::new(limits.bytes),
            depth: Cell::new(limits.depth),
            breach: Cell::new(None),
        }
    }

    /// Charges one step.
    #[inline]
    pub fn step(&self) -> Result<(), LimitError> {
        self.steps(1)
    }

    /// Charges several steps.
    #[inline]
    pub fn steps(&self, count: usize) -> Result<(), LimitError> {
        self.charge(&self.steps, count as u64, LimitError::Steps)
    }

    /// Charges for one pass over `bytes` of text.
    #[inline]
    pub fn scan(&self, bytes: usize) -> Result<(), LimitError> {
        self.charge(&self.steps, 1 + bytes as u64 / BYTES_PER_STEP, LimitError::Steps)
    }

    /// Charges for memory. Call this before allocating, so that a huge request is never attempted.
    #[inline]
    pub fn allocate(&self, bytes: usize) -> Result<(), LimitError> {
        self.charge(&self.bytes, bytes as u64, LimitError::Bytes)
    }

    /// Enters one level of nesting, until the guard is dropped.
    #[inline]
    pub fn descend(&self) -> Result<Depth<'_>, LimitError> {
        self.step()?;
        let left = self.depth.get().checked_sub(1).ok_or_else(|| self.exceed(LimitError::Depth))?;
        self.depth.set(left);
        Ok(Depth { budget: self })
    }

    /// Records a breach of a limit that a language enforces itself, so that it is sticky too.
    #[cold]
    pub fn exceed(&self, error: LimitError) -> LimitError {
        let first = self.breach.get().unwrap_or(error);
        self.breach.set(Some(first));
        first
    }

    /// The first limit that was exceeded, if any.
    pub fn breach(&self) -> Option<LimitError> {
        self.breach.get()
    }

    /// What has not been spent yet.
    pub fn remaining(&self) -> Limits {
        Limits { steps: self.steps.get(), bytes: self.bytes.get(), depth: self.depth.get() }
    }

    #[inline]
    fn charge(&self, meter: &Cell<u64>, amount: u64, error: LimitError) -> Result<(), LimitError> {
        if let Some(breach) = self.breach.get() {
            return Err(breach);
        }
        meter.set(meter.get().checked_sub(amount).ok_or_else(|| self.exceed(error))?);
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::RULE)
    }
}

/// One level of nesting, given back on drop.
#[derive(Debug)]
#[must_use = "the level ends when this guard is dropped"]
pub struct Depth<'a> {
    budget: &'a Budget,
}

impl Drop for Depth<'_> {
    #[inline]
    fn drop(&mut self) {
        self.budget.depth.set(self.budget.depth.get().saturating_add(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Limits = Limits { steps: 10, bytes: 100, depth: 2 };

    #[test]
    fn a_breach_is_sticky() {
        let budget = Budget::new(SMALL);
        assert_eq!(budget.allocate(100), Ok(()));
        assert_eq!(budget.allocate(1), Err(LimitError::Bytes));
        assert_eq!(budget.step(), Err(LimitError::Bytes));
        assert_eq!(budget.breach(), Some(LimitError::Bytes));
    }

    #[test]
    fn the_first_breach_is_the_one_reported() {
        let budget = Budget::new(SMALL);
        assert_eq!(budget.exceed(LimitError::Depth), LimitError::Depth);
        assert_eq!(budget.exceed(LimitError::Steps), LimitError::Depth);
        assert_eq!(budget.step(), Err(LimitError::Depth));
    }

    #[test]
    fn depth_is_given_back() {
        let budget = Budget::new(SMALL);
        let _outer = budget.descend().unwrap();
        drop(budget.descend().unwrap());
        let _inner = budget.descend().unwrap();
        assert_eq!(budget.descend().err(), Some(LimitError::Depth));
    }

    #[test]
    fn scans_cost_steps_by_length() {
        let budget = Budget::new(SMALL);
        assert_eq!(budget.scan(128), Ok(()));
        assert_eq!(budget.remaining().steps, 7);
        assert_eq!(budget.scan(usize::MAX), Err(LimitError::Steps));
    }
}

//! Runs the synchronous part of a step under the limits, and keeps long ones off the caller's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use stile_api::normalized::Reach;
use stile_lang::{Budget, LimitError, Limits};

use crate::Problem;
use crate::subject::Subject;

/// What a request may spend before it lets others have the thread: about a millisecond.
const QUICK: Limits = Limits { steps: 30_000, bytes: 2 << 20, ..Limits::RULE };

/// A rule gets more for each byte of the object, so that padding one cannot make a linear rule fail open.
const STEPS_PER_OBJECT_BYTE: u64 = 8;
const BYTES_PER_OBJECT_BYTE: u64 = 32;
/// The API server takes no larger object.
const MAX_OBJECT_BYTES: u64 = 3 << 20;

/// How many rules' worth of steps all the policies of a reach have in one call. Each reach has its own, so
/// that a tenant's cannot starve the platform's.
const PLATFORM_RULES: u64 = 16;
const TENANT_RULES: u64 = 3;
/// How much all the policies of a reach may write into the object, counted as it is held in memory.
const MAX_WRITTEN_BYTES: u64 = 32 << 20;

/// How an evaluation tells whoever polls it that it is about to hold its thread for long.
///
/// It turns slow and yields, and the caller may then move the future to another thread. From then on it
/// yields between long steps, so that it can take turns with others, and be dropped.
#[derive(Debug, Default)]
pub struct Pace(AtomicBool);

impl Pace {
    /// Whether the evaluation has asked to be moved.
    pub fn is_slow(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Turns slow, and yields once.
    pub async fn slow_down(&self) {
        self.0.store(true, Ordering::Relaxed);
        let mut has_yielded = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }
}

/// What the policies of one reach have left.
#[derive(Clone, Copy)]
struct Allowance {
    steps: u64,
    written_bytes: u64,
}

pub(crate) struct Meter<'a> {
    pace: Option<&'a Pace>,
    per_rule: Limits,
    /// What the current rule has left.
    rule: Limits,
    /// What is left before the next yield.
    quick: Limits,
    platform: Allowance,
    tenants: Allowance,
    is_tenant: bool,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(pace: Option<&'a Pace>, object_bytes: usize) -> Self {
        let size = (object_bytes as u64).min(MAX_OBJECT_BYTES);
        let per_rule = Limits {
            steps: Limits::RULE.steps + size * STEPS_PER_OBJECT_BYTE,
            bytes: Limits::RULE.bytes + size * BYTES_PER_OBJECT_BYTE,
            ..Limits::RULE
        };
        let allowance =
            |rules: u64| Allowance { steps: per_rule.steps * rules, written_bytes: MAX_WRITTEN_BYTES };
        let (platform, tenants) = (allowance(PLATFORM_RULES), allowance(TENANT_RULES));
        Self { pace, per_rule, rule: per_rule, quick: QUICK, platform, tenants, is_tenant: false }
    }

    pub(crate) fn start_rule(&mut self, reach: &Reach) {
        self.is_tenant = *reach != Reach::Cluster;
        self.rule = Limits { steps: self.per_rule.steps.min(self.allowance().steps), ..self.per_rule };
    }

    /// Counts what the current rule has written, unless that is too much.
    pub(crate) fn keep_written(&mut self, bytes: u64, field: &str) -> Result<(), Problem> {
        let left = self.allowance().written_bytes.checked_sub(bytes);
        self.allowance().written_bytes =
            left.ok_or_else(|| Problem::new(field, "the limit on what policies may write was exceeded"))?;
        Ok(())
    }

    fn allowance(&mut self) -> &mut Allowance {
        if self.is_tenant { &mut self.tenants } else { &mut self.platform }
    }

    /// Runs `work`, perhaps twice: a first try that would hold the caller's own thread too long is undone.
    /// A breach of the rule's limits is an error even if `work` made something else of it.
    pub(crate) async fn run<'s, T>(
        &mut self,
        subject: &mut Subject<'s>,
        field: &str,
        mut work: impl FnMut(&mut Subject<'s>, &Budget) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        loop {
            let is_hurried = self.pace.is_some_and(|pace| !pace.is_slow());
            let mark = subject.document.mark();
            let limits = if is_hurried { smaller(self.quick, self.rule) } else { self.rule };
            let (result, left, breach) = attempt(limits, field, |budget| work(subject, budget));
            let must_retry = is_hurried && matches!(breach, Some(LimitError::Steps | LimitError::Bytes));
            if must_retry {
                subject.document.undo_to(mark);
            } else {
                self.spend(limits.steps - left.steps, limits.bytes - left.bytes);
            }
            if let Some(pace) = self.pace.filter(|_| must_retry || self.quick.steps == 0) {
                self.quick = QUICK;
                pace.slow_down().await;
            }
            match breach {
                _ if must_retry => {}
                Some(breach) => return Err(over_limit(field, breach, result.err())),
                None => return result,
            }
        }
    }

    fn spend(&mut self, steps: u64, bytes: u64) {
        for meter in [&mut self.rule, &mut self.quick] {
            (meter.steps, meter.bytes) =
                (meter.steps.saturating_sub(steps), meter.bytes.saturating_sub(bytes));
        }
        // Filling memory takes time too, and a step is about as long as filling this much.
        self.allowance().steps = self.allowance().steps.saturating_sub(steps.max(bytes / 64));
    }
}

fn attempt<T>(
    limits: Limits,
    field: &str,
    work: impl FnOnce(&Budget) -> Result<T, Problem>,
) -> (Result<T, Problem>, Limits, Option<LimitError>) {
    let budget = Budget::new(limits);
    let result = catch_unwind(AssertUnwindSafe(|| work(&budget)))
        .unwrap_or_else(|_| Err(Problem::new(field, "internal error; please report it with this policy")));
    (result, budget.remaining(), budget.breach())
}

/// Keeps the step's own account of the breach, which has a place in the program, when it gave one.
fn over_limit(field: &str, breach: LimitError, reported: Option<Problem>) -> Problem {
    reported
        .filter(|problem| problem.message.contains(&breach.to_string()))
        .unwrap_or_else(|| Problem::new(field, breach))
}

fn smaller(a: Limits, b: Limits) -> Limits {
    Limits { steps: a.steps.min(b.steps), bytes: a.bytes.min(b.bytes), depth: a.depth.min(b.depth) }
}

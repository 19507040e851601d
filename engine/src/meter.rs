//! Runs the synchronous part of a step under a rule's limits, and keeps long ones off the caller's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use stile_lang::{Budget, LimitError, Limits};

use crate::Problem;
use crate::subject::Subject;

/// What a whole request may spend before it counts as slow: about a millisecond.
const QUICK: Limits = Limits { steps: 30_000, bytes: 2 << 20, ..Limits::RULE };

/// How an evaluation tells whoever polls it that it is about to hold its thread for long.
///
/// It turns slow and then yields once. The caller may then move the future to another thread.
#[derive(Debug, Default)]
pub struct Pace(AtomicBool);

impl Pace {
    /// Whether the evaluation has asked to be moved.
    pub fn is_slow(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Asks to be moved, unless that was done already.
    pub async fn slow_down(&self) {
        std::future::poll_fn(|context| {
            if self.0.swap(true, Ordering::Relaxed) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }
}

pub(crate) struct Meter<'a> {
    /// What the current rule has left.
    rule: Limits,
    /// What the request has left before it must slow down.
    quick: Option<(Limits, &'a Pace)>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(pace: Option<&'a Pace>) -> Self {
        Self { rule: Limits::RULE, quick: pace.filter(|pace| !pace.is_slow()).map(|pace| (QUICK, pace)) }
    }

    pub(crate) fn start_rule(&mut self) {
        self.rule = Limits::RULE;
    }

    /// Runs `work`, perhaps twice: a first try that runs out of the quick allowance is undone.
    /// A breach of the rule's limits is an error even if `work` made something else of it.
    pub(crate) async fn run<'s, T>(
        &mut self,
        subject: &mut Subject<'s>,
        field: &str,
        mut work: impl FnMut(&mut Subject<'s>, &Budget) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        loop {
            let mark = subject.document.mark();
            let limits = self.quick.map_or(self.rule, |(quick, _)| smaller(quick, self.rule));
            let (result, left, breach) = attempt(limits, field, |budget| work(subject, budget));
            match (breach, self.quick) {
                (Some(LimitError::Steps | LimitError::Bytes), Some((_, pace))) => {
                    subject.document.undo_to(mark);
                    self.quick = None;
                    pace.slow_down().await;
                }
                (Some(breach), _) => return Err(over_limit(field, breach, result.err())),
                (None, _) => {
                    for meter in self.quick.iter_mut().map(|(quick, _)| quick).chain([&mut self.rule]) {
                        meter.steps = meter.steps.saturating_sub(limits.steps - left.steps);
                        meter.bytes = meter.bytes.saturating_sub(limits.bytes - left.bytes);
                    }
                    return result;
                }
            }
        }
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

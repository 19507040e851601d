//! Runs the synchronous part of a step under the limits, and keeps long ones off the caller's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use stile_lang::text::cut;
use stile_lang::{Budget, LimitError, Limits};

use crate::model::{Class, Diagnostic, Speed, Tenancy, YieldSignal};
use crate::object::AdmittedObject;

/// What a request may spend before it lets others have the thread: about a millisecond.
const QUICK: Limits = Limits { steps: 30_000, bytes: 2 << 20, ..Limits::RULE };
/// What a step may spend among those that take short turns: about ten milliseconds.
const SLOW: Limits = Limits { steps: 300_000, bytes: 16 << 20, ..Limits::RULE };

/// A rule gets more for each byte of the object, so that one pass over a large object fits.
const STEPS_PER_OBJECT_BYTE: u64 = 8;
const BYTES_PER_OBJECT_BYTE: u64 = 32;
const MAX_OBJECT_BYTES: u64 = 1 << 20;

/// What all the policies of a tenancy may spend in one call, which for both together takes under two seconds.
/// Each tenancy has its own, so that a tenant's cannot starve the platform's.
const PLATFORM_STEPS: u64 = 16_000_000;
const TENANT_STEPS: u64 = 8_000_000;
/// What a rule of the platform's gets however much the others have spent, so that padding an object to keep
/// those busy cannot switch it off.
const LEAST_PLATFORM_STEPS: u64 = 10_000;
/// Filling memory takes time too, and a step is about as long as filling this much.
const BYTES_PER_STEP: u64 = 16;
/// How much all the policies of a tenancy may write into the object, counted as it is held in memory.
const MAX_WRITTEN_BYTES: u64 = 16 << 20;
/// A rule can put megabytes into its own error, which the reply and the log then repeat.
const MAX_DIAGNOSTIC_BYTES: usize = 4 << 10;

/// What the policies of one tenancy have left.
#[derive(Clone, Copy)]
struct Allowance {
    steps: u64,
    written_bytes: u64,
}

/// What the current rule, and each tenancy in this call, may still spend.
pub(crate) struct Budgets<'a> {
    yield_signal: Option<&'a YieldSignal>,
    per_rule: Limits,
    /// What the current rule started with, which is less than `per_rule` if the call has less left.
    granted: Limits,
    /// What the current rule has left.
    rule: Limits,
    /// What the current rule has left of the steps that it gets however little the call has.
    least_steps: u64,
    /// What is left before the next yield.
    quick: Limits,
    platform: Allowance,
    tenants: Allowance,
    is_tenant: bool,
}

impl<'a> Budgets<'a> {
    pub(crate) fn new(yield_signal: Option<&'a YieldSignal>, object_bytes: usize) -> Self {
        let size = (object_bytes as u64).min(MAX_OBJECT_BYTES);
        let per_rule = Limits {
            steps: Limits::RULE.steps + size * STEPS_PER_OBJECT_BYTE,
            bytes: Limits::RULE.bytes + size * BYTES_PER_OBJECT_BYTE,
            ..Limits::RULE
        };
        let [platform, tenants] =
            [PLATFORM_STEPS, TENANT_STEPS].map(|steps| Allowance { steps, written_bytes: MAX_WRITTEN_BYTES });
        Self {
            yield_signal,
            per_rule,
            granted: per_rule,
            rule: per_rule,
            least_steps: 0,
            quick: QUICK,
            platform,
            tenants,
            is_tenant: false,
        }
    }

    pub(crate) fn start_rule(&mut self, tenancy: &Tenancy) {
        self.is_tenant = *tenancy != Tenancy::Cluster;
        self.least_steps = if self.is_tenant { 0 } else { LEAST_PLATFORM_STEPS };
        self.granted = smaller(self.per_rule, self.left_in_call());
        self.rule = self.granted;
    }

    fn left_in_call(&mut self) -> Limits {
        let steps = self.allowance().steps.max(self.least_steps);
        Limits { steps, bytes: steps * BYTES_PER_STEP, ..self.per_rule }
    }

    /// What the current rule has left.
    pub(crate) fn left_in_rule(&self) -> Limits {
        self.rule
    }

    /// Gives the rule back what it had before an attempt that a look-up cut short. The call pays for that attempt.
    pub(crate) fn refund(&mut self, before: Limits) {
        self.rule = smaller(before, self.left_in_call());
        if self.rule != before {
            self.granted = self.rule;
        }
    }

    /// Counts what the current rule has written, unless that is too much.
    pub(crate) fn keep_written(&mut self, bytes: u64, field: &str) -> Result<(), Diagnostic> {
        let too_much = || {
            let cause = "the limit on what policies may write was exceeded";
            Diagnostic::new(field, format!("{cause} ({MAX_WRITTEN_BYTES} bytes in one call)"))
                .classed(Class::OverLimit)
        };
        self.allowance().written_bytes =
            self.allowance().written_bytes.checked_sub(bytes).ok_or_else(too_much)?;
        // It is in the object, and in the journal too.
        if let Some(yield_signal) = self.yield_signal {
            yield_signal.hold(2 * bytes as usize);
        }
        Ok(())
    }

    fn allowance(&mut self) -> &mut Allowance {
        if self.is_tenant { &mut self.tenants } else { &mut self.platform }
    }

    /// Runs `work`, perhaps three times: a try that takes too long for the evaluation's speed is undone.
    /// A breach of the rule's limits is an error even if `work` made something else of it.
    pub(crate) async fn run<'s, T>(
        &mut self,
        admitted: &mut AdmittedObject<'s>,
        field: &str,
        mut work: impl FnMut(&mut AdmittedObject<'s>, &Budget) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        loop {
            let (limits, slower) = match self.yield_signal.map(YieldSignal::speed) {
                Some(Speed::Quick) => (smaller(self.quick, self.rule), Speed::Slow),
                Some(Speed::Slow) => (smaller(SLOW, self.rule), Speed::Slowest),
                Some(Speed::Slowest) | None => (self.rule, Speed::Slowest),
            };
            let (is_hurried, mark) = (limits != self.rule, admitted.document.mark());
            let (result, left, breach) = attempt(limits, field, |budget| work(admitted, budget));
            let must_retry = is_hurried && matches!(breach, Some(LimitError::Steps | LimitError::Bytes));
            if must_retry {
                admitted.document.undo_to(mark);
            } else {
                self.spend(limits.steps - left.steps, limits.bytes - left.bytes);
            }
            if let Some(yield_signal) =
                self.yield_signal.filter(|_| must_retry || self.quick.steps == 0 || self.quick.bytes == 0)
            {
                self.quick = QUICK;
                yield_signal.slow_down(if must_retry { slower } else { Speed::Slow }).await;
            }
            match breach {
                _ if must_retry => {}
                Some(breach) => {
                    return Err(self.describe_breach(field, breach, result.err()).classed(Class::OverLimit));
                }
                None => return result.map_err(shortened),
            }
        }
    }

    fn spend(&mut self, steps: u64, bytes: u64) {
        for left in [&mut self.rule, &mut self.quick] {
            left.steps = left.steps.saturating_sub(steps);
            left.bytes = left.bytes.saturating_sub(bytes);
        }
        let steps = steps.max(bytes / BYTES_PER_STEP);
        self.allowance().steps = self.allowance().steps.saturating_sub(steps);
        self.least_steps = self.least_steps.saturating_sub(steps);
    }

    /// The error for a breach. Whatever the step has made of it says where in the policy the breach was.
    fn describe_breach(&self, field: &str, breach: LimitError, reported: Option<Diagnostic>) -> Diagnostic {
        let place = reported.unwrap_or_else(|| Diagnostic::new(field, ""));
        let diagnostic = Diagnostic { message: breach.to_string(), ..place };
        let Limits { steps, bytes, .. } = self.per_rule;
        let limit = match breach {
            LimitError::Depth | LimitError::Pattern => return diagnostic,
            LimitError::Steps if self.granted.steps == steps => format!("{steps} steps for one rule"),
            LimitError::Bytes if self.granted.bytes == bytes => format!("{bytes} bytes for one rule"),
            _ if self.is_tenant => format!("{TENANT_STEPS} steps for a tenant's policies in one call"),
            _ => format!("{PLATFORM_STEPS} steps for the platform's policies in one call"),
        };
        Diagnostic { message: format!("{} ({limit})", diagnostic.message), ..diagnostic }
    }
}

fn attempt<T>(
    limits: Limits,
    field: &str,
    work: impl FnOnce(&Budget) -> Result<T, Diagnostic>,
) -> (Result<T, Diagnostic>, Limits, Option<LimitError>) {
    let budget = Budget::new(limits);
    let result = catch_unwind(AssertUnwindSafe(|| work(&budget)))
        .unwrap_or_else(|_| Err(Diagnostic::new(field, "internal error; please report it with this policy")));
    (result, budget.remaining(), budget.breach())
}

fn shortened(diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { message: cut(&diagnostic.message, MAX_DIAGNOSTIC_BYTES).to_owned(), ..diagnostic }
}

fn smaller(a: Limits, b: Limits) -> Limits {
    Limits { steps: a.steps.min(b.steps), bytes: a.bytes.min(b.bytes), depth: a.depth.min(b.depth) }
}

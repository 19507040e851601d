//! What the log says of a request: names and paths, never values. A denial's message is left out,
//! because a rule may have put part of the object in it.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, Write};

use stile_engine::model::{Request, Stage};
use stile_engine::run::{Decision, Effect, Withheld};

use crate::head::Head;
use crate::log_queue;

/// The most bytes of a name or a path in the log. A name is repeated in each line, and whoever writes an object chooses
/// it.
const MAX_TEXT_BYTES: usize = 512;
const MAX_PATHS: usize = 256;

thread_local! {
    /// The lines of the request that is being logged on this thread.
    static HELD: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// Writes to the [`Log`](crate::Log), to which all the lines of one request go together.
pub struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        HELD.with_borrow_mut(|held| match held {
            Some(held) => held.extend_from_slice(line),
            None => log_queue::push(line),
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn decision(stage: Stage, request: &Request<'_>, decision: &Decision<'_>) {
    HELD.set(Some(Vec::with_capacity(256 * decision.applied.len())));
    emit(stage, request, decision);
    if let Some(lines) = HELD.take().filter(|lines| !lines.is_empty()) {
        log_queue::push(&lines);
    }
}

/// Logs a call that ended without a decision of its policies.
pub(crate) fn undecided(stage: &str, head: &Head, cause: &dyn fmt::Display, what: &str) {
    let kind = head.kind.as_ref().map(|kind| short(&kind.kind));
    let (uid, namespace) = (head.uid.as_deref().map(short), head.namespace.as_deref().map(short));
    tracing::warn!(uid, kind, namespace, stage, %cause, "{what}");
}

fn emit(stage: Stage, request: &Request<'_>, decision: &Decision<'_>) {
    let (uid, operation) = (short(&request.uid), request.operation);
    let (kind, namespace) = (short(&request.kind.kind), request.object_namespace().map(short));
    let name = Some(short(&request.name)).filter(|name| !name.is_empty());
    let generate_name = decision.generate_name.as_deref().map(short);
    let dry_run = request.dry_run.filter(|is_dry| *is_dry);
    macro_rules! log {
        ($level:ident, $($fields:tt)*) => {
            tracing::$level!(uid, %operation, kind, namespace, name, generate_name, dry_run, $($fields)*)
        };
    }
    for applied in decision.applied.iter().filter(|_| decision.denial.is_none()) {
        if applied.paths.is_empty() {
            log!(debug, policy = %applied.policy, rule = applied.rule, "rule changed nothing");
        } else {
            log!(info, policy = %applied.policy, rule = applied.rule, paths = ?Paths(&applied.paths), "rule applied");
        }
    }
    for error in &decision.errors {
        log!(warn, policy = %error.policy, error = error.diagnostic.to_string(), "rule failed");
    }
    for failure in &decision.audited {
        log!(info, policy = %failure.policy, rule = failure.rule, "audit failed");
    }
    for Withheld { policy, mode, rule, effect } in &decision.withheld {
        match effect {
            Effect::Change(paths) => {
                log!(info, %policy, rule, mode = mode.name(), paths = ?Paths(paths), "would have changed")
            }
            Effect::Denial(_) => log!(info, %policy, rule, mode = mode.name(), "would have denied"),
        }
    }
    for (policy, waiver) in &decision.waived {
        log!(info, %policy, %waiver, "rule waived");
    }
    for policy in &decision.denied_by {
        log!(info, policy = %policy, "request denied");
    }
    if decision.denial.is_some() && decision.denied_by.is_empty() {
        log!(info, "request refused as invalid");
    }
    log!(debug, stage = stage.name(), allowed = decision.denial.is_none(), "request answered");
}

fn short(text: &str) -> &str {
    stile_lang::text::cut(text, MAX_TEXT_BYTES)
}

struct Paths<'p>(&'p [String]);

impl fmt::Debug for Paths<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        list.entries(self.0.iter().take(MAX_PATHS).map(|path| short(path)));
        if self.0.len() > MAX_PATHS { list.finish_non_exhaustive() } else { list.finish() }
    }
}

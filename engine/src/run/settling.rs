//! Runs mutations again on what later ones have made, so that a default for every container also reaches a sidecar that
//! another policy adds, whatever the names of the two.

use std::collections::HashSet;

use serde_json::Value;

use super::Run;
use super::order::in_rule;
use crate::model::{Detail, Diagnostic, RuleOutcome};
use crate::object::patch::Mark;
use crate::policy::{CompiledPolicy, CompiledRule};

/// Each round fills in one more level of what another policy has added, such as a container's variable. Two policies
/// that overwrite each other never settle, and then the later one has the last word.
const MAX_ROUNDS: usize = 3;

/// A mutation that has run, and may have more to do.
pub(super) struct Unsettled<'s> {
    pub(super) policy: &'s CompiledPolicy,
    pub(super) rule: &'s CompiledRule,
    /// The rule's position among those that the decision has applied.
    pub(super) applied: usize,
    /// The moment at which the rule last left the object.
    pub(super) seen: Mark,
}

impl<'s: 'a, 'a> Run<'s, 'a> {
    /// Repeats these mutations until none changes the object, and says whether an error denies the request.
    pub(super) async fn settle(&mut self, mut unsettled: Vec<Unsettled<'s>>) -> bool {
        let mut still_changing = Vec::new();
        for _ in 0..MAX_ROUNDS {
            still_changing.clear();
            for each in std::mem::take(&mut unsettled) {
                let mark = self.session.admitted.document.mark();
                if each.seen != mark
                    && let Err(diagnostic) = self.repeat(&each).await
                {
                    let Unsettled { policy, rule, .. } = each;
                    let (request, diagnostic) = (self.session.request, in_rule(rule, diagnostic));
                    if self.decision.fail(request, policy.normalized(), &rule.name, diagnostic) {
                        return true;
                    }
                    continue;
                }
                if each.policy.normalized().semantics.reinvokes {
                    continue;
                }
                let change = self.session.admitted.document.changes_since(mark).next();
                still_changing
                    .extend(change.map(|change| (each.policy.normalized(), change.path().to_string())));
                unsettled.push(Unsettled { seen: self.session.admitted.document.mark(), ..each });
            }
        }
        // Between phases the order is meant, and within one only the names decide.
        if let [.., (earlier, _), (later, path)] = still_changing.as_slice()
            && earlier.order == later.order
        {
            let warning = || {
                format!("{} overwrites {} at {path:.128}, since it is later by name", later.id, earlier.id)
            };
            self.decision.warn(later, warning);
        }
        false
    }

    /// Runs a mutation once more, and records the result as part of its first run.
    async fn repeat(
        &mut self,
        &Unsettled { policy, rule, applied, .. }: &Unsettled<'s>,
    ) -> Result<(), Diagnostic> {
        let before = (self.session.context.detail == Detail::Full).then(|| self.session.snapshot());
        let warned = self.session.warnings.len();
        let result = match self.session.enter(policy, rule).await {
            Ok(true) => self.session.mutate(policy, rule).await,
            entered => entered.map(|_| Vec::new()),
        };
        self.session.take_notes();
        self.session.excused.clear();
        let mut warnings = self.session.warnings.split_off(warned);
        warnings.retain(|warning| !self.session.warnings.contains(warning));
        self.session.warnings.append(&mut warnings);

        let traced =
            self.decision.trace.iter_mut().rfind(|traced| std::ptr::eq(traced.rule, rule.name.as_str()));
        match (traced, &result) {
            (Some(traced), Err(diagnostic)) => traced.outcome = RuleOutcome::Failed(diagnostic.clone()),
            (Some(traced), Ok(paths)) if !paths.is_empty() => {
                let first = traced.change.take();
                traced.change = before.map(|before| (without(first, before), self.session.snapshot()));
                traced.outcome = RuleOutcome::Changed;
            }
            _ => {}
        }
        if let Some(applied) = self.decision.applied.get_mut(applied) {
            let mut paths = result?;
            let known: HashSet<_> = applied.paths.iter().collect();
            paths.retain(|path| !known.contains(path));
            applied.paths.append(&mut paths);
        }
        Ok(())
    }
}

/// The object without a rule's earlier change, as far as that can be taken out, so that one diff shows both of its runs.
fn without(change: Option<(Value, Value)>, mut object: Value) -> Value {
    if let Some((before, after)) = change {
        // A patch that fails leaves the object as it is.
        _ = json_patch::patch(&mut object, &json_patch::diff(&after, &before));
    }
    object
}

//! The order in which policies run, and what their results add up to.

use serde_json::Value;
use stile_api::normalized::{DenialStyle, SelectAt};

use crate::policy::CompiledRule;
use crate::session::Session;
use crate::steps::Verdict;
use crate::subject::parse;
use crate::{Applied, CompiledPolicy, Context, Decision, PolicySet, Problem, Request, guards};

/// One of the API server's two calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// The first, which may change the object.
    Mutate,
    /// The second, which sees what every mutating webhook did.
    Validate,
}

impl Stage {
    /// Both, in order.
    pub const ALL: [Self; 2] = [Self::Mutate, Self::Validate];

    /// The name of its route.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mutate => "mutate",
            Self::Validate => "validate",
        }
    }
}

/// Decides one call. A rule that fails is part of the decision, so this cannot fail.
pub async fn decide<'s>(
    stage: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Decision<'s> {
    let mut candidates = set.candidates(stage, request);
    if candidates.is_empty() {
        return Decision::default();
    }
    let mut session = match Session::new(request, context) {
        Ok(session) => session,
        Err(error) => return unreadable(&error),
    };
    candidates.retain(|policy| session.has_labels_for(policy.normalized()));
    if guards::only_removes_finalizers(&mut session) {
        candidates.retain(|policy| policy.guards_finalizers);
    }
    let mut decision = Decision::default();
    decision.generate_name = session.generate_name();
    match stage {
        Stage::Mutate => mutate(&candidates, &mut session, &mut decision).await,
        Stage::Validate => validate(&candidates, &mut session, &mut decision).await,
    }
    decision.warnings.append(&mut session.warnings);
    decision.finish_listing(request);
    if decision.denial.is_none() {
        guards::review_changes(&mut session, &mut decision);
        match session.into_patch() {
            Ok(patch) => decision.patch = patch,
            Err(error) => return unreadable(&error),
        }
    }
    decision
}

/// Admitting an object that no rule could read would be a way around every policy.
fn unreadable<'s>(error: &serde_json::Error) -> Decision<'s> {
    Decision::refusal(format!(
        "Stile cannot read the object, which may nest at most {} levels deep: {error}",
        stile_yaml::MAX_DEPTH
    ))
}

async fn mutate<'s: 'a, 'a>(
    candidates: &[&'s CompiledPolicy],
    session: &mut Session<'a>,
    decision: &mut Decision<'s>,
) {
    for tier in candidates.chunk_by(|a, b| a.normalized().order.tier == b.normalized().order.tier) {
        let mut selections = Vec::with_capacity(tier.len());
        for policy in tier {
            let is_due = policy.normalized().select_at == SelectAt::Tier;
            selections.push(if is_due { Some(session.selects(policy).await) } else { None });
        }
        let mut selections = selections.into_iter();
        for phase in tier.chunk_by(|a, b| a.normalized().order == b.normalized().order) {
            let mut selected = Vec::with_capacity(phase.len());
            for policy in phase {
                let selection = match selections.next().flatten() {
                    Some(selection) => selection,
                    None => session.selects(policy).await,
                };
                match selection {
                    Ok(is_selected) => selected.extend(is_selected.then_some(*policy)),
                    Err(problem) => {
                        if decision.fail(policy.normalized(), problem) {
                            return;
                        }
                    }
                }
            }
            for policy in selected {
                run_mutations(policy, session, decision).await;
                if decision.denial.is_some() {
                    return;
                }
            }
        }
    }
}

async fn run_mutations<'s: 'a, 'a>(
    policy: &'s CompiledPolicy,
    session: &mut Session<'a>,
    decision: &mut Decision<'s>,
) {
    let (normalized, request) = (policy.normalized(), session.request);
    let (mark, applied_before) = (session.subject.document.mark(), decision.applied.len());
    session.begin_policy(policy);
    for rule in policy.mutations.iter().filter(|rule| rule.is_for(request)) {
        let is_over = match session.mutate(policy, rule).await {
            Ok(None) => false,
            Ok(Some(paths)) => {
                let has_changed = !paths.is_empty();
                decision.applied.push(Applied { policy: &normalized.id, rule: rule.name(), paths });
                has_changed && normalized.ends_at_first_result
            }
            Err(problem) => {
                if normalized.fails_whole {
                    session.subject.document.undo_to(mark);
                    decision.applied.truncate(applied_before);
                }
                decision.fail(normalized, in_rule(rule, problem)) || normalized.fails_whole
            }
        };
        if is_over {
            return;
        }
    }
}

/// An author knows a rule by its name, if it has one.
fn in_rule<Step>(rule: &CompiledRule<Step>, problem: Problem) -> Problem {
    match &rule.name {
        Some(name) => Problem { field: format!("rule {name}: {}", problem.field), ..problem },
        None => problem,
    }
}

async fn validate<'s: 'a, 'a>(
    candidates: &[&'s CompiledPolicy],
    session: &mut Session<'a>,
    decision: &mut Decision<'s>,
) {
    for policy in candidates {
        let is_over = match session.selects(policy).await {
            Ok(true) => run_checks(policy, session, decision).await,
            Ok(false) => false,
            Err(problem) => decision.fail(policy.normalized(), problem),
        };
        if is_over {
            return;
        }
    }
}

/// Says whether the remaining policies are to be left unrun.
async fn run_checks<'s: 'a, 'a>(
    policy: &'s CompiledPolicy,
    session: &mut Session<'a>,
    decision: &mut Decision<'s>,
) -> bool {
    let (normalized, request) = (policy.normalized(), session.request);
    session.begin_policy(policy);
    for rule in policy.checks.iter().filter(|rule| rule.is_for(request)) {
        let verdict = match session.check(policy, rule).await {
            Ok(verdict) => verdict,
            Err(problem) if rule.only_audits || session.only_audits_here(policy, rule).await => {
                decision.excuse(normalized, in_rule(rule, problem));
                continue;
            }
            Err(problem) => match decision.fail(normalized, in_rule(rule, problem)) {
                true if normalized.denial != DenialStyle::Listing => return true,
                _ => continue,
            },
        };
        let is_denied = matches!(verdict, Verdict::Deny(_) | Verdict::DenyUnexplained(_));
        match verdict {
            Verdict::Skip => continue,
            Verdict::Pass => {}
            Verdict::Audit { message, warns } => decision.audit(normalized, rule.name(), &message, warns),
            Verdict::Deny(message) => decision.deny(normalized, rule.name(), message.as_deref()),
            Verdict::DenyUnexplained(problem) => {
                decision.deny(normalized, rule.name(), None);
                decision.warnings.push(format!("{} gave no message: {problem}", normalized.id));
            }
        }
        if is_denied && normalized.denial.is_final() {
            return true;
        }
        if normalized.ends_at_first_result {
            break;
        }
    }
    false
}

/// The result of both calls.
#[derive(Debug)]
pub struct Admission<'s> {
    /// The patch of the first, and the verdict, warnings and errors of both.
    pub decision: Decision<'s>,
    /// The object with the patch applied.
    pub object: Value,
}

/// Does what an API server does with Stile's two webhooks: mutates, applies the patch, and validates.
pub async fn admit<'s>(
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Result<Admission<'s>, Box<dyn std::error::Error + Send + Sync>> {
    let mut object = request.subject().map(parse::whole).transpose()?.unwrap_or_default();
    let mut decision = decide(Stage::Mutate, set, request, context).await;
    if decision.denial.is_none() {
        json_patch::patch(&mut object, &decision.patch)?;
        let patched =
            (!decision.patch.is_empty()).then(|| serde_json::value::to_raw_value(&object)).transpose()?;
        let request = Request { object: patched.as_deref().or(request.object), ..request.clone() };
        let checked = decide(Stage::Validate, set, &request, context).await;
        decision.denial = checked.denial;
        decision.denied_by = checked.denied_by;
        decision.audited = checked.audited;
        decision.warnings.extend(checked.warnings);
        decision.errors.extend(checked.errors);
    }
    Ok(Admission { decision, object })
}

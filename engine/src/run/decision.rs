//! The answer to a request.

use std::collections::HashSet;
use std::fmt::{self, Write};

use json_patch::PatchOperation;
use stile_lang::text::cut;

use crate::model::{Diagnostic, Failure, Mode, PolicyId, Request, TracedRule};
use crate::policy::{DenialStyle, Listing, OnError, Policy};

/// Where a policy's message is cut. Nobody reads more, and a rule could make one of many megabytes.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// What the policies made of a request.
#[derive(Debug, Default)]
pub struct Decision<'a> {
    /// Why the request is refused, if it is.
    pub denial: Option<String>,
    /// The patch, in strict RFC 6902 against the object as it arrived. It is empty if the request is refused.
    pub patch: Vec<PatchOperation>,
    /// The warnings for the client, one line each.
    pub warnings: Vec<String>,
    /// The rules that could not be evaluated.
    pub errors: Vec<RuleError<'a>>,
    /// The rules that ran to the end in `/mutate`.
    pub applied: Vec<Applied<'a>>,
    /// The policies that refused the request, by a check or by an error.
    pub denied_by: Vec<&'a PolicyId>,
    /// The checks that failed, but only audit.
    pub audited: Vec<Failure<'a>>,
    /// What policies that are not enforced would have done.
    pub withheld: Vec<Withheld<'a>>,
    /// The patch that those policies would have made, against the object that is admitted.
    pub withheld_patch: Vec<PatchOperation>,
    /// Each policy of which a rule was skipped, with the waiver that had it skipped.
    pub waived: Vec<(&'a PolicyId, &'a PolicyId)>,
    /// What became of each rule, in as much [detail](crate::model::Detail) as was asked for.
    pub trace: Vec<TracedRule<'a>>,
    /// The prefix of the object's name, while that has yet to be generated.
    pub generate_name: Option<String>,
    /// The heading of the last denial, which the next one may share.
    heading: &'static str,
    /// The denials that are still to be listed.
    listed: Vec<Failure<'a>>,
    /// How the listed denials are worded, which the dialect of the first one says.
    listing: Option<Listing>,
    /// The policy, the rule and the cause of each part of the denial.
    pub(crate) refusals: Vec<(&'a Policy, &'a str, Refusal)>,
}

/// Why a rule refuses a request.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// A check failed, with this message.
    Check(Option<String>),
    Error(Diagnostic),
}

/// What a rule that is not enforced would have done. It displays as a sentence.
#[derive(Debug)]
pub struct Withheld<'a> {
    /// The policy that the rule belongs to.
    pub policy: &'a PolicyId,
    /// The mode of the policy, which is never [`Mode::Enforce`].
    pub mode: Mode,
    /// The name of the rule, or else where it stands in the policy.
    pub rule: &'a str,
    /// What the rule would have done.
    pub effect: Effect,
}

/// What a rule does to a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The rule changes these JSON pointers.
    Change(Vec<String>),
    /// The rule refuses the request with this message, which may be empty and may quote the object.
    Denial(String),
}

impl fmt::Display for Withheld<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.effect {
            Effect::Change(paths) => write!(f, "{} would change {}", self.policy, paths.join(", ")),
            Effect::Denial(message) if message.is_empty() => write!(f, "{} would deny this", self.policy),
            Effect::Denial(message) => write!(f, "{} would deny this: {message}", self.policy),
        }
    }
}

/// A rule that ran to the end.
#[derive(Debug)]
pub struct Applied<'a> {
    /// The policy that the rule belongs to.
    pub policy: &'a PolicyId,
    pub(crate) mode: Mode,
    /// The name of the rule, or else where it stands in the policy.
    pub rule: &'a str,
    /// The JSON pointers that the rule changed. There are none if the object already complied.
    pub paths: Vec<String>,
}

/// A rule that could not be evaluated. It displays as its [`Diagnostic`] does, after the policy's name.
#[derive(Debug)]
pub struct RuleError<'a> {
    /// The policy that the rule belongs to.
    pub policy: &'a PolicyId,
    /// The name of the rule, or else where it stands in the policy. It is `spec` for the policy's own conditions.
    pub rule: &'a str,
    /// What went wrong.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for RuleError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.policy)?;
        self.diagnostic.fmt(f)
    }
}

impl<'a> Decision<'a> {
    /// A refusal that is no policy's doing.
    pub fn refusal(message: String) -> Self {
        Self { denial: Some(message), ..Self::default() }
    }

    /// Adds the decision of `/validate` to that of `/mutate`.
    pub(crate) fn follow_with(&mut self, checked: Self) {
        (self.denial, self.denied_by, self.audited) = (checked.denial, checked.denied_by, checked.audited);
        (self.withheld, self.withheld_patch) = (checked.withheld, checked.withheld_patch);
        self.refusals = checked.refusals;
        // An API server gives a warning once, though both calls have it.
        let given: HashSet<_> = self.warnings.iter().cloned().collect();
        self.warnings.extend(checked.warnings.into_iter().filter(|warning| !given.contains(warning)));
        self.errors.extend(checked.errors);
        self.waived.extend(checked.waived);
        self.trace.extend(checked.trace);
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.applied.iter().any(|applied| !applied.paths.is_empty())
    }

    /// Records that what the rules have applied is not to take effect.
    pub(crate) fn withhold_changes(&mut self) {
        for Applied { policy, mode, rule, mut paths } in std::mem::take(&mut self.applied) {
            paths.dedup();
            if !paths.is_empty() {
                self.withhold(Withheld { policy, mode, rule, effect: Effect::Change(paths) });
            }
        }
    }

    fn withhold(&mut self, withheld: Withheld<'a>) {
        self.warnings.extend((withheld.mode == Mode::Warn).then(|| withheld.to_string()));
        self.withheld.push(withheld);
    }

    fn withhold_denial(&mut self, policy: &'a Policy, rule: &'a str, message: String) {
        self.withhold(Withheld {
            policy: &policy.id,
            mode: policy.mode,
            rule,
            effect: Effect::Denial(message),
        });
    }

    /// Tells the client something about a policy, unless that only audits.
    pub(crate) fn warn(&mut self, policy: &Policy, warning: impl FnOnce() -> String) {
        self.warnings.extend((policy.mode != Mode::Audit).then(warning));
    }

    /// Tells the client of each rule that has changed the object, apart from the first `skipped` that were applied.
    pub(crate) fn warn_of_changes(&mut self, request: &Request<'_>, skipped: usize) {
        let name = self.generate_name.as_ref().unwrap_or(&request.name);
        for Applied { policy, rule, .. } in
            self.applied.iter().skip(skipped).filter(|it| !it.paths.is_empty())
        {
            self.warnings
                .push(format!("policy {}.{rule}: mutated {}/{name}", policy.name, request.kind.kind));
        }
    }

    /// What is only recorded, a line each: failures of rules that audit, and what policies in audit mode withheld.
    pub fn audits(&self) -> impl Iterator<Item = String> {
        let failures =
            self.audited.iter().map(|it| format!("{}: rule {}: {}", it.policy, it.rule, it.message));
        failures.chain(self.withheld.iter().filter(|each| each.mode == Mode::Audit).map(ToString::to_string))
    }

    /// Records a failed check.
    pub(crate) fn deny(&mut self, policy: &'a Policy, rule: &'a str, message: Option<&str>) {
        let message = message.map(|message| cut(message, MAX_MESSAGE_BYTES));
        if policy.mode != Mode::Enforce {
            return self.withhold_denial(policy, rule, message.unwrap_or_default().to_owned());
        }
        self.refusals.push((policy, rule, Refusal::Check(message.map(str::to_owned))));
        match policy.semantics.denial {
            DenialStyle::Line { heading, word } => {
                self.start_denial(heading, &policy.id).push_str(&word(&policy.id, message))
            }
            DenialStyle::Listing(listing) => {
                self.listing.get_or_insert(listing);
                self.denied_by.push(&policy.id);
                self.listed.push(Failure {
                    policy: &policy.id,
                    rule,
                    message: message.unwrap_or_default().to_owned(),
                });
            }
        }
    }

    /// Records a failed check that denies nothing.
    pub(crate) fn audit(&mut self, policy: &'a Policy, rule: &'a str, message: &str, warns: bool) {
        let message = cut(message, MAX_MESSAGE_BYTES).to_owned();
        if warns || policy.mode == Mode::Warn {
            self.warn(policy, || format!("policy {}.{rule}: {message}", policy.id.name));
        }
        self.audited.push(Failure { policy: &policy.id, rule, message });
    }

    /// Adds the denials that are worded together, once all are known.
    pub(crate) fn finish_listing(&mut self, request: &Request<'_>) {
        let Some(listing) = self.listing.take() else { return };
        // An Event shows only the start of a message, so that is never blank.
        let text = self.denial.get_or_insert_default();
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(&listing(request, &std::mem::take(&mut self.listed)));
    }

    /// Records a rule error, and says whether it denies the request. It never does in a namespace where the policy
    /// fails open.
    pub(crate) fn fail(
        &mut self,
        request: &Request<'_>,
        policy: &'a Policy,
        rule: &'a str,
        diagnostic: Diagnostic,
    ) -> bool {
        if policy.scope.fails_open_in == Some(request.selected_namespace()) {
            self.excuse(policy, rule, diagnostic);
            return false;
        }
        self.apply_on_error(policy, rule, diagnostic)
    }

    /// Does with a rule error what the policy's `on_error` says, and says whether that denies the request.
    fn apply_on_error(&mut self, policy: &'a Policy, rule: &'a str, diagnostic: Diagnostic) -> bool {
        let id = &policy.id;
        if policy.on_error == OnError::Skip && !(diagnostic.is_over_limit() && policy.denies_over_limit) {
            self.excuse(policy, rule, diagnostic);
            return false;
        }
        if policy.mode == Mode::Enforce {
            _ = write!(self.start_denial("", id), "{id} could not be evaluated: {diagnostic}");
            self.refusals.push((policy, rule, Refusal::Error(diagnostic.clone())));
        } else {
            self.withhold_denial(policy, rule, format!("it could not be evaluated: {diagnostic}"));
        }
        self.errors.push(RuleError { policy: id, rule, diagnostic });
        policy.mode == Mode::Enforce
    }

    /// Records a rule error that the request goes on after.
    pub(crate) fn excuse(&mut self, policy: &'a Policy, rule: &'a str, diagnostic: Diagnostic) {
        self.warn(policy, || format!("{} was skipped: {diagnostic}", policy.id));
        self.errors.push(RuleError { policy: &policy.id, rule, diagnostic });
    }

    /// Words the denial again, with another cause for each of its parts.
    pub(crate) fn reword_denial(
        &mut self,
        request: &Request<'_>,
        reword: impl Fn(&Policy, &str, &Refusal) -> Refusal,
    ) {
        let mut again = Self::default();
        for (policy, rule, refusal) in &self.refusals {
            match reword(policy, rule, refusal) {
                Refusal::Check(message) => again.deny(policy, rule, message.as_deref()),
                Refusal::Error(diagnostic) => _ = again.apply_on_error(policy, rule, diagnostic),
            }
        }
        again.finish_listing(request);
        (self.denial, self.refusals) = (again.denial.or(self.denial.take()), again.refusals);
    }

    fn start_denial(&mut self, heading: &'static str, policy: &'a PolicyId) -> &mut String {
        self.denied_by.push(policy);
        let shares_heading = !heading.is_empty() && self.heading == heading;
        self.heading = heading;
        let text = self.denial.get_or_insert_default();
        if shares_heading {
            text.push(',');
        } else {
            text.push_str(if text.is_empty() { "" } else { "; " });
            text.push_str(heading);
        }
        text
    }
}

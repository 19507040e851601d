//! The answer to a request.

use std::fmt::{self, Write};

use json_patch::PatchOperation;
use stile_api::normalized::{DenialStyle, OnError, Policy, PolicyId};

use crate::Problem;

/// Where a policy's message is cut. Nobody reads more, and a rule could make one of many megabytes.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// What the policies made of a request.
#[derive(Debug, Default)]
pub struct Decision<'a> {
    /// Why the request is refused, if it is.
    pub denial: Option<String>,
    /// Strict RFC 6902 against the object as it arrived. Empty if the request is refused.
    pub patch: Vec<PatchOperation>,
    /// For the client, one line each.
    pub warnings: Vec<String>,
    /// The rules that could not be evaluated.
    pub errors: Vec<RuleError<'a>>,
    /// The rules that ran to the end in `/mutate`.
    pub applied: Vec<Applied<'a>>,
    /// The policies that refused the request, by a check or by an error.
    pub denied_by: Vec<&'a PolicyId>,
    /// The prefix of the object's name, while that has yet to be generated.
    pub generate_name: Option<String>,
    /// The heading of the last denial, which the next one may share.
    heading: &'static str,
}

/// A rule that ran to the end.
#[derive(Debug)]
pub struct Applied<'a> {
    /// Its policy.
    pub policy: &'a PolicyId,
    /// Where it stands in the policy.
    pub rule: &'a str,
    /// The JSON pointers that it changed. Empty if the object already complied.
    pub paths: Vec<String>,
}

/// A rule that could not be evaluated. It displays as its [`Problem`] does, after the policy's name.
#[derive(Debug)]
pub struct RuleError<'a> {
    /// Its policy.
    pub policy: &'a PolicyId,
    /// What went wrong.
    pub problem: Problem,
}

impl fmt::Display for RuleError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.policy)?;
        self.problem.fmt(f)
    }
}

impl<'a> Decision<'a> {
    /// A refusal that is no policy's doing.
    pub fn refusal(message: String) -> Self {
        Self { denial: Some(message), ..Self::default() }
    }

    /// Records a failed check.
    pub(crate) fn deny(&mut self, policy: &'a Policy, message: Option<&str>) {
        let DenialStyle { heading, label, quoted, .. } = &policy.denial;
        let text = self.start_denial(heading, &policy.id);
        let message =
            message.map(|message| message.split_at(message.floor_char_boundary(MAX_MESSAGE_BYTES)).0);
        let quote = if *quoted { "\"" } else { "" };
        let _ = match message {
            Some(message) => write!(text, "{label}: {quote}{message}{quote}"),
            None => write!(text, "{label}"),
        };
    }

    /// Records a rule error, and says whether it ends the request.
    pub(crate) fn fail(&mut self, policy: &'a Policy, problem: Problem) -> bool {
        let id = &policy.id;
        match policy.on_error {
            OnError::Skip => self.warnings.push(format!("{id} was skipped: {problem}")),
            OnError::Deny => {
                let _ = write!(self.start_denial("", id), "{id} could not be evaluated: {problem}");
            }
        }
        self.errors.push(RuleError { policy: id, problem });
        policy.on_error == OnError::Deny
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

//! Narrows a call that fails closed to the namespaces that its policies cover, where no list can name them.

use std::collections::BTreeSet;

use stile_engine::model::LabelTest;
use stile_engine::policy::{Namespaces, Policy};

/// The API server refuses a whole configuration for one expression that is too long.
const MAX_PATTERNS: usize = 64;
const MAX_PATTERN_BYTES: usize = 512;

/// The namespaces in which a call must fail if Stile is down. By default, that is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Closure {
    /// Namespaces with this label and value are left out.
    exempt_label: Option<(String, String)>,
    /// A namespace counts only if one of these regexes finds a match in its name.
    patterns: Option<BTreeSet<String>>,
    /// Whether policies that fail open need the call in the other namespaces.
    is_needed_elsewhere: bool,
}

/// Some of a group's namespaces, which get an entry of their own.
#[derive(Default)]
pub(super) struct Part {
    /// Whether these are the namespaces that the closure leaves out.
    pub(super) is_outside: bool,
    pub(super) label: Option<LabelTest>,
    /// A match condition, in CEL, that tells these namespaces from the others.
    pub(super) condition: Option<String>,
}

impl Closure {
    /// The namespaces in which a policy covers namespaced objects.
    pub(super) fn of(policy: &Policy) -> Self {
        // An API server that is older than Stile may not know every Unicode class.
        let is_portable = |regex: &str| {
            regex.len() <= MAX_PATTERN_BYTES && !regex.contains(r"\p") && !regex.contains(r"\P")
        };
        let patterns = match &policy.scope.namespaces {
            Namespaces::Matching { home, regex } if is_portable(&regex.text) => {
                Some([format!("^{home}$"), regex.text.clone()].into())
            }
            _ => None,
        };
        Self { exempt_label: policy.scope.exempt_label.clone(), patterns, is_needed_elsewhere: false }
    }

    /// Adds the namespaces of another policy that fails closed.
    pub(super) fn widen(&mut self, other: &Self) {
        self.exempt_label.take_if(|own| other.exempt_label.as_ref() != Some(own));
        let both = self.patterns.as_ref().zip(other.patterns.as_ref());
        self.patterns = both.map(|(own, other)| own | other).filter(|all| all.len() <= MAX_PATTERNS);
        self.is_needed_elsewhere =
            (self.is_needed_elsewhere || other.is_needed_elsewhere) && self.is_narrow();
    }

    /// Notes that a policy which fails open shares the call.
    pub(super) fn share(&mut self) {
        self.is_needed_elsewhere = self.is_narrow();
    }

    fn is_narrow(&self) -> bool {
        self.exempt_label.is_some() || self.patterns.is_some()
    }

    pub(super) fn label_key(&self) -> Option<&str> {
        self.exempt_label.as_ref().map(|(key, _)| key.as_str())
    }

    /// The parts that need the call. They do not overlap.
    pub(super) fn parts(&self) -> Vec<Part> {
        let label = |negated| {
            let (key, value) = self.exempt_label.clone()?;
            Some(LabelTest { key, one_of: Some(vec![value]), negated })
        };
        let matching = self.patterns.as_ref().map(|patterns| {
            let test =
                |pattern: &String| format!("request.namespace.matches({})", serde_json::json!(pattern));
            Vec::from_iter(patterns.iter().map(test)).join(" || ")
        });
        let mut parts = vec![Part { is_outside: false, label: label(true), condition: matching.clone() }];
        if self.is_needed_elsewhere {
            let outside = |label, condition| Part { is_outside: true, label, condition };
            parts.extend(matching.map(|matching| outside(label(true), Some(format!("!({matching})")))));
            parts.extend(label(false).map(|label| outside(Some(label), None)));
        }
        parts
    }
}

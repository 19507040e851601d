//! Narrows a call that fails closed to the namespaces that its policies cover, where no list can name them.

use stile_engine::model::LabelTest;
use stile_engine::policy::{Namespaces, Policy};

use super::area::{Area, MAX_PATTERN_BYTES};

/// The namespaces in which a call must fail if Stile is down. By default, that is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Closure {
    pub(super) area: Area,
    /// Whether policies that fail open need the call in the other namespaces.
    is_needed_elsewhere: bool,
}

/// Some of a group's namespaces, which get an entry of their own.
pub(super) struct Part {
    /// Whether these are namespaces that the closure leaves out.
    pub(super) is_outside: bool,
    pub(super) labels: Vec<LabelTest>,
    /// A match condition, in CEL, that tells these namespaces from the others.
    pub(super) condition: Option<String>,
}

impl Closure {
    /// The namespaces in which a policy covers namespaced objects. `area` is that of its instance's match.
    pub(super) fn of(policy: &Policy, mut area: Area) -> Self {
        // An API server that is older than Stile may not know every Unicode class.
        let is_portable = |regex: &str| {
            regex.len() <= MAX_PATTERN_BYTES && !regex.contains(r"\p") && !regex.contains(r"\P")
        };
        if let Namespaces::Matching { home, regex } = &policy.scope.namespaces
            && is_portable(&regex.text)
        {
            area.patterns = Some([format!("^{home}$"), regex.text.clone()].into());
        }
        let exempt = policy.scope.exempt_label.clone();
        area.labels.extend(exempt.map(|(key, value)| LabelTest {
            key,
            one_of: Some(vec![value]),
            negated: true,
        }));
        Self { area, is_needed_elsewhere: false }
    }

    /// Adds the namespaces of another policy that fails closed.
    pub(super) fn widen(&mut self, other: &Self) {
        self.area.widen(&other.area);
        self.is_needed_elsewhere =
            (self.is_needed_elsewhere || other.is_needed_elsewhere) && self.is_narrow();
    }

    /// Notes that a policy which fails open shares the call.
    pub(super) fn share(&mut self) {
        self.is_needed_elsewhere = self.is_narrow();
    }

    fn is_narrow(&self) -> bool {
        self.area != Area::default()
    }

    /// The parts of the `whole` that need the call, each with what it says besides. They do not overlap.
    pub(super) fn parts(&self, whole: &Area) -> Vec<Part> {
        let labels: Vec<_> =
            self.area.labels.iter().filter(|test| !whole.labels.contains(test)).cloned().collect();
        let condition = self.area.condition().filter(|own| whole.condition().as_ref() != Some(own));
        let mut parts =
            vec![Part { is_outside: false, labels: labels.clone(), condition: condition.clone() }];
        if self.is_needed_elsewhere {
            let outside = |labels, condition| Part { is_outside: true, labels, condition };
            parts.extend(condition.map(|condition| outside(labels.clone(), Some(format!("!({condition})")))));
            // A selector has no "or", so there is a part for each test that can be the first to fail.
            parts.extend(labels.iter().enumerate().map(|(passed, test)| {
                let failed = LabelTest { negated: !test.negated, ..test.clone() };
                outside(labels.iter().take(passed).cloned().chain([failed]).collect(), None)
            }));
        }
        parts
    }
}

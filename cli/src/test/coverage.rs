//! Which rules the cases of all suites together have matched.

use std::collections::BTreeMap;
use std::path::Path;

use stile_scan::visible;
use stile_suite::{CoveredRule, SuiteReport};

use crate::output::{Paint, YELLOW};

/// Has for each rule the first suite that loads it, and whether any case has matched it.
pub(super) struct Coverage<'s>(BTreeMap<&'s CoveredRule, (&'s Path, bool)>);

impl<'s> Coverage<'s> {
    pub(super) fn of(suites: &'s [SuiteReport]) -> Self {
        let mut rules = BTreeMap::new();
        for suite in suites {
            for (rule, has_matched) in &suite.coverage.0 {
                rules.entry(rule).or_insert((&*suite.file, false)).1 |= has_matched;
            }
        }
        Self(rules)
    }

    /// Each rule in words, and whether a case has matched it.
    pub(super) fn rules(&self) -> impl Iterator<Item = (String, bool)> {
        self.0.iter().map(|(CoveredRule { policy, stage, name, .. }, (file, has_matched))| {
            (format!("{policy}: {stage} rule {name} ({})", file.display()), *has_matched)
        })
    }

    pub(super) fn unmatched(&self) -> impl Iterator<Item = String> {
        self.rules().filter_map(|(rule, has_matched)| (!has_matched).then_some(rule))
    }

    pub(super) fn text(&self, paint: Paint) -> String {
        let line = |rule: String| format!("{} {}\n", paint.with(YELLOW, "no case"), visible(&rule));
        let lines: Vec<_> = self.unmatched().map(line).collect();
        format!(
            "{}the cases match {} of {} rules\n",
            lines.concat(),
            self.0.len() - lines.len(),
            self.0.len()
        )
    }
}

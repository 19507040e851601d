//! The findings of a scan for CI systems.

use std::collections::BTreeMap;
use std::time::Duration;

use stile_scan::{Finding, Outcome, Scanned, Summary};

use crate::annotations::{Annotation, Level, marks, rule_id};
use crate::junit::{self, Case, Fault, Suite};

/// A finding is an error if it is among those that make the scan fail.
pub(super) fn annotate<'s>(
    scanned: &'s Scanned,
    failing: &'s [Outcome],
) -> impl Iterator<Item = Annotation> + 's {
    let annotation = move |finding: &Finding| Annotation {
        level: match finding.outcome {
            outcome if failing.contains(&outcome) => Level::Error,
            Outcome::Change => Level::Note,
            _ => Level::Warning,
        },
        rule: rule_id(&finding.policy, &finding.rule),
        subject: Some(scanned.subject.to_string()),
        message: match finding.outcome {
            Outcome::Change => format!("the rule {}", finding.effect()),
            Outcome::Error => format!("the rule could not be evaluated: {}", finding.message),
            _ if finding.message.is_empty() => "the object fails this rule".to_owned(),
            _ => finding.message.clone(),
        } + &finding.mode.map(|mode| format!(" ({} mode)", mode.name())).unwrap_or_default(),
        marks: scanned.subject.place.as_ref().map(|place| marks(place, &finding.fields)).unwrap_or_default(),
    };
    scanned.findings.iter().map(annotation)
}

/// A suite for each rule with findings, and one for the scan itself, so that a clean scan is no empty report.
pub(super) fn junit(annotations: Vec<Annotation>, summary: &Summary) -> anyhow::Result<String> {
    let case = |name, place, fault| Case { name, place, time: Duration::ZERO, fault };
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for Annotation { level, rule, subject, message, marks } in annotations {
        let place = marks.into_iter().next().map(|mark| (mark.file, mark.position.line));
        let fault = if level == Level::Error { Fault::Failure } else { Fault::Skipped };
        by_rule.entry(rule).or_default().push(case(
            subject.unwrap_or_default(),
            place,
            Some((fault, message)),
        ));
    }
    let gaps = (!summary.gaps.is_empty()).then(|| (Fault::Error, summary.gaps.join("\n")));
    let own = ("scan".to_owned(), vec![case("every object is scanned".to_owned(), None, gaps)]);
    let suites = by_rule.into_iter().chain([own]).map(|(name, cases)| Suite { name, cases });
    junit::report(&suites.collect::<Vec<_>>())
}

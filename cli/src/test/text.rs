//! The results of `stile test`, for people.

use similar::TextDiff;
use stile_suite::{Difference, Fault, Status, SuiteReport};

use super::Tally;

pub(super) fn report(suites: &[SuiteReport], has_colour: bool) -> String {
    let mut lines = Vec::new();
    for suite in suites {
        for case in &suite.cases {
            let place = || format!(" ({}:{})", suite.file.display(), case.line);
            let (label, remark) = match &case.status {
                Status::Passed => ("ok", String::new()),
                Status::Updated => ("updated", String::new()),
                Status::Failed(_) => ("FAILED", place()),
                Status::Skipped(reason) => ("skipped", format!(": {reason}")),
                Status::Broken(_) => ("ERROR", String::new()),
            };
            lines.push(format!("{label:<7} {}/{}{remark}", suite.name, case.name));
            if let Status::Failed(faults) = &case.status {
                lines.extend(details(faults, has_colour).lines().map(|line| format!("        {line}")));
            }
        }
    }
    let Tally { passed, updated, failed, skipped, broken } = Tally::of(suites);
    let rare = [(updated, "updated"), (skipped, "skipped"), (broken, "could not run")];
    let rare = rare.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
    lines.push(format!("{passed} passed, {failed} failed{}\n", rare.collect::<String>()));
    lines.join("\n")
}

pub(super) fn details(faults: &[Fault], _has_colour: bool) -> String {
    let fault = |Fault { message, difference }: &Fault| {
        let diff = difference.as_ref().map(|Difference { wanted, found }| {
            let texts = [&wanted.1, &found.1].map(stile_yaml::to_string);
            TextDiff::from_lines(&texts[0], &texts[1]).unified_diff().header(wanted.0, found.0).to_string()
        });
        format!("{message}\n{}", diff.unwrap_or_default())
    };
    faults.iter().map(fault).collect()
}

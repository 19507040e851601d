//! The results of `stile test`, for people.

use stile_scan::visible;
use stile_suite::{Difference, Fault, Status, SuiteReport};

use super::Tally;
use crate::diff;
use crate::output::{BOLD, GREEN, Paint, RED, YELLOW};

pub(super) fn report(suites: &[SuiteReport], paint: Paint) -> String {
    let mut lines = Vec::new();
    for suite in suites {
        for case in &suite.cases {
            let place = || format!(" ({}:{})", suite.file.display(), case.line);
            let (label, style, remark) = match &case.status {
                Status::Passed => ("ok", GREEN, String::new()),
                Status::Updated(None) => ("updated", YELLOW, String::new()),
                Status::Updated(Some(remark)) => ("updated", YELLOW, format!(": {remark}")),
                Status::Failed(_) => ("FAILED", RED, place()),
                Status::Skipped(reason) => ("skipped", YELLOW, format!(": {reason}")),
                Status::Broken(_) => ("ERROR", RED, String::new()),
            };
            let label = paint.with(style, format_args!("{label:<7}"));
            lines.push(format!("{label} {}", visible(&format!("{}/{}{remark}", suite.name, case.name))));
            if let Status::Failed(faults) = &case.status {
                lines.extend(details(faults, paint).lines().map(|line| format!("        {line}")));
            }
        }
    }
    let Tally { passed, updated, failed, skipped, broken } = Tally::of(suites);
    let rare = [(updated, "updated"), (skipped, "skipped"), (broken, "could not run")];
    let rare = rare.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
    lines.push(format!("{passed} passed, {failed} failed{}\n", rare.collect::<String>()));
    lines.join("\n")
}

pub(super) fn details(faults: &[Fault], paint: Paint) -> String {
    let mut lines = Vec::new();
    for Fault { message, difference } in faults {
        lines.extend(message.trim_end().lines().map(visible));
        if let Some(Difference { wanted, found }) = difference {
            lines.extend(
                [format!("--- {}", wanted.0), format!("+++ {}", found.0)].map(|it| paint.with(BOLD, it)),
            );
            lines.extend(diff::lines(&wanted.1, &found.1, paint));
        }
    }
    lines.join("\n")
}

//! The result of `stile lint` for people.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use stile_files::Mark;

use super::report::{Finding, Report, Severity, Status, Summary};

pub(super) fn render(report: &Report, lists_policies: bool, has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    let mut text = String::new();
    for (finding, repeats) in report.groups() {
        let mut rendered = renderer.render(&[group(finding, &repeats)]);
        // The renderer counts the column in what it is given, which may be only a part of a long line.
        if let Some(Mark { position, line, bytes, .. }) = &finding.mark {
            let counted = line.get(..bytes.start).unwrap_or_default().chars().count() + 1;
            rendered =
                rendered.replacen(&format!(":{}:{counted}\n", position.line), &format!(":{position}\n"), 1);
        }
        let _ = write!(text, "{rendered}\n\n");
    }
    let Summary { policies, runs, differs, refused, errors, warnings } = report.summary;
    let _ = write!(text, "{}", if lists_policies { listing(report) } else { String::new() });
    let _ = write!(text, "{}: ", count(policies, "policy", "policies"));
    if lists_policies {
        let _ = write!(
            text,
            "{runs} would run, {differs} would run with a difference, {refused} would be refused; "
        );
    }
    let _ =
        writeln!(text, "{}, {}", count(errors, "error", "errors"), count(warnings, "warning", "warnings"));
    text
}

fn group<'f>(finding: &'f Finding, repeats: &[&Finding]) -> Group<'f> {
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let snippet = finding.mark.as_ref().map(|mark| {
        let carets = AnnotationKind::Primary.span(mark.bytes.clone());
        Snippet::source(&mark.line).path(&mark.file).line_start(mark.position.line).annotation(carets)
    });
    // Unlike a title, a note is printed as it is, escape sequences and all.
    let note =
        |text: &str| Level::NOTE.no_name().message(text.replace(|c: char| c.is_control() && c != '\n', " "));
    let notes =
        finding.excerpt.iter().cloned().chain(finding.policy.iter().map(|policy| format!("in {policy}")));
    Group::with_title(level.primary_title(finding.title()).id(finding.code))
        .elements(snippet)
        .elements(notes.chain(other_places(repeats)).map(|text| note(&text)))
}

/// The note that lists where else a warning comes.
fn other_places(repeats: &[&Finding]) -> Option<String> {
    const MOST: usize = 10;
    let place = |finding: &&Finding| {
        let place = finding.mark.as_ref().map(|mark| format!("{}:{}", mark.file, mark.position));
        let (place, policy) = (place.or(finding.field.clone()), finding.policy.as_deref());
        format!("\n  {} in {}", place.unwrap_or_default(), policy.unwrap_or_default())
    };
    let mut note = format!("also in {}:", count(repeats.len(), "other place", "other places"));
    note.extend(repeats.iter().take(MOST).map(place));
    if repeats.len() > MOST {
        let _ = write!(note, "\n  and {} more, which `-o json` lists", repeats.len() - MOST);
    }
    (!repeats.is_empty()).then_some(note)
}

fn listing(report: &Report) -> String {
    let line = |status, policy: &str| {
        let status = match status {
            Status::Runs => "runs",
            Status::Differs => "differs",
            Status::Refused => "refused",
        };
        format!("{status:<9}{}\n", stile_scan::visible(policy))
    };
    let mut lines: String = report.policies.iter().map(|each| line(each.status, &each.policy)).collect();
    for each in report.policies.iter().filter(|each| each.blocks) {
        let policy = stile_scan::visible(&each.policy);
        let _ = write!(lines, "\n{policy} would refuse what it selects, until it is mended or deleted");
    }
    if report.policies.iter().any(|each| each.blocks) {
        lines.push('\n');
    }
    if lines.is_empty() { lines } else { lines + "\n" }
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

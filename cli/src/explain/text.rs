//! An explanation for people.

use stile_engine::model::{LookupRecord, Mismatch, Mode, Request, RuleOutcome, Stage, TracedRule};
use stile_engine::run::{Admission, Preview, Verb, overwrites};

use crate::apply::{background, title};
use crate::diff;
use crate::output::{BOLD, DIM, GREEN, Paint, RED, YELLOW};

/// What is said of a rule stands under its name.
const INDENT: &str = "              ";

pub(super) fn explanation(
    request: &Request<'_>,
    admission: &Admission<'_>,
    previews: &[Preview<'_>],
    lists_all: bool,
    paint: Paint,
) -> String {
    let Admission { decision, object } = admission;
    let mut lines =
        vec![paint.with(BOLD, plain(&format!("{} {}", request.operation, title(request, object))))];
    let (overwrites, mut section) = (overwrites(&decision.trace), "");
    let is_folded = |outcome: &RuleOutcome<'_>| {
        !lists_all && matches!(outcome, RuleOutcome::Unmatched(Some(it)) if it.is_for_another_kind)
    };
    for (position, traced) in
        decision.trace.iter().enumerate().filter(|(_, traced)| !is_folded(&traced.outcome))
    {
        if std::mem::replace(&mut section, heading(traced)) != section {
            lines.extend([String::new(), paint.with(BOLD, section)]);
        }
        let (word, style, remarks) = describe(&traced.outcome);
        let name = plain(&format!("{}, {}", traced.policy, traced.rule));
        lines.push(format!("  {}{name}", paint.with(style, format_args!("{word:<12}"))));
        let cause = traced.cause.iter().map(|cause| format!("{cause:#}"));
        let remarks = remarks.into_iter().chain(cause).chain(traced.lookups.iter().map(look_up));
        let remarks = remarks.flat_map(|remark| remark.lines().map(plain).collect::<Vec<_>>());
        let changes = traced.change.iter().flat_map(|(before, after)| diff::lines(before, after, paint));
        let overwritten =
            overwrites.iter().filter(|overwrite| overwrite.by == position).filter_map(|overwrite| {
                let earlier = decision.trace.get(overwrite.of)?;
                let remark = format!(
                    "overwrote {}, which {}, {} had changed",
                    overwrite.path, earlier.policy, earlier.rule
                );
                Some(paint.with(YELLOW, plain(&remark)))
            });
        lines.extend(remarks.chain(changes).chain(overwritten).map(|line| format!("{INDENT}{line}")));
    }
    for (count, preview) in
        previews.iter().filter(|it| !is_folded(&it.plan.outcome) || !it.writes.is_empty()).enumerate()
    {
        if count == 0 {
            lines.extend([String::new(), paint.with(BOLD, "In the background")]);
        }
        lines.extend(in_the_background(preview, paint));
    }
    let unwritten = previews.iter().filter(|it| it.writes.is_empty()).map(|it| &it.plan.outcome);
    let outcomes = decision.trace.iter().map(|traced| &traced.outcome).chain(unwritten);
    let folded = match outcomes.filter(|outcome| is_folded(outcome)).count() {
        0 => None,
        1 => Some("1 rule is for other kinds; --all-rules lists it".to_owned()),
        count => Some(format!("{count} rules are for other kinds; --all-rules lists them")),
    };
    lines.extend(folded.into_iter().flat_map(|line| [String::new(), paint.with(DIM, line)]));
    lines.push(String::new());
    lines.extend(
        decision
            .warnings
            .iter()
            .map(|warning| format!("{} {}", paint.with(YELLOW, "Warning:"), plain(warning))),
    );
    lines.push(match &decision.denial {
        Some(denial) => {
            format!(
                "{} {}",
                paint.with(RED, "Denied:"),
                denial.trim().lines().map(plain).collect::<Vec<_>>().join("\n")
            )
        }
        None if decision.patch.is_empty() => paint.with(GREEN, "Admitted, unchanged"),
        None => paint.with(GREEN, "Admitted, with changes"),
    });
    lines.join("\n") + "\n"
}

fn in_the_background(preview: &Preview<'_>, paint: Paint) -> Vec<String> {
    let (plan, policy) = (&preview.plan, preview.plan.policy.normalized());
    let (word, style, mut remarks) = match describe(&plan.outcome) {
        (_, _, remarks) if preview.changes().next().is_some() => ("writes", GREEN, remarks),
        _ if !plan.errors.is_empty() => ("error", RED, Vec::new()),
        _ if matches!(plan.outcome, RuleOutcome::Passed) => describe(&RuleOutcome::Unchanged),
        described => described,
    };
    remarks
        .extend(plan.errors.iter().map(|error| format!("{error:#}")).chain(plan.lookups.iter().map(look_up)));
    if policy.mode != Mode::Enforce {
        remarks.push(format!("the policy is in {} mode, so it writes nothing", policy.mode.name()));
    }
    let mut under: Vec<_> = remarks.iter().flat_map(|remark| remark.lines().map(plain)).collect();
    for write in &preview.writes {
        under.push(plain(&format!(
            "would {write}{}",
            if write.verb == Verb::Leave { " as it is" } else { "" }
        )));
        under.extend(background::lines(write, paint));
    }
    let name = plain(&format!("{}, {}", policy.id, plan.rule.rule.name()));
    let heading = format!("  {}{name}", paint.with(style, format_args!("{word:<12}")));
    [heading].into_iter().chain(under.into_iter().map(|line| format!("{INDENT}{line}"))).collect()
}

fn heading(traced: &TracedRule<'_>) -> &'static str {
    match (traced.stage, traced.mode) {
        (Stage::Mutate, Mode::Enforce) => "Mutations",
        (Stage::Validate, Mode::Enforce) => "Validations",
        _ => "Not enforced: what would have happened",
    }
}

/// A word, its style, and what else there is to say.
fn describe(outcome: &RuleOutcome<'_>) -> (&'static str, &'static str, Vec<String>) {
    match outcome {
        RuleOutcome::Unmatched(Some(Mismatch { criterion, found, wanted, .. })) => (
            "no match",
            DIM,
            vec![criterion.clone(), format!("  found:  {found}"), format!("  wanted: {wanted}")],
        ),
        RuleOutcome::Unmatched(None) => {
            ("no match", DIM, vec!["the request has nothing for it to work on".to_owned()])
        }
        RuleOutcome::Waived(waiver) => ("waived", YELLOW, vec![format!("by {waiver}")]),
        RuleOutcome::Changed => ("changed", GREEN, Vec::new()),
        RuleOutcome::Unchanged => {
            ("unchanged", GREEN, vec!["it matched, and had nothing to change".to_owned()])
        }
        RuleOutcome::Passed => ("passed", GREEN, Vec::new()),
        RuleOutcome::Denied(message) => ("denied", RED, vec![message.clone()]),
        RuleOutcome::Audited(message) => ("audited", YELLOW, vec![message.clone()]),
        RuleOutcome::Failed(diagnostic) => ("error", RED, vec![format!("{diagnostic:#}")]),
        RuleOutcome::Undone => ("undone", YELLOW, vec!["a later rule of its policy failed".to_owned()]),
        RuleOutcome::NotRun => {
            ("not run", DIM, vec!["an earlier rule ended its policy, or the request".to_owned()])
        }
    }
}

fn look_up(LookupRecord { what, answer }: &LookupRecord) -> String {
    let answer = match answer {
        Ok(true) => "found",
        Ok(false) => "not found",
        Err(cause) => cause,
    };
    format!("looked up {what}: {answer}")
}

/// An object's text must not be able to drive the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

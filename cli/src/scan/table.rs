//! The table of findings, and the summary under it.

use std::collections::BTreeMap;

use stile_scan::{Counts, Outcome, Scanned, Stored, Summary, visible};

use crate::output::{CYAN, Paint, RED, YELLOW};

/// This many rows are held back, to align their columns.
const ROWS_AT_A_TIME: usize = 500;
/// One long name shifts its own row, and not all of them.
const WIDEST_COLUMN: usize = 60;

struct Row {
    /// The style of the first cell.
    style: Option<&'static str>,
    cells: Vec<String>,
}

impl Row {
    fn new(style: Option<&'static str>, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { style, cells: cells.into_iter().map(|cell| visible(cell.as_ref())).collect() }
    }
}

#[derive(Default)]
pub(super) struct Table {
    pending: Vec<Row>,
    widths: Vec<usize>,
}

impl Table {
    /// Gives the lines that are due.
    pub(super) fn add(&mut self, scanned: &Scanned) -> String {
        if !self.has_rows() {
            self.pending.push(Row::new(None, ["OUTCOME", "OBJECT", "POLICY", "RULE", "DETAIL"]));
        }
        for finding in &scanned.findings {
            let (outcome, object, policy) =
                (finding.outcome, scanned.subject.to_string(), finding.policy_title());
            let cells = [outcome.name(), &object, &policy, &finding.rule, &finding.detail()];
            self.pending.push(Row::new(Some(style_of(outcome)), cells));
        }
        if self.pending.len() < ROWS_AT_A_TIME { String::new() } else { self.flush() }
    }

    pub(super) fn has_rows(&self) -> bool {
        !(self.pending.is_empty() && self.widths.is_empty())
    }

    pub(super) fn flush(&mut self) -> String {
        for Row { cells, .. } in &self.pending {
            self.widths.resize(cells.len(), 0);
            for (width, cell) in self.widths.iter_mut().zip(cells) {
                *width = cell.chars().count().min(WIDEST_COLUMN).max(*width);
            }
        }
        let paint = Paint::for_stdout();
        let line = |Row { style, cells }: Row| {
            let mut cells: Vec<_> =
                cells.iter().zip(&self.widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            if let (Some(style), Some(first)) = (style, cells.first_mut()) {
                *first = paint.with(style, &first);
            }
            format!("{}\n", cells.join("  ").trim_end())
        };
        self.pending.drain(..).map(line).collect()
    }
}

fn style_of(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Deny | Outcome::Error => RED,
        Outcome::Audit => YELLOW,
        Outcome::Change => CYAN,
    }
}

pub(super) fn summary(summary: &Summary, follows_rows: bool) -> String {
    let mut parts = Vec::from_iter(follows_rows.then(String::new));
    if summary.with_findings > 0 {
        parts.extend([counts("POLICY", &summary.by_policy), counts("NAMESPACE", &summary.by_namespace)]);
    }
    let Summary { scanned, with_findings, exempt, findings, .. } = summary;
    let findings = Outcome::ALL.map(|outcome| format!("{} {}", findings.of(outcome), outcome.name()));
    let mut totals = format!(
        "Objects: {scanned} scanned, {with_findings} with findings, {exempt} exempt\nFindings: {}\n",
        findings.join(", ")
    );
    if let Some(Stored { created, updated, unchanged, removed, without_room }) = summary.reports {
        totals += &format!(
            "Reports: {created} created, {updated} updated, {unchanged} unchanged, {removed} removed\n"
        );
        if without_room > 0 {
            totals += &format!("No room for {without_room} reports that have no findings\n");
        }
    }
    if !summary.gaps.is_empty() {
        totals += "The scan is incomplete.\n";
    }
    parts.push(totals);
    parts.join("\n")
}

fn counts(title: &str, counts: &BTreeMap<String, Counts>) -> String {
    let heading =
        [title.to_owned()].into_iter().chain(Outcome::ALL.map(|outcome| outcome.name().to_uppercase()));
    let rows = counts.iter().map(|(name, counts)| {
        let name = if name.is_empty() { "(cluster)" } else { name };
        Row::new(None, [name.to_owned()].into_iter().chain(Outcome::ALL.map(|it| counts.of(it).to_string())))
    });
    Table { pending: [Row::new(None, heading)].into_iter().chain(rows).collect(), widths: Vec::new() }.flush()
}

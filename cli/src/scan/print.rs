//! The formats of `stile scan`, and its progress bar. All but SARIF and JUnit print an object as soon as
//! it is judged.

use std::time::SystemTime;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use stile_engine::policy::PolicySet;
use stile_scan::page::Page;
use stile_scan::{Observer, ObserverError, Outcome, Scanned, Summary, policy_report, visible, visible_json};

use super::annotate::{annotate, junit};
use super::table::{self, Table};
use crate::annotations::{Annotation, github, sarif};
use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// A line for each finding, and a summary
    Table,
    /// The summary alone
    Summary,
    /// Each object that has findings, with its diff, and the summary
    Json,
    /// A PolicyReport in YAML for each object that a rule matches
    Policyreport,
    /// One page with counts, a filter and diffs
    Html,
    /// SARIF, with each finding at its line
    Sarif,
    /// Annotations for GitHub Actions, with each finding at its line
    Github,
    /// JUnit's XML, with a case for each finding
    Junit,
}

impl Format {
    pub(super) fn has_diffs(self) -> bool {
        matches!(self, Self::Json | Self::Html)
    }

    pub(super) fn has_lines(self) -> bool {
        matches!(self, Self::Sarif | Self::Github | Self::Junit)
    }
}

pub(super) struct Printer<'a> {
    format: Format,
    policies: &'a PolicySet,
    /// The outcomes that make the scan fail.
    failing: &'a [Outcome],
    /// The findings so far, for the formats that are printed whole.
    annotations: Vec<Annotation>,
    time: SystemTime,
    table: Table,
    page: Page,
    /// Nothing is printed before the first result, so a scan that cannot start leaves no half page.
    has_started: bool,
    /// The progress bar is on stderr, and is hidden unless that is a terminal.
    bar: ProgressBar,
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        format: Format,
        policies: &'a PolicySet,
        failing: &'a [Outcome],
        time: SystemTime,
    ) -> anyhow::Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}")?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self {
            format,
            policies,
            failing,
            annotations: Vec::new(),
            time,
            table: Table::default(),
            page: Page::new()?,
            has_started: false,
            bar,
        })
    }

    fn print(&mut self, text: &str) -> anyhow::Result<()> {
        let start = match self.format {
            Format::Json if !self.has_started => "{\"objects\": [".to_owned(),
            Format::Html if !self.has_started => self.page.start()?,
            _ if text.is_empty() => return Ok(()),
            _ => String::new(),
        };
        self.has_started = true;
        self.bar.suspend(|| output::print(format_args!("{start}{text}")))
    }

    /// `source` says what was scanned.
    pub(super) fn finish(mut self, summary: &Summary, source: &str) -> anyhow::Result<()> {
        self.bar.finish_and_clear();
        let text = match self.format {
            Format::Table | Format::Summary => {
                self.table.flush() + &table::summary(summary, self.table.has_rows())
            }
            Format::Json => {
                format!("\n],\n\"summary\": {}}}\n", visible_json(&serde_json::to_string_pretty(summary)?))
            }
            Format::Policyreport | Format::Github => String::new(),
            Format::Sarif => sarif::log(&self.annotations, &summary.gaps),
            Format::Junit => junit(std::mem::take(&mut self.annotations), summary)?,
            Format::Html => self.page.end(summary, source)?,
        };
        self.print(&text)
    }
}

impl Observer for Printer<'_> {
    fn progress(&mut self, kind: &str, done: u64, total: Option<u64>) {
        if done == 0 {
            self.bar.set_message(visible(kind));
        }
        match total {
            Some(total) if self.bar.length() != Some(total) => self.bar.set_length(total),
            Some(_) => {}
            None => self.bar.unset_length(),
        }
        self.bar.set_position(done);
    }

    fn passed(&mut self, scanned: &Scanned) -> Result<(), ObserverError> {
        if self.format == Format::Policyreport { self.found(scanned) } else { Ok(()) }
    }

    fn found(&mut self, scanned: &Scanned) -> Result<(), ObserverError> {
        let text = match self.format {
            Format::Table => self.table.add(scanned),
            Format::Summary => String::new(),
            Format::Json => {
                let comma = if self.has_started { "," } else { "" };
                format!("{comma}\n{}", visible_json(&serde_json::to_string(scanned)?))
            }
            Format::Policyreport => {
                format!("---\n{}", stile_yaml::to_string(&policy_report(scanned, self.policies, self.time)))
            }
            Format::Html => self.page.object(scanned)?,
            Format::Github => annotate(scanned, self.failing).map(|it| github::command(&it)).collect(),
            Format::Sarif | Format::Junit => {
                self.annotations.extend(annotate(scanned, self.failing));
                String::new()
            }
        };
        Ok(self.print(&text)?)
    }
}

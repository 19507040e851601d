//! The result of `stile lint` as data, which is also its JSON.

use std::collections::HashMap;

use serde::{Serialize, Serializer};
use stile_engine::model::{Class, Code, Diagnostic};
use stile_files::examine::{Examination, Verdict};
use stile_files::{Mark, SyntaxError};

use crate::annotations::{Annotation, Level};

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) problems: Vec<Finding>,
    pub(super) policies: Vec<Standing>,
    pub(super) summary: Summary,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) code: &'static str,
    pub(super) policy: Option<String>,
    pub(super) field: Option<String>,
    pub(super) message: String,
    #[serde(flatten, serialize_with = "position")]
    pub(super) mark: Option<Mark>,
    /// The program's own line and carets, where there is no file to show.
    #[serde(skip)]
    pub(super) excerpt: Option<String>,
    /// The message with no line and column, which is the same wherever one warning repeats.
    #[serde(skip)]
    cause: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Severity {
    Error,
    Warning,
}

#[derive(Serialize)]
pub(super) struct Standing {
    pub(super) policy: String,
    pub(super) status: Status,
    /// Whether it is invalid and, once stored, refuses what it selects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) blocks: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Runs,
    /// The policy runs, but not quite as in the tool that it was written for.
    Differs,
    Refused,
}

#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) policies: usize,
    pub(super) runs: usize,
    pub(super) differs: usize,
    pub(super) refused: usize,
    pub(super) errors: usize,
    pub(super) warnings: usize,
}

fn position<S: Serializer>(mark: &Option<Mark>, serializer: S) -> Result<S::Ok, S::Error> {
    let mark = mark.as_ref();
    let (line, column) = mark.map(|mark| (mark.position.line, mark.position.column)).unzip();
    serde_json::json!({"file": mark.map(|mark| &mark.file), "line": line, "column": column})
        .serialize(serializer)
}

impl Report {
    pub(super) fn new(examination: &Examination, ignored: &[Code]) -> Self {
        let mut problems: Vec<_> = examination.syntax_errors.iter().map(Finding::of_syntax).collect();
        let mut policies = Vec::new();
        for verdict in &examination.verdicts {
            let is_shown = |warning: &&Diagnostic| warning.code.is_none_or(|code| !ignored.contains(&code));
            let warnings: Vec<_> = verdict.warnings.iter().filter(is_shown).collect();
            let status = if !verdict.errors.is_empty() || verdict.has_refused_template {
                Status::Refused
            } else if warnings.iter().any(|warning| warning.code == Some(Code::Difference)) {
                Status::Differs
            } else {
                Status::Runs
            };
            policies.extend(verdict.title.clone().map(|policy| Standing {
                policy,
                status,
                blocks: verdict.blocks,
            }));
            problems.extend(verdict.errors.iter().map(|error| Finding::new(Severity::Error, error, verdict)));
            problems.extend(
                warnings.into_iter().map(|warning| Finding::new(Severity::Warning, warning, verdict)),
            );
        }
        problems.sort_by_cached_key(|finding| {
            finding.mark.as_ref().map(|mark| (mark.file.clone(), mark.position.line, mark.position.column))
        });
        let standing = |status| policies.iter().filter(|each| each.status == status).count();
        let errors = problems.iter().filter(|finding| finding.severity == Severity::Error).count();
        let summary = Summary {
            policies: policies.len(),
            runs: standing(Status::Runs),
            differs: standing(Status::Differs),
            refused: standing(Status::Refused),
            errors,
            warnings: problems.len() - errors,
        };
        Self { problems, policies, summary }
    }

    pub(super) fn annotations(&self) -> Vec<Annotation> {
        let annotation = |finding: &Finding| Annotation {
            level: if finding.severity == Severity::Error { Level::Error } else { Level::Warning },
            rule: finding.code.to_owned(),
            subject: finding.policy.clone(),
            message: finding.title(),
            marks: Vec::from_iter(finding.mark.clone()),
        };
        self.problems.iter().map(annotation).collect()
    }

    /// The problems in order, with the warnings of one code and one cause together. Each error stands alone.
    pub(super) fn groups(&self) -> Vec<(&Finding, Vec<&Finding>)> {
        let (mut groups, mut positions) = (Vec::<(_, Vec<_>)>::new(), HashMap::new());
        for finding in &self.problems {
            let position = match finding.severity {
                Severity::Error => groups.len(),
                Severity::Warning => *positions.entry((finding.code, &finding.cause)).or_insert(groups.len()),
            };
            match groups.get_mut(position) {
                Some((_, repeats)) => repeats.push(finding),
                None => groups.push((finding, Vec::new())),
            }
        }
        groups
    }

    pub(super) fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.policies.is_empty()
    }
}

impl Finding {
    /// The message, after the field that it is about.
    pub(super) fn title(&self) -> String {
        match &self.field {
            Some(field) => format!("{field}: {}", self.message),
            None => self.message.clone(),
        }
    }

    fn of_syntax(error: &SyntaxError) -> Self {
        Self {
            severity: Severity::Error,
            code: "syntax",
            policy: None,
            field: None,
            message: error.message.clone(),
            mark: Some(error.mark.clone()),
            excerpt: None,
            cause: error.message.clone(),
        }
    }

    fn new(severity: Severity, diagnostic: &Diagnostic, verdict: &Verdict) -> Self {
        let site = verdict.place.as_ref().map(|place| place.find(&diagnostic.field));
        let part = site.as_ref().and_then(|site| site.part(|text| diagnostic.range_in(text)));
        let is_about_the_key = matches!(diagnostic.class, Some(Class::UnknownKey { .. }));
        Self {
            severity,
            code: match severity {
                Severity::Error => "invalid",
                Severity::Warning => diagnostic.code.unwrap_or(Code::Doubtful).name(),
            },
            policy: verdict.title.clone(),
            field: Some(diagnostic.field.clone()),
            // A place in the file takes over from the place in the program.
            message: if part.is_some() { diagnostic.cause() } else { diagnostic.located_message() },
            excerpt: diagnostic.excerpt().filter(|_| part.is_none()).map(str::to_owned),
            cause: diagnostic.cause(),
            mark: part.or(site.map(|site| if is_about_the_key { site.key() } else { site.value() })),
        }
    }
}

//! The formats of `stile apply`.

use std::sync::Arc;

use serde_json::{Value, json};
use stile_engine::model::Request;
use stile_engine::run::{Admission, Preview};
use stile_files::{Admitted, Place, Scratch, Wanted, WrittenObjects};

use super::{annotate, background};
use crate::annotations::{Annotation, github, sarif};
use crate::diff;
use crate::output::{self, BOLD, Paint};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// The objects, ready for kubectl. Nothing if any is denied
    Yaml,
    /// The object, or a List of them if there are several inputs. Nothing if any is denied
    Json,
    /// What changes in each object, and which policies change it
    Diff,
    /// One JSON object a line: allowed, message, warnings, errors, audits, object, patch, generated, targets and deleted
    Report,
    /// The denials and warnings as SARIF, each at its line
    Sarif,
    /// The denials and warnings as annotations for GitHub Actions
    Github,
}

pub(super) struct Printer {
    format: Format,
    paint: Paint,
    inputs: usize,
    written: Arc<WrittenObjects>,
    /// The objects are held back to the end, since `kubectl apply --prune` deletes what a part of a release lacks.
    objects: Scratch,
    admitted: usize,
    annotations: Vec<Annotation>,
    denied: usize,
}

impl Printer {
    pub(super) fn new(format: Format, inputs: usize, written: Arc<WrittenObjects>) -> Self {
        Self {
            format,
            paint: Paint::for_stdout(),
            inputs,
            written,
            objects: Scratch::default(),
            admitted: 0,
            annotations: Vec::new(),
            denied: 0,
        }
    }

    pub(super) fn print(
        &mut self,
        place: &Place,
        request: &Request<'_>,
        admitted: Admitted<'_>,
    ) -> anyhow::Result<()> {
        if matches!(self.format, Format::Sarif | Format::Github) {
            self.annotations.extend(annotate(place, request, &admitted.admission));
            self.annotations.extend(background::annotate(
                place,
                &title(request, &admitted.admission.object),
                &admitted.previews,
            ));
            return Ok(());
        }
        let Admission { decision, object } = &admitted.admission;
        let background_errors = admitted.previews.iter().flat_map(Preview::errors);
        if self.format == Format::Report {
            let Wanted { generated, targets, deleted } = self.written.wanted(&admitted.previews);
            let report = json!({
                "allowed": decision.denial.is_none(),
                "message": decision.denial.as_deref().unwrap_or_default(),
                "warnings": decision.warnings,
                "errors": decision.errors.iter().map(|error| format!("{error:#}")).chain(background_errors).collect::<Vec<_>>(),
                "audits": decision.audits().collect::<Vec<_>>(),
                "object": object,
                "patch": decision.patch,
                "generated": generated,
                "targets": targets,
                "deleted": deleted,
            });
            return output::print(format_args!("{report}\n"));
        }
        let title = title(request, object);
        // A client gets these lines without the excerpts. Here the reader holds the policies.
        let with_excerpt = |line: &str| {
            let error = decision.errors.iter().find(|error| line.ends_with(&error.diagnostic.to_string()));
            let excerpt = error.and_then(|error| error.diagnostic.excerpt()).unwrap_or_default();
            excerpt.lines().fold(format!("{title}: {line}"), |text, line| format!("{text}\n    {line}"))
        };
        for warning in &decision.warnings {
            output::note("warning", with_excerpt(warning));
        }
        for audit in decision.audits() {
            output::note("audit", format_args!("{title}: {audit}"));
        }
        if let Some(denial) = &decision.denial {
            output::note("denied", with_excerpt(denial));
            self.denied += 1;
            return Ok(());
        }
        for error in background_errors {
            output::note("warning", format_args!("{title}: {error}"));
        }
        let writes = admitted.previews.iter().flat_map(|it| it.changes().map(move |write| (it, write)));
        let mut written = String::new();
        for (preview, write) in writes {
            let sentence = format!("{title}: {}", background::sentence(preview, write));
            if self.format == Format::Diff {
                let lines =
                    [self.paint.with(BOLD, sentence)].into_iter().chain(background::lines(write, self.paint));
                written.extend(lines.map(|line| line + "\n"));
            } else {
                output::note("background", sentence);
            }
        }
        match self.format {
            Format::Json if self.inputs > 1 => {
                let (comma, item) = (if self.admitted > 0 { "," } else { "" }, format!("\n{object:#}"));
                self.hold_back(&[comma, &item.replace('\n', "\n    ")])?;
            }
            Format::Json => self.hold_back(&[&format!("{object:#}\n")])?,
            Format::Yaml => self.hold_back(&["---\n", &stile_yaml::to_string(object)])?,
            _ => output::print(self.diff(&title, request, &admitted)? + &written)?,
        }
        Ok(())
    }

    fn hold_back(&mut self, object: &[&str]) -> Result<(), stile_files::Error> {
        self.admitted += 1;
        object.iter().try_for_each(|text| self.objects.push(text.as_bytes()))
    }

    pub(super) fn finish(self, allows_a_part: bool) -> anyhow::Result<()> {
        let Self { format, inputs, denied, .. } = self;
        if denied > 0 && !allows_a_part {
            if denied < inputs && matches!(format, Format::Yaml | Format::Json) {
                let cause =
                    format!("the policies deny {denied} of {inputs} objects; --partial prints the others");
                output::note("nothing is printed", cause);
            }
            return Ok(());
        }
        match format {
            Format::Json if inputs > 1 => {
                output::print("{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [")?;
                output::copy(self.objects.into_reader()?)?;
                output::print(if self.admitted > 0 { "\n  ]\n}\n" } else { "]\n}\n" })
            }
            Format::Sarif => output::print(sarif::log(&self.annotations, &[])),
            Format::Github => output::print(self.annotations.iter().map(github::command).collect::<String>()),
            _ => output::copy(self.objects.into_reader()?),
        }
    }

    fn diff(&self, title: &str, request: &Request<'_>, admitted: &Admitted<'_>) -> anyhow::Result<String> {
        let Admitted { admission, redacted_change, .. } = admitted;
        let before: Value = request
            .admitted_object()
            .map(|raw| serde_json::from_str(raw.get()))
            .transpose()?
            .unwrap_or_default();
        if before == admission.object {
            return Ok(format!("{title}: unchanged\n"));
        }
        let changers = admission.decision.applied.iter().filter(|applied| !applied.paths.is_empty());
        let mut policies: Vec<_> = changers.map(|applied| applied.policy.to_string()).collect();
        policies.dedup();

        let heading = [format!("--- {title}"), format!("+++ {title}, patched by {}", policies.join(", "))];
        let heading = heading.into_iter().map(|line| self.paint.with(BOLD, line));
        let (before, after) =
            redacted_change.as_ref().map_or((&before, &admission.object), |(before, after)| (before, after));
        Ok(heading.chain(diff::lines(before, after, self.paint)).map(|line| line + "\n").collect())
    }
}

pub(crate) fn title(request: &Request<'_>, object: &Value) -> String {
    let name = match object.pointer("/metadata/generateName").and_then(Value::as_str) {
        Some(prefix) if request.name.is_empty() => format!("{prefix}*"),
        _ => request.name.clone(),
    };
    match request.object_namespace() {
        Some(namespace) => format!("{} {namespace}/{name}", request.kind.kind),
        None => format!("{} {name}", request.kind.kind),
    }
}

//! The formats of `stile apply`.

use serde_json::{Value, json};
use stile_engine::{Admission, Request};

use crate::diff;
use crate::output::{self, BOLD, Paint};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// The admitted objects, ready for kubectl
    Yaml,
    /// The admitted object, or a List of them if there are several inputs
    Json,
    /// What changes in each object, and which policies change it
    Diff,
    /// One JSON object a line: allowed, message, warnings, errors, audits, object and patch
    Report,
}

pub(super) struct Printer {
    format: Format,
    paint: Paint,
    /// The items of the List, when the JSON is one.
    list: Option<Vec<Value>>,
}

impl Printer {
    pub(super) fn new(format: Format, inputs: usize) -> Self {
        let list = (format == Format::Json && inputs > 1).then(Vec::new);
        Self { format, paint: Paint::for_stdout(), list }
    }

    pub(super) fn print(&mut self, request: &Request<'_>, admission: Admission<'_>) -> anyhow::Result<()> {
        let Admission { decision, object } = &admission;
        if self.format == Format::Report {
            let report = json!({
                "allowed": decision.denial.is_none(),
                "message": decision.denial.as_deref().unwrap_or_default(),
                "warnings": decision.warnings,
                "errors": decision.errors.iter().map(|error| format!("{error:#}")).collect::<Vec<_>>(),
                "audits": decision.audits().collect::<Vec<_>>(),
                "object": object,
                "patch": decision.patch,
            });
            return output::print(format_args!("{report}\n"));
        }
        let title = title(request, object);
        // A client gets these lines without the excerpts. Here the reader holds the policies.
        let with_excerpt = |line: &str| {
            let error = decision.errors.iter().find(|error| line.ends_with(&error.problem.to_string()));
            let excerpt = error.and_then(|error| error.problem.excerpt.as_deref()).unwrap_or_default();
            excerpt.lines().fold(format!("{title}: {line}"), |text, line| format!("{text}\n    {line}"))
        };
        decision.warnings.iter().for_each(|warning| output::note("warning", with_excerpt(warning)));
        decision.audits().for_each(|audit| output::note("audit", format_args!("{title}: {audit}")));
        if let Some(denial) = &decision.denial {
            output::note("denied", with_excerpt(denial));
            return Ok(());
        }
        match (self.format, &mut self.list) {
            (Format::Json, Some(list)) => list.push(admission.object),
            (Format::Json, None) => output::print(format_args!("{object:#}\n"))?,
            (Format::Yaml, _) => output::print(format_args!("---\n{}", stile_yaml::to_string(object)))?,
            _ => output::print(self.diff(&title, request, &admission)?)?,
        }
        Ok(())
    }

    pub(super) fn finish(self) -> anyhow::Result<()> {
        let Some(items) = self.list else { return Ok(()) };
        output::print(format_args!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": items})))
    }

    fn diff(&self, title: &str, request: &Request<'_>, admission: &Admission<'_>) -> anyhow::Result<String> {
        let before: Value =
            request.subject().map(|raw| serde_json::from_str(raw.get())).transpose()?.unwrap_or_default();
        if before == admission.object {
            return Ok(format!("{title}: unchanged\n"));
        }
        let changers = admission.decision.applied.iter().filter(|applied| !applied.paths.is_empty());
        let mut policies: Vec<_> = changers.map(|applied| applied.policy.to_string()).collect();
        policies.dedup();

        let heading = [format!("--- {title}"), format!("+++ {title}, patched by {}", policies.join(", "))];
        let heading = heading.into_iter().map(|line| self.paint.with(BOLD, line));
        Ok(heading
            .chain(diff::lines(&before, &admission.object, self.paint))
            .map(|line| line + "\n")
            .collect())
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

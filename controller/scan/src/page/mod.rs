//! One HTML page that needs no other file. It is written in parts, so that it is never held whole.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use handlebars::Handlebars;
use serde_json::{Value, json};
use std::collections::BTreeMap;

use crate::{Counts, Outcome, Scanned, Summary, visible};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("filter.js");
const TEMPLATES: [(&str, &str); 3] = [
    ("start", include_str!("start.html")),
    ("object", include_str!("object.html")),
    ("end", include_str!("end.html")),
];

/// A fault in the page's own templates.
#[derive(Debug, thiserror::Error)]
#[error("cannot render the page: {0}")]
pub struct Error(#[from] handlebars::RenderError);

/// Renders the parts: the start, each object, and the end.
pub struct Page(Handlebars<'static>);

impl Page {
    /// Compiles the templates.
    pub fn new() -> Result<Self, Error> {
        let mut templates = Handlebars::new();
        templates.register_escape_fn(|text| handlebars::html_escape(&visible(text)));
        for (name, text) in TEMPLATES {
            templates.register_template_string(name, text).map_err(handlebars::RenderError::from)?;
        }
        Ok(Self(templates))
    }

    /// What comes before the objects. The browser is told to run and load nothing but the page's own parts.
    pub fn start(&self) -> Result<String, Error> {
        let hash = |text: &str| BASE64_STANDARD.encode(openssl::sha::sha256(text.as_bytes()));
        let data = json!({"style": STYLE, "styleHash": hash(STYLE), "scriptHash": hash(SCRIPT)});
        Ok(self.0.render("start", &data)?)
    }

    /// Renders one object with its findings.
    pub fn object(&self, scanned: &Scanned) -> Result<String, Error> {
        let findings = scanned.findings.iter().map(|finding| {
            json!({
                "outcome": finding.outcome,
                "policy": finding.policy.to_string(),
                "title": finding.policy_title(),
                "rule": finding.rule,
                "message": Vec::from_iter(finding.message.lines()),
                "paths": finding.paths,
            })
        });
        let of_writes = scanned.findings.iter().filter_map(|it| it.write.as_ref());
        let of_writes = of_writes
            .filter_map(|it| Some(format!("@@ {} @@\n{}", it.object, it.diff.as_ref()?)))
            .collect::<Vec<_>>();
        let diffs = scanned.diff.iter().chain(&of_writes);
        let diff = diffs.flat_map(|diff| diff.lines()).map(|line| {
            let class = match line.chars().next() {
                Some('+') => "added",
                Some('-') => "removed",
                Some('@') => "hunk",
                _ => "same",
            };
            json!({"class": class, "text": line})
        });
        let data = json!({"object": scanned.subject, "findings": Vec::from_iter(findings), "diff": Vec::from_iter(diff)});
        Ok(self.0.render("object", &data)?)
    }

    /// The counts and the filter, which are shown above the objects. `source` says what was scanned.
    pub fn end(&self, summary: &Summary, source: &str) -> Result<String, Error> {
        let data = json!({
            "summary": summary,
            "source": source,
            "script": SCRIPT,
            "tables": [
                {"title": "Policy", "facet": "policy", "rows": rows(&summary.by_policy)},
                {"title": "Namespace", "facet": "namespace", "rows": rows(&summary.by_namespace)},
            ],
        });
        Ok(self.0.render("end", &data)?)
    }
}

/// Gives a row for each name, with the gravest findings first.
fn rows(counts: &BTreeMap<String, Counts>) -> Vec<Value> {
    let mut rows: Vec<_> = counts.iter().collect();
    rows.sort_by_key(|(_, counts)| std::cmp::Reverse(Outcome::ALL.map(|outcome| counts.of(outcome))));
    rows.into_iter().map(|(name, counts)| json!({"name": name, "counts": counts})).collect()
}

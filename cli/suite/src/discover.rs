//! Tells suites, and what was meant as one, from the other files of a folder.

use std::path::{Path, PathBuf};

use serde_json::Value;
use stile_api::kinds::{KYVERNO_SUITE_GROUP, PolicyKind, SUITE_KIND, split_api_version};
use stile_files::{File, read_each_file};
use stile_lang::nearest;
use stile_yaml::Outline;

use crate::Error;
use crate::field::Document;

const API_VERSION: &str = "stile.dev/v1alpha1";

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Native,
    Kyverno,
}

pub(crate) struct Found {
    pub(crate) file: PathBuf,
    pub(crate) document: Result<(Format, Document), Error>,
}

pub(crate) fn suites(paths: &[PathBuf]) -> Vec<Found> {
    let mut found = Vec::new();
    for file in read_each_file(paths) {
        let file = match file {
            Ok(file) => file,
            Err(error) => {
                found.push(Found { file: error.file.clone().into(), document: Err(error.into()) });
                continue;
            }
        };
        let mut add = |document| found.push(Found { file: file.path().to_owned(), document });
        match documents(&file) {
            Ok(documents) => {
                for document in documents {
                    if let Some(format) = classify(&document) {
                        add(format.map(|format| (format, document)));
                    }
                }
            }
            Err(error) if may_hold_a_suite(&file) || paths.iter().any(|path| path == file.path()) => {
                add(Err(error));
            }
            // Such as a template of a chart.
            Err(_) => {}
        }
    }
    found
}

pub(crate) fn documents(file: &File) -> Result<Vec<Document>, Error> {
    let (parsed, outline) = (file.documents()?, Outline::of(file.text()).unwrap_or_default());
    let mut nodes = outline.documents.into_iter().peekable();
    let document = |(position, stile_yaml::Document { line, value, .. })| {
        while nodes.next_if(|node| node.line < line).is_some() {}
        let node = nodes.next_if(|node| node.line == line);
        Document { file: file.path().to_owned(), position, line, value, node, is_loose: false }
    };
    Ok(parsed.into_iter().enumerate().map(document).collect())
}

fn may_hold_a_suite(file: &File) -> bool {
    has_kyverno_name(file.path())
        || [SUITE_KIND, KYVERNO_SUITE_GROUP].iter().any(|name| file.text().contains(name))
        || file.text().lines().any(|line| line.starts_with("cases:"))
}

/// Kyverno knows a suite by this alone, and its early ones have no `kind`.
fn has_kyverno_name(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| stem == "kyverno-test")
}

/// The format of a suite, an error for what was probably meant as one, and none for anything else.
fn classify(document: &Document) -> Option<Result<Format, Error>> {
    let text = |key: &str| document.value.get(key).and_then(Value::as_str).unwrap_or_default();
    let (api_version, kind) = (text("apiVersion"), text("kind"));
    if (api_version, kind) == (API_VERSION, SUITE_KIND) {
        return Some(Ok(Format::Native));
    }
    let has = |key: &str| document.value.get(key).is_some();
    let has_results = has("results") && has("policies") && has("resources");
    let group = split_api_version(api_version).0;
    if (group, kind) == (KYVERNO_SUITE_GROUP, "Test") || has_results || has_kyverno_name(&document.file) {
        return Some(Ok(Format::Kyverno));
    }
    let is_ours = group.is_empty() || nearest(group, [split_api_version(API_VERSION).0]).is_some();
    let has_cases = document.value.get("cases").and_then(Value::as_array).is_some_and(|cases| {
        is_ours && !api_version.is_empty() || cases.iter().any(|case| case.get("expect").is_some())
    });
    let is_near = nearest(kind, PolicyKind::ALL.map(PolicyKind::name).into_iter().chain([SUITE_KIND]))
        == Some(SUITE_KIND);
    let message = if has_cases || is_ours && is_near {
        format!("this looks like a suite, which needs `apiVersion: {API_VERSION}` and `kind: {SUITE_KIND}`")
    } else {
        let items = document.value.get("items").unwrap_or(&document.value).as_array()?;
        items.iter().find(|item| item.get("kind").is_some_and(|kind| kind == SUITE_KIND))?;
        "a suite must be a document of its own, and not an item of a list".to_owned()
    };
    Some(Err(document.root().error(message)))
}

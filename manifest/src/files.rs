//! Finds the files under the paths that a user names, and splits each into documents.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use stile_yaml::Document;

use crate::Error;
use crate::text::{display_name, read_text};

const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
const YAML_EXTENSIONS: [&str; 2] = ["yaml", "yml"];

/// A file that has been read, but not yet parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub(crate) name: Arc<str>,
    pub(crate) is_from_folder: bool,
    text: String,
}

/// The named files, and the YAML and JSON files under the named folders, each once and in name order.
pub fn read_files(paths: &[PathBuf]) -> Result<Vec<File>, Error> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        visit(path, false, &mut seen, &mut files)?;
    }
    Ok(files)
}

fn visit(
    path: &Path,
    is_from_folder: bool,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<File>,
) -> Result<(), Error> {
    // By real path, so that a link back up the tree ends the walk.
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
        return Ok(());
    }
    if path == Path::new("-") || !path.is_dir() {
        files.push(File { name: display_name(path).into(), is_from_folder, text: read_text(path)? });
        return Ok(());
    }
    let entries =
        std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|cause| Error::Io { file: display_name(path), cause })?;
    entries.sort();
    for entry in entries {
        // Editors keep their copies in hidden files, and a mounted ConfigMap has its own in `..data`.
        let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_manifest = has_extension(&entry, &YAML_EXTENSIONS) || has_extension(&entry, &JSON_EXTENSIONS);
        if !is_hidden && (is_manifest || entry.is_dir()) {
            visit(&entry, true, seen, files)?;
        }
    }
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

impl File {
    /// Its YAML documents, or its JSON values, leaving out the empty ones.
    pub fn documents(&self) -> Result<Vec<Document>, Error> {
        let fault = |line, column, message| Error::Content {
            place: format!("{}:{line}:{column}", self.name),
            message,
        };
        let is_named_json = has_extension(Path::new(&*self.name), &JSON_EXTENSIONS);
        let json_error = match self.text.trim_start().starts_with(['{', '[']) || is_named_json {
            true => match self.json_values() {
                Ok(documents) => return Ok(documents),
                Err(error) => Some(error),
            },
            false => None,
        };
        // What is not JSON may still be YAML in flow style.
        stile_yaml::documents(&self.text).map_err(|error| match json_error.filter(|_| is_named_json) {
            Some(error) => {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                fault(error.line(), error.column(), cause.to_owned())
            }
            None => fault(error.line, error.column, error.message),
        })
    }

    fn json_values(&self) -> serde_json::Result<Vec<Document>> {
        let mut stream = serde_json::Deserializer::from_str(&self.text).into_iter::<Value>();
        let (mut documents, mut line, mut offset) = (Vec::new(), 1, 0);
        while let Some(value) = stream.next().transpose()? {
            let text = self.text.get(offset..stream.byte_offset()).unwrap_or_default();
            let lines = |text: &str| text.matches('\n').count();
            if !value.is_null() {
                documents.push(Document { line: line + lines(text) - lines(text.trim_start()), value });
            }
            (line, offset) = (line + lines(text), stream.byte_offset());
        }
        Ok(documents)
    }
}

//! Finds the files under the paths that a user names, and splits each into documents.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use stile_yaml::Document;

use crate::text::{display_name, read_text};
use crate::{Error, Mark, SyntaxError};

const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
const JSON_LINES_EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];
const YAML_EXTENSIONS: [&str; 2] = ["yaml", "yml"];

/// A file that has been read, but not yet parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    path: Arc<Path>,
    pub(crate) name: Arc<str>,
    pub(crate) is_from_folder: bool,
    pub(crate) text: Arc<str>,
}

/// The named files, and the YAML and JSON files under the named folders, each once and in name order.
pub fn read_files(paths: &[PathBuf]) -> Result<Vec<File>, Error> {
    read_each_file(paths).into_iter().collect()
}

/// As [`read_files`], but going on past those that cannot be read.
pub fn read_each_file(paths: &[PathBuf]) -> Vec<Result<File, Error>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    paths.iter().for_each(|path| visit(path, false, &mut seen, &mut files));
    files
}

fn visit(
    path: &Path,
    is_from_folder: bool,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<Result<File, Error>>,
) {
    // By real path, so that a link back up the tree ends the walk.
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
        return;
    }
    if path == Path::new("-") || !path.is_dir() {
        let file = read_text(path).map(|text| File::of_text(path, &text));
        return files.push(file.map(|file| File { is_from_folder, ..file }));
    }
    let entries =
        std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = match entries {
        Ok(entries) => entries,
        Err(cause) => return files.push(Err(Error::Io { file: display_name(path), cause })),
    };
    entries.sort();
    for entry in entries {
        // Editors keep their copies in hidden files, and a mounted ConfigMap has its own in `..data`.
        let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_manifest = has_extension(&entry, &YAML_EXTENSIONS) || has_extension(&entry, &JSON_EXTENSIONS);
        if !is_hidden && (is_manifest || entry.is_dir()) {
            visit(&entry, true, seen, files);
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// A document, and the bytes of its file from its first line on.
pub(crate) type Parsed = Result<(Document, Range<usize>), SyntaxError>;

impl File {
    /// A text that is at hand already, as if it had been read from this path.
    pub fn of_text(path: &Path, text: &str) -> Self {
        // YAML counts a lone carriage return as the end of a line too.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { path: path.into(), name: display_name(path).into(), is_from_folder: false, text: text.into() }
    }

    /// Stands for a value that is written at this line of a file, inside some other document.
    pub fn embedded(path: &Path, line: usize, value: &Value) -> Self {
        let text = format!("{}{value}", "\n".repeat(line.saturating_sub(1))).into();
        Self { path: path.into(), name: display_name(path).into(), is_from_folder: false, text }
    }

    /// The path that it was found by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its content, with plain line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its YAML documents, or its JSON values, leaving out the empty ones.
    pub fn documents(&self) -> Result<Vec<Document>, Error> {
        self.parse().into_iter().map(|parsed| Ok(parsed?.0)).collect()
    }

    pub(crate) fn parse(&self) -> Vec<Parsed> {
        let is_named_json = has_extension(Path::new(&*self.name), &JSON_EXTENSIONS);
        let json = (self.text.trim_start().starts_with(['{', '[']) || is_named_json).then(|| self.as_json());
        let is_sound = |parsed: &[Parsed]| parsed.iter().all(Result::is_ok);
        match json {
            Some(json) if is_sound(&json) => json,
            // What is not JSON may still be YAML in flow style.
            Some(json) if is_named_json => Some(self.as_yaml()).filter(|yaml| is_sound(yaml)).unwrap_or(json),
            _ => self.as_yaml(),
        }
    }

    fn as_yaml(&self) -> Vec<Parsed> {
        let starts = line_starts(&self.text);
        let start_of = |line: usize| starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        let place = |result: Result<Document, stile_yaml::Error>| match result {
            Ok(document) => {
                let start = start_of(document.line);
                Ok((document, start..self.text.len()))
            }
            Err(error) => {
                let line = self.text.split_at(start_of(error.line)).1.chars();
                let before: usize = line.take(error.column.saturating_sub(1)).map(char::len_utf8).sum();
                Err(self.syntax_error(start_of(error.line) + before, error.message))
            }
        };
        stile_yaml::each_document(&self.text).into_iter().map(place).collect()
    }

    fn as_json(&self) -> Vec<Parsed> {
        let starts = line_starts(&self.text);
        let line_of = |offset: usize| starts.partition_point(|start| *start <= offset);
        let (mut parsed, mut offset) = (Vec::new(), 0);
        while let Some(rest) = self.text.get(offset..).map(str::trim_start).filter(|rest| !rest.is_empty()) {
            let start = self.text.len() - rest.len();
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match stream.next().unwrap_or(Ok(Value::Null)) {
                Ok(value) => {
                    offset = start + stream.byte_offset().max(1);
                    let document = Document { line: line_of(start), value };
                    parsed.extend((!document.value.is_null()).then_some(Ok((document, start..offset))));
                }
                Err(error) => {
                    let lines = rest.split_inclusive('\n').take(error.line().saturating_sub(1));
                    let at = start + lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                    let message = error.to_string();
                    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                    parsed.push(Err(self.syntax_error(at, cause.to_owned())));
                    // Only where each value has a line of its own is it known where the next one starts.
                    let has_lines = has_extension(Path::new(&*self.name), &JSON_LINES_EXTENSIONS);
                    offset = starts.get(line_of(start)).copied().filter(|_| has_lines).unwrap_or(usize::MAX);
                }
            }
        }
        parsed
    }

    fn syntax_error(&self, offset: usize, message: String) -> SyntaxError {
        SyntaxError { mark: Mark::new(self, offset..offset), message }
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect()
}

//! Finds the files under the paths that a user names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use stile_yaml::Reserve;

use crate::Error;
use crate::content::Content;
use crate::text::{display_name, read_text};

const JSON_EXTENSIONS: [&str; 3] = ["json", "jsonl", "ndjson"];
const JSON_LINES_EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];
const YAML_EXTENSIONS: [&str; 2] = ["yaml", "yml"];

/// A file that has been read, but not yet parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub(crate) name: Arc<str>,
    pub(crate) is_from_folder: bool,
    pub(crate) content: Arc<Content>,
}

/// The named files, and the YAML and JSON files under the named folders, each once and in name order.
pub fn read_files(paths: &[PathBuf]) -> Result<Vec<File>, Error> {
    read_each_file(paths).into_iter().collect()
}

/// Reads the same files as [`read_files`], but goes on past those that cannot be read.
pub fn read_each_file(paths: &[PathBuf]) -> Vec<Result<File, Error>> {
    let read = |Found { path, is_from_folder }| {
        Ok(File { is_from_folder, ..File::of_text(&path, read_text(&path)?) })
    };
    find_files(paths).into_iter().map(|found| found.and_then(read)).collect()
}

/// A file that is yet to be read.
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    pub(crate) is_from_folder: bool,
}

pub(crate) fn find_files(paths: &[PathBuf]) -> Vec<Result<Found, Error>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        visit(path, false, &mut seen, &mut files);
    }
    files
}

fn visit(
    path: &Path,
    is_from_folder: bool,
    seen: &mut HashSet<PathBuf>,
    files: &mut Vec<Result<Found, Error>>,
) {
    // By real path, so that a link back up the tree ends the walk.
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
        return;
    }
    if let Some(cause) = broken_link(path).filter(|_| path != Path::new("-")) {
        return files.push(Err(Error::of_file(display_name(path), cause)));
    }
    if path == Path::new("-") || !path.is_dir() {
        return files.push(Ok(Found { path: path.to_owned(), is_from_folder }));
    }
    let entries =
        std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = match entries {
        Ok(entries) => entries,
        Err(cause) => return files.push(Err(Error::of_file(display_name(path), cause))),
    };
    entries.sort();
    for entry in entries {
        // Editors keep their copies and their locks in hidden files, and a mounted ConfigMap has its own in `..data`.
        let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        // What cannot be examined may be a folder of policies, whatever its name.
        let may_be_a_folder = || entry.metadata().map_or(true, |metadata| metadata.is_dir());
        if !is_hidden && (has_manifest_extension(&entry) || may_be_a_folder()) {
            visit(&entry, true, seen, files);
        }
    }
}

/// Why a path cannot be followed, if it is a link that leads nowhere.
fn broken_link(path: &Path) -> Option<String> {
    let cause = path.metadata().err()?;
    Some(format!("cannot follow this link to {}: {cause}", path.read_link().ok()?.display()))
}

/// Whether a path ends as the files do that are read from a folder.
pub fn has_manifest_extension(path: &Path) -> bool {
    has_extension(path, &YAML_EXTENSIONS) || has_extension(path, &JSON_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

impl File {
    /// A text that is at hand already, as if it had been read from this path.
    pub fn of_text(path: &Path, text: impl Into<String>) -> Self {
        Self::of_part(path, 0, text.into(), Reserve::default())
    }

    pub(crate) fn of_part(path: &Path, lines_before: usize, mut text: String, reserve: Reserve) -> Self {
        // YAML counts a lone carriage return as the end of a line too.
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        // Files that were joined with `cat` have a byte order mark at the start of each.
        if !text.is_ascii() {
            text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
        }
        // kubectl ends the last line, which shows in a block scalar that stands there.
        text.extend((!text.ends_with('\n')).then_some('\n'));
        let content = Content::new(path, text, lines_before, reserve).into();
        Self { name: display_name(path).into(), is_from_folder: false, content }
    }

    /// Stands for a value that is written at this line of a file, inside some other document.
    pub fn embedded(path: &Path, line: usize, value: &Value) -> Self {
        Self::of_part(path, line.saturating_sub(1), value.to_string(), Reserve::default())
    }

    /// The path that it was found by.
    pub fn path(&self) -> &Path {
        &self.content.path
    }

    /// The content of the file, with LF line ends.
    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// Whether the two are one reading of a file, which is quicker to tell than whether they are equal.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.content, &other.content)
    }

    pub(crate) fn is_named_json(&self) -> bool {
        has_extension(self.path(), &JSON_EXTENSIONS)
    }

    pub(crate) fn is_named_json_lines(&self) -> bool {
        has_extension(self.path(), &JSON_LINES_EXTENSIONS)
    }
}

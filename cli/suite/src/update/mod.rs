//! Rewrites expected objects in their files.

mod anchors;
mod edit;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::field::Document;
use crate::{Fault, Status, SuiteReport};
use edit::Change;

const SHARED: &str = "it is named elsewhere too; give this case a file of its own";
const ENTANGLED: &str = "something else in it would change too, as happens with an anchor; edit it by hand";

/// Where an expected object stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    file: PathBuf,
    document: usize,
    /// The JSON pointer into the document, which is empty for a whole file.
    pointer: String,
}

impl Target {
    pub(crate) fn whole(file: &Path) -> Self {
        Self { file: real_path(file), document: 0, pointer: String::new() }
    }

    pub(crate) fn inside(document: &Document, pointer: String) -> Self {
        Self { file: real_path(&document.file), document: document.position, pointer }
    }
}

/// Writes a file once, with as many of the changes as can be made, and says which those are.
fn rewrite(file: &Path, changes: &[Change<'_>]) -> io::Result<Vec<bool>> {
    let whole = changes.iter().find(|change| change.pointer.is_empty());
    let stored = match std::fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && whole.is_some() => Vec::new(),
        stored => stored?,
    };
    let stored = String::from_utf8(stored).ok().filter(|text| !text.contains('\0'));
    let stored = stored.ok_or_else(|| io::Error::other("it is not UTF-8; save it as that"))?;
    let (mark, text) = stored.strip_prefix('\u{feff}').map_or(("", &*stored), |text| ("\u{feff}", text));
    if let Some(whole) = whole {
        may_be_replaced(text, whole.value)?;
    }
    let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    // As it was read for the cases, with its last line ended.
    let mut edited: String = text.lines().flat_map(|line| [line, "\n"]).collect();
    let are_made = edit::set_each(&mut edited, changes, is_json);
    if are_made.contains(&true) {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        replace(file, &format!("{mark}{}", edited.replace('\n', line_end)))?;
    }
    Ok(are_made)
}

/// A slip in a path must not cost the user a policy, a suite or any other file.
fn may_be_replaced(text: &str, object: &Value) -> io::Result<()> {
    let documents = stile_yaml::documents(text).map_err(|_| io::Error::other("it is not YAML"))?;
    let is_placeholder = |value: &Value| value.is_null() || value.as_object().is_some_and(|it| it.is_empty());
    let mut stored = documents.iter().map(|document| &document.value).filter(|value| !is_placeholder(value));
    match stored.next().map(|stored| stored.get("kind")) {
        None => Ok(()),
        Some(kind) if kind == object.get("kind") => Ok(()),
        Some(Some(kind)) => Err(io::Error::other(format!("it holds another kind of object, {kind}"))),
        Some(None) => Err(io::Error::other("what it holds has no kind; empty it if it is the right file")),
    }
}

/// Gives one path for every way to a file, even if the file does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}

/// Replaces a file in one step, so that a full disk cannot leave half a suite.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    let Ok(stored) = file.metadata() else {
        return std::fs::create_dir_all(folder).and_then(|()| std::fs::write(file, text));
    };
    if stored.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(stored.permissions())?;
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

/// Knows how often the cases name each file, so that none is rewritten under a case that needs it as it is.
#[derive(Default)]
pub(crate) struct Updates {
    uses: HashMap<PathBuf, usize>,
    /// Files, and folders with all that is in them.
    inputs: HashSet<PathBuf>,
    /// What such a suite needs is not known.
    pub(crate) has_unreadable_suite: bool,
}

impl Updates {
    pub(crate) fn count_use(&mut self, path: &Path) {
        *self.uses.entry(real_path(path)).or_default() += 1;
    }

    pub(crate) fn protect(&mut self, input: &Path) {
        self.inputs.insert(real_path(input));
    }

    /// Protects whatever a text anywhere in the value names, as a path from the folder.
    pub(crate) fn protect_all_named(&mut self, value: &Value, folder: &Path) {
        match value {
            Value::String(path) if !path.is_empty() => self.protect(&folder.join(path)),
            Value::Array(items) => items.iter().for_each(|item| self.protect_all_named(item, folder)),
            Value::Object(members) => members.values().for_each(|it| self.protect_all_named(it, folder)),
            _ => {}
        }
    }

    /// Why a file of its own may not be rewritten for so many cases, if it may not.
    fn objection(&self, file: &Path, cases: usize) -> Option<&'static str> {
        if self.uses.get(file) != Some(&cases) || file.ancestors().any(|path| self.inputs.contains(path)) {
            return Some(SHARED);
        }
        (self.has_unreadable_suite && file.exists()).then_some("a suite that cannot be read may need it")
    }

    /// Rewrites the expected object of each case that fails for that alone.
    pub(crate) fn write(&self, reports: &mut [SuiteReport]) {
        let mut by_target = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for case in reports.iter_mut().flat_map(|report| &mut report.cases) {
            if let Some((target, object)) = case.stale.take() {
                let (objects, statuses) = by_target.entry(target).or_default();
                objects.push(object);
                statuses.push(&mut case.status);
            }
        }
        let mut by_file = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (Target { file, document, pointer }, (objects, statuses)) in &mut by_target {
            let objection = pointer.is_empty().then(|| self.objection(file, objects.len())).flatten();
            match (objection, objects.split_first()) {
                (None, Some((value, rest))) if rest.iter().all(|other| other == value) => {
                    let (changes, of_changes) = by_file.entry((file, pointer.is_empty())).or_default();
                    changes.push(Change { document: *document, pointer, value });
                    of_changes.push(statuses);
                }
                _ => settle(statuses, file, Some(objection.unwrap_or(SHARED))),
            }
        }
        for ((file, _), (changes, of_changes)) in by_file {
            let written = rewrite(file, &changes).map_err(|cause| cause.to_string());
            for (position, statuses) in of_changes.into_iter().enumerate() {
                let refusal = match &written {
                    Ok(are_made) => (are_made.get(position) != Some(&true)).then_some(ENTANGLED),
                    Err(cause) => Some(cause.as_str()),
                };
                settle(statuses, file, refusal);
            }
        }
    }
}

fn settle(statuses: &mut [&mut Status], file: &Path, refusal: Option<&str>) {
    for status in statuses {
        match (refusal, &mut **status) {
            (Some(cause), Status::Failed(faults)) => {
                faults.push(Fault::new(format!("cannot update {}: {cause}", file.display())));
            }
            (_, status) => *status = Status::Updated,
        }
    }
}

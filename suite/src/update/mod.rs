//! Rewrites expected objects in their files.

mod edit;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::field::Document;
use crate::{Fault, Status, SuiteReport};

const SHARED: &str = "it is named elsewhere too; give this case a file of its own";

/// Where an expected object stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    file: PathBuf,
    document: usize,
    /// Empty for a whole file.
    pointer: String,
}

impl Target {
    pub(crate) fn whole(file: &Path) -> Self {
        Self { file: real_path(file), document: 0, pointer: String::new() }
    }

    pub(crate) fn inside(document: &Document, pointer: String) -> Self {
        Self { file: real_path(&document.file), document: document.position, pointer }
    }

    fn write(&self, object: &Value) -> io::Result<()> {
        let stored = match std::fs::read(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.pointer.is_empty() => Vec::new(),
            stored => stored?,
        };
        let stored = String::from_utf8(stored).ok().filter(|text| !text.contains('\0'));
        let stored = stored.ok_or_else(|| io::Error::other("it is not UTF-8; save it as that"))?;
        let (mark, text) = stored.strip_prefix('\u{feff}').map_or(("", &*stored), |text| ("\u{feff}", text));
        if self.pointer.is_empty() {
            may_be_replaced(text, object)?;
        }
        let is_json = self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        // As it was read for the case, with its last line ended.
        let plain: String = text.lines().flat_map(|line| [line, "\n"]).collect();
        let edited = edit::set(&plain, self.document, &self.pointer, object, is_json);
        let edited = edited.ok_or_else(|| {
            io::Error::other(
                "something else in it would change too, as happens with an anchor; edit it by hand",
            )
        })?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        replace(&self.file, &format!("{mark}{}", edited.replace('\n', line_end)))
    }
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

/// The same for every way to a file, and for a file that does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}

/// In one step, so that a full disk cannot leave half a suite.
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
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for case in reports.iter_mut().flat_map(|report| &mut report.cases) {
            if let Some((target, object)) = case.stale.take() {
                by_target.entry(target).or_default().push((object, &mut case.status));
            }
        }
        for (target, cases) in by_target {
            let objection = self.objection(&target.file, cases.len()).filter(|_| target.pointer.is_empty());
            let written = match (objection, cases.split_first()) {
                (None, Some(((object, _), rest))) if rest.iter().all(|it| it.0 == *object) => {
                    target.write(object)
                }
                _ => Err(io::Error::other(objection.unwrap_or(SHARED))),
            };
            for (_, status) in cases {
                match (&written, status) {
                    (Err(cause), Status::Failed(faults)) => {
                        faults.push(Fault::new(format!("cannot update {}: {cause}", target.file.display())));
                    }
                    (_, status) => *status = Status::Updated,
                }
            }
        }
    }
}

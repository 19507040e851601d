//! Rewrites expected objects in their files.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use stile_files::edit::{self, Change};
use stile_files::{File, read_text};

use crate::field::Document;
use crate::{Fault, Status, SuiteReport};

const SHARED: &str = "it is named elsewhere too; give this case a file of its own";
const ENTANGLED: &str = "something else in it would change too, as happens with an anchor; edit it by hand";
const PLAIN_TEXT: &str = "UTF-8 with LF line ends and no byte order mark";

/// A change was made, perhaps with a remark for the user, or was refused for this reason.
type Written = Result<Option<String>, String>;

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

/// Writes a file once, with as many of the changes as can be made, and says what came of each.
fn rewrite(file: &Path, changes: &[Change<'_>]) -> io::Result<Vec<Written>> {
    let whole = changes.iter().find(|change| change.pointer.is_empty());
    let (mut text, mut is_converted) = (String::new(), false);
    if whole.is_none() || file.try_exists()? {
        let stored = read_text(file).map_err(|error| io::Error::other(error.cause))?;
        File::of_text(file, stored).text().clone_into(&mut text);
        // The text may have gained a last line end, which is no conversion.
        is_converted = !text.as_bytes().starts_with(&std::fs::read(file)?);
    }
    if let Some(whole) = whole {
        may_be_replaced(&text, whole.value)?;
    }
    let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let are_made = edit::set_each(&mut text, changes, is_json);
    if are_made.contains(&true) {
        replace(file, &text)?;
    }
    let remark = is_converted.then(|| format!("{} is now {PLAIN_TEXT}", file.display()));
    let outcome = |is_made| if is_made { Ok(remark.clone()) } else { Err(ENTANGLED.to_owned()) };
    Ok(are_made.into_iter().map(outcome).collect())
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
                _ => settle(statuses, file, &Err(objection.unwrap_or(SHARED).to_owned())),
            }
        }
        for ((file, _), (changes, of_changes)) in by_file {
            let written =
                rewrite(file, &changes).unwrap_or_else(|cause| vec![Err(cause.to_string()); changes.len()]);
            for (statuses, written) in of_changes.into_iter().zip(&written) {
                settle(statuses, file, written);
            }
        }
    }
}

fn settle(statuses: &mut [&mut Status], file: &Path, written: &Written) {
    for status in statuses {
        match written {
            Ok(remark) => **status = Status::Updated(remark.clone()),
            Err(cause) => {
                if let Status::Failed(faults) = status {
                    faults.push(Fault::new(format!("cannot update {}: {cause}", file.display())));
                }
            }
        }
    }
}

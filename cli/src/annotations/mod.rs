//! Findings at lines of files, in the formats that CI systems read.

pub(crate) mod github;
pub(crate) mod sarif;

use std::path::{Component, Path, PathBuf};

use stile_engine::model::{FieldPath, PolicyId};
use stile_files::{Mark, Place};

/// One thing that a command has found.
pub(crate) struct Annotation {
    pub(crate) level: Level,
    /// What has found it: a policy's rule, or the code of a lint.
    pub(crate) rule: String,
    /// The object or the policy that it was found in.
    pub(crate) subject: Option<String>,
    pub(crate) message: String,
    /// The fields at fault. An object of a cluster has none.
    pub(crate) marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Error,
    Warning,
    Note,
}

impl Annotation {
    /// The message, after the name of what it is about.
    pub(crate) fn text(&self) -> String {
        match &self.subject {
            Some(subject) => format!("{subject}: {}", self.message),
            None => self.message.clone(),
        }
    }

    fn marks_in_files(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(|mark| mark.is_in_a_file())
    }
}

/// The name of a rule. An empty one stands for the policy's own conditions.
pub(crate) fn rule_id(policy: &PolicyId, rule: &str) -> String {
    let id = format!("{}/{}", policy.kind, policy.qualified_name());
    if rule.is_empty() { id } else { format!("{id}/{rule}") }
}

/// Where the fields are written, each place once. With no fields, it is where the object starts.
pub(crate) fn marks(place: &Place, fields: &[FieldPath]) -> Vec<Mark> {
    // Nobody reads more, and each costs a walk through the object.
    const MOST: usize = 100;
    let (whole, mut marks) = ([FieldPath(Vec::new())], Vec::new());
    for field in if fields.is_empty() { &whole } else { fields }.iter().take(MOST) {
        let mark = place.mark(field);
        if !marks.contains(&mark) {
            marks.push(mark);
        }
    }
    marks
}

/// The path of a mark's file from the working folder, if it is under that, since a CI system knows no other.
fn path_of(mark: &Mark) -> PathBuf {
    let path = Path::new(&mark.file);
    let relative = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    relative.unwrap_or(path).components().filter(|part| *part != Component::CurDir).collect()
}

//! The text of a file, with what it takes to place many messages in it without reading it again for each.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use stile_lang::{Position, Span};
use stile_yaml::Reserve;

/// How many bytes lie between two positions that are remembered.
const STRIDE: usize = 256;

#[derive(Debug)]
pub(crate) struct Content {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// How many lines come before the text, if it stands for a part of the file.
    pub(crate) lines_before: usize,
    /// What the part shares with the file's other parts.
    pub(crate) reserve: Reserve,
    milestones: OnceLock<Vec<(usize, Position)>>,
    identity: OnceLock<ContentId>,
}

/// Identifies a file, by whichever path it was reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ContentId {
    real_path: Option<PathBuf>,
    lines_before: usize,
    digest: u64,
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, &self.text, self.lines_before) == (&other.path, &other.text, other.lines_before)
    }
}

impl Eq for Content {}

impl Content {
    pub(crate) fn new(path: &Path, text: String, lines_before: usize, reserve: Reserve) -> Self {
        let (milestones, identity) = Default::default();
        Self { path: path.to_owned(), text, lines_before, reserve, milestones, identity }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let first = (0, Position { line: self.lines_before + 1, column: 1 });
        let milestones = self.milestones.get_or_init(|| {
            let next = |last: &(usize, Position)| {
                let offset = self.text.floor_char_boundary(last.0 + STRIDE);
                (offset < self.text.len()).then(|| (offset, self.advance(*last, offset)))
            };
            std::iter::successors(Some(first), next).collect()
        });
        let passed = milestones.partition_point(|(start, _)| *start <= offset);
        self.advance(*milestones.get(passed.saturating_sub(1)).unwrap_or(&first), offset)
    }

    fn advance(&self, (start, known): (usize, Position), offset: usize) -> Position {
        let between = self.text.get(start..offset).unwrap_or_default();
        let Position { line, column } = Span::new(between.len(), between.len()).position(between);
        let columns_before = if line == 1 { known.column - 1 } else { 0 };
        Position { line: known.line + line - 1, column: columns_before + column }
    }

    pub(crate) fn identity(&self) -> &ContentId {
        self.identity.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            self.text.hash(&mut hasher);
            let real_path = self.path.canonicalize().ok();
            ContentId { real_path, lines_before: self.lines_before, digest: hasher.finish() }
        })
    }
}

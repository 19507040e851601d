//! Finds the characters of a file that a field of a manifest was read from.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use stile_engine::model::{FieldPath, PathStep};
use stile_lang::Position;
use stile_yaml::Node;

use crate::content::ContentId;
use crate::{Error, File, display_name};

/// How many bytes of a line a mark keeps on each side of its start. A whole file may be one line.
const CONTEXT: usize = 1024;

/// Where a manifest is. It displays as the file and the line.
#[derive(Clone)]
pub struct Place {
    document: Arc<Source>,
    /// The path to an item of a list, such as `.items[2]`.
    route: String,
}

/// A document in its file.
struct Source {
    file: File,
    line: usize,
    offset: usize,
    /// The document is parsed again, for where its parts are, only when a message needs that.
    root: OnceLock<Option<Node>>,
}

impl Source {
    /// The start includes any indentation, since that of the later lines is measured against it.
    fn start(&self) -> usize {
        self.file.text().get(..self.offset).unwrap_or_default().trim_end_matches(' ').len()
    }

    /// Gives the text from the start of the document to the end of the file.
    fn text(&self) -> &str {
        self.file.text().get(self.start()..).unwrap_or_default()
    }

    fn root(&self) -> Option<&Node> {
        self.root.get_or_init(|| Node::first_of(self.text())).as_ref()
    }

    fn line_of(&self, node: Option<&Node>) -> usize {
        self.line + node.map_or(0, |node| node.line - 1)
    }

    fn mark(&self, range: Range<usize>) -> Mark {
        Mark::new(&self.file, self.start() + range.start..self.start() + range.end)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.document.file.name, self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}{}", self.route)
    }
}

/// Tells one manifest from another, by whichever path its file was reached.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct PlaceId(ContentId, usize, String);

impl Place {
    pub(crate) fn of_document(file: &File, line: usize, offset: usize) -> Self {
        let line = file.content.lines_before + line;
        let document = Source { file: file.clone(), line, offset, root: OnceLock::new() };
        Self { document: document.into(), route: String::new() }
    }

    pub(crate) fn of_item(&self, field: &str, position: usize) -> Self {
        Self { document: self.document.clone(), route: format!("{}{field}[{position}]", self.route) }
    }

    /// The file, the line and the offset that [`Self::of_document`] was given, and the route within that document.
    pub(crate) fn parts(&self) -> (&File, usize, usize, &str) {
        let Source { file, line, offset, .. } = &*self.document;
        (file, line - file.content.lines_before, *offset, &self.route)
    }

    /// A place in a document of the same file. The items of a list share theirs, so that it is parsed only once more.
    pub(crate) fn of_neighbour(self, line: usize, offset: usize) -> Self {
        if offset == self.document.offset {
            self
        } else {
            Self::of_document(&self.document.file, line, offset)
        }
    }

    pub(crate) fn with_route(self, route: String) -> Self {
        Self { route, ..self }
    }

    /// What it can be compared by.
    pub fn id(&self) -> PlaceId {
        PlaceId(self.document.file.content.identity().clone(), self.document.offset, self.route.clone())
    }

    /// An error at its first line.
    pub fn fault(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.document.file.name, self.line(), cause)
    }

    /// A field such as `spec.rules[0].name` or `metadata.labels[a.b/c]`, or else as much of its path as is there.
    pub fn find(&self, field: &str) -> Site<'_> {
        let path = format!("{}.{field}", self.route);
        let found = self.document.root().map(|root| descend(None, root, &path));
        // A colon starts the name of a part of a program.
        let is_there = found.is_some_and(|(.., rest)| rest.is_empty() || rest.starts_with(':'));
        Site {
            document: &self.document,
            name: found
                .map(|(key, value, _)| key.or(value.entries().first().map(|it| &it.key)).unwrap_or(value)),
            value: found.filter(|_| is_there).map(|(_, value, _)| value.resolved()),
        }
    }

    /// Marks a field of the object, or else the nearest field around it that the manifest has.
    pub fn mark(&self, FieldPath(steps): &FieldPath) -> Mark {
        let object = self.document.root().map(|root| descend(None, root, &self.route).1);
        let found = object.map(|object| steps.iter().try_fold((None, object), follow));
        let (key, value) = found.map(|(Ok(found) | Err(found))| found).unzip();
        let first_key = value.and_then(|value| Some(&value.entries().first()?.key));
        Site { document: &self.document, name: key.flatten().or(first_key).or(value), value: None }.key()
    }

    fn line(&self) -> usize {
        let list = (!self.route.is_empty()).then(|| self.document.root()).flatten();
        self.document.line_of(list.map(|list| descend(None, list, &self.route).1))
    }
}

/// The key and the value that a path leads to, and what is left of it. Keys may hold dots and brackets, so each
/// one that fits is tried.
fn descend<'n, 'p>(
    key: Option<&'n Node>,
    node: &'n Node,
    path: &'p str,
) -> (Option<&'n Node>, &'n Node, &'p str) {
    let index = path.strip_prefix('[').and_then(|path| path.split_once(']'));
    if let Some((item, rest)) =
        index.and_then(|(index, rest)| Some((node.items().get(index.parse::<usize>().ok()?)?, rest)))
    {
        return descend(None, item, rest);
    }
    let mut tried = Vec::new();
    let fitting = node.members().into_iter().rev().filter_map(|entry| {
        let name = Some(entry.name()).filter(|name| !tried.contains(name))?;
        let rest = match path.strip_prefix('.') {
            Some(path) => path.strip_prefix(name)?,
            None => path.strip_prefix('[')?.strip_prefix(name)?.strip_prefix(']')?,
        };
        tried.push(name);
        (rest.is_empty() || rest.starts_with(['.', '[', ':']))
            .then(|| descend(Some(&entry.key), &entry.value, rest))
    });
    fitting.min_by_key(|(.., rest)| rest.len()).unwrap_or((key, node, path))
}

/// A key, unless it is an item of a list or the object itself, and its value.
type Member<'n> = (Option<&'n Node>, &'n Node);

/// Takes one step. The error is where it started, if the manifest does not go on.
fn follow<'n>(start: Member<'n>, step: &PathStep) -> Result<Member<'n>, Member<'n>> {
    let member = |map: &'n Node, key: &str| map.members().into_iter().rfind(|entry| entry.name() == key);
    let items = start.1.items();
    let next = match step {
        PathStep::Key(key) => member(start.1, key).map(|entry| (Some(&entry.key), &entry.value)),
        PathStep::Named(name) => items
            .iter()
            .find(|item| member(item, "name").is_some_and(|entry| entry.value.text() == Some(name)))
            .map(|item| (None, item)),
        PathStep::Item { index, length } => {
            items.get(*index).filter(|_| items.len() == *length).map(|item| (None, item))
        }
    };
    next.ok_or(start)
}

/// Where one field is written, or would belong.
pub struct Site<'p> {
    document: &'p Source,
    name: Option<&'p Node>,
    value: Option<&'p Node>,
}

impl Site<'_> {
    /// Marks the key of the field, or that of the nearest field around it.
    pub fn key(&self) -> Mark {
        self.document.mark(self.name.map(|node| node.range.clone()).unwrap_or_default())
    }

    /// Marks the value of the field if that is one line of text, and otherwise its key.
    pub fn value(&self) -> Mark {
        let is_short = |node: &&Node| {
            node.text().is_some_and(|text| !text.trim_end().contains('\n')) && !node.range.is_empty()
        };
        self.value.filter(is_short).map_or_else(|| self.key(), |node| self.document.mark(node.range.clone()))
    }

    /// The part of its text that `choose` picks, if it is text.
    pub fn part(&self, choose: impl FnOnce(&str) -> Option<Range<usize>>) -> Option<Mark> {
        let node = self.value?;
        Some(self.document.mark(node.part(self.document.text(), &choose(node.text()?)?)?))
    }

    /// An error at the line of its key.
    pub fn fault(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.document.file.name, self.document.line_of(self.name), cause)
    }
}

/// Some characters of one line of a file. It displays as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The name of the file.
    pub file: String,
    /// Where the marked characters start.
    pub position: Position,
    /// The line, or of a very long one the part around them.
    pub line: String,
    /// Their bytes in that.
    pub bytes: Range<usize>,
}

impl Mark {
    pub(crate) fn new(file: &File, span: Range<usize>) -> Self {
        // Nothing would show at the end of the file, after its last line.
        let text = file.text();
        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let (before, after) = text.split_at(start);
        let (_, before) = before.split_at(before.floor_char_boundary(start.saturating_sub(CONTEXT)));
        let after = stile_lang::text::cut(after, CONTEXT);
        let (before, after) =
            (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
        let length = after.floor_char_boundary(span.end.saturating_sub(span.start));
        Self {
            file: file.name.to_string(),
            position: file.content.position(start),
            line: [before, after].concat(),
            bytes: before.len()..before.len() + length,
        }
    }

    /// Whether the file can be opened by its name, which standard input cannot.
    pub fn is_in_a_file(&self) -> bool {
        self.file != display_name(Path::new("-"))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.position)
    }
}

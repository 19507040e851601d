//! From a manifest and the path of a field to the characters of a file.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use stile_lang::{Position, Span};
use stile_yaml::Node;

use crate::File;

/// Where a manifest is. It displays as the file and the line of its document.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    pub(crate) file: File,
    pub(crate) line: usize,
    /// They start with the document, and may run on past it.
    pub(crate) bytes: Range<usize>,
    /// The path to an item of a list, such as `.items[2]`.
    pub(crate) route: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.name, self.line)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}{}", self.route)
    }
}

impl Place {
    /// Parses the document again, this time for where its parts are.
    pub fn layout(&self) -> Layout<'_> {
        Layout { place: self, root: stile_yaml::layout(self.source()) }
    }

    fn source(&self) -> &str {
        self.file.text.get(self.bytes.clone()).unwrap_or_default()
    }

    fn mark(&self, span: &Range<usize>) -> Mark {
        Mark::new(&self.file, self.bytes.start + span.start..self.bytes.start + span.end)
    }
}

/// Where the fields of one manifest are written.
pub struct Layout<'p> {
    place: &'p Place,
    root: Option<Rc<Node>>,
}

impl Layout<'_> {
    /// A field such as `spec.rules[0].name` or `metadata.labels[a.b/c]`, or else as much of its path as is there.
    pub fn find(&self, field: &str) -> Site<'_> {
        let path = format!("{}.{field}", self.place.route);
        let found = self.root.as_deref().map(|root| descend(None, root, &path));
        // A colon starts the name of a part of a program.
        let is_there = found.is_some_and(|(.., rest)| rest.is_empty() || rest.starts_with(':'));
        let name = found.map(|(key, value, _)| {
            key.or(value.members().first().map(|(first, _)| &**first)).unwrap_or(value).span.clone()
        });
        Site {
            place: self.place,
            name: name.unwrap_or_default(),
            value: found.filter(|_| is_there).map(|(_, value, _)| value),
        }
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
    let fitting = node.members().iter().rev().filter_map(|(key, value)| {
        let name = key.text().filter(|name| !tried.contains(name))?;
        let rest = match path.strip_prefix('.') {
            Some(path) => path.strip_prefix(name)?,
            None => path.strip_prefix('[')?.strip_prefix(name)?.strip_prefix(']')?,
        };
        tried.push(name);
        (rest.is_empty() || rest.starts_with(['.', '[', ':'])).then(|| descend(Some(key), value, rest))
    });
    fitting.min_by_key(|(.., rest)| rest.len()).unwrap_or((key, node, path))
}

/// Where one field is written, or would belong.
pub struct Site<'l> {
    place: &'l Place,
    name: Range<usize>,
    value: Option<&'l Node>,
}

impl Site<'_> {
    /// Its key, or that of the nearest field around it.
    pub fn key(&self) -> Mark {
        self.place.mark(&self.name)
    }

    /// Its value, if that is one line of text, and otherwise its key.
    pub fn value(&self) -> Mark {
        let is_short = |node: &&Node| {
            node.text().is_some_and(|text| !text.trim_end().contains('\n'))
                && self.place.source().get(node.span.clone()).is_some_and(|written| !written.is_empty())
        };
        self.place.mark(self.value.filter(is_short).map_or(&self.name, |node| &node.span))
    }

    /// The part of its text that `choose` picks, if it is text.
    pub fn part(&self, choose: impl FnOnce(&str) -> Option<Range<usize>>) -> Option<Mark> {
        let node = self.value?;
        Some(self.place.mark(&node.part(self.place.source(), &choose(node.text()?)?)?))
    }
}

/// Some characters of one line of a file. It displays as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The name of the file.
    pub file: String,
    /// Where they start.
    pub position: Position,
    /// The whole line.
    pub line: String,
    /// Their bytes in that.
    pub bytes: Range<usize>,
}

impl Mark {
    pub(crate) fn new(file: &File, span: Range<usize>) -> Self {
        // Nothing would show at the end of the file, after its last line.
        let start = file.text.floor_char_boundary(span.start.min(file.text.trim_end().len()));
        let (before, after) = file.text.split_at(start);
        let (before, after) =
            (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
        let length = after.floor_char_boundary(span.end.saturating_sub(span.start));
        Self {
            file: file.name.to_string(),
            position: Span::new(start, start).position(&file.text),
            line: [before, after].concat(),
            bytes: before.len()..before.len() + length,
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.position)
    }
}

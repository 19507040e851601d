//! Where the parts of a document stand in its text, for messages and for edits. It is only for a text that has
//! been read, and so is within limits. The text may also be JSON.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput, StructureStyle};

use crate::read::parser;

/// The layout of a whole YAML text.
#[derive(Debug, Default)]
pub struct Outline {
    /// The documents, including the empty ones.
    pub documents: Vec<Node>,
    /// The comments, each with its offset and its `#`.
    pub comments: Vec<(usize, String)>,
}

/// A part of a document.
#[derive(Clone, Debug)]
pub struct Node {
    /// The node's bytes in the text, without any anchor or tag before it, and without the header of a block scalar.
    pub range: Range<usize>,
    /// The line on which the node starts, counted from 1.
    pub line: usize,
    /// The column at which the node starts, counted from 0.
    pub column: usize,
    /// What the node is written as.
    pub shape: Shape,
}

/// What a node is written as.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants say it all")]
pub enum Shape {
    Scalar { text: String, style: ScalarStyle },
    Alias(Arc<Node>),
    List { items: Vec<Node>, is_flow: bool },
    Map { entries: Vec<Entry>, is_flow: bool },
}

/// A member of a map.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The node before the colon.
    pub key: Node,
    /// The node after the colon.
    pub value: Node,
}

impl Entry {
    /// The key as it is written, where `on` is not yet `true`.
    pub fn name(&self) -> &str {
        self.key.text().unwrap_or_default()
    }

    /// Whether the key is the merge key, `<<`.
    pub fn is_merge(&self) -> bool {
        matches!(&self.key.shape, Shape::Scalar { text, style: ScalarStyle::Plain } if text == "<<")
    }
}

impl Outline {
    /// The layout of `text`, or `None` if the text is not YAML.
    pub fn of(text: &str) -> Option<Self> {
        let (mut builder, mut documents) = (Builder::new(text, true), Vec::new());
        while let Some(document) = builder.document()? {
            documents.push(document);
        }
        Some(Self { documents, comments: builder.comments })
    }
}

struct Builder<'t> {
    text: &'t str,
    parser: Parser<'t, StrInput<'t>>,
    anchors: HashMap<usize, Arc<Node>>,
    comments: Vec<(usize, String)>,
}

impl<'t> Builder<'t> {
    fn new(text: &'t str, wants_comments: bool) -> Self {
        Self { text, parser: parser(text, wants_comments), anchors: HashMap::new(), comments: Vec::new() }
    }

    fn next(&mut self) -> Option<(Event<'t>, Span)> {
        loop {
            match self.parser.next_event()?.ok()? {
                (Event::Comment(text, _), span) => {
                    self.comments.push((span.start.byte_offset()?, format!("#{text}")))
                }
                other => return Some(other),
            }
        }
    }

    /// The next document. The outer `None` is for an error, and the inner for the end of the text.
    fn document(&mut self) -> Option<Option<Node>> {
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Some(None),
                (event, span) if event.is_node() => return self.node(event, span, 0).map(Some),
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'t>, span: Span, depth: usize) -> Option<Node> {
        let Range { start, end } = span.byte_range()?;
        let (shape, end, anchor) = match event {
            Event::Alias(anchor) => (Shape::Alias(self.anchors.get(&anchor)?.clone()), end, 0),
            Event::Scalar(text, style, anchor, _) => {
                let end = if is_block(style) { self.text.get(..end)?.trim_end().len() } else { end };
                (Shape::Scalar { text: text.into_owned(), style }, end, anchor)
            }
            _ if depth > stile_lang::MAX_JSON_DEPTH => return None,
            Event::SequenceStart(style, anchor, _) => {
                let ((items, close), is_flow) = (self.children(depth)?, style == StructureStyle::Flow);
                let end = if is_flow { close.byte_offset()? } else { items.last()?.range.end };
                (Shape::List { items, is_flow }, end, anchor)
            }
            Event::MappingStart(style, anchor, _) => {
                let ((children, close), is_flow) = (self.children(depth)?, style == StructureStyle::Flow);
                let end = if is_flow { close.byte_offset()? } else { children.last()?.range.end };
                let mut children = children.into_iter();
                let entries =
                    std::iter::from_fn(|| Some(Entry { key: children.next()?, value: children.next()? }));
                (Shape::Map { entries: entries.collect(), is_flow }, end, anchor)
            }
            _ => return None,
        };
        let node = Node { range: start..end, line: span.start.line(), column: span.start.col(), shape };
        self.anchors.extend((anchor != 0).then(|| (anchor, Arc::new(node.clone()))));
        Some(node)
    }

    /// The nodes of a list or a map, and where that ends.
    fn children(&mut self, depth: usize) -> Option<(Vec<Node>, Marker)> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, span) => return Some((children, span.end)),
                (event, span) => children.push(self.node(event, span, depth + 1)?),
            }
        }
    }
}

fn is_block(style: ScalarStyle) -> bool {
    matches!(style, ScalarStyle::Literal | ScalarStyle::Folded)
}

impl Node {
    /// The first document of a text. The rest is not read.
    pub fn first_of(text: &str) -> Option<Self> {
        Builder::new(text, false).document().flatten()
    }

    /// What an alias stands for, and any other node itself. The methods that follow look through an alias.
    pub fn resolved(&self) -> &Self {
        if let Shape::Alias(anchored) = &self.shape { anchored } else { self }
    }

    /// The text of a scalar, with its escapes and its folding undone.
    pub fn text(&self) -> Option<&str> {
        if let Shape::Scalar { text, .. } = &self.resolved().shape { Some(text) } else { None }
    }

    /// The items of a list.
    pub fn items(&self) -> &[Self] {
        if let Shape::List { items, .. } = &self.resolved().shape { items } else { &[] }
    }

    /// The entries of a map, as they are written.
    pub fn entries(&self) -> &[Entry] {
        if let Shape::Map { entries, .. } = &self.resolved().shape { entries } else { &[] }
    }

    /// The entries of a map with its merges spelt out. Of several entries with one key, the last is the one that
    /// counts.
    pub fn members(&self) -> Vec<&Entry> {
        let mut members = Vec::new();
        for entry in self.entries() {
            if entry.is_merge() {
                members
                    .extend(entry.value.items().iter().rev().chain([&entry.value]).flat_map(Self::members));
            } else {
                members.push(entry);
            }
        }
        members
    }

    /// Whether the node's range covers all of its text. For a block scalar or an absent value, the range does not.
    pub fn is_whole_in_range(&self) -> bool {
        !matches!(self.shape, Shape::Scalar { style, .. } if is_block(style) || self.range.is_empty())
    }

    /// Where some bytes of a scalar's text are written in the `source` that it was read from.
    ///
    /// Quoting, indentation and folding add and remove only white space, apart from escapes. So the Nth visible
    /// character of the text is the Nth that is written.
    pub fn part(&self, source: &str, part: &Range<usize>) -> Option<Range<usize>> {
        let Self { range, shape: Shape::Scalar { text, style }, .. } = self.resolved() else { return None };
        let visible_before = |offset: usize| {
            let before = text.char_indices().take_while(|(position, _)| *position < offset);
            before.filter(|(_, character)| !character.is_whitespace()).count()
        };
        let written = visible_characters(source.get(range.clone())?, *style);
        let (first, end) = (visible_before(part.start), visible_before(part.end));
        let is_on_white_space =
            !text.get(part.start..)?.starts_with(|character: char| !character.is_whitespace());
        let found = match first.checked_sub(1) {
            Some(last) if is_on_white_space && end <= first => written.get(last)?.end..written.get(last)?.end,
            _ => written.get(first)?.start..written.get(end.saturating_sub(1).max(first))?.end,
        };
        Some(range.start + found.start..range.start + found.end)
    }
}

/// The bytes that spell each character of a scalar, other than white space.
fn visible_characters(written: &str, style: ScalarStyle) -> Vec<Range<usize>> {
    let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
    let (mut found, mut offset) = (Vec::new(), usize::from(is_quoted));
    while let Some(rest) = written.get(offset..)
        && let Some(character) = rest.chars().next()
    {
        let (length, is_visible) = match (style, character) {
            (ScalarStyle::SingleQuoted, '\'') => (2, true),
            (ScalarStyle::DoubleQuoted, '\\') => escape(rest),
            _ => (character.len_utf8(), !character.is_whitespace()),
        };
        found.extend(is_visible.then_some(offset..offset + length));
        offset += length;
    }
    found
}

/// The length of the escape that a text starts with, and whether it stands for something visible.
fn escape(text: &str) -> (usize, bool) {
    let length = match text.as_bytes().get(1) {
        Some(b'x') => 4,
        Some(b'u') => 6,
        Some(b'U') => 10,
        other => return (2, !other.is_some_and(|letter| b"tnvfr \t\nN_LP".contains(letter))),
    };
    let code = text.get(2..length).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match code.and_then(char::from_u32) {
        Some(character) => (length, !character.is_whitespace()),
        // JSON spells some characters as two halves.
        None => (2 * length, true),
    }
}

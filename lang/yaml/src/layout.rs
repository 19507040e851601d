//! Where the parts of a document stand in its text, so that a message can point at them.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use crate::read::{MAX_DEPTH, parser};

/// A part of a document. An alias stands where its anchor does.
#[derive(Debug)]
pub struct Node {
    /// The bytes of a scalar, or of the start of a map or a list.
    pub span: Range<usize>,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Scalar(String, ScalarStyle),
    List(Vec<Rc<Node>>),
    Map(Vec<(Rc<Node>, Rc<Node>)>),
}

/// The first document of a text, which may also be JSON. Only for one that has been read, and so is within limits.
pub fn layout(text: &str) -> Option<Rc<Node>> {
    let mut builder = Builder { parser: parser(text), anchors: HashMap::new() };
    loop {
        let (event, span) = builder.next()?;
        if event.is_node() {
            return builder.node(event, span, 0);
        }
    }
}

struct Builder<'t> {
    parser: Parser<'t, StrInput<'t>>,
    anchors: HashMap<usize, Rc<Node>>,
}

impl<'t> Builder<'t> {
    fn next(&mut self) -> Option<(Event<'t>, Range<usize>)> {
        let (event, span) = self.parser.next_event()?.ok()?;
        Some((event, span.byte_range().unwrap_or_default()))
    }

    fn node(&mut self, event: Event<'t>, span: Range<usize>, depth: usize) -> Option<Rc<Node>> {
        let (content, anchor) = match event {
            Event::Alias(anchor) => return self.anchors.get(&anchor).cloned(),
            Event::Scalar(text, style, anchor, _) => (Content::Scalar(text.into_owned(), style), anchor),
            _ if depth > MAX_DEPTH => return None,
            Event::SequenceStart(_, anchor, _) => (Content::List(self.children(depth)?), anchor),
            Event::MappingStart(_, anchor, _) => (Content::Map(members(&self.children(depth)?)), anchor),
            _ => return None,
        };
        let node = Rc::new(Node { span, content });
        self.anchors.insert(anchor, node.clone());
        Some(node)
    }

    fn children(&mut self, depth: usize) -> Option<Vec<Rc<Node>>> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Some(children),
                (event, span) => children.push(self.node(event, span, depth + 1)?),
            }
        }
    }
}

/// With merges spelt out, in such an order that the last of a key is the one that counts.
fn members(keys_and_values: &[Rc<Node>]) -> Vec<(Rc<Node>, Rc<Node>)> {
    let mut members = Vec::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match &key.content {
            Content::Scalar(text, ScalarStyle::Plain) if text == "<<" => {
                let sources = value.items().iter().rev().chain([value]);
                members.extend(sources.flat_map(|source| source.members()).cloned());
            }
            _ => members.push((key.clone(), value.clone())),
        }
    }
    members
}

impl Node {
    /// The text of a scalar, with its escapes and its folding undone.
    pub fn text(&self) -> Option<&str> {
        if let Content::Scalar(text, _) = &self.content { Some(text) } else { None }
    }

    /// The items of a list.
    pub fn items(&self) -> &[Rc<Self>] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// The keys and values of a map. The last of a key is the one that counts.
    pub fn members(&self) -> &[(Rc<Self>, Rc<Self>)] {
        if let Content::Map(members) = &self.content { members } else { &[] }
    }

    /// Where some bytes of a scalar's text are written in the `source` that it was read from.
    ///
    /// Quoting, indentation and folding add and remove only white space, apart from escapes. So the Nth visible
    /// character of the text is the Nth that is written.
    pub fn part(&self, source: &str, part: &Range<usize>) -> Option<Range<usize>> {
        let Content::Scalar(text, style) = &self.content else { return None };
        let visible_before = |offset: usize| {
            let before = text.char_indices().take_while(|(position, _)| *position < offset);
            before.filter(|(_, character)| !character.is_whitespace()).count()
        };
        let written = visible_characters(source.get(self.span.clone())?, *style);
        let (first, end) = (visible_before(part.start), visible_before(part.end));
        let is_on_white_space =
            !text.get(part.start..)?.starts_with(|character: char| !character.is_whitespace());
        let found = match first.checked_sub(1) {
            Some(last) if is_on_white_space && end <= first => written.get(last)?.end..written.get(last)?.end,
            _ => written.get(first)?.start..written.get(end.saturating_sub(1).max(first))?.end,
        };
        Some(self.span.start + found.start..self.span.start + found.end)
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

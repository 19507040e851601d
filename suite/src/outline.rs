//! Where each part of a YAML text stands, for messages and for edits.

use std::ops::Range;

use granit_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput, StructureStyle};

/// A whole text.
#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) documents: Vec<Node>,
    /// Each with its `#`, by its offset.
    pub(crate) comments: Vec<(usize, String)>,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// In bytes, without any anchor or tag before it.
    pub(crate) range: Range<usize>,
    /// From 1.
    pub(crate) line: usize,
    /// From 0.
    pub(crate) column: usize,
    pub(crate) shape: Shape,
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// A scalar or an alias, which other text can replace where it stands.
    Word,
    /// A block scalar or an absent value, whose range does not cover all that makes it one.
    Vague,
    List {
        items: Vec<Node>,
        is_flow: bool,
    },
    Map {
        entries: Vec<Entry>,
        is_flow: bool,
    },
}

#[derive(Clone)]
pub(crate) struct Entry {
    /// As written.
    pub(crate) name: String,
    pub(crate) key: Node,
    pub(crate) value: Node,
}

impl Outline {
    /// None if the text is not YAML.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let mut reader = Reader { text, parser: Parser::new_from_str(text), outline: Self::default() };
        loop {
            match reader.next()? {
                (Event::StreamEnd, _) => return Some(reader.outline),
                (event, span) if event.is_node() => {
                    let document = reader.node(&event, span, 0)?;
                    reader.outline.documents.push(document);
                }
                _ => {}
            }
        }
    }
}

impl Node {
    pub(crate) fn entries(&self) -> &[Entry] {
        if let Shape::Map { entries, .. } = &self.shape { entries } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Shape::List { items, .. } = &self.shape { items } else { &[] }
    }
}

struct Reader<'t> {
    text: &'t str,
    parser: Parser<'t, StrInput<'t>>,
    outline: Outline,
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Option<(Event<'t>, Span)> {
        loop {
            match self.parser.next_event()?.ok()? {
                (Event::Comment(text, _), span) => {
                    self.outline.comments.push((span.start.byte_offset()?, format!("#{text}")));
                }
                other => return Some(other),
            }
        }
    }

    fn node(&mut self, event: &Event<'t>, span: Span, depth: usize) -> Option<Node> {
        let (shape, end) = match event {
            _ if depth > stile_yaml::MAX_DEPTH => return None,
            Event::SequenceStart(style, ..) => {
                let (items, close) = self.children(depth)?;
                let (items, is_flow): (Vec<_>, _) =
                    (items.into_iter().map(|(_, item)| item).collect(), *style == StructureStyle::Flow);
                let end = if is_flow { close.byte_offset()? } else { items.last()?.range.end };
                (Shape::List { items, is_flow }, end)
            }
            Event::MappingStart(style, ..) => {
                let (children, close) = self.children(depth)?;
                let (mut children, mut entries) = (children.into_iter(), Vec::new());
                while let Some(((name, key), (_, value))) = children.next().zip(children.next()) {
                    entries.push(Entry { name, key, value });
                }
                let is_flow = *style == StructureStyle::Flow;
                let end = if is_flow { close.byte_offset()? } else { entries.last()?.value.range.end };
                (Shape::Map { entries, is_flow }, end)
            }
            Event::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded, ..) => {
                (Shape::Vague, self.text.get(..span.end.byte_offset()?)?.trim_end().len())
            }
            _ => (if span.is_empty() { Shape::Vague } else { Shape::Word }, span.end.byte_offset()?),
        };
        let start = span.start;
        Some(Node { range: start.byte_offset()?..end, line: start.line(), column: start.col(), shape })
    }

    /// The nodes of a list or a map, each with its text if it is a scalar, and where that list or map ends.
    fn children(&mut self, depth: usize) -> Option<(Vec<(String, Node)>, Marker)> {
        let mut children = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                return Some((children, span.end));
            }
            let name = event.scalar().map(|(text, _)| text.to_owned()).unwrap_or_default();
            children.push((name, self.node(&event, span, depth + 1)?));
        }
    }
}

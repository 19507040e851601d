//! Builds JSON values from the parser's events.

use std::borrow::Cow;
use std::collections::HashMap;

use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
use serde_json::{Map, Value};
use stile_lang::{Budget, LimitError, Limits, MAX_JSON_DEPTH, Span, charge_json, json_height};

use crate::printed::{Filled, Filler, Scalar};
use crate::{mistakes, scalar};

/// The parser takes this much longer over a node than an evaluator does, however short its text.
const STEPS_PER_NODE: usize = 6;

/// One document of a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The line on which the document's content starts, from 1.
    pub line: usize,
    /// The byte at which the document's content starts.
    pub offset: usize,
    /// The document's content.
    pub value: Value,
}

/// Why a text is not YAML that Kubernetes would read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct Error {
    /// The line of the error, counted from 1.
    pub line: usize,
    /// The column of the error, counted from 1.
    pub column: usize,
    /// The offset of the error, in bytes.
    pub offset: usize,
    /// The cause of the error.
    pub message: String,
}

impl Error {
    fn at(place: &Marker, message: impl Into<String>) -> Self {
        let offset = place.byte_offset().unwrap_or_default();
        Self { line: place.line(), column: place.col() + 1, offset, message: message.into() }
    }

    pub(crate) fn of_limit(limit: LimitError) -> Self {
        Self::at(&Marker::new(0, 1, 0), limit.to_string())
    }

    pub(crate) fn in_text(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let position = Span::new(offset, offset).position(text);
        Self { line: position.line, column: position.column, offset, message: message.into() }
    }
}

/// Every document of a text, leaving out the empty ones.
pub fn documents(text: &str) -> Result<Vec<Document>, Error> {
    Reader::new(text, &budget_for_file(text)).documents()
}

/// Room for any file as written and for generous use of aliases, but not for an alias bomb.
pub(crate) fn budget_for_file(text: &str) -> Budget {
    budget_for(text.len(), Limits::RULE)
}

/// What this many bytes of a file add to `base`.
pub(crate) fn budget_for(size: usize, base: Limits) -> Budget {
    let size = size as u64;
    Budget::new(Limits {
        steps: base.steps.saturating_add(size.saturating_mul(8)),
        bytes: base.bytes.saturating_add(size.saturating_mul(256)),
        ..base
    })
}

/// The first document of a text, or null if it has none. The rest is not read.
pub fn first_value(text: &str, budget: &Budget) -> Result<Value, Error> {
    let start = Marker::new(0, 1, 0);
    budget.steps(text.len() / 4).map_err(|limit| Error::at(&start, limit.to_string()))?;
    if is_one_word(text) {
        budget.allocate(text.len()).map_err(|limit| Error::at(&start, limit.to_string()))?;
        return scalar::plain(text).map_err(|refusal| Error::at(&start, refusal));
    }
    Reader::new(text, budget).first_value()
}

/// Reads the first document of a text, and lets `resolve_plain` have the first say on each unquoted scalar.
pub fn first_value_with(text: &str, resolve_plain: ResolvePlain, budget: &Budget) -> Result<Value, Error> {
    let mut reader = Reader { resolve_plain, ..Reader::new(text, budget) };
    Ok(reader.document()?.map_or(Value::Null, |document| document.value))
}

type ResolvePlain = fn(&str) -> Option<Value>;

/// Whether the text can only be one plain scalar, as most rendered values (a name, an image) are.
fn is_one_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !text.ends_with(':')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:@=+".contains(&byte))
}

pub(crate) fn parser(text: &str, wants_comments: bool) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        emit_comments: wants_comments,
        max_buffered_comment_events: text.len(),
    };
    Parser::new_from_str_with_options(text, options)
}

pub(crate) struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    resolve_plain: ResolvePlain,
    budget: &'a Budget,
    /// The text, if it is to be checked for [`mistakes`].
    file: Option<&'a str>,
    is_in_flow: bool,
    /// What fills in the marks, if the text is the output of a template.
    filler: Option<Filler<'a>>,
    /// The bytes of the last event.
    range: std::ops::Range<usize>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, budget: &'a Budget) -> Self {
        let (parser, anchors) = (parser(text, false), HashMap::new());
        Self {
            parser,
            anchors,
            resolve_plain: |_| None,
            budget,
            file: None,
            is_in_flow: false,
            filler: None,
            range: 0..0,
        }
    }

    pub(crate) fn of_file(text: &'a str, budget: &'a Budget) -> Self {
        Self { file: Some(text), ..Self::new(text, budget) }
    }

    pub(crate) fn of_printed(text: &'a str, filler: Filler<'a>, budget: &'a Budget) -> Result<Self, Error> {
        budget.steps(text.len() / 4).map_err(Error::of_limit)?;
        Ok(Self { filler: Some(filler), ..Self::new(text, budget) })
    }

    pub(crate) fn first_value(mut self) -> Result<Value, Error> {
        Ok(self.document()?.map_or(Value::Null, |document| document.value))
    }

    /// The value, if the text is one and nothing more. `depth` levels lie around it.
    pub(crate) fn only_value(mut self, depth: usize) -> Option<Value> {
        let value = self.document().ok()??.value;
        (self.document() == Ok(None) && depth + json_height(&value) <= MAX_JSON_DEPTH).then_some(value)
    }

    pub(crate) fn documents(mut self) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        while let Some(document) = self.document()? {
            documents.extend((!document.value.is_null()).then_some(document));
        }
        Ok(documents)
    }

    fn next(&mut self) -> Result<(Event<'a>, Marker), Error> {
        let (event, span) = match self.parser.next_event() {
            Some(next) => next.map_err(|error| Error::at(error.marker(), error.info()))?,
            None => return Ok((Event::StreamEnd, Marker::new(0, 1, 0))),
        };
        if let (Some(text), Event::Scalar(_, ScalarStyle::Plain, ..)) = (self.file, &event) {
            mistakes::check_plain(text, span.byte_range().unwrap_or_default(), self.is_in_flow)?;
        }
        self.range = span.byte_range().unwrap_or_default();
        Ok((event, span.start))
    }

    fn document(&mut self) -> Result<Option<Document>, Error> {
        self.anchors.clear();
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(None),
                (event, place) if event.is_node() => {
                    let (line, offset) = (place.line(), place.byte_offset().unwrap_or_default());
                    return Ok(Some(Document { line, offset, value: self.node(event, &place, 0)? }));
                }
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'a>, place: &Marker, depth: usize) -> Result<Value, Error> {
        let over_limit = |limit: LimitError| Error::at(place, limit.to_string());
        let too_deep =
            || Error::at(place, format!("maps and lists nest more than {MAX_JSON_DEPTH} levels deep"));
        self.budget.steps(STEPS_PER_NODE).map_err(over_limit)?;
        self.budget.allocate(size_of::<Value>()).map_err(over_limit)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.budget.allocate(text.len()).map_err(over_limit)?;
                let scalar =
                    Scalar { text: &text, style, is_tagged: tag.is_some(), range: self.range.clone(), depth };
                let filled = self.filler.as_ref().map(|filler| filler.scalar(&scalar, self.budget));
                let value = match filled.transpose()?.unwrap_or(Filled::Unchanged) {
                    Filled::Value(value) => Ok(value),
                    Filled::Text(text) => resolve(text.into(), style, tag.as_deref()),
                    Filled::Unchanged => {
                        let own = (style == ScalarStyle::Plain && tag.is_none())
                            .then(|| (self.resolve_plain)(&text));
                        own.flatten().map_or_else(|| resolve(text, style, tag.as_deref()), Ok)
                    }
                };
                (value.map_err(|refusal| Error::at(place, refusal))?, anchor)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if depth >= MAX_JSON_DEPTH => {
                return Err(too_deep());
            }
            Event::SequenceStart(style, anchor, _) => {
                (self.inside(style, place, |it| it.sequence(depth + 1))?, anchor)
            }
            Event::MappingStart(style, anchor, _) => {
                (self.inside(style, place, |it| it.mapping(depth + 1))?, anchor)
            }
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor);
                let value =
                    value.ok_or_else(|| Error::at(place, "an alias cannot be inside its own anchor"))?;
                charge_json(value, self.budget)
                    .map_err(|limit| Error::at(place, format!("aliases expand too far: {limit}")))?;
                if depth + json_height(value) > MAX_JSON_DEPTH {
                    return Err(too_deep());
                }
                return Ok(value.clone());
            }
            _ => return Err(Error::at(place, "a value is missing here")),
        };
        if anchor != 0 {
            charge_json(&value, self.budget).map_err(over_limit)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    /// Reads the content of a map or a list.
    fn inside(
        &mut self,
        style: StructureStyle,
        place: &Marker,
        read: impl FnOnce(&mut Self) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let is_flow = style == StructureStyle::Flow;
        if let (Some(text), false) = (self.file, is_flow) {
            mistakes::check_indentation(text, place.byte_offset().unwrap_or_default())?;
        }
        let was_in_flow = std::mem::replace(&mut self.is_in_flow, is_flow);
        let value = read(self);
        self.is_in_flow = was_in_flow;
        value
    }

    /// Reads a node that lies one `step` further down, if it has one.
    fn child(
        &mut self,
        step: Option<&str>,
        event: Event<'a>,
        place: &Marker,
        depth: usize,
    ) -> Result<Value, Error> {
        let Some((filler, step)) = self.filler.as_mut().zip(step) else {
            return self.node(event, place, depth);
        };
        filler.path.push(step.to_owned());
        let value = self.node(event, place, depth);
        self.filler.as_mut().and_then(|filler| filler.path.pop());
        value
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::Array(items)),
                (event, place) => items.push(self.child(Some("-"), event, &place, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Error> {
        let mut map = Map::new();
        loop {
            let (event, key_place) = self.next()?;
            if matches!(event, Event::MappingEnd) {
                return Ok(Value::Object(map));
            }
            let plain =
                event.scalar().filter(|(_, style)| *style == ScalarStyle::Plain).map(|(text, _)| text);
            if self.file.is_some() && plain.is_some_and(scalar::is_rewritten_as_a_key) {
                return Err(Error::at(
                    &key_place,
                    "kubectl takes this key for a number, and rounds it; quote it",
                ));
            }
            let is_merge = plain == Some("<<");
            if let Some(filler) = &mut self.filler {
                filler.is_at_key = true;
            }
            let key = self.node(event, &key_place, depth)?;
            if let Some(filler) = &mut self.filler {
                filler.is_at_key = false;
            }
            let (event, place) = self.next()?;
            let step = (!is_merge).then(|| key.as_str().unwrap_or_default());
            let value = self.child(step, event, &place, depth)?;
            if is_merge {
                merge(&mut map, value).map_err(|refusal| Error::at(&place, refusal))?;
            } else {
                map.insert(scalar::key(key).map_err(|refusal| Error::at(&key_place, refusal))?, value);
            }
        }
    }
}

fn resolve(text: Cow<'_, str>, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, scalar::ScalarError> {
    match tag {
        None if style == ScalarStyle::Plain => Ok(scalar::typed(&text)?.unwrap_or_else(|| text.into())),
        None => Ok(text.into()),
        Some(tag) => {
            scalar::tagged(&tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default(), &text)
        }
    }
}

/// A merge overrides the keys written before it; in a list of maps, the first has the last word.
fn merge(into: &mut Map<String, Value>, source: Value) -> Result<(), scalar::ScalarError> {
    let sources = if let Value::Array(sources) = source { sources } else { vec![source] };
    for source in sources.into_iter().rev() {
        let Value::Object(map) = source else { return Err("`<<` takes a map or a list of maps") };
        into.extend(map);
    }
    Ok(())
}

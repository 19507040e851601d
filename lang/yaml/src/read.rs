//! Builds JSON values from the parser's events.

use std::collections::HashMap;

use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Value};
use stile_lang::{Budget, LimitError, Limits, charge_json};

use crate::scalar;

/// How deeply maps and lists may nest. It is also the limit of the JSON parser.
pub const MAX_DEPTH: usize = 127;

/// One document of a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The line on which its content starts, from 1.
    pub line: usize,
    /// The content.
    pub value: Value,
}

/// Why a text is not YAML that Kubernetes would read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct Error {
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    /// The cause.
    pub message: String,
}

impl Error {
    fn at(place: &Marker, message: impl Into<String>) -> Self {
        Self { line: place.line(), column: place.col() + 1, message: message.into() }
    }
}

/// Every document of a file, leaving out the empty ones.
pub fn documents(text: &str) -> Result<Vec<Document>, Error> {
    documents_within(text, &budget_for_file(text))
}

/// As [`documents`], but an error costs only the document that it is in.
pub fn each_document(text: &str) -> Vec<Result<Document, Error>> {
    let first_error = match documents(text) {
        Ok(documents) => return documents.into_iter().map(Ok).collect(),
        Err(error) => error,
    };
    let (budget, mut results, mut lines_before) = (budget_for_file(text), Vec::new(), 0);
    for piece in split_at_markers(text) {
        match documents_within(piece, &budget) {
            Ok(documents) => results.extend(
                documents.into_iter().map(|each| Ok(Document { line: each.line + lines_before, ..each })),
            ),
            Err(error) => results.push(Err(Error { line: error.line + lines_before, ..error })),
        }
        lines_before += piece.matches('\n').count();
    }
    if results.iter().all(Result::is_ok) {
        results.push(Err(first_error));
    }
    results
}

/// Before each `---`, or before the directives that belong to it. No scalar can hold such a line.
fn split_at_markers(text: &str) -> Vec<&str> {
    let (mut starts, mut offset, mut is_after_directive) = (vec![0], 0, false);
    for line in text.split_inclusive('\n') {
        let is_directive = line.starts_with("%YAML") || line.starts_with("%TAG");
        let is_marker = line.strip_prefix("---").is_some_and(|rest| rest.starts_with(char::is_whitespace));
        starts.extend(((is_directive || is_marker) && !is_after_directive).then_some(offset));
        is_after_directive = is_directive || is_after_directive && !is_marker;
        offset += line.len();
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).filter_map(|(start, end)| text.get(*start..end)).collect()
}

/// Room for any file as written and for generous use of aliases, but not for an alias bomb.
fn budget_for_file(text: &str) -> Budget {
    let size = text.len() as u64;
    Budget::new(Limits {
        steps: Limits::RULE.steps.saturating_add(size.saturating_mul(8)),
        bytes: Limits::RULE.bytes.saturating_add(size.saturating_mul(256)),
        ..Limits::RULE
    })
}

fn documents_within(text: &str, budget: &Budget) -> Result<Vec<Document>, Error> {
    let mut reader = Reader::new(text, budget);
    let mut documents = Vec::new();
    while let Some(document) = reader.document()? {
        if !document.value.is_null() {
            documents.push(document);
        }
    }
    Ok(documents)
}

/// The first document of a text, or null if it has none. The rest is not read.
pub fn first_value(text: &str, budget: &Budget) -> Result<Value, Error> {
    let start = Marker::new(0, 1, 0);
    budget.steps(text.len() / 4).map_err(|limit| Error::at(&start, limit.to_string()))?;
    if is_one_word(text) {
        budget.allocate(text.len()).map_err(|limit| Error::at(&start, limit.to_string()))?;
        return scalar::plain(text).map_err(|refusal| Error::at(&start, refusal));
    }
    Ok(Reader::new(text, budget).document()?.map_or(Value::Null, |document| document.value))
}

/// As [`first_value`], but `resolve_plain` has the first say on each unquoted scalar.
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

pub(crate) fn parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        emit_comments: false,
    };
    Parser::new_from_str_with_options(text, options)
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    resolve_plain: ResolvePlain,
    budget: &'a Budget,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, budget: &'a Budget) -> Self {
        Self { parser: parser(text), anchors: HashMap::new(), resolve_plain: |_| None, budget }
    }

    fn next(&mut self) -> Result<(Event<'a>, Marker), Error> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start)),
            Some(Err(error)) => Err(Error::at(error.marker(), error.info())),
            None => Ok((Event::StreamEnd, Marker::new(0, 1, 0))),
        }
    }

    fn document(&mut self) -> Result<Option<Document>, Error> {
        self.anchors.clear();
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(None),
                (event, place) if event.is_node() => {
                    return Ok(Some(Document { line: place.line(), value: self.node(event, &place, 0)? }));
                }
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event<'a>, place: &Marker, depth: usize) -> Result<Value, Error> {
        let over_limit = |limit: LimitError| Error::at(place, limit.to_string());
        let too_deep = || Error::at(place, format!("maps and lists nest more than {MAX_DEPTH} levels deep"));
        self.budget.allocate(size_of::<Value>()).map_err(over_limit)?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.budget.allocate(text.len()).map_err(over_limit)?;
                let own = (style == ScalarStyle::Plain && tag.is_none()).then(|| (self.resolve_plain)(&text));
                let value = own.flatten().map_or_else(|| resolve(&text, style, tag.as_deref()), Ok);
                (value.map_err(|refusal| Error::at(place, refusal))?, anchor)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if depth >= MAX_DEPTH => {
                return Err(too_deep());
            }
            Event::SequenceStart(_, anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(_, anchor, _) => (self.mapping(depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor);
                let value =
                    value.ok_or_else(|| Error::at(place, "an alias cannot be inside its own anchor"))?;
                charge_json(value, self.budget)
                    .map_err(|limit| Error::at(place, format!("aliases expand too far: {limit}")))?;
                if depth + height(value) > MAX_DEPTH {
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

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::Array(items)),
                (event, place) => items.push(self.node(event, &place, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Error> {
        let mut map = Map::new();
        loop {
            let (event, key_place) = self.next()?;
            if event == Event::MappingEnd {
                return Ok(Value::Object(map));
            }
            let is_merge = event.scalar() == Some(("<<", ScalarStyle::Plain));
            let key = self.node(event, &key_place, depth)?;
            let (event, place) = self.next()?;
            let value = self.node(event, &place, depth)?;
            if is_merge {
                merge(&mut map, value).map_err(|refusal| Error::at(&place, refusal))?;
            } else {
                map.insert(scalar::key(key).map_err(|refusal| Error::at(&key_place, refusal))?, value);
            }
        }
    }
}

fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, scalar::Refusal> {
    match tag {
        None if style == ScalarStyle::Plain => scalar::plain(text),
        None => Ok(text.into()),
        Some(tag) => scalar::tagged(&tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default(), text),
    }
}

/// A merge overrides the keys written before it; in a list of maps, the first has the last word.
fn merge(into: &mut Map<String, Value>, source: Value) -> Result<(), scalar::Refusal> {
    let sources = if let Value::Array(sources) = source { sources } else { vec![source] };
    for source in sources.into_iter().rev() {
        let Value::Object(map) = source else { return Err("`<<` takes a map or a list of maps") };
        into.extend(map);
    }
    Ok(())
}

/// How many levels of maps and lists a value has.
pub fn height(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(height).max().unwrap_or(0),
        _ => 0,
    }
}

//! Reads the text of a list of objects piece by piece, and keeps only what is wanted of its `items`.

use serde::de::Error as _;
use serde_json::{Error, Map, Value};
use stile_lang::{Wanted, footprint};

use super::{MAX_JSON_VALUES, Skimmer, enclosed_length, parse_json};
use crate::model::{Interest, drop_managed_fields};

/// Reads one reply of the API server as it arrives. The reply may turn out to be any JSON.
pub struct ListReader<'i> {
    interest: &'i Interest,
    /// What has arrived, and has not been read yet.
    unread: Vec<u8>,
    /// How long `unread` must be for another try, so that a long value is not scanned again for each piece of it.
    awaited: usize,
    state: State,
    /// The text so far, without the items.
    frame: Vec<u8>,
    items: Vec<Value>,
    item_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    /// Among the members of the outermost map.
    Members,
    Items,
    /// No items can follow.
    Rest,
}

impl<'i> ListReader<'i> {
    /// A reader that has been given no text yet.
    pub fn new(interest: &'i Interest) -> Self {
        let (unread, frame, items) = Default::default();
        Self { interest, unread, awaited: 0, state: State::Start, frame, items, item_bytes: 0 }
    }

    /// Takes the next piece of the text.
    pub fn push(&mut self, piece: &[u8]) -> Result<(), Error> {
        self.unread.extend_from_slice(piece);
        if self.unread.len() >= self.awaited { self.read() } else { Ok(()) }
    }

    /// How much the reader holds as text, which is all but the items that have been read.
    pub fn text_bytes(&self) -> usize {
        self.frame.len() + self.awaited / 2
    }

    /// The memory of what has been kept of the items.
    pub fn item_bytes(&self) -> usize {
        self.item_bytes
    }

    /// The value of the whole reply. Beside its items, it may have `max_values`.
    pub fn finish(mut self, max_values: usize) -> Result<Value, Error> {
        self.read()?;
        self.frame.append(&mut self.unread);
        let mut reply = parse_json(&self.frame, max_values)?;
        if !self.interest.has_managed_fields {
            drop_managed_fields(&mut reply);
        }
        if let Some(Value::Array(items)) = reply.get_mut("items") {
            items.append(&mut self.items);
        }
        Ok(reply)
    }

    fn read(&mut self) -> Result<(), Error> {
        let (mut unread, mut done) = (std::mem::take(&mut self.unread), 0);
        while let Some(length) = self.step(unread.split_at(done).1)? {
            done += length;
        }
        unread.drain(..done);
        (self.awaited, self.unread) = (2 * unread.len(), unread);
        Ok(())
    }

    /// Reads the next part, and gives its length. None if that has not all arrived.
    fn step(&mut self, text: &[u8]) -> Result<Option<usize>, Error> {
        let Some(first) = text.first() else { return Ok(None) };
        let next = match (self.state, first) {
            (State::Rest, _) => Some((text.len(), State::Rest)),
            (State::Items, b']') => Some((1, State::Rest)),
            (State::Items, b',' | b' ' | b'\t' | b'\r' | b'\n') => return Ok(Some(1)),
            (State::Items, _) => {
                return value_length(text).map(|length| self.keep(text.split_at(length).0)).transpose();
            }
            (State::Start, b'{') => Some((1, State::Members)),
            (State::Start, other) if !other.is_ascii_whitespace() => Some((0, State::Rest)),
            (State::Members, b'"') if text.starts_with(br#""items""#) => start_of_items(text),
            (State::Members, b'"' | b'{' | b'[') => {
                enclosed_length(text).map(|length| (length, State::Members))
            }
            (state, _) => Some((1, state)),
        };
        Ok(next.map(|(length, state)| {
            self.frame.extend_from_slice(text.split_at(length).0);
            self.state = state;
            length
        }))
    }

    fn keep(&mut self, text: &[u8]) -> Result<usize, Error> {
        let (nothing, mut values) = (Wanted::default(), 0);
        let wanted = self.interest.wanted.member("items").unwrap_or(&nothing).item();
        let mut item = trimmed(str::from_utf8(text).map_err(Error::custom)?, wanted, &mut values)?;
        if !self.interest.has_managed_fields {
            drop_managed_fields(&mut item);
        }
        self.item_bytes += footprint(&item);
        self.items.push(item);
        Ok(text.len())
    }
}

/// For a text that starts with the word `items` in quotes: the length up to the first item, or else that of the word.
fn start_of_items(text: &[u8]) -> Option<(usize, State)> {
    let word = br#""items""#.len();
    let mut signs = text.iter().enumerate().skip(word).filter(|(_, byte)| !byte.is_ascii_whitespace());
    Some(match (signs.next()?.1 == &b':').then(|| signs.next()) {
        Some(None) => return None,
        Some(Some((position, b'['))) => (position + 1, State::Items),
        _ => (word, State::Members),
    })
}

/// The length of the item that the text starts with.
fn value_length(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'{' | b'[' | b'"' => enclosed_length(text),
        _ => text.iter().position(|byte| b",]".contains(byte)),
    }
}

/// What is wanted of one value. The rest is passed over by its quotes and brackets.
fn trimmed(text: &str, wanted: &Wanted, values: &mut usize) -> Result<Value, Error> {
    let malformed = || Error::custom("an item is not JSON");
    *values += 1;
    if *values > MAX_JSON_VALUES {
        return Err(Error::custom(format_args!("the limit of {MAX_JSON_VALUES} values was exceeded")));
    }
    let mut skimmer = Skimmer { text, position: 1 };
    let next =
        |skimmer: &mut Skimmer<'_>| skimmer.value().and_then(|range| text.get(range)).ok_or_else(malformed);
    match text.as_bytes().first() {
        Some(b'{') if wanted.has_only(&[]) => Ok(Map::new().into()),
        Some(b'{') if !wanted.is_whole() => {
            let mut members = Vec::new();
            while skimmer.eat(b'}').is_none() {
                let key = next(&mut skimmer)?;
                skimmer.eat(b':').ok_or_else(malformed)?;
                let member = next(&mut skimmer)?;
                skimmer.eat(b',');
                // Its kind and its data are how a Secret's values are kept out of messages.
                if key == r#""kind""# && member.starts_with(r#""Secret"#) {
                    return whole(text, values);
                }
                let unescaped: Option<String> =
                    key.contains('\\').then(|| serde_json::from_str(key)).transpose()?;
                let key = unescaped.as_deref().unwrap_or(key.trim_matches('"'));
                if let Some(wanted) = wanted.member(key) {
                    members.push((key.to_owned(), trimmed(member, wanted, values)?));
                }
            }
            let mut map = Map::with_capacity(members.len());
            for (key, member) in members {
                map.insert(key, member);
            }
            Ok(map.into())
        }
        Some(b'[') if !wanted.is_whole() && !wanted.item().is_whole() => {
            let mut items = Vec::new();
            while skimmer.eat(b']').is_none() {
                let item = next(&mut skimmer)?;
                // Lists in lists are rare, and the parser limits their depth.
                items.push(if item.starts_with('[') {
                    whole(item, values)?
                } else {
                    trimmed(item, wanted.item(), values)?
                });
                skimmer.eat(b',');
            }
            items.shrink_to_fit();
            Ok(items.into())
        }
        _ => whole(text, values),
    }
}

/// Parses a value whole. It adds to `values` by its memory, so that many parts that are each within the limit cannot
/// add up without bound.
fn whole(text: &str, values: &mut usize) -> Result<Value, Error> {
    let value = parse_json(text.as_bytes(), MAX_JSON_VALUES)?;
    *values += footprint(&value) / (4 * size_of::<Value>());
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_breaks_off_is_an_error() {
        let (text, interest) = (br#"{"items":[{"a":1},2],"metadata":{}}"#, Interest::default());
        for length in 0..text.len() {
            let mut reader = ListReader::new(&interest);
            assert!(reader.push(&text[..length]).and_then(|()| reader.finish(10)).is_err(), "{length}");
        }
    }
}

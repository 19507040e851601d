//! JSON that has not been parsed, and how to find a member in it without doing so.
//!
//! Most of a review is never read: the old object, the managed fields, or all of it if no policy is concerned.
//! Passing over a value by its quotes and brackets alone is many times quicker than checking it.

mod list_reader;
mod nesting;
mod parser;

use std::ops::Range;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use nesting::enclosed_length;

pub use list_reader::ListReader;
pub(crate) use parser::parse_text;
pub use parser::{MAX_JSON_VALUES, parse_json};

/// The text of one value. Whether it is well formed shows only when it is parsed.
#[derive(Clone, Copy, Debug)]
pub struct JsonText<'a>(&'a str);

impl<'a> JsonText<'a> {
    pub(crate) const NULL: Self = Self("null");

    /// Takes a text for JSON, without looking at it.
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    /// The text of the value, as it arrived.
    pub fn get(self) -> &'a str {
        self.0
    }

    /// Parses the value. That fails if it is malformed, too deep or has more than [`MAX_JSON_VALUES`].
    pub fn parse(self) -> serde_json::Result<serde_json::Value> {
        parse_text(self.0)
    }

    /// The members of the outermost map, or of the map that is its member `path`. They end where the text is cut off
    /// or malformed.
    pub fn members(text: &'a str, path: Option<&str>) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let mut skimmer = Skimmer { text, position: 0 };
        let entered = match path {
            Some(path) => skimmer.enter(path),
            None => skimmer.eat(b'{'),
        };
        std::iter::from_fn(move || {
            Some((entered.and_then(|()| skimmer.key())?, Self(text.get(skimmer.value()?)?)))
        })
    }

    /// The maps and lists that are the `members` of the map at `path`. If it finds any, `rest` becomes the text
    /// with null in their places, and otherwise stays empty. A key that is written with escapes is not found.
    pub fn take_apart<const N: usize>(
        text: &'a str,
        path: &str,
        members: [&str; N],
        rest: &mut String,
    ) -> [Option<Self>; N] {
        let (mut found, mut copied) = ([None; N], 0);
        let mut skimmer = Skimmer { text, position: 0 };
        if skimmer.enter(path).is_none() {
            return found;
        }
        while let Some((key, value)) = skimmer.key().and_then(|key| Some((key, skimmer.value()?))) {
            let slot =
                members.iter().zip(&mut found).find(|(wanted, slot)| **wanted == key && slot.is_none());
            let parts = text.get(copied..value.start).zip(text.get(value.clone()));
            if let Some(((_, slot), (before, own))) =
                slot.zip(parts).filter(|(_, (_, own))| own.starts_with(['{', '[']))
            {
                rest.reserve(text.len() - copied - own.len() + Self::NULL.0.len());
                rest.extend([before, Self::NULL.0]);
                (*slot, copied) = (Some(Self(own)), value.end);
            }
        }
        rest.extend(text.get(copied..).filter(|_| copied > 0));
        found
    }
}

impl<'a> From<&'a RawValue> for JsonText<'a> {
    fn from(raw: &'a RawValue) -> Self {
        Self(raw.get())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for JsonText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::from)
    }
}

/// Passes over JSON text without parsing it. Each method gives none at the end of a map, or where the text is not as it
/// expects.
struct Skimmer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Skimmer<'a> {
    /// Goes into the map that is this member of the outermost one.
    fn enter(&mut self, member: &str) -> Option<()> {
        self.eat(b'{')?;
        while self.key()? != member {
            self.value()?;
        }
        self.eat(b'{')
    }

    fn key(&mut self) -> Option<&'a str> {
        self.eat(b',');
        let quoted = self.value()?;
        self.eat(b':')?;
        self.text.get(quoted)?.strip_prefix('"')?.strip_suffix('"')
    }

    fn eat(&mut self, wanted: u8) -> Option<()> {
        (*self.remainder().first()? == wanted).then(|| self.position += 1)
    }

    /// The text that is left, without the white space that it starts with.
    fn remainder(&mut self) -> &'a [u8] {
        let rest = self.text.as_bytes().get(self.position..).unwrap_or_default().trim_ascii_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn value(&mut self) -> Option<Range<usize>> {
        let rest = self.remainder();
        let length = match rest.first()? {
            b'{' | b'[' | b'"' => enclosed_length(rest)?,
            _ => rest.iter().position(|byte| b",]}:".contains(byte)).filter(|length| *length > 0)?,
        };
        self.position += length;
        Some(self.position - length..self.position)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || prop_oneof![Just("a".to_owned()), Just("in".to_owned()), r#"["\\{}\[\],:aé ]{0,4}"#];
        let scalar =
            prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), text().prop_map(Value::from)];
        scalar.prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #[test]
        fn the_parts_add_up_to_the_whole(before in any_json(), member in any_json(), is_spaced: bool) {
            let whole = json!({"before": before, "in": {"b": before, "a": member, "c": before}, "a": [1]});
            let (text, mut rest) = (if is_spaced { format!("{whole:#}") } else { whole.to_string() }, String::new());
            let [found] = JsonText::take_apart(&text, "in", ["a"], &mut rest);
            prop_assert_eq!(found.is_some(), member.is_array() || member.is_object());
            if let Some(found) = found {
                let mut joined: Value = serde_json::from_str(&rest).unwrap();
                prop_assert!(joined["in"]["a"].is_null());
                joined["in"]["a"] = serde_json::from_str(found.get()).unwrap();
                prop_assert_eq!(joined, whole);
            }
        }

        #[test]
        fn no_text_is_lost_from_what_is_not_json(tail in r#"["\\{}\[\],:aé ]{0,12}"#) {
            let (text, mut rest) = (format!(r#"{{"in":{{"a":{tail}"#), String::new());
            if let [Some(found)] = JsonText::take_apart(&text, "in", ["a"], &mut rest) {
                prop_assert_eq!(rest.replacen("null", found.get(), 1), text);
            }
        }
    }
}

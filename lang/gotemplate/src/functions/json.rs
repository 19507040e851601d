//! JSON as Go 1.18 writes it: keys sorted, and `<`, `>` and `&` escaped unless it is raw.

use serde_json::Value as Json;
use stile_lang::go_format::json_float;
use stile_lang::go_json::{Escapes, write_string};
use stile_lang::go_time::RFC3339_NANO;

use super::Param::{Any, Text};
use super::call::{Call, Function, fault, fixed};
use crate::Outcome;
use crate::heap::Heap;
use crate::text::Buffer;
use crate::value::{ItemType, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("toJson", &[Any], |c| {
        encode(c, Style::Compact).or_else(|error| c.unless_breach(error, Value::str("")))
    }),
    fixed("toPrettyJson", &[Any], |c| {
        encode(c, Style::Pretty).or_else(|error| c.unless_breach(error, Value::str("")))
    }),
    fixed("mustToJson", &[Any], |c| encode(c, Style::Compact)),
    fixed("mustToPrettyJson", &[Any], |c| encode(c, Style::Pretty)),
    fixed("toRawJson mustToRawJson", &[Any], |c| encode(c, Style::Raw)),
    fixed("fromJson", &[Text], |c| decode(c).or_else(|error| c.unless_breach(error, Value::Nil))),
    fixed("mustFromJson", &[Text], decode),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Compact,
    Pretty,
    Raw,
}

fn encode<'a>(c: &Call<'a, '_>, style: Style) -> Outcome<Value<'a>> {
    c.write(|out| out.encode(|out| Encoder { heap: c, style, level: 0 }.value(out, c.any(0))))
}

#[derive(Clone, Copy)]
struct Encoder<'a, 'h> {
    heap: &'h Heap<'a>,
    style: Style,
    level: usize,
}

impl<'a> Encoder<'a, '_> {
    fn value(self, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        let _depth = self.heap.budget.descend()?;
        match value {
            _ if value.is_null_in_json() => out.push("null"),
            Value::List(list) => self.members(out, ["[", "]"], list.iter().map(|item| (None, item))),
            Value::Dict(dict) => self.members(
                out,
                ["{", "}"],
                self.heap.entries(dict)?.into_iter().map(|(key, item)| (Some(key), item)),
            ),
            Value::Record(record) => self.members(
                out,
                ["{", "}"],
                record.fields.iter().map(|(name, item)| (Some(name.as_bytes()), *item)),
            ),
            _ => self.scalar(out, value),
        }
    }

    fn scalar(self, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        match value {
            Value::Bool(flag) => out.push(flag.to_string()),
            Value::Text(text) => self.string(out, text),
            Value::Float(number) if !number.is_finite() => fault("JSON has no NaN or infinity"),
            Value::Float(number) => out.push(json_float(number)),
            Value::Time(time) if !(0..10_000).contains(&time.civil().year) => {
                fault("the year has not four digits")
            }
            Value::Time(time) => self.string(out, time.format(RFC3339_NANO).as_bytes()),
            Value::Version(version) => self.string(out, version.to_string().as_bytes()),
            _ => out.push(value.integer().unwrap_or_default().to_string()),
        }
    }

    fn members(
        self,
        out: &mut Buffer<'a>,
        [open, close]: [&str; 2],
        members: impl ExactSizeIterator<Item = (Option<&'a [u8]>, Value<'a>)>,
    ) -> Outcome<()> {
        let (inner, empty) = (Self { level: self.level + 1, ..self }, members.len() == 0);
        out.push(open)?;
        out.join(",", members, |out, (key, item)| {
            inner.new_line(out)?;
            if let Some(key) = key {
                self.string(out, key)?;
                out.push(if self.style == Style::Pretty { ": " } else { ":" })?;
            }
            inner.value(out, item)
        })?;
        if !empty {
            self.new_line(out)?;
        }
        out.push(close)
    }

    fn new_line(self, out: &mut Buffer<'a>) -> Outcome<()> {
        if self.style != Style::Pretty {
            return Ok(());
        }
        out.push("\n")?;
        out.push_repeated(b"  ", self.level)
    }

    fn string(self, out: &mut Buffer<'a>, text: &[u8]) -> Outcome<()> {
        self.heap.budget.scan(text.len())?;
        let escapes = Escapes { html: self.style != Style::Raw, short_controls: false };
        write_string(text, escapes, |piece| out.push(piece.text()))
    }
}

fn decode<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let text = c.str_at(0)?;
    // Every value but the first follows one of these marks.
    let values = text.bytes().filter(|byte| b"[{,:".contains(byte)).count();
    c.budget.steps(values)?;
    c.budget.allocate(text.len() + values * 2 * size_of::<Json>())?;
    match serde_json::from_str(text) {
        Ok(json) => adopt(c, &json),
        Err(error) => {
            fault(format!("the text is not JSON, at line {} column {}", error.line(), error.column()))
        }
    }
}

fn adopt<'a>(heap: &Heap<'a>, json: &Json) -> Outcome<Value<'a>> {
    let _depth = heap.budget.descend()?;
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => Ok(Value::Bool(*flag)),
        Json::Number(number) => Ok(Value::Float(number.as_f64().unwrap_or(f64::NAN))),
        Json::String(text) => heap.text(text),
        Json::Array(items) => heap.try_list(ItemType::Any, items.iter().map(|item| adopt(heap, item))),
        Json::Object(members) => heap.dict(
            members.iter().map(|(key, item)| Ok((heap.keep_bytes(key.as_bytes())?, adopt(heap, item)?))),
        ),
    }
}

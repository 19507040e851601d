//! Go's `fmt`: how a value is printed, by itself or under a verb.

mod float;
mod printf;
mod scalar;

use stile_lang::go_format::whole_digits;
use stile_lang::go_time::{MONTHS, WEEKDAYS, format_duration};

pub(crate) use printf::printf;
pub(crate) use scalar::quote;

use crate::Outcome;
use crate::heap::Heap;
use crate::text::Buffer;
use crate::value::{Dict, IntType, List, Value};

/// A verb and its flags.
#[derive(Clone, Copy, Default)]
struct Spec {
    verb: char,
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    /// Whether the verb is `%#v`, for which `sharp` is off.
    go_syntax: bool,
    /// Whether the verb is `%+v`, for which `plus` is off.
    field_names: bool,
    width: usize,
    precision: Option<usize>,
}

/// Writes a value as an action prints it.
pub(crate) fn show<'a>(heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
    if value.is_nil() { out.push("<no value>") } else { plain(heap, out, value) }
}

/// Writes a value as `%v` does.
pub(crate) fn plain<'a>(heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
    match value {
        Value::Text(text) => out.push(text),
        _ => Spec { verb: 'v', ..Spec::default() }.argument(heap, out, value),
    }
}

/// The text that `%v` gives, which for a string is the string itself.
pub(crate) fn to_bytes<'a>(heap: &Heap<'a>, value: Value<'a>) -> Outcome<&'a [u8]> {
    match value {
        Value::Text(text) => Ok(text),
        _ => heap.write_bytes(|out| plain(heap, out, value)),
    }
}

/// What a value's `String` method gives, if it has one.
fn own_text(value: Value<'_>) -> Option<String> {
    let name = |names: &[&str], index: i64| names.get(index as usize).map(|name| (*name).to_owned());
    match value {
        Value::Int(nanoseconds, IntType::Duration) => Some(format_duration(nanoseconds)),
        Value::Int(month, IntType::Month) => name(&MONTHS, month - 1),
        Value::Int(day, IntType::Weekday) => name(&WEEKDAYS, day),
        Value::Time(time) => Some(time.to_string()),
        Value::Version(version) => Some(version.to_string()),
        _ => None,
    }
}

impl Spec {
    fn argument<'a>(&self, heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        match self.verb {
            'T' if !value.is_nil() => self.text(out, value.type_name().as_bytes()),
            'T' | 'v' if value.is_nil() => self.pad(out, b"<nil>"),
            verb if value.is_nil() => out.push(format!("%!{verb}(<nil>)")),
            'p' => self.bad_verb(heap, out, value),
            _ => self.value(heap, out, value),
        }
    }

    fn value<'a>(&self, heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        let _depth = heap.budget.descend()?;
        match value {
            Value::List(List::Nil(_)) | Value::Dict(Dict::Nil) if self.go_syntax => {
                out.push(format!("{}(nil)", value.type_name()))
            }
            Value::List(list) => {
                self.group(out, value, ["[", "]"], list.iter(), |out, item| self.value(heap, out, item))
            }
            Value::Dict(dict) => {
                self.group(out, value, ["map[", "]"], heap.entries(dict)?, |out, (key, item)| {
                    self.scalar(heap, out, Value::Text(key))?;
                    out.push(":")?;
                    self.value(heap, out, item)
                })
            }
            Value::Record(record) => {
                self.group(out, value, ["{", "}"], record.fields, |out, (name, item)| {
                    if self.go_syntax || self.field_names {
                        out.push(format!("{name}:"))?;
                    }
                    self.value(heap, out, *item)
                })
            }
            _ => self.scalar(heap, out, value),
        }
    }

    fn group<'a, T>(
        &self,
        out: &mut Buffer<'a>,
        whole: Value<'a>,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Buffer<'a>, T) -> Outcome<()>,
    ) -> Outcome<()> {
        let [name, open, separator, close] =
            if self.go_syntax { [whole.type_name(), "{", ", ", "}"] } else { ["", open, " ", close] };
        out.push(name)?;
        out.push(open)?;
        out.join(separator, items, write)?;
        out.push(close)
    }

    fn scalar<'a>(&self, heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        let takes = |verbs: &str| verbs.contains(self.verb);
        if takes("vsqxX")
            && !(self.go_syntax && value.integer().is_some())
            && let Some(text) = own_text(value)
        {
            heap.budget.scan(text.len())?;
            return self.string(out, text.as_bytes());
        }
        match value {
            Value::Missing | Value::Nil => {
                out.push(if self.go_syntax { "interface {}(nil)" } else { "<nil>" })
            }
            Value::Bool(flag) if takes("vt") => self.pad(out, if flag { b"true" } else { b"false" }),
            Value::Int(_, of) if takes("vdboOxXcqU") => {
                let unsigned = matches!(of, IntType::Byte | IntType::Uint64);
                let spec =
                    if self.go_syntax && unsigned { Self { verb: 'x', sharp: true, ..*self } } else { *self };
                spec.integer(out, value.integer().unwrap_or_default())
            }
            Value::Float(number)
                if takes("v")
                    && self.precision.is_none()
                    && !heap.prints_exponents.get()
                    && whole_digits(number).is_some() =>
            {
                Self { verb: 'f', precision: Some(0), ..*self }.float(out, number)
            }
            Value::Float(number) if takes("vbeEfFgGxX") => self.float(out, number),
            Value::Text(text) if takes("vsqxX") => {
                heap.budget.scan(text.len())?;
                self.string(out, text)
            }
            _ => self.bad_verb(heap, out, value),
        }
    }

    fn bad_verb<'a>(&self, heap: &Heap<'a>, out: &mut Buffer<'a>, value: Value<'a>) -> Outcome<()> {
        out.push(format!("%!{}({}=", self.verb, value.type_name()))?;
        // Go calls no `String` method while it reports a bad verb.
        let value = if let Value::Int(number, IntType::Duration | IntType::Month | IntType::Weekday) = value {
            Value::int(number)
        } else {
            value
        };
        Self { verb: 'v', ..*self }.value(heap, out, value)?;
        out.push(")")
    }
}

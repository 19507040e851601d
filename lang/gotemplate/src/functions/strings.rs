//! Cutting, joining and searching strings. Lengths and positions count bytes, as in Go.

use memchr::memmem;
use stile_lang::go_text::characters;
use stile_lang::printed::Origin;

use super::Param::{Any, Int, Text};
use super::call::{Call, Function, fault, fixed, variadic};
use crate::heap::Heap;
use crate::origins::{LINE_BREAK, SPACE};
use crate::text::{Buffer, units};
use crate::value::{Dict, ItemType, Value};
use crate::{Outcome, format};

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("hello", &[], |_| Ok(Value::str("Hello!"))),
    fixed("toString", &[Any], |c| format::to_bytes(c, c.any(0)).map(Value::Text)),
    fixed("toStrings", &[Any], |c| {
        c.list(ItemType::Text, strings(c, c.any(0))?.into_iter().map(Value::Text))
    }),
    fixed("trim", &[Text], |c| Ok(trim(c.bytes_at(0), char::is_whitespace))),
    fixed("trimAll trimall", &[Text, Text], |c| {
        let mut unwanted: Vec<char> = characters(c.bytes_at(0)).collect();
        c.budget.steps(unwanted.len())?;
        unwanted.sort_unstable();
        Ok(trim(c.bytes_at(1), |character| unwanted.binary_search(&character).is_ok()))
    }),
    fixed("trimPrefix", &[Text, Text], |c| {
        Ok(c.bytes_at(1).strip_prefix(c.bytes_at(0)).map_or(c.any(1), Value::Text))
    }),
    fixed("trimSuffix", &[Text, Text], |c| {
        Ok(c.bytes_at(1).strip_suffix(c.bytes_at(0)).map_or(c.any(1), Value::Text))
    }),
    fixed("contains", &[Text, Text], |c| {
        Ok(Value::Bool(memmem::find(c.bytes_at(1), c.bytes_at(0)).is_some()))
    }),
    fixed("hasPrefix", &[Text, Text], |c| Ok(Value::Bool(c.bytes_at(1).starts_with(c.bytes_at(0))))),
    fixed("hasSuffix", &[Text, Text], |c| Ok(Value::Bool(c.bytes_at(1).ends_with(c.bytes_at(0))))),
    fixed("repeat", &[Int, Text], |c| {
        let (count, text) = (c.count_at(0)?, c.bytes_at(1));
        c.budget.scan(count.saturating_mul(text.len()))?;
        c.write(|out| out.push_repeated(text, count))
    }),
    fixed("substr", &[Int, Int, Text], substring),
    fixed("trunc", &[Int, Text], |c| {
        let (text, size) = (c.bytes_at(1), c.int_at(0).unsigned_abs() as usize);
        let kept =
            if c.int_at(0) < 0 { text.get(text.len().saturating_sub(size)..) } else { text.get(..size) };
        Ok(Value::Text(kept.unwrap_or(text)))
    }),
    fixed("abbrev", &[Int, Text], |c| c.write(|out| abbreviate(out, c.bytes_at(1), 0, c.int_at(0)))),
    fixed("abbrevboth", &[Int, Int, Text], |c| {
        c.write(|out| abbreviate(out, c.bytes_at(2), c.int_at(0), c.int_at(1)))
    }),
    fixed("nospace", &[Text], |c| {
        if latin1(c.bytes_at(0)).any(char::is_whitespace) {
            c.text(latin1(c.bytes_at(0)).filter(|one| !one.is_whitespace()).collect::<String>())
        } else {
            Ok(c.any(0))
        }
    }),
    fixed("initials", &[Text], |c| {
        let words = c.bytes_at(0).split(|byte| char::from(*byte).is_whitespace());
        c.text(words.filter_map(|word| latin1(word).next()).collect::<String>())
    }),
    fixed("wrap", &[Int, Text], |c| c.write(|out| wrap(out, c.bytes_at(1), c.int_at(0), b"\n", false))),
    fixed("wrapWith", &[Int, Text, Text], |c| {
        let separator = if c.bytes_at(1).is_empty() { b"\n" } else { c.bytes_at(1) };
        c.write(|out| wrap(out, c.bytes_at(2), c.int_at(0), separator, true))
    }),
    variadic("quote", &[Any], |c| each_present(c, |out, text| out.encode(|out| format::quote(out, text)))),
    variadic("squote", &[Any], |c| each_present(c, single_quote)),
    variadic("cat", &[Any], |c| each_present(c, |out, text| out.push(text))),
    fixed("indent", &[Int, Text], |c| indent(c, &[])),
    fixed("nindent", &[Int, Text], |c| indent(c, &LINE_BREAK)),
    fixed("replace", &[Text, Text, Text], |c| {
        let (old, new, text) = (c.bytes_at(0), c.bytes_at(1), c.bytes_at(2));
        // The empty string is found at both ends too.
        let edge = old.is_empty().then_some(&[][..]);
        let pieces = edge.into_iter().chain(split(c, text, old, usize::MAX)?).chain(edge);
        c.write(|out| out.join(new, pieces, Buffer::push))
    }),
    fixed("plural", &[Text, Text, Int], |c| Ok(c.any(usize::from(c.int_at(2) != 1)))),
    fixed("split", &[Text, Text], |c| numbered(c, split(c, c.bytes_at(1), c.bytes_at(0), usize::MAX)?)),
    fixed("splitn", &[Text, Int, Text], |c| {
        numbered(c, split(c, c.bytes_at(2), c.bytes_at(0), c.count_at(1).unwrap_or(usize::MAX))?)
    }),
    fixed("splitList", &[Text, Text], |c| {
        c.list(
            ItemType::Text,
            split(c, c.bytes_at(1), c.bytes_at(0), usize::MAX)?.into_iter().map(Value::Text),
        )
    }),
    fixed("join", &[Text, Any], |c| {
        c.write(|out| out.join(c.bytes_at(0), strings(c, c.any(1))?, Buffer::push))
    }),
    fixed("sortAlpha", &[Any], |c| {
        let mut texts = if c.any(0).is_nil() { vec![&b"<nil>"[..]] } else { strings(c, c.any(0))? };
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        c.budget.scan(bytes.saturating_mul(texts.len().checked_ilog2().unwrap_or(0) as usize))?;
        texts.sort_unstable();
        c.list(ItemType::Text, texts.into_iter().map(Value::Text))
    }),
];

/// Sprig reads each byte as a character in places, which garbles text that is not ASCII.
fn latin1(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().copied().map(char::from)
}

/// The text of each item of a list but the nulls, or of one other value.
fn strings<'a>(heap: &Heap<'a>, value: Value<'a>) -> Outcome<Vec<&'a [u8]>> {
    let items = if let Value::List(list) = value {
        heap.budget.steps(list.len())?;
        list.iter().collect()
    } else {
        vec![value]
    };
    items.into_iter().filter(|item| !item.is_nil()).map(|item| format::to_bytes(heap, item)).collect()
}

fn each_present<'a>(
    c: &Call<'a, '_>,
    write: fn(&mut Buffer<'_>, &[u8]) -> Outcome<()>,
) -> Outcome<Value<'a>> {
    let present = c.rest(0).filter(|value| !value.is_nil());
    c.write(|out| out.join(SPACE.as_slice(), present, |out, value| write(out, format::to_bytes(c, value)?)))
}

/// Puts text in single quotes. Nothing is escaped for these quotes, so what they hold is data even if it is JSON.
fn single_quote(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    out.push_as(b"'", |_| Origin::Syntax)?;
    out.push_as(text, |origin| if origin == Origin::Author { origin } else { Origin::Data })?;
    out.push_as(b"'", |_| Origin::Syntax)
}

fn trim(text: &[u8], unwanted: impl Fn(char) -> bool) -> Value<'_> {
    let (mut start, mut end, mut at) = (None, 0, 0);
    for (character, bytes) in units(text) {
        if !unwanted(character.unwrap_or(char::REPLACEMENT_CHARACTER)) {
            start.get_or_insert(at);
            end = at + bytes.len();
        }
        at += bytes.len();
    }
    Value::Text(text.get(start.unwrap_or(0)..end).unwrap_or_default())
}

fn substring<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let text = c.bytes_at(2);
    let part = match (usize::try_from(c.int_at(0)), usize::try_from(c.int_at(1))) {
        (Ok(start), end) => text.get(start..end.unwrap_or(usize::MAX).min(text.len())),
        (Err(_), end) => end.ok().and_then(|end| text.get(..end)),
    };
    part.map_or_else(|| fault("the range is outside the string"), |part| Ok(Value::Text(part)))
}

/// Writes at most `width` bytes from about `offset`, with `...` for what is left out on each side.
fn abbreviate(out: &mut Buffer<'_>, text: &[u8], offset: i64, width: i64) -> Outcome<()> {
    if width < if offset > 0 { 7 } else { 4 } || text.len() as i64 <= width {
        return out.push(text);
    }
    let room = width as usize - 3;
    let start = (offset.max(0) as usize).min(text.len() - room);
    let (before, kept, after) = match start {
        ..=4 => ("", 0..room, "..."),
        _ if start + room < text.len() => ("...", start..start + room - 3, "..."),
        _ => ("...", start..text.len(), ""),
    };
    out.push([before.as_bytes(), text.get(kept).unwrap_or_default(), after.as_bytes()].concat())
}

fn wrap(
    out: &mut Buffer<'_>,
    mut text: &[u8],
    width: i64,
    separator: &[u8],
    breaks_words: bool,
) -> Outcome<()> {
    let width = width.max(1) as usize;
    while let Some(window) = text.get(..=width) {
        if let Some(rest) = text.strip_prefix(b" ") {
            text = rest;
            continue;
        }
        let space =
            memchr::memrchr(b' ', window).or_else(|| (!breaks_words).then(|| memchr::memchr(b' ', text))?);
        let (end, next) = match space {
            Some(space) => (space, space + 1),
            None if breaks_words => (width, width),
            None => break,
        };
        out.push(text.get(..end).unwrap_or_default())?;
        out.push(separator)?;
        text = text.get(next..).unwrap_or_default();
    }
    out.push(text)
}

fn indent<'a>(c: &Call<'a, '_>, lead: &[u8]) -> Outcome<Value<'a>> {
    let width = c.count_at(0)?;
    c.write(|out| {
        out.push(lead)?;
        out.join(LINE_BREAK.as_slice(), c.bytes_at(1).split(|byte| *byte == b'\n'), |out, line| {
            out.push_repeated(&SPACE, width)?;
            out.push(line)
        })
    })
}

/// Splits text into at most `most` pieces, of which the last is all that remains. An empty separator parts the
/// characters.
fn split<'t>(heap: &Heap<'_>, text: &'t [u8], separator: &[u8], most: usize) -> Outcome<Vec<&'t [u8]>> {
    let cuts: Box<dyn Iterator<Item = usize>> = match separator {
        _ if most == 0 || text.is_empty() && separator.is_empty() => return Ok(Vec::new()),
        [] => Box::new(
            units(text).scan(0, |at, (_, bytes)| Some(std::mem::replace(at, *at + bytes.len()))).skip(1),
        ),
        _ => Box::new(memmem::find_iter(text, separator)),
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    for cut in cuts.take(most - 1).chain([text.len()]) {
        heap.budget.step()?;
        pieces.push(text.get(start..cut).unwrap_or_default());
        start = cut + separator.len();
    }
    Ok(pieces)
}

fn numbered<'a>(heap: &Heap<'a>, pieces: Vec<&'a [u8]>) -> Outcome<Value<'a>> {
    let entry = |(number, piece)| Ok((heap.keep_bytes(format!("_{number}").as_bytes())?, Value::Text(piece)));
    heap.table(pieces.into_iter().enumerate().map(entry)).map(|table| Value::Dict(Dict::OfText(table)))
}

//! The package `strings`. Positions count bytes, as in Go.

use std::collections::HashSet;

use stile_lang::go_text::{lower, title, upper};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;

pub(super) static PACKAGE: Package = Package {
    path: "strings",
    constants: &[],
    functions: &[
        function("ByteAt", "yi", |c| {
            let byte = c.bytes(0).get(c.count(1)?).ok_or_else(|| c.error(OUT_OF_RANGE))?;
            Ok(Value::Int((*byte).into()))
        }),
        function("ByteSlice", "yii", |c| {
            c.bytes(0).get(c.count(1)?..c.count(2)?).map(Value::Bytes).ok_or_else(|| c.error(OUT_OF_RANGE))
        }),
        function("Compare", "ss", |c| Ok(Value::Int(c.str(0).cmp(c.str(1)) as i64))),
        test("Contains", "ss", |c| Ok(c.str(0).contains(c.str(1)).into())),
        test("ContainsAny", "ss", |c| Ok(c.str(0).contains(any_of(c)?).into())),
        function("Count", "ss", |c| Ok(occurrences(c)?.into())),
        function("Fields", "s", |c| c.strings(c.str(0).split_whitespace())),
        test("HasPrefix", "ss", |c| Ok(c.str(0).starts_with(c.str(1)).into())),
        test("HasSuffix", "ss", |c| Ok(c.str(0).ends_with(c.str(1)).into())),
        function("Index", "ss", |c| position(c.str(0).find(c.str(1)))),
        function("IndexAny", "ss", |c| position(c.str(0).find(any_of(c)?))),
        function("Join", "ls", join),
        function("LastIndex", "ss", |c| position(c.str(0).rfind(c.str(1)))),
        function("LastIndexAny", "ss", |c| position(c.str(0).rfind(any_of(c)?))),
        test("MaxRunes", "si", |c| Ok((c.str(0).chars().count() as i64 <= c.int(1)?).into())),
        test("MinRunes", "si", |c| Ok((c.str(0).chars().count() as i64 >= c.int(1)?).into())),
        function("Repeat", "si", |c| Ok(c.repeat(c.value(0), c.int(1)?)?.unwrap_or(Value::Null))),
        function("Replace", "sssi", |c| {
            let count = occurrences(c)?.min(c.limit(3)?);
            c.budget.allocate(count.saturating_mul(c.str(2).len()))?;
            c.string(&c.str(0).replacen(c.str(1), c.str(2), count))
        }),
        function("Runes", "s", |c| {
            c.list(c.str(0).chars().map(|rune| Ok(Value::Int(u32::from(rune).into()))))
        }),
        function("SliceRunes", "sii", slice_runes),
        function("Split", "ss", |c| split(c, false, usize::MAX)),
        function("SplitAfter", "ss", |c| split(c, true, usize::MAX)),
        function("SplitAfterN", "ssi", |c| split(c, true, c.limit(2)?)),
        function("SplitN", "ssi", |c| split(c, false, c.limit(2)?)),
        function("ToCamel", "s", |c| map_case(c, lower, true)),
        function("ToLower", "s", |c| map_case(c, lower, false)),
        function("ToTitle", "s", |c| map_case(c, title, true)),
        function("ToUpper", "s", |c| map_case(c, upper, false)),
        function("Trim", "ss", |c| Ok(c.str(0).trim_matches(any_of(c)?).into())),
        function("TrimLeft", "ss", |c| Ok(c.str(0).trim_start_matches(any_of(c)?).into())),
        function("TrimPrefix", "ss", |c| Ok(c.str(0).strip_prefix(c.str(1)).unwrap_or(c.str(0)).into())),
        function("TrimRight", "ss", |c| Ok(c.str(0).trim_end_matches(any_of(c)?).into())),
        function("TrimSpace", "s", |c| Ok(c.str(0).trim().into())),
        function("TrimSuffix", "ss", |c| Ok(c.str(0).strip_suffix(c.str(1)).unwrap_or(c.str(0)).into())),
    ],
};

const OUT_OF_RANGE: &str = "the index is out of range";

fn position<'a>(found: Option<usize>) -> Outcome<'a> {
    Ok(found.map_or(Value::Int(-1), Value::from))
}

/// A test for the characters of the second argument.
fn any_of<'a>(c: &Call<'_, 'a>) -> Outcome<'a, impl Fn(char) -> bool + use<>> {
    c.budget.steps((c.str(0).len() + c.str(1).len()) / 4)?;
    let set: HashSet<char> = c.str(1).chars().collect();
    Ok(move |character| set.contains(&character))
}

fn occurrences<'a>(c: &Call<'_, 'a>) -> Outcome<'a, usize> {
    let count = c.str(0).matches(c.str(1)).count();
    c.budget.steps(count / 4)?;
    Ok(count)
}

fn join<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let parts = c.strs(0)?;
    c.budget.allocate(parts.iter().map(|part| part.len() + c.str(1).len()).sum())?;
    c.string(&parts.join(c.str(1)))
}

fn slice_runes<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let text = c.str(0);
    c.expanding(text.len(), 0)?;
    let offset = |runes| text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(runes);
    let part = offset(c.count(1)?).zip(offset(c.count(2)?)).and_then(|(start, end)| text.get(start..end));
    part.map(Value::String).ok_or_else(|| c.error(OUT_OF_RANGE))
}

/// Splits a string into at most `most` pieces. An empty separator splits between characters.
fn split<'a>(c: &Call<'_, 'a>, keep_separator: bool, most: usize) -> Outcome<'a> {
    let (separator, mut rest) = (c.str(1), Some(c.str(0)));
    let pieces = (1..=most).map_while(|number| {
        let text = rest.take().filter(|text| !text.is_empty() || !separator.is_empty())?;
        let found =
            if separator.is_empty() { text.chars().next().map(char::len_utf8) } else { text.find(separator) };
        let Some(at) = found.filter(|_| number < most) else { return Some(text) };
        rest = text.get(at + separator.len()..);
        text.get(..at + if keep_separator { separator.len() } else { 0 })
    });
    c.strings(pieces)
}

fn map_case<'a>(c: &Call<'_, 'a>, map: fn(char) -> char, only_initials: bool) -> Outcome<'a> {
    c.expanding(c.str(0).len(), 1)?;
    let mut starts_word = true;
    let convert = |character: char| {
        let initial = std::mem::replace(&mut starts_word, character.is_whitespace());
        if initial || !only_initials { map(character) } else { character }
    };
    c.string(&c.str(0).chars().map(convert).collect::<String>())
}

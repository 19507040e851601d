//! Regular expressions.

use stile_lang::go_regex::{Captures, Search, quote_meta};

use super::Param::{Int, Pattern, Text};
use super::call::{Call, Function, fixed};
use crate::Outcome;
use crate::text::Buffer;
use crate::value::{ItemType, List, Value};

const NONE: Value<'static> = Value::List(List::Nil(ItemType::Text));

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("regexMatch", &[Pattern, Text], |c| {
        is_match(c).or_else(|error| c.unless_breach(error, Value::Bool(false)))
    }),
    fixed("mustRegexMatch", &[Pattern, Text], is_match),
    fixed("regexFind mustRegexFind", &[Pattern, Text], |c| {
        search(c, |search, _| Ok(Value::str(search.matches().next().map_or("", |found| found.text))))
    }),
    fixed("regexFindAll mustRegexFindAll", &[Pattern, Text, Int], find_all),
    fixed("regexReplaceAll mustRegexReplaceAll", &[Pattern, Text, Text], |c| replace(c, expand)),
    fixed("regexReplaceAllLiteral mustRegexReplaceAllLiteral", &[Pattern, Text, Text], |c| {
        replace(c, |out, _, replacement| out.push(replacement))
    }),
    fixed("regexSplit mustRegexSplit", &[Pattern, Text, Int], split),
    fixed("regexQuoteMeta", &[Text], |c| c.text(quote_meta(c.str_at(0)?))),
];

fn search<'a>(
    c: &Call<'a, '_>,
    run: impl FnOnce(&Search<'a>, &'a str) -> Outcome<Value<'a>>,
) -> Outcome<Value<'a>> {
    let (regex, text) = (c.regex(c.bytes_at(0))?, c.str_at(1)?);
    run(&regex.search(text, c.budget)?, text)
}

/// To settle one match, a search may read all the rest of the text, so many matches are quadratic at worst.
fn charge_again(c: &Call<'_, '_>, text: &str, from: usize) -> Outcome<()> {
    Ok(c.budget.scan(text.len() - from)?)
}

fn is_match<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |search, _| Ok(Value::Bool(search.is_match())))
}

fn find_all<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |search, text| {
        let found = search.matches().take(c.count_at(2).unwrap_or(usize::MAX));
        let texts =
            found.map(|found| charge_again(c, text, found.range.end).map(|()| Value::str(found.text)));
        c.try_list(ItemType::Text, texts).map(|all| if all.is_true(c) { all } else { NONE })
    })
}

fn split<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |search, text| {
        let Some(cuts) = c.count_at(2).unwrap_or(usize::MAX).checked_sub(1) else { return Ok(NONE) };
        let (mut pieces, mut start, mut last_cut) = (Vec::new(), 0, None);
        for found in search.matches() {
            charge_again(c, text, found.range.end)?;
            if pieces.len() == cuts {
                break;
            }
            // An empty match at either end of the text makes no piece.
            if found.range.end > 0 {
                pieces.push(text.get(start..found.range.start));
            }
            (start, last_cut) = (found.range.end, Some(found.range.start));
        }
        if last_cut.unwrap_or(0) != text.len() || text.is_empty() && !c.bytes_at(0).is_empty() {
            pieces.push(text.get(start..));
        }
        c.list(ItemType::Text, pieces.into_iter().flatten().map(Value::str))
    })
}

type Substitute = fn(&mut Buffer<'_>, &Captures<'_, '_>, &str) -> Outcome<()>;

fn replace<'a>(c: &Call<'a, '_>, substitute: Substitute) -> Outcome<Value<'a>> {
    let replacement = c.str_at(2)?;
    let references = replacement.matches('$').count();
    search(c, |search, text| {
        c.write(|out| {
            let mut done = 0;
            for captures in search.captures() {
                let whole = &captures.whole.range;
                charge_again(c, text, whole.end)?;
                c.budget.steps(references + captures.count() + replacement.len() / 64)?;
                out.push(text.get(done..whole.start).unwrap_or_default())?;
                substitute(out, &captures, replacement)?;
                done = whole.end;
            }
            out.push(text.get(done..).unwrap_or_default())
        })
    })
}

fn expand(out: &mut Buffer<'_>, captures: &Captures<'_, '_>, replacement: &str) -> Outcome<()> {
    stile_lang::go_regex::expand(replacement, captures).try_for_each(|piece| out.push(piece))
}

//! Regular expressions.

use regex::{Captures, Regex};
use stile_lang::go_regex::quote_meta;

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
        search(c, |regex, text| Ok(Value::str(regex.find(text).map_or("", |found| found.as_str()))))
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
    run: impl FnOnce(&Regex, &'a str) -> Outcome<Value<'a>>,
) -> Outcome<Value<'a>> {
    let (regex, text) = (c.regex(c.bytes_at(0))?, c.str_at(1)?);
    run(&*regex.searcher(text, c.budget)?, text)
}

/// To settle one match, a search may read all the rest of the text, so many matches are quadratic at worst.
fn charge_again(c: &Call<'_, '_>, text: &str, from: usize) -> Outcome<()> {
    Ok(c.budget.scan(text.len() - from)?)
}

fn is_match<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |regex, text| Ok(Value::Bool(regex.is_match(text))))
}

fn find_all<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |regex, text| {
        let found = regex.find_iter(text).take(c.count_at(2).unwrap_or(usize::MAX));
        let texts =
            found.map(|found| charge_again(c, text, found.end()).map(|()| Value::str(found.as_str())));
        c.try_list(ItemType::Text, texts).map(|all| if all.is_true(c) { all } else { NONE })
    })
}

fn split<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    search(c, |regex, text| {
        let Some(cuts) = c.count_at(2).unwrap_or(usize::MAX).checked_sub(1) else { return Ok(NONE) };
        let (mut pieces, mut start, mut last_cut) = (Vec::new(), 0, None);
        for found in regex.find_iter(text) {
            charge_again(c, text, found.end())?;
            if pieces.len() == cuts {
                break;
            }
            // An empty match at either end of the text makes no piece.
            if found.end() > 0 {
                pieces.push(text.get(start..found.start()));
            }
            (start, last_cut) = (found.end(), Some(found.start()));
        }
        if last_cut.unwrap_or(0) != text.len() || text.is_empty() && !c.bytes_at(0).is_empty() {
            pieces.push(text.get(start..));
        }
        c.list(ItemType::Text, pieces.into_iter().flatten().map(Value::str))
    })
}

type Substitute = fn(&mut Buffer<'_>, &Captures<'_>, &str) -> Outcome<()>;

fn replace<'a>(c: &Call<'a, '_>, substitute: Substitute) -> Outcome<Value<'a>> {
    let replacement = c.str_at(2)?;
    let references = replacement.matches('$').count();
    search(c, |regex, text| {
        c.write(|out| {
            let mut done = 0;
            for captures in regex.captures_iter(text) {
                let whole = captures.get_match();
                charge_again(c, text, whole.end())?;
                c.budget.steps(references + captures.len() + replacement.len() / 64)?;
                out.push(text.get(done..whole.start()).unwrap_or_default())?;
                substitute(out, &captures, replacement)?;
                done = whole.end();
            }
            out.push(text.get(done..).unwrap_or_default())
        })
    })
}

fn expand(out: &mut Buffer<'_>, captures: &Captures<'_>, replacement: &str) -> Outcome<()> {
    stile_lang::go_regex::expand(replacement, captures).try_for_each(|piece| out.push(piece))
}

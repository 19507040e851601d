//! The package `regexp`.

use regex::{Captures, Regex};
use stile_lang::go_regex;

use super::{Call, Package, function, test};
use crate::eval::fault::Outcome;
use crate::eval::value::Value;

pub(super) static PACKAGE: Package = Package {
    path: "regexp",
    constants: &[],
    functions: &[
        function("Find", "rs", |c| first(c, whole)),
        function("FindAll", "rsi", |c| every(c, whole)),
        function("FindAllNamedSubmatch", "rsi", |c| every(c, named)),
        function("FindAllSubmatch", "rsi", |c| every(c, groups)),
        function("FindNamedSubmatch", "rs", |c| first(c, named)),
        function("FindSubmatch", "rs", |c| first(c, groups)),
        test("Match", "rs", |c| Ok(compiled(c)?.is_match(c.str(1)).into())),
        function("QuoteMeta", "s", |c| {
            c.expanding(c.str(0).len(), 2)?;
            c.string(&go_regex::quote_meta(c.str(0)))
        }),
        function("ReplaceAll", "rss", |c| replace(c, true)),
        function("ReplaceAllLiteral", "rss", |c| replace(c, false)),
        test("Valid", "s", |c| c.regex(c.str(0), "").map(|_| true.into())),
    ],
};

const NO_MATCH: &str = "there is no match; test with `=~` first, or give a default";

type Present<'a> = fn(&Call<'_, 'a>, &'a Regex, &Captures<'a>) -> Outcome<'a>;

fn compiled<'a>(c: &Call<'_, 'a>) -> Outcome<'a, &'a Regex> {
    c.regex(c.str(0), c.str(1))
}

/// Each search may run on to the end of the text, so each is charged for a share of that.
fn matches<'a>(c: &Call<'_, 'a>, regex: &'a Regex) -> impl Iterator<Item = Outcome<'a, Captures<'a>>> {
    regex.captures_iter(c.str(1)).map(|found| {
        c.budget.steps(2 + found.len() + (c.str(1).len() - found.get_match().end()) / 128)?;
        Ok(found)
    })
}

fn first<'a>(c: &Call<'_, 'a>, present: Present<'a>) -> Outcome<'a> {
    let regex = compiled(c)?;
    present(c, regex, &regex.captures(c.str(1)).ok_or_else(|| c.error(NO_MATCH))?)
}

fn every<'a>(c: &Call<'_, 'a>, present: Present<'a>) -> Outcome<'a> {
    let regex = compiled(c)?;
    match c.list(matches(c, regex).take(c.limit(2)?).map(|found| present(c, regex, &found?)))? {
        Value::List([]) => Err(c.error(NO_MATCH)),
        found => Ok(found),
    }
}

fn group<'a>(found: &Captures<'a>, index: usize) -> &'a str {
    found.get(index).map_or("", |group| group.as_str())
}

fn whole<'a>(_: &Call<'_, 'a>, _: &'a Regex, found: &Captures<'a>) -> Outcome<'a> {
    Ok(group(found, 0).into())
}

fn groups<'a>(c: &Call<'_, 'a>, _: &'a Regex, found: &Captures<'a>) -> Outcome<'a> {
    c.strings((0..found.len()).map(|index| group(found, index)))
}

fn named<'a>(c: &Call<'_, 'a>, regex: &'a Regex, found: &Captures<'a>) -> Outcome<'a> {
    let names = regex.capture_names().enumerate();
    let mut members: Vec<_> =
        names.filter_map(|(index, name)| Some((name?, group(found, index).into()))).collect();
    members.sort_by_key(|(name, _)| *name);
    c.record(&members)
}

fn replace<'a>(c: &Call<'_, 'a>, expands: bool) -> Outcome<'a> {
    let (regex, text, replacement) = (compiled(c)?, c.str(1), c.str(2));
    let references = if expands { replacement.matches('$').count() } else { 0 };
    let (mut out, mut copied) = (String::new(), 0);
    for found in matches(c, regex) {
        let found = found?;
        let whole = found.get_match();
        c.expanding(replacement.len().saturating_add(references.saturating_mul(whole.len())), 1)?;
        out.push_str(text.get(copied..whole.start()).unwrap_or_default());
        if expands {
            out.extend(go_regex::expand(replacement, &found));
        } else {
            out.push_str(replacement);
        }
        copied = whole.end();
    }
    c.string(&(out + text.get(copied..).unwrap_or_default()))
}

//! The package `regexp`.

use stile_lang::go_regex::{self, Captures, Search};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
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
        test("Match", "rs", |c| Ok(search(c)?.is_match().into())),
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

type Present<'a> = fn(&Call<'_, 'a>, &Captures<'_, 'a>) -> Outcome<'a>;

fn search<'a>(c: &Call<'_, 'a>) -> Outcome<'a, Search<'a>> {
    c.regex(c.str(0), c.str(1))
}

/// Finds the matches of a pattern. Each search may run on to the end of the text, so each is charged for a share of
/// that.
fn matches<'s, 'a>(
    c: &Call<'_, 'a>,
    search: &'s Search<'a>,
) -> impl Iterator<Item = Outcome<'a, Captures<'s, 'a>>> {
    search.captures().map(|found| {
        c.budget.steps(2 + found.count() + (c.str(1).len() - found.whole.range.end) / 128)?;
        Ok(found)
    })
}

fn first<'a>(c: &Call<'_, 'a>, present: Present<'a>) -> Outcome<'a> {
    present(c, &search(c)?.captures().next().ok_or_else(|| c.error(NO_MATCH))?)
}

fn every<'a>(c: &Call<'_, 'a>, present: Present<'a>) -> Outcome<'a> {
    match c.list(matches(c, &search(c)?).take(c.limit(2)?).map(|found| present(c, &found?)))? {
        Value::List([]) => Err(c.error(NO_MATCH)),
        found => Ok(found),
    }
}

fn whole<'a>(_: &Call<'_, 'a>, found: &Captures<'_, 'a>) -> Outcome<'a> {
    Ok(found.whole.text.into())
}

fn groups<'a>(c: &Call<'_, 'a>, found: &Captures<'_, 'a>) -> Outcome<'a> {
    c.strings((0..found.count()).map(|number| found.group(number)))
}

fn named<'a>(c: &Call<'_, 'a>, found: &Captures<'_, 'a>) -> Outcome<'a> {
    let mut members = Vec::new();
    for (name, text) in found.named_groups() {
        members.push((c.text(name)?, text.into()));
    }
    members.sort_by_key(|(name, _)| *name);
    c.record(&members)
}

fn replace<'a>(c: &Call<'_, 'a>, expands: bool) -> Outcome<'a> {
    let (search, text, replacement) = (search(c)?, c.str(1), c.str(2));
    let references = if expands { replacement.matches('$').count() } else { 0 };
    let (mut out, mut copied) = (String::new(), 0);
    for found in matches(c, &search) {
        let found = found?;
        let whole = &found.whole.range;
        c.expanding(replacement.len().saturating_add(references.saturating_mul(whole.len())), 1)?;
        out.push_str(text.get(copied..whole.start).unwrap_or_default());
        if expands {
            out.extend(go_regex::expand(replacement, &found));
        } else {
            out.push_str(replacement);
        }
        copied = whole.end;
    }
    c.string(&(out + text.get(copied..).unwrap_or_default()))
}

//! Regular expressions and wildcards.

use stile_lang::go_regex::Captures;
use stile_lang::{LimitError, go_regex, wildcard};

use super::{Arguments, Function, function};
use crate::error::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[
    function("regex_match", 2, regex_match).with_regex().with_binary(),
    function("regex_replace_all", 3, |a| replace(a, expand)).with_regex(),
    function("regex_replace_all_literal", 3, |a| replace(a, |a, out, _, text| a.append(out, text)))
        .with_regex(),
    function("pattern_match", 2, pattern_match).with_binary(),
    function("random", 1, random).with_regex(),
];

fn regex_match<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (regex, text) = (a.regex()?, a.string_or_number(1)?);
    Ok(regex.is_match(&text, a.budget)?.into())
}

fn pattern_match<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (pattern, text) = (a.characters(0)?, a.string_or_number(1)?);
    // Only a part with a `?` is tried afresh at each character.
    let retried = pattern.split('*').filter(|part| part.contains('?')).map(str::len).max().unwrap_or(0);
    a.budget.scan(text.len().saturating_mul(retried))?;
    Ok(wildcard::matches(pattern, &text).into())
}

type Substitute = fn(&Arguments<'_, '_>, &mut String, &Captures<'_, '_>, &str) -> Result<(), LimitError>;

fn replace<'a>(a: &Arguments<'_, 'a>, substitute: Substitute) -> Outcome<'a> {
    let (regex, text, replacement) = (a.regex()?, a.string_or_number(1)?, a.string_or_number(2)?);
    let search = regex.search(&text, a.budget)?;
    let (mut out, mut done) = (String::new(), 0);
    for captures in search.captures() {
        let found = &captures.whole.range;
        // Each search may have looked as far as the end of the text.
        a.budget.scan(text.len() - found.end + replacement.len())?;
        a.budget.steps(captures.count())?;
        a.append(&mut out, text.get(done..found.start).unwrap_or_default())?;
        substitute(a, &mut out, &captures, &replacement)?;
        done = found.end;
    }
    a.append(&mut out, text.get(done..).unwrap_or_default())?;
    Ok(out.into())
}

fn expand(
    a: &Arguments<'_, '_>,
    out: &mut String,
    captures: &Captures<'_, '_>,
    template: &str,
) -> Result<(), LimitError> {
    go_regex::expand(template, captures).try_for_each(|piece| a.append(out, piece))
}

fn random<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    if a.string(0)?.is_empty() {
        return Err(a.fault_in(0, "the pattern is empty"));
    }
    let example = a.regex()?.example(&mut a.evaluator.chance.borrow_mut(), a.budget);
    Ok(example.map_err(|error| a.fault_in(0, error.message))?.into())
}

//! Regular expressions and wildcards.

use regex::Captures;
use stile_lang::{LimitError, go_regex, wildcard};

use super::{Arguments, Function, function};
use crate::error::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[
    function("regex_match", 2, regex_match).with_regex(),
    function("regex_replace_all", 3, |a| replace(a, expand)).with_regex(),
    function("regex_replace_all_literal", 3, |a| replace(a, |a, out, _, text| a.append(out, text)))
        .with_regex(),
    function("pattern_match", 2, pattern_match),
];

fn regex_match<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (regex, text) = (a.regex()?, a.string_or_number(1)?);
    go_regex::charge_match(&regex, &text, a.budget)?;
    Ok(regex.is_match(&text).into())
}

fn pattern_match<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (pattern, text) = (a.characters(0)?, a.string_or_number(1)?);
    // Only a part with a `?` is tried afresh at each character.
    let retried = pattern.split('*').filter(|part| part.contains('?')).map(str::len).max().unwrap_or(0);
    a.budget.scan(text.len().saturating_mul(retried))?;
    Ok(wildcard::matches(pattern, &text).into())
}

type Substitute = fn(&Arguments<'_, '_>, &mut String, &Captures<'_>, &str) -> Result<(), LimitError>;

fn replace<'a>(a: &Arguments<'_, 'a>, substitute: Substitute) -> Outcome<'a> {
    let (regex, text, replacement) = (a.regex()?, a.string_or_number(1)?, a.string_or_number(2)?);
    go_regex::charge_match(&regex, &text, a.budget)?;
    let (mut out, mut done) = (String::new(), 0);
    for captures in regex.captures_iter(&text) {
        let found = captures.get_match();
        // Each search may have looked as far as the end of the text.
        a.budget.scan(text.len() - found.end() + replacement.len())?;
        a.budget.steps(captures.len())?;
        a.append(&mut out, text.get(done..found.start()).unwrap_or_default())?;
        substitute(a, &mut out, &captures, &replacement)?;
        done = found.end();
    }
    a.append(&mut out, text.get(done..).unwrap_or_default())?;
    Ok(out.into())
}

/// Fills in `$1`, `$name` and `${name}`. A name runs as far as it can, and an unknown one gives nothing.
fn expand(
    a: &Arguments<'_, '_>,
    out: &mut String,
    captures: &Captures<'_>,
    mut template: &str,
) -> Result<(), LimitError> {
    while let Some((before, after)) = template.split_once('$') {
        let (filling, rest) = match group_name(after) {
            Some((name, rest)) => {
                let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
                let group = number.map_or_else(|| captures.name(name), |number| captures.get(number));
                (group.map_or("", |group| group.as_str()), rest)
            }
            None => ("$", after.strip_prefix('$').unwrap_or(after)),
        };
        a.append(out, before)?;
        a.append(out, filling)?;
        template = rest;
    }
    a.append(out, template)
}

fn group_name(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let end = text.find(|character: char| character != '_' && !character.is_alphanumeric());
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    let rest = if braced.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

//! Ranges of semantic versions, and image references.

use stile_lang::image::Image;
use stile_lang::semver::Version;

use super::{Arguments, Function, function};
use crate::error::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[
    function("semver_compare", 2, semver_compare),
    function("image_normalize", 1, |a| {
        a.text(Image::parse(a.characters(0)?).map_err(|error| a.fault_in(0, error))?.reference())
    }),
];

fn semver_compare<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (version, range) = (a.string(0)?, a.string(1)?);
    a.budget.steps(version.len() + range.len())?;
    // Kyverno takes anything that is no version for 0.0.0.
    let verdict = is_in_range(&Version::parse(version).unwrap_or_default(), range);
    Ok(verdict.ok_or_else(|| a.fault_in(1, "expected a range such as `>=1.2.0 <2.0.0 || 3.x`"))?.into())
}

/// Every term is read, so that a bad one is an error whatever the version.
fn is_in_range(version: &Version, range: &str) -> Option<bool> {
    terms(range).split(|term| term == "||").try_fold(false, |any, terms| {
        let all = terms.iter().try_fold(true, |all, term| Some(all & satisfies(version, term)?))?;
        (!terms.is_empty()).then_some(any | all)
    })
}

/// Spaces part terms, except after an operator. Kyverno passes over a term of one character.
fn terms(range: &str) -> Vec<String> {
    let (mut terms, mut pending) = (Vec::new(), String::new());
    for word in range.split(' ') {
        pending.push_str(word);
        if !pending.ends_with(['<', '>', '=']) {
            terms.push(std::mem::take(&mut pending));
        }
    }
    terms.push(pending);
    terms.retain(|term| term.len() > 1);
    terms
}

fn satisfies(version: &Version, term: &str) -> Option<bool> {
    let (operator, bound) = term.split_at(term.find(|character: char| character.is_ascii_digit())?);
    if term.contains('x') {
        return satisfies_wildcard(version, operator.trim(), bound);
    }
    let order = version.cmp(&Version::parse(bound)?);
    Some(match operator.trim() {
        "" | "=" | "==" => order.is_eq(),
        "!" | "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        _ => return None,
    })
}

/// `1.x` runs from 1.0.0 up to 2.0.0, and `1.2.x` up to 1.3.0. In Kyverno, `1.x.x` ends at 1.1.0.
fn satisfies_wildcard(version: &Version, operator: &str, bound: &str) -> Option<bool> {
    let number = |text: &str| text.parse::<u64>().ok().filter(|number| number.to_string() == text);
    let (first, past) = match bound.split('.').collect::<Vec<_>>()[..] {
        [major, "x"] => ([number(major)?, 0, 0].into(), Some([number(major)?.checked_add(1)?, 0, 0])),
        [major, minor, "x"] => {
            let (major, minor) = (number(major)?, if minor == "x" { 0 } else { number(minor)? });
            ([major, minor, 0].into(), Some([major, minor.checked_add(1)?, 0]))
        }
        // An `x` elsewhere, as in `1.0.0-linux`, leaves a bound with a start and no end.
        _ => (Version::parse(&bound.replacen(".x", ".0", 1))?, None),
    };
    let is_past = || past.map(|past| *version >= Version::from(past));
    Some(match operator {
        "" | "=" | "==" => !is_past()? && *version >= first,
        // Kyverno wants a version both below and above the span, and there is none.
        "!" | "!=" => is_past().map(|_| false)?,
        "<" => *version < first,
        "<=" => !is_past()?,
        ">" => is_past()?,
        ">=" => *version >= first,
        // Beside a wildcard, an unknown operator such as `~` is no error.
        _ => *version == first,
    })
}

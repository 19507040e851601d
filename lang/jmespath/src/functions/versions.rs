//! Ranges of semantic versions, and image references.

use std::cmp::Ordering;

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
    let version = Version::parse(version.strip_prefix('v').unwrap_or(version))
        .ok_or_else(|| a.fault_in(0, "expected a version such as `1.2.3` or `v1.2.3-rc.1`"))?;
    let verdict = is_in_range(&version, range);
    Ok(verdict.ok_or_else(|| a.fault_in(1, "expected a range such as `>=1.2.0 <2.0.0 || 3.x`"))?.into())
}

/// Whether a version is in a range. Every term is read, so that a bad one is an error whatever the version.
fn is_in_range(version: &Version, range: &str) -> Option<bool> {
    terms(range).split(|term| term == "||").try_fold(false, |any, terms| {
        let all = terms.iter().try_fold(true, |all, term| Some(all & satisfies(version, term)?))?;
        (!terms.is_empty()).then_some(any | all)
    })
}

/// Splits a range into terms. Spaces separate terms, except after an operator.
fn terms(range: &str) -> Vec<String> {
    let (mut terms, mut pending) = (Vec::new(), String::new());
    for word in range.split(' ') {
        pending.push_str(word);
        if !pending.ends_with(['<', '>', '=', '!']) {
            terms.push(std::mem::take(&mut pending));
        }
    }
    terms.push(pending);
    terms.retain(|term| !term.is_empty());
    terms
}

fn satisfies(version: &Version, term: &str) -> Option<bool> {
    let (operator, bound) = term.split_at(term.find(|character: char| character.is_ascii_digit())?);
    let order =
        Version::parse(bound).map(|bound| version.cmp(&bound)).or_else(|| wildcard_order(version, bound))?;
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

/// Against `1.x`, `1.x.x` or `1.2.x`, only the numbers that are given count.
fn wildcard_order(version: &Version, bound: &str) -> Option<Ordering> {
    let number = |text: &str| text.parse::<u64>().ok().filter(|number| number.to_string() == text);
    let [major, minor, _] = version.release();
    match bound.split('.').collect::<Vec<_>>()[..] {
        [first, "x"] | [first, "x", "x"] => Some(major.cmp(&number(first)?)),
        [first, second, "x"] => Some((major, minor).cmp(&(number(first)?, number(second)?))),
        _ => None,
    }
}

/// Whether Kyverno gives this range another meaning. It ends `1.x.x` at 1.1.0, finds no version unequal to
/// a wildcard, ignores a `~` or `^` before one, and passes over a word of one character, as in `1.0.0 - 2.0.0`.
pub(crate) fn is_misread_by_kyverno(range: &str) -> bool {
    let is_misread = |term: &String| {
        term.len() == 1 || term.ends_with(".x.x") || term.ends_with(".x") && term.starts_with(['!', '~', '^'])
    };
    range.split(' ').any(|word| word == "!") || terms(range).iter().any(is_misread)
}

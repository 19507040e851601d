//! Strings and paths.

use stile_lang::go_path::clean_names;
use stile_lang::go_text::{lower, upper};

use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    function("starts_with", 2, |a| Ok(a.string(0)?.starts_with(a.string(1)?).into())).with_binary(),
    function("ends_with", 2, |a| Ok(a.string(0)?.ends_with(a.string(1)?).into())).with_binary(),
    function("compare", 2, |a| Ok(Value::integer(a.string(0)?.cmp(a.string(1)?) as i128))),
    function("equal_fold", 2, |a| {
        Ok(a.characters(0)?.chars().map(fold).eq(a.characters(1)?.chars().map(fold)).into())
    }),
    function("to_upper", 1, |a| a.text(a.characters(0)?.chars().map(upper).collect::<String>())),
    function("to_lower", 1, |a| a.text(a.characters(0)?.chars().map(lower).collect::<String>())),
    function("join", 2, join),
    function("split", 2, split),
    function("replace", 4, |a| {
        let count = a.number(3)?.trunc();
        replace(a, if count < 0.0 { usize::MAX } else { count as usize })
    }),
    function("replace_all", 3, |a| replace(a, usize::MAX)),
    function("trim", 2, trim),
    function("trim_prefix", 2, |a| {
        a.string(0)?.strip_prefix(a.string(1)?).map_or_else(|| Ok(a.any(0).clone()), |rest| a.text(rest))
    }),
    function("truncate", 2, |a| {
        a.text(a.characters(0)?.chars().take(a.number(1)? as usize).collect::<String>())
    }),
    function("path_canonicalize", 1, path_canonicalize),
];

/// Folds a character's case. The Turkish forms of `i` fold to nothing else.
fn fold(character: char) -> char {
    if matches!(character, 'ı' | 'İ') { character } else { lower(upper(character)) }
}

fn join<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (separator, mut out) = (a.string(0)?, String::new());
    for (index, item) in a.items(1)?.iter().enumerate() {
        let text = item.as_text().ok_or_else(|| {
            a.fault_in(1, format_args!("item {index} is {}, not a string", item.described()))
        })?;
        a.append(&mut out, if index > 0 { separator } else { "" })?;
        a.append(&mut out, &text)?;
    }
    Ok(out.into())
}

fn split<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (text, separator) = (a.string(0)?, a.string(1)?);
    let pieces = text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    Value::try_list(pieces.map(|piece| a.text(piece)), a.budget)
}

fn replace<'a>(a: &Arguments<'_, 'a>, count: usize) -> Outcome<'a> {
    let (text, old, new) = (a.string(0)?, a.string(1)?, a.string(2)?);
    let mut out = String::new();
    for (index, piece) in text.splitn(count.saturating_add(1), old).enumerate() {
        a.append(&mut out, if index > 0 { new } else { "" })?;
        a.append(&mut out, piece)?;
    }
    Ok(out.into())
}

fn trim<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let text = a.characters(0)?;
    let mut unwanted: Vec<char> = a.characters(1)?.chars().collect();
    unwanted.sort_unstable();
    a.text(text.trim_matches(|character| unwanted.binary_search(&character).is_ok()))
}

fn path_canonicalize<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let path = a.characters(0)?;
    let root = if path.starts_with('/') { "/" } else { "" };
    a.budget.steps(path.split('/').count())?;
    let kept = clean_names(path.split('/'), !root.is_empty());
    let clean = format!("{root}{}", kept.join("/"));
    a.text(if clean.is_empty() && !path.is_empty() { ".".into() } else { clean })
}

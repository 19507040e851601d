//! `random`: text that a regular expression matches.

use std::ops::RangeInclusive;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::{Arguments, Function, function};
use crate::error::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[function("random", 1, random).with_regex()];

/// The most repeats of `*`, `+` and `{n,}`, as in Kyverno.
const MAX_REPEATS: u32 = 4096;
const PRINTABLE: RangeInclusive<char> = ' '..='~';

fn random<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    if a.string(0)?.is_empty() {
        return Err(a.fault_in(0, "the pattern is empty"));
    }
    let regex = a.regex()?;
    a.budget.steps(regex.as_str().len())?;
    let tree = ParserBuilder::new().build().parse(regex.as_str());
    let mut out = String::new();
    generate(a, &tree.map_err(|_| a.fault_in(0, "the pattern nests too deeply"))?, &mut out)?;
    Ok(out.into())
}

fn generate<'a>(a: &Arguments<'_, 'a>, tree: &Hir, out: &mut String) -> Outcome<'a, ()> {
    let _depth = a.budget.descend()?;
    let draw = |range: RangeInclusive<u32>| a.evaluator.chance.borrow_mut().u32(range);
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => Ok(()),
        HirKind::Literal(literal) => Ok(a.append(out, &String::from_utf8_lossy(&literal.0))?),
        HirKind::Class(class) => {
            let ranges = choices(class);
            a.budget.steps(ranges.len())?;
            let size = |range: &RangeInclusive<char>| range.size_hint().0;
            let last = ranges.iter().map(size).sum::<usize>().checked_sub(1);
            let picked =
                last.and_then(|last| ranges.into_iter().flatten().nth(draw(0..=last as u32) as usize));
            let picked = picked.ok_or_else(|| a.fault_in(0, "a class of the pattern is empty"))?;
            Ok(a.append(out, picked.encode_utf8(&mut [0; 4]))?)
        }
        HirKind::Repetition(repeat) => {
            let count = draw(repeat.min..=repeat.max.unwrap_or(MAX_REPEATS).max(repeat.min));
            (0..count).try_for_each(|_| generate(a, &repeat.sub, out))
        }
        HirKind::Capture(group) => generate(a, &group.sub, out),
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| generate(a, part, out)),
        HirKind::Alternation(options) => {
            let picked = options.get(draw(0..=options.len().saturating_sub(1) as u32) as usize);
            picked.map_or(Ok(()), |option| generate(a, option, out))
        }
    }
}

/// `.` and negated classes keep to printable ASCII where they can: most other code points are unassigned.
fn choices(class: &Class) -> Vec<RangeInclusive<char>> {
    let ranges: Vec<_> = match class {
        Class::Unicode(class) => class.iter().map(|range| range.start()..=range.end()).collect(),
        Class::Bytes(class) => class.iter().map(|range| range.start().into()..=range.end().into()).collect(),
    };
    let printable: Vec<_> = ranges
        .iter()
        .map(|range| *range.start().max(PRINTABLE.start())..=*range.end().min(PRINTABLE.end()))
        .filter(|range| !range.is_empty())
        .collect();
    let is_open = ranges.last().is_some_and(|range| *range.end() == char::MAX);
    if is_open && !printable.is_empty() { printable } else { ranges }
}

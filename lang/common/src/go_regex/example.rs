//! Random text that a pattern matches.

use std::ops::RangeInclusive;

use fastrand::Rng;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Pattern;
use crate::{Budget, SourceDiagnostic};

/// The most repeats of `*`, `+` and `{n,}`, as in Kyverno.
const MAX_REPEATS: u32 = 4096;
const PRINTABLE: RangeInclusive<char> = ' '..='~';

impl Pattern {
    /// A text that the pattern matches, drawn by `chance`.
    pub fn example(&self, chance: &mut Rng, budget: &Budget) -> Result<String, SourceDiagnostic> {
        budget.steps(self.as_str().len())?;
        let tree = ParserBuilder::new().build().parse(self.as_str());
        let tree = tree.map_err(|_| SourceDiagnostic::new("the pattern nests too deeply"))?;
        let mut generator = Generator { chance, budget, out: String::new() };
        generator.generate(&tree).map(|()| generator.out)
    }
}

struct Generator<'g> {
    chance: &'g mut Rng,
    budget: &'g Budget,
    out: String,
}

impl Generator<'_> {
    fn generate(&mut self, tree: &Hir) -> Result<(), SourceDiagnostic> {
        let _depth = self.budget.descend()?;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => Ok(()),
            HirKind::Literal(literal) => self.push(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(class) => {
                let ranges = choices(class);
                self.budget.steps(ranges.len())?;
                let picked = self.pick(ranges);
                let picked =
                    picked.ok_or_else(|| SourceDiagnostic::new("a class of the pattern is empty"))?;
                self.push(picked.encode_utf8(&mut [0; 4]))
            }
            HirKind::Repetition(repeat) => {
                let count = self.chance.u32(repeat.min..=repeat.max.unwrap_or(MAX_REPEATS).max(repeat.min));
                (0..count).try_for_each(|_| self.generate(&repeat.sub))
            }
            HirKind::Capture(group) => self.generate(&group.sub),
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.generate(part)),
            HirKind::Alternation(options) => {
                let picked =
                    options.get(self.chance.u32(0..=options.len().saturating_sub(1) as u32) as usize);
                picked.map_or(Ok(()), |option| self.generate(option))
            }
        }
    }

    fn pick(&mut self, ranges: Vec<RangeInclusive<char>>) -> Option<char> {
        let size = |range: &RangeInclusive<char>| range.size_hint().0;
        let last = ranges.iter().map(size).sum::<usize>().checked_sub(1)?;
        let mut position = self.chance.u32(0..=last as u32) as usize;
        for mut range in ranges {
            match position.checked_sub(size(&range)) {
                Some(beyond) => position = beyond,
                None => return range.nth(position),
            }
        }
        None
    }

    fn push(&mut self, text: &str) -> Result<(), SourceDiagnostic> {
        self.budget.scan(text.len())?;
        self.budget.allocate(text.len())?;
        self.out.push_str(text);
        Ok(())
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

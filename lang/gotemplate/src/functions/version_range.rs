//! Ranges of versions, such as `>=1.2, <2 || 3.x`.

use super::version::{Version, in_label, split};
use crate::text::before;

/// The operators, with longer ones first. The last is the empty operator of a bare version.
const OPERATORS: [&str; 12] = ["!=", ">=", "=>", "<=", "=<", "~>", "=", ">", "<", "~", "^", ""];

/// Whether `version` is in `range`, or `None` if that is not a range.
pub(super) fn satisfies(version: &Version<'_>, range: &str) -> Option<bool> {
    range.split("||").try_fold(false, |found, terms| Some(satisfies_all(version, terms)? | found))
}

fn satisfies_all(version: &Version<'_>, mut terms: &str) -> Option<bool> {
    let mut verdict = true;
    loop {
        terms = terms.trim_ascii_start();
        let (operator, rest) =
            OPERATORS.iter().find_map(|operator| Some((*operator, terms.strip_prefix(operator)?)))?;
        let (bound, mut rest) = Bound::read(rest)?;
        let dash = rest.trim_ascii_start().strip_prefix("- ").filter(|_| operator.is_empty());
        verdict &= if let Some(upper) = dash {
            let (upper, after) = Bound::read(upper)?;
            rest = after;
            bound.admits(">=", version) && upper.admits("<=", version)
        } else {
            bound.admits(operator, version)
        };
        rest = rest.trim_ascii_start();
        if matches!(rest, "" | ",") {
            return Some(verdict);
        }
        terms = rest.strip_prefix(',').unwrap_or(rest);
    }
}

/// A version whose later numbers may be left open, by `x`, `*` or leaving them out.
struct Bound<'a> {
    lowest: Version<'a>,
    /// How many numbers are given.
    given: usize,
}

impl<'a> Bound<'a> {
    fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let text = text.trim_ascii_start();
        let rest = text.trim_start_matches(|c| in_label(c) || matches!(c, '*' | '+'));
        let (core, prerelease, _) = split(before(text, rest))?;
        let (mut numbers, mut given) = ([0; 3], 0);
        for (position, part) in core.split('.').enumerate() {
            let number = numbers.get_mut(position)?;
            if !matches!(part, "x" | "X" | "*") {
                let written = part.parse().ok()?;
                if given == position {
                    (*number, given) = (written, given + 1);
                }
            }
        }
        Some((Self { lowest: Version::new(numbers, if given > 0 { prerelease } else { "" })?, given }, rest))
    }

    fn admits(&self, operator: &str, version: &Version<'_>) -> bool {
        let Self { lowest, given } = *self;
        // A prerelease is in a range only if the range names one.
        if !version.prerelease.is_empty() && lowest.prerelease.is_empty() && (operator, given) != ("!=", 3) {
            return false;
        }
        let order = version.compare(&lowest);
        let leading =
            |count: usize| version.numbers.iter().take(count).cmp(lowest.numbers.iter().take(count));
        match (operator, given) {
            ("<", _) => order.is_lt(),
            (">=" | "=>", _) => order.is_ge(),
            (">", 0 | 3) => order.is_gt(),
            (">", _) => leading(given).is_gt(),
            ("<=" | "=<", 3) => order.is_le(),
            ("<=" | "=<", _) => leading(if given == 1 { 1 } else { 2 }).is_le(),
            ("!=", 1) => leading(1).is_ne(),
            ("!=", 2) => leading(2).is_ne() || version.prerelease != lowest.prerelease,
            ("!=", _) => order.is_ne(),
            ("" | "=", 3) => order.is_eq(),
            _ if order.is_lt() => false,
            ("^", _) => match lowest.numbers {
                [major, ..] if major > 0 || given == 1 => leading(1).is_eq(),
                [_, minor, _] if minor > 0 || given == 2 => leading(2).is_eq(),
                // Sprig does not look at the minor number here.
                [.., patch] => matches!(version.numbers, [0, _, found] if found == patch),
            },
            (_, 0 | 3) if lowest.numbers == [0; 3] => true,
            _ => leading(given.min(2)).is_eq(),
        }
    }
}

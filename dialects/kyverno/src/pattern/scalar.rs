//! A pattern for one value: `1Gi`, `>=2 & <10`, `nginx:* | busybox`, `1-5`.

use std::cmp::Ordering;

use serde_json::Value;
use stile_engine::model::{all, any, same_value, scalar_text};
use stile_lang::{Budget, LimitError};

use super::Measure;
use super::literal::{is_like, unmask};
use crate::normalized::Rank;

pub(crate) struct Scalar {
    pub(super) whole: Value,
    /// The alternatives of a string, between its `|`. One must hold, which takes all of its terms.
    choices: Vec<Vec<Term>>,
    /// Whether the pattern is for a limit, where no value means that there is no bound.
    is_for_limit: bool,
}

enum Term {
    Is { wanted: bool, operand: Operand },
    Ranks(Rank, Operand),
    Within(Operand, Operand),
    Outside(Operand, Operand),
}

/// A text, and the amount that it spells.
struct Operand {
    text: String,
    measure: Option<Measure>,
}

impl Scalar {
    pub(crate) fn new(pattern: &Value) -> Self {
        let choices = pattern.as_str().into_iter().flat_map(|text| text.split('|'));
        let choices =
            choices.map(|choice| choice.split('&').map(|term| Term::new(term.trim_matches(' '))).collect());
        Self { whole: pattern.clone(), choices: choices.collect(), is_for_limit: false }
    }

    pub(crate) fn for_limit(self, is_for_limit: bool) -> Self {
        Self { is_for_limit, ..self }
    }

    pub(crate) fn is_star(&self) -> bool {
        self.whole == "*"
    }

    /// Whether the pattern only rules values out, as `!a` and `!a & !b` do.
    pub(super) fn only_excludes(&self) -> bool {
        let excludes = |term: &Term| matches!(term, Term::Is { wanted: false, .. } | Term::Outside(..));
        matches!(self.choices.as_slice(), [terms] if terms.iter().all(excludes))
    }

    pub(crate) fn accepts(&self, value: &Value, budget: &Budget) -> Result<bool, LimitError> {
        budget.step()?;
        Ok(match (&self.whole, value) {
            (Value::Null, value) => {
                value.is_null() || value == "" || value == false || value.as_f64() == Some(0.0)
            }
            (Value::Number(_), Value::String(text)) => {
                budget.scan(text.len())?;
                let sides = Measure::of(&self.whole).zip(Measure::parse(text));
                sides.and_then(|(own, found)| own.compare_quantities(&found)) == Some(Ordering::Equal)
            }
            (Value::Number(_), value) => same_value(&self.whole, value),
            (whole, value) if whole == value => true,
            (_, Value::Null) => self.accepts_nothing(budget)?,
            _ => any(&self.choices, |terms| all(terms, |term| term.accepts(value, budget)))?,
        })
    }

    /// Whether an absent field passes. Kubernetes leaves out a count that is 0, but a size, a duration or a limit that
    /// is left out is not set at all.
    fn accepts_nothing(&self, budget: &Budget) -> Result<bool, LimitError> {
        let is_count = |term: &Term| !self.is_for_limit && !term.operands().any(Measure::has_unit);
        any(&self.choices, |terms| all(terms, |term| Ok(is_count(term) && term.accepts_zero(budget)?)))
    }

    /// Whether an absent field fails the pattern, where it would pass as 0.
    pub(crate) fn fails_only_when_absent(&self, budget: &Budget) -> Result<bool, LimitError> {
        let passes_as_zero = any(&self.choices, |terms| all(terms, |term| term.accepts_zero(budget)))?;
        Ok(passes_as_zero && !self.accepts_nothing(budget)?)
    }
}

impl Term {
    fn new(text: &str) -> Self {
        let after = |prefix: &str| text.strip_prefix(prefix).filter(|_| text.len() > 1).map(Operand::new);
        let ranks = [(">=", Rank::AtLeast), ("<=", Rank::AtMost), (">", Rank::Above), ("<", Rank::Below)];
        let bounds =
            |separator| range(text, separator).map(|(low, high)| (Operand::new(low), Operand::new(high)));
        (ranks.into_iter().find_map(|(prefix, rank)| Some(Self::Ranks(rank, after(prefix)?))))
            .or_else(|| Some(Self::Is { wanted: false, operand: after("!")? }))
            .or_else(|| bounds("!-").map(|(low, high)| Self::Outside(low, high)))
            .or_else(|| bounds("-").map(|(low, high)| Self::Within(low, high)))
            .unwrap_or_else(|| Self::Is { wanted: true, operand: Operand::new(text) })
    }

    /// The term's operands that are amounts.
    fn operands(&self) -> impl Iterator<Item = &Measure> {
        let (first, second) = match self {
            Self::Is { operand, .. } | Self::Ranks(_, operand) => (operand, None),
            Self::Within(low, high) | Self::Outside(low, high) => (low, Some(high)),
        };
        std::iter::once(first).chain(second).filter_map(|operand| operand.measure.as_ref())
    }

    fn accepts_zero(&self, budget: &Budget) -> Result<bool, LimitError> {
        budget.step()?;
        Ok(self.operands().next().is_some() && self.accepts(&0.into(), budget)?)
    }

    fn accepts(&self, value: &Value, budget: &Budget) -> Result<bool, LimitError> {
        budget.steps(2 + value.as_str().map_or(0, str::len) / 32)?;
        let ranks =
            |rank, operand: &Operand| operand.compare(value).is_some_and(|order| has_rank(order, rank));
        Ok(match self {
            Self::Ranks(rank, operand) => ranks(*rank, operand),
            Self::Within(low, high) => ranks(Rank::AtLeast, low) && ranks(Rank::AtMost, high),
            Self::Outside(low, high) => ranks(Rank::Below, low) || ranks(Rank::Above, high),
            Self::Is { wanted, operand } => match (operand.compare(value), scalar_text(value)) {
                (Some(order), _) => order.is_eq() == *wanted,
                (None, Some(text)) => is_like(&operand.text, &text, budget)? == *wanted,
                (None, None) => false,
            },
        })
    }
}

impl Operand {
    fn new(text: &str) -> Self {
        let text = text.trim();
        Self { text: text.to_owned(), measure: Measure::parse(&unmask(text)) }
    }

    /// Where the value stands, as a quantity or else as a duration. Here a duration must have its unit.
    fn compare(&self, value: &Value) -> Option<Ordering> {
        let (own, found) = (self.measure.as_ref()?, Measure::of(value)?);
        let as_durations = || found.compare_durations(own).filter(|_| !own.is_count() && !found.is_count());
        found.compare_quantities(own).or_else(as_durations)
    }
}

pub(crate) fn has_rank(order: Ordering, rank: Rank) -> bool {
    match rank {
        Rank::Below => order.is_lt(),
        Rank::AtMost => order.is_le(),
        Rank::AtLeast => order.is_ge(),
        Rank::Above => order.is_gt(),
    }
}

/// The bounds of a text such as `1Gi-2Gi`: each a number, with any letters after it.
pub(crate) fn range<'t>(text: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    let is_bound = |bound: &str| {
        let bound = unmask(bound);
        let number = bound
            .strip_prefix(['+', '-'])
            .unwrap_or(&bound)
            .trim_end_matches(|c: char| c.is_ascii_alphabetic());
        number
            .splitn(2, '.')
            .all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    // Past the sign of the first.
    let (at, _) = text.match_indices(separator).find(|(at, _)| *at > 0)?;
    let (low, high) = (text.get(..at)?, text.get(at + separator.len()..)?);
    (is_bound(low) && is_bound(high)).then_some((low, high))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_string_is_read_as_a_duration_a_quantity_or_a_wildcard() {
        for (pattern, passes, fails) in [
            (json!("1h"), json!("60m"), json!("1")),
            (json!("<=1Gi"), json!(1073741824), json!("1025Mi")),
            (json!("<10"), json!(null), json!(true)),
            (json!("!a* & !b? | bb"), json!("bb"), json!("bc")),
            (json!("!a"), json!(1), json!(null)),
            (json!("-5--1"), json!(-3), json!(0)),
            (json!("1!-3"), json!("4"), json!(2.5)),
            (json!("1-a"), json!("1-a"), json!(1)),
            (json!("false"), json!(false), json!(0)),
            (json!(false), json!(false), json!("false")),
            (json!(3), json!("3"), json!("3m")),
            (json!(0.5), json!("500m"), json!("30s")),
            (json!("<=1Gi"), json!(0), json!(null)),
            (json!("M"), json!("M"), json!("G")),
            (json!(null), json!(""), json!([])),
            (json!("?*"), json!("x"), json!("")),
        ] {
            let accepts = |value| Scalar::new(&pattern).accepts(value, &Budget::default()).unwrap();
            assert!(accepts(&passes) && !accepts(&fails), "{pattern}");
        }
    }
}

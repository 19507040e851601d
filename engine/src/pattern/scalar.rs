//! A pattern for one value: `1Gi`, `>=2 & <10`, `nginx:* | busybox`, `1-5`.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value;
use stile_api::normalized::Rank;
use stile_lang::go_time::parse_duration;
use stile_lang::quantity::Quantity;
use stile_lang::{Budget, LimitError};

use crate::search::{all, any, is_like};
use crate::values::scalar_text;

pub(crate) struct Scalar {
    pub(super) whole: Value,
    /// For a string: one of the outer list must hold, which takes all of its terms.
    choices: Vec<Vec<Term>>,
}

enum Term {
    Is { wanted: bool, operand: Operand },
    Ranks(Rank, Operand),
    Within(Operand, Operand),
    Outside(Operand, Operand),
}

/// A text, in each way that it can be read.
struct Operand {
    text: String,
    duration: Option<i64>,
    quantity: Option<Quantity>,
}

impl Scalar {
    pub(crate) fn new(pattern: &Value) -> Self {
        let choices = pattern.as_str().into_iter().flat_map(|text| text.split('|'));
        let choices =
            choices.map(|choice| choice.split('&').map(|term| Term::new(term.trim_matches(' '))).collect());
        Self { whole: pattern.clone(), choices: choices.collect() }
    }

    pub(crate) fn is_star(&self) -> bool {
        self.whole == "*"
    }

    pub(crate) fn accepts(&self, value: &Value, budget: &Budget) -> Result<bool, LimitError> {
        budget.step()?;
        Ok(match (&self.whole, value) {
            (Value::Null, value) => {
                value.is_null() || value == "" || value == false || value.as_f64() == Some(0.0)
            }
            (Value::Number(wanted), Value::String(text)) => text.parse().ok() == wanted.as_f64(),
            (Value::Number(_), value) => crate::patch::same_value(&self.whole, value),
            (whole, value) if whole == value => true,
            _ => any(&self.choices, |terms| all(terms, |term| term.accepts(value, budget)))?,
        })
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
        Self { text: text.to_owned(), duration: parse_duration(text).ok(), quantity: Quantity::parse(text) }
    }

    /// Where the value stands, as a duration or else as a quantity. One that is missing counts as 0.
    fn compare(&self, value: &Value) -> Option<Ordering> {
        let text: Cow<'_, str> = match value {
            _ if self.duration.is_none() && self.quantity.is_none() => return None,
            Value::Null => "0".into(),
            Value::String(text) => text.into(),
            Value::Number(number) => number.to_string().into(),
            _ => return None,
        };
        let as_duration = self.duration.and_then(|own| Some(parse_duration(&text).ok()?.cmp(&own)));
        as_duration.or_else(|| self.quantity.as_ref().and_then(|own| Some(Quantity::parse(&text)?.cmp(own))))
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
        let number = bound
            .strip_prefix(['+', '-'])
            .unwrap_or(bound)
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
            (json!(null), json!(""), json!([])),
            (json!("?*"), json!("x"), json!("")),
        ] {
            let accepts = |value| Scalar::new(&pattern).accepts(value, &Budget::default()).unwrap();
            assert!(accepts(&passes) && !accepts(&fails), "{pattern}");
        }
    }
}

//! Compares the two sides of a criterion.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value;
use stile_api::normalized::{Rank, Relation};
use stile_lang::go_time::{SECOND, parse_duration};
use stile_lang::quantity::Quantity;
use stile_lang::semver::Version;
use stile_lang::{Budget, LimitError, charge_json, go_format};

use crate::patch::same_value;
use crate::pattern::{Scalar, has_rank, range};
use crate::search::{all, any, is_like};
use crate::values::scalar_text;

/// The words that go before the right side.
pub(super) fn describe(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "",
        Relation::Unequal => "anything but ",
        Relation::AnyIn => "some item among ",
        Relation::AllIn | Relation::In => "every item among ",
        Relation::AnyNotIn | Relation::NotIn => "some item outside ",
        Relation::AllNotIn => "every item outside ",
        Relation::Order(rank) | Relation::DurationOrder(rank) => match rank {
            Rank::Below => "less than ",
            Rank::AtMost => "at most ",
            Rank::AtLeast => "at least ",
            Rank::Above => "more than ",
        },
    }
}

pub(super) fn holds(
    left: &Value,
    relation: Relation,
    right: &Value,
    budget: &Budget,
) -> Result<bool, LimitError> {
    charge_json(left, budget)?;
    charge_json(right, budget)?;
    Ok(match relation {
        Relation::Equal => equals(left, right, budget)? == Some(true),
        Relation::Unequal => equals(left, right, budget)? == Some(false),
        Relation::Order(rank) => order(left, right).is_some_and(|order| has_rank(order, rank)),
        Relation::DurationOrder(rank) => {
            duration(left).zip(duration(right)).is_some_and(|(left, right)| has_rank(left.cmp(&right), rank))
        }
        _ => match left {
            Value::Null | Value::Object(_) => false,
            Value::Array(items) => list_holds(items, relation, right, budget)?,
            scalar => {
                let is_wanted = matches!(relation, Relation::AnyIn | Relation::AllIn | Relation::In);
                is_among(&text(scalar), relation, right, budget)? == Some(is_wanted)
            }
        },
    })
}

/// None if the sides are neither equal nor unequal.
fn equals(left: &Value, right: &Value, budget: &Budget) -> Result<Option<bool>, LimitError> {
    if let (true, Some(order)) = (left.is_string(), order_of_durations(left, right)) {
        return Ok(Some(order.is_eq()));
    }
    Ok(match (left, right) {
        (Value::Null, _) => None,
        (Value::Number(left), Value::String(right)) => Some(right.parse().ok() == left.as_f64()),
        (Value::String(left), Value::String(right)) => {
            match Quantity::parse(left).filter(|_| !right.is_empty()) {
                Some(left) => Quantity::parse(right).map(|right| left == right),
                None => Some(is_like(right, left, budget)?),
            }
        }
        _ => Some(same_value(left, right)),
    })
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let texts = left.as_str().zip(right.as_str());
    order_of_durations(left, right)
        .or_else(|| {
            texts.and_then(|(left, right)| Some(Quantity::parse(left)?.cmp(&Quantity::parse(right)?)))
        })
        .or_else(|| order_of_durations(&number(left)?.into(), right))
        .or_else(|| number(left)?.partial_cmp(&number(right)?))
        .or_else(|| texts.and_then(|(left, right)| Some(Version::parse(left)?.cmp(&Version::parse(right)?))))
}

/// At least one side must be written as a duration, which `0` is not.
fn order_of_durations(left: &Value, right: &Value) -> Option<Ordering> {
    let is_possible = (left.is_string() || right.is_string()) && left != "0" && right != "0";
    is_possible.then(|| Some(duration(left)?.cmp(&duration(right)?)))?
}

/// A number counts whole seconds.
fn duration(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => parse_duration(text).ok(),
        value => Some((value.as_f64()? as i64).saturating_mul(SECOND)),
    }
}

fn text(value: &Value) -> Cow<'_, str> {
    scalar_text(value).unwrap_or_else(|| {
        let mut text = String::new();
        go_format::value(value, &mut text);
        text.into()
    })
}

/// What a string on the right stands for.
enum Listed<'t> {
    Range(Scalar),
    Texts(Vec<Cow<'t, str>>),
}

impl<'t> Listed<'t> {
    /// None for JSON that is no list of strings.
    fn read(value: &'t Value, relation: Relation) -> Option<Self> {
        let (text, takes_only_json) = (value.as_str()?, matches!(relation, Relation::In | Relation::NotIn));
        if !takes_only_json && range(text, "-").is_some() {
            return Some(Self::Range(Scalar::new(value)));
        }
        match serde_json::from_str::<serde::de::IgnoredAny>(text) {
            Ok(_) => serde_json::from_str::<Option<_>>(text)
                .ok()
                .map(|texts| Self::Texts(texts.unwrap_or_default())),
            Err(_) => (!takes_only_json).then(|| Self::Texts(vec![text.into()])),
        }
    }
}

fn are_alike(a: &str, b: &str, budget: &Budget) -> Result<bool, LimitError> {
    Ok(is_like(a, b, budget)? || is_like(b, a, budget)?)
}

/// None if the right side lists nothing that can be searched.
fn is_among(
    left: &str,
    relation: Relation,
    right: &Value,
    budget: &Budget,
) -> Result<Option<bool>, LimitError> {
    Ok(match right {
        Value::Array(items) => Some(any(items, |item| are_alike(&text(item), left, budget))?),
        Value::String(pattern) if is_like(pattern, left, budget)? => Some(true),
        _ => match Listed::read(right, relation) {
            Some(Listed::Range(range)) => Some(range.accepts(&left.into(), budget)?),
            Some(Listed::Texts(texts)) => Some(texts.iter().any(|text| text == left)),
            None => None,
        },
    })
}

fn list_holds(
    left: &[Value],
    relation: Relation,
    right: &Value,
    budget: &Budget,
) -> Result<bool, LimitError> {
    let is_exact = matches!(relation, Relation::In | Relation::NotIn);
    let listed = match (left, right) {
        ([only], Value::String(right)) if text(only) == *right => Listed::Texts(vec![right.into()]),
        (_, Value::Array(items)) if is_exact && !items.iter().all(Value::is_string) => return Ok(false),
        (_, Value::Array(items)) => Listed::Texts(items.iter().map(text).collect()),
        (_, Value::Bool(_) | Value::Number(_))
            if matches!(relation, Relation::AnyIn | Relation::AnyNotIn) =>
        {
            Listed::Texts(vec![text(right)])
        }
        _ => match Listed::read(right, relation) {
            Some(listed) => listed,
            None => return Ok(false),
        },
    };
    // What is no number is neither in a range nor outside it.
    if let (Relation::AnyNotIn, Some((low, high))) =
        (relation, right.as_str().and_then(|text| range(text, "-")))
    {
        let outside = Scalar::new(&format!("{low}!-{high}").into());
        return any(left, |item| outside.accepts(&text(item).into(), budget));
    }
    let is_in = |item: &Value| match (&listed, text(item)) {
        (Listed::Range(range), item) => range.accepts(&item.into(), budget),
        (Listed::Texts(texts), item) if is_exact => budget.steps(texts.len()).map(|()| texts.contains(&item)),
        (Listed::Texts(texts), item) => any(texts, |text| are_alike(text, &item, budget)),
    };
    Ok(match relation {
        Relation::AnyIn => any(left, is_in)?,
        Relation::AllNotIn => !any(left, is_in)?,
        Relation::AllIn | Relation::In => all(left, is_in)?,
        _ => !all(left, is_in)?,
    })
}

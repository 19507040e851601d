//! Equality and order.

use std::any::Any;
use std::cmp::Ordering;

use stile_lang::{Budget, Limits};

use super::Value;
use crate::{Error, Result};

impl<'a> Value<'a> {
    /// CEL's `==`. Numbers of any types are compared by value, and other unlike types are unequal.
    pub fn equals(&self, other: &Self, budget: &Budget) -> Result<bool> {
        budget.step()?;
        Ok(match (self, other) {
            (Self::String(a), Self::String(b)) => same_bytes(a.as_bytes(), b.as_bytes(), budget)?,
            (Self::Bytes(a), Self::Bytes(b)) => same_bytes(a, b, budget)?,
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.value.equals(&b.value, budget)?,
            (Self::List(a), Self::List(b)) if a.len() == b.len() => {
                for (a, b) in a.iter().zip(b.iter()) {
                    if !a.equals(&b, budget)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Self::Map(a), Self::Map(b)) if a.len() == b.len() => {
                for (key, a) in a.iter() {
                    if !b.get(&key, budget)?.map_or(Ok(false), |b| a.equals(&b, budget))? {
                        return Ok(false);
                    }
                }
                true
            }
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Opaque(a), Self::Opaque(b)) => {
                budget.steps(a.steps_to_compare())?;
                a.equals(&**b as &dyn Any)
            }
            _ => self.order_of_scalars(other).flatten().is_some_and(Ordering::is_eq),
        })
    }

    /// The order of two values. Those that have none are [`Error::Unfit`].
    pub fn compare(&self, other: &Self, budget: &Budget) -> Result<Ordering> {
        let (a, b) = match (self, other) {
            (Self::String(a), Self::String(b)) => (a.as_bytes(), b.as_bytes()),
            (Self::Bytes(a), Self::Bytes(b)) => (&**a, &**b),
            _ => {
                budget.step()?;
                let order = self.order_of_scalars(other).ok_or(Error::Unfit)?;
                return order.ok_or_else(|| Error::failed("NaN cannot be ordered"));
            }
        };
        budget.scan(a.len().min(b.len()))?;
        Ok(a.cmp(b))
    }

    /// The outer option is none for types that cannot be compared, and the inner one for NaN.
    fn order_of_scalars(&self, other: &Self) -> Option<Option<Ordering>> {
        Some(Some(match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Timestamp(a), Self::Timestamp(b)) => a.unix_nanos().cmp(&b.unix_nanos()),
            (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Double(_), _) | (_, Self::Double(_)) => {
                return Some(self.as_double()?.partial_cmp(&other.as_double()?));
            }
            _ => self.whole_number()?.cmp(&other.whole_number()?),
        }))
    }

    /// A number of any type, as the nearest double.
    pub fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    /// A number of any type that has no fraction.
    pub fn whole_number(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Uint(number) => Some(number.into()),
            Self::Double(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        }
    }
}

fn same_bytes(a: &[u8], b: &[u8], budget: &Budget) -> Result<bool> {
    Ok(a.len() == b.len() && budget.scan(a.len()).map(|()| a == b)?)
}

/// Sorts items by keys that must all be of one type that has an order. Equal ones keep their places.
pub(crate) fn sort<'a, T>(items: &mut [T], key: impl Fn(&T) -> &Value<'a>, budget: &Budget) -> Result<()> {
    let Some(first) = items.first().map(&key) else { return Ok(()) };
    let rounds = items.len().ilog2() + 1;
    for other in items.iter().map(&key) {
        if other.type_name() != first.type_name() {
            return Err(Error::failed("what is sorted must all be of one type"));
        }
        // This pays for the comparisons beforehand, since an order that fails half way makes the sort panic.
        for _ in 0..rounds {
            other.compare(other, budget).map_err(|error| match error {
                Error::Unfit => {
                    Error::failed(format!("values of the type {} have no order", other.type_name()))
                }
                error => error,
            })?;
        }
    }
    let paid = Budget::new(Limits { steps: u64::MAX, ..budget.remaining() });
    items.sort_by(|a, b| key(a).compare(key(b), &paid).unwrap_or(Ordering::Equal));
    Ok(())
}

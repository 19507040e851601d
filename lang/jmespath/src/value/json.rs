//! Values to and from owned JSON.

use serde_json::{Map, Number, Value as Json};
use stile_lang::{Budget, LimitError, SourceDiagnostic, charge_json};

use super::{NOT_TEXT, Text, Value};
use crate::Error;

impl Value<'_> {
    /// A copy as JSON. Borrowed numbers stay as they are, and computed whole ones become integers.
    pub fn to_json(&self, budget: &Budget) -> Result<Json, Error> {
        let _depth = budget.descend()?;
        budget.allocate(size_of::<Json>())?;
        let copy =
            |text: &str| budget.scan(text.len()).and(budget.allocate(text.len())).map(|()| text.to_owned());
        Ok(match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Number(float) => Json::Number(number(*float).ok_or_else(|| {
                Error::Failed(SourceDiagnostic::new(
                    "the result holds an infinity or NaN, which JSON cannot express",
                ))
            })?),
            Self::Integer(integer) => Json::Number(integer.clone()),
            Self::Binary(_) => return Err(Error::Failed(SourceDiagnostic::new(NOT_TEXT))),
            Self::String(text) => Json::String(copy(text)?),
            Self::List(built) => {
                built.parts.iter().map(|item| item.to_json(budget)).collect::<Result<_, _>>()?
            }
            Self::Object(built) => {
                let mut members = Map::new();
                for (key, value) in &built.parts {
                    members.insert(copy(key)?, value.to_json(budget)?);
                }
                Json::Object(members)
            }
            Self::Json(json) => charge_json(json, budget).map(|()| (*json).clone())?,
        })
    }

    /// Takes over JSON that a function has decoded.
    pub(crate) fn from_decoded(json: Json, budget: &Budget) -> Result<Self, LimitError> {
        let share = |text: String| budget.allocate(text.len()).map(|()| Text::Shared(text.into()));
        Ok(match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) if !number.is_f64() => Self::Integer(number),
            Json::Number(number) => Self::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => Self::String(share(text)?),
            Json::Array(items) => {
                Self::try_list(items.into_iter().map(|item| Self::from_decoded(item, budget)), budget)?
            }
            Json::Object(members) => Self::try_object::<LimitError>(
                members.into_iter().map(|(key, value)| Ok((share(key)?, Self::from_decoded(value, budget)?))),
                budget,
            )?,
        })
    }
}

fn number(float: f64) -> Option<Number> {
    // Past 2^53 the integer is made from the float's shortest digits, as Go would write it.
    let whole = match float.abs() {
        _ if float.fract() != 0.0 => None,
        ..9e15 => Some(float as i64),
        _ => float.to_string().parse().ok(),
    };
    whole.map_or_else(|| Number::from_f64(float), |whole| Some(whole.into()))
}

/// Spells the numbers of a literal as computed ones are spelt, so that `1.0` gives 1.
pub(crate) fn normalize_numbers(json: &mut Json) {
    match json {
        Json::Number(written) => {
            if let Some(normal) = written.as_f64().filter(|_| written.is_f64()).and_then(number) {
                *written = normal;
            }
        }
        Json::Array(items) => {
            for item in items {
                normalize_numbers(item);
            }
        }
        Json::Object(members) => {
            for member in members.values_mut() {
                normalize_numbers(member);
            }
        }
        Json::Null | Json::Bool(_) | Json::String(_) => {}
    }
}

//! Values from JSON, and back.

use serde_json::{Number, Value as Json};
use stile_lang::go_time::RFC3339_NANO;
use stile_lang::{Budget, LimitError, MAX_JSON_DEPTH, go_base64};

use super::{List, Map, MapBuilder, Value};
use crate::library::duration_text;
use crate::{Error, Result};

impl<'a> From<&'a Json> for Value<'a> {
    fn from(json: &'a Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => of_a_number(number),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::List(List::Json(items)),
            Json::Object(members) => Self::Map(Map::Json(members)),
        }
    }
}

/// A number with no fraction is an `int`, however it is written.
fn of_a_number(number: &Number) -> Value<'static> {
    if let Some(whole) = number.as_i64() {
        return Value::Int(whole);
    }
    let double = Value::Double(number.as_f64().unwrap_or_default());
    double.whole_number().and_then(|whole| whole.try_into().ok()).map_or(double, Value::Int)
}

impl Value<'_> {
    /// A copy of a document that does not outlive the evaluation.
    pub fn copy_of(json: &Json, budget: &Budget) -> Result<Self> {
        Self::copy_with(json, of_a_number, budget)
    }

    /// A copy of a document as Go decodes it, in which every number is a double.
    pub fn decoded(json: &Json, budget: &Budget) -> Result<Self> {
        Self::copy_with(json, |number| Value::Double(number.as_f64().unwrap_or(f64::NAN)), budget)
    }

    /// A copy of a document, in which `number` gives each number its type.
    fn copy_with(json: &Json, number: fn(&Number) -> Value<'static>, budget: &Budget) -> Result<Self> {
        let copy = |json| Self::copy_with(json, number, budget);
        match json {
            Json::Null => Ok(Self::Null),
            Json::Bool(truth) => Ok((*truth).into()),
            Json::Number(written) => Ok(number(written)),
            Json::String(text) => Self::string(text, budget),
            Json::Array(items) => Self::list(items.iter().map(copy), budget),
            Json::Object(members) => {
                let mut map = MapBuilder::default();
                for (key, member) in members {
                    map.insert(Self::string(key, budget)?, copy(member)?, budget)?;
                }
                Ok(map.finish(None))
            }
        }
    }

    /// The value as JSON, in the forms of protobuf: bytes in Base64, and times as text. An optional stands for what it
    /// holds, or for null.
    pub fn to_json(&self, budget: &Budget) -> Result<Json> {
        self.to_json_within(MAX_JSON_DEPTH, budget)
    }

    fn to_json_within(&self, levels: usize, budget: &Budget) -> Result<Json> {
        budget.step()?;
        budget.allocate(size_of::<Json>())?;
        let below = || levels.checked_sub(1).ok_or_else(|| budget.exceed(LimitError::Depth));
        let formless = || Error::failed(format!("this {} cannot be written as JSON", self.type_name()));
        let copy =
            |text: &str| budget.scan(text.len()).and(budget.allocate(text.len())).map(|()| text.to_owned());
        Ok(match self {
            Self::Null | Self::Optional(None) => Json::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Int(number) => (*number).into(),
            Self::Uint(number) => (*number).into(),
            // Go writes 2.0 as 2, which a field for whole numbers takes.
            Self::Double(number) => match Number::from_f64(*number).ok_or_else(formless)? {
                number if let Value::Int(whole) = of_a_number(&number) => whole.into(),
                number => number.into(),
            },
            Self::String(text) => copy(text)?.into(),
            Self::Bytes(bytes) => copy(&go_base64::encode(bytes))?.into(),
            Self::List(list) => {
                let levels = below()?;
                list.iter().map(|item| item.to_json_within(levels, budget)).collect::<Result<_>>()?
            }
            Self::Map(map) => {
                let levels = below()?;
                let member = |(key, value): (Value<'_>, Value<'_>)| {
                    let key = key.as_str().ok_or_else(|| Error::failed("a key in JSON must be a string"))?;
                    Ok((copy(key)?, value.to_json_within(levels, budget)?))
                };
                Json::Object(map.iter().map(member).collect::<Result<_>>()?)
            }
            Self::Optional(Some(present)) => present.value.to_json_within(levels, budget)?,
            Self::Timestamp(time) => time.utc().format(RFC3339_NANO).into(),
            Self::Duration(nanoseconds) => duration_text(*nanoseconds).into(),
            Self::Type(name) => (*name).into(),
            Self::Opaque(value) => copy(&value.text().ok_or_else(formless)?)?.into(),
        })
    }
}

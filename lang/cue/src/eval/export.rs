//! Turns concrete values into JSON.

use num_traits::ToPrimitive;
use serde_json::{Map, Number, Value as Json};
use stile_lang::charge_json;
use stile_lang::go_base64;

use super::Evaluator;
use super::error::Outcome;
use super::value::Value;
use crate::number::{Decimal, Rounding};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldOrder {
    /// The order that `cue export` gives.
    Exported,
    /// Whichever order is cheapest.
    Any,
}

impl<'a> Evaluator<'a> {
    /// Converts a value to JSON. The value must have been validated, which rules out cycles.
    pub(crate) fn export(&self, value: Value<'a>, order: FieldOrder) -> Outcome<'a, Json> {
        self.export_forced(value, order).map_err(|fault| match value {
            Value::Node(node) => fault.at(node.span(), node),
            _ => fault,
        })
    }

    fn export_forced(&self, value: Value<'a>, order: FieldOrder) -> Outcome<'a, Json> {
        let value = self.force(value)?;
        let size = value.as_bytes().map_or(0, <[u8]>::len);
        self.budget.scan(size)?;
        self.budget.allocate(size_of::<Json>() + size)?;
        Ok(match value {
            Value::Null => Json::Null,
            Value::Bool(flag) => flag.into(),
            Value::Int(small) => small.into(),
            Value::Decimal(number) => self.json_number(number)?.into(),
            Value::String(text) => text.into(),
            Value::Bytes(bytes) => go_base64::encode(bytes).into(),
            Value::Array(items) => {
                items.iter().try_for_each(|item| charge_json(item, self.budget))?;
                items.into()
            }
            Value::Object(members) => {
                self.budget.allocate(members.keys().map(|key| size_of::<String>() + key.len()).sum())?;
                members.values().try_for_each(|member| charge_json(member, self.budget))?;
                members.clone().into()
            }
            _ => self.export_composite(value, order)?,
        })
    }

    fn export_composite(&self, value: Value<'a>, order: FieldOrder) -> Outcome<'a, Json> {
        let _depth = self.descend()?;
        if let Some(items) = self.items(value)? {
            let mut array = Vec::new();
            for item in items.iter(self) {
                array.push(self.export(item, order)?);
            }
            return Ok(array.into());
        }
        let members =
            if order == FieldOrder::Any { self.members(value)? } else { self.ordered_members(value)? };
        let mut object = Map::with_capacity(members.len());
        for (key, member) in members {
            self.budget.allocate(size_of::<String>() + key.len())?;
            object.insert(key.to_owned(), self.export(member, order)?);
        }
        Ok(object.into())
    }

    /// A float becomes the nearest binary one, as it would in whatever read the JSON. An int stays exact.
    fn json_number(&self, number: &Decimal) -> Outcome<'a, Number> {
        self.budget.steps(number.cost())?;
        let converted = if number.is_int {
            number.whole(Rounding::Floor).to_u64().map(Number::from)
        } else {
            Number::from_f64(number.to_f64()).filter(|float| number.is_zero() || float.as_f64() != Some(0.0))
        };
        converted.ok_or_else(|| {
            self.beyond("the number does not fit the 64 bits of a result; interpolate it to keep its digits")
        })
    }
}

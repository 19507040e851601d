//! Values as text and as JSON.

use std::borrow::Cow;

use serde_json::Value as Json;
use stile_lang::{Budget, LimitError, SourceDiagnostic, charge_json, go_format, go_time};

use super::{Repr, Value};
use crate::number;

impl<'a> Value<'a> {
    /// The texts that a test of this value looks at: what Go's `%v` prints, and for a whole number that this
    /// gives an exponent, its digits too. Undefined is the empty string.
    pub fn spellings(
        &self,
        budget: &Budget,
    ) -> Result<impl Iterator<Item = Cow<'a, str>> + use<'a>, LimitError> {
        let digits = match &self.0 {
            Repr::Json(Json::Number(number)) if !number.is_f64() => {
                number.as_f64().filter(|size| size.abs() >= 1e6).map(|_| number.to_string())
            }
            Repr::Count(_) => None,
            _ => self.as_number().and_then(go_format::whole_digits),
        };
        Ok(digits.map(Cow::Owned).into_iter().chain([self.to_text(budget)?]))
    }

    /// A copy as JSON. Undefined is left out of a list, and is null anywhere else.
    pub fn to_json(&self, budget: &Budget) -> Result<Json, SourceDiagnostic> {
        budget.step()?;
        budget.allocate(size_of::<Json>())?;
        Ok(match &self.0 {
            Repr::Undefined => Json::Null,
            Repr::Json(json) => {
                charge_json(json, budget)?;
                (*json).clone()
            }
            Repr::Bool(flag) => (*flag).into(),
            Repr::Count(count) => (*count).into(),
            Repr::Number(number) => number::to_json(*number).ok_or_else(|| {
                SourceDiagnostic::new("the result is NaN or infinite, which JSON cannot hold")
            })?,
            Repr::Text(text) => copy(text, budget)?.into(),
            Repr::Date(date) => date.time.format(go_time::RFC3339_NANO).into(),
            Repr::List { items, .. } => {
                budget.steps(items.len())?;
                let defined = items.iter().filter(|item| !item.is_undefined());
                defined.map(|item| item.to_json(budget)).collect::<Result<_, _>>()?
            }
            Repr::Map { members, .. } => members
                .iter()
                .map(|(name, member)| Ok((copy(name, budget)?, member.to_json(budget)?)))
                .collect::<Result<_, SourceDiagnostic>>()?,
        })
    }

    pub(crate) fn to_text(&self, budget: &Budget) -> Result<Cow<'a, str>, LimitError> {
        budget.step()?;
        Ok(match (&self.0, self.as_bool()) {
            (Repr::Json(Json::String(text)), _) => text.into(),
            (_, Some(flag)) => if flag { "true" } else { "false" }.into(),
            _ => {
                let mut text = String::new();
                self.write(&mut text, budget)?;
                text.into()
            }
        })
    }

    fn write(&self, out: &mut String, budget: &Budget) -> Result<(), LimitError> {
        match &self.0 {
            Repr::Undefined => Ok(()),
            Repr::Json(json) => charge_json(json, budget).map(|()| go_format::value(json, out)),
            Repr::Bool(flag) => append(&flag.to_string(), out, budget),
            Repr::Number(number) => append(&go_format::float(*number), out, budget),
            Repr::Count(count) => append(&count.to_string(), out, budget),
            Repr::Date(date) => append(&date.time.to_string(), out, budget),
            Repr::Text(text) => append(text, out, budget),
            Repr::List { items, .. } => {
                append("[", out, budget)?;
                for (index, item) in items.iter().enumerate() {
                    append(if index > 0 { " " } else { "" }, out, budget)?;
                    item.write(out, budget)?;
                }
                append("]", out, budget)
            }
            Repr::Map { members, .. } => {
                append("map[", out, budget)?;
                for (index, (name, member)) in members.iter().enumerate() {
                    for part in [if index > 0 { " " } else { "" }, name, ":"] {
                        append(part, out, budget)?;
                    }
                    member.write(out, budget)?;
                }
                append("]", out, budget)
            }
        }
    }
}

fn append(text: &str, out: &mut String, budget: &Budget) -> Result<(), LimitError> {
    budget.scan(text.len())?;
    budget.allocate(text.len())?;
    out.push_str(text);
    Ok(())
}

fn copy(text: &str, budget: &Budget) -> Result<String, LimitError> {
    let mut out = String::new();
    append(text, &mut out, budget).map(|()| out)
}

//! The built-in functions.

use stile_lang::Budget;
use stile_lang::go_time::{RFC3339, Time};

use super::Scope;
use crate::ast::{Expr, Function};
use crate::error::{Cause, Outcome};
use crate::value::{Date, Value};

/// The layouts that `date` reads. Seconds may have a fraction in any of them.
const DATE_LAYOUTS: [&str; 12] = [
    RFC3339,
    "2006-01-02",
    "2006-01-02 15:04",
    "2006-01-02 15:04:05",
    "2006-01-02 15:04:05-07:00",
    "2006-01-02T15Z0700",
    "2006-01-02T15:04Z0700",
    "2006-01-02T15:04:05Z0700",
    "Mon Jan _2 15:04:05 2006",
    "Mon Jan _2 15:04:05 MST 2006",
    "Mon Jan 02 15:04:05 -0700 2006",
    "3:04PM",
];

/// Trying one layout takes about this many steps.
const STEPS_PER_LAYOUT: usize = 10;

impl<'a> Scope<'_, 'a> {
    pub(super) fn call(&self, function: Function, argument: &'a Expr) -> Outcome<Value<'a>> {
        let value = self.evaluate(argument)?;
        let refuse = |wanted| Cause::Expected(wanted, value.kind()).at(argument.span);
        let length = || {
            let absent = (value.is_null() || value.is_undefined()).then_some(0);
            absent.or(value.size()).ok_or_else(|| refuse("a length needs a list, a map or a string"))
        };
        Ok(match function {
            Function::IsDefined => Value::boolean(!value.is_undefined()),
            Function::IsUndefined => Value::boolean(value.is_undefined()),
            Function::Length => Value::count(length()?),
            Function::IsEmpty => Value::boolean(length()? == 0),
            Function::IsNotEmpty => Value::boolean(length()? != 0),
            Function::Date => {
                let text = value.as_str().ok_or_else(|| refuse("`date` needs a string"))?;
                let unreadable =
                    Cause::Fixed("this is not a date in a known form, such as 2006-01-02T15:04:05Z");
                Value::date(date(text, self.budget)?.ok_or(unreadable.at(argument.span))?)
            }
        })
    }
}

fn date(text: &str, budget: &Budget) -> Outcome<Option<Date>> {
    for layout in DATE_LAYOUTS {
        budget.steps(STEPS_PER_LAYOUT)?;
        budget.scan(text.len())?;
        if let Ok(time) = Time::parse(layout, text) {
            return Ok(Some(Date { time, names_utc: text.ends_with('Z') || text.contains("UTC") }));
        }
    }
    Ok(None)
}

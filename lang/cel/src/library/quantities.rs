//! Kubernetes' `quantity`.

use std::any::Any;

use bigdecimal::{BigDecimal, ToPrimitive, Zero};
use stile_lang::Budget;
use stile_lang::quantity::{Format, Quantity};

use super::arguments::{opaque, order_of, parsed_string};
use crate::function::Context;
use crate::{Error, Function, Opaque, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("quantity", (1, 1), |arguments, context| {
        let unreadable = || Error::failed("the string is not a quantity, such as 500m or 1.5Gi");
        kept(parse(arguments, context.budget)?.ok_or_else(unreadable)?, context.budget)
    }),
    Function::global("isQuantity", (1, 1), |a, c| Ok(parse(a, c.budget)?.is_some().into())),
    Function::global("sign", (1, 1), |a, c| Ok(Value::Int(amount(a, c)?.cmp(&BigDecimal::zero()) as i64))),
    Function::method("isInteger", (0, 0), |a, c| Ok(integer(amount(a, c)?).is_some().into())),
    Function::method("asInteger", (0, 0), |a, c| {
        let unfit = || Error::failed("the quantity has a fraction, or is outside the range of int");
        integer(amount(a, c)?).map(Value::Int).ok_or_else(unfit)
    }),
    Function::method("asApproximateFloat", (0, 0), |a, c| {
        Ok(Value::Double(amount(a, c)?.to_f64().unwrap_or(f64::NAN)))
    }),
    Function::method("add", (1, 1), |a, c| combine(a, c, |left, right| left + right)),
    Function::method("sub", (1, 1), |a, c| combine(a, c, |left, right| left - right)),
    Function::method("compareTo", (1, 1), |a, c| Ok(Value::Int(order_of::<Quantity>(a, c.budget)? as i64))),
    Function::method("isLessThan", (1, 1), |a, c| Ok(order_of::<Quantity>(a, c.budget)?.is_lt().into())),
    Function::method("isGreaterThan", (1, 1), |a, c| Ok(order_of::<Quantity>(a, c.budget)?.is_gt().into())),
];

/// What one operation costs. An amount can have some hundreds of digits.
const STEPS: usize = 32;
const BYTES: usize = 256;

impl Opaque for Quantity {
    fn type_name(&self) -> &'static str {
        "kubernetes.Quantity"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn steps_to_compare(&self) -> usize {
        STEPS
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}

fn parse(arguments: &[Value<'_>], budget: &Budget) -> Result<Option<Quantity>> {
    let text = parsed_string(arguments, budget)?;
    budget.steps(STEPS)?;
    Ok(Quantity::parse(text))
}

fn kept<'a>(quantity: Quantity, budget: &Budget) -> Result<Value<'a>> {
    Value::opaque(quantity, BYTES, budget)
}

fn amount<'v>(arguments: &'v [Value<'_>], context: &Context<'_, '_>) -> Result<&'v BigDecimal> {
    let quantity: &Quantity = opaque(arguments, 0)?;
    context.budget.steps(STEPS)?;
    Ok(quantity.amount())
}

fn integer(amount: &BigDecimal) -> Option<i64> {
    amount.to_i64().filter(|_| amount.is_integer())
}

fn combine<'a>(
    arguments: &[Value<'a>],
    context: &Context<'a, '_>,
    operate: fn(&Quantity, &Quantity) -> Quantity,
) -> Result<Value<'a>> {
    let left = opaque(arguments, 0)?;
    context.budget.steps(STEPS)?;
    let result = match arguments {
        [_, Value::Int(right)] => operate(left, &Quantity::new((*right).into(), Format::Exponent)),
        _ => operate(left, opaque(arguments, 1)?),
    };
    kept(result, context.budget)
}

//! The functions of CEL itself, apart from conversions and times.

use super::arguments::two_strings;
use crate::function::Context;
use crate::{Error, Function, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("size", (1, 1), size),
    Function::method("size", (0, 0), size),
    Function::global("matches", (2, 2), matches).with_regex(),
    Function::method("matches", (1, 1), matches).with_regex(),
    Function::method("contains", (1, 1), |arguments, context| {
        let (text, part) = two_strings(arguments)?;
        context.budget.scan(text.len() + part.len())?;
        Ok(text.contains(&**part).into())
    }),
    Function::method("startsWith", (1, 1), |arguments, context| {
        let (text, part) = two_strings(arguments)?;
        context.budget.scan(part.len())?;
        Ok(text.starts_with(&**part).into())
    }),
    Function::method("endsWith", (1, 1), |arguments, context| {
        let (text, part) = two_strings(arguments)?;
        context.budget.scan(part.len())?;
        Ok(text.ends_with(&**part).into())
    }),
];

fn size<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    Ok(Value::from(match arguments {
        [Value::String(text)] => context.budget.scan(text.len()).map(|()| text.chars().count())?,
        [Value::Bytes(bytes)] => bytes.len(),
        [Value::List(list)] => list.len(),
        [Value::Map(map)] => map.len(),
        _ => return Err(Error::Unfit),
    }))
}

fn matches<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (text, pattern) = two_strings(arguments)?;
    Ok(context.regex(pattern)?.is_match(text, context.budget)?.into())
}

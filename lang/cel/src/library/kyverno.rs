//! Kyverno's small libraries: users, times, chance and `listObjToMap`.

use fastrand::Rng;

use super::arguments::{one_string, parsed_string};
use super::conversions::STEPS_PER_TIME;
use super::lists::unfit_item;
use crate::function::Context;
use crate::{Error, Function, MapBuilder, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("parseServiceAccount", (1, 1), parse_service_account),
    Function::global("time.now", (0, 0), |_, context| Value::timestamp(context.host.now().into())),
    Function::global("time.truncate", (2, 2), |arguments, _| match *arguments {
        [Value::Timestamp(time), Value::Duration(unit)] => Value::timestamp(time.truncate(unit)),
        _ => Err(Error::Unfit),
    }),
    Function::global("time.toCron", (1, 1), |arguments, context| {
        let [Value::Timestamp(time)] = arguments else { return Err(Error::Unfit) };
        context.budget.steps(STEPS_PER_TIME)?;
        Value::string(&time.cron(), context.budget)
    }),
    Function::global("random", (0, 1), random),
    Function::global("listObjToMap", (4, 4), lists_to_map),
];

/// For a user that is no service account, both parts are empty.
fn parse_service_account<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (user, budget) = (parsed_string(arguments, context.budget)?, context.budget);
    let account = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
    let (namespace, name) = account.unwrap_or_default();
    Value::map(
        [("Name", Value::string(name, budget)?), ("Namespace", Value::string(namespace, budget)?)],
        budget,
    )
}

fn random<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let pattern = if arguments.is_empty() { "[0-9a-z]{8}" } else { one_string(arguments)? };
    let example =
        context.regex(pattern)?.example(&mut Rng::with_seed(context.host.seed()), context.budget)?;
    Value::string(&example, context.budget)
}

/// Pairs one field of each item of the first list with one field of the item beside it in the second.
fn lists_to_map<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::List(keys), Value::List(values), key_name @ Value::String(_), value_name @ Value::String(_)] =
        arguments
    else {
        return Err(Error::Unfit);
    };
    if keys.len() != values.len() {
        return Err(Error::failed("the two lists must have the same size"));
    }
    let field = |item: Value<'a>, name| match item {
        Value::Map(map) => Ok(map.get(name, context.budget)?.unwrap_or_default()),
        other => Err(unfit_item("a map", &other)),
    };
    let mut map = MapBuilder::default();
    for (keyed, valued) in keys.iter().zip(values.iter()) {
        let key @ Value::String(_) = field(keyed, key_name)? else {
            return Err(Error::failed(
                "each item of the first list must have a string in the field for the key",
            ));
        };
        map.insert(key, field(valued, value_name)?, context.budget)?;
    }
    Ok(map.finish(None))
}

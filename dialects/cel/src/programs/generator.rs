//! Kyverno's `generator.Apply`. It only notes what is wanted.

use std::sync::Arc;

use stile_cel::{Error, Function, Result, Value};
use stile_engine::model::{Address, Intent};

use super::inputs::Inputs;
use super::stored::{self, Given};
use crate::normalized::Environment;

const NAMES: [&str; 2] = ["generator.Apply", "generator.apply"];

/// The functions, if the policy has them. A Namespaced policy may leave out the namespace.
pub(super) fn functions(environment: &Environment) -> Vec<Function> {
    let arity = (if environment.is_namespaced { 1 } else { 2 }, 2);
    NAMES
        .into_iter()
        .filter(|_| environment.generates)
        .map(|name| Function::global_of_host(name, arity))
        .collect()
}

pub(super) fn is_apply(name: &str) -> bool {
    NAMES.contains(&name)
}

pub(super) fn apply<'a>(inputs: &Inputs<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
    let (namespace, objects) = match arguments {
        [objects @ Value::List(_)] => {
            (inputs.view.call.policy.namespace.as_deref().unwrap_or_default(), objects)
        }
        [Value::String(namespace), objects @ Value::List(_)] => (&**namespace, objects),
        _ => return Err(Error::Unfit),
    };
    for Given { object, is_stored } in stored::objects(inputs, objects)? {
        let object = Arc::new(object);
        let (own, address) = (Address::of(&object), Address { namespace, ..Address::of(&object) });
        let intent = match is_stored {
            true if own == address => continue,
            true => Intent::copy(address, object.clone()),
            false => Intent::create(address, serde_json::Value::clone(&object)),
        };
        inputs.intents.borrow_mut().push(intent.map_err(Error::failed)?);
    }
    Ok(Value::Bool(true))
}

//! Tells the objects that an expression has looked up from those that it has built.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;
use stile_cel::{Result, Value};
use stile_engine::model::{Address, member, same_value};

use super::inputs::Inputs;

/// An object that an expression gives.
pub(super) struct Given {
    pub(super) object: Json,
    /// Whether the object is just as a look-up has found it. It then says its kind, even if it is from a list.
    pub(super) is_stored: bool,
}

/// The objects in a value, which may be a list, a list of the API server, or a list of those.
pub(super) fn objects(inputs: &Inputs<'_>, value: &Value<'_>) -> Result<Vec<Given>> {
    let (budget, mut stored, mut seen) =
        (inputs.view.call.budget, HashMap::<_, Vec<_>>::new(), HashSet::new());
    for reply in
        inputs.replies.borrow().iter().copied().filter(|reply| seen.insert(std::ptr::from_ref(*reply)))
    {
        let objects = list_items(reply).unwrap_or(std::slice::from_ref(reply));
        budget.steps(1 + objects.len())?;
        for object in objects {
            let Address { namespace, name, .. } = Address::of(object);
            stored.entry((namespace, name)).or_default().push((object, reply));
        }
    }
    let whole = value.to_json(budget)?;
    let parts = whole.as_array().map_or(std::slice::from_ref(&whole), Vec::as_slice);
    let given =
        parts.iter().flat_map(|part| list_items(part).unwrap_or(std::slice::from_ref(part))).map(|object| {
            let Address { namespace, name, .. } = Address::of(object);
            match stored.get(&(namespace, name)).into_iter().flatten().find(|(it, _)| same_value(it, object))
            {
                Some((object, reply)) => Given { object: typed(object, reply), is_stored: true },
                None => Given { object: object.clone(), is_stored: false },
            }
        });
    Ok(given.collect())
}

/// The items of a list of the API server, each with its kind.
pub(crate) fn typed_items(list: &Json) -> impl Iterator<Item = Json> {
    list_items(list).into_iter().flatten().map(|item| typed(item, list))
}

fn list_items(value: &Json) -> Option<&[Json]> {
    let is_list = member(value, "kind").as_str().is_some_and(|kind| kind.ends_with("List"));
    member(value, "items").as_array().filter(|_| is_list).map(Vec::as_slice)
}

/// The items of a built-in kind's list do not say their kind.
fn typed(object: &Json, reply: &Json) -> Json {
    let Address { api_version, kind, .. } = Address::of(reply);
    let types = [("apiVersion", api_version), ("kind", kind.strip_suffix("List").unwrap_or(kind))];
    let types = types.into_iter().map(|(key, text)| (key.to_owned(), text.into()));
    types.chain(object.as_object().cloned().unwrap_or_default()).collect()
}

//! Strategic merge. It works on a copy of the members that it touches, since a merge reorders lists, and
//! several may undo each other's reordering. Only the difference reaches the object.

mod anchors;
mod difference;
mod keys;
mod patch;

use serde_json::{Map, Value};
use stile_lang::{Budget, charge_json};

use crate::patch::Edit;
use crate::trace::Notes;
pub(crate) use anchors::Overlay;
use anchors::{Miss, Place};
pub(crate) use keys::Shape;
pub(crate) use patch::{DIRECTIVE, MergeError};

/// The edits that merge each overlay in turn. One whose conditions do not hold is passed over.
pub(crate) fn edits<'o>(
    object: &Value,
    overlays: impl Iterator<Item = &'o Overlay> + Clone,
    shape: &Shape,
    budget: &Budget,
    notes: Option<&Notes>,
) -> Result<Vec<Edit>, MergeError> {
    let mut touched: Vec<&str> = Vec::new();
    for overlay in overlays.clone() {
        let Overlay::Map { conditions, members } = overlay else {
            return Err(MergeError::Misfit { path: "a merge".to_owned(), cause: "must be a map".to_owned() });
        };
        touched.extend(
            conditions.iter().map(|each| each.key.as_str()).chain(members.iter().map(|each| &*each.key)),
        );
    }
    touched.sort_unstable();
    touched.dedup();
    let mut copy = Map::new();
    for (key, value) in touched.iter().filter_map(|key| Some((*key, object.get(key)?))) {
        charge_json(value, budget)?;
        copy.insert(key.to_owned(), value.clone());
    }
    let mut copy = Value::Object(copy);
    for overlay in overlays {
        match overlay.settle(Place { value: Some(&copy), shape, is_in_place: false, budget, notes }) {
            Ok(Some(patch)) => {
                notes.iter().for_each(|notes| notes.hit());
                patch.merge_into(&mut copy, shape, budget)?;
            }
            Ok(None) | Err(Miss::Local | Miss::Global) => {}
            Err(Miss::Limit(limit)) => return Err(limit.into()),
        }
    }
    let mut edits = Vec::new();
    for key in touched {
        difference::member(
            &mut String::new(),
            key,
            object.get(key),
            copy.get_mut(key).map(Value::take),
            &mut edits,
        );
    }
    Ok(edits)
}

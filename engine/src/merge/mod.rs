//! Strategic merge. It works on a copy of the members that it touches, since a merge reorders lists, and
//! several may undo each other's reordering. Only the difference reaches the object.

mod anchors;
mod difference;
mod extent;
mod patch;

use serde_json::Value;
use stile_api::schema::Schema;
use stile_lang::Budget;

use crate::patch::Edit;
use crate::trace::Notes;
pub(crate) use anchors::Overlay;
use anchors::{Miss, Place};
use extent::Extent;
pub(crate) use patch::{DIRECTIVE, MergeError};

/// The edits that merge each overlay in turn. One whose conditions do not hold is passed over.
pub(crate) fn edits<'o>(
    object: &Value,
    overlays: impl Iterator<Item = &'o Overlay> + Clone,
    shape: &Schema,
    budget: &Budget,
    notes: Option<&Notes>,
) -> Result<Vec<Edit>, MergeError> {
    let mut extent = Extent::Members(Vec::new());
    for overlay in overlays.clone() {
        if !matches!(overlay, Overlay::Map { .. }) {
            return Err(MergeError::Misfit { path: "a merge".to_owned(), cause: "must be a map".to_owned() });
        }
        extent.add_members(overlay, budget)?;
    }
    let mut copy = extent.copy(object, budget)?;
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
    difference::within(&mut String::new(), &extent, object, copy, &mut edits);
    Ok(edits)
}

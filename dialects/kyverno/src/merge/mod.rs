//! Strategic merge. It works on a copy of the members that it touches, so only the difference reaches the object,
//! and a loop of merges copies each member once.
//!
//! `settle` tests an [`AnchoredPatch`] against the object, which leaves a `plain_patch`. That is merged into the
//! [`Draft`], and `diff` turns the draft into edits.

mod anchored_patch;
mod diff;
mod extent;
mod identity;
mod list;
mod plain_patch;
mod settle;
mod shape;

use serde_json::{Map, Value};
use stile_engine::object::patch::Edit;
use stile_engine::step::{Notes, Stop};
use stile_lang::Budget;

use crate::variables::Fill;
use extent::Extent;
use plain_patch::MergeError;
use settle::{Miss, Target};

pub(crate) use anchored_patch::AnchoredPatch;
pub(crate) use plain_patch::DIRECTIVE;
pub(crate) use shape::Shape;

/// What some merges in a row have made of an object, which must not change meanwhile.
pub(crate) struct Draft<'d> {
    shape: Shape,
    budget: &'d Budget,
    notes: Option<&'d Notes>,
    extent: Extent,
    copy: Value,
}

impl<'d> Draft<'d> {
    pub(crate) fn new(shape: Shape, budget: &'d Budget, notes: Option<&'d Notes>) -> Self {
        Self { shape, budget, notes, extent: Extent::default(), copy: Map::new().into() }
    }

    /// Merges one patch into the draft, unless its conditions do not hold. An error is blamed on `field`.
    pub(crate) fn merge(
        &mut self,
        object: &Value,
        anchored: &AnchoredPatch,
        fill: Fill<'_>,
        field: &str,
    ) -> Result<(), Stop> {
        let Self { shape, budget, notes, .. } = *self;
        if !matches!(anchored, AnchoredPatch::Map { .. }) {
            return Err(Stop::failed(field, "a merge must be a map"));
        }
        self.extent.widen(anchored, object, &mut self.copy, shape, budget)?;
        let patch = match anchored.settle(Target { value: Some(&self.copy), shape, fill, budget, notes }) {
            Ok(Some(patch)) => patch,
            Ok(None) | Err(Miss::Local | Miss::Global) => return Ok(()),
            Err(Miss::Stop(stop)) => return Err(stop),
        };
        if let Some(notes) = notes {
            notes.hit();
        }
        match patch.merge_into(&mut self.copy, budget) {
            Ok(_) => Ok(()),
            Err(MergeError::Limit(limit)) => Err(limit.into()),
            Err(misfit) => Err(Stop::failed(field, misfit)),
        }
    }

    /// The edits that turn the object into the draft.
    pub(crate) fn into_edits(self, object: &Value) -> Vec<Edit> {
        let mut edits = Vec::new();
        diff::within(&mut String::new(), &self.extent, object, self.copy, &mut edits);
        edits
    }
}

//! Tells an update that takes finalizers away and does nothing else.

use super::{FINALIZERS, Housekeeping, METADATA_BOOKKEEPING, agree_but_for, finalizers, member};
use crate::session::Session;
use crate::values::metadata_text;

/// None for any other update.
pub(super) fn of(session: &Session<'_>) -> Option<Housekeeping> {
    // Most objects have none, and then the old one need not be parsed.
    session.request.old_object.filter(|old| old.get().contains("\"finalizers\""))?;
    let (old, new) = (session.old_object().ok()??, session.subject.root());
    let (before, after) = (finalizers(&old), finalizers(new));
    let ignored = [&METADATA_BOOKKEEPING[..], &[FINALIZERS]].concat();
    // Compared in order, which is one pass however many there are.
    let mut remaining = before.iter();
    let only_removes = after.len() < before.len()
        && after.iter().all(|kept| remaining.any(|finalizer| finalizer == kept))
        && agree_but_for(&old, new, &["metadata"])
        && agree_but_for(member(&old, "metadata"), member(new, "metadata"), &ignored);
    let is_being_deleted = metadata_text(&old, &["deletionTimestamp"]).is_some();
    only_removes.then_some(Housekeeping::FinalizerRemoval { is_being_deleted })
}

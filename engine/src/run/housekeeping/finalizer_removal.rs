//! Tells an update that takes finalizers away and does nothing else.

use super::Housekeeping;
use crate::model::{items, member, metadata_text};
use crate::object::guards::{FINALIZERS, METADATA_BOOKKEEPING, agree_but_for};
use crate::run::Session;

/// The removal of finalizers that an update makes, or none if it does anything else.
pub(super) fn of(session: &Session<'_>) -> Option<Housekeeping> {
    only_removes(session, FINALIZERS).then(|| Housekeeping::FinalizerRemoval {
        is_being_deleted: metadata_text(session.admitted.root(), &["deletionTimestamp"]).is_some(),
    })
}

/// Whether all that an update does is to take items from this list of the metadata.
pub(super) fn only_removes(session: &Session<'_>, list: &str) -> bool {
    // Many objects have no such list, and then the old one need not be parsed.
    let may_have_it = session.request.old_object.is_some_and(|old| old.get().contains(list));
    let Some(Ok(Some(old))) = may_have_it.then(|| session.old_object()) else { return false };
    let new = session.admitted.root();
    let [before, after] = [&old, new].map(|object| items(member(member(object, "metadata"), list)));
    let ignored = [&METADATA_BOOKKEEPING[..], &[list]].concat();
    // Compared in order, which is one pass however many there are.
    let mut remaining = before.iter();
    after.len() < before.len()
        && after.iter().all(|kept| remaining.any(|item| item == kept))
        && agree_but_for(&old, new, &["metadata"])
        && agree_but_for(member(&old, "metadata"), member(new, "metadata"), &ignored)
}

//! Reinvocation: the API server calls a mutating webhook again if the object has changed since, and does not say so.
//! A rule that appends would then append twice.
//!
//! So the first reply to a CREATE leaves a note in `metadata.uid`. The API server empties that field before admission
//! and fills it in after the last mutation. No client can forge the note, it reaches whichever replica gets the second
//! call, and it is never stored.

mod changes;
mod first_call;
mod places;
mod preparation;

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};

use super::Decision;
use crate::model::{Operation, Request};

pub(super) use first_call::{FirstCall, Trial};

impl Decision<'_> {
    /// Ends a patch that changes something with the note, if there is anything to note.
    pub(crate) fn leave_note(&mut self, note: &FirstCall, request: &Request<'_>) {
        if !note.is_empty() && !self.patch.is_empty() && can_carry_a_note(request) {
            let path = PointerBuf::from_tokens(["metadata", "uid"]);
            self.patch.push(PatchOperation::Add(AddOperation { path, value: note.text().into() }));
        }
    }
}

/// Whether `metadata.uid` is free for the note. What is not stored gets no uid of its own, and in a Binding the field
/// says which Pod is meant.
fn can_carry_a_note(request: &Request<'_>) -> bool {
    request.is_from_an_api_server
        && request.operation == Operation::Create
        && request.sub_resource.is_empty()
        && !request.is_core("Binding")
        && !matches!(request.kind.group.as_str(), "authentication.k8s.io" | "authorization.k8s.io")
}

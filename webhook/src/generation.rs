//! `/generation`: has the API server start a new generation of a policy whose annotations alone are changing.
//!
//! `kubectl wait` and GitOps tools trust a `Ready` of the current generation, and the API server starts a new one only
//! for a change outside `metadata`. It compares before it prunes, so a field that no CRD declares is such a change, and
//! is not stored.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use stile_api::kinds::REVISION_FIELD;
use stile_engine::run::Decision;

use crate::error::{CallError, internal};
use crate::review::Review;

pub(crate) fn answer(body: &[u8]) -> Result<Vec<u8>, CallError> {
    let mut rest = String::new();
    let review = Review::parse(body, &mut rest).map_err(CallError::Malformed)?;
    // A CRD that prunes nothing keeps the field, so its value must differ each time.
    let value = review.request.uid.to_string().into();
    let mut decision = Decision::default();
    decision
        .patch
        .push(PatchOperation::Add(AddOperation { path: PointerBuf::from_tokens([REVISION_FIELD]), value }));
    review.reply(&decision, 403).map_err(internal)
}

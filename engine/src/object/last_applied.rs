//! Keeps an annotation that holds a JSON copy of the object in step with the patches to the object.
//! `kubectl apply` compares a manifest with such a copy, to tell which fields its user has dropped.

use json_patch::jsonptr::Pointer;
use serde_json::Value;
use stile_lang::Budget;

use super::AdmittedObject;
use super::guards::{Earlier, Repeats};
use super::patch::{Action, Document, Edit, Mark, PatchOptions, STRICT};
use crate::model::{Operation, Request, YieldSignal, hold, metadata_text, parse_text};

/// The annotation in which `kubectl apply` keeps its copy of an object.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Edits as a rule made them, with negative indexes and missing parents still to be worked out.
pub(crate) type Replay = Vec<(Edit, PatchOptions)>;

/// The copy of the object in the annotation, with the edits that have been replayed on it.
pub(crate) struct LastApplied<'a> {
    request: &'a Request<'a>,
    /// The annotation before any replay.
    original: String,
    /// The parsed annotation. None once it has turned out not to be JSON, or an edit has failed on it.
    copy: Option<Document>,
}

impl<'a> LastApplied<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        admitted: &AdmittedObject<'_>,
        yield_signal: Option<&YieldSignal>,
    ) -> Self {
        let original = metadata_text(admitted.root(), &["annotations", LAST_APPLIED]).unwrap_or_default();
        let copy = parse_text(original)
            .ok()
            .filter(Value::is_object)
            .inspect(|copy| hold(yield_signal, copy))
            .map(Document::new);
        Self { request, original: original.to_owned(), copy }
    }

    pub(crate) fn is_following(&self) -> bool {
        self.copy.is_some()
    }

    /// Makes all of the edits on the copy or none of them, and says whether it made them.
    pub(crate) fn replay(&mut self, edits: &Replay, budget: &Budget) -> bool {
        let Some(copy) = &mut self.copy else { return false };
        let mark = copy.mark();
        let mut succeeded =
            edits.iter().all(|(edit, options)| edit.clone().apply(copy, *options, budget).is_ok());
        // Unless the client has just written the copy anew, it holds the earlier insertions too.
        if succeeded && self.request.operation == Operation::Update {
            succeeded = Repeats::find(copy, mark, self.request.schema(), Earlier::Anything, budget)
                .is_ok_and(|repeats| repeats.take_back(copy, mark, budget).is_ok());
        }
        if !succeeded {
            copy.undo_to(mark);
        }
        succeeded
    }

    /// Takes back the edits at and under a path, which were left out of the object.
    pub(crate) fn take_back(&mut self, path: &str) {
        if let (Some(copy), Ok(path)) = (&mut self.copy, Pointer::parse(path)) {
            copy.undo_within(Mark::default(), path);
        }
    }

    pub(crate) fn give_up(&mut self) {
        self.copy = None;
    }

    /// Writes the copy into the annotation, unless the object no longer has annotations.
    pub(crate) fn write_back(self, admitted: &mut AdmittedObject<'_>) {
        let Some(copy) = self.copy else { return };
        let text = if copy.mark() == Mark::default() {
            self.original
        } else {
            let (mut copy, _) = copy.into_parts();
            copy.sort_all_objects();
            copy.to_string()
        };
        if !admitted.root().pointer("/metadata/annotations").is_some_and(Value::is_object) {
            return;
        }
        let key = json_patch::jsonptr::Token::new(LAST_APPLIED);
        let edit = Edit {
            path: format!("/metadata/annotations/{}", key.encoded()),
            action: Action::Add(text.into()),
        };
        // Only a copy past the limits of a rule can fail, and then the annotation stays as it is.
        let _ = edit.apply(&mut admitted.document, STRICT, &Budget::default());
    }
}

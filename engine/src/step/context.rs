//! What a step can do.

use serde_json::Value;
use stile_api::schema::Schema;

use super::{Call, CompiledCondition, Stop, View, attach};
use crate::model::{Diagnostic, GroupVersionKind, Intent, SYNTHETIC_REFS, SyntheticRefs};
use crate::object::patch::{Document, Edit, EditError, Mark, PatchOptions};
use crate::object::{AdmittedObject, Replay};

/// All that one attempt at a step can read and change. The engine undoes the attempt if the step stops.
pub struct StepContext<'c, 'o> {
    /// All that is known apart from the object.
    pub call: Call<'c>,
    /// The name of the step's rule, or else its field.
    pub rule_name: &'c str,
    /// The condition of the step's rule, which has held for the object under review.
    pub when: Option<&'c CompiledCondition>,
    /// Whether an update may keep the violations of the stored object.
    pub tolerance: Tolerance,
    /// The kind of the object, if that is the target of a background rule and not the request's.
    pub target_kind: Option<&'c GroupVersionKind>,
    pub(crate) admitted: &'c mut AdmittedObject<'o>,
    /// The edits so far, if they are to be made on the last-applied copy too.
    pub(crate) replay: Option<Replay>,
    pub(crate) warnings: Vec<String>,
    pub(crate) excused: Vec<Diagnostic>,
    pub(crate) intents: Vec<Intent>,
}

/// Whether a check that can tell one violation from another lets an update keep those of the stored object.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// The rule's own setting decides.
    AsWritten,
    /// The update may keep the violations, whatever the rule says.
    Always,
    /// The update may not keep the violations, whatever the rule says.
    Never,
}

impl StepContext<'_, '_> {
    /// The object, as the rules have left it so far.
    pub fn object(&self) -> &Value {
        self.admitted.root()
    }

    /// Kubernetes' schema for the kind of the object.
    pub fn schema(&self) -> &'static Schema {
        let GroupVersionKind { group, version, kind } = self.target_kind.unwrap_or(&self.call.request.kind);
        Schema::of_kind(group, version, kind)
    }

    /// The call and the object, for reading.
    pub fn view(&self) -> View<'_> {
        View::new(self.call, self.admitted.root())
    }

    /// The journal of the changes to the object.
    pub fn document(&self) -> &Document {
        &self.admitted.document
    }

    /// The object before any rule ran. It is parsed again, which the rule is charged for.
    pub fn object_as_sent(&self) -> Result<Option<Value>, Stop> {
        self.call.budget.scan(self.call.request.admitted_object().map_or(0, |text| text.get().len()))?;
        Ok(self.admitted.as_arrived())
    }

    /// Changes the object. After an error the step must stop, since a part of the edit may have been made.
    pub fn apply(&mut self, edit: Edit, options: PatchOptions) -> Result<(), EditError> {
        if let Some(replay) = &mut self.replay
            && !(self.admitted.shows_synthetic_refs() && edit.path.split('/').nth(1) == Some(SYNTHETIC_REFS))
        {
            replay.push((edit.clone(), options));
        }
        self.admitted.apply(edit, options, self.call.budget)
    }

    /// Takes back the step's own changes since `mark`. A dialect that patches the last-applied copy must not use it.
    pub fn undo_to(&mut self, mark: Mark) {
        self.admitted.document.undo_to(mark);
    }

    /// Puts these related objects into the object, for a dialect that has `syntheticRefs`.
    pub fn attach(&mut self, refs: SyntheticRefs) -> Result<(), Stop> {
        attach(self.admitted, self.call, refs)
    }

    /// Tells the client something, if this attempt is the one that counts.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Records a write that a background rule wants. The step must have charged for building it.
    pub fn want(&mut self, intent: Intent) {
        self.intents.push(intent);
    }

    /// Records an error in a part of the step, which goes on without that part.
    pub fn excuse(&mut self, error: Diagnostic) {
        self.excused.push(error);
    }
}

//! The traits that a dialect implements. A step and a predicate each have a normalized form and a compiled one.

use std::any::Any;
use std::fmt::Debug;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{CompiledCondition, Compiler, Outcome, StepContext, Stop, View};
use crate::model::{Mismatch, Mode};

/// A step as its interrupter has rendered it. Its programs are still text.
pub trait NormalizedStep: Any + Debug + Send + Sync {
    /// Compiles the step, and tells the compiler what it reads. Where it gives none, it has recorded an error.
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>>;

    /// The step for `stile render` and for a status, without credentials.
    fn to_json(&self) -> Value;

    /// Whether the step came from one of its dialect's templates, so that the policy's status shows it.
    fn is_from_a_template(&self) -> bool {
        false
    }

    /// The modes in which the step acts, if its policy is enforced. A dialect may have its own way to only audit.
    fn modes(&self) -> Vec<Mode> {
        vec![Mode::Enforce]
    }

    /// Whether the step's own conditions hold only in this namespace, or in others that they list.
    fn names_namespace(&self, _namespace: &str) -> bool {
        false
    }
}

/// A step of a mutation or of a check, ready to run.
pub trait Step: Send + Sync {
    /// Runs the step on one request. It may be undone and run again, so it must have no effect outside `context`.
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop>;

    /// The field of the policy to blame for an error that has no place of its own, if that is not the rule's.
    fn field(&self) -> Option<&str> {
        None
    }

    /// What the engine must know of the step in order to guard the object.
    fn properties(&self) -> Properties {
        Properties::default()
    }

    /// Whether a failure of this check would deny the request. If not, an error in its rule does not either.
    fn is_enforced(&self, _view: &View<'_>) -> Result<bool, Stop> {
        Ok(true)
    }
}

/// What a step may do, as far as its syntax tells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Properties {
    /// Whether the step makes a JSON patch. A merge says what a list is to be, but a patch can add an item twice.
    pub has_json_patch: bool,
    /// Whether the step may find the items that it changes by what they are, and not by a fixed index.
    pub seeks_items: bool,
    /// Whether the step also changes the templates of the controllers that its rule lists beside Pods.
    pub patches_templates: bool,
    /// Whether the step may write into `syntheticRefs`.
    pub writes_synthetic_refs: bool,
    /// Whether the step is a lock, which denies every update that its rule's conditions let through to it.
    pub denies_the_update: bool,
    /// Whether the step can tell the violations of an update from those of the stored object.
    pub tells_violations_apart: bool,
    /// Whether the step denies whatever its policy selects. An error in it then costs only the message.
    pub only_denies: bool,
    /// Whether the step has no use for what a waiver grants, so that such a waiver has its rule skipped like any other.
    pub ignores_grants: bool,
    /// Whether the step is a mutation that runs after all the others of its tier, since it is about their result.
    pub runs_last: bool,
}

impl Properties {
    /// The properties of a rule that has both steps.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            has_json_patch: self.has_json_patch || other.has_json_patch,
            seeks_items: self.seeks_items || other.seeks_items,
            patches_templates: self.patches_templates || other.patches_templates,
            writes_synthetic_refs: self.writes_synthetic_refs || other.writes_synthetic_refs,
            denies_the_update: self.denies_the_update || other.denies_the_update,
            tells_violations_apart: self.tells_violations_apart || other.tells_violations_apart,
            only_denies: self.only_denies || other.only_denies,
            ignores_grants: self.ignores_grants || other.ignores_grants,
            runs_last: self.runs_last || other.runs_last,
        }
    }
}

/// A dialect's own test on a request, as its interrupter has rendered it.
pub trait NormalizedPredicate: Any + Debug + Send + Sync {
    /// Compiles the test, and tells the compiler what it reads. Where it gives none, it has recorded an error.
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Predicate>>;

    /// The test for `stile render` and for a status.
    fn to_json(&self) -> Value;

    /// Whether the test holds only in this namespace, or in others that it lists.
    fn names_namespace(&self, _namespace: &str) -> bool {
        false
    }
}

/// A dialect's own test on a request, ready to run.
pub trait Predicate: Send + Sync {
    /// Whether the test holds.
    fn holds(&self, view: &View<'_>) -> Result<bool, Stop>;

    /// What made the test come out as `holds`, worded for one who wanted it to hold. `stile explain` shows that.
    fn mismatch(&self, holds: bool, view: &View<'_>) -> Option<Mismatch>;

    /// The field of the policy to blame when the test cannot be run.
    fn field(&self) -> Option<&str> {
        None
    }

    /// Whether some object can make the test end in an error, short of a limit.
    fn can_fail(&self) -> bool {
        true
    }

    /// Conditions of the engine's own that all hold wherever the test does. The webhook entries select by them.
    fn implied(&self) -> Vec<CompiledCondition> {
        Vec::new()
    }

    /// The versions of a kind that the test holds for in particular. One that it does not spell out can be found only
    /// by trying the `known` version.
    fn versions_of(&self, _group: &str, _kind: &str, _known: &str) -> Vec<String> {
        Vec::new()
    }
}

impl Serialize for dyn NormalizedStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl Serialize for dyn NormalizedPredicate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

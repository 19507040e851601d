//! An update that takes finalizers away and does nothing else. Refusing it for a fault that the stored object
//! has too would strand the object, and admitting every such update would let anyone unlock one.

use stile_api::normalized::Operation;

use super::{FINALIZERS, agree_but_for, finalizers, member};
use crate::policy::CompiledRule;
use crate::session::Session;
use crate::steps::CheckStep;
use crate::values::metadata_text;
use crate::{CompiledPolicy, Input, Mismatch, Stage, Usage};

/// An update that only removes finalizers.
#[derive(Clone, Copy)]
pub(crate) struct FinalizerRemoval {
    pub(crate) is_being_deleted: bool,
}

/// Whether a check is skipped for such an update.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exemption {
    Never,
    /// The check reads the operation, so it is one of content only if it would refuse a CREATE of the object too.
    IfCreationFails,
    Always,
}

impl FinalizerRemoval {
    /// None for any other request.
    pub(crate) fn of(session: &Session<'_>) -> Option<Self> {
        // Most objects have none, and then the old one need not be parsed.
        let had_any = |old: crate::JsonText<'_>| old.get().contains("\"finalizers\"");
        if session.request.operation != Operation::Update || !session.request.old_object.is_some_and(had_any)
        {
            return None;
        }
        let (old, new) = (session.old_object().ok()??, session.subject.root());
        let (before, after) = (finalizers(&old), finalizers(new));
        let bookkeeping = [FINALIZERS, "generation", "managedFields", "namespace", "resourceVersion"];
        // Compared in order, which is one pass however many there are.
        let mut remaining = before.iter();
        let only_removes = after.len() < before.len()
            && after.iter().all(|kept| remaining.any(|finalizer| finalizer == kept))
            && agree_but_for(&old, new, &["metadata"])
            && agree_but_for(member(&old, "metadata"), member(new, "metadata"), &bookkeeping);
        only_removes.then(|| Self { is_being_deleted: metadata_text(&old, &["deletionTimestamp"]).is_some() })
    }

    /// Whether none of a policy's rules is to run in this call, so that not even its conditions are tested.
    pub(crate) fn exempts_policy(self, stage: Stage, policy: &CompiledPolicy) -> bool {
        let mutates =
            !self.is_being_deleted && stage == policy.mutation_stage() && !policy.mutations.is_empty();
        let is_exempt = |rule| self.exemption(policy, rule) == Exemption::Always;
        !mutates && (stage == Stage::Mutate || policy.checks.iter().all(is_exempt))
    }

    /// Why a rule was skipped, for the trace.
    pub(crate) fn mismatch() -> Mismatch {
        Mismatch::new("the request", "an update that only removes finalizers", "any other")
    }

    pub(crate) fn exemption(self, policy: &CompiledPolicy, rule: &CompiledRule<CheckStep>) -> Exemption {
        // A condition on the requester says whom a check of content is for, so `when` is left out here.
        let content = [&policy.select_usage, &rule.usage];
        let depends_on = |input| content.iter().any(|usage| usage.depends_on(input, &[]));
        let checks_content = (depends_on(Input::Object) || depends_on(Input::Images))
            && !depends_on(Input::OldObject)
            && !depends_on(Input::Requester)
            && !rule.steps.iter().any(CheckStep::denies_the_update);
        // An invalid policy must not strand an object.
        if matches!(rule.steps.last(), Some(CheckStep::Fail(_))) {
            Exemption::Always
        } else if content.into_iter().chain([&rule.when_usage]).any(names_finalizers) {
            Exemption::Never
        } else if self.is_being_deleted {
            Exemption::Always
        } else if !checks_content || !rule.operations.contains(&Operation::Create) {
            Exemption::Never
        } else if depends_on(Input::Operation) || rule.when_usage.depends_on(Input::Operation, &[]) {
            Exemption::IfCreationFails
        } else {
            Exemption::Always
        }
    }
}

/// A check that is about finalizers is there for these very updates.
fn names_finalizers(usage: &Usage) -> bool {
    [Input::Object, Input::OldObject].into_iter().any(|input| usage.names(input, &["metadata", FINALIZERS]))
}

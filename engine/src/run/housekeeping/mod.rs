//! Requests that some rules are not run on. Refusing one for a fault that the stored object has too would strand a
//! workload, and admitting them all would be a way around the rules that are there for these very requests.

mod deletion;
mod finalizer_removal;
mod metadata_update;
mod scaling;

use super::Session;
use crate::model::{Input, Mismatch, Operation, Stage};
use crate::object::guards::FINALIZERS;
use crate::policy::{CompiledPolicy, CompiledRule, PolicySet};
pub(super) use deletion::{CONTROLLER_PREFIX, is_by_a_controller};
use metadata_update::MetadataUpdate;
use scaling::Scaling;

/// A request that keeps the cluster tidy, and that some rules are therefore not run on.
pub(crate) enum Housekeeping {
    /// An update that only removes finalizers.
    FinalizerRemoval { is_being_deleted: bool },
    /// An update that only scales a ReplicaSet down, as every rollout does.
    ReplicaSetScaleDown,
    /// Another update that winds a workload down, or that a Deployment makes to its ReplicaSet.
    Scaling(Scaling),
    /// An update of metadata alone, by one of Kubernetes' controllers, to take owners away or to tell a Pod its Node.
    Metadata(MetadataUpdate),
    /// Kubernetes removes an object whose end has been decided already.
    FinalDeletion,
    /// One of Kubernetes' controllers deletes an object.
    ControllerDeletion,
    /// The deletion of a Pod that an eviction asks for.
    Eviction,
}

/// Whether a check is skipped for a request.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exemption {
    Never,
    /// The check is skipped only if it would refuse a CREATE of the stored object.
    IfCreationFails,
    /// The check is skipped only if it would refuse an UPDATE that leaves the stored object as it is.
    IfUnchangedFails,
    Always,
}

impl Housekeeping {
    /// The housekeeping that a request does, or none for an ordinary request.
    pub(crate) fn of(session: &Session<'_>, set: &PolicySet) -> Option<Self> {
        match session.request.operation {
            Operation::Update => match finalizer_removal::of(session) {
                removal @ Some(Self::FinalizerRemoval { is_being_deleted: true }) => removal,
                removal => Scaling::of(session).or_else(|| MetadataUpdate::of(session, set)).or(removal),
            },
            Operation::Delete => deletion::of(session),
            Operation::Create | Operation::Connect => None,
        }
    }

    /// The housekeeping that an update of only labels, annotations and finalizers would be, were it a controller's.
    pub(crate) fn of_metadata_alone(session: &Session<'_>) -> Option<Self> {
        MetadataUpdate::within(session, &[FINALIZERS]).map(Self::Metadata)
    }

    /// Whether no rule at all may change or hold up the request, but for a check of finalizers.
    pub(crate) fn skips_mutations(&self) -> bool {
        matches!(self, Self::FinalizerRemoval { is_being_deleted: true } | Self::ReplicaSetScaleDown)
    }

    /// Whether none of a policy's rules is to run in this call, so that not even its conditions are tested.
    pub(crate) fn exempts_policy(&self, stage: Stage, policy: &CompiledPolicy) -> bool {
        let mutates =
            !self.skips_mutations() && stage == policy.mutation_stage() && !policy.mutations.is_empty();
        let is_exempt = |rule| self.exemption(policy, rule) == Exemption::Always;
        !mutates && (stage == Stage::Mutate || policy.checks.iter().all(is_exempt))
    }

    /// Why a rule was skipped, for the trace.
    pub(crate) fn mismatch(&self) -> Mismatch {
        let found = match self {
            Self::FinalizerRemoval { .. } => "an update that only removes finalizers",
            Self::ReplicaSetScaleDown => "an update that only scales a ReplicaSet down",
            Self::Scaling(_) => "an update that only scales an object which fails the check already",
            Self::Metadata(_) => "an update of only the metadata of an object which fails the check already",
            Self::FinalDeletion => "Kubernetes' own deletion of an object that is terminating or finished",
            Self::ControllerDeletion => {
                "a controller's deletion of an object that the rule would also deny on CREATE"
            }
            Self::Eviction => "an eviction",
        };
        Mismatch::new("the request", found, "any other")
    }

    pub(crate) fn exemption(&self, policy: &CompiledPolicy, rule: &CompiledRule) -> Exemption {
        let usages = [&policy.select_usage, &rule.when_usage, &rule.usage];
        let depends_on = |input| policy.depends_on(rule, input, &[]);
        let names = |keys: &[&str]| {
            let inputs = [Input::Object, Input::OldObject];
            usages.iter().any(|usage| inputs.into_iter().any(|input| usage.names(input, keys)))
        };
        let reads_entry = |(map, key): &(&str, String)| {
            names(&["metadata", map]) && policy.depends_on(rule, Input::Object, &["metadata", map, key])
        };
        let runs_on_creation = rule.operations.contains(&Operation::Create);
        // Nobody can tell what an invalid rule checks, and it must not hold up more than a valid one would.
        let is_of_content = runs_on_creation && (rule.is_placeholder() || checks_content(policy, rule));
        match self {
            _ if policy.normalized().semantics.is_the_api_servers => Exemption::Never,
            // An invalid policy must not strand an object.
            Self::FinalizerRemoval { .. } | Self::Metadata(_) if rule.is_placeholder() => Exemption::Always,
            // A check that is about these fields is there for these very updates.
            Self::FinalizerRemoval { .. } if names(&["metadata", FINALIZERS]) => Exemption::Never,
            Self::Scaling(scaling) if scaling.fields.iter().any(|field| names(field)) => Exemption::Never,
            Self::Metadata(update)
                if update.field.is_some_and(|field| names(&["metadata", field]))
                    || update.entries.iter().any(reads_entry) =>
            {
                Exemption::Never
            }

            Self::FinalizerRemoval { is_being_deleted: true }
            | Self::ReplicaSetScaleDown
            | Self::FinalDeletion => Exemption::Always,
            // Whoever drains a Node evicts everybody's Pods, so who may delete them says nothing about that.
            Self::Eviction if depends_on(Input::Requester) => Exemption::Always,
            Self::Eviction if !runs_on_creation => Exemption::Never,
            Self::Eviction if depends_on(Input::Operation) || depends_on(Input::OldObject) => {
                Exemption::IfCreationFails
            }
            Self::Eviction => Exemption::Always,
            Self::Scaling(_) | Self::Metadata(_) if checks_only_content(policy, rule) => {
                Exemption::IfUnchangedFails
            }
            _ if !is_of_content => Exemption::Never,
            Self::Scaling(_) | Self::Metadata(_) => Exemption::IfCreationFails,
            _ if depends_on(Input::Operation) => Exemption::IfCreationFails,
            _ => Exemption::Always,
        }
    }
}

/// Whether Kubernetes' own controllers may delete an object that fails the check at this field of a policy.
pub fn lets_controllers_delete(policy: &CompiledPolicy, field: &str) -> bool {
    let rule = policy.checks.iter().find(|rule| rule.field == field);
    rule.is_none_or(|rule| Housekeeping::ControllerDeletion.exemption(policy, rule) != Exemption::Never)
}

/// Whether a check judges what the object holds, and not who asks or what changes.
fn checks_content(policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
    // A condition on the requester says whom a check of content is for, so `when` is left out here.
    let depends_on = |input| [&policy.select_usage, &rule.usage].iter().any(|it| it.depends_on(input, &[]));
    (depends_on(Input::Object) || depends_on(Input::Images))
        && !depends_on(Input::OldObject)
        && !depends_on(Input::Requester)
        && !rule.properties.denies_the_update
        && !rule.is_placeholder()
}

/// Whether a check is one of content even if it runs only on UPDATE. One that goes by kinds and names alone is a lock.
fn checks_only_content(policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
    const CONTENT: [&[&str]; 4] =
        [&["spec"], &["data"], &["metadata", "annotations"], &["metadata", "labels"]];
    // A step that only denies leaves the judging to its policy's conditions. For any other, those merely select.
    let usage = if rule.properties.only_denies { &policy.select_usage } else { &rule.usage };
    checks_content(policy, rule)
        && (usage.depends_on(Input::Images, &[])
            || CONTENT.iter().any(|it| usage.depends_on(Input::Object, it)))
        && [Input::OldObject, Input::Requester].iter().all(|input| !rule.when_usage.depends_on(*input, &[]))
}

//! One call in progress: the object, what has been looked up for it, and how one rule runs on it.

mod attempts;
mod matching;
mod namespace;
mod rehearsal;
mod reinvocation;

use std::hash::RandomState;
use std::sync::Arc;

use json_patch::PatchOperation;
use serde_json::Value;
use stile_api::kinds::is_subresource_payload;

use super::{Budgets, Context, FirstCall, guard_rule, is_from_a_patched_template};
use crate::model::{
    Detail, Diagnostic, Input, Intent, MANAGED_FIELDS, Mismatch, Operation, Request, SyntheticRefs, Tenancy,
    hold, metadata_text,
};
use crate::object::patch::Mark;
use crate::object::{AdmittedObject, LAST_APPLIED, LastApplied, Replay, images_of};
use crate::policy::{CompiledPolicy, CompiledRule, CompiledWaiver, Policy, PolicySet};
use crate::step::{
    Call, CompiledCondition, LookupCache, Noted, Notes, Outcome, ParsedRequest, Tolerance, View, attach,
};

pub(crate) use rehearsal::Rehearsal;

const MANAGED_FIELDS_PATH: &[&str] = &["metadata", MANAGED_FIELDS];

/// The object of one call, and all that its rules share.
pub(crate) struct Session<'a> {
    pub(crate) request: &'a Request<'a>,
    /// The operation that rules see. It is the request's, unless a rule is being tried on another.
    pub(crate) operation: Operation,
    pub(crate) tolerance: Tolerance,
    /// What an earlier call for this write has noted.
    pub(crate) first_call: FirstCall,
    pub(crate) context: Context<'a>,
    pub(crate) admitted: AdmittedObject<'a>,
    budgets: Budgets<'a>,
    pub(crate) cache: LookupCache,
    set: &'a PolicySet,
    /// The warnings for the client. Whoever runs a rule takes them.
    pub(crate) warnings: Vec<String>,
    /// The errors that steps have gone on after. Whoever runs a rule takes them.
    pub(crate) excused: Vec<Diagnostic>,
    /// What the steps of a background rule want.
    pub(crate) intents: Vec<Intent>,
    /// Whether anything has gone on after a look-up that failed.
    pub(crate) lacks_an_answer: bool,
    /// What waivers grant the current rule.
    pub(crate) grants: Vec<&'a Value>,
    /// The notes of the current rule, while a full trace is being recorded.
    pub(crate) notes: Option<Notes>,
    parsed: ParsedRequest<'a>,
    /// The images of the object, with the moment in its history at which they were read.
    images: Option<(Mark, Result<Value, String>)>,
    last_applied: Option<LastApplied<'a>>,
    /// Each step draws the seed of its random values from this, by its number.
    seeds: RandomState,
    draws: u64,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        set: &'a PolicySet,
        context: Context<'a>,
    ) -> serde_json::Result<Self> {
        let notes = (context.detail == Detail::Full).then(Notes::default);
        let mut admitted = AdmittedObject::parse(request)?;
        hold(context.yield_signal, admitted.root());
        Ok(Self {
            request,
            operation: request.operation,
            tolerance: Tolerance::AsWritten,
            first_call: FirstCall::take_from(&mut admitted, request),
            context,
            admitted,
            budgets: Budgets::new(
                context.yield_signal,
                request.admitted_object().map_or(0, |raw| raw.get().len()),
            ),
            cache: LookupCache::default(),
            set,
            notes,
            grants: Vec::new(),
            warnings: Vec::new(),
            excused: Vec::new(),
            intents: Vec::new(),
            lacks_an_answer: false,
            parsed: ParsedRequest::new(context.yield_signal),
            images: None,
            last_applied: None,
            seeds: RandomState::new(),
            draws: 0,
        })
    }

    pub(crate) fn generate_name(&self) -> Option<String> {
        metadata_text(self.admitted.root(), &["generateName"])
            .filter(|_| self.request.name.is_empty())
            .map(Into::into)
    }

    /// Whether the policy's conditions hold on the object as it is now.
    pub(crate) async fn selects(&mut self, policy: &CompiledPolicy) -> Result<bool, Diagnostic> {
        if !self.passes_match(policy.normalized()) {
            return Ok(false);
        }
        self.start(
            policy.normalized(),
            policy.select_usage.reads(Input::Object, MANAGED_FIELDS_PATH),
            "spec",
        )?;
        let mut selected = Ok(true);
        for (condition, refs) in &policy.select {
            selected = self.holds(policy.normalized(), condition, *refs, condition.field()).await;
            if selected != Ok(true) {
                break;
            }
        }
        if selected.is_err() {
            // The conditions may have spent all that they had.
            self.budgets.start_rule(&policy.normalized().tenancy);
            if self.passes_match_in_the_cluster(policy).await == Ok(false) {
                return Ok(false);
            }
        }
        // Asked last, because most policies do not match, and then there is nothing to look up.
        if selected != Ok(false) && self.is_exempt_from(policy.normalized()).await {
            self.note(|_| {
                let (key, value) = policy.normalized().scope.exempt_label.as_ref()?;
                let value = format!("{value:?}");
                Some(Mismatch::new(format_args!("the Namespace's label {key}"), &value, &value).negated())
            });
            return Ok(false);
        }
        selected
    }

    async fn holds(
        &mut self,
        policy: &Policy,
        condition: &CompiledCondition,
        refs: SyntheticRefs,
        field: &str,
    ) -> Result<bool, Diagnostic> {
        let work = self.run_with_lookups(policy, field, |admitted, call| {
            attach(admitted, call, refs)?;
            let view = View::new(call, admitted.root());
            let holds = condition.holds(&view)?;
            if !holds {
                view.note(|view| condition.mismatch(false, view));
            }
            Ok(holds)
        });
        work.await
    }

    /// Whether a waiver's condition holds.
    pub(crate) async fn is_waived(
        &mut self,
        policy: &Policy,
        waiver: &CompiledWaiver,
    ) -> Result<bool, Diagnostic> {
        if waiver.usage.reads(Input::Object, MANAGED_FIELDS_PATH) {
            self.admitted.show_managed_fields(true).map_err(|cause| Diagnostic::new("spec", cause))?;
        }
        let work = self.run_with_lookups(policy, "spec", |admitted, call| {
            waiver.when.holds(&View::new(Call { notes: None, ..call }, admitted.root()))
        });
        work.await
    }

    /// Notes why a policy does not match, if a full trace is being recorded.
    pub(crate) fn note(&self, mismatch: impl FnOnce(&Self) -> Option<Mismatch>) {
        if let Some((notes, mismatch)) = self.notes.as_ref().and_then(|notes| Some((notes, mismatch(self)?)))
        {
            notes.overrule(mismatch);
        }
    }

    pub(crate) fn take_notes(&self) -> Noted {
        self.notes.as_ref().map(Notes::take).unwrap_or_default()
    }

    /// A copy of the object as it is now.
    pub(crate) fn snapshot(&mut self) -> Value {
        self.admitted.show_own_fields();
        self.admitted.root().clone()
    }

    /// Starts a rule, and says whether its own conditions hold.
    pub(crate) async fn enter(
        &mut self,
        compiled: &CompiledPolicy,
        rule: &CompiledRule,
    ) -> Result<bool, Diagnostic> {
        let policy = compiled.normalized();
        self.grants.clear();
        self.start(policy, rule.when_usage.reads(Input::Object, MANAGED_FIELDS_PATH), &rule.field)?;
        let is_matched = self.passes_match_in_the_cluster(compiled).await;
        let holds = match &rule.when {
            Some(when) if is_matched != Ok(false) => {
                self.holds(policy, when, rule.when_usage.synthetic_refs, &rule.field).await
            }
            _ => Ok(true),
        };
        // A look-up that has failed is nothing to a rule that is not for the object anyway.
        Ok(holds? && is_matched?)
    }

    /// Reads the object's images for a policy that is about to run. Its rules all see these, however they change the
    /// object.
    pub(crate) fn begin_policy(&mut self, reads_images: bool) {
        let mark = self.admitted.document.mark();
        if reads_images && self.images.as_ref().is_none_or(|(taken, _)| *taken != mark) {
            self.images = Some((mark, images_of(&self.request.kind.kind, self.admitted.root())));
        }
    }

    /// Runs a rule that has been entered, whole or not at all, and gives the paths that it changed.
    pub(crate) async fn mutate(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule,
    ) -> Result<Vec<String>, Diagnostic> {
        let last_applied = policy.normalized().semantics.patches_last_applied.then(|| {
            &*self.last_applied.get_or_insert_with(|| {
                LastApplied::new(self.request, &self.admitted, self.context.yield_signal)
            })
        });
        let mut replay = last_applied.is_some_and(LastApplied::is_following).then(Replay::new);
        let mark = self.admitted.document.mark();
        let paths = self.mutate_object(policy, rule, replay.as_mut()).await?;
        // A rule that changes its own result, as by a prefix, would do to the Pod what it has done to the template.
        if !paths.is_empty()
            && is_from_a_patched_template(self, rule)
            && Box::pin(self.would_act(policy, rule)).await
        {
            self.admitted.document.undo_to(mark);
            return Ok(Vec::new());
        }
        if let (Some(replay), Some(last_applied)) = (replay, &mut self.last_applied) {
            self.budgets.start_rule(&policy.normalized().tenancy);
            let replayed = self
                .budgets
                .run(&mut self.admitted, &rule.field, |_, budget| Ok(last_applied.replay(&replay, budget)))
                .await;
            if replayed != Ok(true) {
                last_applied.give_up();
            }
        }
        Ok(paths)
    }

    /// Runs a mutation on the object, whole or not at all, and leaves the last-applied copy alone.
    async fn mutate_object(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        replay: Option<&mut Replay>,
    ) -> Result<Vec<String>, Diagnostic> {
        let policy = policy.normalized();
        self.show_managed_fields(policy, rule.usage.reads(Input::Object, MANAGED_FIELDS_PATH), &rule.field)?;
        let mark = self.admitted.document.mark();
        let has_forked = policy.tenancy != Tenancy::Cluster
            && rule.properties.writes_synthetic_refs
            && self.admitted.fork_synthetic_refs();
        if let Err(diagnostic) = self.run_steps(policy, rule, replay).await {
            self.admitted.document.undo_to(mark);
            if has_forked {
                self.admitted.unfork_synthetic_refs();
            }
            return Err(diagnostic);
        }
        Ok(self.admitted.settle(mark))
    }

    /// Runs the steps of a mutation, and guards their result. After an error the caller undoes what they have done.
    async fn run_steps(
        &mut self,
        policy: &Policy,
        rule: &CompiledRule,
        mut replay: Option<&mut Replay>,
    ) -> Result<(), Diagnostic> {
        let mark = self.admitted.document.mark();
        for step in &rule.steps {
            let before = self.admitted.document.mark();
            match self.run_step(policy, rule, &**step, replay.as_deref_mut()).await? {
                Outcome::Done => {}
                Outcome::Skip => self.admitted.document.undo_to(before),
                _ => return Err(Diagnostic::new(&rule.field, "a mutation cannot fail the object")),
            }
        }
        guard_rule(self, policy, rule, mark).await?;
        self.budgets.keep_written(self.admitted.document.bytes_since(mark), &rule.field)
    }

    /// Overrules the rules on one member of a map. With `is_undone`, none of their work on it is left.
    pub(crate) fn correct(&mut self, path: &str, value: Value, is_undone: bool) {
        self.admitted.correct(path, Some(value).filter(|value| !value.is_null()));
        if let Some(last_applied) = self.last_applied.as_mut().filter(|_| is_undone) {
            last_applied.take_back(path);
        }
    }

    /// Ends a policy whose changes since `mark` can no longer be undone.
    pub(crate) fn end_mutations(&mut self, policy: &Policy, mark: Mark) {
        // What a policy of another dialect does to the annotation stands.
        self.last_applied.take_if(|_| {
            !policy.semantics.patches_last_applied
                && self.admitted.metadata_changed_since(mark, &["annotations", LAST_APPLIED])
        });
    }

    /// Runs a check that has been entered.
    pub(crate) async fn check(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
    ) -> Result<Outcome, Diagnostic> {
        self.show_managed_fields(
            policy.normalized(),
            rule.usage.reads(Input::Object, MANAGED_FIELDS_PATH),
            &rule.field,
        )?;
        for step in &rule.steps {
            let mark = self.admitted.document.mark();
            let result = self.run_step(policy.normalized(), rule, &**step, None).await;
            // A check has no business changing the object.
            self.admitted.document.undo_to(mark);
            match result {
                Ok(Outcome::Done) => {}
                Err(diagnostic) if rule.properties.only_denies => {
                    return Ok(Outcome::DenyUnexplained(diagnostic));
                }
                result => return result,
            }
        }
        match &rule.placeholder {
            Some(placeholder) => Err(Diagnostic::new(&rule.field, placeholder.message)),
            None => Ok(Outcome::Done),
        }
    }

    /// Whether an override keeps the rule from denying this request. One that cannot be tested does not.
    pub(crate) async fn only_audits_here(&mut self, policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
        let ([step, ..], policy) = (rule.steps.as_slice(), policy.normalized()) else {
            return false;
        };
        self.budgets.start_rule(&policy.tenancy);
        let is_enforced = self.run_with_lookups(policy, &rule.field, |admitted, call| {
            step.is_enforced(&View::new(call, admitted.root()))
        });
        matches!(is_enforced.await, Ok(false))
    }

    pub(crate) fn into_patch(mut self) -> serde_json::Result<Vec<PatchOperation>> {
        if let Some(last_applied) = self.last_applied {
            last_applied.write_back(&mut self.admitted);
        }
        self.admitted.into_patch()
    }

    /// The old object, if the request has one. It is parsed when first asked for.
    pub(crate) fn old_object(&self) -> Result<Option<Arc<Value>>, String> {
        Ok(self.parsed.old_object(self.request)?.cloned())
    }

    /// Whether the object or the old one has the labels that the policy's scope asks for, as the API
    /// server judges an `objectSelector`. It must be asked before any rule has run.
    pub(crate) fn has_labels_for(&mut self, policy: &Policy) -> bool {
        let passes = |object: &Value| policy.scope.object_labels.iter().all(|test| test.passes(object));
        let kind = &self.request.kind;
        // The payload of a subresource has no labels, which must not switch off a rule that names it.
        let is_named_payload = || is_subresource_payload(&kind.group, &kind.kind) && !policy.names_no_kind();
        // An old object that cannot be read must not be a way around the policy.
        passes(self.admitted.root())
            || is_named_payload()
            || self.old_object().map_or(true, |old| old.is_some_and(|old| passes(&old)))
    }

    /// Gives a rule its budget, and shows it the object as its dialect sees it.
    fn start(&mut self, policy: &Policy, reads_managed_fields: bool, field: &str) -> Result<(), Diagnostic> {
        self.budgets.start_rule(&policy.tenancy);
        self.admitted.show_synthetic_refs(policy.semantics.has_synthetic_refs.then_some(&policy.tenancy));
        self.show_managed_fields(policy, reads_managed_fields, field)
    }

    fn show_managed_fields(
        &mut self,
        policy: &Policy,
        are_read: bool,
        field: &str,
    ) -> Result<(), Diagnostic> {
        let shown = self.admitted.show_managed_fields(are_read && !policy.semantics.hides_managed_fields);
        shown.map_err(|cause| Diagnostic::new(field, cause))
    }
}

//! One call in progress: the object, what has been looked up for it, and how one rule runs on it.

mod again;
mod attempts;
mod rehearsal;
mod related;

use std::hash::RandomState;
use std::sync::Arc;

use json_patch::PatchOperation;
use serde_json::Value;
use stile_api::normalized::{Kinds, Operation, Policy, Reach};

use crate::compiler::Needs;
use crate::facts::{Facts, Parsed, Setting};
use crate::guards::Note;
use crate::lookup_cache::LookupCache;
use crate::meter::Meter;
use crate::mirror::{Mirror, Replay};
use crate::pace::hold;
use crate::patch::Mark;
use crate::policy::CompiledRule;
use crate::steps::{CheckStep, MutationStep, Test, Verdict};
use crate::subject::{MANAGED_FIELDS, Subject};
use crate::trace::{Mismatch, Noted, Notes};
use crate::values::metadata_text;
use crate::{CompiledPolicy, CompiledWaiver, Context, Detail, Input, Problem, Request, guards, variables};

pub(crate) use rehearsal::{Rehearsal, Tolerance};
pub(crate) use related::attach;

const MANAGED: &[&str] = &["metadata", MANAGED_FIELDS];

pub(crate) struct Session<'a> {
    pub(crate) request: &'a Request<'a>,
    /// The operation that rules see. It is the request's, unless a rule is being tried on another.
    pub(crate) operation: Operation,
    pub(crate) tolerance: Tolerance,
    /// What an earlier call for this write has noted.
    pub(crate) first_call: Note,
    pub(crate) context: Context<'a>,
    pub(crate) subject: Subject<'a>,
    meter: Meter<'a>,
    pub(crate) cache: LookupCache<'a>,
    /// For the client. Whoever runs a rule takes them.
    pub(crate) warnings: Vec<String>,
    /// Only while a full trace is being recorded.
    pub(crate) notes: Option<Notes>,
    parsed: Parsed<'a>,
    /// With the state of the object that they were taken from.
    images: Option<(Mark, Result<Value, String>)>,
    mirror: Option<Mirror<'a>>,
    /// Each step draws the seed of its random values from this, by its number.
    seeds: RandomState,
    draws: u64,
}

impl<'a> Session<'a> {
    pub(crate) fn new(request: &'a Request<'a>, context: Context<'a>) -> serde_json::Result<Self> {
        let notes = (context.detail == Detail::Full).then(Notes::default);
        let mut subject = Subject::parse(request)?;
        hold(context.pace, subject.root());
        Ok(Self {
            request,
            operation: request.operation,
            tolerance: Tolerance::AsWritten,
            first_call: Note::take_from(&mut subject, request),
            context,
            subject,
            meter: Meter::new(context.pace, request.subject().map_or(0, |raw| raw.get().len())),
            cache: LookupCache::new(context),
            notes,
            warnings: Vec::new(),
            parsed: Parsed::new(context.pace),
            images: None,
            mirror: None,
            seeds: RandomState::new(),
            draws: 0,
        })
    }

    pub(crate) fn generate_name(&self) -> Option<String> {
        metadata_text(self.subject.root(), &["generateName"])
            .filter(|_| self.request.name.is_empty())
            .map(Into::into)
    }

    /// Whether the policy's conditions hold on the object as it is now.
    pub(crate) async fn selects(&mut self, policy: &CompiledPolicy) -> Result<bool, Problem> {
        self.start(policy.normalized(), policy.select_usage.reads(Input::Object, MANAGED), "spec")?;
        let mut selected = Ok(true);
        for (test, needs) in &policy.select {
            selected = self.holds(policy.normalized(), test, *needs, test.field()).await;
            if selected != Ok(true) {
                break;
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
        test: &Test,
        needs: Needs,
        field: &str,
    ) -> Result<bool, Problem> {
        let work = self.run_asking(policy, field, |subject, setting| {
            attach(subject, setting, needs, field)?;
            let facts = Facts::new(setting, subject.root());
            let holds = test.holds(&facts)?;
            if !holds {
                facts.note(|facts| test.culprit(false, facts));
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
    ) -> Result<bool, Problem> {
        if waiver.usage.reads(Input::Object, MANAGED) {
            self.subject.show_managed_fields(true).map_err(|cause| Problem::new("spec", cause))?;
        }
        let work = self.run_asking(policy, "spec", |subject, setting| {
            waiver.when.holds(&Facts::new(Setting { notes: None, ..setting }, subject.root()))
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
        self.subject.show_own_fields();
        self.subject.root().clone()
    }

    /// Starts a rule, and says whether its own conditions hold.
    pub(crate) async fn enter<Step>(
        &mut self,
        policy: &Policy,
        rule: &CompiledRule<Step>,
    ) -> Result<bool, Problem> {
        self.start(policy, rule.when_usage.reads(Input::Object, MANAGED), &rule.field)?;
        match &rule.when {
            Some(when) => self.holds(policy, when, Needs::default(), &rule.field).await,
            None => Ok(true),
        }
    }

    /// Notes what the rules of a policy see of the object however they change it.
    pub(crate) fn begin_policy(&mut self, reads_images: bool) {
        let mark = self.subject.document.mark();
        if reads_images && self.images.as_ref().is_none_or(|(taken, _)| *taken != mark) {
            self.images = Some((mark, variables::images(&self.request.kind.kind, self.subject.root())));
        }
    }

    /// Runs a rule that has been entered, whole or not at all, and gives the paths that it changed.
    pub(crate) async fn mutate(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
    ) -> Result<Vec<String>, Problem> {
        let mirror = policy.normalized().mirror_annotation.as_deref().map(|annotation| {
            &*self.mirror.get_or_insert_with(|| {
                Mirror::new(annotation, self.request, &self.subject, self.context.pace)
            })
        });
        let mut replay = mirror.is_some_and(Mirror::is_following).then(Replay::new);
        let paths = self.mutate_object(policy, rule, replay.as_mut()).await?;
        if let (Some(replay), Some(mirror)) = (replay, &mut self.mirror) {
            self.meter.start_rule(&policy.normalized().reach);
            let replayed = self
                .meter
                .run(&mut self.subject, &rule.field, |_, budget| Ok(mirror.replay(&replay, budget)))
                .await;
            if replayed != Ok(true) {
                mirror.give_up();
            }
        }
        Ok(paths)
    }

    /// As [`Session::mutate`], but leaves the mirror alone.
    async fn mutate_object(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
        replay: Option<&mut Replay>,
    ) -> Result<Vec<String>, Problem> {
        let policy = policy.normalized();
        self.show_managed_fields(policy, rule.usage.reads(Input::Object, MANAGED), &rule.field)?;
        let mark = self.subject.document.mark();
        let has_forked = policy.reach != Reach::Cluster
            && rule.steps.iter().any(MutationStep::may_change_attachments)
            && self.subject.fork_attachments();
        if let Err(problem) = self.run_steps(policy, rule, replay).await {
            self.subject.document.undo_to(mark);
            if has_forked {
                self.subject.unfork_attachments();
            }
            return Err(problem);
        }
        Ok(self.subject.settle(mark))
    }

    /// After an error the caller undoes what they have done.
    async fn run_steps(
        &mut self,
        policy: &Policy,
        rule: &CompiledRule<MutationStep>,
        mut replay: Option<&mut Replay>,
    ) -> Result<(), Problem> {
        let mark = self.subject.document.mark();
        for step in &rule.steps {
            step.run(self, policy, &rule.field, replay.as_deref_mut()).await?;
        }
        guards::review_rule(self, policy, rule, mark).await?;
        self.meter.keep_written(self.subject.document.bytes_since(mark), &rule.field)
    }

    /// Overrules the rules on one member of a map. With `is_undone`, none of their work on it is left.
    pub(crate) fn correct(&mut self, path: &str, value: Value, is_undone: bool) {
        self.subject.correct(path, Some(value).filter(|value| !value.is_null()));
        self.mirror.iter_mut().filter(|_| is_undone).for_each(|mirror| mirror.take_back(path));
    }

    /// Ends a policy whose changes since `mark` can no longer be undone.
    pub(crate) fn end_mutations(&mut self, policy: &Policy, mark: Mark) {
        // What a policy that does not mirror does to the annotation stands.
        self.mirror.take_if(|mirror| {
            policy.mirror_annotation.is_none()
                && self.subject.metadata_changed_since(mark, &["annotations", mirror.annotation])
        });
    }

    /// Runs a rule that has been entered.
    pub(crate) async fn check(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule<CheckStep>,
    ) -> Result<Verdict, Problem> {
        self.show_managed_fields(policy.normalized(), rule.usage.reads(Input::Object, MANAGED), &rule.field)?;
        for step in &rule.steps {
            match step.run(self, policy.normalized(), rule).await? {
                Verdict::Pass => {}
                denial => return Ok(denial),
            }
        }
        Ok(Verdict::Pass)
    }

    /// Whether an override keeps the rule from denying this request. One that cannot be tested does not.
    pub(crate) async fn only_audits_here(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule<CheckStep>,
    ) -> bool {
        let ([CheckStep::Inspect(step), ..], policy) = (rule.steps.as_slice(), policy.normalized()) else {
            return false;
        };
        self.meter.start_rule(&policy.reach);
        let is_enforced = self.run_asking(policy, &rule.field, |subject, setting| {
            step.is_enforced(&Facts::new(setting, subject.root()))
        });
        matches!(is_enforced.await, Ok(false))
    }

    pub(crate) fn into_patch(mut self) -> serde_json::Result<Vec<PatchOperation>> {
        if let Some(mirror) = self.mirror {
            mirror.write_back(&mut self.subject);
        }
        self.subject.into_patch()
    }

    /// The old object, if the request has one. It is parsed when first asked for.
    pub(crate) fn old_object(&self) -> Result<Option<Arc<Value>>, String> {
        Ok(self.parsed.old_object(self.request)?.cloned())
    }

    /// Whether the object or the old one has the labels that the policy's scope asks for, as the API
    /// server judges an `objectSelector`. It must be asked before any rule has run.
    pub(crate) fn has_labels_for(&mut self, policy: &Policy) -> bool {
        let passes = |object: &Value| policy.scope.object_labels.iter().all(|test| test.passes(object));
        // The payload of a subresource has no labels, which must not switch off a rule that names it.
        let is_named_payload =
            || self.request.has_a_payload_of_its_own() && !matches!(policy.scope.kinds, Kinds::Any { .. });
        // An old object that cannot be read must not be a way around the policy.
        passes(self.subject.root())
            || is_named_payload()
            || self.old_object().map_or(true, |old| old.is_some_and(|old| passes(&old)))
    }

    fn start(&mut self, policy: &Policy, reads_managed_fields: bool, field: &str) -> Result<(), Problem> {
        self.meter.start_rule(&policy.reach);
        self.subject.show_attachments(Some(policy));
        self.show_managed_fields(policy, reads_managed_fields, field)
    }

    fn show_managed_fields(&mut self, policy: &Policy, are_read: bool, field: &str) -> Result<(), Problem> {
        let shown = self.subject.show_managed_fields(are_read && !policy.hides_managed_fields);
        shown.map_err(|cause| Problem::new(field, cause))
    }
}

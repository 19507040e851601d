//! One call in progress: the object, what has been looked up for it, and how one rule runs on it.

use std::sync::Arc;

use json_patch::PatchOperation;
use serde_json::Value;
use stile_api::normalized::{Policy, Reach, Related};

use crate::compiler::Needs;
use crate::memory::Memory;
use crate::meter::Meter;
use crate::mirror::{Mirror, Replay};
use crate::policy::CompiledRule;
use crate::steps::{CheckStep, MutationStep, Verdict};
use crate::subject::{Subject, metadata_mut, metadata_text, parse};
use crate::{CompiledPolicy, Context, Found, LookupError, ObjectQuery, Problem, Request, guards};

pub(crate) struct Session<'a> {
    pub(crate) request: &'a Request<'a>,
    pub(crate) context: Context<'a>,
    pub(crate) subject: Subject<'a>,
    pub(crate) meter: Meter<'a>,
    pub(crate) memory: Memory<'a>,
    old_object: Option<Arc<Value>>,
    mirror: Option<Mirror<'a>>,
    /// The attachments that have been looked up, with the error if that failed.
    attached: Vec<(Related, Option<LookupError>)>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(request: &'a Request<'a>, context: Context<'a>) -> serde_json::Result<Self> {
        Ok(Self {
            request,
            context,
            subject: Subject::parse(request)?,
            meter: Meter::new(context.pace, request.subject().map_or(0, |raw| raw.get().len())),
            memory: Memory::new(context.lookups),
            old_object: None,
            mirror: None,
            attached: Vec::new(),
        })
    }

    pub(crate) fn generate_name(&self) -> Option<String> {
        metadata_text(self.subject.root(), &["generateName"])
            .filter(|_| self.request.name.is_empty())
            .map(Into::into)
    }

    /// Whether the policy's conditions hold on the object as it is now.
    pub(crate) async fn selects(&mut self, policy: &CompiledPolicy) -> Result<bool, Problem> {
        self.start(policy.normalized());
        let request = self.request;
        let mut selected = Ok(true);
        for (test, needs) in &policy.select {
            selected = match self.attach(policy.normalized(), *needs, test.field()).await {
                Ok(()) => {
                    self.meter
                        .run(&mut self.subject, test.field(), |subject, budget| {
                            Ok(test.holds(request, subject.root(), budget))
                        })
                        .await
                }
                Err(problem) => Err(problem),
            };
            if selected != Ok(true) {
                break;
            }
        }
        // Asked last, because most policies do not match, and then there is nothing to look up.
        if selected != Ok(false) && self.is_exempt_from(policy.normalized()).await {
            return Ok(false);
        }
        selected
    }

    /// Runs a rule whole or not at all, and gives the paths that it changed.
    pub(crate) async fn mutate(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
    ) -> Result<Vec<String>, Problem> {
        let policy = policy.normalized();
        self.start(policy);
        let mark = self.subject.document.mark();
        let mirror = policy
            .mirror_annotation
            .as_deref()
            .map(|annotation| &*self.mirror.get_or_insert_with(|| Mirror::new(annotation, &self.subject)));
        let mut replay = mirror.is_some_and(Mirror::is_following).then(Replay::new);
        if policy.reach != Reach::Cluster && rule.steps.iter().any(MutationStep::may_change_attachments) {
            self.subject.fork_attachments();
        }
        for step in &rule.steps {
            let result = match self.attach(policy, step.needs(), &rule.field).await {
                Ok(()) => step.run(self, policy, &rule.field, replay.as_mut()).await,
                Err(problem) => Err(problem),
            };
            result.inspect_err(|_| self.subject.document.undo_to(mark))?;
        }
        let checked = guards::check_metadata_types(&self.subject, mark, &rule.field)
            .and_then(|()| self.meter.keep_written(self.subject.document.bytes_since(mark), &rule.field));
        checked.inspect_err(|_| self.subject.document.undo_to(mark))?;
        let paths = self.subject.settle(mark);
        if let (Some(replay), Some(mirror)) = (replay, &mut self.mirror) {
            self.meter.start_rule(&policy.reach);
            let replayed = self
                .meter
                .run(&mut self.subject, &rule.field, |_, budget| Ok(mirror.replay(&replay, budget)))
                .await;
            if replayed != Ok(true) {
                mirror.give_up();
            }
        } else if policy.mirror_annotation.is_none() {
            // What a policy that does not mirror does to the annotation stands.
            self.mirror.take_if(|mirror| {
                self.subject.metadata_changed_since(mark, &["annotations", mirror.annotation])
            });
        }
        Ok(paths)
    }

    pub(crate) async fn check(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule<CheckStep>,
    ) -> Result<Verdict, Problem> {
        self.start(policy.normalized());
        for step in &rule.steps {
            match step.run(self, policy.normalized(), &rule.field).await? {
                Verdict::Pass => {}
                denial => return Ok(denial),
            }
        }
        Ok(Verdict::Pass)
    }

    pub(crate) fn into_patch(mut self) -> serde_json::Result<Vec<PatchOperation>> {
        if let Some(mirror) = self.mirror {
            mirror.write_back(&mut self.subject);
        }
        self.subject.into_patch()
    }

    /// The old object, if the request has one. It is parsed when first asked for.
    pub(crate) fn old_object(&mut self) -> Result<Option<Arc<Value>>, String> {
        if self.old_object.is_none() {
            let parsed = self.request.old_object.map(parse::whole).transpose();
            self.old_object =
                parsed.map_err(|error| format!("cannot read the old object: {error}"))?.map(Arc::new);
        }
        Ok(self.old_object.clone())
    }

    /// Whether the object or the old one has the labels that the policy's scope asks for, as the API
    /// server judges an `objectSelector`. It must be asked before any rule has run.
    pub(crate) fn has_labels_for(&mut self, policy: &Policy) -> bool {
        let passes = |object: &Value| policy.scope.object_labels.iter().all(|test| test.passes(object));
        // An old object that cannot be read must not be a way around the policy.
        passes(self.subject.root())
            || self.old_object().map_or(true, |old| old.is_some_and(|old| passes(&old)))
    }

    fn start(&mut self, policy: &Policy) {
        self.meter.start_rule(&policy.reach);
        self.subject.show_attachments(Some(policy));
    }

    /// Looks up those of the policy's attachments that a step may read.
    pub(crate) async fn attach(&mut self, policy: &Policy, needs: Needs, field: &str) -> Result<(), Problem> {
        let entries = policy.attachments.iter().flat_map(|attachments| &attachments.entries);
        for (position, (name, related)) in entries.enumerate() {
            if !needs.has(position) {
                continue;
            }
            if !self.attached.iter().any(|(known, _)| known == related) {
                let found = self.find(*related, policy).await;
                let error = found.map(|object| object.map(|object| self.subject.attach(name, object))).err();
                self.attached.push((*related, error));
            }
            if let Some((_, Some(error))) = self.attached.iter().find(|(known, _)| known == related) {
                return Err(Problem::new(field, format!("cannot read the {name}: {error}")));
            }
        }
        Ok(())
    }

    async fn find(&mut self, related: Related, policy: &Policy) -> Result<Option<Value>, LookupError> {
        match related {
            Related::Namespace => {
                Ok(self.namespace(policy).await?.map(Arc::unwrap_or_clone).map(|mut namespace| {
                    // Its copy of itself would only double what `$..` finds.
                    let annotations =
                        metadata_mut(&mut namespace).and_then(|metadata| metadata.get_mut("annotations"));
                    if let (Some(Value::Object(annotations)), Some(copy)) =
                        (annotations, &policy.mirror_annotation)
                    {
                        annotations.shift_remove(copy);
                    }
                    namespace
                }))
            }
            Related::Node(annotations) => {
                let name = self.subject.arrived_text(&["annotations", annotations.name]);
                let Some(name) = name.filter(|name| self.request.is_core("Pod") && !name.is_empty()) else {
                    return Ok(None);
                };
                let query = ObjectQuery::related("Node", &name);
                Ok(self.memory.object(&policy.reach, query).await?.map(Arc::unwrap_or_clone))
            }
        }
    }

    async fn namespace(&mut self, policy: &Policy) -> Found {
        let Some(name) = self.request.object_namespace() else { return Ok(None) };
        self.memory.object(&policy.reach, ObjectQuery::related("Namespace", name)).await
    }

    /// A Namespace that cannot be read exempts nothing, or an outage would switch policies off.
    async fn is_exempt_from(&mut self, policy: &Policy) -> bool {
        let Some((label, value)) = &policy.scope.exempt_label else { return false };
        let keys = ["labels", label.as_str()];
        if self.request.is_core("Namespace") {
            return self.subject.arrived_text(&keys).as_ref() == Some(value);
        }
        matches!(self.namespace(policy).await, Ok(Some(namespace)) if metadata_text(&namespace, &keys) == Some(value))
    }
}

//! One policy, ready to run.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::fmt;

use stile_api::kinds::{PolicyKind, is_policy_or_its_crd, is_spared_by_wildcards, plural_of};
use stile_api::normalized::{
    Action, KindPattern, Kinds, Mode, Namespaces, NodeAnnotations, Operation, Policy, Reach, Related, Rule,
    Source,
};
use stile_lang::go_regex::Pattern;
use stile_lang::tally;

use crate::compiler::{Compiler, Needs};
use crate::steps::{CheckStep, MutationStep, Test};
use crate::{Input, LookedUp, Problem, Request, Resource, Share, Stage, Usage, endpoint, tenancy, weight};

/// A normalized policy with all of its programs compiled.
pub struct CompiledPolicy {
    normalized: Policy,
    warnings: Vec<Problem>,
    urls: Vec<Source>,
    pub(crate) looked_up_by_programs: BTreeSet<LookedUp>,
    /// What its own conditions read, apart from those of its rules.
    pub(crate) select_usage: Usage,
    pub(crate) reads_images: bool,
    namespace_regex: Option<Pattern>,
    pub(crate) select: Vec<(Test, Needs)>,
    pub(crate) mutations: Vec<CompiledRule<MutationStep>>,
    pub(crate) checks: Vec<CompiledRule<CheckStep>>,
}

pub(crate) struct CompiledRule<Step> {
    pub(crate) head: RuleHead,
    pub(crate) when: Option<Test>,
    pub(crate) only_audits: bool,
    pub(crate) steps: Vec<Step>,
    /// What `when` reads.
    pub(crate) when_usage: Usage,
    /// What its steps read.
    pub(crate) usage: Usage,
}

/// The name of a rule, and the requests that it is for.
pub(crate) struct RuleHead {
    pub(crate) field: String,
    pub(crate) name: Option<String>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) kinds: Option<Vec<KindPattern>>,
    /// Whether it is a tenant's, whose wildcards reach less.
    is_tenants: bool,
}

impl<Step> std::ops::Deref for CompiledRule<Step> {
    type Target = RuleHead;

    fn deref(&self) -> &RuleHead {
        &self.head
    }
}

impl<Step> CompiledRule<Step> {
    fn compile<Written>(
        rule: &Rule,
        reach: &Reach,
        steps: &[Written],
        compile_step: fn(&Written, &mut Compiler<'_>) -> Option<Step>,
        compiler: &mut Compiler<'_>,
    ) -> Self {
        tally::add(size_of::<Rule>() + size_of::<Self>());
        let (when, when_usage) = compiler.recording(|compiler| Test::compile(rule.when.as_ref()?, compiler));
        let (steps, usage) = compiler.recording(|compiler| compiler.each(steps, compile_step));
        Self {
            head: RuleHead {
                field: rule.field.clone(),
                name: rule.name.clone(),
                operations: rule.operations.clone(),
                kinds: rule.kinds.clone(),
                is_tenants: *reach != Reach::Cluster,
            },
            when,
            only_audits: rule.only_audits(),
            steps: steps.unwrap_or_default(),
            when_usage,
            usage,
        }
    }

    /// Whether its conditions, its steps or their messages may read what lies at or under `keys`.
    pub(crate) fn reads(&self, input: Input, keys: &[&str]) -> bool {
        self.when_usage.reads(input, keys) || self.usage.reads(input, keys)
    }
}

impl CompiledRule<CheckStep> {
    /// Whether it stands in for a rule of a policy that is invalid.
    pub(crate) fn is_placeholder(&self) -> bool {
        matches!(self.steps.last(), Some(CheckStep::Fail { .. }))
    }

    /// Whether it also runs on the subresources of a Pod, if it is for Pods.
    pub(crate) fn follows_pods(&self) -> bool {
        !matches!(self.steps.last(), Some(CheckStep::Fail { replaces_a_mutation: true, .. }))
    }
}

impl RuleHead {
    pub(crate) fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.field)
    }

    /// Whether it may run on the request. The object is not read.
    pub(crate) fn is_for(&self, request: &Request<'_>) -> bool {
        self.operations.contains(&request.operation)
            && self.kinds.as_ref().is_none_or(|patterns| match self.is_tenants {
                true => tenancy::tenants_patterns_reach(patterns, request),
                false => endpoint::is_reached(request, patterns),
            })
    }
}

impl CompiledPolicy {
    /// Compiles a policy, or gives everything that is wrong with it. Past the limit of the [`tally`], that may be nothing.
    pub fn compile(normalized: Policy) -> Result<Self, Vec<Problem>> {
        tally::add(size_of::<Self>() + weight::of(&normalized));
        let mut compiler = Compiler::new(normalized.attachments.as_ref());
        let namespace_regex = match &normalized.scope.namespaces {
            Namespaces::Matching { regex, .. } => compiler.regex(regex),
            _ => None,
        };
        let select = compiler.each(&normalized.select, |condition, compiler| {
            let test = Test::compile(condition, compiler)?;
            let needs = test.needs(compiler);
            Some((test, needs))
        });
        let (mut mutations, mut checks) = (Vec::new(), Vec::new());
        let mut fields = HashSet::new();
        for rule in &normalized.rules {
            let (errors, warnings) = (compiler.errors.len(), compiler.warnings.len());
            compiler.references = Some(&rule.references);
            match &rule.action {
                Action::Mutate(steps) => {
                    mutations.push(CompiledRule::compile(
                        rule,
                        &normalized.reach,
                        steps,
                        MutationStep::compile,
                        &mut compiler,
                    ));
                }
                Action::Check(steps) => {
                    let check = CompiledRule::compile(
                        rule,
                        &normalized.reach,
                        steps,
                        CheckStep::compile,
                        &mut compiler,
                    );
                    check.steps.iter().for_each(|step| step.warn_of_rule(rule, &mut compiler));
                    checks.push(check);
                }
            }
            // A rule that was derived from another has the same faults.
            if !fields.insert(&rule.field) {
                compiler.errors.truncate(errors.max(1));
                compiler.warnings.truncate(warnings);
            }
        }
        let Compiler { errors, warnings, urls, looked_up, usage: select_usage, .. } = compiler;
        let reads_images = mutations.iter().any(|rule| rule.reads(Input::Images, &[]))
            || checks.iter().any(|rule| rule.reads(Input::Images, &[]));
        mutations.shrink_to_fit();
        checks.shrink_to_fit();
        match select {
            Some(select) if errors.is_empty() && !tally::is_spent() => Ok(Self {
                normalized,
                warnings,
                urls,
                looked_up_by_programs: looked_up,
                select_usage,
                reads_images,
                namespace_regex,
                select,
                mutations,
                checks,
            }),
            _ => Err(errors),
        }
    }

    /// What it was compiled from.
    pub fn normalized(&self) -> &Policy {
        &self.normalized
    }

    /// What loads, but is unlikely to do what its author meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The URLs that its programs call whatever the object, each with its field.
    pub fn urls(&self) -> &[Source] {
        &self.urls
    }

    /// What the rule at this field reads, together with the policy's own conditions. Copies of it do not count.
    pub fn usage(&self, rule: &str) -> Usage {
        let mutations = self.mutations.iter().map(|each| (&each.field, [&each.when_usage, &each.usage]));
        let checks = self.checks.iter().map(|each| (&each.field, [&each.when_usage, &each.usage]));
        let mut usage = self.select_usage.clone();
        let own = mutations.chain(checks).find(|(field, _)| *field == rule);
        own.into_iter().flat_map(|(_, parts)| parts).for_each(|part| usage.include(part));
        usage
    }

    /// The narrowest kind of call that is for it.
    pub fn share(&self) -> Share {
        if self.normalized.mode == Mode::Enforce { Share::Enforced } else { Share::Tried }
    }

    pub(crate) fn is_in(&self, share: Share) -> bool {
        share == Share::All || share == self.share()
    }

    /// Whether the outcome of a rule, with the policy's own conditions, may depend on what lies at or under `keys`.
    pub(crate) fn depends_on<Step>(&self, rule: &CompiledRule<Step>, input: Input, keys: &[&str]) -> bool {
        [&self.select_usage, &rule.when_usage, &rule.usage].iter().any(|usage| usage.depends_on(input, keys))
    }

    /// The call in which its mutations run.
    pub fn mutation_stage(&self) -> Stage {
        if self.normalized.mode == Mode::Enforce { Stage::Mutate } else { Stage::Validate }
    }

    /// Whether it has a rule for this call and operation.
    pub fn runs_on(&self, stage: Stage, operation: Operation) -> bool {
        stage == self.mutation_stage() && self.mutates_on(operation)
            || stage == Stage::Validate && self.checks_on(operation)
    }

    pub(crate) fn mutates_on(&self, operation: Operation) -> bool {
        operation.can_be_patched() && self.mutations.iter().any(|rule| rule.operations.contains(&operation))
    }

    pub(crate) fn checks_on(&self, operation: Operation) -> bool {
        self.checks.iter().any(|rule| rule.operations.contains(&operation))
    }

    /// How Pods come to know their Node, if any of its rules may read that.
    pub(crate) fn reads_node(&self) -> Option<NodeAnnotations> {
        // Telling a Pod its Node is a write, which only an enforced policy may cause.
        if !self.covers_kind("", "Pod") || self.normalized.mode != Mode::Enforce {
            return None;
        }
        self.attachments_read().find_map(|related| match related {
            Related::Node(annotations) => Some(annotations),
            Related::Namespace => None,
        })
    }

    /// The attachments that any of its conditions or rules may read.
    pub(crate) fn attachments_read(&self) -> impl Iterator<Item = Related> {
        let mutations = self.mutations.iter().flat_map(|rule| &rule.steps).map(MutationStep::needs);
        let checks = self.checks.iter().flat_map(|rule| &rule.steps).map(CheckStep::needs);
        let needs: Needs =
            self.select.iter().map(|(_, needs)| *needs).chain(mutations).chain(checks).collect();
        let entries = self.normalized.attachments.iter().flat_map(|attachments| &attachments.entries);
        entries
            .enumerate()
            .filter(move |(position, _)| needs.has(*position))
            .map(|(_, (_, related))| *related)
    }

    /// Whether it covers objects of this namespace, or objects that have none.
    pub fn covers_namespace(&self, namespace: Option<&str>) -> bool {
        let Policy { reach, scope, .. } = &self.normalized;
        if matches!(reach, Reach::Namespace(own) if namespace != Some(own)) {
            return false;
        }
        let Some(namespace) = namespace else { return scope.cluster_objects };
        match &scope.namespaces {
            Namespaces::All => true,
            Namespaces::Listed(listed) => listed.iter().any(|name| name == namespace),
            Namespaces::Matching { home, .. } => {
                home == namespace
                    || self.namespace_regex.as_ref().is_some_and(|regex| regex.is_match_unmetered(namespace))
            }
        }
    }

    pub(crate) fn covers_kind(&self, group: &str, kind: &str) -> bool {
        match &self.normalized.scope.kinds {
            Kinds::Any { .. } | Kinds::OfRules => true,
            Kinds::Named(named) => named.iter().any(|name| name.matches(group, kind)),
        }
    }

    /// Whether the request is in its scope. The object is not read.
    pub(crate) fn covers(&self, request: &Request<'_>) -> bool {
        let (group, kind) = (request.kind.group.as_str(), request.kind.kind.as_str());
        let is_parent = request.sub_resource.is_empty();
        let reaches_resource = match &self.normalized.scope.kinds {
            // The call may have been registered for another policy's sake.
            Kinds::Any { resources: Some(listed) } if !listed.iter().any(|plural| plural == "*") => {
                let plural = request.resource.as_ref().map(|it| Cow::from(&it.resource));
                let plural = plural.unwrap_or_else(|| plural_of(kind).into());
                let called = (&*plural, request.sub_resource.as_str());
                listed.iter().any(|path| path.split_once('/').unwrap_or((path, "")) == called)
                    && !is_policy_or_its_crd(group, kind, &request.name)
            }
            Kinds::Any { resources } => {
                let is_spared =
                    request.resource.as_ref().is_some_and(|Resource { group, resource, .. }| {
                        is_spared_by_wildcards(group, resource)
                            && !resources.iter().flatten().any(|listed| listed == resource)
                    });
                (is_parent && !is_spared || request.operation == Operation::Connect)
                    && !is_policy_or_its_crd(group, kind, &request.name)
            }
            Kinds::OfRules => {
                self.mutations.iter().any(|rule| rule.is_for(request))
                    || self.checks.iter().any(|rule| rule.is_for(request))
            }
            // A Pod sent to `pods/status` is not what a rule for Pods is about.
            Kinds::Named(_) => is_parent || request.has_a_payload_of_its_own(),
        };
        reaches_resource
            && !tenancy::is_kept_from(&self.normalized, request)
            && self.covers_kind(group, kind)
            && self.covers_namespace(request.object_namespace())
            && !self.is_exempt_in(request.selected_namespace())
            && !self.is_subject_of(request)
            && !self.spares_as_placeholder(request)
            && self.has_a_rule_for_this_version(request)
    }

    /// Whether it is kept out of a namespace that the cluster needs in order to recover.
    pub fn is_exempt_in(&self, namespace: &str) -> bool {
        self.normalized.scope.exempt_namespaces.iter().any(|exempt| exempt == namespace)
    }

    /// What stands in for an invalid policy must keep nobody from repairing it, nor the cluster from recovering.
    fn spares_as_placeholder(&self, request: &Request<'_>) -> bool {
        self.normalized.rules.first().is_some_and(Rule::is_placeholder) && {
            let kind = &request.kind.kind;
            let (group, plural) = match &request.resource {
                Some(Resource { group, resource, .. }) => (group, resource.clone()),
                None => (&request.kind.group, plural_of(kind)),
            };
            stile_api::kinds::is_spared_by_placeholders(group, &plural, kind, &request.name)
        }
    }

    /// A policy never applies to itself, or it could forbid its own repair.
    fn is_subject_of(&self, request: &Request<'_>) -> bool {
        let id = &self.normalized.id;
        id.kind == request.kind.kind
            && id.name == request.name
            && id.namespace.as_deref() == request.object_namespace()
            && PolicyKind::find(&request.kind.group, id.kind).is_some()
    }
}

impl fmt::Debug for CompiledPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.normalized.id)
    }
}

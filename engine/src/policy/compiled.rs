//! One policy, ready to run.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use stile_lang::go_regex::Pattern;
use stile_lang::tally;

use super::{CompiledRule, Namespaces, Policy, Rule, weight};
use crate::model::{
    Diagnostic, Input, LookedUp, Mode, ModeFilter, Operation, Request, Source, Stage, SyntheticRefs, Tenancy,
    Usage,
};
use crate::step::{CompiledCondition, Compiler, Condition};

/// A normalized policy with all of its programs compiled.
pub struct CompiledPolicy {
    normalized: Policy,
    warnings: Vec<Diagnostic>,
    urls: Vec<Source>,
    looked_up: BTreeSet<LookedUp>,
    /// What the policy's own conditions read, apart from those of its rules.
    pub(crate) select_usage: Usage,
    pub(crate) reads_images: bool,
    /// Whether a rule or a condition may read the Node under `syntheticRefs`.
    reads_node: bool,
    pub(super) namespace_regex: Option<Pattern>,
    /// The `namespaceSelector` of the policy's match, for an object that has a namespace.
    pub(crate) namespace_test: Option<CompiledCondition>,
    /// The policy's own conditions, each with the related objects that it reads.
    pub(crate) select: Vec<(CompiledCondition, SyntheticRefs)>,
    pub(crate) mutations: Vec<CompiledRule>,
    pub(crate) checks: Vec<CompiledRule>,
    /// The background rules, in the order of the normalized policy's.
    pub(crate) background: Vec<CompiledRule>,
}

impl CompiledPolicy {
    /// Compiles a policy, or gives everything that is wrong with it. Past the limit of the [`tally`], that may be
    /// nothing.
    pub fn compile(normalized: Policy) -> Result<Self, Vec<Diagnostic>> {
        tally::add(size_of::<Self>() + weight::of(&normalized));
        let mut compiler =
            Compiler { is_namespaced: normalized.tenancy != Tenancy::Cluster, ..Compiler::default() };
        let namespace_regex = match &normalized.scope.namespaces {
            Namespaces::Matching { regex, .. } => compiler.regex(regex),
            _ => None,
        };
        let mut refs = SyntheticRefs::default();
        let select = compiler.each(&normalized.select, |condition, compiler| {
            let compiled = condition.compile(compiler);
            let own_refs = std::mem::take(&mut compiler.usage.synthetic_refs);
            refs.include(own_refs);
            Some((compiled?, own_refs))
        });
        let (mut mutations, mut checks, mut fields) = (Vec::new(), Vec::new(), HashSet::new());
        let mut reads_images = false;
        for rule in &normalized.rules {
            let (errors, warnings) = (compiler.errors.len(), compiler.warnings.len());
            let compiled = CompiledRule::compile(rule, &normalized, &mut compiler);
            reads_images |= compiled.reads(Input::Images, &[]);
            refs.include(compiled.when_usage.synthetic_refs);
            refs.include(compiled.usage.synthetic_refs);
            if rule.is_mutation() {
                mutations.push(compiled);
            } else {
                checks.push(compiled);
            }
            // A rule that was derived from another has the same faults.
            if !fields.insert(&rule.field) {
                compiler.errors.truncate(errors.max(1));
                compiler.warnings.truncate(warnings);
            }
        }
        let background: Vec<_> = normalized
            .background
            .iter()
            .map(|it| CompiledRule::compile(&it.rule, &normalized, &mut compiler))
            .collect();
        reads_images |= background.iter().any(|rule| rule.reads(Input::Images, &[]));
        let Compiler { errors, warnings, urls, mut looked_up, usage: select_usage, .. } = compiler;
        let Some(select) = select.filter(|_| errors.is_empty() && !tally::is_spent()) else {
            return Err(errors);
        };
        let labels = &normalized.scope.match_.namespace_labels;
        let namespace_test =
            (!labels.is_empty()).then(|| Condition::OfNamespace(Condition::Labels(labels.clone()).into()));
        looked_up.extend((refs.namespace || namespace_test.is_some()).then_some(LookedUp::Namespace));
        looked_up.extend(refs.node.then_some(LookedUp::Node));
        looked_up.extend(normalized.http.credentials_secret.as_ref().map(|_| LookedUp::core("Secret")));
        mutations.shrink_to_fit();
        checks.shrink_to_fit();
        Ok(Self {
            normalized,
            warnings,
            urls,
            looked_up,
            select_usage,
            reads_images,
            reads_node: refs.node,
            namespace_regex,
            namespace_test,
            select,
            mutations,
            checks,
            background,
        })
    }

    /// All that the policy may look up in the cluster. That can be too much, and never too little.
    pub fn looked_up(&self) -> &BTreeSet<LookedUp> {
        &self.looked_up
    }

    /// The mutations, and then the checks.
    pub(crate) fn rules(&self) -> impl Iterator<Item = &CompiledRule> {
        self.mutations.iter().chain(&self.checks)
    }

    /// Each rule for admission, with the conditions that lead to it, in the order in which they are tested.
    pub fn rules_with_conditions(&self) -> impl Iterator<Item = (&Rule, Vec<&CompiledCondition>)> {
        let (mut mutations, mut checks) = (self.mutations.iter(), self.checks.iter());
        self.normalized.rules.iter().map(move |rule| {
            let compiled = if rule.is_mutation() { mutations.next() } else { checks.next() };
            let own = compiled.and_then(|compiled| compiled.when.as_ref());
            (rule, self.select.iter().map(|(condition, _)| condition).chain(own).collect())
        })
    }

    /// The mutations that are to run in this call. The object is not read.
    pub(crate) fn mutations_for(&self, request: &Request<'_>) -> impl Iterator<Item = &CompiledRule> {
        self.mutations.iter().filter(|rule| rule.is_for(request) && self.mutates_this_version(rule, request))
    }

    /// The normalized policy that was compiled.
    pub fn normalized(&self) -> &Policy {
        &self.normalized
    }

    /// What loads, but is unlikely to do what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The URLs that the policy's programs call whatever the object, each with its field.
    pub fn urls(&self) -> &[Source] {
        &self.urls
    }

    /// What the rule at this field reads, together with the policy's own conditions. Rules derived from it do not
    /// count.
    pub fn usage(&self, rule: &str) -> Usage {
        let mut usage = self.select_usage.clone();
        if let Some(own) = self.rules().find(|each| each.field == rule) {
            usage.include(&own.when_usage);
            usage.include(&own.usage);
        }
        usage
    }

    /// The narrowest filter that lets the policy through.
    pub fn mode_filter(&self) -> ModeFilter {
        if self.normalized.mode == Mode::Enforce { ModeFilter::Enforced } else { ModeFilter::Unenforced }
    }

    pub(crate) fn is_in(&self, modes: ModeFilter) -> bool {
        modes == ModeFilter::All || modes == self.mode_filter()
    }

    /// Whether the outcome of a rule, with the policy's own conditions, may depend on what lies at or under `keys`.
    pub(crate) fn depends_on(&self, rule: &CompiledRule, input: Input, keys: &[&str]) -> bool {
        [&self.select_usage, &rule.when_usage, &rule.usage].iter().any(|usage| usage.depends_on(input, keys))
    }

    /// The call in which the policy's mutations run. Those that are not enforced run in the validating call.
    pub fn mutation_stage(&self) -> Stage {
        if self.normalized.mode == Mode::Enforce { Stage::Mutate } else { Stage::Validate }
    }

    /// Whether the policy has a rule for this call and operation.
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

    /// Whether Pods must be told their Node for this policy. That is a write, which only an enforced policy may cause.
    pub(crate) fn reads_node(&self) -> bool {
        self.reads_node && self.normalized.may_name("", "Pod") && self.normalized.mode == Mode::Enforce
    }
}

impl fmt::Debug for CompiledPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.normalized.id)
    }
}

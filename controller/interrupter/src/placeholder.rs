//! What stands in for a stored policy that has no valid rules. Each of its rules fails on the requests that it selects,
//! so the policy's own mode and failure policy decide what becomes of them.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{
    BYTES_PER_TENANT, Certainty, Findings, Header, Interrupter, InvalidPolicies, LoadContext, Settings,
    first_key, schema,
};
use stile_engine::model::Diagnostic;
use stile_engine::policy::{
    Action, CompiledPolicy, CompiledWaiver, OnError, Placeholder, Policy, Rule, Waiver,
};
use stile_engine::step::Condition;
use stile_lang::{go_regex, tally};

use crate::render::render_and_compile;
use crate::selection::take_match;
use crate::{Cost, Invalid, Loaded, PlaceholderSource, template};

impl Invalid {
    /// Policies that select no more than the invalid one does, and fail on each such request. Only where its conditions
    /// take too much memory do they go without some.
    pub fn placeholder(&self, settings: &Settings) -> Loaded {
        // The tier says nothing of what is selected.
        let settings = &Settings { max_tenant_tier: None, ..settings.clone() };
        let (mut bytes, in_all) = (0, self.placeholder_source.placeholder_limit.max(BYTES_PER_TENANT));
        let stand_in = |selection| {
            let limit = self.placeholder_source.placeholder_limit.min(in_all - bytes);
            let draft =
                go_regex::with_allowance(|| Draft::of(&self.placeholder_source, selection, settings, limit))?;
            draft.compile_within(limit).map(|(policy, taken)| {
                bytes += taken;
                policy
            })
        };
        let policies =
            self.placeholder_source.selections.iter().cloned().filter_map(stand_in).map(Arc::new).collect();
        let id = self.id.clone();
        Loaded {
            autogen: None,
            id,
            policies,
            waiver: self.halting_waiver().map(Arc::new),
            template: None,
            global_entry: None,
            warnings: Vec::new(),
            selection: None,
            cost: Cost::Fits(bytes),
            depends_on: self.depends_on().to_vec(),
        }
    }

    /// What an invalid waiver was meant to spare cannot be told, so the policies that it names must delete nothing.
    fn halting_waiver(&self) -> Option<CompiledWaiver> {
        let waives = Some(self.placeholder_source.halted.clone()).filter(|it| !it.is_empty())?;
        let (id, when) = (self.id.clone(), Condition::All(Vec::new()));
        CompiledWaiver::compile(Waiver {
            id,
            waives,
            when,
            controllers: Vec::new(),
            grant: None,
            expires: None,
        })
        .ok()
    }
}

/// What one selection comes to, before it is compiled.
struct Draft {
    /// The interrupter of the selection's kind. A template in CUE has none.
    interrupter: Option<&'static dyn Interrupter>,
    /// The placeholder, with no rules yet.
    policy: Policy,
    /// The rules of the selection, each with the check that fails in its place.
    rules: Vec<(Rule, Rule)>,
    invalid_policies: InvalidPolicies,
}

impl Draft {
    fn of(
        source: &PlaceholderSource,
        mut selection: Value,
        settings: &Settings,
        limit: usize,
    ) -> Option<Self> {
        let (dialects, owner) = (source.dialects, source.header.as_ref()?);
        let match_ = take_match(&mut selection)?;
        let text = |path: &str| selection.pointer(path).and_then(Value::as_str);
        let info = dialects.kinds().find(|info| text("/kind") == Some(info.kind.name()))?;
        if info.kind == PolicyKind::POLICY_TEMPLATE {
            // Such a template has no annotations, so the instance's own say how its policy fails.
            let policy =
                template::outline(&selection, &Header { match_, ..owner.clone() }, dialects, settings);
            return Some(Self::new(None, policy, owner, settings, |_| true));
        }
        let (_, interrupter) = dialects.interrupter(info.kind)?;
        let home = owner.home.clone().or(text("/metadata/namespace").map(str::to_owned));
        let header =
            &Header { home, match_, ..owner.clone() }.of_rendered(info, &selection, &mut Findings::default());
        let render = |object: &Value| {
            let findings = &mut Findings::default();
            let spec = schema::conform(info, object, findings);
            let rendered =
                render_and_compile(dialects, spec, &mut LoadContext { header, object, settings, findings })?;
            Some((
                rendered.map_or_else(|draft| *draft, |policy| policy.normalized().clone()),
                std::mem::take(&mut findings.errors),
            ))
        };

        let (_, errors) = tally::within(limit, || render(&selection)).0?;
        let dropped = selection
            .get_mut("spec")
            .map(|spec| interrupter.drop_broken_conditions(spec, &errors))
            .unwrap_or_default();
        let (policy, errors) = tally::within(limit, || render(&selection)).0?;
        let certainty =
            if dropped.is_empty() { Certainty::Sure } else { interrupter.certainty(&policy, &dropped) };
        if certainty == Certainty::Unknown {
            return None;
        }
        let uncertain = uncertain_rules(&policy, &errors, interrupter.body_fields());
        let is_sure = |rule: &Rule| certainty == Certainty::Sure && !uncertain.contains(rule.field.as_str());
        Some(Self::new(Some(interrupter), policy.clone(), owner, settings, is_sure))
    }

    /// The draft for a rendered selection. `is_sure` says whether there is no doubt about what a rule selects.
    fn new(
        interrupter: Option<&'static dyn Interrupter>,
        mut policy: Policy,
        owner: &Header,
        settings: &Settings,
        is_sure: impl Fn(&Rule) -> bool,
    ) -> Self {
        let message = if owner.kind.is_instance() {
            "the policy is invalid, so fix or delete it, or restore its template; its status says why"
        } else {
            "the policy is invalid, so fix or delete it; its status says why"
        };
        let written = std::mem::take(&mut policy.rules);
        let rules = written
            .into_iter()
            .filter_map(|rule| Some((rule.clone(), failing(&rule, is_sure(&rule), message)?)));
        // A background rule never denies its trigger, and an invalid policy must not write.
        policy.background.clear();
        policy.denies_over_limit = false;
        Self { interrupter, policy, rules: rules.collect(), invalid_policies: settings.invalid_policies }
    }

    fn rules(&self, with_preconditions: bool) -> Vec<Rule> {
        let narrowed = self.rules.iter().map(|(rule, placeholder)| {
            let mut placeholder = placeholder.clone();
            if let Some(interrupter) = self.interrupter {
                interrupter.narrow_placeholder(rule, &mut placeholder, with_preconditions);
            }
            placeholder
        });
        narrowed.collect()
    }

    /// Compiles the placeholder, and gives its size. To fit, it gives up its later conditions, and at last those of its
    /// rules.
    fn compile_within(&self, limit: usize) -> Option<(CompiledPolicy, usize)> {
        let mut policy = Policy { rules: self.rules(true), ..self.policy.clone() };
        policy.on_error = match self.invalid_policies {
            _ if policy.rules.iter().all(|rule| rule.only_audits) => OnError::Skip,
            InvalidPolicies::Follow => policy.on_error,
            InvalidPolicies::Warn => OnError::Skip,
            InvalidPolicies::Deny => OnError::Deny,
        };
        let mut has_preconditions = true;
        loop {
            let compile = || go_regex::with_allowance(|| CompiledPolicy::compile(policy.clone()));
            let (compiled, bytes) = tally::within(limit, compile);
            if bytes <= limit {
                return Some((compiled.ok()?, bytes));
            }
            if !policy.select.is_empty() {
                policy.select.truncate(policy.select.len() / 2);
            } else if std::mem::take(&mut has_preconditions) {
                policy.rules = self.rules(false);
            } else if policy.rules.iter_mut().filter_map(|rule| rule.when.take()).count() == 0 {
                return None;
            }
        }
    }
}

/// A check that fails wherever `rule` would run. Unless it is sure where that is, it only warns.
fn failing(rule: &Rule, is_sure: bool, message: &'static str) -> Option<Rule> {
    let mut operations = rule.operations.clone();
    operations.retain(|operation| !rule.is_mutation() || operation.can_be_patched());
    let placeholder = Some(Placeholder { message, replaces_a_mutation: rule.is_mutation() });
    let action = Action::Check(Vec::new());
    (!operations.is_empty()).then(|| Rule {
        operations,
        action,
        only_audits: !is_sure,
        placeholder,
        ..rule.clone()
    })
}

/// The fields of the rules whose selection is itself broken. An error outside any rule bears on all of them.
fn uncertain_rules<'p>(policy: &'p Policy, errors: &[Diagnostic], body_fields: &[&str]) -> HashSet<&'p str> {
    let all: HashSet<_> = policy.all_rules().map(|rule| rule.field.as_str()).collect();
    let mut uncertain = HashSet::new();
    for Diagnostic { field, .. } in errors {
        let mut splits = field.match_indices('.').map(|(end, _)| field.split_at(end)).chain([(&**field, "")]);
        match splits.find_map(|(rule, rest)| Some((*all.get(rule)?, first_key(rest)))) {
            Some((_, key)) if key.is_empty() || body_fields.contains(&key) => {}
            Some((rule, _)) => _ = uncertain.insert(rule),
            None => return all,
        }
    }
    uncertain
}

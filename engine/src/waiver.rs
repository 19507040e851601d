//! Waivers, ready to be tested.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use stile_api::normalized::{Policy, PolicyId, Waived, Waiver};
use stile_lang::wildcard::{has_wildcard, matches};

use crate::compiler::Compiler;
use crate::steps::Test;
use crate::{CompiledPolicy, Input, Problem, Usage};

/// A normalized waiver with its condition compiled.
pub struct CompiledWaiver {
    normalized: Waiver,
    pub(crate) when: Test,
    pub(crate) usage: Usage,
}

impl CompiledWaiver {
    /// Compiles a waiver, or gives everything that is wrong with it.
    pub fn compile(normalized: Waiver) -> Result<Self, Vec<Problem>> {
        stile_lang::tally::add(size_of::<Self>() + crate::weight::of(&normalized));
        let mut compiler = Compiler::new(None);
        match Test::compile(&normalized.when, &mut compiler) {
            Some(when) if compiler.errors.is_empty() => Ok(Self { normalized, when, usage: compiler.usage }),
            _ => Err(compiler.errors),
        }
    }

    /// What it was compiled from.
    pub fn normalized(&self) -> &Waiver {
        &self.normalized
    }

    /// Whether its time is over.
    pub fn has_expired(&self, now: SystemTime) -> bool {
        self.normalized.expires.is_some_and(|end| end <= now)
    }

    /// Whether it could have any rule of this policy skipped.
    pub fn names_a_rule_of(&self, policy: &CompiledPolicy) -> bool {
        let Policy { id, rules, .. } = policy.normalized();
        rules.iter().any(|rule| self.names(id, Some(rule.name.as_ref().unwrap_or(&rule.field))))
    }

    fn names(&self, policy: &PolicyId, rule: Option<&str>) -> bool {
        self.normalized.waives.iter().any(|Waived { kind, namespace, name, rules }| {
            *kind == policy.kind
                && matches(name, &policy.name)
                && matches(namespace, policy.namespace.as_deref().unwrap_or_default())
                && rules.as_ref().is_none_or(|rules| {
                    rule.is_some_and(|rule| rules.iter().any(|wanted| matches(wanted, rule)))
                })
        })
    }
}

impl fmt::Debug for CompiledWaiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.normalized.id)
    }
}

/// All the waivers in force, indexed so that a rule pays only for those that may name it.
#[derive(Debug, Default)]
pub(crate) struct Waivers {
    pub(crate) all: Vec<Arc<CompiledWaiver>>,
    by_policy_name: HashMap<String, Vec<Arc<CompiledWaiver>>>,
    with_wildcards: Vec<Arc<CompiledWaiver>>,
    pub(crate) read_images: bool,
}

impl Waivers {
    pub(crate) fn new(all: Vec<Arc<CompiledWaiver>>) -> Self {
        let mut waivers = Self::default();
        for waiver in &all {
            waivers.read_images |= waiver.usage.reads(Input::Images, &[]);
            for Waived { name, .. } in &waiver.normalized.waives {
                let list = match has_wildcard(name) {
                    true => &mut waivers.with_wildcards,
                    false => waivers.by_policy_name.entry(name.clone()).or_default(),
                };
                if list.last().is_none_or(|last| !Arc::ptr_eq(last, waiver)) {
                    list.push(waiver.clone());
                }
            }
        }
        Self { all, ..waivers }
    }

    /// Those that name this rule or, with none, the whole policy.
    pub(crate) fn naming(
        &self,
        policy: &PolicyId,
        rule: Option<&str>,
        now: SystemTime,
    ) -> Vec<&CompiledWaiver> {
        let likely = self.by_policy_name.get(&policy.name).into_iter().flatten().chain(&self.with_wildcards);
        likely
            .map(Arc::as_ref)
            .filter(|waiver| !waiver.has_expired(now) && waiver.names(policy, rule))
            .collect()
    }
}

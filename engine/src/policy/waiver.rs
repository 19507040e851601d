//! Waivers, which exempt requests from rules.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;
use stile_api::kinds::PolicyKind;

use serde::{Serialize, Serializer};
use stile_lang::wildcard::{has_wildcard, matches};

use super::{CompiledPolicy, Policy};
use crate::model::{Diagnostic, Input, PolicyId, Usage};
use crate::step::{CompiledCondition, Compiler, Condition};

/// Keeps some rules from running on some requests.
#[derive(Clone, Debug, Serialize)]
pub struct Waiver {
    /// The object that it came from.
    pub id: PolicyId,
    /// The rules.
    pub waives: Vec<Waived>,
    /// The requests. If it cannot be tested, the rules run.
    pub when: Condition,
    /// From then on it has no effect.
    #[serde(serialize_with = "timestamp")]
    pub expires: Option<SystemTime>,
}

/// Some rules of some policies. All but the kind are wildcards.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waived {
    /// The kind of policy.
    pub kind: PolicyKind,
    /// Its namespace, which is empty if it has none.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The names of its rules, or the fields of those that have none. None means the whole policy.
    pub rules: Option<Vec<String>>,
}

fn timestamp<S: Serializer>(time: &Option<SystemTime>, serializer: S) -> Result<S::Ok, S::Error> {
    let time = time.and_then(|time| k8s_openapi::jiff::Timestamp::try_from(time).ok());
    time.map(|time| time.to_string()).serialize(serializer)
}

/// A normalized waiver with its condition compiled.
pub struct CompiledWaiver {
    normalized: Waiver,
    pub(crate) when: CompiledCondition,
    pub(crate) usage: Usage,
}

impl CompiledWaiver {
    /// Compiles a waiver, or gives everything that is wrong with it.
    pub fn compile(normalized: Waiver) -> Result<Self, Vec<Diagnostic>> {
        stile_lang::tally::add(size_of::<Self>() + super::weight::of(&normalized));
        let mut compiler = Compiler::default();
        match normalized.when.compile(&mut compiler) {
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
        rules.iter().any(|rule| self.names(id, Some(rule.name())))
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

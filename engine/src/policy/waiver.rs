//! Waivers, which exempt requests from rules.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Serialize, Serializer};
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_lang::tally;
use stile_lang::wildcard::{has_wildcard, matches};

use super::{CompiledPolicy, weight};
use crate::model::{Diagnostic, Input, PolicyId, Usage};
use crate::step::{CompiledCondition, Compiler, Condition};

/// Keeps some rules from running on some requests.
#[derive(Clone, Debug, Serialize)]
pub struct Waiver {
    /// The object that the waiver came from.
    pub id: PolicyId,
    /// The rules that are waived.
    pub waives: Vec<Waived>,
    /// The requests that the rules are waived for. If the condition cannot be tested, the rules run.
    pub when: Condition,
    /// The controllers whose Pods the rules are waived for too, with the ReplicaSets and Jobs in between.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controllers: Vec<WaivedControllers>,
    /// If given, the rules that have a use for these values are not skipped. They run, and can read them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<Value>,
    /// The time from which the waiver has no effect.
    #[serde(serialize_with = "timestamp")]
    pub expires: Option<SystemTime>,
}

/// Some rules of some policies. All but the kind are wildcards.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waived {
    /// The kind of policy.
    pub kind: PolicyKind,
    /// The namespace of the policy, which is empty if it has none.
    pub namespace: String,
    /// The name of the policy.
    pub name: String,
    /// The names of the rules, or the fields of those that have none. None means the whole policy.
    pub rules: Option<Vec<String>>,
}

impl Waived {
    /// Whether this is one of the policies.
    pub fn names(&self, policy: &PolicyId) -> bool {
        self.kind == policy.kind
            && matches(&self.name, &policy.name)
            && matches(&self.namespace, policy.namespace.as_deref().unwrap_or_default())
    }
}

/// Some controllers of one built-in kind. The namespace and the name are wildcards.
#[derive(Clone, Debug, Serialize)]
pub struct WaivedControllers {
    /// The kind of the controllers, such as `DaemonSet`.
    pub kind: &'static str,
    /// The namespace of the controllers.
    pub namespace: String,
    /// The name of the controllers.
    pub name: String,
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
        tally::add(size_of::<Self>() + weight::of(&normalized));
        let mut compiler =
            Compiler { is_namespaced: normalized.id.namespace.is_some(), ..Compiler::default() };
        match normalized.when.compile(&mut compiler) {
            Some(when) if compiler.errors.is_empty() => Ok(Self { normalized, when, usage: compiler.usage }),
            _ => Err(compiler.errors),
        }
    }

    /// The normalized waiver that was compiled.
    pub fn normalized(&self) -> &Waiver {
        &self.normalized
    }

    /// Whether the waiver's time is over.
    pub fn has_expired(&self, now: SystemTime) -> bool {
        self.normalized.expires.is_some_and(|end| end <= now)
    }

    /// Whether the waiver could have any rule of this policy skipped.
    pub fn names_a_rule_of(&self, policy: &CompiledPolicy) -> bool {
        let policy = policy.normalized();
        policy.all_rules().any(|rule| self.names(&policy.id, Some(rule.name())))
    }

    /// Whether the waiver names this controller or, with no name, any of its kind in the namespace.
    pub(crate) fn names_controller(&self, kind: &str, namespace: &str, name: Option<&str>) -> bool {
        self.normalized.controllers.iter().any(|it| {
            it.kind == kind
                && matches(&it.namespace, namespace)
                && name.is_none_or(|name| matches(&it.name, name))
        })
    }

    fn names(&self, policy: &PolicyId, rule: Option<&str>) -> bool {
        self.normalized.waives.iter().any(|waived| {
            waived.names(policy)
                && waived.rules.as_ref().is_none_or(|rules| {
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
    pub(crate) name_controllers: bool,
}

impl Waivers {
    pub(crate) fn new(all: Vec<Arc<CompiledWaiver>>) -> Self {
        let mut waivers = Self::default();
        for waiver in &all {
            waivers.read_images |= waiver.usage.reads(Input::Images, &[]);
            waivers.name_controllers |= !waiver.normalized.controllers.is_empty();
            for Waived { name, .. } in &waiver.normalized.waives {
                let list = if has_wildcard(name) {
                    &mut waivers.with_wildcards
                } else {
                    waivers.by_policy_name.entry(name.clone()).or_default()
                };
                if list.last().is_none_or(|last| !Arc::ptr_eq(last, waiver)) {
                    list.push(waiver.clone());
                }
            }
        }
        Self { all, ..waivers }
    }

    /// The waivers in force that name this rule or, with no rule, the whole policy.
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

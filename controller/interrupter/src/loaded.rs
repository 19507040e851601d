//! What comes of loading one object: its compiled policies, or its errors.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{Header, policy_id};
use stile_engine::model::{Class, Diagnostic, GlobalEntry, Mode, PolicyId};
use stile_engine::policy::{CompiledPolicy, CompiledWaiver, OnError, Policy, Waived};

use crate::{Cost, Dialects, PolicyTemplate, template};

/// A valid policy, template or waiver.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The kind and the name of the object.
    pub id: PolicyId,
    /// The object's policies, ready to run. An instance of a template may come to several.
    pub policies: Vec<Arc<CompiledPolicy>>,
    /// The waiver, if the object is one.
    pub waiver: Option<Arc<CompiledWaiver>>,
    /// The template, if the object is one.
    pub template: Option<Arc<PolicyTemplate>>,
    /// The GlobalContextEntry, if the object is one.
    pub global_entry: Option<Arc<GlobalEntry>>,
    /// What loads, but is unlikely to do what its author meant.
    pub warnings: Vec<Diagnostic>,
    /// What an instance selects, for its status. [`crate::load`] goes by that when the template has gone.
    pub selection: Option<String>,
    /// The policy's `status.autogen`, as JSON.
    pub autogen: Option<Box<str>>,
    /// What the object takes of its namespace's allowance.
    pub cost: Cost,
    /// The objects whose creation, change or deletion means that this one must be loaded again.
    pub depends_on: Vec<PolicyId>,
}

impl Loaded {
    /// Whether an error in one of its rules denies a request. For a placeholder, that is whether it refuses any.
    pub fn fails_closed(&self) -> bool {
        let mut policies = self.policies.iter().map(|policy| policy.normalized());
        policies.any(|policy| {
            policy.mode == Mode::Enforce
                && policy.on_error == OnError::Deny
                && policy.rules.iter().any(|rule| !rule.only_audits)
        })
    }

    /// The modes in which its rules act, the strictest first.
    pub fn modes(&self) -> Vec<Mode> {
        let policies = self.policies.iter().map(|policy| policy.normalized());
        let of_background = policies.clone().filter(|it| !it.background.is_empty()).map(|it| it.mode);
        let of_rules = policies.flat_map(|policy| policy.rules.iter().flat_map(|rule| policy.modes_of(rule)));
        let modes: Vec<_> = of_rules.chain(of_background).collect();
        Mode::ALL.into_iter().filter(|mode| modes.contains(mode)).collect()
    }

    /// The object as it is judged when it is written or linted, where a latent fault is an error too.
    pub fn strictly(self) -> Result<Self, Invalid> {
        let latent = self.warnings.iter().filter(|warning| warning.class == Some(Class::Latent));
        let diagnostics: Vec<_> = latent.map(|it| Diagnostic { code: None, ..it.clone() }).collect();
        if diagnostics.is_empty() {
            return Ok(self);
        }
        let placeholder_source = PlaceholderSource::new(Dialects::ALL, None, Vec::new()).into();
        Err(Invalid { id: self.id, diagnostics, cost: self.cost, placeholder_source })
    }

    /// A copy with every policy in audit mode.
    pub fn audited(&self) -> Self {
        let audited = |policy: &Arc<CompiledPolicy>| {
            let policy = Policy { mode: Mode::Audit, ..policy.normalized().clone() };
            stile_lang::go_regex::with_allowance(|| CompiledPolicy::compile(policy).ok().map(Arc::new))
        };
        Self { policies: self.policies.iter().filter_map(audited).collect(), ..self.clone() }
    }
}

/// A policy that cannot run.
#[derive(Debug)]
pub struct Invalid {
    /// The kind and the name of the object.
    pub id: PolicyId,
    /// The errors, of which there is at least one.
    pub diagnostics: Vec<Diagnostic>,
    /// What the object takes of its namespace's allowance, with its placeholder.
    pub cost: Cost,
    pub(crate) placeholder_source: Box<PlaceholderSource>,
}

impl Invalid {
    pub(crate) fn new(
        kind: PolicyKind,
        object: &Value,
        diagnostics: Vec<Diagnostic>,
        mut placeholder_source: PlaceholderSource,
    ) -> Self {
        placeholder_source.depends_on = template::dependencies(kind, object);
        Self {
            id: policy_id(kind, object),
            diagnostics,
            cost: Cost::Fits(0),
            placeholder_source: placeholder_source.into(),
        }
    }

    /// The objects whose creation, change or deletion means that this one must be loaded again.
    pub fn depends_on(&self) -> &[PolicyId] {
        &self.placeholder_source.depends_on
    }

    /// Whether it is an instance whose only fault is that its template is missing, or does not fit it.
    pub fn awaits_template(&self) -> bool {
        self.placeholder_source.awaits_template
    }

    /// The errors, on one line.
    pub fn summary(&self) -> String {
        self.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }
}

/// What the placeholder of an invalid policy is made from.
#[derive(Debug)]
pub(crate) struct PlaceholderSource {
    pub(crate) dialects: Dialects,
    /// The object's header. A kind that no interrupter reads has none.
    pub(crate) header: Option<Header>,
    /// The selection of each policy that the object comes to.
    pub(crate) selections: Vec<Value>,
    /// The memory that the placeholder of each selection may take.
    pub(crate) placeholder_limit: usize,
    /// What the object depends on, and so its placeholder too.
    pub(crate) depends_on: Vec<PolicyId>,
    /// Whether storing a template could make the object valid.
    pub(crate) awaits_template: bool,
    /// The policies that delete on a schedule, among those that the object was meant to waive.
    pub(crate) halted: Vec<Waived>,
}

impl PlaceholderSource {
    pub(crate) fn new(dialects: Dialects, header: Option<Header>, selections: Vec<Value>) -> Self {
        Self {
            dialects,
            header,
            selections,
            placeholder_limit: usize::MAX,
            depends_on: Vec::new(),
            awaits_template: false,
            halted: Vec::new(),
        }
    }
}

/// Writes each error on a line of its own, with its excerpt.
impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is invalid:", self.id)?;
        self.diagnostics.iter().try_for_each(|diagnostic| write!(f, "\n  {diagnostic:#}"))
    }
}

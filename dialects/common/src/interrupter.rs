//! What a dialect implements.

use serde_json::{Map, Value};
use stile_api::kinds::PolicyKind;
use stile_engine::model::Diagnostic;
use stile_engine::policy::{CompiledPolicy, Policy, Rule, Waiver};

use crate::{Findings, Header, KindInfo, Place, Settings, WrittenText};

/// Validates, defaults and renders the kinds of one dialect. Nothing else in Stile knows what their specs mean.
pub trait Interrupter: Sync {
    /// The kinds of the dialect.
    fn kinds(&self) -> &'static [KindInfo];

    /// A policy with no rules: what holds whatever its spec says. [`Header::outline`] gives most of that.
    fn outline(&self, header: &Header, settings: &Settings) -> Policy;

    /// Renders a spec that has been held to its schema. It goes on after an error, to report them all, and gives none
    /// only if it cannot read the spec. The policy's scope must be no narrower than its conditions.
    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy>;

    /// Renders a policy as one binding puts it in force, if the dialect has bindings. The policy has passed
    /// [`Self::render`] alone, so errors are about the binding. The context's object is the binding, and its header has
    /// the policy's kind and name.
    fn render_binding(
        &self,
        _binding: Value,
        _policy: Value,
        _context: &mut LoadContext<'_>,
    ) -> Option<Policy> {
        None
    }

    /// Renders the spec of a kind that exempts requests from rules, if the dialect has one.
    fn render_waiver(&self, _spec: Value, _context: &mut LoadContext<'_>) -> Option<Waiver> {
        None
    }

    /// The `status.autogen` of a valid policy, if its kind has one.
    fn autogen_status(&self, _object: &Value) -> Option<Value> {
        None
    }

    /// Warns of what only the compiled policy can tell, such as what its rules read.
    fn lint(&self, _policy: &CompiledPolicy, _findings: &mut Findings) {}

    /// How the text of a field is read, so that a template can keep its parameters from becoming programs. `keys` lead
    /// to the field from the spec, leaving out the positions in lists.
    fn place(&self, keys: &[&str]) -> Place;

    /// For each of the texts that a template writes, in order, the errors of the programs in it. Those of a program that
    /// depends on the parameters are thrown away.
    fn program_errors(&self, _texts: &[WrittenText]) -> Vec<Vec<Diagnostic>> {
        Vec::new()
    }

    /// Whether a key in a field of [`Place::Variables`] says what to do, and is not just a name.
    fn is_directive(&self, _key: &str) -> bool {
        false
    }

    /// The dialect's own annotations that bear on how a policy is rendered.
    fn annotations(&self) -> &'static [&'static str] {
        &[]
    }

    /// What is put before a rule's name to name its copies. A waiver for a rule covers those too.
    fn copy_prefixes(&self) -> &'static [&'static str] {
        &[]
    }

    /// Cuts a spec down to what it selects and how it fails, without the bodies of its rules and with no credentials.
    /// The placeholder of an invalid policy is rendered from that. An instance's status keeps it, so later releases
    /// must be able to render it.
    fn selection(&self, kind: PolicyKind, spec: &Value) -> Map<String, Value>;

    /// The fields of a rule in which an error leaves no doubt about what the rule selects.
    fn body_fields(&self) -> &'static [&'static str] {
        &[]
    }

    /// Takes the conditions that have these errors out of a selection's spec, and gives those that it selects more
    /// without.
    fn drop_broken_conditions(&self, _spec: &mut Value, _errors: &[Diagnostic]) -> Vec<Value> {
        Vec::new()
    }

    /// How well the rest of a selection says what the policy is for, when some conditions have been dropped.
    fn certainty(&self, _rest: &Policy, _dropped: &[Value]) -> Certainty {
        Certainty::Vague
    }

    /// Gives the placeholder of a rule the steps that say where the rule runs and where it enforces. Without
    /// `with_preconditions`, which is asked for when memory is short, they say only the second.
    fn narrow_placeholder(&self, _rule: &Rule, _placeholder: &mut Rule, _with_preconditions: bool) {}
}

/// What an interrupter renders one object with.
pub struct LoadContext<'a> {
    /// The object's kind and name, and what Stile's annotations on it say.
    pub header: &'a Header,
    /// The whole object, as it was written.
    pub object: &'a Value,
    /// The administrator's choices.
    pub settings: &'a Settings,
    /// Where errors and warnings go.
    pub findings: &'a mut Findings,
}

/// How well the sound conditions of an invalid policy say what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The sound conditions say what the policy is for, so the placeholder may refuse what they select.
    Sure,
    /// The sound conditions may select far more than was meant, so the placeholder only warns.
    Vague,
    /// No sound condition is left, so there is no placeholder.
    Unknown,
}

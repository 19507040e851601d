//! A whole dialect, as small as one can be. A LabelPolicy requires a label on one kind, and may give it a default.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use stile_api::kinds::{Definition, Dialect, PolicyKind, Role};
use stile_dialect::{Header, Interrupter, KindInfo, LoadContext, Place, Settings, SpecSchema, only_members};
use stile_engine::model::{Input, Operation, ResourceRule, member};
use stile_engine::object::patch::{Action as EditAction, Edit, STRICT};
use stile_engine::policy::{Action, Policy, Rule, Semantics};
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Step, StepContext, Stop};

/// A real dialect has this in `api/src/kinds/table.rs`.
pub(crate) const LABEL_POLICY: PolicyKind = PolicyKind(&Definition {
    name: "LabelPolicy",
    group: "toy.example",
    versions: &["v1"],
    plural: "labelpolicies",
    is_namespaced: false,
    dialect: Some(Dialect("toy")),
    role: Role::Policy,
});

/// A real dialect includes the file that `make crds` writes.
static SCHEMA: SpecSchema = SpecSchema::in_crd(
    "spec: {versions: [{schema: {openAPIV3Schema: {properties: {spec:
       {type: object, properties: {kind: {type: string}, label: {type: string}, default: {type: string}}}}}}}]}",
);

static KINDS: [KindInfo; 1] = [KindInfo::new(LABEL_POLICY, &SCHEMA)];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    kind: String,
    label: String,
    default: Option<String>,
}

pub(crate) struct Toy;

impl Interrupter for Toy {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn outline(&self, header: &Header, _: &Settings) -> Policy {
        header.outline(&Semantics::PLAIN)
    }

    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        let Spec { kind, label, default } = context.findings.accept("spec", serde_json::from_value(spec))?;
        let mut policy = self.outline(context.header, context.settings);
        policy.scope.resources = Some(vec![ResourceRule::of_kind("*", &kind)]);
        let rule = |field, action| Rule::new(field, vec![Operation::Create], action);
        if default.is_some() {
            let step = Label { key: label.clone(), default };
            policy.rules.push(rule("spec.default", Action::Mutate(vec![Arc::new(step)])));
        }
        let step = Label { key: label, default: None };
        policy.rules.push(rule("spec.label", Action::Check(vec![Arc::new(step)])));
        Some(policy)
    }

    fn place(&self, _: &[&str]) -> Place {
        Place::Data
    }

    fn selection(&self, _: PolicyKind, spec: &Value) -> Map<String, Value> {
        only_members(spec, &["kind"])
    }
}

/// Sets a missing label to the default or, with none, denies. It has no program, so it is its own compiled form.
#[derive(Clone, Debug, Serialize)]
struct Label {
    key: String,
    default: Option<String>,
}

impl NormalizedStep for Label {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        compiler.usage.add(Input::Object, ["metadata", "labels", &self.key]);
        Some(Box::new(self.clone()))
    }

    fn to_json(&self) -> Value {
        json!({"label": self})
    }
}

impl Step for Label {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        if member(member(context.object(), "metadata"), "labels").get(&self.key).is_some() {
            return Ok(Outcome::Done);
        }
        let Some(default) = &self.default else {
            return Ok(Outcome::Deny(Some(format!("the label {} is missing", self.key))));
        };
        let path =
            json_patch::jsonptr::PointerBuf::from_tokens(["metadata", "labels", &self.key]).to_string();
        let edit = Edit { path, action: EditAction::Add(default.as_str().into()) };
        context.apply(edit, STRICT).map_err(|error| Stop::failed(context.call.field, error))?;
        Ok(Outcome::Done)
    }
}

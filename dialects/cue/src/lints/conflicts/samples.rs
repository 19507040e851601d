//! Makes up the plainest object that two instances meet on, and runs an instance on it as if it were being created.

use std::collections::HashSet;

use jsonptr::{Pointer, PointerBuf};
use serde_json::{Map, Value, json};
use stile_api::kinds::WORKLOADS;
use stile_api::schema::{Kind, Schema, Type};
use stile_cue::{Arena, Binding, Evaluation, Segment};
use stile_engine::model::{LabelTest, member};
use stile_engine::object::patch::{Action, Edit};
use stile_lang::{Budget, charge_json};

use super::changes::{Change, changes};
use super::clash::Output;
use crate::inputs::{OBJECT, OLD_OBJECT, PARAMETERS, REQUEST};
use crate::mutation::{self, MAX_PASSES};
use crate::subjects::Subject;
use crate::wording::Finding;
use crate::{DEFAULTS, DENY, Instance, REQUIRE, SET, check};

/// A made-up object.
pub(super) struct Sample {
    pub(super) object: Value,
    pub(super) schema: &'static Schema,
    /// The name of the object and of its container. All else that is made up is made from it.
    pub(super) word: &'static str,
    /// The input `request`, without the requester.
    request: Value,
}

/// An object that an instance has written to.
pub(super) struct Written {
    pub(super) object: Value,
    pub(super) changes: Vec<Change>,
}

/// One reason for which an instance refuses an object.
pub(super) struct Refusal {
    pub(super) finding: Finding,
    /// Where `require` is violated. A message of `deny` has no place.
    pub(super) pointer: Option<PointerBuf>,
}

impl Sample {
    /// An object of a group, version and kind, with the labels that these tests ask for. `namespace` may be a wildcard.
    pub(super) fn new(
        [group, version, kind]: [&str; 3],
        namespace: &str,
        tests: &[LabelTest],
        word: &'static str,
    ) -> Self {
        let (built_in, schema) = (Kind::find(group, kind), Schema::of_kind(group, version, kind));
        let version = if version == "*" { built_in.map_or("v1", |it| it.version) } else { version };
        let (group, namespace) = (group.replace('*', word), namespace.replace('*', word));
        let namespace = Some(namespace).filter(|_| built_in.is_none_or(|it| it.is_namespaced));
        let labels = labels(tests, word);
        let labels = (!labels.is_empty()).then_some(labels);

        let containers = json!({"containers": [{"name": word, "image": image(word)}]});
        let spec = match WORKLOADS.iter().find(|it| it.group == group && it.kind == kind) {
            Some(workload) => {
                let template = json!({"metadata": {"labels": labels}, "spec": containers});
                workload
                    .pod_template
                    .iter()
                    .skip(1)
                    .rfold(template, |inner, key| Value::from_iter([(*key, inner)]))
            }
            None if schema.struct_name() == Some("core.v1.Pod") => containers,
            None if schema.is_custom_resource() || schema.member("spec").type_() == Type::Struct => json!({}),
            None => Value::Null,
        };
        let request = json!({
            "operation": "CREATE", "kind": {"group": group, "version": version, "kind": kind}, "subResource": "",
            "namespace": namespace.as_deref().unwrap_or_default(), "name": word, "dryRun": false,
        });
        let object = json!({
            "apiVersion": if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") },
            "kind": kind,
            "metadata": {"name": word, "namespace": namespace, "labels": labels},
            "spec": spec,
        });
        Self { object, schema, word, request }
    }

    /// What `set` and `defaults` make of the sample, or of a changed copy. None if they fail.
    pub(super) fn write(&self, instance: &Instance, received: &Value, budget: &Budget) -> Option<Written> {
        charge_json(received, budget).ok()?;
        let (mut object, mut overwritten) = (received.clone(), HashSet::new());
        for _ in 0..MAX_PASSES {
            let mut is_settled = true;
            for subject in self.subjects(instance) {
                for output in [SET, DEFAULTS].into_iter().filter(|it| instance.template.has(it)) {
                    let edits = self.edits(instance, output, subject, &object, budget)?;
                    is_settled &= edits.is_empty();
                    charge_json(&object, budget).ok()?;
                    let mut next = object.clone();
                    edits.into_iter().try_for_each(|edit| apply(edit, &mut next))?;
                    if output == SET {
                        overwritten
                            .extend(changes(self, &object, &next, budget).into_iter().map(|it| it.pointer));
                    }
                    object = next;
                }
            }
            if is_settled {
                let mut changes = changes(self, received, &object, budget);
                for change in changes.iter_mut().filter(|it| overwritten.contains(&it.pointer)) {
                    change.output = Output::Set;
                }
                changes.retain(|it| it.output == Output::Set || !it.is_filled_in_first);
                return Some(Written { object, changes });
            }
        }
        None
    }

    fn edits(
        &self,
        instance: &Instance,
        output: &'static str,
        subject: Subject,
        object: &Value,
        budget: &Budget,
    ) -> Option<Vec<Edit>> {
        let (seen, arena) = (subject.seen_in(object, &instance.template, budget).ok()??, Arena::default());
        let cue = self.evaluate(instance, &seen, &arena, budget)?;
        let plan = mutation::overlay(&cue, output, subject, subject.within(object)?, budget).ok()?;
        Some(plan.edits)
    }

    /// All that `require` and `deny` have against the sample, or against a changed copy. None if they fail.
    pub(super) fn check(&self, instance: &Instance, object: &Value, budget: &Budget) -> Option<Vec<Refusal>> {
        let mut refusals = Vec::new();
        for subject in self.subjects(instance) {
            let (seen, arena) =
                (subject.seen_in(object, &instance.template, budget).ok()??, Arena::default());
            let cue = self.evaluate(instance, &seen, &arena, budget)?;
            if let Some(require) = cue.field(REQUIRE).ok()? {
                for violation in cue.inspect(require, &seen, true).ok()?.violations {
                    let mut pointer = PointerBuf::from_tokens(subject.path.iter().copied());
                    for segment in &violation.path {
                        match *segment {
                            Segment::Key(key) => pointer.push_back(key),
                            Segment::Index(index) => pointer.push_back(index),
                        }
                    }
                    let finding = Finding::of_violation(&violation, subject, &seen, false, budget).ok()?;
                    refusals.push(Refusal { finding, pointer: Some(pointer) });
                }
            }
            for list in cue.field(DENY).ok()?.into_iter().flat_map(|deny| cue.declarations(deny)) {
                let findings =
                    check::messages(&cue, list).ok()?.into_iter().map(|it| Finding::of_message(it, subject));
                refusals.extend(findings.map(|finding| Refusal { finding, pointer: None }));
            }
        }
        Some(refusals)
    }

    fn subjects(&self, instance: &Instance) -> impl Iterator<Item = Subject> + use<> {
        let text = |key| member(member(&self.request, "kind"), key).as_str().unwrap_or_default();
        Subject::of_kind(&instance.template.kinds, (text("group"), text("kind"), ""), self.schema)
    }

    /// Starts a program, for which whatever would have to be looked up is not known.
    fn evaluate<'a>(
        &'a self,
        instance: &'a Instance,
        object: &'a Value,
        arena: &'a Arena,
        budget: &'a Budget,
    ) -> Option<Evaluation<'a>> {
        let binding = |name| match name {
            PARAMETERS => Binding::Value(&instance.parameters),
            OBJECT => Binding::Value(object),
            OLD_OBJECT => Binding::Absent,
            REQUEST if !instance.template.reads_of_request("userInfo") => Binding::Value(&self.request),
            _ => Binding::Unknown,
        };
        let bindings: Vec<_> = instance.template.inputs.iter().map(|name| (*name, binding(*name))).collect();
        instance.template.compiled.program.evaluate(arena, &bindings, budget).ok()
    }
}

/// The image of a sample's container.
pub(super) fn image(word: &str) -> String {
    format!("{word}.invalid/{word}:{word}")
}

fn labels(tests: &[LabelTest], word: &str) -> Map<String, Value> {
    let label = |test: &LabelTest| {
        let fits = |value: &&str| {
            let object = json!({"metadata": {"labels": {&test.key: value}}});
            tests.iter().filter(|it| it.key == test.key).all(|it| it.passes(&object))
        };
        let value = test.one_of.iter().flatten().map(String::as_str).chain([word]).find(fits)?;
        Some((test.key.clone(), value.into()))
    };
    tests.iter().filter(|test| !test.negated).filter_map(label).collect()
}

/// Makes an edit of an overlay, which never inserts before an item.
fn apply(Edit { path, action }: Edit, object: &mut Value) -> Option<()> {
    let pointer = Pointer::parse(&path).ok()?;
    match action {
        Action::Add(value) | Action::Replace(value) => pointer.assign(object, value).ok().map(drop),
        _ => pointer.delete(object).map(drop),
    }
}

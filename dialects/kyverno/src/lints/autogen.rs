//! Where autogen's copies of a rule for controllers give another result than Kyverno's.

use std::time::SystemTime;

use serde_json::{Value, json};
use stile_dialect::Findings;
use stile_engine::model::{Code, Input, Usage};
use stile_engine::policy::{CompiledPolicy, Rule};
use stile_engine::step::Compiler;
use stile_jmespath::{Environment, Error, Expression};
use stile_lang::Budget;

use super::merges::{any_variable, list_losses};
use crate::normalized::Mutation;
use crate::normalized::images::ImagePinning;

/// Warns of the differences in a policy's copies. Those come after the written rules, and share the field of their
/// original.
pub(crate) fn warn_of_copies(policy: &CompiledPolicy, findings: &mut Findings) {
    let mut fields = std::collections::HashSet::new();
    let rules =
        policy.normalized().rules.iter().filter(|rule| rule.steps_of::<ImagePinning>().next().is_none());
    for copy in rules.filter(|rule| !fields.insert(&rule.field)) {
        if reads_namespace(&policy.usage(&copy.field), copy) {
            let warning = "reads the Pod's namespace. For a controller that is the controller's in Stile, but Kyverno \
                         looked for it in the pod template";
            findings.flag_once(Code::Difference, &copy.field, warning);
        }
        for mutation in copy.steps_of() {
            warn_of_mutation(copy, mutation, findings);
        }
    }
}

/// Whether a rule reads the Pod's namespace. The `original` may only seem to, if it reads the whole object and also
/// `request.namespace`. Its copy spells out the path wherever it takes the controller's namespace for the Pod's.
fn reads_namespace(original: &Usage, copy: &Rule) -> bool {
    const NAMESPACE: [&str; 2] = ["metadata", "namespace"];
    const OBJECTS: [Input; 2] = [Input::Object, Input::OldObject];
    if !OBJECTS.iter().any(|object| original.names(*object, &NAMESPACE)) {
        return false;
    }
    let mut compiler = Compiler::default();
    for step in copy.steps() {
        step.compile(&mut compiler);
    }
    OBJECTS.iter().any(|object| compiler.usage.spells_out(*object, &NAMESPACE))
}

fn warn_of_mutation(copy: &Rule, mutation: &Mutation, findings: &mut Findings) {
    let block = serde_json::to_value(&mutation.block).unwrap_or_default();
    if mutation.optional_path.iter().any(|path| any_variable(&block, &|variable| needs(variable, path))) {
        let warning = "reads the Pod's name, so it skips controllers in Stile, where Kyverno denied them";
        findings.flag_once(Code::Difference, format!("{}.mutate", copy.field), warning);
    }
    for loss in list_losses(copy) {
        findings.flag_once(Code::Difference, format!("{}.mutate", copy.field), loss.message);
    }
}

/// Whether an expression fails where all of `path` is there but its last key. Under most operators, a missing key
/// is null and no error.
fn needs(expression: &str, path: &str) -> bool {
    let (Ok(expression), Some((parent, last))) = (Expression::compile(expression), path.rsplit_once('.'))
    else {
        return false;
    };
    if !expression.reads().iter().any(|chain| path.split('.').eq(chain)) {
        return false;
    }
    let root: Value = parent.rsplit('.').fold(json!({}), |inner, key| json!({key: inner}));
    let environment = Environment { now: SystemTime::UNIX_EPOCH, seed: 0 };
    let result = expression.evaluate(stile_jmespath::Value::Json(&root), &environment, &Budget::default());
    matches!(result, Err(Error::MissingKey { key, .. }) if key == last)
}

//! Joins Kubernetes' own policies with their bindings. It is the binding that comes to the rules, under the policy's name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::{PolicyKind, Role};
use stile_dialect::{Findings, Header, LoadContext, Settings, policy_id, schema, suggestion};
use stile_engine::model::{Code, Diagnostic, PolicyId};
use stile_engine::policy::CompiledPolicy;
use stile_lang::go_regex;

use crate::render::compile;
use crate::{Dialects, Invalid, Loaded, PlaceholderSource};

const POLICY_NAME: &str = "spec.policyName";

/// The policy that an object names, if it is a binding.
pub fn bound_policy(kind: PolicyKind, object: &Value) -> Option<PolicyId> {
    let name = object.pointer("/spec/policyName")?.as_str()?.to_owned();
    Some(PolicyId { kind: kind.bound_kind()?, namespace: None, name })
}

/// Gives each binding the rules of its policy, and warns of whichever lacks the other. `results` are those of
/// `objects`, each loaded alone.
pub(crate) fn join(
    objects: &[(PolicyKind, &Value)],
    results: &mut [Result<Loaded, Invalid>],
    settings: &Settings,
) {
    let bound: HashSet<_> = objects.iter().filter_map(|&(kind, object)| bound_policy(kind, object)).collect();
    let mut policies = HashMap::new();
    for (&(kind, object), result) in objects.iter().zip(&mut *results) {
        if kind.0.role != Role::Bindable {
            continue;
        }
        let id = policy_id(kind, object);
        if let Some(loaded) = result.as_mut().ok().filter(|_| !bound.contains(&id)) {
            let message = format!("no {kind}Binding names this policy, so it does nothing");
            loaded.warnings.push(Diagnostic::new("metadata.name", message).coded(Code::NeverMatches));
        }
        policies.insert(id, result.as_ref().ok().map(|loaded| (object, loaded.warnings.clone())));
    }
    for (&(kind, binding), result) in objects.iter().zip(results) {
        let (Some(id), Ok(loaded)) = (bound_policy(kind, binding), &mut *result) else { continue };
        let findings = &mut Findings::default();
        match policies.get(&id) {
            Some(Some((policy, known))) => {
                let compiled = go_regex::with_allowance(|| bind(kind, binding, policy, settings, findings));
                loaded.policies.extend(compiled.map(Arc::new));
                findings.warnings.retain(|warning| !known.contains(warning));
            }
            Some(None) => findings.flag(Code::NeverMatches, POLICY_NAME, format!("the {id} is invalid")),
            None => {
                let names = policies.keys().filter(|it| it.kind == id.kind).map(|it| it.name.as_str());
                let message =
                    format!("there is no {id}, so the binding does nothing{}", suggestion(&id.name, names));
                findings.flag(Code::NeverMatches, POLICY_NAME, message);
            }
        }
        loaded.warnings.append(&mut findings.warnings);
        if !findings.errors.is_empty() {
            let source = PlaceholderSource::new(Dialects::ALL, None, Vec::new());
            *result = Err(Invalid::new(kind, binding, std::mem::take(&mut findings.errors), source));
        }
    }
}

/// Renders and compiles a policy for one binding. Each of the two is valid by itself.
fn bind(
    kind: PolicyKind,
    binding: &Value,
    policy: &Value,
    settings: &Settings,
    findings: &mut Findings,
) -> Option<CompiledPolicy> {
    let dialects = Dialects::ALL;
    let (position, interrupter) = dialects.interrupter(kind)?;
    let (own, bound) = (dialects.info(kind)?, dialects.info(kind.bound_kind()?)?);
    // These were reported when each was loaded alone.
    let known = &mut Findings::default();
    let header = Header::read(own, binding, known).of_rendered(bound, policy, known);
    let header = &Header { id: policy_id(bound.kind, policy), ..header };
    let (own_spec, bound_spec) =
        (schema::conform(own, binding, known)?, schema::conform(bound, policy, known)?);
    let context = &mut LoadContext { header, object: binding, settings, findings };
    let mut draft = interrupter.render_binding(own_spec, bound_spec, context)?;
    draft.order.dialect = position;
    compile(draft, header, settings, findings, |policy, findings| interrupter.lint(policy, findings)).ok()
}

//! Validates a ModRule, and renders it.

use std::sync::Arc;

use stile_api::kubemod::{self, AdmissionOperation, MatchFor, MatchItem, ModRuleSpec, ModRuleType};
use stile_dialect::{Findings, Header, Settings};
use stile_engine::model::{Code, Diagnostic, Operation, ResourceRule, Source, Tenancy};
use stile_engine::policy::{Action, Namespaces, OnError, Order, Policy, Rule, Scope};
use stile_engine::step::Condition;
use stile_jsonpath::Expression;
use stile_lang::go_regex;

use crate::normalized::{Patch, PatchOperation, Reject, Select, TextTest};
use crate::{SEMANTICS, lints};

pub(crate) const IGNORE_LABEL: &str = "admission.kubemod.io/ignore";

/// What holds for a ModRule whatever its spec says.
pub(crate) fn outline(header: &Header, settings: &Settings) -> Policy {
    // Only one that a ClusterTemplatePolicy gives can be without a namespace.
    let home = header.home.clone().unwrap_or_else(|| settings.cluster_modrules_namespace.clone());
    let is_cluster_rule = home == settings.cluster_modrules_namespace && !header.is_confined();
    let outline = header.outline(&SEMANTICS);
    Policy {
        tenancy: if is_cluster_rule { Tenancy::Cluster } else { Tenancy::Namespace(home.clone()) },
        scope: Scope {
            resources: Some(
                settings.modrule_resources.iter().map(|path| ResourceRule::of_path(path)).collect(),
            ),
            namespaces: if header.home.is_some() { Namespaces::Listed(vec![home]) } else { Namespaces::All },
            cluster_objects: is_cluster_rule,
            exempt_label: Some((IGNORE_LABEL.to_owned(), "true".to_owned())),
            ..outline.scope
        },
        order: Order { phase: (!is_cluster_rule).into(), ..outline.order },
        on_error: header.on_error.unwrap_or(OnError::Skip),
        // KubeMod has itself called again, so its rules are written for that.
        may_run_twice: true,
        denies_over_limit: header.on_error.is_none(),
        ..outline
    }
}

pub(crate) fn render(
    header: &Header,
    spec: ModRuleSpec,
    settings: &Settings,
    findings: &mut Findings,
) -> Policy {
    let mut policy = outline(header, settings);
    if spec.type_ == ModRuleType::Reject {
        // Otherwise an object that is padded to make the rule fail would get past it.
        policy.on_error = header.on_error.unwrap_or(OnError::Deny);
        // What a scan judges is stored already.
        policy.scope.exempt_label_must_be_stored = !settings.is_for_a_scan;
    }
    match stile_dialect::tier(spec.execution_tier) {
        Ok(tier) => policy.order.tier = header.tier.unwrap_or(tier),
        Err(message) => findings.error(header.tier_field(), message),
    }
    if let Some(pattern) = spec.target_namespace_regex.as_deref().filter(|pattern| !pattern.is_empty()) {
        widen_scope(&mut policy, Source::new("spec.targetNamespaceRegex", pattern), settings, findings);
    }
    if let Some(kinds) = spec.match_.iter().find_map(|item| required_values(item, "kind")) {
        policy.scope.resources = Some(kinds.iter().map(|kind| ResourceRule::of_kind("*", kind)).collect());
    }
    let criteria = spec.match_.iter().enumerate();
    policy.select = criteria
        .map(|(position, item)| criterion(item, &format!("spec.match[{position}]"), findings))
        .collect();
    lints::warn_of_spec(&spec, &policy, findings);
    let operations = operations(&spec, findings);
    policy.rules = vec![Rule::new("spec", operations, action(spec, findings))];
    policy
}

fn widen_scope(policy: &mut Policy, regex: Source, settings: &Settings, findings: &mut Findings) {
    let compiled = match go_regex::compile(&regex.text) {
        Ok(compiled) => compiled,
        Err(error) => return findings.errors.push(Diagnostic::in_source(&regex, &error)),
    };
    let home = settings.cluster_modrules_namespace.clone();
    if policy.tenancy != Tenancy::Cluster {
        return findings.flag(
            Code::NoEffect,
            regex.field,
            format!("has no effect outside the namespace {home}"),
        );
    }
    policy.scope.cluster_objects = compiled.is_match_unmetered("");
    policy.scope.namespaces = match regex.text.as_str() {
        ".*" | ".+" | "^.*$" | "^.+$" => Namespaces::All,
        _ => Namespaces::Matching { home, regex },
    };
}

/// The only values of a top-level key that can satisfy a criterion, if it spells them out.
pub(crate) fn required_values(item: &MatchItem, key: &str) -> Option<Vec<String>> {
    let expression = Expression::compile(&item.select).ok().filter(|_| item.negate != Some(true))?;
    match text_test(item, "") {
        TextTest::OneOf(values) if expression.is_member(&[key]) => Some(values),
        TextTest::Regex(regex) if expression.is_member(&[key]) => {
            Some(go_regex::whole_words(&regex.text)?.into_iter().map(str::to_owned).collect())
        }
        _ => expression.required_values(&[key]),
    }
}

fn text_test(item: &MatchItem, field: &str) -> TextTest {
    match (&item.match_value, item.match_values.as_slice(), &item.match_regex) {
        (Some(value), _, _) => TextTest::OneOf(vec![value.clone()]),
        (None, values @ [_, ..], _) => TextTest::OneOf(values.to_vec()),
        (None, [], Some(pattern)) => TextTest::Regex(Source::new(format!("{field}.matchRegex"), pattern)),
        (None, [], None) => TextTest::Anything,
    }
}

fn criterion(item: &MatchItem, field: &str, findings: &mut Findings) -> Condition {
    let test = text_test(item, field);
    if item.match_value.is_some() && !item.match_values.is_empty() {
        findings.flag(Code::NoEffect, format!("{field}.matchValues"), "has no effect beside matchValue");
    }
    if let (Some(pattern), TextTest::OneOf(_)) = (&item.match_regex, &test) {
        let source = Source::new(format!("{field}.matchRegex"), pattern);
        match go_regex::compile(pattern) {
            Ok(_) => {
                findings.flag(Code::NoEffect, source.field, "has no effect beside matchValue or matchValues")
            }
            Err(error) => findings.errors.push(Diagnostic::in_source(&source, &error)),
        }
    }
    let expression = Source::new(format!("{field}.select"), &item.select);
    let condition =
        Condition::custom(Select { expression, for_all: item.match_for == Some(MatchFor::All), test });
    if item.negate == Some(true) { condition.negated() } else { condition }
}

fn operations(spec: &ModRuleSpec, findings: &mut Findings) -> Vec<Operation> {
    if spec.type_ == ModRuleType::Patch && spec.admission_operations.contains(&AdmissionOperation::Delete) {
        findings.flag(Code::NoEffect, "spec.admissionOperations", "a Patch rule has no effect on DELETE");
    }
    if spec.admission_operations.is_empty() {
        return vec![Operation::Create, Operation::Update];
    }
    let operations = spec.admission_operations.iter().map(|operation| match operation {
        AdmissionOperation::Create => Operation::Create,
        AdmissionOperation::Update => Operation::Update,
        AdmissionOperation::Delete => Operation::Delete,
    });
    operations.collect()
}

fn action(spec: ModRuleSpec, findings: &mut Findings) -> Action {
    if spec.type_ == ModRuleType::Reject {
        if !spec.patch.is_empty() {
            findings.error("spec.patch", "is only for a rule of type Patch");
        }
        let message = spec.reject_message.map(|text| Source::new("spec.rejectMessage", text));
        return Action::Check(vec![Arc::new(Reject { message })]);
    }
    if spec.patch.is_empty() {
        findings.error("spec.patch", "a rule of type Patch needs at least one operation");
    }
    if spec.reject_message.is_some() {
        findings.error("spec.rejectMessage", "is only for a rule of type Reject");
    }
    let operations = spec.patch.into_iter().enumerate();
    let operations =
        operations.map(|(position, each)| patch_operation(each, format!("spec.patch[{position}]"), findings));
    Action::Mutate(vec![Arc::new(Patch { operations: operations.collect() })])
}

fn patch_operation(
    operation: kubemod::PatchOperation,
    field: String,
    findings: &mut Findings,
) -> PatchOperation {
    if operation.path.is_empty() {
        findings.error(format!("{field}.path"), "must not be empty");
    }
    PatchOperation {
        verb: operation.op,
        for_each: operation.select.map(|text| Source::new(format!("{field}.select"), text)),
        path: operation.path,
        value: operation.value.map(|text| Source::new(format!("{field}.value"), text)),
        field,
    }
}

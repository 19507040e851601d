//! What stands in for a stored policy that has no valid rules. Each of its rules fails on the requests that it selects,
//! so the policy's own mode and failure policy decide what becomes of them.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_api::normalized::*;
use stile_engine::{CompiledPolicy, Problem};
use stile_jsonpath::Expression;
use stile_lang::{Budget, go_regex, tally};

use crate::findings::Findings;
use crate::header::Header;
use crate::{BYTES_PER_TENANT, Cost, Invalid, InvalidPolicies, Loaded, Settings, rules, schema};

/// The fields of a rule in which an error leaves no doubt about what the rule selects.
const BODY_FIELDS: [&str; 5] = ["", "name", "mutate", "overriders", "patch"];

impl Invalid {
    /// The problems, on one line.
    pub fn summary(&self) -> String {
        self.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }

    /// Policies that select no more than the invalid one does, and fail on each such request. Only where its conditions
    /// take too much memory do they go without some.
    pub fn placeholder(&self, settings: &Settings) -> Loaded {
        // The tier says nothing of what is selected.
        let settings = &Settings { max_tenant_tier: None, ..settings.clone() };
        let (mut bytes, in_all) = (0, self.outline.placeholder_limit.max(BYTES_PER_TENANT));
        let stand_in = |selection| {
            let limit = self.outline.placeholder_limit.min(in_all - bytes);
            let draft =
                go_regex::with_allowance(|| stand_in(&self.outline.header, selection, settings, limit))?;
            compile_within(draft, limit).map(|(policy, taken)| {
                bytes += taken;
                policy
            })
        };
        let policies = self.outline.selections.iter().cloned().filter_map(stand_in).map(Arc::new).collect();
        let id = self.id.clone();
        Loaded {
            id,
            policies,
            waiver: None,
            template: None,
            warnings: Vec::new(),
            selection: None,
            cost: Cost::Fits(bytes),
            depends_on: self.depends_on.clone(),
        }
    }
}

impl Loaded {
    /// Whether an error in one of its rules denies a request. For a placeholder, that is whether it refuses any.
    pub fn fails_closed(&self) -> bool {
        let mut policies = self.policies.iter().map(|policy| policy.normalized());
        policies.any(|policy| {
            policy.mode == Mode::Enforce
                && policy.on_error == OnError::Deny
                && policy.rules.iter().any(|rule| !rule.only_audits())
        })
    }
}

fn stand_in(owner: &Header, mut selection: Value, settings: &Settings, limit: usize) -> Option<Policy> {
    let text = |path: &str| selection.pointer(path).and_then(Value::as_str);
    let kind = PolicyKind::ALL.into_iter().find(|kind| text("/kind") == Some(kind.name()))?;
    let home = owner.home.clone().or(text("/metadata/namespace").map(str::to_owned));
    let header = Header { home, ..owner.clone() }.of_rendered(kind, &selection, &mut Findings::default());

    let (_, errors) = tally::within(limit, || render(&header, &selection, settings)).0;
    drop_broken_preconditions(&mut selection, &errors);
    let broken_criteria = drop_broken_criteria(&mut selection, &errors);
    let (draft, errors) = tally::within(limit, || render(&header, &selection, settings)).0;
    if !broken_criteria.is_empty() && selection.pointer("/spec/match/0").is_none() {
        return None;
    }
    let is_vague = !broken_criteria.is_empty() && !is_still_narrow(&draft, &broken_criteria);
    let doubted = doubted_rules(&draft, &errors);

    let message = match owner.kind.is_instance() {
        true => "the policy is invalid, so mend or delete it, or restore its template; its status says why",
        false => "the policy is invalid, so mend or delete it; its status says why",
    };
    let is_sure = |rule: &Rule| !is_vague && !doubted.contains(rule.field.as_str());
    let rules: Vec<_> = draft.rules.iter().filter_map(|rule| failing(rule, is_sure(rule), message)).collect();
    let on_error = match settings.invalid_policies {
        _ if rules.iter().all(Rule::only_audits) => OnError::Skip,
        InvalidPolicies::Follow => draft.on_error,
        InvalidPolicies::Warn => OnError::Skip,
        InvalidPolicies::Deny => OnError::Deny,
    };
    Some(Policy { on_error, denies_over_limit: false, rules, ..draft })
}

/// The placeholder and its memory. To fit, it gives up its later conditions, and at last those of its rules.
fn compile_within(mut policy: Policy, limit: usize) -> Option<(CompiledPolicy, usize)> {
    loop {
        let compile = || go_regex::with_allowance(|| CompiledPolicy::compile(policy.clone()));
        let (compiled, bytes) = tally::within(limit, compile);
        if bytes <= limit {
            return Some((compiled.ok()?, bytes));
        }
        if !policy.select.is_empty() {
            policy.select.truncate(policy.select.len() / 2);
        } else if !(drop_preconditions(&mut policy)
            || policy.rules.iter_mut().filter_map(|rule| rule.when.take()).count() > 0)
        {
            return None;
        }
    }
}

/// Whether there were any.
fn drop_preconditions(policy: &mut Policy) -> bool {
    let mut had_any = false;
    for rule in &mut policy.rules {
        if let Action::Check(steps) = &mut rule.action
            && let Some(Check::Inspect(gate)) = steps.first_mut()
        {
            had_any |= !std::mem::take(&mut gate.block.bindings).is_empty();
            had_any |= std::mem::take(&mut gate.block.only_if) != Criteria::default();
        }
    }
    had_any
}

fn render(header: &Header, selection: &Value, settings: &Settings) -> (Policy, Vec<Problem>) {
    let mut findings = Findings::default();
    let spec = schema::conform(header.kind, selection, &mut findings);
    let rendered = rules::render(header, selection, spec, settings, &mut findings);
    (rendered.map_or_else(|draft| *draft, |policy| policy.normalized().clone()), findings.errors)
}

/// An error in a precondition is an error of its rule, on every request that the rule matches.
fn drop_broken_preconditions(selection: &mut Value, errors: &[Problem]) {
    for error in errors {
        let Some((position, "preconditions" | "context")) = item_at_fault(error, "rules") else { continue };
        if let Some(Value::Object(rule)) = selection.pointer_mut(&format!("/spec/rules/{position}")) {
            rule.retain(|key, _| key != "preconditions" && key != "context");
        }
    }
}

/// Takes the broken criteria out of a ModRule, but for any sound start of theirs, and gives them.
fn drop_broken_criteria(selection: &mut Value, errors: &[Problem]) -> Vec<Value> {
    let Some(Value::Array(criteria)) = selection.pointer_mut("/spec/match") else { return Vec::new() };
    let broken: HashSet<_> =
        errors.iter().filter_map(|error| Some(item_at_fault(error, "match")?.0)).collect();
    let mut positions = 0..;
    let is_broken = |_: &mut Value| positions.next().is_some_and(|position| broken.contains(&position));
    let dropped: Vec<_> = criteria.extract_if(.., is_broken).collect();
    criteria.extend(dropped.iter().filter_map(sound_start));
    dropped
}

/// What must hold before the first `&&` of a criterion, as in `$.kind == "Pod" && $.a === 1`.
fn sound_start(criterion: &Value) -> Option<Value> {
    let (start, rest) = criterion.get("select")?.as_str()?.split_once("&&")?;
    let has_no_alternative = !rest.contains("||") && !rest.replace("[?", "").contains('?');
    let is_required = has_no_alternative && criterion.get("negate").is_none_or(|negate| negate == false);
    let names_kinds = Expression::compile(start).ok()?.required_values("kind").is_some();
    (is_required && names_kinds).then(|| json!({"select": start}))
}

/// Whether a ModRule's other criteria say what it is for, so that it is not for nearly everything without the broken
/// ones. Those have no syntax tree, so only their text can tell that they were to name the kinds.
fn is_still_narrow(draft: &Policy, broken: &[Value]) -> bool {
    let asks_for_something = |condition: &Condition| {
        let Condition::Select { expression, .. } = condition else { return false };
        Expression::compile(&expression.text).is_ok_and(|expression| {
            expression.evaluate(&json!({}), &Budget::default()).is_ok_and(|it| it.as_bool() != Some(true))
        })
    };
    matches!(draft.scope.kinds, Kinds::Named(_))
        || !broken.iter().any(|criterion| criterion.to_string().contains("kind"))
            && draft.select.iter().any(asks_for_something)
}

/// The position and the key at fault, for an error in an item of this list of the spec.
fn item_at_fault<'e>(error: &'e Problem, list: &str) -> Option<(usize, &'e str)> {
    let (position, rest) = error.field.strip_prefix(&format!("spec.{list}["))?.split_once(']')?;
    Some((position.parse().ok()?, first_key(rest)))
}

fn first_key(path: &str) -> &str {
    path.trim_start_matches('.').split(['.', '[']).next().unwrap_or_default()
}

/// The fields of the rules whose selection is itself broken. An error outside any rule bears on all of them.
fn doubted_rules<'p>(draft: &'p Policy, errors: &[Problem]) -> HashSet<&'p str> {
    let all: HashSet<_> = draft.rules.iter().map(|rule| rule.field.as_str()).collect();
    let mut doubted = HashSet::new();
    for Problem { field, .. } in errors {
        let mut splits = field.match_indices('.').map(|(end, _)| field.split_at(end)).chain([(&**field, "")]);
        match splits.find_map(|(rule, rest)| Some((*all.get(rule)?, first_key(rest)))) {
            Some((_, key)) if BODY_FIELDS.contains(&key) => {}
            Some((rule, _)) => _ = doubted.insert(rule),
            None => return all,
        }
    }
    doubted
}

/// A check that fails wherever `rule` would run. Unless it is sure where that is, it only warns.
fn failing(rule: &Rule, is_sure: bool, message: &str) -> Option<Rule> {
    let (mut bindings, mut only_if, mut enforces_where, mut enforces) =
        (vec![], Criteria::default(), vec![], true);
    let mut operations = rule.operations.clone();
    match &rule.action {
        Action::Mutate(steps) => {
            operations.retain(|operation| operation.can_be_patched());
            if let [Mutation::Rewrite(own)] = steps.as_slice() {
                (bindings, only_if) = (own.block.bindings.clone(), own.block.only_if.clone());
            }
        }
        Action::Check(steps) => {
            if let [Check::Inspect(own)] = steps.as_slice() {
                (bindings, only_if) = (own.block.bindings.clone(), own.block.only_if.clone());
                (enforces_where, enforces) = (own.enforces_where.clone(), own.enforces);
            }
        }
    }
    // This passes every object. It is there for the rule's preconditions, and to say where the rule enforces.
    let never = Demand::Unless(Criteria { any: Some(Vec::new()), all: Vec::new() });
    let gate = Inspection {
        block: Block { bindings, only_if, body: Body::Step(never) },
        message: None,
        tolerates_old_failures: false,
        enforces_where: if is_sure { enforces_where } else { Vec::new() },
        enforces: is_sure && enforces,
        warns: false,
    };
    let replaces_a_mutation = matches!(rule.action, Action::Mutate(_));
    let fail = Check::Fail { message: message.to_owned(), replaces_a_mutation };
    let action = Action::Check(vec![Check::Inspect(gate.into()), fail]);
    (!operations.is_empty()).then(|| Rule { operations, action, ..rule.clone() })
}

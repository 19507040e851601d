//! Finds what becomes of one rule on one resource. As in Kyverno's own tool, the policies mutate in the suite's
//! order, and every check then sees the result, whatever was denied before.

use std::time::SystemTime;

use serde_json::{Value, json};
use stile_api::kinds::Role;
use stile_dialect::{Settings, policy_id};
use stile_engine::model::{Detail, Intent, Mode, Operation, PolicyId, RuleOutcome, Stage};
use stile_engine::policy::{PolicySet, Task};
use stile_engine::run::{Context, Decision, Plan, decide, plan};
use stile_files::{Input, Manifest, Submission};
use stile_interrupter::{load_all, policy_set};
use stile_lookup::{Gate, Objects, Resolver};

use super::cel;
use super::policy::{self, Policy, mutates, rule_name};
use super::read::{Report, Suite};
use super::values::{merge, namespace};
use crate::coverage::{BACKGROUND, is_a_match};
use crate::{Error, TIME_FOR_LOOK_UPS};

#[derive(Clone, Copy)]
pub(super) struct Trial<'t> {
    pub(super) suite: &'t Suite<'t>,
    pub(super) policy: &'t Policy,
    /// The index of the rule in its policy.
    pub(super) position: usize,
    /// The rule's name in the suite, which may be that of a copy for pod controllers.
    pub(super) rule: &'t str,
    pub(super) resource: &'t Manifest,
}

pub(super) struct Finding {
    pub(super) report: Report,
    /// The message, the error or the mismatch, if there is one.
    pub(super) reason: String,
    /// The resource after the rule's policy has mutated it, or for a check after all have.
    pub(super) object: Value,
    /// Whether the rule matched the resource and ran.
    pub(super) has_matched: bool,
    /// Whether the rule or one of its conditions is not for the resource.
    pub(super) is_unmatched: bool,
    /// What a background rule wants.
    pub(super) intents: Vec<Intent>,
    /// An image that a rule has asked a registry about, which no suite of Kyverno can stand in for.
    pub(super) unknown_image: Option<String>,
}

impl Trial<'_> {
    pub(super) fn is_mutation(&self) -> bool {
        self.policy.rules().get(self.position).map_or_else(|| self.policy.has_a_mutation(), mutates)
    }

    pub(super) fn is_background(&self) -> bool {
        match self.policy.rules().get(self.position) {
            Some(rule) => policy::stage(rule) == BACKGROUND,
            None => {
                self.policy.cel_rules.iter().all(|(stage, _)| *stage == BACKGROUND)
                    && !self.policy.cel_rules.is_empty()
            }
        }
    }

    /// A preset that the rule may read, and that Stile cannot give it.
    pub(super) fn impossible_preset(&self) -> Option<String> {
        let (rule, presets) = (self.policy.rules().get(self.position)?, self.presets(self.policy));
        let operation = presets.pointer("/request/operation");
        if let Some(name) = operation.filter(|name| !Operation::ALL.iter().any(|known| *name == known.name()))
        {
            return Some(format!("`request.operation` to {name}"));
        }
        let is_read = |name: &&str| presets.get(name).is_some() && rule.to_string().contains(name);
        ["images", "element", "elementIndex"].into_iter().find(is_read).map(|name| format!("`{name}`"))
    }

    pub(super) async fn run(&self) -> Result<Finding, Error> {
        self.run_with(None).await
    }

    /// Whether `match` and `exclude` keep the rule from the resource. If they do not, a precondition that cannot be
    /// evaluated is come to, and fails.
    pub(super) async fn is_excluded(&self) -> Result<bool, Error> {
        if self.policy.is_cel() {
            return Ok(self.run().await?.is_unmatched);
        }
        let unanswerable = json!([{"key": "{{ request.noSuchMember }}", "operator": "Equals", "value": ""}]);
        Ok(self.run_with(Some(&unanswerable)).await?.report != Report::Error)
    }

    async fn run_with(&self, preconditions: Option<&Value>) -> Result<Finding, Error> {
        let is_own = |policy: &Policy| std::ptr::eq(policy, self.policy);
        let mutators =
            self.suite.mutators.iter().filter_map(|position| self.suite.policies.all.get(*position));
        let steps = mutators.map(|policy| (Stage::Mutate, policy)).chain([(Stage::Validate, self.policy)]);
        let mut finding = Finding {
            report: Report::Skip,
            reason: String::new(),
            object: self.resource.value.clone(),
            has_matched: false,
            is_unmatched: true,
            intents: Vec::new(),
            unknown_image: None,
        };
        for (stage, policy) in steps {
            let set = self.load(policy, preconditions.filter(|_| is_own(policy)))?;
            let (input, resolver) = self.prepare(policy, &finding.object)?;
            let (request, lookups) = (input.request()?, resolver.within(TIME_FOR_LOOK_UPS));
            let context = Context {
                lookups: &lookups,
                now: SystemTime::now(),
                yield_signal: None,
                detail: Detail::Full,
            };
            let unusable = |error: &dyn std::fmt::Display| Error(format!("{}: {error}", self.resource.place));
            if stage == Stage::Validate && self.is_background() {
                for compiled in set.policies() {
                    let plans =
                        plan(&set, compiled, &request, context).await.map_err(|error| unusable(&error))?;
                    let own =
                        plans.into_iter().find(|it| policy.is_cel() || it.rule.rule.name() == self.rule);
                    own.into_iter().for_each(|plan| self.take_in(plan, &mut finding));
                }
                break;
            }
            let decision = decide(stage, &set, &request, context).await;
            if is_own(policy) {
                finding.unknown_image = finding.unknown_image.or(resolver.unknown_images().pop());
            }
            if let Some(raw) = request.admitted_object() {
                finding.object = serde_json::from_str(raw.get()).map_err(|error| unusable(&error))?;
            }
            json_patch::patch(&mut finding.object, &decision.patch).map_err(|error| unusable(&error))?;
            if is_own(policy) && !self.is_background() && (stage == Stage::Mutate) == self.is_mutation() {
                let outcome = self.outcome(&decision);
                (finding.report, finding.reason) = self.report(outcome);
                finding.has_matched = outcome.is_some_and(is_a_match);
                finding.is_unmatched = outcome.is_none_or(|it| matches!(it, RuleOutcome::Unmatched(_)));
                break;
            }
        }
        Ok(finding)
    }

    fn take_in(&self, plan: Plan<'_>, finding: &mut Finding) {
        finding.has_matched = is_a_match(&plan.outcome);
        finding.is_unmatched = matches!(plan.outcome, RuleOutcome::Unmatched(_));
        (finding.report, finding.reason) = match (plan.all_errors().next(), &plan.rule.task, &plan.outcome) {
            (Some(error), ..) => (Report::Error, error.to_string()),
            (None, Task::Change(_), RuleOutcome::Passed) if plan.intents.is_empty() => {
                self.report(Some(&RuleOutcome::Unchanged))
            }
            // For Kyverno, an object that a policy does not delete fails it.
            (None, Task::Delete(_), RuleOutcome::Unmatched(_)) => {
                (Report::Fail, self.report(Some(&plan.outcome)).1)
            }
            (None, _, outcome) => self.report(Some(outcome)),
        };
        finding.intents = plan.intents;
    }

    fn outcome<'d, 's>(&self, decision: &'d Decision<'s>) -> Option<&'d RuleOutcome<'s>> {
        if self.policy.is_cel() {
            return decision.trace.iter().map(|traced| &traced.outcome).max_by_key(|it| cel::weight(it));
        }
        let is_it =
            |name: &str| matches!(name.strip_suffix(self.rule), Some("" | "autogen-" | "autogen-cronjob-"));
        let outcomes =
            decision.trace.iter().filter(|traced| is_it(traced.rule)).map(|traced| &traced.outcome);
        // Of a rule and its copies, only one can be for the resource.
        outcomes.min_by_key(|outcome| matches!(outcome, RuleOutcome::Unmatched(_)))
    }

    fn report(&self, outcome: Option<&RuleOutcome<'_>>) -> (Report, String) {
        let annotations = self.policy.manifest.value.pointer("/metadata/annotations");
        let is_scored =
            annotations.and_then(|all| all.get("policies.kyverno.io/scored")) != Some(&json!("false"));
        match outcome {
            Some(RuleOutcome::Changed | RuleOutcome::Undone | RuleOutcome::Passed) => {
                (Report::Pass, String::new())
            }
            Some(RuleOutcome::Denied(message) | RuleOutcome::Audited(message)) => {
                (if is_scored { Report::Fail } else { Report::Warn }, message.clone())
            }
            Some(RuleOutcome::Failed(diagnostic)) => (Report::Error, diagnostic.to_string()),
            Some(RuleOutcome::Unchanged) if self.policy.is_cel() => (Report::Pass, String::new()),
            Some(RuleOutcome::Waived(exception)) if self.reports_a_pass(exception) => {
                (Report::Pass, String::new())
            }
            Some(RuleOutcome::Unchanged) => (Report::Skip, "it had nothing to change".to_owned()),
            Some(RuleOutcome::Waived(exception)) => (Report::Skip, format!("{exception} covers it")),
            Some(RuleOutcome::NotRun) => (Report::Skip, "an earlier rule ended its policy".to_owned()),
            Some(RuleOutcome::Unmatched(Some(it))) => {
                (Report::Skip, format!("{} is {}, and it wants {}", it.criterion, it.found, it.wanted))
            }
            Some(RuleOutcome::Unmatched(None)) | None => (Report::Skip, "it does not apply".to_owned()),
        }
    }

    fn reports_a_pass(&self, exception: &PolicyId) -> bool {
        self.suite.exceptions.iter().any(|it| {
            cel::kind_of(it).is_some_and(|kind| policy_id(kind, &it.value) == *exception)
                && it.value.pointer("/spec/reportResult").is_some_and(|result| result == "pass")
        })
    }

    /// Only the rule under trial can have a say in the request, since all the rules of a policy share that.
    fn presets(&self, policy: &Policy) -> Value {
        let rule = policy.rules().get(self.position).filter(|_| std::ptr::eq(policy, self.policy));
        self.suite.values.presets(policy.manifest.name(), rule.map(rule_name), self.resource)
    }

    fn load(&self, policy: &Policy, preconditions: Option<&Value>) -> Result<PolicySet, Error> {
        let rule = |(position, rule): (usize, &Value)| {
            let presets =
                self.suite.values.presets(policy.manifest.name(), Some(rule_name(rule)), self.resource);
            let mut rule = policy::with_presets(rule, &presets, self.suite.has_cluster);
            if let (Some(preconditions), Some(rule), true) =
                (preconditions, rule.as_object_mut(), position == self.position)
            {
                rule.insert("preconditions".to_owned(), preconditions.clone());
            }
            rule
        };
        let object = policy.with_rules(policy.runnable().map(rule).collect());
        // An exception would keep the rule from its preconditions, just as a mismatch does.
        let exceptions = if preconditions.is_some() { &[][..] } else { &self.suite.exceptions };
        let dialect = policy.kind.as_ref().ok().and_then(|kind| kind.dialect());
        let exceptions = exceptions.iter().filter_map(|it| Some((cel::kind_of(it)?, it)));
        let exceptions =
            exceptions.filter(|(kind, _)| kind.0.role == Role::Waiver && kind.dialect() == dialect);
        let others = exceptions.chain(policy.bindings.iter().map(|(kind, binding)| (*kind, binding)));
        let (places, objects): (Vec<_>, Vec<_>) = (policy.kind.iter())
            .map(|kind| (&policy.manifest.place, (*kind, &object)))
            .chain(others.map(|(kind, it)| (&it.place, (kind, &it.value))))
            .unzip();
        let settings = Settings {
            exception_namespaces: vec!["*".to_owned()],
            forced_mode: Some(Mode::Enforce),
            ..Settings::default()
        };
        let loaded = load_all(&objects, &settings).into_iter().zip(places);
        let loaded =
            loaded.map(|(loaded, place)| loaded.map_err(|invalid| Error(format!("{place}: {invalid}"))));
        Ok(policy_set(&loaded.collect::<Result<Vec<_>, _>>()?))
    }

    fn prepare(&self, policy: &Policy, object: &Value) -> Result<(Input, Resolver), Error> {
        let (presets, resource) =
            (self.presets(policy), Manifest { value: object.clone(), place: self.resource.place.clone() });
        let text = |pointer: &str| presets.pointer(pointer).and_then(Value::as_str);
        let operation =
            Operation::ALL.into_iter().find(|known| Some(known.name()) == text("/request/operation"));
        let account =
            text("/serviceAccountName").or(text("/serviceAccountNamespace").and(Some(""))).map(|name| {
                format!(
                    "system:serviceaccount:{}:{name}",
                    text("/serviceAccountNamespace").unwrap_or("default")
                )
            });
        let [roles, cluster_roles] = ["roles", "clusterRoles"]
            .map(|kind| presets.pointer(&format!("/request/{kind}")).cloned().unwrap_or(json!([])));
        // A request of nobody at all would match every role.
        let has_roles = roles.get(0).or(cluster_roles.get(0)).is_some();
        let submission = Submission {
            operation: operation.unwrap_or(Operation::Create),
            old: None,
            user: account.as_deref().or(has_roles.then_some("")),
            groups: &[],
            subresource: "",
            default_namespace: "default",
        };
        let mut request = submission.request_for(resource);
        merge(&mut request, presets.get("request").unwrap_or(&Value::Null));
        merge(&mut request, &json!({"operation": submission.operation}));

        let own_namespace = namespace(json!({"name": request.get("namespace")}));
        let fixtures = self
            .suite
            .fixtures
            .clone()
            .with_namespace(own_namespace)
            .with_roles(json!({"roles": roles, "clusterRoles": cluster_roles}));
        let resolver = Resolver::new(Gate::default(), Objects::Fixtures(fixtures))
            .answering_with(Vec::new(), Vec::new());
        Ok((Input::of_request(self.resource.place.clone(), &request)?, resolver))
    }
}

//! A policy's `matchConstraints`, and a binding's `matchResources`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use stile_api::cel::{self, MatchPolicy, MatchResources, NamedRule, RuleScope};
use stile_api::kinds::{PolicyKind, is_built_in_group, is_cluster_scoped};
use stile_api::schema::Kind;
use stile_dialect::lints::warning_about_labels;
use stile_dialect::{Findings, suggestion};
use stile_engine::model::{Class, Code, LabelTest, Operation, ResourceName, ResourceRule};
use stile_engine::policy::{Action, Policy, Rule};
use stile_engine::step::{Attribute, Condition};
use stile_lang::tally;

use crate::request_tests::RequestTest;

const CONSTRAINTS: &str = "spec.matchConstraints";

/// The requests that a policy's one rule is for.
#[derive(Clone, Default)]
pub(super) struct Selection {
    pub(super) resources: Vec<ResourceRule>,
    pub(super) operations: Vec<Operation>,
    /// What the two lists above do not say. All of it must hold.
    pub(super) conditions: Vec<Condition>,
}

impl Selection {
    /// Renders a policy's `matchConstraints`. Its selectors go into the policy's scope where they can, so that the API
    /// server need not call for what they leave out.
    pub(super) fn of(
        constraints: Option<&MatchResources>,
        policy: &mut Policy,
        findings: &mut Findings,
    ) -> Self {
        let Some(constraints) = constraints.filter(|it| !it.resource_rules.is_empty()) else {
            findings.error_of(Class::Incomplete, CONSTRAINTS, "needs at least one of resourceRules");
            return Self::default();
        };
        let is_built_in = policy.semantics.is_the_api_servers;
        let field = format!("{CONSTRAINTS}.resourceRules");
        let rules = resource_rules(&constraints.resource_rules, &field, is_built_in, findings);
        let resources: Vec<_> = rules.iter().flat_map(|rule| rule.resources.iter().cloned()).collect();
        let is_listed = |operation: &_| rules.iter().any(|rule| rule.operations.contains(operation));
        let operations: Vec<_> = Operation::ALL.into_iter().filter(is_listed).collect();
        let says_more = rules.iter().any(|rule| rule.operations != operations || !rule.conditions.is_empty());
        let conditions = Vec::from_iter(says_more.then(|| any_of(rules)));

        let mut selection = Self { resources, operations, conditions };
        let (mut of_namespaces, mut of_objects) = selectors(constraints, CONSTRAINTS, findings);
        if !is_built_in {
            policy.scope.match_.object_labels = std::mem::take(&mut of_objects);
            // In the scope, a namespaceSelector leaves out the objects that have no namespace.
            if selection.resources.iter().all(has_a_namespace) {
                policy.scope.match_.namespace_labels = std::mem::take(&mut of_namespaces);
            }
        }
        selection.narrow(constraints, (of_namespaces, of_objects), CONSTRAINTS, findings);
        selection
    }

    /// Keeps to what a binding's `matchResources` allow. Without resource rules they allow every resource.
    pub(super) fn bind(&mut self, given: &MatchResources, findings: &mut Findings) {
        const FIELD: &str = "spec.matchResources";
        let rules = resource_rules(&given.resource_rules, &format!("{FIELD}.resourceRules"), true, findings);
        self.conditions.extend((!rules.is_empty()).then(|| any_of(rules)));
        self.narrow(given, selectors(given, FIELD, findings), FIELD, findings);
    }

    fn narrow(
        &mut self,
        given: &MatchResources,
        (of_namespaces, of_objects): (Vec<LabelTest>, Vec<LabelTest>),
        field: &str,
        findings: &mut Findings,
    ) {
        let field = format!("{field}.excludeResourceRules");
        let excluded = resource_rules(&given.exclude_resource_rules, &field, true, findings);
        self.conditions.extend((!excluded.is_empty()).then(|| any_of(excluded).negated()));
        if given.match_policy == Some(MatchPolicy::Exact) {
            self.conditions.push(Condition::custom(RequestTest::IsUnconverted));
        }
        if !of_objects.is_empty() {
            self.conditions.push(Condition::custom(RequestTest::ObjectLabels(of_objects)));
        }
        if !of_namespaces.is_empty() {
            self.conditions.push(namespace_selector(of_namespaces));
        }
    }

    pub(super) fn into_rule(self, name: &str, action: Action) -> Rule {
        Rule {
            name: Some(name.to_owned()),
            resources: Some(self.resources),
            when: (!self.conditions.is_empty()).then_some(Condition::All(self.conditions)),
            ..Rule::new(format!("spec.{name}"), self.operations, action)
        }
    }
}

/// Tests the labels of the object's Namespace, or those of a Namespace itself. Any other object passes.
fn namespace_selector(tests: Vec<LabelTest>) -> Condition {
    let is_a_namespace = Condition::Resources(vec![ResourceRule::glob("", "*", "Namespace", "*")]);
    let is_namespaced = Condition::custom(RequestTest::IsNamespaced);
    let is_neither = Condition::Glob(Attribute::Namespace, vec!["?*".to_owned()]);
    let labels = Condition::Labels(tests);
    Condition::Any(vec![
        Condition::Unless(is_neither.into()),
        Condition::All(vec![is_a_namespace, labels.clone()]),
        Condition::All(vec![is_namespaced, Condition::OfNamespace(labels.into())]),
    ])
}

/// The tests of the `namespaceSelector`, and those of the `objectSelector`.
fn selectors(
    given: &MatchResources,
    field: &str,
    findings: &mut Findings,
) -> (Vec<LabelTest>, Vec<LabelTest>) {
    (
        label_tests(given.namespace_selector.as_ref(), format!("{field}.namespaceSelector"), findings),
        label_tests(given.object_selector.as_ref(), format!("{field}.objectSelector"), findings),
    )
}

pub(super) fn label_tests(
    selector: Option<&LabelSelector>,
    field: String,
    findings: &mut Findings,
) -> Vec<LabelTest> {
    let tests =
        selector.and_then(|it| findings.accept(&field, LabelTest::from_selector(it))).unwrap_or_default();
    if let Some(warning) = warning_about_labels(&tests) {
        findings.flag(Code::NeverMatches, field, warning);
    }
    tests
}

fn any_of(rules: Vec<Selection>) -> Condition {
    let whole = |rule: Selection| {
        let lists = [Condition::Resources(rule.resources), Condition::Operations(rule.operations)];
        Condition::All(lists.into_iter().chain(rule.conditions).collect())
    };
    Condition::Any(rules.into_iter().map(whole).collect())
}

/// Renders resource rules. With `spares_nothing`, a `*` also covers what a cluster cannot run without.
fn resource_rules(
    rules: &[NamedRule],
    field: &str,
    spares_nothing: bool,
    findings: &mut Findings,
) -> Vec<Selection> {
    let one = |(position, rule): (usize, &NamedRule)| {
        let field = format!("{field}[{position}]");
        let lengths = [
            ("apiGroups", rule.api_groups.len()),
            ("apiVersions", rule.api_versions.len()),
            ("resources", rule.resources.len()),
            ("operations", rule.operations.len()),
        ];
        for (name, _) in lengths.into_iter().filter(|(_, length)| *length == 0) {
            findings.error_of(Class::Incomplete, &field, format!("needs at least one of {name}"));
        }
        warn_of_unknown_resources(rule, &field, findings);
        let is_namespaced = Condition::custom(RequestTest::IsNamespaced);
        let scope = match rule.scope {
            Some(RuleScope::Namespaced) => Some(is_namespaced),
            Some(RuleScope::Cluster) => Some(is_namespaced.negated()),
            _ => None,
        };
        let names =
            (!rule.resource_names.is_empty()).then(|| RequestTest::Names(rule.resource_names.clone()));
        Selection {
            resources: resources(rule, spares_nothing, &field, findings),
            operations: Operation::ALL.into_iter().filter(|it| has_operation(rule, *it)).collect(),
            conditions: scope.into_iter().chain(names.map(Condition::custom)).collect(),
        }
    };
    rules.iter().enumerate().map(one).collect()
}

fn has_operation(rule: &NamedRule, operation: Operation) -> bool {
    let named = match operation {
        Operation::Create => cel::Operation::Create,
        Operation::Update => cel::Operation::Update,
        Operation::Delete => cel::Operation::Delete,
        Operation::Connect => cel::Operation::Connect,
    };
    rule.operations.contains(&named) || rule.operations.contains(&cel::Operation::Any)
}

/// Each combination of a rule's groups, versions and resources.
fn resources(
    rule: &NamedRule,
    spares_nothing: bool,
    field: &str,
    findings: &mut Findings,
) -> Vec<ResourceRule> {
    const MAX_COMBINATIONS: usize = 10_000;
    let count =
        rule.api_groups.len().saturating_mul(rule.api_versions.len()).saturating_mul(rule.resources.len());
    if count > MAX_COMBINATIONS {
        findings.error(
            field,
            format!("has more than {MAX_COMBINATIONS} combinations of groups, versions and resources"),
        );
        return Vec::new();
    }
    tally::add(count * size_of::<ResourceRule>());
    let mut found = Vec::new();
    for (group, path) in
        rule.api_groups.iter().flat_map(|group| rule.resources.iter().map(move |it| (group, it)))
    {
        let (plural, subresource) = path.split_once('/').unwrap_or((path, ""));
        let name = match kind_of(group, plural) {
            Some(kind) => ResourceName::Kind(kind.to_owned()),
            None if plural != "*" => ResourceName::Plural(plural.to_owned()),
            None if spares_nothing => ResourceName::Every,
            None => ResourceName::KindGlob("*".to_owned()),
        };
        // `RESOURCE/*` covers the resource itself too, which for a plural takes a rule of its own.
        let itself = (subresource == "*" && matches!(name, ResourceName::Plural(_))).then_some("");
        for version in rule.api_versions.iter().take_while(|_| !tally::is_spent()) {
            let parts = itself.into_iter().chain([subresource]);
            found.extend(parts.map(|part| ResourceRule::new(group, version, name.clone(), part)));
        }
    }
    found
}

/// The kind of a resource that Kubernetes or Stile defines. Policies are indexed, and their paths linted, by kind.
fn kind_of(group: &str, plural: &str) -> Option<&'static str> {
    let is_it =
        |own_group: &str, own_plural| (group == "*" || group == own_group) && own_plural == Some(plural);
    let built_in = Kind::all().iter().find(|kind| is_it(kind.group, kind.plural)).map(|kind| kind.name);
    built_in.or_else(|| {
        PolicyKind::ALL
            .into_iter()
            .find(|kind| is_it(kind.group(), Some(kind.0.plural)))
            .map(PolicyKind::name)
    })
}

/// Whether every object of a resource is known to have a namespace, or to be one.
fn has_a_namespace(resource: &ResourceRule) -> bool {
    let known = Kind::find(&resource.group, resource.kind());
    known.is_some_and(|kind| !is_cluster_scoped(kind.group, kind.name) || kind.name == "Namespace")
}

/// Warns of a resource that none of a rule's groups has, if Kubernetes defines them all.
fn warn_of_unknown_resources(rule: &NamedRule, field: &str, findings: &mut Findings) {
    if rule.api_groups.is_empty()
        || !rule.api_groups.iter().all(|group| group != "*" && is_built_in_group(group))
    {
        return;
    }
    for (position, path) in rule.resources.iter().enumerate() {
        let plural = path.split('/').next().unwrap_or_default();
        if plural == "*" || rule.api_groups.iter().any(|group| kind_of(group, plural).is_some()) {
            continue;
        }
        let hint = match Kind::all().iter().find(|kind| kind.plural == Some(plural)) {
            Some(kind) => format!("; it is in {:?}", kind.group),
            None => suggestion(&plural.to_lowercase(), Kind::all().iter().filter_map(|kind| kind.plural)),
        };
        let warning = format!("never matches: none of the rule's apiGroups has a resource `{plural}`{hint}");
        findings.flag(Code::NeverMatches, format!("{field}.resources[{position}]"), warning);
    }
}

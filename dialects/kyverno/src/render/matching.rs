//! `match` and `exclude`.

use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use stile_api::kinds::{PolicyKind, SUBRESOURCE_PAYLOADS};
use stile_api::kyverno::{AdmissionOperation, MatchResources, ResourceDescription, ResourceFilter, Rule};
use stile_dialect::Findings;
use stile_dialect::kyverno::with_ephemeral_containers;
use stile_dialect::lints::{warning_about_kind, warning_about_labels};
use stile_engine::model::{Code, LabelTest, Operation, ResourceRule};
use stile_engine::step::{Attribute, Condition};
use stile_lang::wildcard::has_wildcard;

use super::{RuleContext, is_background};

pub(super) fn filters(block: &MatchResources) -> impl Iterator<Item = &ResourceFilter> {
    let is_bare = block.any.is_empty() && block.all.is_empty();
    block.any.iter().chain(&block.all).chain(is_bare.then_some(&block.filter))
}

pub(super) fn kind_names(filter: &ResourceFilter) -> &[String] {
    filter.resources.as_ref().map_or(&[], |resources| &resources.kinds)
}

/// The filter's `name`, unless that is empty.
pub(super) fn single_name(resources: &ResourceDescription) -> Option<&String> {
    resources.name.as_ref().filter(|name| !name.is_empty())
}

pub(super) fn is_about_users(filter: &ResourceFilter) -> bool {
    !(filter.subjects.is_empty() && filter.roles.is_empty() && filter.cluster_roles.is_empty())
}

/// Parses `[[GROUP/]VERSION/]KIND[/SUBRESOURCE]`, where a dot may stand for the last slash.
pub(super) fn kind_pattern(name: &str) -> Option<ResourceRule> {
    let (head, last) = name.rsplit_once('/').map_or((None, name), |(head, last)| (Some(head), last));
    let parts: Vec<_> = head.into_iter().flat_map(|head| head.split('/')).chain(last.split('.')).collect();
    let is_version = |text: &str| {
        text == "*"
            || text.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let [group, version, kind, subresource] = match *parts.as_slice() {
        [kind] => ["*", "*", kind, ""],
        ["*", subresource] if !subresource.contains(char::is_uppercase) => ["*", "*", "*", subresource],
        [version, kind] if is_version(version) => ["*", version, kind, ""],
        [kind, subresource] => ["*", "*", kind, subresource],
        [version, kind, subresource] if is_version(version) && (version != "*" || !is_version(kind)) => {
            ["*", version, kind, subresource]
        }
        [group, version, kind] => [group, version, kind, ""],
        [group, version, kind, subresource] => [group, version, kind, subresource],
        _ => return None,
    };
    (!kind.is_empty()).then(|| ResourceRule::glob(group, version, kind, subresource))
}

fn patterns(names: &[String]) -> Vec<ResourceRule> {
    names.iter().filter_map(|name| kind_pattern(name)).collect()
}

pub(super) fn kinds(block: &MatchResources) -> Vec<ResourceRule> {
    filters(block).flat_map(|filter| patterns(kind_names(filter))).collect()
}

pub(super) fn kinds_of_rule(rule: &Rule) -> Vec<ResourceRule> {
    let patterns = kinds(&rule.match_);
    if rule.mutate.is_some() && !is_background(rule) { with_ephemeral_containers(patterns) } else { patterns }
}

/// The only namespaces that can match, if they are spelt out.
pub(super) fn namespaces(block: &MatchResources) -> Option<Vec<String>> {
    let mut lists = filters(block).map(|filter| {
        let names = &filter.resources.as_ref()?.namespaces;
        (!names.is_empty() && !names.iter().any(|name| has_wildcard(name))).then(|| names.clone())
    });
    if block.all.is_empty() {
        lists.collect::<Option<Vec<_>>>().map(|lists| lists.concat())
    } else {
        lists.find_map(|list| list)
    }
}

/// The operations on which a rule can have an effect.
pub(super) fn operations(rule: &Rule) -> Vec<Operation> {
    let has = |filter: &ResourceFilter, operation: &Operation| {
        let listed = filter.resources.as_ref().map(listed_operations).unwrap_or_default();
        listed.is_empty() || listed.contains(operation)
    };
    let excluded = excluded_by_one_field(rule, |resources| resources.operations.clear());
    let ignores_deletions = rule.validate.as_ref().is_some_and(|check| {
        check.pattern.is_some() || check.any_pattern.is_some() || super::pod_security::given(check).is_some()
    });
    let is_named = |operation: &Operation| {
        filters(&rule.match_)
            .flat_map(|filter| &filter.resources)
            .any(|it| listed_operations(it).contains(operation))
    };
    // Only a subresource, such as `Pod/exec`, is connected to.
    let may_connect = kinds(&rule.match_).iter().any(|pattern| {
        !pattern.subresource.is_empty() || SUBRESOURCE_PAYLOADS.iter().any(|it| it.kind == pattern.kind())
    });
    let is_a_trigger = |operation: &Operation| {
        is_background(rule) && (is_named(operation) || *operation == Operation::Connect && may_connect)
    };
    let operations = Operation::ALL.into_iter().filter(|operation| {
        filters(&rule.match_).any(|filter| has(filter, operation))
            && rule.match_.all.iter().all(|filter| has(filter, operation))
            && !excluded.iter().any(|filter| has(filter, operation))
            && (rule.validate.is_some() || operation.can_be_patched() || is_a_trigger(operation))
            && !(ignores_deletions && *operation == Operation::Delete)
    });
    operations.collect()
}

fn listed_operations(resources: &ResourceDescription) -> Vec<Operation> {
    let operations = resources.operations.iter().map(|operation| match operation {
        AdmissionOperation::Create => Operation::Create,
        AdmissionOperation::Update => Operation::Update,
        AdmissionOperation::Delete => Operation::Delete,
        AdmissionOperation::Connect => Operation::Connect,
    });
    operations.collect()
}

pub(super) fn condition(rule: &Rule, field: &str, context: &mut RuleContext<'_>) -> Condition {
    let matched = block(&rule.match_, &format!("{field}.match"), true, context);
    if excludes_every_kind(rule) {
        let warning = "never matches: this excludes every kind that `match` names";
        context.findings.flag(Code::NeverMatches, format!("{field}.exclude"), warning);
    }
    match &rule.exclude {
        Some(exclude) => Condition::All(vec![
            matched,
            block(exclude, &format!("{field}.exclude"), false, context).negated(),
        ]),
        None => matched,
    }
}

/// The filters of `exclude` that suffice alone, and have only the field that `clear` empties.
fn excluded_by_one_field(rule: &Rule, clear: fn(&mut ResourceDescription)) -> Vec<&ResourceFilter> {
    let has_only_that = |filter: &&ResourceFilter| {
        let given = filter.resources.clone().unwrap_or_default();
        let mut rest = given.clone();
        clear(&mut rest);
        rest != given && rest == ResourceDescription::default() && !is_about_users(filter)
    };
    rule.exclude.iter().filter(|block| block.all.is_empty()).flat_map(filters).filter(has_only_that).collect()
}

fn excludes_every_kind(rule: &Rule) -> bool {
    let by_kind = excluded_by_one_field(rule, |resources| resources.kinds.clear());
    let excluded: Vec<_> = by_kind.into_iter().flat_map(kind_names).collect();
    !excluded.is_empty() && filters(&rule.match_).flat_map(kind_names).all(|kind| excluded.contains(&kind))
}

pub(super) fn block(
    block: &MatchResources,
    field: &str,
    is_match: bool,
    context: &mut RuleContext<'_>,
) -> Condition {
    let has_bare =
        block.filter.resources.as_ref().is_some_and(|resources| *resources != ResourceDescription::default());
    if [!block.any.is_empty(), !block.all.is_empty(), has_bare].iter().filter(|is_given| **is_given).count()
        > 1
    {
        context.findings.error(field, "takes only one of any, all and resources");
    }
    if is_about_users(&block.filter) && !(block.any.is_empty() && block.all.is_empty()) {
        context.findings.flag(
            Code::NoEffect,
            field,
            "subjects, roles and clusterRoles have no effect beside any or all",
        );
    }
    if serde_json::to_string(block).is_ok_and(|text| text.contains("{{")) {
        context.findings.error(field, "may not have variables; use preconditions");
    }
    let mut each = |list: &[ResourceFilter], name: &str| {
        let numbered = list.iter().enumerate();
        numbered
            .map(|(position, each)| filter(each, &format!("{field}.{name}[{position}]"), is_match, context))
            .collect()
    };
    match block {
        MatchResources { any, .. } if !any.is_empty() => Condition::Any(each(any, "any")),
        MatchResources { all, .. } if !all.is_empty() => Condition::All(each(all, "all")),
        bare => filter(&bare.filter, field, is_match, context),
    }
}

fn filter(filter: &ResourceFilter, field: &str, is_match: bool, context: &mut RuleContext<'_>) -> Condition {
    if is_match && kind_names(filter).is_empty() {
        context.findings.error(format!("{field}.resources.kinds"), "is required");
    }
    let resources = filter.resources.as_ref();
    let mut conditions = resources
        .map(|resources| description(resources, &format!("{field}.resources"), context))
        .unwrap_or_default();
    let requester = requester(filter, field, context.findings);
    if requester.is_empty() && conditions.is_empty() {
        return Condition::NEVER;
    }
    if is_match && !requester.is_empty() {
        // A file that names no user is tried on the rules of every user.
        conditions.push(Condition::Any(vec![Condition::NoUser, Condition::All(requester)]));
    } else {
        conditions.extend(requester);
    }
    Condition::All(conditions)
}

/// The conditions of a filter's `resources`. Those that need a look-up come last.
fn description(
    resources: &ResourceDescription,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Vec<Condition> {
    let is_namespaced = [PolicyKind::POLICY, PolicyKind::CLEANUP_POLICY].contains(&context.header.kind);
    let findings = &mut *context.findings;
    for (position, name) in resources.kinds.iter().enumerate() {
        const FORM: &str = "[[GROUP/]VERSION/]KIND[/SUBRESOURCE]";
        let field = format!("{field}.kinds[{position}]");
        let Some(pattern) = kind_pattern(name) else {
            findings.error(field, format!("`{name}` is not {FORM}"));
            continue;
        };
        let kind = pattern.kind();
        if let Some(warning) = warning_about_kind(&pattern.group, &pattern.version, kind, is_namespaced) {
            findings.flag(Code::NeverMatches, field, warning);
        } else if kind.starts_with(char::is_lowercase) && !pattern.group.contains('.') {
            // A few custom kinds do start with a small letter, so one that has its whole group is taken as meant.
            let warning =
                format!("`{name}` is read as {FORM} with the kind `{kind}`, but kinds start with a capital");
            findings.flag(Code::NeverMatches, field, warning);
        }
    }
    if single_name(resources).is_some() && !resources.names.is_empty() {
        findings.error(field, "takes only one of name and names");
    }
    if is_namespaced && !resources.namespaces.is_empty() {
        findings
            .error(format!("{field}.namespaces"), format!("is only for a Cluster{}", context.header.kind));
    }
    let names: Vec<_> = single_name(resources).into_iter().chain(&resources.names).cloned().collect();
    let mut conditions = Vec::new();
    conditions.extend(
        (!resources.operations.is_empty()).then(|| Condition::Operations(listed_operations(resources))),
    );
    conditions
        .extend((!resources.kinds.is_empty()).then(|| Condition::Resources(patterns(&resources.kinds))));
    conditions.extend(
        glob(Attribute::Name, names)
            .into_iter()
            .chain(glob(Attribute::Namespace, resources.namespaces.clone())),
    );
    conditions.extend(
        resources
            .annotations
            .iter()
            .map(|(key, value)| Condition::AnnotationGlob(key.clone(), value.clone())),
    );
    conditions.extend(
        resources.selector.iter().map(|selector| labels(selector, format!("{field}.selector"), findings)),
    );
    if let Some(selector) = &resources.namespace_selector {
        conditions
            .push(Condition::Kind { api_version: "v1".to_owned(), kind: "Namespace".to_owned() }.negated());
        conditions.push(Condition::OfNamespace(
            labels(selector, format!("{field}.namespaceSelector"), findings).into(),
        ));
    }
    conditions
}

pub(super) fn glob(which: Attribute, wildcards: Vec<String>) -> Option<Condition> {
    (!wildcards.is_empty()).then_some(Condition::Glob(which, wildcards))
}

/// Kubernetes' selector, in which `matchLabels` takes wildcards.
pub(super) fn labels(selector: &LabelSelector, field: String, findings: &mut Findings) -> Condition {
    let mut exact = selector.clone();
    let labels = exact.match_labels.get_or_insert_default();
    let wild = labels.extract_if(.., |key, value| has_wildcard(key) || has_wildcard(value));
    let mut conditions: Vec<_> = wild.map(|(key, value)| Condition::LabelGlob(key, value)).collect();
    let tests = findings.accept(&field, LabelTest::from_selector(&exact));
    if let Some(warning) = tests.as_deref().and_then(warning_about_labels) {
        findings.flag(Code::NeverMatches, field, warning);
    }
    conditions.extend(tests.map(Condition::Labels));
    Condition::All(conditions)
}

fn requester(filter: &ResourceFilter, field: &str, findings: &mut Findings) -> Vec<Condition> {
    if filter.roles.iter().any(|role| !role.contains(':')) {
        findings.error(format!("{field}.roles"), "each must be NAMESPACE:NAME");
    }
    for (name, roles) in [("roles", &filter.roles), ("clusterRoles", &filter.cluster_roles)] {
        for (position, role) in roles.iter().enumerate().filter(|(_, role)| has_wildcard(role)) {
            let warning =
                format!("`{role}` matches only a role of that very name, since roles take no wildcards");
            findings.flag(Code::NeverMatches, format!("{field}.{name}[{position}]"), warning);
        }
    }
    let subject = |(position, Subject { kind, name, namespace, .. }): (usize, &Subject)| {
        let subject = match (kind.as_str(), namespace) {
            ("User", _) => Ok((Attribute::User, name.clone())),
            ("Group", _) => Ok((Attribute::Group, name.clone())),
            ("ServiceAccount", Some(namespace)) => {
                Ok((Attribute::User, format!("system:serviceaccount:{namespace}:{name}")))
            }
            ("ServiceAccount", None) => Err("a ServiceAccount needs a namespace"),
            _ => Err("its kind must be User, Group or ServiceAccount"),
        };
        let (which, name) = findings.accept(format!("{field}.subjects[{position}]"), subject)?;
        Some(Condition::Glob(which, vec![name]))
    };
    let subjects = Condition::Any(filter.subjects.iter().enumerate().filter_map(subject).collect());
    let roles = [
        glob(Attribute::Role, filter.roles.clone()),
        glob(Attribute::ClusterRole, filter.cluster_roles.clone()),
    ];
    (!filter.subjects.is_empty()).then_some(subjects).into_iter().chain(roles.into_iter().flatten()).collect()
}

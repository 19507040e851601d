//! Stile's PolicyWaiver.

use stile_api::kinds::{PolicyKind, WORKLOADS, split_api_version};
use stile_api::stile::{PolicyWaiverSpec, WaivedObject, WaivedPolicy};
use stile_dialect::{Findings, Header, suggestion};
use stile_engine::model::{Class, Code, ResourceRule};
use stile_engine::policy::{Waived, WaivedControllers, Waiver};
use stile_engine::step::{Attribute, Condition};
use stile_lang::wildcard::matches;

use crate::Dialects;

pub(crate) fn render(
    header: &Header,
    spec: PolicyWaiverSpec,
    dialects: Dialects,
    findings: &mut Findings,
) -> Waiver {
    if spec.reason.trim().is_empty() {
        findings.error("spec.reason", "must not be empty");
    }
    if spec.namespaces.is_empty() && spec.objects.is_empty() {
        findings.error_of(
            Class::Incomplete,
            "spec",
            "needs namespaces or objects; `namespaces: ['*']` is everything",
        );
    }
    // It would match every object that has no namespace.
    if spec.namespaces.iter().any(String::is_empty) {
        findings.error("spec.namespaces", "may not hold an empty name");
    }
    for (position, _) in
        spec.objects.iter().enumerate().filter(|(_, each)| each.kind.starts_with(char::is_lowercase))
    {
        findings.flag(
            Code::NeverMatches,
            format!("spec.objects[{position}].kind"),
            "a kind starts with a capital",
        );
    }
    let policies = spec.policies.into_iter().enumerate();
    let waives = policies.filter_map(|(position, each)| {
        waived(each, &format!("spec.policies[{position}]"), dialects, findings)
    });
    let namespaces = Condition::Glob(Attribute::Namespace, spec.namespaces);
    Waiver {
        id: header.id.clone(),
        waives: waives.collect(),
        controllers: spec.objects.iter().flat_map(controllers).collect(),
        when: Condition::Any([namespaces].into_iter().chain(spec.objects.into_iter().map(objects)).collect()),
        grant: None,
        expires: spec.expires.map(|time| time.0.into()),
    }
}

fn waived(policy: WaivedPolicy, field: &str, dialects: Dialects, findings: &mut Findings) -> Option<Waived> {
    let kinds = || dialects.kinds().map(|info| info.kind).filter(|kind| kind.has_rules());
    let kind = kinds().find(|kind| kind.name() == policy.kind).ok_or_else(|| {
        format!("is no kind of policy{}", suggestion(&policy.kind, kinds().map(PolicyKind::name)))
    });
    let kind = findings.accept(format!("{field}.kind"), kind)?;
    if kind.is_built_in() {
        findings.error(
            format!("{field}.kind"),
            format!("the API server runs a {kind}, so Stile cannot waive it"),
        );
    }
    if policy.namespace.is_some() && !kind.is_namespaced() {
        findings.error(format!("{field}.namespace"), format!("a {} has none", kind.name()));
    }
    // Whoever names a rule means its copies for controllers too.
    let prefixes = || dialects.0.iter().flat_map(|each| each.copy_prefixes());
    let rules = policy
        .rules
        .iter()
        .flat_map(|rule| [""].iter().chain(prefixes()).map(move |prefix| format!("{prefix}{rule}")));
    Some(Waived {
        kind,
        namespace: policy.namespace.unwrap_or_else(|| "*".to_owned()),
        name: policy.name,
        rules: (!policy.rules.is_empty()).then(|| rules.collect()),
    })
}

/// The built-in controllers that are among the objects.
fn controllers(objects: &WaivedObject) -> impl Iterator<Item = WaivedControllers> {
    let (group, _) = objects.api_version.as_deref().map_or(("*", "*"), split_api_version);
    let or_any = |wildcard: &Option<String>| wildcard.as_deref().unwrap_or("*").to_owned();
    let named =
        WORKLOADS.into_iter().filter(move |it| matches(group, it.group) && matches(&objects.kind, it.kind));
    named.map(move |workload| WaivedControllers {
        kind: workload.kind,
        namespace: or_any(&objects.namespace),
        name: or_any(&objects.name),
    })
}

fn objects(objects: WaivedObject) -> Condition {
    // Every version shows the same object, and a rule may see it in another than it was written in.
    let (group, _) = objects.api_version.as_deref().map_or(("*", "*"), split_api_version);
    let pattern = |subresource| ResourceRule::glob(group, "*", &objects.kind, subresource);
    let glob =
        |which, wildcard: Option<String>| wildcard.map(|wildcard| Condition::Glob(which, vec![wildcard]));
    // No wildcard reaches the binding of a Pod.
    let kinds = Condition::Resources(["", "*", "binding"].map(pattern).into());
    // An object that has only a prefix so far will be stored under a longer name.
    let is_named = objects.name.as_ref().is_some_and(|name| !name.ends_with('*'));
    let is_named = is_named
        .then(|| Condition::Field { path: vec!["metadata".to_owned(), "name".to_owned()], one_of: None });
    let has_namespace = glob(Attribute::Namespace, objects.namespace.is_some().then(|| "?*".to_owned()));
    let conditions = [
        Some(kinds),
        has_namespace,
        glob(Attribute::Namespace, objects.namespace),
        is_named,
        glob(Attribute::Name, objects.name),
    ];
    Condition::All(conditions.into_iter().flatten().collect())
}

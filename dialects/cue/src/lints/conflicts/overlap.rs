//! Whether two policies can meet on one object, by their namespaces and labels.

use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_dialect::KUBE_SYSTEM;
use stile_dialect::lints::warning_about_labels;
use stile_engine::model::LabelTest;
use stile_engine::policy::Policy;
use stile_lang::wildcard::{has_wildcard, matches};
use stile_lang::{Budget, LimitError};

/// The name or the wildcard of a namespace in which an object may be in the scope of both. That there is none is certain.
pub(super) fn meeting_place(policies: [&Policy; 2], budget: &Budget) -> Result<Option<String>, LimitError> {
    let [a, b] = policies.map(|policy| &policy.scope.match_);
    let both = a.clone().and(b);
    let is_by_name = |test: &&LabelTest| test.key == NAMESPACE_NAME_LABEL;
    let by_name = |negated| {
        let tests =
            both.namespace_labels.iter().filter(is_by_name).filter(move |test| test.negated == negated);
        tests.filter_map(|test| test.one_of.as_deref())
    };
    // A namespace must fit an entry of each list, and none of the excluded.
    let listed = policies.into_iter().filter_map(Policy::listed_namespaces);
    let lists: Vec<_> =
        both.namespaces.iter().map(Vec::as_slice).chain(by_name(false)).chain(listed).collect();
    let exempt = policies.into_iter().flat_map(|policy| &policy.scope.exempt_namespaces);
    // In a cluster, a policy runs in kube-system only if it names that.
    let system = KUBE_SYSTEM.to_owned();
    let names_it = |policy: &Policy| {
        policy.scope.match_.spells_out(&system) || policy.id.namespace.as_ref() == Some(&system)
    };
    let exempt = exempt.chain((!policies.into_iter().all(names_it)).then_some(&system));
    let excluded: Vec<_> =
        both.exclude_namespaces.iter().chain(by_name(true).flatten()).chain(exempt).collect();

    let values =
        |tests: &[LabelTest]| tests.iter().map(|it| 1 + it.one_of.as_ref().map_or(0, Vec::len)).sum();
    let names = lists.iter().map(|list| list.len()).sum::<usize>() + excluded.len();
    for count in [names, values(&both.namespace_labels), values(&both.object_labels)] {
        budget.steps(count.saturating_mul(count) / 16 + count)?;
    }
    if [&both.namespace_labels, &both.object_labels].iter().any(|tests| warning_about_labels(tests).is_some())
    {
        return Ok(None);
    }
    // A wildcard that fits the text of another fits all that the other does.
    let is_left = |entry: &&String| !excluded.iter().any(|excluded| matches(excluded, entry));
    let is_in_all =
        |entry| lists.iter().all(|list| list.iter().filter(is_left).any(|it| may_share(it, entry)));
    let shared: Option<Vec<_>> = lists
        .iter()
        .map(|list| list.iter().filter(is_left).find(|entry| is_in_all(entry.as_str())))
        .collect();
    Ok(shared
        .map(|all| all.into_iter().min_by_key(|it| has_wildcard(it)).map_or("*".to_owned(), String::clone)))
}

/// Whether some name may fit both of two wildcards.
fn may_share(a: &str, b: &str) -> bool {
    if !has_wildcard(a) || !has_wildcard(b) {
        return matches(a, b) || matches(b, a);
    }
    let [(start_a, end_a), (start_b, end_b)] = [a, b]
        .map(|it| (it.split('*').next().unwrap_or_default(), it.rsplit('*').next().unwrap_or_default()));
    (start_a.starts_with(start_b) || start_b.starts_with(start_a))
        && (end_a.ends_with(end_b) || end_b.ends_with(end_a))
}

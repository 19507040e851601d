//! An instance's `spec.match`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};
use stile_api::stile::InstanceMatch;
use stile_dialect::lints::warning_about_labels;
use stile_dialect::{Findings, Header, schema};
use stile_engine::model::{Class, Code, Diagnostic, LabelTest};
use stile_engine::policy::Match;

const FIELD: &str = "spec.match";

/// An instance's header with its `spec.match` added, which every policy that is rendered under it is narrowed by.
/// `spec` has been held to its schema. It gives none if what the instance was meant to match cannot be told.
pub(crate) fn narrowed(header: &Header, spec: Option<&Value>, findings: &mut Findings) -> Option<Header> {
    let bears_on_it = |error: &Diagnostic| {
        error.field.starts_with(FIELD)
            || error.field.starts_with("spec.")
                && error.class == Some(Class::UnknownKey { is_misspelt: true })
    };
    let is_in_doubt = findings.errors.iter().any(bears_on_it);
    let own = match spec?.get("match") {
        Some(given) => read(&serde_json::from_value(given.clone()).ok()?, FIELD, findings)?,
        None => Match::default(),
    };
    if let Some(home) = header.home.as_deref().filter(|home| !own.allows_name(home)) {
        let warning = format!("never matches: this policy applies only to its own namespace, {home}");
        findings.flag(Code::NeverMatches, FIELD, warning);
    }
    (!is_in_doubt).then(|| Header { match_: own.and(&header.match_), ..header.clone() })
}

/// An instance's header with the `match` of its template's program added. Where it gives none, it has recorded an error.
pub(super) fn narrowed_by_template(header: &Header, given: Value, findings: &mut Findings) -> Option<Header> {
    // It has the fields of an instance's own, so the same schema tells a misspelt one.
    let instance = json!({"spec": {"template": "", "match": given}});
    let mut own = Findings::default();
    let spec = schema::conform(header.info, &instance, &mut own);
    let header = narrowed(header, spec.as_ref(), &mut own).filter(|_| own.errors.is_empty());
    let of_the_program = |it: Diagnostic| Diagnostic { field: it.field.replacen("spec.", "", 1), ..it };
    findings.errors.extend(own.errors.into_iter().map(of_the_program));
    findings.warnings.extend(own.warnings.into_iter().map(of_the_program));
    header
}

/// Reads a match that stands at `field`. Where it gives none, it has recorded an error.
fn read(given: &InstanceMatch, field: &str, findings: &mut Findings) -> Option<Match> {
    let errors = findings.errors.len();
    for (key, names) in [("namespaces", &given.namespaces), ("excludeNamespaces", &given.exclude_namespaces)]
    {
        for (position, name) in names.iter().enumerate().filter(|(_, name)| !is_name_or_wildcard(name)) {
            findings.error(
                format!("{field}.{key}[{position}]"),
                format!(
                    "`{name}` fits no namespace: write lower-case letters, digits and -, and * for any text"
                ),
            );
        }
    }
    let mut labels = |key, selector: &Option<_>| {
        selector.as_ref().map(|it| label_tests(it, &format!("{field}.{key}"), findings)).unwrap_or_default()
    };
    let own = Match {
        namespaces: Vec::from_iter((!given.namespaces.is_empty()).then(|| given.namespaces.clone())),
        exclude_namespaces: given.exclude_namespaces.clone(),
        namespace_labels: labels("namespaceSelector", &given.namespace_selector),
        object_labels: labels("objectSelector", &given.object_selector),
    };
    (findings.errors.len() == errors).then_some(own)
}

fn is_name_or_wildcard(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*'))
}

/// The tests of a selector. Each requirement is read alone, so that an error has its path.
fn label_tests(selector: &LabelSelector, field: &str, findings: &mut Findings) -> Vec<LabelTest> {
    let labels = selector.match_labels.iter().flatten().map(|(key, value)| {
        let match_labels = Some([(key.clone(), value.clone())].into());
        (format!("{field}.matchLabels[{key}]"), LabelSelector { match_labels, match_expressions: None })
    });
    let expressions = selector.match_expressions.iter().flatten().enumerate().map(|(position, each)| {
        let alone = LabelSelector { match_labels: None, match_expressions: Some(vec![each.clone()]) };
        (format!("{field}.matchExpressions[{position}]"), alone)
    });
    let read = |(field, alone): (String, _)| findings.accept(field, LabelTest::from_selector(&alone));
    let tests: Vec<_> = labels.chain(expressions).filter_map(read).flatten().collect();
    if let Some(warning) = warning_about_labels(&tests) {
        findings.flag(Code::NeverMatches, field, warning);
    }
    tests
}

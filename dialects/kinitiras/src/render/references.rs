//! `valueRef` and `dataRef`.

use stile_api::kinds::{is_cluster_scoped, split_api_version};
use stile_api::kinitiras::{ResourceSelector, ValueRef, ValueSource};
use stile_dialect::Findings;
use stile_engine::model::{Code, LabelTest, Tenancy};

use super::selectors::given;
use super::{RuleContext, http, paths};
use crate::normalized::{Reference, ReferenceSource, Text, TextPart};

/// Adds the reference in the field `name` of `parent` to the rule, under that name. Says whether it is valid.
pub(super) fn add(
    name: &'static str,
    reference: &ValueRef,
    parent: &str,
    context: &mut RuleContext<'_>,
) -> bool {
    let field = format!("{parent}.{name}");
    let path = paths::path(reference.path.as_deref().unwrap_or_default());
    let path = context.findings.accept(format!("{field}.path"), path);
    let from = document(reference, &field, context);
    let Some((path, from)) = path.zip(from) else { return false };
    context.references.insert(name, Reference { field, from, path });
    true
}

fn document(reference: &ValueRef, field: &str, context: &mut RuleContext<'_>) -> Option<ReferenceSource> {
    let missing = match (reference.from, &reference.k8s, &reference.http) {
        (Some(ValueSource::Current), ..) => return Some(ReferenceSource::Current),
        (Some(ValueSource::Old), ..) => return Some(ReferenceSource::Old),
        (Some(ValueSource::Owner), ..) => return Some(ReferenceSource::Owner),
        (Some(ValueSource::K8s), Some(selector), _) => {
            return object(selector, &format!("{field}.k8s"), context);
        }
        (Some(ValueSource::Http), _, Some(request)) => {
            let path = reference.path.as_deref().unwrap_or_default().trim_start_matches('/');
            if !["body", "header", "trailer"].iter().any(|part| path.starts_with(part)) {
                context.findings.flag(
                    Code::NoEffect,
                    format!("{field}.path"),
                    "finds nothing: a path into a reply starts with body, header or trailer",
                );
            }
            return http::request(request, &format!("{field}.http"), context)
                .map(Box::new)
                .map(ReferenceSource::Http);
        }
        (Some(ValueSource::K8s), None, _) => "k8s",
        (Some(ValueSource::Http), _, None) => "http",
        (None, ..) => "from",
    };
    context.findings.error(format!("{field}.{missing}"), "is required");
    None
}

pub(super) fn text(text: &str, field: String, findings: &mut Findings) -> Option<Text> {
    let text = findings.accept(field.clone(), paths::with_placeholders(text))?;
    if text.0.iter().any(|part| matches!(part, TextPart::Field(keys) if keys.iter().any(String::is_empty))) {
        findings.warn(field, "a placeholder is a dotted path with no leading dot, such as {{metadata.name}}");
    }
    Some(text)
}

fn object(
    selector: &ResourceSelector,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<ReferenceSource> {
    let findings = &mut *context.findings;
    let (api_version, kind) = (selector.api_version.clone(), selector.kind.clone());
    let namespace =
        text(selector.namespace.as_deref().unwrap_or_default(), format!("{field}.namespace"), findings)?;
    if let Tenancy::Namespace(own) = &context.policy.tenancy {
        warn_of_tenancy(selector, namespace.literal(), own, field, findings);
    }
    if selector.field_selector.is_some() {
        findings.flag(Code::NoEffect, format!("{field}.fieldSelector"), "has no effect in a reference");
    }
    if let Some(name) = given(&selector.name) {
        return Some(ReferenceSource::Named {
            api_version,
            kind,
            namespace,
            name: text(name, format!("{field}.name"), findings)?,
        });
    }
    let tests =
        selector.label_selector.as_ref().ok_or("there is neither a name nor a labelSelector".to_owned());
    let tests = match tests.and_then(LabelTest::from_selector_unchecked) {
        Ok(tests) => tests,
        Err(cause) => {
            findings.flag(Code::NoEffect, field, format!("finds nothing: {cause}"));
            return Some(ReferenceSource::Nothing);
        }
    };
    let labels = tests.iter().map(|test| {
        test.try_map(|value| text(value, format!("{field}.labelSelector"), findings).ok_or(())).ok()
    });
    Some(ReferenceSource::Labelled { api_version, kind, namespace, labels: labels.collect::<Option<_>>()? })
}

/// Warns of a look-up that a tenant's policy may not make. The gate decides when the rule runs, and this only tells the
/// author early.
fn warn_of_tenancy(
    selector: &ResourceSelector,
    namespace: Option<&str>,
    own: &str,
    field: &str,
    findings: &mut Findings,
) {
    let group = split_api_version(&selector.api_version).0;
    let warning = match (group, selector.kind.as_str(), namespace) {
        ("", "Secret", _) => {
            "an OverridePolicy can read Secrets only if Stile runs with --allow-tenant-secrets"
        }
        ("", "Namespace", _)
            if given(&selector.name).is_some_and(|name| name == own || name.contains("{{")) =>
        {
            return;
        }
        (group, kind, _) if is_cluster_scoped(group, kind) => {
            "fails: only a ClusterOverridePolicy can read this object"
        }
        (_, _, Some("")) if given(&selector.name).is_none() => {
            "searches only the policy's namespace, where kinitiras searched them all"
        }
        (_, _, Some(named)) if !named.is_empty() && named != own => {
            "fails: only a ClusterOverridePolicy can read another namespace"
        }
        _ => return,
    };
    findings.flag(Code::Difference, field, warning);
}

//! The entries of `context`.

use serde_json::Value;
use stile_api::kyverno::{self, ApiCall, Method};
use stile_engine::model::{Class, Code, Diagnostic, Hidden, Source};

use super::RuleContext;
use crate::normalized::{ContextEntry, ContextSource, Data};

const RESERVED: [&str; 6] =
    ["element", "elementIndex", "images", "request", "serviceAccountName", "serviceAccountNamespace"];

/// Why an entry has no source: the sort of error, and its message.
type Refusal = (Option<Class>, &'static str);

pub(super) fn entries(
    written: &[kyverno::ContextEntry],
    parent: &str,
    context: &mut RuleContext<'_>,
) -> Vec<ContextEntry> {
    let numbered = written.iter().enumerate();
    numbered
        .map(|(position, written)| entry(written, &format!("{parent}.context[{position}]"), context))
        .collect()
}

/// Renders one entry. An invalid one is still in scope, so that what reads it draws no error of its own.
fn entry(written: &kyverno::ContextEntry, field: &str, context: &mut RuleContext<'_>) -> ContextEntry {
    let image = written.image_registry.as_ref().map(|image| {
        let field = format!("{field}.imageRegistry");
        let access = context.registry_access(image.image_registry_credentials.as_ref(), &field);
        let reference = Source::new(format!("{field}.reference"), &image.reference);
        (ContextSource::Image { reference, access }, &image.jmes_path)
    });
    if let Some(path) = written.api_call.as_ref().and_then(|call| call.url_path.as_ref())
        && let Some(home) = context.header.home.as_ref().filter(|home| leaves_namespace(path, home))
    {
        let warning =
            format!("every call fails, because a namespaced policy may read only its own namespace, {home}");
        context.findings.flag_once(Code::Doubtful, format!("{field}.apiCall.urlPath"), warning);
    }
    let findings = &mut *context.findings;
    if written.name.is_empty() || RESERVED.contains(&written.name.as_str()) {
        findings.error(format!("{field}.name"), "must be given, and not be that of a built-in variable");
    }
    let mut rendered = |part: &str,
                        origin: Result<ContextSource, Refusal>,
                        query: &Option<String>,
                        default: &Option<Value>| {
        let field = format!("{field}{part}");
        ContextEntry {
            name: written.name.clone(),
            origin: origin.unwrap_or_else(|(class, message)| {
                findings.errors.push(Diagnostic { class, ..Diagnostic::new(&field, message) });
                ContextSource::Variables
            }),
            query: query
                .iter()
                .find(|text| !text.is_empty())
                .map(|text| Source::new(format!("{field}.jmesPath"), text)),
            default: default.clone().map(|value| Data { field: format!("{field}.default"), value }),
            field,
        }
    };
    match (&written.variable, &written.config_map, &written.api_call, &written.global_reference, image) {
        (Some(variable), None, None, None, None) => {
            let origin = match (&variable.value, &variable.jmes_path, &variable.default) {
                (None, None, _) => Err((Some(Class::Incomplete), "needs a value or a jmesPath")),
                (_, None, Some(_)) => Err((None, "takes a default only with a jmesPath")),
                (None, ..) => Ok(ContextSource::Variables),
                (Some(value), ..) => Ok(ContextSource::Value(Data {
                    field: format!("{field}.variable.value"),
                    value: value.clone(),
                })),
            };
            rendered(".variable", origin, &variable.jmes_path, &variable.default)
        }
        (None, Some(config_map), None, None, None) => {
            let text = |name: &str, text: &str| Source::new(format!("{field}.configMap.{name}"), text);
            let namespace = text("namespace", config_map.namespace.as_deref().unwrap_or_default());
            rendered(
                ".configMap",
                Ok(ContextSource::ConfigMap { namespace, name: text("name", &config_map.name) }),
                &None,
                &None,
            )
        }
        (None, None, Some(call), None, None) => {
            rendered(".apiCall", origin(call, &format!("{field}.apiCall")), &call.jmes_path, &call.default)
        }
        (None, None, None, None, Some((origin, query))) => {
            rendered(".imageRegistry", Ok(origin), query, &None)
        }
        (None, None, None, Some(reference), None) => {
            let origin = match reference.name.as_str() {
                "" => Err((Some(Class::Incomplete), "needs a name")),
                name => Ok(ContextSource::Global(Source::new(format!("{field}.globalReference.name"), name))),
            };
            rendered(".globalReference", origin, &reference.jmes_path, &None)
        }
        _ => rendered(
            "",
            Err((
                Some(Class::Incomplete),
                "needs exactly one of variable, configMap, apiCall, imageRegistry and globalReference",
            )),
            &None,
            &None,
        ),
    }
}

/// Whether a `urlPath` lies outside a namespace, whatever its variables give.
fn leaves_namespace(path: &str, home: &str) -> bool {
    let segments: Vec<_> =
        path.trim().split('?').next().unwrap_or_default().trim_matches('/').split('/').collect();
    let constant = segments.iter().take_while(|segment| !segment.contains(['{', '%', '$'])).count();
    let is_whole = constant == segments.len();
    match segments.get(..constant).unwrap_or_default() {
        ["api", _, rest @ ..] | ["apis", _, _, rest @ ..] => match rest {
            [] | ["namespaces"] => is_whole,
            ["namespaces", namespace, ..] => *namespace != home,
            _ => true,
        },
        _ => is_whole && !path.is_empty(),
    }
}

fn origin(call: &ApiCall, field: &str) -> Result<ContextSource, Refusal> {
    let members = call.data.iter().map(|member| (member.key.as_str(), member.value.clone()));
    let body = (call.method == Some(Method::Post))
        .then(|| Data { field: format!("{field}.data"), value: members.collect() });
    match (call.url_path.as_ref().filter(|path| !path.is_empty()), &call.service) {
        (Some(path), None) => {
            Ok(ContextSource::Cluster { path: Source::new(format!("{field}.urlPath"), path), body })
        }
        (None, Some(service)) => {
            let headers = service.headers.iter().map(|header| (header.key.as_str(), header.value.as_str()));
            Ok(ContextSource::Service {
                url: Hidden(Source::new(format!("{field}.service.url"), &service.url)),
                headers: Hidden(Data { field: format!("{field}.service.headers"), value: headers.collect() }),
                body: body.map(Hidden),
                ca_bundle: service.ca_bundle.clone().filter(|bundle| !bundle.is_empty()),
            })
        }
        _ => Err((Some(Class::Incomplete), "needs exactly one of urlPath and service")),
    }
}

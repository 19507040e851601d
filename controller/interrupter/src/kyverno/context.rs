//! The entries of `context`.

use serde_json::Value;
use stile_api::kyverno::{ApiCall, ContextEntry, Method};
use stile_api::normalized::{Binding, Data, Hidden, Origin, Source};

use super::RuleContext;

const RESERVED: [&str; 6] =
    ["element", "elementIndex", "images", "request", "serviceAccountName", "serviceAccountNamespace"];

pub(super) fn bindings(
    entries: &[ContextEntry],
    parent: &str,
    context: &mut RuleContext<'_>,
) -> Vec<Binding> {
    let numbered = entries.iter().enumerate();
    numbered
        .map(|(position, entry)| binding(entry, &format!("{parent}.context[{position}]"), context))
        .collect()
}

/// One that is invalid still gives a binding, so that what reads it draws no error of its own.
fn binding(entry: &ContextEntry, field: &str, context: &mut RuleContext<'_>) -> Binding {
    let is_refused = context.refuse(format!("{field}.imageRegistry"), &entry.image_registry)
        | context.refuse(format!("{field}.globalReference"), &entry.global_reference);
    let findings = &mut *context.findings;
    if entry.name.is_empty() || RESERVED.contains(&entry.name.as_str()) {
        findings.error(format!("{field}.name"), "must be given, and not be that of a built-in variable");
    }
    let mut rendered =
        |part: &str, origin: Result<Origin, &str>, query: &Option<String>, default: &Option<Value>| {
            let field = format!("{field}{part}");
            Binding {
                name: entry.name.clone(),
                origin: findings.accept(&field, origin).unwrap_or(Origin::Variables),
                query: query
                    .iter()
                    .find(|text| !text.is_empty())
                    .map(|text| Source::new(format!("{field}.jmesPath"), text)),
                default: default.clone().map(|value| Data { field: format!("{field}.default"), value }),
                field,
            }
        };
    match (&entry.variable, &entry.config_map, &entry.api_call) {
        _ if is_refused => rendered("", Ok(Origin::Variables), &None, &None),
        (Some(variable), None, None) => {
            let origin = match (&variable.value, &variable.jmes_path, &variable.default) {
                (None, None, _) => Err("needs a value or a jmesPath"),
                (_, None, Some(_)) => Err("takes a default only with a jmesPath"),
                (None, ..) => Ok(Origin::Variables),
                (Some(value), ..) => {
                    Ok(Origin::Value(Data { field: format!("{field}.variable.value"), value: value.clone() }))
                }
            };
            rendered(".variable", origin, &variable.jmes_path, &variable.default)
        }
        (None, Some(config_map), None) => {
            let text = |name: &str, text: &str| Source::new(format!("{field}.configMap.{name}"), text);
            let namespace = text("namespace", config_map.namespace.as_deref().unwrap_or_default());
            rendered(
                ".configMap",
                Ok(Origin::ConfigMap { namespace, name: text("name", &config_map.name) }),
                &None,
                &None,
            )
        }
        (None, None, Some(call)) => {
            rendered(".apiCall", origin(call, &format!("{field}.apiCall")), &call.jmes_path, &call.default)
        }
        _ => rendered("", Err("needs exactly one of variable, configMap and apiCall"), &None, &None),
    }
}

fn origin(call: &ApiCall, field: &str) -> Result<Origin, &'static str> {
    let members = call.data.iter().map(|member| (member.key.as_str(), member.value.clone()));
    let body = (call.method == Some(Method::Post))
        .then(|| Data { field: format!("{field}.data"), value: members.collect() });
    match (call.url_path.as_ref().filter(|path| !path.is_empty()), &call.service) {
        (Some(path), None) => {
            Ok(Origin::Cluster { path: Source::new(format!("{field}.urlPath"), path), body })
        }
        (None, Some(service)) => {
            let headers = service.headers.iter().map(|header| (header.key.as_str(), header.value.as_str()));
            Ok(Origin::Service {
                url: Hidden(Source::new(format!("{field}.service.url"), &service.url)),
                headers: Hidden(Data { field: format!("{field}.service.headers"), value: headers.collect() }),
                body: body.map(Hidden),
                ca_bundle: service.ca_bundle.clone().filter(|bundle| !bundle.is_empty()),
            })
        }
        _ => Err("needs exactly one of urlPath and service"),
    }
}

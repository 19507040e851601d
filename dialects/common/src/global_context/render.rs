//! Validates a GlobalContextEntry, and renders it to a look-up.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde_json::Value;
use stile_api::kyverno::{GlobalContextEntrySpec, KubernetesResource, Method, RefreshedCall};
use stile_engine::model::{
    Class, ClusterCall, Collection, GlobalEntry, Hidden, HttpCall, HttpOptions, Lookup, Reuse, Source,
    Tenancy,
};
use stile_engine::step::Compiler;
use stile_jmespath::Expression;

use crate::schema::typed;
use crate::{Findings, LoadContext, duration};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);
const DEFAULT_ATTEMPTS: i64 = 3;
/// A request waits for every attempt.
const MAX_ATTEMPTS: i64 = 5;

/// Renders a spec that has been held to its schema. The result counts only if no error was found.
pub fn render(spec: Value, context: &mut LoadContext<'_>) -> Option<GlobalEntry> {
    let spec: GlobalContextEntrySpec = typed(spec, context.findings)?;
    let lookup = match (&spec.kubernetes_resource, &spec.api_call) {
        (Some(resource), None) => of_a_resource(resource, context.findings),
        (None, Some(call)) => of_a_call(call, context),
        _ => {
            let message = "needs exactly one of kubernetesResource and apiCall";
            context.findings.error_of(Class::Incomplete, "spec", message);
            None
        }
    };
    let (name, findings) = (context.header.id.name.clone(), &mut *context.findings);
    let (mut compiler, mut names) = (Compiler::default(), HashSet::from(["", &name]));
    for (position, projection) in spec.projections.iter().enumerate() {
        let field = format!("spec.projections[{position}]");
        if !names.insert(&projection.name) {
            let message =
                "must be given, and differ from the names of the entry and of its other projections";
            findings.error(format!("{field}.name"), message);
        }
        compiler
            .program(&Source::new(format!("{field}.jmesPath"), &projection.jmes_path), Expression::compile);
    }
    findings.errors.extend(compiler.errors);
    let projections = spec.projections.into_iter().map(|it| (it.name, it.jmes_path)).collect();
    Some(GlobalEntry { name, lookup: lookup?, projections })
}

fn of_a_resource(resource: &KubernetesResource, findings: &mut Findings) -> Option<Lookup> {
    const FIELD: &str = "spec.kubernetesResource";
    let api_version = match (resource.group.as_deref().unwrap_or_default(), resource.version.as_str()) {
        ("", "v1") => "v1".to_owned(),
        ("", _) => {
            findings.error(format!("{FIELD}.group"), "is required, unless the version is v1");
            return None;
        }
        (group, version) => format!("{group}/{version}"),
    };
    let namespace = resource.namespace.as_deref().unwrap_or_default();
    let list =
        Collection { api_version: &api_version, plural: &resource.resource, namespace }.list(None, &[]);
    Some(Lookup::Cluster(ClusterCall { reuse: Reuse::Watched, ..findings.accept(FIELD, list)? }))
}

fn of_a_call(call: &RefreshedCall, context: &mut LoadContext<'_>) -> Option<Lookup> {
    const FIELD: &str = "spec.apiCall";
    let LoadContext { header, object, settings, findings } = context;
    let interval = call.refresh_interval.as_deref().map_or(Ok(DEFAULT_INTERVAL), duration);
    let interval = interval.and_then(|it| if it.is_zero() { Err("must be more than 0s") } else { Ok(it) });
    let interval = findings.accept(format!("{FIELD}.refreshInterval"), interval).unwrap_or_default();
    let attempts = call.retry_limit.unwrap_or(DEFAULT_ATTEMPTS).clamp(1, MAX_ATTEMPTS) as u32;
    // An entry that is edited, or made anew, is fetched anew.
    let mut hasher = DefaultHasher::new();
    (object.pointer("/metadata/uid"), object.pointer("/metadata/generation")).hash(&mut hasher);
    let reuse = Reuse::Refreshed { interval, attempts, revision: hasher.finish() };

    let is_post = call.method == Some(Method::Post);
    if !is_post && !call.data.is_empty() {
        findings.error(format!("{FIELD}.method"), "must be POST, since the call has data");
    }
    let members = call.data.iter().map(|member| (member.key.as_str(), member.value.clone()));
    let body = is_post.then(|| Hidden(members.collect::<Value>().to_string()));
    match (call.url_path.as_ref().filter(|path| !path.is_empty()), &call.service) {
        (Some(path), None) => {
            Some(Lookup::Cluster(ClusterCall { reuse, ..ClusterCall::new(Hidden(path.clone()), body) }))
        }
        (None, Some(service)) => {
            settings.check_url(&Tenancy::Cluster, &service.url, format!("{FIELD}.service.url"), findings);
            let headers = service.headers.iter().map(|header| (header.key.clone(), header.value.clone()));
            let ca_bundle = service.ca_bundle.as_deref().filter(|bundle| !bundle.is_empty());
            let options = HttpOptions { reuse, ..header.http.clone() };
            Some(Lookup::Http(
                HttpCall::for_json(service.url.clone(), headers, body, ca_bundle, &options).into(),
            ))
        }
        _ => {
            findings.error_of(Class::Incomplete, FIELD, "needs exactly one of urlPath and service");
            None
        }
    }
}

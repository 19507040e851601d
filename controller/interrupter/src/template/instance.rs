//! ClusterTemplatePolicy and TemplatePolicy.

use serde_json::Value;
use stile_api::stile::Instance;
use stile_dialect::schema::{self, typed};
use stile_dialect::{Findings, Header, KindInfo, LoadContext, suggestion};
use stile_engine::model::{Class, Code, Diagnostic, LookedUp, Site, Source};
use stile_engine::policy::CompiledPolicy;

use super::{Body, PolicyTemplate, Templates, cue, filling, narrowed};
use crate::render::{Rendered, render_and_compile};
use crate::{Dialects, Loader, selection};

const MAX_PARAMETER_BYTES: usize = 64 << 10;
const MAX_RENDERED_BYTES: usize = 512 << 10;
const PARAMETERS: &str = "spec.parameters";

/// The policies that an instance comes to, each through the interrupter of its own kind, and with what it selects. None
/// if the instance is at fault itself.
pub(crate) fn render(
    header: &Header,
    spec: Option<Value>,
    loader: Loader<'_>,
    findings: &mut Findings,
) -> Option<Vec<(Rendered, Value)>> {
    let Loader { dialects, settings, templates } = loader;
    let instance: Instance = typed(spec?, findings)?;
    let parameters = Value::from(instance.parameters.unwrap_or_default());
    if parameters.to_string().len() > MAX_PARAMETER_BYTES {
        let cause = format!("the limit of {MAX_PARAMETER_BYTES} bytes was exceeded");
        findings.error_of(Class::OverLimit, PARAMETERS, cause);
        return None;
    }
    let name = &instance.template;
    let template = templates.get(name).ok_or_else(|| {
        if templates.names().contains_key(name.as_str()) {
            return format!("the template `{name}` is invalid");
        }
        format!("there is no template `{name}`{}", suggestion(name, templates.names().into_keys()))
    });
    let template = findings.accept("spec.template", template)?;
    let parameters = conformed(parameters, &template, findings)?;
    let policies = match &template.body {
        Body::Cue(program) => {
            return cue::render(program, parameters, header, loader, findings).map(|it| vec![it]);
        }
        Body::Handlebars(compiled, source) => {
            fill_in(name, compiled, source, &parameters, dialects, findings)?
        }
    };
    if policies.is_empty() {
        findings.warn(PARAMETERS, "the template gives no policy for these");
    }
    if policies.iter().map(|(_, policy)| schema::spec_bytes(policy)).sum::<usize>() > MAX_RENDERED_BYTES {
        let cause =
            format!("the limit of {MAX_RENDERED_BYTES} bytes for the policies of an instance was exceeded");
        findings.error(PARAMETERS, cause);
        return None;
    }
    let mut rendered = Vec::new();
    for (info, object) in policies {
        let (kind, mut own) = (info.kind, Findings::default());
        let header = &header.of_rendered(info, &object, &mut own);
        let spec = schema::conform(info, &object, &mut own);
        if kind.is_instance() {
            // Only built-in ones, which never change and give no instance, so nothing else has to follow them.
            let built_in = Loader { templates: &Templates::default(), ..loader };
            let header = narrowed(header, spec.as_ref(), &mut own);
            rendered.extend(
                header.and_then(|header| render(&header, spec, built_in, &mut own)).into_iter().flatten(),
            );
        } else {
            let policy = render_and_compile(
                dialects,
                spec,
                &mut LoadContext { header, object: &object, settings, findings: &mut own },
            );
            rendered.extend(policy.map(|policy| (policy, selection::of(dialects, header, &object))));
        }
        let blame = |it: Diagnostic| it.within("spec.template", &format!("its {}", kind.name()));
        findings.errors.extend(own.errors.into_iter().map(blame));
        // No other tool ever ran what a template renders.
        own.warnings.retain(|warning| warning.code != Some(Code::Difference));
        findings.warnings.extend(own.warnings.into_iter().map(blame));
    }
    // A stored template may give such a look-up a default, so only of a built-in one is it sure to fail.
    let mut policies = rendered.iter().filter_map(|(policy, _)| policy.as_ref().ok());
    if header.is_confined()
        && policies.any(lists_the_cluster)
        && templates.names().get(name.as_str()) == Some(&true)
    {
        findings.error(
            "spec.template",
            format!("`{name}` reads other namespaces, so it needs a ClusterTemplatePolicy"),
        );
    }
    Some(rendered)
}

/// Whether a policy calls a path of the API server that is in no namespace, whatever the request.
fn lists_the_cluster(policy: &CompiledPolicy) -> bool {
    let is_outside =
        |path: &str| path.split('/').all(|it| it != "namespaces" && !it.contains(LookedUp::VARIABLE));
    policy.looked_up().iter().any(|it| matches!(it, LookedUp::Path { outline, .. } if is_outside(outline)))
}

/// The parameters with their defaults, if they fit the template's schema.
fn conformed(mut parameters: Value, template: &PolicyTemplate, findings: &mut Findings) -> Option<Value> {
    let errors = findings.errors.len();
    schema::conform_parameters(&mut parameters, &template.checked_by, PARAMETERS, findings);
    (findings.errors.len() == errors).then_some(parameters)
}

fn fill_in(
    name: &str,
    compiled: &stile_templates::Template,
    source: &Source,
    parameters: &Value,
    dialects: Dialects,
    findings: &mut Findings,
) -> Option<Vec<(&'static KindInfo, Value)>> {
    let draft = compiled.render(parameters).map_err(|error| vec![error]);
    let policies = draft.and_then(|draft| filling::fill(&draft, dialects)).map_err(|errors| {
        for error in errors {
            let text = &source.text;
            let line =
                error.span.map(|span| format!("line {}: ", span.position(text).line)).unwrap_or_default();
            let diagnostic =
                Diagnostic::new(PARAMETERS, format!("the template {name}: {line}{}", error.message));
            findings.errors.push(diagnostic.at(Site { excerpt: error.excerpt(text), ..Site::default() }));
        }
    });
    policies.ok()
}

//! Hands a policy that is written in one of the dialects to its interrupter, and compiles the result.

use serde_json::Value;
use stile_dialect::lints::warn_of_exempt_namespaces;
use stile_dialect::{BYTES_PER_TENANT, Findings, Header, LoadContext, Settings};
use stile_engine::model::{Code, Mode};
use stile_engine::policy::{CompiledPolicy, Policy};
use stile_lang::tally;

use crate::{Dialects, exemptions};

/// A policy, or as much of it as could be rendered.
pub(crate) type Rendered = Result<CompiledPolicy, Box<Policy>>;

/// Renders and compiles a spec that has been held to its schema. It gives none for a kind that is no dialect's.
pub(crate) fn render_and_compile(
    dialects: Dialects,
    spec: Option<Value>,
    context: &mut LoadContext<'_>,
) -> Option<Rendered> {
    let (position, interrupter) = dialects.interrupter(context.header.kind)?;
    let rendered = spec.and_then(|spec| interrupter.render(spec, context));
    let LoadContext { header, settings, findings, .. } = context;
    let mut draft = rendered.unwrap_or_else(|| interrupter.outline(header, settings));
    draft.order.dialect = position;
    Some(compile(draft, header, settings, findings, |policy, findings| interrupter.lint(policy, findings)))
}

/// Adds what holds for every dialect to a rendered policy, and compiles it. `lint` is its dialect's own.
pub(crate) fn compile(
    mut draft: Policy,
    header: &Header,
    settings: &Settings,
    findings: &mut Findings,
    lint: impl FnOnce(&CompiledPolicy, &mut Findings),
) -> Rendered {
    draft.rating.severity = header.severity.or(draft.rating.severity);
    draft.rating.mode = Some(draft.mode).filter(|mode| *mode != Mode::Enforce);
    draft.mode = settings.forced_mode.unwrap_or(draft.mode);
    header.match_.narrow(&mut draft);
    exemptions::apply(&mut draft, settings);
    settings.check_tier(&draft, header.tier_field(), findings);

    let policy = match CompiledPolicy::compile(draft.clone()) {
        Ok(policy) => policy,
        Err(errors) => {
            findings.errors.extend(errors);
            return Err(draft.into());
        }
    };
    // What the lints compile is not kept.
    tally::within(BYTES_PER_TENANT, || {
        warn_of_exempt_namespaces(policy.normalized(), findings);
        lint(&policy, findings);
    });
    for url in policy.urls() {
        settings.check_url(&policy.normalized().tenancy, &url.text, url.field.clone(), findings);
    }
    findings.warnings.extend(
        policy.warnings().iter().map(|warning| warning.clone().coded(warning.code.unwrap_or(Code::Doubtful))),
    );
    Ok(policy)
}

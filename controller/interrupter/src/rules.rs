//! Hands a policy that is written in one of the dialects to its interrupter, and compiles the result.

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::Policy;
use stile_engine::{Code, CompiledPolicy};
use stile_lang::tally;

use crate::allowance::BYTES_PER_TENANT;
use crate::findings::Findings;
use crate::header::Header;
use crate::{Settings, exemptions, hazards, kinitiras, kyverno, modrule, typed};

/// A policy, or as much of it as could be rendered.
pub(crate) type Rendered = Result<CompiledPolicy, Box<Policy>>;

/// `spec` has been held to its schema.
pub(crate) fn render(
    header: &Header,
    object: &Value,
    spec: Option<Value>,
    settings: &Settings,
    findings: &mut Findings,
) -> Rendered {
    let rendered = match header.kind {
        PolicyKind::ModRule => {
            // It parses each select several times, and keeps none of that.
            let render =
                || typed(spec, findings).map(|spec| modrule::render(header, spec, settings, findings));
            tally::within(BYTES_PER_TENANT, render).0
        }
        PolicyKind::ClusterOverridePolicy | PolicyKind::OverridePolicy => {
            // Its values and its credentials are kept as they are written, by the policy and by its compiled form.
            tally::add(2 * spec.as_ref().map_or(0, stile_lang::footprint));
            typed(spec, findings).map(|spec| kinitiras::render_override(header, spec, settings, findings))
        }
        PolicyKind::ClusterValidatePolicy => {
            typed(spec, findings).map(|spec| kinitiras::render_validate(header, spec, settings, findings))
        }
        _ => typed(spec, findings).map(|spec| kyverno::render(header, object, spec, settings, findings)),
    };
    let draft = rendered.map_or_else(|| outline(header, settings), |policy| settled(policy, settings));
    settings.check_tier(&draft, header.tier_field(), findings);

    let policy = CompiledPolicy::compile(draft.clone()).map_err(|problems| {
        findings.errors.extend(problems);
        Box::new(draft)
    })?;
    // What these compile is not kept.
    tally::within(BYTES_PER_TENANT, || {
        hazards::warn(&policy, findings);
        kyverno::warn_of_copies(&policy, findings);
    });
    for url in policy.urls() {
        settings.check_url(&policy.normalized().reach, &url.text, url.field.clone(), findings);
    }
    findings.warnings.extend(
        policy.warnings().iter().map(|warning| warning.clone().coded(warning.code.unwrap_or(Code::Doubtful))),
    );
    Ok(policy)
}

/// What holds for a policy whatever its spec says.
fn outline(header: &Header, settings: &Settings) -> Policy {
    let outline = match header.kind {
        PolicyKind::ModRule => modrule::outline(header, settings),
        PolicyKind::ClusterOverridePolicy
        | PolicyKind::OverridePolicy
        | PolicyKind::ClusterValidatePolicy => kinitiras::outline(header, settings),
        _ => kyverno::outline(header),
    };
    settled(outline, settings)
}

/// The policy under the settings that hold for every dialect.
fn settled(mut policy: Policy, settings: &Settings) -> Policy {
    policy.mode = settings.forced_mode.unwrap_or(policy.mode);
    exemptions::apply(&mut policy, settings);
    policy
}

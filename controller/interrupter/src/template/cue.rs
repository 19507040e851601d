//! An instance of a template that is written in CUE.

use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{Findings, Header, Settings};
use stile_engine::model::{Diagnostic, member};
use stile_engine::policy::Policy;

use super::matching;
use crate::dialects::cue;
use crate::render::{self, Rendered};
use crate::{Dialects, Loader, selection};

/// The policy of an instance, with what it selects. None if the template cannot say that for these parameters.
pub(super) fn render(
    template: &Arc<cue::Template>,
    parameters: Value,
    header: &Header,
    loader: Loader<'_>,
    findings: &mut Findings,
) -> Option<(Rendered, Value)> {
    let mut own = Findings::default();
    let header = match template.match_for(&parameters, &mut own) {
        Some(given) => matching::narrowed_by_template(header, given, &mut own),
        None => own.errors.is_empty().then(|| header.clone()),
    };
    if own.errors.is_empty() {
        template.lint_instance(&parameters, &mut own);
    }
    let draft = header.as_ref().map(|header| template.render(parameters, header));
    let blame =
        |diagnostic: Diagnostic| diagnostic.within("spec.template", &format!("the template {template}"));
    findings.errors.extend(own.errors.into_iter().map(blame));
    findings.warnings.extend(own.warnings.into_iter().map(blame));

    let header = &header?;
    let policy = compile(draft?, header, loader.dialects, loader.settings, findings);
    Some((policy, selection::of_spec(PolicyKind::POLICY_TEMPLATE, header, template.selection(), None)))
}

/// The policy that the selection of such an instance stands for. Its rules have no steps.
pub(crate) fn outline(selection: &Value, header: &Header, dialects: Dialects, settings: &Settings) -> Policy {
    let draft = cue::outline(header, member(selection, "spec"));
    let compiled = compile(draft, header, dialects, settings, &mut Findings::default());
    compiled.map_or_else(|draft| *draft, |policy| policy.normalized().clone())
}

fn compile(
    mut draft: Policy,
    header: &Header,
    dialects: Dialects,
    settings: &Settings,
    findings: &mut Findings,
) -> Rendered {
    draft.order.dialect = dialects.0.len();
    render::compile(draft, header, settings, findings, |_, _| {})
}

//! Checks a handlebars template before any instance gives it parameters.

use serde_json::Value;
use stile_dialect::{Findings, KindInfo, schema};
use stile_engine::model::{Class, Code, Diagnostic, Source};

use super::{constants, filling};
use crate::Dialects;

/// Finds what would be wrong whatever the parameters, in every branch.
pub(super) fn check(
    template: &stile_templates::Template,
    source: &Source,
    dialects: Dialects,
    findings: &mut Findings,
) {
    let (mut diagnostics, mut unreadable, mut gives_a_policy) = (Vec::new(), Vec::new(), false);
    let (sketches, mut readable) = (template.sketches(), Vec::new());
    for sketch in &sketches {
        let draft = template.draft_of(sketch).inspect(|_| readable.push(sketch));
        match draft.map(|draft| filling::fill(&draft, dialects)) {
            Err(error) => unreadable.push(Diagnostic::in_source(source, &error)),
            Ok(Err(errors)) => {
                diagnostics.extend(errors.iter().map(|error| Diagnostic::in_source(source, error)))
            }
            Ok(Ok(policies)) => {
                gives_a_policy |= !policies.is_empty();
                diagnostics
                    .extend(policies.iter().flat_map(|(info, policy)| unknown_fields(info, policy, source)));
            }
        }
    }
    match (gives_a_policy || !diagnostics.is_empty(), unreadable.into_iter().next()) {
        // The branches of a sketch may be ones that no parameters can take together.
        (true, Some(warning)) => {
            findings.warn(&warning.field, format!("in some branch {}", warning.located_message()))
        }
        (false, error) => {
            diagnostics.push(error.unwrap_or_else(|| Diagnostic::new(&source.field, "it gives no policy")))
        }
        (true, None) => {}
    }
    for diagnostic in diagnostics {
        if !findings.errors.contains(&diagnostic) {
            findings.errors.push(diagnostic);
        }
    }
    let of_programs = constants::errors(&readable, source, dialects);
    if findings.errors.is_empty() {
        // The instances that take other branches are sound, so a template that is stored keeps them running.
        let latent = |error: Diagnostic| error.classed(Class::Latent).coded(Code::Doubtful);
        findings.warnings.extend(of_programs.into_iter().map(latent));
    } else {
        findings.errors.extend(of_programs);
    }
}

/// The unknown fields of a sketch's policy. Nothing else can be told of a policy whose values are not known.
fn unknown_fields(info: &KindInfo, policy: &Value, source: &Source) -> Vec<Diagnostic> {
    let mut findings = Findings::default();
    schema::conform(info, policy, &mut findings);
    let is_certain = |diagnostic: &Diagnostic| {
        matches!(diagnostic.class, Some(Class::UnknownKey { .. }))
            && !diagnostic.field.contains(filling::UNKNOWN)
    };
    let diagnostics = findings.errors.into_iter().filter(is_certain).map(|diagnostic| {
        let key = format!("{}:", diagnostic.field.rsplit('.').next().unwrap_or_default());
        Diagnostic::new(&source.field, format!("its {}: {diagnostic}", info.kind.name())).about(&key)
    });
    diagnostics.collect()
}

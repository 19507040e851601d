//! A rule's `validate.podSecurity`, and the exclusions that a PolicyException has too.

use stile_api::kyverno::{self, PodSecurityExclusion, PodSecurityLevel};
use stile_dialect::Findings;
use stile_engine::model::Code;

use super::RuleContext;
use crate::normalized::PodSecurity;
use crate::pod_security::{Subject, VERSIONS, describe};

const LATEST: &str = "latest";

/// The check's `podSecurity`, unless that is empty, as Go writes it when it is not set.
pub(super) fn given(check: &kyverno::Validation) -> Option<&kyverno::PodSecurity> {
    check.pod_security.as_ref().filter(|it| **it != kyverno::PodSecurity::default())
}

pub(super) fn render(
    written: &kyverno::PodSecurity,
    field: &str,
    context: &mut RuleContext<'_>,
) -> PodSecurity {
    let level = written.level.unwrap_or(PodSecurityLevel::Restricted);
    let version = written.version.as_deref().unwrap_or(LATEST);
    let minor = VERSIONS.clone().find(|minor| version == format!("v1.{minor}"));
    if minor.is_none() && version != LATEST {
        let message = format!("must be {LATEST}, or from v1.{} to v1.{}", VERSIONS.start(), VERSIONS.end());
        context.findings.error(format!("{field}.version"), message);
    }
    if level == PodSecurityLevel::Privileged {
        let warning =
            "privileged allows every Pod in Stile, as in Kubernetes, but Kyverno took it for restricted";
        context.findings.flag(Code::Difference, format!("{field}.level"), warning);
    }
    check_exclusions(&written.exclude, Some(level), &format!("{field}.exclude"), context.findings);
    PodSecurity {
        level,
        version: version.to_owned(),
        minor: minor.unwrap_or(*VERSIONS.end()),
        exclude: written.exclude.clone(),
        pod_template: context.controllers.map(|controllers| controllers.template.0),
    }
}

/// Refuses the exclusions that could allow nothing. An exception does not know the level of its rules.
pub(super) fn check_exclusions(
    exclusions: &[PodSecurityExclusion],
    level: Option<PodSecurityLevel>,
    field: &str,
    findings: &mut Findings,
) {
    for (position, exclusion) in exclusions.iter().enumerate() {
        let PodSecurityExclusion { control_name: control, images, restricted_field, values, .. } = exclusion;
        let (at, (lowest, subject)) = (|key| format!("{field}[{position}].{key}"), describe(*control));
        if level == Some(PodSecurityLevel::Baseline) && lowest == PodSecurityLevel::Restricted {
            findings.error(
                at("controlName"),
                format!("{control} is a control of restricted, and not of baseline"),
            );
        }
        if subject == Subject::Containers && images.is_empty() {
            findings.error(
                at("images"),
                format!("is required, since {control} is about containers; `*` means all"),
            );
        }
        if subject == Subject::Pod && !images.is_empty() {
            findings.error(at("images"), format!("is not allowed, since {control} is about the whole Pod"));
        }
        match (restricted_field.is_empty(), values.is_empty()) {
            (false, true) => findings.error(at("values"), "is required with restrictedField"),
            (true, false) => findings.error(at("restrictedField"), "is required with values"),
            _ => {}
        }
        for (key, texts) in [("images", images), ("values", values)] {
            if texts.iter().any(|text| text.contains("{{")) {
                findings.flag(Code::NeverMatches, at(key), "variables are not filled in here");
            }
        }
    }
}

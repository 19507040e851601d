//! What loading makes of each policy, with nothing left out for the sake of an earlier fault.

use std::collections::HashSet;

use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_dialect::{Settings, policy_id};
use stile_engine::model::Diagnostic;
use stile_interrupter::{Invalid, Loaded, conflicts, load_all};

use crate::classify::is_policy_of_an_original;
use crate::policy_files::PolicyFiles;
use crate::survey::{Found, Survey};
use crate::{Place, SyntaxError, read_each_file};

/// All that there is to say about one policy.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The kind and the name of the policy. An object that was only meant as a policy has no title.
    pub title: Option<String>,
    /// Whether Stile runs no object of its kind.
    pub is_of_another_kind: bool,
    /// Where the policy stands in a file. A policy from a cluster has no place.
    pub place: Option<Place>,
    /// Why it is refused. Empty if it runs, or if only its template is at fault.
    pub errors: Vec<Diagnostic>,
    /// Whether it is an instance that cannot run, of a template that has errors of its own.
    pub has_refused_template: bool,
    /// What loads, but is unlikely to be meant.
    pub warnings: Vec<Diagnostic>,
    /// Whether it is invalid and, once stored, refuses what it selects.
    pub blocks: bool,
}

impl Verdict {
    /// The verdict on a policy of a kind that Stile does not run.
    pub fn of_another_kind(kind: &str, namespace: Option<&str>, name: &str, diagnostic: Diagnostic) -> Self {
        let namespace = namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default();
        let title = Some(format!("{kind} {namespace}{name}"));
        Self { title, is_of_another_kind: true, errors: vec![diagnostic], ..Self::default() }
    }
}

/// All that there is to say about some files.
#[derive(Debug, Default)]
pub struct Examination {
    /// The files that cannot be read, and the paths that hold no policy.
    pub unusable: Vec<String>,
    /// The documents that cannot be parsed.
    pub syntax_errors: Vec<SyntaxError>,
    /// The verdicts on the policies, in the order of the files.
    pub verdicts: Vec<Verdict>,
}

/// Gives a verdict for each of these stored objects, in order.
pub fn examine(objects: &[(PolicyKind, &Value)], settings: &Settings) -> Vec<Verdict> {
    with_joint_warnings(objects, load_all(objects, settings))
        .into_iter()
        .map(|result| verdict(result, settings))
        .collect()
}

/// Gives a verdict for each of these objects, which are yet to be applied. A template's errors are told only of it.
fn examine_written(objects: &[(PolicyKind, &Value)], settings: &Settings) -> Vec<Verdict> {
    let results = with_joint_warnings(
        objects,
        load_all(objects, settings).into_iter().map(|it| it?.strictly()).collect(),
    );
    let refused: HashSet<_> = results.iter().filter_map(|it| Some(it.as_ref().err()?.id.clone())).collect();
    let verdicts = results.into_iter().map(|result| {
        let has_refused_template =
            result.as_ref().is_err_and(|invalid| invalid.depends_on().iter().any(|id| refused.contains(id)));
        let mut verdict = Verdict { has_refused_template, ..verdict(result, settings) };
        verdict.errors.retain(|error| !(has_refused_template && error.field == "spec.template"));
        verdict
    });
    verdicts.collect()
}

/// Gives each valid policy a warning for each conflict with one before it, and each waiver one for each policy that it
/// names in vain. Waivers that come with no policy at all are kept apart from those, and get none.
fn with_joint_warnings(
    objects: &[(PolicyKind, &Value)],
    mut results: Vec<Result<Loaded, Invalid>>,
) -> Vec<Result<Loaded, Invalid>> {
    let found = conflicts(&[], &Vec::from_iter(results.iter().flatten()));
    results.iter_mut().flatten().zip(found).for_each(|(loaded, found)| loaded.warnings.extend(found));
    let policies = objects.iter().filter(|(kind, _)| kind.has_rules());
    let existing: Vec<_> = policies.map(|(kind, object)| policy_id(*kind, object)).collect();
    for loaded in results.iter_mut().flatten().filter(|_| !existing.is_empty()) {
        loaded.warnings.extend(loaded.absent_policies(existing.iter()));
    }
    results
}

fn verdict(result: Result<Loaded, Invalid>, settings: &Settings) -> Verdict {
    match result {
        Ok(Loaded { id, warnings, .. }) => {
            Verdict { title: Some(id.to_string()), warnings, ..Verdict::default() }
        }
        Err(invalid) => Verdict {
            title: Some(invalid.id.to_string()),
            blocks: invalid.placeholder(settings).fails_closed(),
            errors: invalid.diagnostics,
            ..Verdict::default()
        },
    }
}

impl PolicyFiles {
    /// Finds fault with what [`Self::load`] does, and with the latent faults of templates, as the webhook would.
    pub fn examine(&self, settings: &Settings) -> Examination {
        let mut survey = Survey::default();
        for path in &self.paths {
            survey.add(path, read_each_file(std::slice::from_ref(path)), &self.default_namespace);
        }
        let mut verdicts = examine_written(&survey.objects(), settings);
        for (verdict, Found { place, namesake, .. }) in verdicts.iter_mut().zip(survey.found) {
            let clash = |first| Diagnostic::new("metadata.name", format!("is already defined at {first}"));
            verdict.errors.extend(namesake.map(clash));
            verdict.place = Some(place);
        }
        verdicts.extend(survey.near_misses.into_iter().map(|(manifest, diagnostic)| {
            let (group, kind) = (split_api_version(manifest.api_version()).0, manifest.kind());
            let verdict = if !kind.is_empty() && is_policy_of_an_original(group, kind) {
                Verdict::of_another_kind(kind, manifest.metadata("namespace"), manifest.name(), diagnostic)
            } else {
                Verdict { errors: vec![diagnostic], ..Verdict::default() }
            };
            Verdict { place: Some(manifest.place), ..verdict }
        }));
        let unusable = survey.unusable.iter().map(ToString::to_string).collect();
        Examination { unusable, syntax_errors: survey.syntax_errors, verdicts }
    }
}

//! Results for rules that generate objects or change targets.

use serde_json::Value;
use stile_engine::model::{Address, Intent};
use stile_engine::run::redaction::public_change;
use stile_files::Manifest;

use super::read::{Report, identity};
use super::trial::{Finding, Trial};
use super::without_blanks;
use crate::source::Source;
use crate::{Error, Fault};

/// What becomes of the trial's resource, which is one of the suite's targets, with each resource in turn as the trigger.
pub(super) async fn of_target(trial: &Trial<'_>) -> Result<Option<Finding>, Error> {
    let mut gravest: Option<Finding> = None;
    for resource in &trial.suite.resources.all {
        let mut finding = Trial { resource, ..*trial }.run().await?;
        let changed = finding.intents.iter().filter_map(Intent::object).find(|it| is_it(it, trial.resource));
        finding.object = changed.unwrap_or(&trial.resource.value).clone();
        match (changed.is_some(), finding.report) {
            (true, _) => return Ok(Some(Finding { report: Report::Pass, ..finding })),
            (false, Report::Pass) => {
                (finding.report, finding.reason) = (Report::Skip, "it changes only other targets".into())
            }
            _ => {}
        }
        if gravest.as_ref().is_none_or(|it| it.report != Report::Error) {
            gravest = Some(finding);
        }
    }
    Ok(gravest)
}

/// Each expected object must be among those that the rule wants. Others may be too, as a loop makes several.
pub(super) fn generation_faults(expected: &Source<'_>, intents: &[Intent]) -> Result<Vec<Fault>, Error> {
    let fault = |expected: Manifest| {
        let wanted = expected.in_namespace("default");
        let address = Address::of(&wanted);
        let mut made = intents.iter().filter_map(Intent::object);
        let Some(found) = made.find(|it| is_it(it, &expected)) else {
            return Some(Fault::new(format!("{address} is not generated")));
        };
        let wanted = if Address::of(found).namespace.is_empty() { &expected.value } else { &wanted };
        let [wanted, found] =
            [wanted, found].map(|object| without_blanks(&without_ownership(object.clone())));
        let (shown_wanted, shown_found) = public_change([&wanted, &found], [&wanted, &found]);
        let message = format!("the generated {address} differs");
        let fault = Fault::between(&message, ("expected", &shown_wanted), ("generated", &shown_found));
        (wanted != found).then(|| fault.unwrap_or_else(|| Fault::new(message)))
    };
    Ok(expected.objects()?.into_iter().filter_map(fault).collect())
}

fn is_it(object: &Value, manifest: &Manifest) -> bool {
    let (own, [api_version, kind, namespace, name]) = (Address::of(object), identity(manifest));
    // A custom kind may be cluster-scoped.
    own == Address {
        api_version,
        kind,
        namespace: if own.namespace.is_empty() { "" } else { namespace },
        name,
    }
}

/// Only a cluster adds the labels that record who made an object.
fn without_ownership(mut object: Value) -> Value {
    if let Some(Value::Object(labels)) = object.pointer_mut("/metadata/labels") {
        labels.retain(|key, _| {
            !key.starts_with(stile_api::kinds::OWNERSHIP_PREFIX) && key != "app.kubernetes.io/managed-by"
        });
    }
    object
}

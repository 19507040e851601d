//! Stile as a step of another tool's rendering, which pipes its objects through it.

pub(crate) mod helm;
pub(crate) mod krm;

use std::path::PathBuf;

use serde_json::{Map, Value};
use stile_engine::model::{Detail, Operation};
use stile_files::{File, Input, Manifest, Secrecy, Spool, Submission, read_text};

use crate::annotations::{Annotation, Level};
use crate::apply::{Setup, annotate};
use crate::{Outcome, objects, output};

/// What became of one object.
struct Filtered {
    /// The object with the policies' changes, unless it is denied.
    object: Value,
    annotations: Vec<Annotation>,
}

fn stdin() -> PathBuf {
    PathBuf::from("-")
}

fn read_stdin() -> anyhow::Result<File> {
    Ok(File::of_text(&stdin(), read_text(&stdin())?))
}

/// Runs the policies on objects that are to be created, and says on standard error what they find.
///
/// The tool keeps its books in the annotations for which `is_private` holds. A cluster never sees those, so neither do
/// the policies, which might copy or remove them.
async fn filter(
    setup: &Setup,
    mut manifests: Vec<Manifest>,
    is_private: fn(&str) -> bool,
) -> anyhow::Result<(Vec<Filtered>, Outcome)> {
    let private: Vec<_> =
        manifests.iter_mut().map(|it| take_annotations(&mut it.value, is_private)).collect();
    let read = |default_namespace: &str| {
        let namespaces = manifests.iter().filter_map(objects::as_namespace).collect();
        manifests.iter().for_each(objects::warn_of_near_miss);
        let operation = Operation::Create;
        let submission =
            Submission { operation, old: None, user: None, groups: &[], subresource: "", default_namespace };
        let inputs = manifests.into_iter().map(|manifest| Input::new(manifest, &submission));
        Ok((Spool::of(inputs.collect::<Result<Vec<_>, _>>()?)?, namespaces))
    };
    let prepared = setup.prepare([&stdin()], read).await?;
    let (mut private, mut results) = (private.into_iter(), Vec::new());
    let outcome = prepared.admit_each(Detail::Full, Secrecy::All, |place, request, admitted| {
        let annotations = annotate(place, request, &admitted.admission);
        annotations.iter().for_each(report);
        let mut object = admitted.admission.object;
        put_annotations(&mut object, private.next().unwrap_or_default());
        results.push(Filtered { object, annotations });
        Ok(())
    });
    let outcome = outcome?;
    Ok((results, outcome))
}

fn report(annotation: &Annotation) {
    let label = match annotation.level {
        Level::Error => "denied",
        Level::Warning => "warning",
        Level::Note => "audit",
    };
    output::note(label, stile_scan::visible(&format!("{} ({})", annotation.text(), annotation.rule)));
}

fn take_annotations(object: &mut Value, is_taken: fn(&str) -> bool) -> Map<String, Value> {
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return Map::new() };
    let Some(Value::Object(annotations)) = metadata.get_mut("annotations") else { return Map::new() };
    let (taken, kept): (Map<_, _>, _) =
        std::mem::take(annotations).into_iter().partition(|(key, _)| is_taken(key));
    *annotations = kept;
    if annotations.is_empty() && !taken.is_empty() {
        metadata.shift_remove("annotations");
    }
    taken
}

fn put_annotations(object: &mut Value, taken: Map<String, Value>) {
    if let Some(Value::Object(metadata)) = object.get_mut("metadata").filter(|_| !taken.is_empty()) {
        match metadata.entry("annotations").or_insert(Value::Null) {
            Value::Object(annotations) => annotations.extend(taken),
            none => *none = taken.into(),
        }
    }
}

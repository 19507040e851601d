//! What `stile apply` and `stile explain` say of the writes of background rules.

use stile_engine::model::{Diagnostic, Mode};
use stile_engine::run::{Preview, Verb, Write};
use stile_files::Place;

use crate::annotations::{Annotation, Level, marks, rule_id};
use crate::diff;
use crate::output::Paint;

/// The rule and what it would do, as in `ClusterPolicy p, rule r, would create Secret shop/pull`.
pub(super) fn sentence(preview: &Preview<'_>, write: &Write) -> String {
    let policy = preview.plan.policy.normalized();
    let mode = match policy.mode {
        Mode::Enforce => String::new(),
        mode => format!(" if it were not in {} mode", mode.name()),
    };
    stile_scan::visible(&format!(
        "{}, rule {}, would {write}{mode}",
        policy.id,
        preview.plan.rule.rule.name()
    ))
}

/// The diff of an object that would be created or changed.
pub(crate) fn lines(write: &Write, paint: Paint) -> Vec<String> {
    match write.verb {
        Verb::Create | Verb::Change => diff::lines(&write.before, &write.after, paint),
        Verb::Delete | Verb::Leave => Vec::new(),
    }
}

/// A note for each write, and a warning for each error.
pub(super) fn annotate(place: &Place, subject: &str, previews: &[Preview<'_>]) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for preview in previews {
        let rule = rule_id(&preview.plan.policy.normalized().id, preview.plan.rule.rule.name());
        let writes = preview.changes().map(|write| (Level::Note, format!("the rule would {write}")));
        let errors = preview.plan.all_errors().map(|error| {
            let cause = Diagnostic { rule: None, ..error.clone() };
            (Level::Warning, format!("the rule could not be evaluated: {cause}"))
        });
        annotations.extend(writes.chain(errors).map(|(level, message)| Annotation {
            level,
            rule: rule.clone(),
            subject: Some(subject.to_owned()),
            message,
            marks: marks(place, &[]),
        }));
    }
    annotations
}

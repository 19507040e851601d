//! What a case expects of an admission, and how that is checked.

use json_patch::jsonptr::Pointer;
use serde_json::Value;
use stile_engine::run::{Admission, Decision, Preview};

use super::background::Writes;
use crate::field::Field;
use crate::source::Source;
use crate::{Error, Fault};

pub(super) struct Expectation<'d> {
    is_allowed: bool,
    message: Option<&'d str>,
    warnings: Option<Vec<&'d str>>,
    audits: Option<Vec<&'d str>>,
    errors: Vec<&'d str>,
    is_unchanged: Option<bool>,
    /// The expected value at each JSON pointer. Null stands for nothing.
    values: Vec<(&'d str, &'d Value)>,
    pub(super) object: Option<Source<'d>>,
    pub(super) background: Writes<'d>,
}

impl<'d> Expectation<'d> {
    pub(super) fn read(field: &Field<'d>) -> Result<Self, Error> {
        const OF_THE_OBJECT: [&str; 6] = ["object", "values", "unchanged", "generated", "targets", "deleted"];
        const OTHERS: [&str; 6] = ["allowed", "message", "warnings", "audits", "errors", "invalid"];
        field.allow_only(&[&OTHERS[..], &OF_THE_OBJECT].concat())?;
        if field.map()?.is_empty() {
            return Err(field.error("the case expects nothing; give at least `allowed`"));
        }
        let message = field.optional("message", Field::nonempty_text)?;
        let is_allowed = field.optional("allowed", Field::flag)?.unwrap_or(message.is_none());
        if is_allowed && message.is_some() {
            return Err(field.error("only a denial has a `message`; did you mean `warnings`?"));
        }
        if let Some(part) = OF_THE_OBJECT.iter().find_map(|name| field.get(name)).filter(|_| !is_allowed) {
            return Err(part.error("cannot be checked, since a denial leaves no object"));
        }
        let texts = |name: &str| field.optional(name, |list| list.each(Field::nonempty_text));
        Ok(Self {
            is_allowed,
            message,
            warnings: texts("warnings")?,
            audits: texts("audits")?,
            errors: texts("errors")?.unwrap_or_default(),
            is_unchanged: field.optional("unchanged", Field::flag)?,
            values: field.optional("values", values)?.unwrap_or_default(),
            object: field.optional("object", Source::read)?,
            background: Writes::read(field)?,
        })
    }

    /// Checks all but the whole object, and the writes of background rules.
    pub(super) fn faults(
        &self,
        before: &Value,
        admission: &Admission<'_>,
        previews: &[Preview<'_>],
    ) -> Vec<Fault> {
        let Admission { decision, object } = admission;
        let mut faults = Vec::from_iter(self.verdict_fault(decision));
        let errors = decision.errors.iter().map(|error| format!("{error:#}"));
        for (what, wanted, found) in [
            (
                "rule error",
                Some(&self.errors),
                errors.chain(previews.iter().flat_map(Preview::errors)).collect(),
            ),
            ("warning", self.warnings.as_ref(), decision.warnings.clone()),
            ("audit", self.audits.as_ref(), decision.audits().collect()),
        ] {
            faults.extend(wanted.into_iter().flat_map(|wanted| list_faults(what, wanted, &found)));
        }
        if decision.denial.is_some() {
            return faults;
        }
        faults.extend(match self.is_unchanged {
            Some(true) => {
                Fault::between("the object was changed", ("resource", before), ("admitted", object))
            }
            Some(false) if before == object => Some(Fault::new("the object was not changed")),
            _ => None,
        });
        faults
            .extend(self.values.iter().filter_map(|(pointer, wanted)| value_fault(object, pointer, wanted)));
        faults
    }

    fn verdict_fault(&self, decision: &Decision<'_>) -> Option<Fault> {
        Some(Fault::new(match (decision.denial.as_deref().map(str::trim), self.message) {
            (None, _) if !self.is_allowed => "the request was allowed, but should be denied".to_owned(),
            (Some(denial), _) if self.is_allowed => format!("the request was denied: {denial}"),
            (Some(denial), Some(part)) if !denial.contains(part.trim()) => {
                format!("the denial lacks `{part}`: {denial}")
            }
            _ => return None,
        }))
    }
}

fn values<'d>(field: &Field<'d>) -> Result<Vec<(&'d str, &'d Value)>, Error> {
    let members = field.members()?;
    match members.iter().find(|(pointer, _)| !is_pointer(pointer)) {
        Some((_, member)) => {
            Err(member.error("the key must be a JSON pointer, such as /metadata/labels/example.com~1team"))
        }
        None if members.is_empty() => Err(field.error("must not be empty")),
        None => Ok(members.into_iter().map(|(pointer, member)| (pointer, member.value)).collect()),
    }
}

fn is_pointer(text: &str) -> bool {
    Pointer::parse(text).is_ok_and(|pointer| !pointer.is_root())
}

fn value_fault(object: &Value, pointer: &str, wanted: &Value) -> Option<Fault> {
    let found = object.pointer(pointer).unwrap_or(&Value::Null);
    if [wanted, found].iter().all(|value| value.is_object() || value.is_array()) {
        return Fault::between(&format!("{pointer} differs"), ("expected", wanted), ("admitted", found));
    }
    let shown = |value: &Value| if value.is_null() { "absent".to_owned() } else { value.to_string() };
    (wanted != found)
        .then(|| Fault::new(format!("{pointer} is {}, but should be {}", shown(found), shown(wanted))))
}

/// Each wanted text must be part of some line, and each line must have one of them.
fn list_faults(what: &str, wanted: &[&str], found: &[String]) -> Vec<Fault> {
    let missing = wanted.iter().filter(|part| !found.iter().any(|line| line.contains(part.trim())));
    let unexpected = found.iter().filter(|line| !wanted.iter().any(|part| line.contains(part.trim())));
    let missing = missing.map(|part| Fault::new(format!("no {what} has `{part}`")));
    missing.chain(unexpected.map(|line| Fault::new(format!("unexpected {what}: {line}")))).collect()
}

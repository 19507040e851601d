//! One field of a Pod that breaks one control.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde_json::Value;
use stile_api::kyverno::{PodSecurityControl as Control, PodSecurityExclusion};
use stile_engine::model::{items, member, scalar_text};
use stile_lang::{Budget, LimitError, wildcard};

/// What it takes to keep a violation, with its path.
const BYTES_PER_VIOLATION: usize = 512;
/// The most keys and positions that lead to a field which a control reads.
const MAX_DEPTH: usize = 7;

/// One step from a Pod toward one of its fields.
#[derive(Clone, Copy)]
enum Segment<'p> {
    Key(&'p str),
    Position(usize),
    /// The key of an annotation, which may have dots.
    Annotation(&'p str),
}

/// A field of a Pod, which may be absent, and the way to it.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    /// The field's value, which is null if it is absent.
    pub(super) value: &'p Value,
    /// The container that the field is in, if any.
    container: Option<&'p Value>,
    path: [Option<Segment<'p>>; MAX_DEPTH],
}

impl<'p> Place<'p> {
    pub(super) fn of_pod(pod: &'p Value) -> Self {
        Self { value: pod, container: None, path: [None; MAX_DEPTH] }
    }

    fn then(mut self, segment: Segment<'p>, value: &'p Value) -> Self {
        if let Some(free) = self.path.iter_mut().find(|it| it.is_none()) {
            *free = Some(segment);
        }
        Self { value, ..self }
    }

    pub(super) fn under(&self, key: &'p str) -> Self {
        self.then(Segment::Key(key), member(self.value, key))
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let numbered = items(self.value).iter().enumerate();
        numbered.map(move |(position, item)| self.then(Segment::Position(position), item))
    }

    pub(super) fn annotations(self) -> impl Iterator<Item = (&'p str, Self)> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(move |(key, value)| (key.as_str(), self.then(Segment::Annotation(key), value)))
    }

    /// A container of this spec.
    pub(super) fn container(&self, list: &'p str, position: usize) -> Self {
        let list = self.under(list);
        let container = list.value.get(position).unwrap_or(&Value::Null);
        Self { container: Some(container), ..list.then(Segment::Position(position), container) }
    }

    /// Whether the field has any value but these. The API server takes an empty text for an absent one.
    pub(super) fn is_other_than(&self, allowed: &[&str]) -> bool {
        !self.value.is_null() && self.value.as_str().is_none_or(|it| !it.is_empty() && !allowed.contains(&it))
    }
}

/// What is wrong with a field.
pub(super) enum Fault<'p> {
    /// The field has these values, which are forbidden.
    Has(Vec<&'p Value>),
    /// The field may not be there at all.
    IsSet,
    /// The field fails to be as these words say. An exclusion must allow the values.
    Must(&'static str, Vec<&'p Value>),
    /// Neither the container nor its Pod has the field as these words say.
    Inherits(&'static str),
}

/// A field of a Pod that breaks a control. It displays as a sentence about that field.
pub(crate) struct Violation<'p> {
    pub(crate) control: Control,
    place: Place<'p>,
    fault: Fault<'p>,
}

/// The violations that have been found so far.
pub(super) struct Violations<'p, 'b> {
    pub(super) list: Vec<Violation<'p>>,
    pub(super) budget: &'b Budget,
}

impl<'p> Violations<'p, '_> {
    pub(super) fn add(
        &mut self,
        control: Control,
        place: Place<'p>,
        fault: Fault<'p>,
    ) -> Result<(), LimitError> {
        self.budget.allocate(BYTES_PER_VIOLATION)?;
        self.list.push(Violation { control, place, fault });
        Ok(())
    }

    /// Adds a violation for the value of a field, if that is forbidden.
    pub(super) fn forbid(
        &mut self,
        control: Control,
        place: Place<'p>,
        is_bad: bool,
    ) -> Result<(), LimitError> {
        self.budget.step()?;
        if is_bad { self.add(control, place, Fault::Has(vec![place.value])) } else { Ok(()) }
    }

    /// Adds a violation for the items of a list that are not among the allowed, if there are any.
    pub(super) fn forbid_items(
        &mut self,
        control: Control,
        list: Place<'p>,
        allowed: &[&str],
    ) -> Result<(), LimitError> {
        self.budget.steps(items(list.value).len())?;
        let is_bad = |item: &&Value| item.as_str().is_none_or(|it| !allowed.contains(&it));
        let bad: Vec<_> = items(list.value).iter().filter(is_bad).collect();
        if bad.is_empty() { Ok(()) } else { self.add(control, list, Fault::Has(bad)) }
    }
}

impl<'p> Violation<'p> {
    /// The keys and the positions that lead from the Pod to the field.
    pub(crate) fn segments(&self) -> impl Iterator<Item = String> {
        self.place.path.iter().flatten().map(|segment| match segment {
            Segment::Key(key) | Segment::Annotation(key) => (*key).to_owned(),
            Segment::Position(position) => position.to_string(),
        })
    }

    /// The field as a `restrictedField` spells it, with `*` for each position.
    pub(crate) fn field(&self) -> String {
        self.place.path.iter().flatten().fold(String::new(), |mut text, segment| {
            _ = match segment {
                Segment::Key(key) => write!(text, "{}{key}", if text.is_empty() { "" } else { "." }),
                Segment::Position(_) => write!(text, "[*]"),
                Segment::Annotation(key) => write!(text, "[{key}]"),
            };
            text
        })
    }

    /// The container that the field is in, or null if it is the Pod's own.
    pub(crate) fn container(&self) -> &'p Value {
        self.place.container.unwrap_or(&Value::Null)
    }

    /// What tells this violation from another of the same field: each forbidden value, or else all of the field.
    pub(crate) fn marks(&self) -> &[&'p Value] {
        match &self.fault {
            Fault::Has(values) => values,
            Fault::IsSet => std::slice::from_ref(&self.place.value),
            Fault::Must(..) | Fault::Inherits(_) => &[&Value::Null],
        }
    }

    fn values(&self) -> impl Iterator<Item = Cow<'p, str>> {
        let values = match &self.fault {
            Fault::Has(values) | Fault::Must(_, values) => values.as_slice(),
            Fault::IsSet | Fault::Inherits(_) => &[],
        };
        values.iter().map(|value| match value {
            // This is how an exclusion names a field that is not set.
            Value::Null => "nil".into(),
            value => scalar_text(value).unwrap_or_else(|| value.to_string().into()),
        })
    }

    /// Whether one of these exclusions allows the violation.
    pub(crate) fn is_excluded(
        &self,
        exclusions: &[PodSecurityExclusion],
        budget: &Budget,
    ) -> Result<bool, LimitError> {
        budget.steps(exclusions.len())?;
        for exclusion in exclusions.iter().filter(|it| it.control_name == self.control) {
            if self.is_within(exclusion, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_within(&self, exclusion: &PodSecurityExclusion, budget: &Budget) -> Result<bool, LimitError> {
        let is_covered = match self.place.container {
            None => exclusion.images.is_empty(),
            // The Pod's own field would have mended it.
            Some(_) if exclusion.images.is_empty() => matches!(self.fault, Fault::Inherits(_)),
            Some(container) => {
                fits_any(&exclusion.images, member(container, "image").as_str().unwrap_or_default(), budget)?
            }
        };
        if !is_covered || exclusion.restricted_field.is_empty() {
            return Ok(is_covered);
        }
        let field = self.field();
        budget.scan(field.len())?;
        if exclusion.restricted_field != field && exclusion.restricted_field != without_numbers(&field) {
            return Ok(false);
        }
        for value in self.values() {
            if !fits_any(&exclusion.values, &value, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.field())?;
        if let Some(name) = member(self.container(), "name").as_str() {
            write!(f, " of {name}")?;
        }
        match self.fault {
            Fault::Has(_) => {
                let verb = if self.place.value.is_array() { "have" } else { "be" };
                write!(f, " must not {verb} {}", Vec::from_iter(self.values()).join(", "))
            }
            Fault::IsSet => write!(f, " must not be set"),
            Fault::Must(words, _) => write!(f, " must {words}"),
            Fault::Inherits(words) => write!(f, ", or the Pod's, must {words}"),
        }
    }
}

fn fits_any(patterns: &[String], text: &str, budget: &Budget) -> Result<bool, LimitError> {
    for pattern in patterns {
        let passes = if pattern.contains('?') { pattern.len() } else { 1 };
        budget.step()?;
        budget.scan(pattern.len() + passes.saturating_mul(text.len()))?;
        if wildcard::matches(pattern, text) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A field with `*` for each number in it. Kyverno has policies spell the key of an annotation so.
fn without_numbers(field: &str) -> String {
    let characters = Vec::from_iter(field.chars());
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.filter_map(|run| run.first())
        .map(|first| if first.is_ascii_digit() { '*' } else { *first })
        .collect()
}

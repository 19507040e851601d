//! Holds the text of each output to its schema, which for `require`, `defaults` and `set` is that of the template's kinds.

use std::collections::BTreeMap;

use serde_json::Value;
use stile_api::schema::Type;
use stile_cue::Presence;
use stile_cue::outline::{Declared, Key, Part, Sort, Written};
use stile_engine::model::{Amount, Code};
use stile_engine::object::guards::list_keys;
use stile_lang::Span;

use super::fields::Schemas;
use super::{Linter, Path, narrowing, server};
use crate::{DEFAULTS, DENY, MATCH, REQUIRE, SET};

/// Where in an output the check is.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    output: &'p str,
    pub(super) schemas: &'p Schemas,
    pub(super) path: Path<'p>,
    /// The label that leads here. A part that comes from a package has no place of its own.
    label: Span,
    /// Whether something that the text does not show here may add to the value.
    is_open: bool,
    /// Whether the output may bring the value about, which the API server has then not seen.
    may_be_new: bool,
}

impl<'p> Place<'p> {
    pub(super) fn at(output: &'p str, schemas: &'p Schemas, path: Path<'p>, label: Span) -> Self {
        Self { output, schemas, path, label, is_open: false, may_be_new: false }
    }

    fn writes(self) -> bool {
        self.output != REQUIRE
    }

    fn of(self, span: Span) -> Span {
        if span.end == 0 { self.label } else { span }
    }
}

impl Linter<'_> {
    pub(super) fn check_outputs(&mut self, top_level: &[Part<'_>]) {
        let (schemas, named) = (&self.objects.clone(), by_name(&Vec::from_iter(top_level)));
        for output in [REQUIRE, DEFAULTS, SET] {
            let Some(all @ [first, ..]) = named.get(output).map(Vec::as_slice) else { continue };
            self.check(&values(all), Place::at(output, schemas, Path::Root, first.span));
        }
        for list in named.get(DENY).into_iter().flatten() {
            let path = Path::Member(&Path::Root, DENY);
            self.check(&values(&[list]), Place::at(DENY, &Schemas::strings(), path, list.span));
        }
        self.check_match(&values(named.get(MATCH).map_or(&[], Vec::as_slice)));
    }

    /// Checks all that is said of one value.
    pub(super) fn check(&mut self, parts: &[&Part<'_>], place: Place<'_>) {
        // A pattern that lists its names is met once for each.
        if self.budget.steps(1 + parts.len() * place.schemas.0.len()).is_err() {
            return;
        }
        let is_open = place.is_open || parts.iter().any(|part| is_unseen(part));
        let has_value = is_open || parts.iter().any(|part| !is_constraint(part));
        let mut is_mistyped = false;
        for part in parts {
            if let Some((span, message)) = self.mistyped(part, place) {
                self.error(place.of(span), message);
                is_mistyped = true;
            }
            if let (MATCH, Part::Value(.., span)) = (place.output, part)
                && let Some(fault) = narrowing::fault_in(part, place.path)
            {
                self.error(place.of(*span), fault);
            }
            match part {
                Part::Value(Written::Range | Written::Test, _, span) if place.writes() && !has_value => {
                    let advice = "give it a value, or move this to `require`";
                    let message =
                        format!("`{}` has no value to write to {}; {advice}", place.output, place.path);
                    self.error(place.of(*span), message);
                }
                Part::Value(Written::Range, _, span)
                    if !place.writes() && place.schemas.are(Type::Quantity) =>
                {
                    let advice = "which this does not compare by its amount; use the package stile.dev/k8s";
                    self.warn(
                        Code::Doubtful,
                        place.of(*span),
                        format!("{} is a quantity, {advice}", place.path),
                    );
                }
                Part::Either { alternatives, is_named } => {
                    // A `require` may offer types that the field never has, and a condition may test a name for one.
                    let is_each_written = place.writes() && !is_named;
                    let fits = |it: &&Vec<_>| {
                        is_each_written || it.iter().all(|part| self.mistyped(part, place).is_none())
                    };
                    let fitting: Vec<_> = alternatives.iter().filter(fits).collect();
                    for alternative in
                        if fitting.is_empty() { alternatives.iter().take(1).collect() } else { fitting }
                    {
                        self.check(&Vec::from_iter(alternative), Place { is_open: true, ..place });
                    }
                }
                _ => {}
            }
        }
        if !is_mistyped {
            self.check_fields(parts, Place { is_open, ..place });
            self.check_items(parts, Place { is_open, ..place });
        }
    }

    /// Why the field cannot take a part, if it cannot.
    fn mistyped(
        &mut self,
        part: &Part<'_>,
        Place { schemas, path, label, .. }: Place<'_>,
    ) -> Option<(Span, String)> {
        let (sort, span) = match part {
            Part::Value(Written::Constant(text @ Value::String(_)), _, span)
                if schemas.are(Type::Quantity) =>
            {
                let message = || (*span, format!("{path} takes a quantity, such as \"500m\" or \"1Gi\""));
                return Amount::from_json(text).is_none().then(message);
            }
            Part::Value(_, sort, span) => (*sort, *span),
            Part::Read(read, span) => (self.check_read(read), *span),
            Part::Field(Declared { key: Key::Name(_), .. }) if !schemas.take(Sort::Struct) => {
                (Sort::Struct, label)
            }
            _ => return None,
        };
        let is_constant = matches!(part, Part::Value(Written::Constant(_), ..));
        let (found, advice) = match sort {
            _ if schemas.take(sort) => return None,
            Sort::Bool | Sort::Number if is_constant && schemas.take(Sort::Text) => {
                (if sort == Sort::Bool { "a boolean" } else { "a number" }, "; put it in quotes")
            }
            Sort::Struct if schemas.take(Sort::List) => ("a struct", "; for each item, write `[...{}]`"),
            Sort::Text if schemas.take(Sort::List) => ("a string", "; put it in `[]`"),
            Sort::Bool => ("a boolean", ""),
            Sort::Number => ("a number", ""),
            Sort::Float => ("a number with a decimal point", ""),
            Sort::Text => ("a string", ""),
            Sort::List => ("a list", ""),
            Sort::Struct | Sort::Any => ("a struct", ""),
        };
        // A struct that is written without braces is best shown by the label before it.
        let span = if sort == Sort::Struct { label } else { span };
        Some((span, format!("{path} takes {}, not {found}{advice}", schemas.wanted())))
    }

    fn check_fields(&mut self, parts: &[&Part<'_>], place: Place<'_>) {
        let Place { schemas, path, .. } = place;
        for (name, all) in by_name(parts) {
            let Some(label) = all.first().map(|first| place.of(first.span)) else { continue };
            let Some(member) = &schemas.member(name) else {
                for field in all {
                    self.unknown_field(schemas, path, name, place.of(field.span), &format!("({name:?})"));
                }
                continue;
            };
            self.check_name(schemas, path, name, label, !place.writes());
            let is_optional = all.iter().all(|field| field.presence == Presence::Optional);
            let may_be_new =
                !is_optional && (place.may_be_new || !schemas.all_with(name, server::always_has));
            let inner =
                Place { schemas: member, path: Path::Member(&path, name), label, may_be_new, ..place };
            self.check(&values(&all), inner);
            match place.output {
                REQUIRE if all.iter().all(|field| field.presence != Presence::Required) => {
                    all.iter().for_each(|field| self.check_presence(field, schemas, inner));
                }
                DEFAULTS if !place.may_be_new && schemas.all_with(name, server::has_a_default) => {
                    self.check_idle_default(&all, inner);
                }
                SET => self.check_circle(&all, inner),
                _ => {}
            }
        }
        for part in parts {
            let Part::Field(field) = part else { continue };
            if matches!(&field.key, Key::Pattern(names) if names.is_empty()) || field.key == Key::Computed {
                let (elements, path) = (&schemas.elements(), Path::Item(&path, "*"));
                let inner = Place { schemas: elements, path, label: place.of(field.span), ..place };
                self.check(&values(&[field]), inner);
                if !place.writes() && schemas.are(Type::Map) {
                    self.check_presence(field, schemas, inner);
                }
            }
        }
    }

    /// Warns of a default for a field that no object lacks.
    fn check_idle_default(&mut self, all: &[&Declared<'_>], place: Place<'_>) {
        if let Some(field) = all.iter().find(|field| !field.value.iter().all(is_constraint)) {
            let warning = format!(
                "the API server fills in {} first, so this default never applies; use `set`",
                place.path
            );
            self.warn(Code::NoEffect, place.of(field.span), warning);
        }
    }

    /// Finds a field of `set` that has the object's value by its type, and so can be given no other.
    fn check_circle(&mut self, all: &[&Declared<'_>], place: Place<'_>) {
        let is_a_type = |part: &Part<'_>| matches!(part, Part::Value(Written::Type, ..));
        let is_scalar = |part: &Part<'_>| !matches!(part, Part::Field(_) | Part::Value(_, Sort::Struct, _));
        let writes =
            |it: &Declared<'_>| it.value.iter().all(is_scalar) && !it.value.iter().all(is_constraint);
        if all.iter().any(|field| !field.value.is_empty() && field.value.iter().all(is_a_type))
            && let Some(field) = all.iter().find(|field| field.is_circular && writes(field))
        {
            let advice = "so the old value conflicts with the new; read it from `object` instead";
            self.error(
                place.of(field.span),
                format!("`set` both reads {} by its type and writes it, {advice}", place.path),
            );
        }
    }

    fn check_items(&mut self, parts: &[&Part<'_>], place: Place<'_>) {
        let (mut by_position, mut rests) = (Vec::<Vec<_>>::new(), Vec::new());
        for part in parts {
            let Part::Items { items, rest, is_generated } = part else { continue };
            let has_fields = items.iter().flatten().any(|part| matches!(part, Part::Field(_)));
            if !place.writes() && !is_generated && has_fields {
                let advice = "for every item write `[...{}]`, and to ask for one use `list.MatchN`";
                self.warn(
                    Code::Doubtful,
                    place.label,
                    format!("the items of {} are matched by position; {advice}", place.path),
                );
            }
            by_position.resize(by_position.len().max(items.len()), Vec::new());
            by_position.iter_mut().zip(items).for_each(|(all, item)| all.extend(item));
            rests.extend(rest);
        }
        let each = Place { schemas: &place.schemas.elements(), path: Path::Item(&place.path, "*"), ..place };
        let has_rest = rests.iter().any(|part| !is_constraint(part));
        for item in &by_position {
            self.check(item, Place { is_open: place.is_open || has_rest, may_be_new: true, ..each });
        }
        if !rests.is_empty() {
            let may_be_new = !by_position.is_empty();
            self.check(&rests, Place { is_open: place.is_open || may_be_new, may_be_new, ..each });
        }
        if place.writes() && !place.is_open && !rests.iter().any(|part| is_unseen(part)) {
            let shared = by_name(&rests);
            by_position.iter().for_each(|item| self.check_keys(item, &shared, place));
        }
    }

    /// Checks that an item to be written has the keys of its list. `shared` is what the list says of every item.
    fn check_keys(
        &mut self,
        item: &[&Part<'_>],
        shared: &BTreeMap<&str, Vec<&Declared<'_>>>,
        list: Place<'_>,
    ) {
        let named = by_name(item);
        let is_given = |key: &str| {
            let mut all = [&named, shared].into_iter().filter_map(|fields| fields.get(key)).flatten();
            all.any(|field| field.presence != Presence::Optional && !field.value.iter().all(is_constraint))
        };
        let lacking = |schema| list_keys(schema).iter().find(|key| **key != "protocol" && !is_given(key));
        let lacking: Option<Vec<_>> = list.schemas.0.iter().copied().map(lacking).collect();
        if let (Some([key, ..]), Some(Part::Value(_, Sort::Struct, span))) =
            (lacking.as_deref(), item.first())
            && !item.iter().any(|part| is_unseen(part))
        {
            let advice = "for every item, write `[...{}]`";
            self.error(
                list.of(*span),
                format!("an item of {} needs a value for its key, `{key}`; {advice}", list.path),
            );
        }
    }
}

/// The declarations of each field that some parts name, also by a pattern that lists its names.
pub(super) fn by_name<'a, 'p>(parts: &[&'a Part<'p>]) -> BTreeMap<&'a str, Vec<&'a Declared<'p>>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for part in parts {
        let Part::Field(field) = part else { continue };
        match &field.key {
            Key::Name(name) => named.entry(*name).or_default().push(field),
            Key::Pattern(names) => {
                names.iter().for_each(|name| named.entry(name.as_str()).or_default().push(field))
            }
            Key::Hidden(_) | Key::Computed => {}
        }
    }
    named
}

pub(super) fn values<'a, 'p>(fields: &[&'a Declared<'p>]) -> Vec<&'a Part<'p>> {
    fields.iter().flat_map(|field| &field.value).collect()
}

/// Whether a part may add to a value what the text does not show beside it.
fn is_unseen(part: &Part<'_>) -> bool {
    matches!(
        part,
        Part::Computed
            | Part::Read(..)
            | Part::Either { .. }
            | Part::Field(Declared { key: Key::Computed, .. })
    )
}

pub(super) fn is_constraint(part: &Part<'_>) -> bool {
    matches!(part, Part::Value(Written::Type | Written::Range | Written::Test, ..))
}

//! Finds the fields of `require` that seem to ask for a value, and let an object without it pass.

use stile_api::schema::Type;
use stile_cue::Presence;
use stile_cue::outline::{Declared, Key, Part, Sort, Written};
use stile_engine::model::Code;

use super::fields::Schemas;
use super::outputs::{Place, is_constraint};
use super::{Linter, Path, server};
use crate::inputs::PARAMETERS;

impl Linter<'_> {
    /// Checks one declaration of a field of `parents`, which no other declaration marks with `!`.
    pub(super) fn check_presence(&mut self, field: &Declared<'_>, parents: &Schemas, place: Place<'_>) {
        let (Place { schemas, path, .. }, name) =
            (place, if let Key::Name(name) = field.key { name } else { "" });
        let is_always_there = matches!(path, Path::Member(Path::Root, "apiVersion" | "kind"))
            || matches!(path, Path::Member(Path::Item(..), "name"))
            || !schemas.take(Sort::Struct)
                && !schemas.take(Sort::List)
                && parents.all_with(name, server::always_has);
        if field.presence != Presence::Regular || is_always_there {
            return;
        }
        let label = self.template.compiled.source.text.get(field.span.start..field.span.end).unwrap_or(name);
        let advice = format!("write `{label}!:` if it must be there, or else `{label}?:`");
        let is_implied = |part: &&Part<'_>| {
            matches!(part, Part::Value(Written::Constant(value), ..)
                if parents.all_with(name, |parent, name| server::takes_absent_as(parent, name, value)))
        };
        let warning = if field
            .value
            .iter()
            .filter(|part| !is_implied(part))
            .any(|part| self.gives_a_value(part, schemas))
        {
            format!("an object without {path} passes; {advice}")
        } else if schemas.are(Type::Map) && field.value.iter().any(is_a_parameter) {
            format!(
                "an object without these members of {path} passes; write `{{for k, v in ... {{(k)!: v}}}}`"
            )
        } else if !schemas.take(Sort::Struct) && may_be_one_value(&field.value) {
            format!("an object without {path} passes whenever this comes to one value; {advice}")
        } else {
            return;
        };
        self.warn(Code::Doubtful, field.span, warning);
    }

    fn gives_a_value(&mut self, part: &Part<'_>, schemas: &Schemas) -> bool {
        match part {
            Part::Value(Written::Constant(value), ..) => !value.is_null(),
            Part::Value(Written::Concrete, sort, _) => !matches!(sort, Sort::Struct | Sort::List),
            Part::Items { items, .. } => items.iter().flatten().any(|part| self.gives_a_value(part, schemas)),
            Part::Read(read, _) if read.input == PARAMETERS => {
                !schemas.take(Sort::Struct) || !matches!(self.check_read(read), Sort::Struct | Sort::Any)
            }
            _ => false,
        }
    }
}

fn is_a_parameter(part: &Part<'_>) -> bool {
    matches!(part, Part::Read(read, _) if read.input == PARAMETERS)
}

/// Whether it depends on what is computed or given if some parts are one value, as for `or(parameters.teams)`.
fn may_be_one_value(parts: &[Part<'_>]) -> bool {
    parts.iter().any(|part| match part {
        // A reference to a constraint counts as computed too, since a struct may add to it.
        Part::Computed => !parts.iter().any(is_constraint),
        Part::Either { alternatives, .. } => alternatives.iter().any(|it| may_be_one_value(it)),
        part => is_a_parameter(part),
    })
}

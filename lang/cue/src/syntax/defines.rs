//! Which fields a piece of a program may define, as far as its text tells.

use super::ast::{Declaration, Expr, Kind, Label, Step};

/// How surely an expression defines a field. The variants go from the weakest to the strongest claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Defines {
    Never,
    /// The expression may define the field through a reference, a pattern or a computed label.
    Perhaps,
    /// The expression spells out the first label.
    Named,
}

/// The labels of a path, from the outside in.
pub(crate) trait Route<'a>: Iterator<Item = Label<'a>> + Clone {}

impl<'a, T: Iterator<Item = Label<'a>> + Clone> Route<'a> for T {}

/// The path that `label` and the constant steps after it lead along.
pub(crate) fn route<'a>(label: Label<'a>, steps: &'a [Step]) -> impl Route<'a> {
    std::iter::once(label).chain(steps.iter().map_while(Step::label))
}

/// Whether `value` may add to what is at the end of `route`. It counts in `visited` what it looks at.
pub(crate) fn defines<'a>(value: &Expr, route: impl Route<'a>, visited: &mut usize) -> Defines {
    *visited += 1;
    if route.clone().next().is_none() {
        return Defines::Named;
    }
    let strongest = match &value.kind {
        Kind::Struct(literal) => {
            literal.declarations.iter().map(|declaration| declares(declaration, route.clone(), visited)).max()
        }
        Kind::And(terms) => terms.iter().map(|term| defines(term, route.clone(), visited)).max(),
        Kind::Or(terms) => terms.iter().map(|term| defines(&term.value, route.clone(), visited)).max(),
        Kind::Alias(_, value) => Some(defines(value, route, visited)),
        Kind::Reference(_) | Kind::Path(..) | Kind::Call(..) | Kind::Constant(..) => Some(Defines::Perhaps),
        _ => None,
    };
    strongest.unwrap_or(Defines::Never)
}

pub(crate) fn declares<'a>(declaration: &Declaration, route: impl Route<'a>, visited: &mut usize) -> Defines {
    *visited += 1;
    let mut inner = route.clone();
    let Some(label) = inner.next() else { return Defines::Named };
    let (value, claim) = match declaration {
        Declaration::Embed(value) => return defines(value, route, visited),
        Declaration::Comprehension(comprehension) => return defines(&comprehension.body, route, visited),
        Declaration::Field(field) if field.name.label() == label => (&field.value, Defines::Named),
        Declaration::Dynamic(field) if !label.hidden => (&field.value, Defines::Perhaps),
        Declaration::Pattern(pattern) if !label.hidden => (&pattern.value, Defines::Perhaps),
        _ => return Defines::Never,
    };
    if defines(value, inner, visited) == Defines::Never { Defines::Never } else { claim }
}

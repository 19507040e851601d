//! Which fields a piece of a program may define, as far as its text tells.

use super::ast::{Declaration, Expr, Kind, Label, Step};

/// How surely an expression defines a field. The variants go from the weakest to the strongest claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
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
pub(crate) fn reach<'a>(value: &Expr, route: impl Route<'a>, visited: &mut usize) -> Reach {
    *visited += 1;
    if route.clone().next().is_none() {
        return Reach::Named;
    }
    let strongest = match &value.kind {
        Kind::Struct(literal) => {
            literal.declarations.iter().map(|declaration| declares(declaration, route.clone(), visited)).max()
        }
        Kind::And(terms) => terms.iter().map(|term| reach(term, route.clone(), visited)).max(),
        Kind::Or(terms) => terms.iter().map(|term| reach(&term.value, route.clone(), visited)).max(),
        Kind::Alias(_, value) => Some(reach(value, route, visited)),
        Kind::Reference(_) | Kind::Path(..) | Kind::Call(..) | Kind::Constant(..) => Some(Reach::Perhaps),
        _ => None,
    };
    strongest.unwrap_or(Reach::Never)
}

pub(crate) fn declares<'a>(declaration: &Declaration, route: impl Route<'a>, visited: &mut usize) -> Reach {
    *visited += 1;
    let mut inner = route.clone();
    let Some(label) = inner.next() else { return Reach::Named };
    let (value, claim) = match declaration {
        Declaration::Embed(value) => return reach(value, route, visited),
        Declaration::Comprehension(comprehension) => return reach(&comprehension.body, route, visited),
        Declaration::Field(field) if field.name.label() == label => (&field.value, Reach::Named),
        Declaration::Dynamic(field) if !label.hidden => (&field.value, Reach::Perhaps),
        Declaration::Pattern(pattern) if !label.hidden => (&pattern.value, Reach::Perhaps),
        _ => return Reach::Never,
    };
    if reach(value, inner, visited) == Reach::Never { Reach::Never } else { claim }
}

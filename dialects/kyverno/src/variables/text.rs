//! A text with variables in it.

use std::borrow::Cow;

use serde_json::Value;
use stile_engine::model::{Diagnostic, LookedUp, Source};
use stile_engine::step::Stop;
use stile_lang::{Budget, tally};

use super::current_node::At;
use super::usage::bytes_of_names;
use super::{Names, Query, Scope};

/// How deeply variables may stand inside each other.
const MAX_NESTING: usize = 8;
/// About the most that a character of an expression takes in a copy of it.
const BYTES_PER_SIGN: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Text(pub(super) Vec<Part>);

#[derive(Clone)]
pub(super) enum Part {
    Literal(String),
    Variable(Box<Query>),
    /// `{{ @ }}`, with the field that it stands in.
    CurrentNode(String),
}

/// One variable of a text that is being filled in.
#[derive(Clone, Copy)]
pub(super) struct Paste<'p> {
    /// The text so far.
    pub(super) before: &'p str,
    pub(super) part: &'p Part,
    pub(super) after: &'p [Part],
    /// The variable's value as text.
    pub(super) text: &'p str,
    /// Whether the variable's value is a string, and not JSON for something else.
    pub(super) is_string: bool,
}

impl Text {
    pub(crate) fn compile(source: &Source, names: &mut Names<'_>) -> Option<Self> {
        Self::compile_at(&source.text, &source.field, &mut At::Object, names)
    }

    pub(super) fn compile_at(text: &str, field: &str, at: &mut At, names: &mut Names<'_>) -> Option<Self> {
        let (pieces, has_stray_braces) = split(text);
        let part = |piece| match piece {
            Piece::Literal(literal) => Some(Part::Literal(literal)),
            Piece::Variable(inside) => Self::variable(inside, field, at, names),
        };
        let parts: Vec<_> = pieces.into_iter().map(part).collect();
        if has_stray_braces && matches!(parts.as_slice(), [Some(Part::Literal(_))]) {
            let warning =
                "has a `{{` that starts no variable, so it stays as it is; write `\\{{` if that is meant";
            names.compiler.warnings.push(Diagnostic::new(field, warning));
        }
        parts.into_iter().collect::<Option<_>>().map(Self)
    }

    fn variable(inside: &str, field: &str, at: &mut At, names: &mut Names<'_>) -> Option<Part> {
        tally::add(2 * size_of::<Part>() + size_of::<Query>() + field.len() + inside.len());
        if tally::is_spent() {
            return None;
        }
        let inside = match (inside, &*at) {
            ("@", At::Object) => "request.object",
            ("@", At::Nothing) => {
                let cause = "`{{ @ }}` can stand only in a value of a pattern or of patchStrategicMerge";
                names.compiler.errors.push(Diagnostic::new(field, cause));
                return None;
            }
            ("@", At::UnreadPlace | At::ReadPlace) => {
                *at = At::ReadPlace;
                return Some(Part::CurrentNode(field.to_owned()));
            }
            (inside, _) => inside,
        };
        let text = Self::compile_at(inside, field, at, names)?;
        Some(Part::Variable(Query::new(Source::new(field, inside), text, true, true, names)?.into()))
    }

    pub(crate) fn constant(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The text with a plain word for each variable.
    pub(super) fn outline(&self) -> String {
        self.0
            .iter()
            .map(|part| if let Part::Literal(text) = part { text } else { LookedUp::VARIABLE })
            .collect()
    }

    pub(super) fn is_one_variable(&self) -> bool {
        matches!(self.0.as_slice(), [Part::Variable(_) | Part::CurrentNode(_)])
    }

    /// The value of the text's variable if that is all there is, and otherwise a string.
    pub(crate) fn value<'r>(&'r self, scope: &'r Scope<'r>) -> Result<Cow<'r, Value>, Stop> {
        match self.0.as_slice() {
            [part] if self.is_one_variable() => part.value(scope),
            _ => Ok(Cow::Owned(self.string(scope)?.into())),
        }
    }

    /// Fills in the text. A value that is not a string is written as JSON.
    pub(crate) fn string(&self, scope: &Scope<'_>) -> Result<String, Stop> {
        self.pasted(scope, |paste| Ok(paste.text.into()))
    }

    /// Fills in the text with what `write` makes of each variable's text.
    pub(super) fn pasted(
        &self,
        scope: &Scope<'_>,
        mut write: impl for<'p> FnMut(Paste<'p>) -> Result<Cow<'p, str>, Stop>,
    ) -> Result<String, Stop> {
        let (budget, mut filled, mut parts) = (scope.view.call.budget, String::new(), self.0.iter());
        while let Some(part) = parts.next() {
            if let Part::Literal(literal) = part {
                budget.allocate(literal.len())?;
                filled.push_str(literal);
                continue;
            }
            let value = part.value(scope)?;
            let (text, is_string) = (as_text(&value, budget)?, value.is_string());
            budget.scan(filled.len() + text.len())?;
            let text =
                write(Paste { before: &filled, part, after: parts.as_slice(), text: &text, is_string })?
                    .into_owned();
            budget.allocate(text.len())?;
            filled.push_str(&text);
        }
        Ok(filled)
    }
}

impl Part {
    /// A copy, as an alias in YAML makes. None once the policy has taken all the memory that it may.
    pub(super) fn copied(&self) -> Option<Self> {
        tally::add(match self {
            Self::Literal(text) | Self::CurrentNode(text) => text.len(),
            Self::Variable(query) => {
                let text = query.field().len() + query.text().len() * BYTES_PER_SIGN;
                size_of::<Query>() + text + bytes_of_names(&query.names_in_root)
            }
        });
        (!tally::is_spent()).then(|| self.clone())
    }

    pub(super) fn value<'r>(&'r self, scope: &'r Scope<'r>) -> Result<Cow<'r, Value>, Stop> {
        match self {
            Self::Literal(literal) => Ok(Cow::Owned(literal.as_str().into())),
            Self::Variable(query) => query.json(scope, None),
            Self::CurrentNode(_) => scope
                .current_node
                .map(Cow::Borrowed)
                .ok_or_else(|| self.failure("is missing from the object", scope)),
        }
    }

    pub(super) fn failure(&self, cause: &str, scope: &Scope<'_>) -> Stop {
        match self {
            Self::Literal(_) => Stop::failed(scope.view.call.field, cause),
            Self::Variable(query) => query.failure(cause),
            Self::CurrentNode(field) => Stop::failed(field, format!("`@` {cause}")),
        }
    }
}

/// A string as it is, and anything else as JSON.
pub(super) fn as_text<'v>(value: &'v Value, budget: &Budget) -> Result<Cow<'v, str>, Stop> {
    Ok(match value {
        Value::String(text) => text.into(),
        other => stile_jmespath::marshal(other, budget)?.into(),
    })
}

enum Piece<'t> {
    Literal(String),
    /// What stands between the braces.
    Variable(&'t str),
}

/// The pieces of a text, and whether it has a `{{` that starts no variable.
fn split(text: &str) -> (Vec<Piece<'_>>, bool) {
    let (mut pieces, mut literal, mut rest, mut has_stray_braces) = (Vec::new(), String::new(), text, false);
    while let Some((before, after)) = rest.find("{{").map(|start| rest.split_at(start)) {
        if let Some(before) = before.strip_suffix('\\') {
            literal.extend([before, "{{"]);
            rest = after.split_at(2).1;
            continue;
        }
        literal.push_str(before);
        let Some((braced, after)) = variable_length(after, MAX_NESTING).map(|end| after.split_at(end)) else {
            literal.push('{');
            (rest, has_stray_braces) = (after.split_at(1).1, true);
            continue;
        };
        pieces.extend((!literal.is_empty()).then(|| Piece::Literal(std::mem::take(&mut literal))));
        let inside = braced.get(2..braced.len() - 2).unwrap_or_default().trim();
        // A dash asks that the value not be read for variables, which none is.
        pieces.push(Piece::Variable(inside.strip_prefix('-').unwrap_or(inside).trim_start()));
        rest = after;
    }
    literal.push_str(rest);
    pieces.extend((!literal.is_empty()).then_some(Piece::Literal(literal)));
    (pieces, has_stray_braces)
}

/// A text with each of its outermost `{{ variables }}` replaced by what `replace` makes of the expression in it.
pub(crate) fn replace_variables(text: &str, mut replace: impl FnMut(&str) -> String) -> String {
    let piece = |piece| match piece {
        Piece::Literal(literal) => literal,
        Piece::Variable(inside) => replace(inside),
    };
    split(text).0.into_iter().map(piece).collect()
}

/// The length of the variable that `text` starts with. Besides other variables, one may hold pairs of single
/// braces, but not pairs within pairs.
fn variable_length(text: &str, nesting: usize) -> Option<usize> {
    let mut rest = text.strip_prefix("{{")?;
    let mut is_in_pair = false;
    loop {
        rest = rest.split_at(rest.find(['{', '}'])?).1;
        let length = match rest.as_bytes() {
            [b'{', b'{', ..] => variable_length(rest, nesting.checked_sub(1)?)?,
            [b'}', b'}', ..] if !is_in_pair => return Some(text.len() - rest.len() + 2),
            [brace, ..] if (*brace == b'}') == is_in_pair => {
                is_in_pair = !is_in_pair;
                1
            }
            _ => return None,
        };
        rest = rest.split_at(length).1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_ends_at_its_own_braces() {
        for (text, want) in [
            ("{{ a }} }}", Some(7)),
            ("{{a.{b: c}}}x", Some(12)),
            ("{{ a.\"{{ b }}\".c }} {{ d }}", Some(19)),
            ("{{ {a: '{{b}}'} }}", Some(18)),
            ("{{ a.{b: {c: d}} }}", None),
            ("{{ a } }}", None),
            ("{{ a", None),
            (&format!("{}a{}", "{{".repeat(50), "}}".repeat(50)), None),
        ] {
            assert_eq!(variable_length(text, MAX_NESTING), want, "{text}");
        }
    }
}

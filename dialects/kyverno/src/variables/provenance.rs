//! Tells the text that came from the request, which a pattern must take literally, from the text of the policy's
//! author.
//!
//! What a look-up finds counts as the author's: a ConfigMap is where they keep patterns, even if the request picks one.
//! The metadata of an image does not, since anybody can build an image.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value as Json;
use stile_engine::step::Stop;
use stile_jmespath::{Expression, Sources};
use stile_lang::charge_json;

use super::text::{Part, Paste};
use super::{Query, Scope, Text, Tree};
use crate::pattern::literal::{Signs, unmask, unmask_value};

/// Whose text a value holds.
#[derive(Clone, Copy)]
pub(crate) enum Provenance<Value> {
    Author,
    Request,
    /// Some text is the author's, and some the request's. This is a copy of the value, with the request's part masked.
    Mixed(Value),
}

impl Provenance<Json> {
    pub(crate) fn as_ref(&self) -> Provenance<&Json> {
        match self {
            Self::Author => Provenance::Author,
            Self::Request => Provenance::Request,
            Self::Mixed(masked) => Provenance::Mixed(masked),
        }
    }

    /// The provenance of one item of a list. A scalar is a list of one.
    pub(crate) fn item(&self, index: usize) -> Provenance<&Json> {
        match self {
            Self::Mixed(Json::Array(items)) => {
                items.get(index).map_or(Provenance::Request, Provenance::Mixed)
            }
            whole => whole.as_ref(),
        }
    }
}

/// The value that an expression is evaluated on, in place of the variables.
pub(super) type Root<'r> = (&'r Json, Provenance<&'r Json>);

impl Query {
    /// Whose text the query's value holds, once it has given that value. A mixed one is masked for these signs.
    pub(crate) fn provenance(
        &self,
        scope: &Scope<'_>,
        root: Option<Root<'_>>,
        signs: Signs,
    ) -> Result<Provenance<Json>, Stop> {
        // Where the request's text stands in an expression that has variables of its own.
        let mut pasted: Vec<Range<usize>> = Vec::new();
        let expression = self.expression_with(scope, |paste, length| {
            if !matches!(paste.part.provenance(scope, signs)?, Provenance::Author) {
                pasted.push(paste.before.len()..paste.before.len() + length);
            }
            Ok(())
        })?;
        scope.view.call.budget.scan(expression.source().len() * (1 + pasted.len()))?;
        let Sources { members, literals, .. } = expression.sources();
        if literals
            .iter()
            .any(|span| pasted.iter().any(|range| range.start < span.end && span.start < range.end))
        {
            return Ok(Provenance::Request);
        }
        let mut written = literals.iter().filter_map(|span| expression.source().get(span.start..span.end));
        let (mut has_request, mut has_author) = (false, written.any(|literal| signs.are_in(literal)));
        for member in members {
            let provenance = match root {
                Some((_, provenance)) => provenance,
                None => member.name.map_or(Provenance::Request, |name| scope.provenance(name)),
            };
            match provenance {
                Provenance::Author => has_author = true,
                _ if member.is_decoded => return Ok(Provenance::Request),
                Provenance::Request => has_request = true,
                Provenance::Mixed(_) => (has_request, has_author) = (true, true),
            }
        }
        match (has_request, has_author) {
            (false, _) => Ok(Provenance::Author),
            (true, false) => Ok(Provenance::Request),
            (true, true) => match self.mixed(&expression, scope, root, signs) {
                Err(Stop::Failed(_) | Stop::Excused(_)) => Ok(Provenance::Request),
                mixed => mixed,
            },
        }
    }

    /// Evaluates the expression again with the request's text masked, so that each sign left in the value is the
    /// author's. If masking changes the value in any other way, all of it counts as the request's.
    fn mixed(
        &self,
        expression: &Expression,
        scope: &Scope<'_>,
        root: Option<Root<'_>>,
        signs: Signs,
    ) -> Result<Provenance<Json>, Stop> {
        let budget = scope.view.call.budget;
        let masked_root = match root {
            Some((_, Provenance::Mixed(masked))) => Cow::Borrowed(masked),
            Some((value, _)) => charge_json(value, budget).map(|()| Cow::Owned(signs.mask_value(value)))?,
            None => Cow::Owned(self.masked_variables(expression, scope, signs)?),
        };
        let value_on =
            |root| self.run(expression, scope, root)?.to_json(budget).map_err(|error| self.stop(error));
        let (masked, plain) = (value_on(Some(&masked_root))?, value_on(root.map(|(value, _)| value))?);
        Ok(if unmask_value(&masked) == plain { Provenance::Mixed(masked) } else { Provenance::Request })
    }

    /// A copy of just those parts of the variables that the expression reads.
    fn masked_variables(
        &self,
        expression: &Expression,
        scope: &Scope<'_>,
        signs: Signs,
    ) -> Result<Json, Stop> {
        let (variables, mut copy) = (scope.root(expression.reads(), self)?, Json::Null);
        for chain in expression.reads() {
            let Some((name, keys)) = chain.split_first() else { return Ok(Json::Null) };
            let (start, signs) = match scope.provenance(name) {
                Provenance::Mixed(masked) => (Some(stile_jmespath::Value::Json(masked)), None),
                Provenance::Author => (variables.member(name), Some(Signs::None)),
                Provenance::Request => (variables.member(name), Some(signs)),
            };
            let Some(value) =
                start.and_then(|start| keys.iter().try_fold(start, |value, key| value.member(key)))
            else {
                continue;
            };
            let value = value.to_json(scope.view.call.budget).map_err(|error| self.stop(error))?;
            insert(&mut copy, chain, signs.map(|signs| signs.mask_value(&value)).unwrap_or(value));
        }
        Ok(copy)
    }
}

fn insert(root: &mut Json, chain: &[String], value: Json) {
    let place = chain.iter().try_fold(root, |place, key| {
        if place.is_null() {
            *place = Json::Object(Default::default());
        }
        Some(place.as_object_mut()?.entry(key).or_insert(Json::Null))
    });
    if let Some(place) = place {
        *place = value;
    }
}

impl Part {
    fn provenance(&self, scope: &Scope<'_>, signs: Signs) -> Result<Provenance<Json>, Stop> {
        match self {
            Self::Literal(_) => Ok(Provenance::Author),
            Self::Variable(query) => query.provenance(scope, None, signs),
            Self::CurrentNode(_) => Ok(Provenance::Request),
        }
    }
}

impl Text {
    /// The text's value, with the request's text masked. A variable that is all of it is masked only for `signs`.
    pub(super) fn masked_value<'r>(
        &'r self,
        scope: &'r Scope<'r>,
        signs: Signs,
    ) -> Result<Cow<'r, Json>, Stop> {
        let ([part], true) = (self.0.as_slice(), self.is_one_variable()) else {
            return Ok(Cow::Owned(self.masked_string(scope, Signs::Operators)?.into()));
        };
        let value = part.value(scope)?;
        if !signs.are_in_value(&value) {
            return Ok(value);
        }
        let provenance = part.provenance(scope, signs)?;
        if matches!(provenance, Provenance::Author) && !Signs::None.are_in_value(&value) {
            return Ok(value);
        }
        charge_json(&value, scope.view.call.budget)?;
        Ok(Cow::Owned(match provenance {
            Provenance::Author => Signs::None.mask_value(&value),
            Provenance::Mixed(masked) if unmask_value(&masked) == *value => masked,
            _ => signs.mask_value(&value),
        }))
    }

    /// The text filled in as a string, with the request's text masked.
    pub(super) fn masked_string(&self, scope: &Scope<'_>, signs: Signs) -> Result<String, Stop> {
        self.pasted(scope, |Paste { before, part, text, is_string, .. }| {
            let is_in_a_list = signs == Signs::Operators && is_string && before.starts_with('[');
            let signs = if is_in_a_list { Signs::OperatorsAndQuotes } else { signs };
            if !signs.are_in(text) {
                return Ok(text.into());
            }
            Ok(Cow::Owned(match part.provenance(scope, signs)? {
                Provenance::Author => Signs::None.mask(text),
                Provenance::Mixed(Json::String(masked)) if unmask(&masked) == text => masked,
                _ => signs.mask(text),
            }))
        })
    }
}

impl Tree {
    /// Whose text the tree holds, once it has been filled in.
    pub(crate) fn provenance(&self, scope: &Scope<'_>) -> Result<Provenance<Json>, Stop> {
        match self {
            Self::Constant(_) => Ok(Provenance::Author),
            Self::Typed(Text(parts)) if let [part] = parts.as_slice() => {
                part.provenance(scope, Signs::Operators)
            }
            _ => Ok(Provenance::Mixed(self.fill_masked(scope, Signs::Operators)?.into_owned())),
        }
    }
}

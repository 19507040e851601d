//! The second half of a strategic merge: merges a patch that has no anchors.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_engine::model::{describe, scalar_text};
use stile_lang::{Budget, LimitError, charge_json};

use super::list::{Item, List};

pub(crate) const DIRECTIVE: &str = "$patch";

pub(super) enum PlainPatch<'o> {
    Scalar(Cow<'o, Value>),
    Map(Vec<(Cow<'o, str>, PlainPatch<'o>)>),
    List(List<'o>),
}

/// Why a patch does not fit the object. It names paths and types, never values.
#[derive(Debug, thiserror::Error)]
pub(super) enum MergeError {
    #[error("{path} {cause}")]
    Misfit { path: String, cause: String },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl MergeError {
    pub(super) fn new(cause: String) -> Self {
        Self::Misfit { path: String::new(), cause }
    }

    pub(super) fn under(mut self, key: &str) -> Self {
        if let Self::Misfit { path, .. } = &mut self {
            *path = format!("/{key}{path}");
        }
        self
    }
}

#[derive(PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

impl PlainPatch<'_> {
    /// Merges into a value, where null stands for none. Says whether the value is to stay.
    pub(super) fn merge_into(&self, target: &mut Value, budget: &Budget) -> Result<bool, MergeError> {
        budget.steps(2)?;
        let misfit = |target: &Value, own: &str| {
            Err(MergeError::new(format!("is {}, so {own} cannot be merged into it", describe(target))))
        };
        let directive = self.directive()?;
        let is_replaced = directive == Directive::Replace;
        if directive == Directive::Delete {
            return Ok(false);
        }
        // A list replaces its items itself.
        if target.is_null() || is_replaced && !(target.is_array() && matches!(self, Self::List(_))) {
            *target = match self {
                Self::Scalar(_) => Value::Null,
                Self::Map(_) => Map::new().into(),
                Self::List(_) => Value::Array(Vec::new()),
            };
        }
        match (self, &mut *target) {
            (Self::Scalar(value), _) if value.is_null() => return Ok(false),
            (Self::Scalar(value), Value::Array(_) | Value::Object(_)) => {
                return misfit(target, describe(value));
            }
            (Self::Scalar(value), target) => {
                charge_json(value, budget)?;
                *target =
                    if target.is_string() { scalar_text(value).into() } else { value.clone().into_owned() };
            }
            (Self::Map(members), Value::Object(map)) => merge_map(members, map, budget)?,
            (Self::List(patch), Value::Array(list)) => patch.merge_into(list, is_replaced, budget)?,
            (Self::Map(_), _) => return misfit(target, "a map"),
            (Self::List(_), _) => return misfit(target, "a list"),
        }
        Ok(true)
    }

    fn directive(&self) -> Result<Directive, MergeError> {
        let word = match self {
            Self::List(list) => list.items.iter().find_map(Item::directive),
            patch => patch.member(DIRECTIVE),
        };
        match word.map(Value::as_str) {
            None | Some(Some("merge")) => Ok(Directive::Merge),
            Some(Some("replace")) => Ok(Directive::Replace),
            Some(Some("delete")) => Ok(Directive::Delete),
            _ => {
                Err(MergeError::new(format!("is given a `{DIRECTIVE}` that is not merge, replace or delete")))
            }
        }
    }

    /// The scalar that a map has under a key.
    pub(super) fn member(&self, key: &str) -> Option<&Value> {
        let Self::Map(members) = self else { return None };
        match &members.iter().find(|(own, _)| own == key)?.1 {
            Self::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn into_owned(self) -> PlainPatch<'static> {
        match self {
            Self::Scalar(value) => PlainPatch::Scalar(Cow::Owned(value.into_owned())),
            Self::Map(members) => PlainPatch::Map(
                members
                    .into_iter()
                    .map(|(key, patch)| (key.into_owned().into(), patch.into_owned()))
                    .collect(),
            ),
            Self::List(List { items, keys, is_anchored }) => PlainPatch::List(List {
                items: items.into_iter().map(Item::into_owned).collect(),
                keys,
                is_anchored,
            }),
        }
    }
}

fn merge_map(
    members: &[(Cow<'_, str>, PlainPatch<'_>)],
    map: &mut Map<String, Value>,
    budget: &Budget,
) -> Result<(), MergeError> {
    for (key, patch) in members.iter().filter(|(key, _)| key != DIRECTIVE) {
        budget.allocate(key.len() + size_of::<Value>())?;
        let target = map.entry(&**key).or_insert(Value::Null);
        if !patch.merge_into(target, budget).map_err(|error| error.under(key))? {
            budget.steps(map.len() / 8)?;
            map.shift_remove(&**key);
        }
    }
    Ok(())
}

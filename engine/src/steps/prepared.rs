//! Patterns and merges, which are built at load unless they have variables.

use serde_json::Value;
use stile_lang::{Budget, LimitError};

use crate::facts::Stop;
use crate::variables::{Scope, Tree};

/// Something that is built from a value: once if the value is constant, and otherwise each time.
pub(super) enum Prepared<T> {
    Built(T),
    Open(Tree),
}

/// The result of [`Prepared::get`].
pub(super) enum Held<'p, T> {
    Lent(&'p T),
    Made(T),
}

impl<T> Prepared<T> {
    pub(super) fn new(tree: Tree, build: fn(&Value) -> T) -> Self {
        tree.constant().map(build).map_or(Self::Open(tree), Self::Built)
    }

    pub(super) fn get(&self, scope: &Scope<'_>, build: fn(&Value) -> T) -> Result<Held<'_, T>, Stop> {
        let tree = match self {
            Self::Built(built) => return Ok(Held::Lent(built)),
            Self::Open(tree) => tree,
        };
        let value = tree.fill_anchored(scope)?;
        charge_building(&value, scope.facts.setting.budget)?;
        Ok(Held::Made(build(&value)))
    }
}

/// A pasted text may be split at every character, and each level is searched for anchors below it.
fn charge_building(value: &Value, budget: &Budget) -> Result<(), LimitError> {
    const BYTES_PER_PART: usize = 256;
    let _depth = budget.descend()?;
    budget.allocate(BYTES_PER_PART)?;
    match value {
        Value::String(text) => {
            budget.allocate(2 * text.len() + text.matches(['|', '&']).count() * BYTES_PER_PART)
        }
        Value::Array(items) => items.iter().try_for_each(|item| charge_building(item, budget)),
        Value::Object(map) => map.values().try_for_each(|member| charge_building(member, budget)),
        _ => Ok(()),
    }
}

impl<T> std::ops::Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Lent(value) => value,
            Self::Made(value) => value,
        }
    }
}

//! Searches that can fail, as any that is charged to a budget can.

use stile_lang::{Budget, LimitError, wildcard};

/// Matches a wildcard, and charges for the worst case, since both sides may come from the object.
pub(crate) fn is_like(pattern: &str, text: &str, budget: &Budget) -> Result<bool, LimitError> {
    let tries = pattern.split_once('*').map_or(0, |(_, rest)| rest.len());
    budget.step()?;
    budget.scan(pattern.len() + text.len().saturating_mul(tries))?;
    Ok(wildcard::matches(pattern, text))
}

/// `Iterator::any` for a test that can fail.
pub(crate) fn any<T, E>(
    items: impl IntoIterator<Item = T>,
    mut holds: impl FnMut(T) -> Result<bool, E>,
) -> Result<bool, E> {
    for item in items {
        if holds(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `Iterator::all` for a test that can fail.
pub(crate) fn all<T, E>(
    items: impl IntoIterator<Item = T>,
    mut holds: impl FnMut(T) -> Result<bool, E>,
) -> Result<bool, E> {
    Ok(!any(items, |item| Ok(!holds(item)?))?)
}

//! Searches that can fail, as any that is charged to a budget can.

use stile_lang::{Budget, LimitError, wildcard};

/// Whether a text matches a wildcard. The worst case is charged for, since both sides may come from the object.
pub fn matches_glob(pattern: &str, text: &str, budget: &Budget) -> Result<bool, LimitError> {
    let tries = pattern.split_once('*').map_or(0, |(_, rest)| rest.len());
    budget.step()?;
    budget.scan(pattern.len() + text.len().saturating_mul(tries))?;
    Ok(wildcard::matches(pattern, text))
}

/// `Iterator::any` for a test that can fail.
pub fn any<T, E>(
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
pub fn all<T, E>(
    items: impl IntoIterator<Item = T>,
    mut holds: impl FnMut(T) -> Result<bool, E>,
) -> Result<bool, E> {
    Ok(!any(items, |item| Ok(!holds(item)?))?)
}

/// Whether `text` is one of `texts`. The answer is no once the budget is spent.
pub fn is_listed(text: &str, texts: &[String], budget: &Budget) -> bool {
    budget.steps(1 + texts.len() / 8).is_ok() && texts.iter().any(|listed| listed == text)
}

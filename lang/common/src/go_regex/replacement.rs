//! The references to groups in the replacement of a match.

use super::Captures;

/// The pieces of a replacement with its `$1`, `$name`, `${name}` and `$$` filled in, for the caller to charge
/// and write. A name runs as far as it can, an unknown one gives nothing, and any other `$` stays.
pub fn expand<'t>(replacement: &'t str, captures: &Captures<'_, 't>) -> impl Iterator<Item = &'t str> {
    let (mut rest, mut filling) = (Some(replacement), None);
    std::iter::from_fn(move || {
        filling.take().or_else(|| {
            let Some((before, after)) = rest?.split_once('$') else { return rest.take() };
            let (text, after) = match group_name(after) {
                Some((name, after)) => (group(captures, name), after),
                None => ("$", after.strip_prefix('$').unwrap_or(after)),
            };
            (filling, rest) = (Some(text), Some(after));
            Some(before)
        })
    })
}

fn group<'t>(captures: &Captures<'_, 't>, name: &str) -> &'t str {
    let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
    number.map_or_else(|| captures.named(name), |number| captures.group(number))
}

fn group_name(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let end = text.find(|character: char| character != '_' && !character.is_alphanumeric());
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    let rest = if braced.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

//! Reads the keys of an assertion tree, which have the form `~index.(expression)->name`.

/// What a key selects of the value above it.
#[derive(Debug, PartialEq)]
pub(super) enum Selector<'k> {
    /// The member of this name.
    Member(&'k str),
    /// The result of this JMESPath expression.
    Expression(&'k str),
}

#[derive(Debug, PartialEq)]
pub(super) struct Key<'k> {
    /// Set if the subtree is for each item of what is selected. It is the name for the item's index, and may be empty.
    pub(super) each: Option<&'k str>,
    pub(super) selector: Selector<'k>,
    /// The name by which the subtree can read what is selected.
    pub(super) name: Option<&'k str>,
}

impl<'k> Key<'k> {
    pub(super) fn parse(text: &'k str) -> Self {
        let each = text.strip_prefix('~').and_then(|rest| rest.split_once('.'));
        let each = each.filter(|(index, _)| index.is_empty() || is_word(index));
        let rest = each.map_or(text, |(_, rest)| rest);
        let named = rest.rsplit_once("->").map(|(selector, name)| (selector.trim_end(), name.trim_start()));
        let named = named.filter(|(_, name)| is_word(name));
        Self {
            each: each.map(|(index, _)| index),
            selector: Selector::parse(named.map_or(rest, |(selector, _)| selector)),
            name: named.map(|(_, name)| name),
        }
    }
}

impl<'k> Selector<'k> {
    /// Backslashes around a text keep it from being taken for an expression.
    pub(super) fn parse(text: &'k str) -> Self {
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close).filter(|it| !it.is_empty());
        match between('(', ')') {
            Some(expression) => Self::Expression(expression),
            None => Self::Member(between('\\', '\\').unwrap_or(text)),
        }
    }
}

/// Whether a text can follow `$` as the name of a variable.
pub(crate) fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

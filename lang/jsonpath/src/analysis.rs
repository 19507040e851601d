//! What can be told about a program without running it.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use stile_lang::go_number::parse_float;

use crate::ast::{Entry, Expr, ExprKind, Fan, Infix, Link, Path, Step};

impl Expr {
    pub(crate) fn may_read(&self, keys: &[&str]) -> bool {
        let any = |parts: &[Expr]| parts.iter().any(|part| part.may_read(keys));
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Placeholder(_) | ExprKind::Invalid(_) => false,
            ExprKind::List(items) => any(items),
            ExprKind::Choice(parts) => any(parts.as_slice()),
            ExprKind::Map(entries) => entries.iter().any(|entry| match entry {
                Entry::Single(key, value) => key.may_read(keys) || value.may_read(keys),
                Entry::Each(key, path) => key.may_read(keys) || path.may_read(keys),
            }),
            ExprKind::Path(path) => path.may_read(keys),
            ExprKind::Name(parts) => !turns_away(parts.iter().map(Expr::as_literal_text), keys) || any(parts),
            ExprKind::Call(_, operand) | ExprKind::Prefix(_, operand) => operand.may_read(keys),
            ExprKind::Chain(first, links) => {
                first.may_read(keys) || links.iter().any(|link| link.right.may_read(keys))
            }
        }
    }

    pub(crate) fn is_member(&self, key: &str) -> bool {
        self.as_path().is_some_and(|path| {
            path.from_root
                && path.branches.is_empty()
                && matches!(path.steps.as_slice(), [step] if step.name() == Some(key))
        })
    }

    pub(crate) fn required_values(&self, key: &str) -> Option<BTreeSet<&str>> {
        let ExprKind::Chain(first, links) = &self.kind else { return None };
        let (mut required, links) = match links.split_first()? {
            (link, rest) if matches!(link.operator, Infix::Equal | Infix::In) => {
                (tested_values(first, link, key), rest)
            }
            _ => (first.required_values(key), links.as_slice()),
        };
        for link in links {
            required = match (link.operator, required, link.right.required_values(key)) {
                (Infix::And, Some(left), Some(right)) => Some(&left & &right),
                (Infix::And, left, right) => left.or(right),
                (Infix::Or, Some(mut left), Some(right)) => {
                    left.extend(right);
                    Some(left)
                }
                _ => None,
            };
        }
        required
    }
}

/// The strings that `==` or `in` holds the member `key` to.
fn tested_values<'a>(left: &'a Expr, link: &'a Link, key: &str) -> Option<BTreeSet<&'a str>> {
    let right = &link.right;
    if link.operator == Infix::In {
        let items = right.as_literal()?.as_array().filter(|_| left.is_member(key))?;
        return items.iter().map(Json::as_str).collect();
    }
    let (_, other) = [(left, right), (right, left)].into_iter().find(|(side, _)| side.is_member(key))?;
    // Text that reads as a number equals its every other spelling.
    other.as_literal_text().filter(|text| parse_float(text).is_none()).map(|text| BTreeSet::from([text]))
}

impl Path {
    /// A path from `@` reads nothing new: `@` is null, or something that an enclosing path reached.
    pub(crate) fn may_read(&self, keys: &[&str]) -> bool {
        let mut steps = self.steps.iter().chain(self.branches.iter().flat_map(|branch| &branch.steps));
        (self.from_root && !turns_away(self.steps.iter().map(Step::name), keys))
            || steps.any(|(Step::Key(inner) | Step::Script(inner))| inner.may_read(keys))
            || self.branches.iter().any(|branch| match &branch.fan {
                Fan::Wildcard | Fan::Descent => false,
                Fan::Filter(condition) => condition.may_read(keys),
                Fan::Union(parts) | Fan::Slice(parts) => parts.iter().any(|part| part.may_read(keys)),
            })
    }
}

impl Step {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Key(key) => key.as_literal_text(),
            Self::Script(_) => None,
        }
    }
}

/// Whether `names` leave the way to `keys` before any of them is computed.
fn turns_away<'a>(names: impl Iterator<Item = Option<&'a str>>, keys: &[&str]) -> bool {
    names.map_while(|name| name).zip(keys).any(|(name, key)| name != *key)
}

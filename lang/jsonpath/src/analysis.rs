//! What can be told about a program without running it.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use stile_lang::go_number::parse_float;
use stile_lang::go_regex::whole_words;

use crate::ast::{Expr, ExprKind, Infix, Link, Path, Step};

impl Expr {
    pub(crate) fn is_member(&self, keys: &[&str]) -> bool {
        self.as_path().is_some_and(|path| {
            path.from_root
                && path.branches.is_empty()
                && path.steps.iter().map(|step| step.name()).eq(keys.iter().copied().map(Some))
        })
    }

    pub(crate) fn required_values(&self, keys: &[&str]) -> Option<BTreeSet<&str>> {
        let ExprKind::Chain(first, links) = &self.kind else { return None };
        let (mut required, links) = match links.split_first()? {
            (link, rest) if matches!(link.operator, Infix::Equal | Infix::In | Infix::Matches) => {
                (tested_values(first, link, keys), rest)
            }
            _ => (first.required_values(keys), links.as_slice()),
        };
        for link in links {
            required = match (link.operator, required, link.right.required_values(keys)) {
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

/// The strings that `==`, `in` or `=~` holds the member at `keys` to.
fn tested_values<'a>(left: &'a Expr, link: &'a Link, keys: &[&str]) -> Option<BTreeSet<&'a str>> {
    let right = &link.right;
    if link.operator == Infix::Matches {
        let pattern = right.as_literal_text().filter(|_| left.is_member(keys))?;
        return whole_words(pattern).map(BTreeSet::from_iter);
    }
    if link.operator == Infix::In {
        let items = right.as_literal()?.as_array().filter(|_| left.is_member(keys))?;
        return items.iter().map(Json::as_str).collect();
    }
    let (_, other) = [(left, right), (right, left)].into_iter().find(|(side, _)| side.is_member(keys))?;
    // Text that reads as a number equals its every other spelling.
    other.as_literal_text().filter(|text| parse_float(text).is_none()).map(|text| BTreeSet::from([text]))
}

impl Path {
    pub(crate) fn last_key(&self) -> Option<&str> {
        self.steps.iter().chain(self.branches.iter().flat_map(|branch| &branch.steps)).last()?.name()
    }
}

impl Step {
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Key(key) => key.as_literal_text(),
            Self::Script(_) => None,
        }
    }
}

//! Foresees which changes would show through an alias too, so that those need not be tried one by one.

use std::collections::HashMap;

use serde_json::Value;
use stile_yaml::{Node, Shape};

/// Maps the start of each node that has aliases to the start of its last alias.
#[derive(Default)]
pub(super) struct Aliases(HashMap<usize, usize>);

impl Aliases {
    /// Leaves out merges, since a later key may hide what changes in one.
    pub(super) fn collect(&mut self, node: &Node) {
        match &node.shape {
            Shape::Alias(anchored) => _ = self.0.insert(anchored.range.start, node.range.start),
            Shape::List { items, .. } => items.iter().for_each(|item| self.collect(item)),
            Shape::Map { entries, .. } => {
                for entry in entries.iter().filter(|entry| !entry.is_merge()) {
                    self.collect(&entry.value);
                }
            }
            Shape::Scalar { .. } => {}
        }
    }

    /// Whether an alias outside the node at `pointer` would change, if that went from `old` to `new`.
    pub(super) fn would_show(&self, root: &Node, pointer: &str, old: &Value, new: &Value) -> bool {
        let mut node = root;
        for step in pointer.split('/').skip(1) {
            let child = match &node.shape {
                _ if self.0.contains_key(&node.range.start) => return true,
                Shape::List { items, .. } => step.parse().ok().and_then(|index: usize| items.get(index)),
                Shape::Map { entries, .. } => {
                    entries.iter().rfind(|it| it.name() == step).map(|it| &it.value)
                }
                Shape::Alias(_) | Shape::Scalar { .. } => None,
            };
            let Some(child) = child else { return false };
            node = child;
        }
        self.shows_outside(node.range.end, node, Some(old), Some(new))
    }

    fn shows_outside(&self, end: usize, node: &Node, old: Option<&Value>, new: Option<&Value>) -> bool {
        let Some(old) = old.filter(|_| old != new) else { return false };
        self.0.get(&node.range.start).is_some_and(|last| *last >= end)
            || match &node.shape {
                Shape::List { items, .. } => items.iter().enumerate().any(|(index, item)| {
                    self.shows_outside(end, item, old.get(index), new.and_then(|new| new.get(index)))
                }),
                Shape::Map { entries, .. } => entries.iter().any(|entry| {
                    let name = entry.name();
                    self.shows_outside(end, &entry.value, old.get(name), new.and_then(|new| new.get(name)))
                }),
                Shape::Alias(_) | Shape::Scalar { .. } => false,
            }
    }
}
